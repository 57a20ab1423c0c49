package dsl

import (
	"slices"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The opcodes that all targets share for constants, and for making vectors of them.
var (
	integerConstant, floatConstant = mir.Intern("G_CONSTANT"), mir.Intern("G_FCONSTANT")
	buildVector, splatVector       = mir.Intern("G_BUILD_VECTOR"), mir.Intern("G_SPLAT_VECTOR")
)

func isConstant(i *mir.Instr) bool {
	return (i.Op == integerConstant || i.Op == floatConstant) && i.NumExplicit == 2
}

// LaneConstants returns the constant that gives each lane of what i defines, or nil unless all have one.
// A scalar has one lane, and so has a scalable vector.
func (c *Context) LaneConstants(i *mir.Instr) []*mir.Instr {
	if isConstant(i) {
		return []*mir.Instr{i}
	} else if i.Op != buildVector && i.Op != splatVector || i.NumDefs != 1 {
		return nil
	}
	element := mir.TypeOf(c.TypeOf(OperandValue(&i.Ops[0], 0)))
	element.Lanes, element.Scalable = 0, false
	var constants []*mir.Instr
	for k := 1; k < int(i.NumExplicit); k++ {
		source := OperandValue(&i.Ops[k], 0)
		if source.Kind != Reg || i.Ops[k].Flags&mir.Undef != 0 || c.TypeOf(source) != element.Sym() {
			return nil
		}
		def := c.Host.Definition(source)
		if def == nil || !isConstant(def.Parent) {
			return nil
		}
		constants = append(constants, def.Parent)
	}
	return constants
}

// checkLanewise holds a line with the word lanewise to the opcodes of constants.
func (c *caseChecker) checkLanewise(pos Pos, opcodes []*targets.Opcode) {
	if opcodes == nil || slices.ContainsFunc(opcodes, func(op *targets.Opcode) bool { return op.Name != integerConstant && op.Name != floatConstant }) {
		c.errorf(pos, "\"lanewise\" is for %s and %s", integerConstant, floatConstant)
	}
}

// laneValues checks the "...(LIST)" of a lanewise line, which may also hold floats.
func (c *caseChecker) laneValues(o *syntax.Operand) BuildOperand {
	list := c.expr(o.Expr.Span, Invalid)
	if !list.Type.servesAs(ListOf(Operand)) && list.Type != ListOf(Float) {
		c.errorf(list.Pos, "this must be a list of numbers, but it is %v", list.Type)
	}
	return BuildOperand{Text: c.text(o.Span), Value: list, Splice: true}
}
