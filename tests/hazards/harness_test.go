package hazards

import (
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"
)

var (
	functions  = flag.Int("functions", 100, "random functions for each CPU")
	seed       = flag.Uint64("seed", 1, "seed of the random functions")
	showLonger = flag.Bool("longer", false, "print the functions that wait longer than llc's")
)

const (
	llc  = "llc-22"
	pass = "post-RA-hazard-rec"
	// mostLonger bounds the share of functions that differ from llc's, so that padding everything does not pass.
	mostLonger = 0.1
)

// rewrite is the path of the command under test.
var rewrite string

func TestMain(m *testing.M) {
	folder, err := os.MkdirTemp("", "hazards")
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(2)
	}
	rewrite = filepath.Join(folder, "rewrite.exe")
	status := 2
	if out, err := exec.Command("go", "build", "-o", rewrite, "../../cmd/rewrite").CombinedOutput(); err != nil {
		fmt.Fprintf(os.Stderr, "building rewrite: %v\n%s", err, out)
	} else {
		status = m.Run()
	}
	os.RemoveAll(folder)
	os.Exit(status)
}

// In wave32 llc prints an implicit $vcc as $vcc_lo, and cannot read that.
var implicitVCC = regexp.MustCompile(`(implicit(?:-def)? (?:\w+ )*\$vcc)_lo\b`)

// run gives a MIR file to llc or rewrite and returns what it prints.
func (g group) run(t *testing.T, program, pass, input string) string {
	t.Helper()
	if program == llc {
		input = implicitVCC.ReplaceAllString(input, "$1")
	}
	command := exec.Command(program, "-x", "mir", "-mtriple=amdgcn", "-mcpu="+g.cpu, "-mattr="+g.attrs, "-run-pass="+pass, "-o", "-")
	command.Stdin = strings.NewReader(input)
	var problems strings.Builder
	command.Stderr = &problems
	output, err := command.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%.4000s", command, err, problems.String())
	}
	return string(output)
}

// bodies cuts the functions out of llc's output, without kill flags.
func bodies(printed string) [][]string {
	var found [][]string
	for _, rest := range strings.Split(printed, "\nbody:")[1:] {
		body, _, _ := strings.Cut(rest, "\n...")
		var lines []string
		for _, line := range strings.Split(body, "\n")[1:] {
			if line = strings.TrimSpace(line); line != "" {
				lines = append(lines, strings.ReplaceAll(line, "killed ", ""))
			}
		}
		found = append(found, lines)
	}
	return found
}

// A wait is what the padding at one place achieves.
type wait struct {
	states, valuNops int
	counters         int // the operands of S_WAITCNT_DEPCTR, merged; a smaller field waits longer
	inFlight         int // the waitvdst operand of an LDS-direct load; smaller waits longer
}

var waitVdst = regexp.MustCompile(`^(.* = L?DS_(?:PARAM_LOAD \d+, \d+,|DIRECT_LOAD)) (\d+)(.*)`)

var counterFields = []int{0xF000, 0x0E00, 0x0100, 0x0080, 0x001C, 0x0002, 0x0001}

func (w wait) covers(other wait) bool {
	looser := func(field int) bool { return w.counters&field > other.counters&field }
	return w.states >= other.states && w.valuNops >= other.valuNops && w.inFlight <= other.inFlight &&
		!slices.ContainsFunc(counterFields, looser)
}

// splitPadding returns the lines that are not padding, and the wait before each and after the last.
func splitPadding(lines []string) (code []string, waits []wait) {
	none := wait{counters: 0xFFFF}
	waits = []wait{none}
	for _, line := range lines {
		last := &waits[len(waits)-1]
		opcode, operand, _ := strings.Cut(line, " ")
		n, _ := strconv.Atoi(operand)
		switch opcode {
		case "S_NOP":
			last.states += n + 1
		case "V_NOP_e32":
			last.states++
			last.valuNops++
		case "S_WAITCNT_DEPCTR":
			last.states++
			for _, field := range counterFields {
				last.counters = last.counters&^field | min(last.counters&field, n&field)
			}
		default:
			if parts := waitVdst.FindStringSubmatch(line); parts != nil {
				last.inFlight, _ = strconv.Atoi(parts[2])
				line = parts[1] + parts[3]
			}
			code, waits = append(code, line), append(waits, none)
		}
	}
	return code, waits
}

