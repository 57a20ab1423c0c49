package verify

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// The tables of mirrored forms and the semantics are written apart, so each checks the other.
func TestMirroredFormsComputeTheSame(t *testing.T) {
	numbers := func(count int) (all []string) {
		for n := range count {
			all = append(all, fmt.Sprint(n))
		}
		return all
	}
	for _, c := range []struct {
		target, flags, sources, line string
		conditions                   []string
	}{
		{"x86", "x86_64", "%1:gr32 = COPY $edi\n%2:gr32 = COPY $esi\nCMP32rr %1, %2, implicit-def $eflags\n", "%0:gr32 = CMOV32rr %1, %2, CC, implicit $eflags", numbers(16)},
		{"aarch64", "aarch64", "%1:gpr32 = COPY $w0\n%2:gpr32 = COPY $w1\n$wzr = SUBSWrr %1, %2, implicit-def $nzcv\n", "%0:gpr32 = CSELWr %1, %2, CC, implicit $nzcv", numbers(14)},
		{"generic", "aarch64", "%1:_(s8) = COPY $w0\n%2:_(s8) = COPY $w1\n", "%0:_(s1) = G_ICMP intpred(CC), %1, %2", strings.Fields("eq ne slt sle sgt sge ult ule ugt uge")},
		{"generic", "aarch64", "%1:_(s32) = COPY $w0\n%2:_(s32) = COPY $w1\n", "%0:_(s1) = G_FCMP floatpred(CC), %1, %2",
			strings.Fields("false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true")},
	} {
		opcode := strings.Fields(c.line)[2]
		rules := filepath.Join(t.TempDir(), "mirror.rules")
		text := fmt.Sprintf("target %s\nphase p { stage s once }\nrule mirror {\nmatch i: %%d = either %s ?a, ...\n"+
			"where last(filter(i.operands, #.isReg)) != last(i.explicitUses)\nreplace %[2]s(..i)\n}\n", c.target, opcode)
		if err := os.WriteFile(rules, []byte(text), 0o666); err != nil {
			t.Fatal(err)
		}
		input := ""
		for _, cc := range c.conditions {
			body := c.sources + strings.Replace(c.line, "CC,", cc+",", 1)
			input += fmt.Sprintf("---\nname: f%s\nbody: |\n  bb.0:\n    %s\n...\n", cc, strings.ReplaceAll(strings.Replace(body, "(CC)", "("+cc+")", 1), "\n", "\n    "))
		}
		_, report, err := tool.Try(input, tool.Rewrite, "-mtriple="+c.flags, "-verify", "-rules", rules)
		if want := fmt.Sprintf("%d checked, 0 not checked, 0 refuted", len(c.conditions)); err != nil || !strings.Contains(report, want) {
			t.Errorf("%s: want %q: %v\n%s", opcode, want, err, report)
		}
	}
}
