package shape

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets/mir"
)

// equal gives the condition that two values stand for the same thing.
func (r *reading) equal(v, w value) *smt.Expr {
	switch {
	case v.unknown != "" || w.unknown != "":
		return r.variable("answer", 1)
	case v.Kind != w.Kind || len(v.list) != len(w.list):
		return r.False
	case v.Kind == dsl.Int || v.Kind == dsl.Bool:
		return r.Equal(r.integer(v), r.integer(w))
	case v.Kind == dsl.Float:
		x, y := r.float(v), r.float(w)
		x, y = r.floats().Convert(x, max(x.Width, y.Width)), r.floats().Convert(y, max(x.Width, y.Width))
		return r.If(r.And(r.floats().IsNaN(x), r.floats().IsNaN(y)), r.variable("answer", 1), r.Equal(x, y))
	case v.Kind == dsl.Reg:
		return r.sameRegister(v, w)
	case v.Kind == dsl.Inst:
		if v.inst != w.inst && (v.inst.opcode == w.inst.opcode || v.inst.opcode == nil || w.inst.opcode == nil) {
			return r.truth(r.guess("whether two instructions are one"))
		}
		return r.Bool(v.inst == w.inst)
	case v.Kind == dsl.List:
		all := r.True
		for k := range v.list {
			all = r.And(all, r.equal(v.list[k], w.list[k]))
		}
		return all
	case v.Kind == dsl.Operand && v.operand.Kind == mir.Float && w.operand.Kind == mir.Float && v.operand.Sub == w.operand.Sub:
		return r.Equal(r.asFloat(v).expr, r.asFloat(w).expr)
	}
	return r.Bool(v.Equal(w.Value))
}

// sameRegister lets two registers of the fragment be one, which then has one value.
func (r *reading) sameRegister(v, w value) *smt.Expr {
	x, y := r.registerOf(v), r.registerOf(w)
	switch {
	case v.Equal(w.Value):
		return r.True
	case x != nil && x.isNew || y != nil && y.isNew || x == y:
		return r.False
	case x == nil || y == nil || v.Sub() != 0 || w.Sub() != 0:
		return r.truth(r.guess("whether a register is a physical one"))
	case r.typeOf(x.Reg) != r.typeOf(y.Reg):
		return r.False
	case (x.def != nil || y.def != nil) && r.Rule.Part.Stage.Phase.Requires.Has&dsl.SSA == 0 && r.Set.Target.Name != "generic":
		giveUp("it asks whether a result overwrites another register")
	}
	if x.Reg > y.Reg {
		x, y = y, x
	}
	if y.twins == nil {
		y.twins = map[*register]*smt.Expr{}
	}
	if y.twins[x] == nil {
		same := r.variable("same", 1)
		y.twins[x] = same
		r.facts = append(r.facts, symbolic.Fact{Registers: []string{name(x.Reg), name(y.Reg)}, EvenIfPoison: true, Holds: func(bits []*smt.Expr) *smt.Expr {
			if bits[0].Width != bits[1].Width {
				return r.Not(same)
			}
			return r.Implies(same, r.Equal(bits[0], bits[1]))
		}})
	}
	return y.twins[x]
}
