package targets_test

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// toyText returns the example of the manual.
func toyText(t *testing.T) string {
	t.Helper()
	page, err := os.ReadFile("../docs/targets.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(strings.ReplaceAll(string(page), "\r\n", "\n"), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	return example
}

func parse(t *testing.T, text string) *targets.Target {
	t.Helper()
	target, err := targets.Parse("toy.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return target
}

func TestParseExample(t *testing.T) {
	clean := toyText(t)
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r\n")} {
		toy := parse(t, text)
		small, big := subtarget(t, toy, "small"), subtarget(t, toy, "big")
		add, mac := opcode(t, toy, "ADD"), opcode(t, toy, "MAC")
		alu, _ := toy.Property("ALU")
		reversed, _ := small.Commuted(opcode(t, toy, "SUB"))
		_, order := big.Commuted(mac)
		for fact, holds := range map[string]bool{
			"name":           toy.Name == "toy" && toy.MatchesTriple("toy64le-none") && !toy.MatchesTriple("x86_64"),
			"generic opcode": opcode(t, toy, "G_ADD").Is(targets.IsGeneric),
			"flags":          add.Is(alu) && !mac.Is(alu) && toy.IsBarrier(mir.Intern("RET")),
			"implicit":       slices.Equal(add.ImplicitDefs, []mir.Reg{reg("flags")}),
			"related":        add.Related(0) == opcode(t, toy, "ADDI"),
			"commuted":       reversed == opcode(t, toy, "RSUB") && slices.Equal(order, []uint8{0, 1, 3, 2}),
			"tie":            mac.Operands[1].TiedTo == 0,
			"default":        *opcode(t, toy, "LOAD").Operands[2].Default == 0,
			"features":       big.Has("mul") && big.Available(mac) && !small.Available(mac) && !subtarget(t, toy, "big -mul").Available(mac),
			"added feature":  subtarget(t, toy, " +mac").Available(mac),
			"overlap":        toy.Covers(reg("d1"), reg("r3")) && !toy.Overlap(reg("d0"), reg("r2")),
			"parts":          toy.SubRegister(reg("d0"), mir.Intern("hi")) == reg("r1") && !toy.LanesOverlap(mir.Intern("lo"), mir.Intern("hi")),
			"classes":        toy.Class(mir.Intern("gpr")).HasSubclass(toy.Class(mir.Intern("low"))),
			"reserved":       toy.Reserved(reg("sp")) && !toy.Reserved(reg("r0")),
		} {
			if !holds {
				t.Errorf("wrong: %s", fact)
			}
		}
	}
}

func TestParseErrors(t *testing.T) {
	bomb := "name: a\nx0: &a0 [a, a, a, a, a, a, a, a, a, a]\n"
	for k := 1; k < 9; k++ {
		bomb += fmt.Sprintf("x%d: &a%d [%s]\n", k, k, strings.Repeat(fmt.Sprintf("*a%d, ", k-1), 10))
	}
	for _, c := range [][2]string{
		{"", "1:1: error: the file is empty"},
		{"---\n", "the target needs a name"},
		{"[a]", "1:1: error: expected a mapping"},
		{"triples: [a]", "1:1: error: the target needs a name"},
		{"name: a\n\topcodes:", "2:1: error: invalid YAML"},
		{"name: a\n---\nname: b", "2:1: error: a file describes one target"},
		{"name: a\r\nopcode: {}\r\n", `2:1: error: unknown key "opcode"; expected one of name,`},
		{"name: a\nname: b", `2:1: error: "name" is already given on line 1`},
		{"name: a b", `1:7: error: "a b" is no name`},
		{"name: a\nopcodes: {COPY: {}}", "2:11: error: every target has COPY already"},
		{"name: a\nopcodes: {X: {uses: {a: gpr}}}", `2:25: error: unknown class or kind "gpr"`},
		{"name: a\nopcodes: {X: {defs: {a: immediate}}}", "2:25: error: a result is a register"},
		{"name: a\nopcodes: {X: {uses: {a: {tiedTo: b}}}}", `2:34: error: unknown result "b"`},
		{"name: a\nopcodes: {X: {uses: {a: {bits: 65}}}}", "2:32: error: expected an integer from 1 to 64"},
		{"name: a\nopcodes: {X: {flags: [mayload]}}", `2:23: error: unknown flag "mayload"`},
		{"name: a\nopcodes: {X: {flags: [isCommutable]}}", "2:11: error: commuting needs pairs"},
		{"name: a\nopcodes: {X: {commuted: {opcode: Y}}}", `2:34: error: unknown opcode "Y"`},
		{"name: a\ncpus: {c: [f]}", `2:12: error: unknown feature "f"`},
		{"name: a\nsubRegisters: {lo: {bits: 8}}\nregisters: {d: {parts: {lo: d}}}", `3:29: error: describe the part "d" above`},
		{"name: a\nbanks: &b [*b]", "2:12: error: the alias *b is inside its own anchor"},
		{bomb, "error: aliases add more than"},
	} {
		_, err := targets.Parse("t.yaml", []byte(c[0]))
		if _, ok := errors.AsType[*mir.Error](err); !ok || !strings.Contains(err.Error(), c[1]) {
			t.Errorf("%q gave %v, want %s", c[0], err, c[1])
		}
	}
}

// Whatever is cut out of a description, it is refused or all of it decodes.
func TestParseDamaged(t *testing.T) {
	text := toyText(t)
	for at := range len(text) {
		target, err := targets.Parse("t.yaml", []byte(text[:at]+text[min(at+1+at%5, len(text)):]))
		if err != nil {
			if fault, ok := errors.AsType[*mir.Error](err); !ok || fault.Line < 1 || fault.Column < 1 {
				t.Fatalf("the error %v has no position", err)
			}
			continue
		}
		for name := range target.OpcodeNames("") {
			subtarget(t, target, "").Commuted(opcode(t, target, name))
		}
	}
}
