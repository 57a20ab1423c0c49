package program

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// ArgumentReach is how many instructions may lie between the COPY of an argument or result and where that arrives.
const ArgumentReach = 32

// Extension tells what the calling convention promises of the register that i copies,
// which is something only for an argument of f or the result of a call.
func (s *Setting) Extension(f *mir.Function, i *mir.Instr) semantics.Extension {
	registers := s.Semantics.Arguments.Integers
	if f.Module == nil || i.NumExplicit != 2 || !slices.Contains(registers, i.Ops[1].Reg) || !s.Is(i, targets.IsCopy) {
		return semantics.Extension{}
	}
	r, reach := i.Ops[1].Reg, ArgumentReach
	for j := i.Prev; j != nil; j = j.Prev {
		writes := slices.ContainsFunc(j.Ops, func(o mir.Operand) bool { return o.IsDef() && s.Overlap(o.Reg, r) })
		if isCall := s.Is(j, targets.IsCall); isCall && writes && r == registers[0] && isUsual(f.Module, j.Ops[0].GlobalName()) {
			result, _ := f.Module.Signature(j.Ops[0].GlobalName())
			return s.extensionOf(result)
		} else if isCall || writes || reach == 0 {
			return semantics.Extension{}
		} else if !j.Debug {
			reach--
		}
	}
	if i.Block.Index > 0 || len(i.Block.Preds) > 0 || !isUsual(f.Module, f.Name) {
		return semantics.Extension{}
	}
	return s.extensionOf(s.parameterIn(f, slices.Index(registers, r)))
}

func isUsual(m *mir.Module, function string) bool {
	return function != "" && (m.CallingConv(function) == "" || m.CallingConv(function) == "fastcc")
}

func (s *Setting) wordBits() int { return s.PhysicalShape(s.Semantics.Arguments.Integers[0]).Bits }

func (s *Setting) extensionOf(p mir.Parameter) semantics.Extension {
	signed := slices.Contains(p.Words, "signext")
	if bits := integerBits(p.Type); bits > 0 && bits < s.wordBits() && (signed || slices.Contains(p.Words, "zeroext")) {
		return semantics.Extension{Bits: bits, Signed: signed}
	}
	return semantics.Extension{}
}

// integerBits gives the width of an integer type, and 0 for any other.
func integerBits(irType string) int {
	digits, ok := strings.CutPrefix(irType, "i")
	if bits, err := strconv.Atoi(digits); ok && err == nil {
		return bits
	}
	return 0
}

var floatBits = map[string]int{"float": 32, "double": 64}

// parameterIn finds the parameter that an integer register holds. It gives up at the first whose place it is not sure of.
func (s *Setting) parameterIn(f *mir.Function, index int) mir.Parameter {
	result, parameters := f.Module.Signature(f.Name)
	if result.Type != "void" && floatBits[result.Type] == 0 && s.wordsIn(result.Type) == 0 {
		return mir.Parameter{} // the result's address may come first
	}
	floats := s.Semantics.Arguments.Floats
	// Whether floats have registers of their own depends on the ABI. They do if one as wide arrives in one.
	widest := 0
	for _, r := range f.Blocks[0].LiveIns {
		if slices.ContainsFunc(floats, func(float mir.Reg) bool { return s.Overlap(float, r) }) {
			widest = max(widest, s.PhysicalShape(r).Bits)
		}
	}
	for _, p := range parameters {
		isSpecial := slices.ContainsFunc(p.Words, func(word string) bool { return word == "nest" || word == "inreg" || strings.HasPrefix(word, "swift") })
		if bits := floatBits[p.Type]; bits > 0 && bits <= widest && len(floats) > 0 {
			floats = floats[1:]
		} else if isSpecial || s.wordsIn(p.Type) == 0 || index < 0 {
			break
		} else if index == 0 {
			return p
		} else {
			index -= s.wordsIn(p.Type)
		}
	}
	return mir.Parameter{}
}

// wordsIn gives the number of integer registers that a type takes, or 0 if it is not known to take one or two.
func (s *Setting) wordsIn(irType string) int {
	word := "i" + strconv.Itoa(s.wordBits())
	switch bits := integerBits(irType); {
	case irType == "ptr" || bits > 0 && bits <= s.wordBits():
		return 1
	case bits == 2*s.wordBits() || irType == "[ 2 x "+word+" ]":
		return 2
	}
	return 0
}