// covers says whether got is the same code as want, with at least its wait at every place.
func covers(got, want []string) bool {
	gotCode, gotWaits := splitPadding(got)
	wantCode, wantWaits := splitPadding(want)
	return slices.Equal(gotCode, wantCode) && slices.EqualFunc(gotWaits, wantWaits, wait.covers)
}

// withoutRepeats leaves out the repairs that llc adds again on every run: a counter wait behind an
// equal one, and the V_NOPs before an S_SETREG.
func withoutRepeats(lines []string) (kept []string) {
	for _, line := range lines {
		for len(kept) > 0 {
			last := kept[len(kept)-1]
			sameWait := last == line && strings.HasPrefix(line, "S_WAITCNT_DEPCTR")
			if !sameWait && !(strings.HasPrefix(last, "V_NOP_e32") && strings.HasPrefix(line, "S_SETREG")) {
				break
			}
			kept = kept[:len(kept)-1]
		}
		kept = append(kept, line)
	}
	return kept
}

func difference(want, got []string) string {
	before, after := strings.Join(want, "\n")+"\n", strings.Join(got, "\n")+"\n"
	text, _ := udiff.ToUnified("llc", "rewrite", before, udiff.Lines(before, after), 25)
	return text
}

// randomFor gives each test its own sequence for the seed.
func randomFor(t *testing.T) *rand.Rand {
	return rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
}

// compare checks random functions of each group.
func compare(t *testing.T, groups ...group) {
	for _, g := range groups {
		t.Run(g.cpu+g.attrs, func(t *testing.T) {
			source := generator{g, randomFor(t)}
			drawn := make([][]string, *functions)
			for k := range drawn {
				drawn[k] = source.body()
			}
			g.check(t, mirFile(drawn))
		})
	}
}

// check repairs a file. A second run must change nothing, and no function may wait less than llc's.
func (g group) check(t *testing.T, input string) {
	repaired := g.run(t, rewrite, pass, input)
	if repaired == input {
		t.Error("no function has a hazard")
	}
	if again := g.run(t, rewrite, pass, repaired); again != repaired {
		t.Errorf("a second run changes the result:\n%.4000s", udiff.Unified("first", "second", repaired, again))
	}
	if _, err := exec.LookPath(llc); err != nil {
		t.Skip("no " + llc + " to compare with")
	}
	g.compareWithLLC(t, input, repaired)
}

func (g group) compareWithLLC(t *testing.T, input, repaired string) {
	want, got := bodies(g.run(t, llc, pass, input)), bodies(g.run(t, llc, "none", repaired))
	rechecked := bodies(g.run(t, llc, pass, repaired))
	if count := len(bodies(input)); len(want) != count || len(got) != count {
		t.Fatalf("llc gives %d functions and rewrite %d, of %d", len(want), len(got), count)
	}
	var same, longer, earlier int
	for k := range want {
		switch {
		case slices.Equal(got[k], want[k]):
			same++
			continue
		case covers(got[k], want[k]):
			longer++
		case !covers(want[k], got[k]) && slices.Equal(withoutRepeats(rechecked[k]), withoutRepeats(got[k])):
			// A longer wait at one place also serves a later one, where llc then finds nothing missing.
			earlier++
		default:
			t.Errorf("f%d waits less than llc's, or differs otherwise:\n%s", k, difference(want[k], got[k]))
			continue
		}
		if *showLonger {
			t.Logf("f%d waits longer:\n%s", k, difference(want[k], got[k]))
		}
	}
	t.Logf("%d functions: %d as llc's, %d wait longer, %d wait earlier", len(want), same, longer, earlier)
	if float64(longer+earlier) > mostLonger*float64(len(want)) {
		t.Error("too many functions wait longer than llc's")
	}
}
