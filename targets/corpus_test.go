package targets_test

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Check must accept, as it stands, every instruction that llc's verifier accepts
// in the lists of cases that REWRITE_CASES names, or else in the shared corpus.
func TestCheckAcceptsVerifiedCode(t *testing.T) {
	lists := filepath.SplitList(os.Getenv("REWRITE_CASES"))
	if len(lists) == 0 {
		lists, _ = filepath.Glob("../../shared/corpus/reports/cases.tsv")
	}
	if len(lists) == 0 {
		t.Skip("no corpus")
	}
	complained, count := map[string]bool{}, 0
	for _, list := range lists {
		text, err := os.ReadFile(list)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(text)) {
			c := strings.Split(line, "\t") // suite, file, triple, CPU, attributes, pass, verified, expectation
			if len(c) < 8 || c[6] != "1" {
				continue
			}
			s := subtarget(t, targets.ForTriple(c[2]), strings.TrimPrefix(c[3], "-")+" "+strings.TrimSuffix(c[4], "-"))
			eachFunction(t, filepath.Join(filepath.Dir(list), c[1]), s.Target, func(f *mir.Function) {
				for i := range f.Instrs() {
					count++
					narrow, err := s.Check(f, i)
					if key := s.CPU + i.Op.String(); (err != nil || narrow != nil) && !complained[key] {
						complained[key] = true
						t.Errorf("%s:%d on %s: %v, %d to narrow: %s", c[1], i.Line, s.CPU, err, len(narrow), f.InstrString(i))
					}
				}
			})
		}
	}
	t.Logf("checked %d instructions", count)
}

func eachFunction(t *testing.T, name string, target *targets.Target, visit func(*mir.Function)) {
	file, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	for reader := mir.NewReader(name, file); ; {
		d, err := reader.Next()
		if err == io.EOF {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		if !d.IsFunction() {
			continue
		}
		f, err := d.Function()
		if err == nil {
			err = f.Parse(target)
		}
		if err != nil {
			t.Fatal(err)
		}
		visit(f)
	}
}
