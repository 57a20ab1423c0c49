package i1

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// file is a MIR file cut into its IR module and its functions.
type file struct {
	module    string
	texts     []string
	functions []*mir.Function // nil where a text is malformed
}

func parse(t *testing.T, text string) file {
	t.Helper()
	var parsed file
	for reader := mir.NewReader("output.mir", strings.NewReader(text)); ; {
		document, err := reader.Next()
		if errors.Is(err, io.EOF) {
			return parsed
		}
		if err != nil {
			t.Fatal(err)
		}
		if !document.IsFunction() {
			parsed.module += document.Text
			continue
		}
		f, err := document.Function()
		if err != nil || f.Parse(targets.Lookup("amdgpu")) != nil || !inSSAForm(f) {
			f = nil
		}
		parsed.texts, parsed.functions = append(parsed.texts, document.Text), append(parsed.functions, f)
	}
}

// inSSAForm reports whether each register that is read has one definition, and no
// PHI reads a physical one. llc's pass can put EXEC there, and its verifier lets that pass.
func inSSAForm(f *mir.Function) bool {
	for i := range f.Instrs() {
		if i.Op == phi && slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.Reg.IsPhysical() }) {
			return false
		}
	}
	return !slices.ContainsFunc(f.VRegs, func(r mir.VReg) bool { return r.NumUses > 0 && r.NumDefs != 1 })
}

var phi, implicitDef = mir.Intern("PHI"), mir.Intern("IMPLICIT_DEF")

// side is one of two functions that are being compared.
type side struct {
	*mir.Function
	code  []*mir.Instr // all but PHIs and IMPLICIT_DEFs
	place map[*mir.Instr]int
	alias map[mir.Reg]mir.Reg // for undefined registers, NoReg; for a PHI with one value, that value
}

func newSide(f *mir.Function) side {
	s := side{Function: f, place: map[*mir.Instr]int{}, alias: map[mir.Reg]mir.Reg{}}
	var phis []*mir.Instr
	for i := range f.Instrs() {
		switch i.Op {
		case phi:
			phis = append(phis, i)
		case implicitDef:
			s.alias[i.Ops[0].Reg] = mir.NoReg
		default:
			s.place[i], s.code = len(s.code), append(s.code, i)
		}
	}
	for known := -1; known != len(s.alias); {
		known = len(s.alias)
		for _, i := range phis {
			result := i.Ops[0].Reg
			for _, input := range s.inputs(i) {
				if s.value(result) == result && input != result && s.isAlways(result, input, map[mir.Reg]bool{}) {
					s.alias[result] = input
				}
			}
		}
	}
	return s
}

func (s side) value(r mir.Reg) mir.Reg {
	if other, ok := s.alias[r]; ok {
		return s.value(other)
	}
	return r
}

// isAlways reports whether r is value, or a PHI that nothing else flows into.
func (s side) isAlways(r, value mir.Reg, seen map[mir.Reg]bool) bool {
	if r == value || seen[r] {
		return true
	}
	if seen[r] = true; !r.IsVirtual() || s.Def(r).Parent.Op != phi {
		return false
	}
	for _, input := range s.inputs(s.Def(r).Parent) {
		if !s.isAlways(input, value, seen) {
			return false
		}
	}
	return true
}

// inputs returns a PHI's values by block.
func (s side) inputs(i *mir.Instr) map[int64]mir.Reg {
	inputs := map[int64]mir.Reg{}
	for k := 1; k < len(i.Ops); k += 2 {
		inputs[i.Ops[k+1].Imm] = s.value(i.Ops[k].Reg)
	}
	return inputs
}

// difference says where two functions differ in more than register names, kill
// flags, the place of undefined values and redundant PHIs. It is empty if they do not.
func difference(want, got *mir.Function) string {
	if want == nil || got == nil {
		return "malformed"
	}
	c := comparison{newSide(want), newSide(got), map[[2]mir.Reg]bool{}}
	for k := range min(len(c.want.code), len(c.got.code)) {
		if x, y := c.want.code[k], c.got.code[k]; !c.sameInstr(x, y) {
			return fmt.Sprintf("want in bb.%d %s, got in bb.%d %s", x.Block.Number, want.InstrString(x), y.Block.Number, got.InstrString(y))
		}
	}
	if len(c.want.code) != len(c.got.code) {
		return fmt.Sprintf("want %d instructions, got %d", len(c.want.code), len(c.got.code))
	}
	return ""
}

type comparison struct {
	want, got side
	assumed   map[[2]mir.Reg]bool // pairs of PHIs that are the same unless their inputs differ
}

func (c comparison) sameInstr(x, y *mir.Instr) bool {
	if x.Op != y.Op || x.Block.Index != y.Block.Index || len(x.Ops) != len(y.Ops) {
		return false
	}
	for k := range x.Ops {
		p, q := &x.Ops[k], &y.Ops[k]
		if p.Reg.IsVirtual() && q.Reg.IsVirtual() {
			if p.Sub != q.Sub || !c.sameValue(c.want.value(p.Reg), c.got.value(q.Reg)) {
				return false
			}
		} else if !p.Same(q) {
			return false
		}
	}
	return true
}

func (c comparison) sameValue(x, y mir.Reg) bool {
	if !x.IsVirtual() || !y.IsVirtual() {
		return x == y
	}
	i, j := c.want.Def(x).Parent, c.got.Def(y).Parent
	if c.want.VRegs[x].Class != c.got.VRegs[y].Class || i.Op != j.Op || i.Block.Index != j.Block.Index {
		return false
	}
	if i.Op != phi {
		return c.want.place[i] == c.got.place[j]
	}
	if c.assumed[[2]mir.Reg{x, y}] {
		return true
	}
	c.assumed[[2]mir.Reg{x, y}] = true
	theirs := c.got.inputs(j)
	for block, input := range c.want.inputs(i) {
		if !c.sameValue(input, theirs[block]) {
			return false
		}
	}
	return true
}

func TestDifference(t *testing.T) {
	function := func(join string) *mir.Function {
		return parse(t, `---
name: f
body: |
  bb.0:
    %a:sreg_64 = S_MOV_B64 0
    %b:sreg_64 = S_MOV_B64 0
    S_CBRANCH_SCC1 %bb.2, implicit undef $scc
  bb.1:
  bb.2:
    `+strings.ReplaceAll(join, ";", "\n   ")+"\n").functions[0]
	}
	want := function("%c:sreg_64 = PHI %a, %bb.0, %b, %bb.1; KILL %c")
	for join, same := range map[string]bool{
		"%d:sreg_64 = PHI %b, %bb.1, %a, %bb.0; %e:sreg_64 = PHI %d, %bb.0, %d, %bb.1; KILL killed %e": true,
		"%c:sreg_64 = PHI %b, %bb.0, %a, %bb.1; KILL %c":                                               false,
		"%c:sreg_64_xexec = PHI %a, %bb.0, %b, %bb.1; KILL %c":                                         false,
		"%c:sreg_64 = PHI %a, %bb.0, %b, %bb.1; KILL %c; KILL %c":                                      false,
		"%c:sreg_64 = IMPLICIT_DEF; KILL %c":                                                           false,
	} {
		if found := difference(want, function(join)); (found == "") != same {
			t.Errorf("%s: difference %q", join, found)
		}
	}
}
