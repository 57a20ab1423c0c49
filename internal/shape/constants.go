package shape

import (
	"cmp"
	"fmt"
	"math/big"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// constant makes an operand that is no register. A number is left open, unless the line spells it out.
func (m *making) constant(k int, stated *dsl.PatternOperand) operand {
	op := m.instr.opcode
	examples := m.Set.Examples.Operands[m.Set.OperandName(op, k)]
	o, bits := operand{Operand: mir.Operand{Kind: mir.Immediate}}, m.info(k).Bits
	switch name := op.Name.String(); {
	case len(examples) > 0 && !examples[0].IsInt():
		return operand{Operand: pick(m.reading, examples)}
	case name == "G_SHUFFLE_VECTOR":
		return m.mask()
	case name == "G_CONSTANT":
		bits = cmp.Or(m.typeOf(m.operands[0].Reg).Bits, 64)
		o.Kind, o.Bits = mir.TypedInt, uint16(bits)
	case name == "G_FCONSTANT":
		format := mir.FloatFormatOfWidth(m.typeOf(m.operands[0].Reg).Bits)
		need(format != "")
		o.Kind, o.Sub, bits = mir.Float, mir.Intern(string(format)), format.Bits()
	case op.Is(targets.IsGeneric) && m.info(k).Kind != targets.ImmediateOperand && stated.Kind != dsl.Int && stated.Literal == nil:
		giveUp("it matches an operand of %s that is no number", op.Name)
	}
	if known := m.spelt(stated); known != nil && o.Kind != mir.Float {
		o.Imm = dsl.SignExtend(*known, bits)
		m.assume(m.encodable(op, k, m.Int(o.Imm, 64)))
		return o
	} else if stated.Value != nil && stated.Value.Type == dsl.Float && len(stated.Value.Reads) == 0 && o.Kind == mir.Float {
		o.open = m.SignExtend(m.FloatOf(m.known(m.frame.slots, stated.Value).Float(), bits), 64)
		return o
	}
	o.open = m.SignExtend(m.variable("constant", min(cmp.Or(bits, 64), 64)), 64)
	m.assume(m.encodable(op, k, o.open))
	if o.Kind == mir.Immediate { // the commonest operands take these without a literal
		m.small = append(m.small, m.Below(m.Add(o.open, m.Int(16, 64)), m.Int(81, 64)))
	}
	return o
}

// spelt gives the integer that a line wants, if that is known.
func (m *making) spelt(o *dsl.PatternOperand) *int64 {
	if o.Literal != nil && o.Literal.IsInt() {
		return &o.Literal.Imm
	} else if o.Value != nil && len(o.Value.Reads) == 0 {
		if v := m.known(m.frame.slots, o.Value); v.Kind == dsl.Int && v.expr == nil {
			return &v.Int
		}
	}
	return nil
}

// encodable gives the condition that the target lets an operand have a value.
func (r *reading) encodable(op *targets.Opcode, k int, n *smt.Expr) *smt.Expr {
	spans := r.CPU.Immediates(op, k)
	if spans == nil || len(spans) > maxSpans && n.Value() == nil {
		return r.True
	}
	var ways []*smt.Expr
	for _, s := range spans {
		offset := r.Sub(n, r.Int(s.First, 64))
		within := r.Not(r.Below(r.Int(s.Last-s.First, 64), offset))
		if s.Step&(s.Step-1) == 0 {
			within = r.And(within, r.Not(r.Any(r.And(offset, r.Const(big.NewInt(s.Step-1), 64)))))
		}
		ways = append(ways, within)
	}
	return r.Or(ways...)
}

// maxSpans is the most that are worth stating as a condition.
const maxSpans = 300

// mask picks one for a shuffle. Only of two lanes are there few enough.
func (m *making) mask() operand {
	need(m.typeOf(m.operands[0].Reg).Lanes == 2 && m.typeOf(m.operands[1].Reg).Lanes == 2)
	lanes := []string{"0", "1", "2", "3", "undef"}
	return operand{Operand: mir.Operand{Kind: mir.Other, Text: fmt.Sprintf("shufflemask(%s, %s)", pick(m.reading, lanes), pick(m.reading, lanes))}}
}
