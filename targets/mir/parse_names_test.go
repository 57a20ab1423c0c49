package mir

import (
	"slices"
	"strings"
	"testing"
)

var oddNames = []string{"loop.f90, row 3", "x: (y) ; z", `é " {`, `q"r)`, "a, 1", "/* b", "a:b", " ", "a (b)"}

func TestOddBlockNames(t *testing.T) {
	var labels []string
	for _, name := range oddNames {
		quoted := `"` + strings.ReplaceAll(name, `"`, `\22`) + `"`
		labels = append(labels, name+":", quoted+":", quoted+" (align 4): ; note", name+" (ir-block-address-taken %ir-block."+name+"):")
	}
	for _, label := range append(labels, "a, b: ; note") {
		text := "name: f\nbody: |\n  bb.0:\n    successors: %bb.1.\"a, b\"(1)\n    JMP %bb.1.\"a, b\", 7\n  bb.1." + label + "\n    RET\n"
		_, functions := mustRead(t, text)
		f := functions[0]
		var opcodes []string
		for op := range f.Opcodes() {
			opcodes = append(opcodes, op.String())
		}
		if len(f.Blocks) != 2 || len(f.Blocks[0].First.Ops) != 2 || f.NumInstrs != 2 || !slices.Equal(opcodes, []string{"JMP", "RET"}) {
			t.Errorf("%s gives %d blocks and %q", label, len(f.Blocks), opcodes)
		}
		f.Insert(nop(), f.Blocks[1], f.Blocks[1].First)
		if got := string(f.AppendText(nil)); got != strings.Replace(text, "RET", "S_NOP 0\n    RET", 1) {
			t.Errorf("%s prints as\n%s", label, got)
		}
		if got := StripComments(text); got != strings.Replace(text, " ; note", "", 1) {
			t.Errorf("%s is stripped to\n%s", label, got)
		}
	}
}

func TestOddStackNames(t *testing.T) {
	for _, name := range oddNames {
		spellings := []string{"'" + name + "'"}
		if strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789., ") == "" && name != " " {
			spellings = append(spellings, name) // llc leaves even a comma unquoted
		}
		for _, spelt := range spellings {
			text := "name: f\nstack:\n  - { id: 0, name: " + spelt + ", \n      type: default, size: 4 }\nbody: |\n  bb.0:\n" +
				"    STORE %stack.0." + name + ", 5 :: (store (s32) into %stack.0." + name + " + 4)\n"
			_, functions := mustRead(t, text)
			f := functions[0]
			i := f.Blocks[0].First
			if len(i.Ops) != 2 || i.Ops[0].Text != "%stack.0" || i.accesses()[0].Base != "%stack.0" || i.accesses()[0].Offset != 4 {
				t.Fatalf("%s is read as %s", spelt, f.InstrString(i))
			}
			f.SetOperand(&i.Ops[1], Operand{Kind: Immediate, Imm: 6})
			if got := string(f.AppendText(nil)); got != strings.Replace(text, ", 5 ::", ", 6 ::", 1) || StripComments(text) != text {
				t.Errorf("%s prints as\n%s\nand is stripped to\n%s", spelt, got, StripComments(text))
			}
		}
	}
}

func TestADumpGetsAPointerToStopAfter(t *testing.T) {
	const banner = "# *** IR Dump After X (x) ***:\n# Machine code for function f: IsSSA\n"
	for text, refused := range map[string]bool{
		banner + "Function Live Ins: $w0\n\nbb.1 (%ir-block.0):\n": true,
		banner + "Frame Objects:\n  fi#0: size=4\n":                true,
		banner + "\nbb.0.entry:\n  RET\n":                          true,
		banner + "\n0B\tbb.0.entry:\n16B\t  RET\n":                 true,
		"bb.0:\n  RET\n\n# End machine code for function f.\n":     true,
		"*** IR Dump After X (x) ***\n; ModuleID = 'f.ll'\n":       true,
		banner + "\n---\nname: f\nbody: |\n  bb.0:\n":              false,
		banner + "name: f\nbody: |\n  bb.0:\n":                     false,
	} {
		_, err := NewReader("in.mir", strings.NewReader(text)).Next()
		if (err != nil) != refused || refused && !strings.Contains(err.Error(), "-stop-after") {
			t.Errorf("%q gives %v", text, err)
		}
	}
}
