package semantics

import (
	"cmp"
	"flag"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

var sources = flag.String("sources", "../programs/testdata/words", "a `folder` with the C and C++ programs whose instructions are counted")

// isInteger reports whether a target's own instruction names only integer registers and is no call, return or marker.
func (m *model) isInteger(i *mir.Instr) bool {
	op := m.set.Target.Opcode(i.Op)
	if targets.Generic().Opcode(i.Op) != nil || slices.ContainsFunc([]targets.Property{targets.IsMeta, targets.IsCall, targets.IsReturn, targets.IsFrameAdjustment}, op.Is) {
		return false
	}
	for k := range op.Operands {
		if class := m.cpu.OperandClass(op, k); class != nil && class.File != "gpr" && class.File != "" {
			return false
		}
	}
	return true
}

// count adds up the integer instructions of a MIR file, and by opcode those that run without semantics.
func (m *model) count(t *testing.T, text string, lacking map[string]int) (total int) {
	for document, err := range mir.NewReader("llc", strings.NewReader(text)).Functions() {
		if err != nil {
			t.Fatal(err)
		}
		f, err := document.Function()
		if err != nil || f.Parse(m.set.Target) != nil {
			t.Fatal("llc's output cannot be read: ", err)
		}
		pair, err := program.NewPair(m.set, m.cpu, f, f)
		if err != nil {
			t.Fatal(err)
		}
		for _, b := range pair.Versions[0].Blocks {
			for _, st := range b.Steps {
				if st.Auxiliary || !m.isInteger(st.Instr) {
					continue
				} else if total++; st.Opaque || st.Effect && !m.set.Describes(st.Instr.Op) {
					lacking[st.Instr.Op.String()]++
				}
			}
		}
	}
	return total
}

func TestMostIntegerInstructionsHaveSemantics(t *testing.T) {
	tool.Need(t, "clang-22")
	files, _ := filepath.Glob(filepath.Join(*sources, "*.c*"))
	for _, machine := range slices.DeleteFunc(slices.Clone(machines), func(m machine) bool { return strings.HasPrefix(m.triple, "riscv32") }) {
		m := machine.model(t)
		for _, pass := range []string{"finalize-isel", "stack-frame-layout"} {
			total, missed, lacking := 0, 0, map[string]int{}
			for _, file := range files {
				total += m.count(t, tool.Run(t, "", "clang-22", "--target="+m.triple, "-O2", "-w", "-idirafter", "/usr/include",
					"-S", "-mllvm", "-stop-after="+pass, "-o", "-", file), lacking)
			}
			for _, n := range lacking {
				missed += n
			}
			most := slices.SortedFunc(maps.Keys(lacking), func(a, b string) int { return cmp.Or(lacking[b]-lacking[a], cmp.Compare(a, b)) })
			t.Logf("%s after %s: %.1f%% of %d; not %v", m.target, pass, 100-100*float64(missed)/float64(total), total, most[:min(len(most), 8)])
			if total == 0 || missed > total/20 {
				t.Errorf("%s lacks semantics for %d of %d", m.target, missed, total)
			}
		}
	}
}
