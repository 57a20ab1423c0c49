package shape

import (
	"cmp"
	"math"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/internal/term"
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

func trees(exprs []*dsl.Expr) (all []*term.Term) {
	for _, e := range exprs {
		all = append(all, e.Tree)
	}
	return all
}

func (r *reading) evalAll(slots []value, terms []*term.Term) []value {
	values := make([]value, len(terms))
	for k, t := range terms {
		values[k] = r.eval(slots, t)
	}
	return values
}

// known evaluates what the reading cannot go on without.
func (r *reading) known(slots []value, e *dsl.Expr) value {
	v := r.eval(slots, e.Tree)
	if v.unknown != "" {
		giveUp("it needs %s, which has no term", v.unknown)
	}
	return v
}

func (r *reading) closed(e *dsl.Closed, args []value) value {
	slots := make([]value, max(e.Slots, len(args)))
	copy(slots, args)
	return r.eval(slots, e.Tree)
}

func (r *reading) eval(slots []value, t *term.Term) value {
	arg := func(k int) value { return r.eval(slots, t.Args[k]) }
	switch t.Op {
	case term.Widen, term.Remembered:
		return arg(0)
	case term.Name, term.Element:
		return slots[t.Slot]
	case term.Constant:
		k := t.Ref.(*dsl.Const)
		if k.Option {
			r.incomplete = "it reads the option " + k.Name
		}
		return r.closed(k.Value, nil)
	case term.Not:
		return r.boolValue(r.Not(r.truth(arg(0))))
	case term.And, term.Or:
		a := r.truth(arg(0))
		if a == r.Bool(t.Op == term.Or) {
			return r.boolValue(a)
		} else if t.Op == term.And {
			return r.boolValue(r.And(a, r.truth(arg(1))))
		}
		return r.boolValue(r.Or(a, r.truth(arg(1))))
	case term.If:
		if r.branch(r.truth(arg(0))) {
			return arg(1)
		}
		return arg(2)
	case term.Default:
		if a := arg(0); !a.IsNil() || a.unknown != "" {
			return a
		}
		return arg(1)
	case term.OverElements:
		return r.overElements(slots, t)
	case term.CallDeclared:
		return r.call(t.Ref.(*dsl.Definition), r.evalAll(slots, t.Args))
	case term.InList:
		if bounds := t.Args[1].Bare(); bounds.Op == term.Range {
			return r.inRange(arg(0), r.eval(slots, bounds.Args[0]), r.eval(slots, bounds.Args[1]))
		}
	}
	return r.apply(t, r.evalAll(slots, t.Args))
}

// call gives any value for a function that cannot be read, provided that it changes nothing.
func (r *reading) call(def *dsl.Definition, args []value) (result value) {
	if e := def.Expression(); e != nil {
		if r.calls++; r.calls > maxCalls {
			giveUp("%s is too much to follow", def.Name)
		}
		return r.closed(e, args)
	}
	if !mayEdit(def, map[*dsl.Definition]bool{}) {
		defer func() {
			cause := recover()
			if _, ok := cause.(unreadable); ok {
				result = r.guess(def.Name)
			} else if cause != nil {
				panic(cause)
			}
		}()
	}
	result, _ = r.cases(def, args)
	return result
}

func mayEdit(def *dsl.Definition, seen map[*dsl.Definition]bool) bool {
	if seen[def] {
		return false
	}
	seen[def] = true
	return slices.ContainsFunc(def.Parts, func(p *dsl.Part) bool {
		return slices.ContainsFunc(p.Cases(), func(c *dsl.Case) bool { return slices.ContainsFunc(c.Steps, isEdit) }) ||
			slices.ContainsFunc(p.Calls(), func(callee *dsl.Definition) bool { return mayEdit(callee, seen) })
	})
}

// apply applies an operation that needs all its arguments.
func (r *reading) apply(t *term.Term, args []value) value {
	if k := slices.IndexFunc(args, func(v value) bool { return v.unknown != "" }); k >= 0 && t.Op != term.MakeList {
		return args[k]
	}
	switch t.Op {
	case term.Same, term.Different:
		return r.boolValue(r.Equal(r.equal(args[0], args[1]), r.Bool(t.Op == term.Same)))
	case term.MakeList, term.Index, term.Slice, term.InList, term.OfLists:
		return r.onLists(t, args)
	case term.Convert:
		return r.convert(args[0], dsl.Type(t.Type))
	case term.OpcodeOf:
		return r.convert(args[0], dsl.Opcode)
	case term.NamedOperand:
		if args[0].inst == nil {
			return value{}
		} else if args[0].inst.opcode == nil {
			return r.guess("a user's operand")
		}
		op, written := r.view(args[0])
		return r.operandValue(args[0].inst, written(op.OperandIndex(mir.Sym(t.Int))))
	case term.CallBuiltin:
		if v, ok := r.builtin(t.Ref.(*dsl.Function), args); ok {
			return v
		}
	case term.Entry:
		if args[0].expr != nil {
			args[0] = r.oneOf(args[0], t.Ref.(*dsl.Table).Keys())
		}
	}
	concrete, all := make([]dsl.Value, len(args)), true
	for k := range args {
		var ok bool
		concrete[k], ok = args[k].concrete()
		all = all && ok
	}
	if all {
		return plain(r.context.Apply(t, concrete...))
	} else if t.Op.Meaning() != nil {
		return r.calculate(t.Op, args)
	}
	return r.guess(cmp.Or(t.Text, "a range"))
}

// oneOf settles an integer as one of some keys, or else gives a number that is none of them.
func (r *reading) oneOf(v value, keys []dsl.Value) value {
	for _, key := range keys {
		if r.branch(r.equal(v, plain(key))) {
			return plain(key)
		}
	}
	other := dsl.IntValue(math.MinInt64)
	for slices.ContainsFunc(keys, other.Equal) {
		other.Int++
	}
	return plain(other)
}

func (r *reading) convert(v value, want dsl.Type) value {
	switch {
	case want.IsList():
		var list []value
		for _, element := range r.elements(v) {
			if element = r.convert(element, want.Elem()); element.unknown != "" {
				return element
			} else if !element.IsNil() {
				list = append(list, element)
			}
		}
		return listValue(list)
	case v.Kind == want || want == dsl.Operand || v.unknown != "" || v.Kind == dsl.Inst && want == dsl.Place:
		return v
	case v.Kind == dsl.Inst && want == dsl.Opcode && v.inst.opcode == nil:
		return r.guess("a user's opcode")
	case v.Kind == dsl.Inst && want == dsl.Opcode:
		op, _ := r.view(v)
		return plain(dsl.Pointer(dsl.Opcode, op))
	}
	return value{}
}

// calculate applies a row of the table. Of nil it gives nil, but an integer is neither less nor greater than that.
func (r *reading) calculate(op term.Op, args []value) value {
	m := op.Meaning()
	operands := make([]*smt.Expr, len(args))
	for k, arg := range args {
		if arg.IsNil() && op >= term.Less && op <= term.GreaterOrEqual {
			return r.boolValue(r.False)
		} else if arg.IsNil() {
			return value{}
		} else if operands[k] = r.integer(arg); m.Params[k].Type == term.Float {
			operands[k] = r.float(arg)
		}
	}
	var result *smt.Expr
	if op <= term.ClampWidth {
		result = r.Row(op, operands...)
	} else if result = r.floats().Rounding(op, 64, operands...); result == nil {
		result = r.floats().Exactly(op, operands...)
	}
	switch {
	case result == nil:
		return r.guess(m.Name)
	case m.Result == term.Bool:
		return r.boolValue(result)
	case m.Result == term.Float:
		return value{Value: dsl.Value{Kind: dsl.Float}, expr: result}
	}
	return r.intValue(result)
}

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
