package shape

import (
	"cmp"
	"math"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets/mir"
)

// value is a dsl.Value of which only the Kind counts if one of the fields below says more. Whether it is nil is always settled.
type value struct {
	dsl.Value
	// expr is a bool of 1 bit, an int of 64, or a float in a format that holds it.
	expr *smt.Expr
	inst *instr
	list []value
	// operand is what it was read from, at a width, and format how that holds a float.
	operand *operand
	owner   *instr
	width   int
	format  mir.FloatFormat
	// unknown names the question whose answer it is, if that may be anything.
	unknown string
}

func instValue(i *instr) value { return value{Value: dsl.Value{Kind: dsl.Inst}, inst: i} }

func listValue(list []value) value { return value{Value: dsl.Value{Kind: dsl.List}, list: list} }

func plain(v dsl.Value) value {
	if v.Kind == dsl.List {
		var list []value
		for element := range v.All() {
			list = append(list, plain(element))
		}
		return listValue(list)
	} else if v.Kind == dsl.Operand {
		return value{Value: v, operand: &operand{Operand: *v.Source()}}
	}
	return value{Value: v}
}

// concrete gives the dsl.Value of one that has nothing left open.
func (v value) concrete() (dsl.Value, bool) {
	if v.Kind != dsl.List {
		return v.Value, v.expr == nil && v.inst == nil && v.unknown == "" && (v.Kind != dsl.Operand || v.operand.open == nil)
	}
	elements := make([]dsl.Value, len(v.list))
	for k := range elements {
		var ok bool
		if elements[k], ok = v.list[k].concrete(); !ok {
			return dsl.Value{}, false
		}
	}
	return dsl.ListValue(elements), true
}

func (r *reading) intValue(n *smt.Expr) value {
	if known := n.Value(); known != nil {
		return plain(dsl.IntValue(int64(known.Uint64())))
	}
	return value{Value: dsl.Value{Kind: dsl.Int}, expr: n}
}

func (r *reading) boolValue(holds *smt.Expr) value {
	if holds.Value() != nil {
		return plain(dsl.BoolValue(holds.IsOnes()))
	}
	return value{Value: dsl.Value{Kind: dsl.Bool}, expr: holds}
}

func (r *reading) floats() symbolic.Floats { return symbolic.Floats{Builder: r.Builder} }

func (r *reading) integer(v value) *smt.Expr { return r.Resize(cmp.Or(v.expr, r.Int(v.Int, 64)), 64) }

func (r *reading) float(v value) *smt.Expr {
	if v.expr != nil {
		return v.expr
	}
	return r.floats().Narrowest(v.Float())
}

// truth takes nil for false.
func (r *reading) truth(v value) *smt.Expr {
	if v.unknown != "" {
		return r.variable("answer", 1)
	}
	return cmp.Or(v.expr, r.Bool(v.True()))
}

// wrapped gives the low bits of n as a signed number, or n if the width is not between 1 and 63.
func (r *reading) wrapped(n *smt.Expr, width int) *smt.Expr {
	if width <= 0 || width >= 64 {
		return n
	}
	return r.SignExtend(r.Extract(n, 0, width), 64)
}

func (r *reading) registerOf(v value) *register {
	if v.Kind != dsl.Reg {
		return nil
	}
	return r.registers[v.Reg()]
}

func (r *reading) literalValue(o *mir.Operand) value {
	v := plain(dsl.OperandValue(o, 0))
	v.operand = &operand{Operand: *o}
	return v
}

// operandValue gives explicit operand k, or nil.
func (r *reading) operandValue(i *instr, k int) value {
	if k < 0 || k >= i.explicit {
		return value{}
	}
	o, info := &i.operands[k], i.info(k)
	v := value{Value: dsl.OperandValue(&o.Operand, info.Bits), operand: o, owner: i, width: info.Bits}
	switch o.Kind {
	case mir.TypedInt:
		v.width = int(o.Bits)
	case mir.Immediate:
		v.format = info.FloatFormat()
	}
	if o.open != nil && o.Kind != mir.Float {
		n := r.intValue(o.open)
		v.Value, v.expr = n.Value, n.expr
	}
	return v
}

// asFloat gives the float that an operand holds, or nil.
func (r *reading) asFloat(v value) value {
	if v.operand == nil {
		return value{}
	}
	o, format := v.operand, v.format
	bits := cmp.Or(o.open, r.Int(o.Imm, 64))
	if o.Kind == mir.Float {
		if format = mir.FloatFormatNamed(o.Sub.String()); o.open == nil {
			bits = r.Int(int64(format.Encode(math.Float64frombits(uint64(o.Imm)))), 64)
		}
	}
	if format == "" {
		return value{}
	} else if format != mir.FloatFormatOfWidth(format.Bits()) {
		giveUp("proofs do not model %s", format)
	}
	return value{Value: dsl.Value{Kind: dsl.Float}, expr: r.Extract(bits, 0, format.Bits())}
}
