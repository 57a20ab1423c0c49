package dsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func functionKey(name string, member bool) string {
	if member {
		return "." + name
	}
	return name
}

// member checks "x.name", "list[k]" and "table[key]".
func (c *exprChecker) member(n *ast.MemberNode) typed {
	if table := c.tableNamed(n.Node); table != nil {
		return c.entry(table, n.Property)
	}
	x := c.check(n.Node)
	name, isName := n.Property.(*ast.StringNode)
	switch {
	case x.t.invalid():
		return invalid
	case !isName && x.t.IsList():
		return c.index(x, n.Property)
	case !isName:
		return c.fail(n, "only a list or table has an index, but this is %v", x.t)
	}
	if f := c.overload(c.functions["."+name.Value], []typed{x}); f != nil {
		return c.apply(n, f, []typed{x}, []ast.Node{n.Node})
	}
	if v, ok := c.targetMember(x, name.Value); ok {
		return v
	}
	return c.fail(n.Property, "%s", spell.Unknown("member of "+x.t.String(), name.Value, slices.Values(c.MemberNames(c.file.Target, x.t))))
}

// MemberNames returns the members that a type has on a target.
func (p *Program) MemberNames(target *targets.Target, t Type) []string {
	var names []string
	for _, overloads := range p.functions {
		for _, f := range overloads {
			if f.Member && t.servesAs(f.Params[0].Type) {
				names = append(names, f.Name)
			}
		}
	}
	if t == Inst {
		names = append(names, target.OperandNames()...)
	}
	if t.servesAs(Opcode) {
		names = slices.Concat(names, target.PropertyNames(), target.RelationNames())
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// targetMember checks a named operand, or a property or relation of an opcode.
func (c *exprChecker) targetMember(x typed, name string) (typed, bool) {
	target := c.file.Target
	if _, ok := slices.BinarySearch(target.OperandNames(), name); ok && x.t == Inst {
		field, inst := mir.Intern(name), x.operand()
		return node(Operand, func(f *Frame) Value { return f.namedOperand(inst.get(f), field) }), true
	}
	property, isProperty := target.Property(name)
	relation := slices.Index(target.RelationNames(), name)
	if !x.t.servesAs(Opcode) || !isProperty && relation < 0 {
		return invalid, false
	}
	opcode := c.coerce(x, Opcode, c.out.Pos, "this").eval
	if isProperty {
		return node(Bool, func(f *Frame) Value {
			op := Deref[targets.Opcode](opcode(f))
			return BoolValue(op != nil && op.Is(property))
		}), true
	}
	return node(Opcode, func(f *Frame) Value {
		op := Deref[targets.Opcode](opcode(f))
		if op == nil {
			return Value{}
		}
		return Pointer(Opcode, op.Related(relation))
	}), true
}

// call checks a call of a declared function or fact, a built-in, a query of the target, or one of expr's functions.
func (c *exprChecker) call(n ast.Node, name string, args []ast.Node) typed {
	if check := listFunction(name); check != nil && (c.lookup(c.file, name) == nil || c.lookup(c.file, name).Keyword != "func") {
		return check(c, n, name, args)
	}
	values := make([]typed, len(args))
	for k, arg := range args {
		values[k] = c.check(arg)
	}
	overloads := c.functions[name]
	if overloads == nil {
		overloads = queries(c.file.Target, name)
	}
	if s := c.lookup(c.file, name); s != nil && (s.Keyword == "func" || s.Keyword == "fact" || overloads == nil) {
		return c.callDeclared(n, s, values, args)
	}
	if overloads != nil {
		f := c.overload(overloads, values)
		if f == nil {
			f = overloads[0]
		}
		return c.apply(n, f, values, args)
	}
	if _, ok := builtin.Index[name]; ok && name != "now" {
		params := make([]string, len(values))
		for k := range params {
			params[k] = fmt.Sprint("a", k)
		}
		return c.inExprVM(n, name+"("+strings.Join(params, ", ")+")", values)
	}
	known := slices.Concat(c.symbolNames(c.file, "func", "fact"), builtin.Names)
	for key := range c.functions {
		known = append(known, key)
	}
	for _, q := range c.file.Target.Queries() {
		known = append(known, q.Name)
	}
	return c.fail(n, "%s", spell.Unknown("function", name, slices.Values(known)))
}

// Queries returns the functions that a target brings.
func Queries(target *targets.Target) []*Function { return queries(target, "") }

func queries(target *targets.Target, name string) (found []*Function) {
	for _, q := range target.Queries() {
		if name != "" && q.Name != name {
			continue
		}
		f := &Function{Name: q.Name, Doc: q.Doc, Depends: OnWatched, Params: []Param{{Name: "o", Type: Operand}}, Result: Bool}
		f.Body = func(f *Frame, args []Value) Value {
			o := args[0].Source()
			return BoolValue(o != nil && q.OfOperand(f.Subtarget, o))
		}
		if q.OfInstr != nil {
			f.Params, f.Result = []Param{{Name: "i", Type: Inst}}, Int
			f.Body = func(f *Frame, args []Value) Value {
				if n, ok := q.OfInstr(f.Subtarget, args[0].Instr()); ok {
					return IntValue(n)
				}
				return Value{}
			}
		}
		found = append(found, f)
	}
	return found
}

// overload picks the function whose parameters args have, or else serve as.
func (c *exprChecker) overload(candidates []*Function, args []typed) *Function {
	for _, fits := range []func(have, want Type) bool{func(have, want Type) bool { return have == want }, Type.servesAs} {
	next:
		for _, f := range candidates {
			if !f.takes(len(args)) {
				continue
			}
			for k, arg := range args {
				if !fits(arg.t, f.Params[min(k, len(f.Params)-1)].Type) {
					continue next
				}
			}
			return f
		}
	}
	return nil
}

func (f *Function) takes(count int) bool {
	return count == len(f.Params) || f.Variadic && count > len(f.Params)
}

// arguments converts values to params, and gives each a slot to be passed in.
func (c *exprChecker) arguments(callee string, params []Param, values []typed, args []ast.Node) (evals []operand, first int) {
	first = len(c.names)
	for k, v := range values {
		param := params[min(k, len(params)-1)]
		if param.Names != "" && v.literal != nil && v.t == String {
			c.checkNamed(c.pos(args[k]), param.Names, v.literal.Text())
			interned := *v.literal
			interned.Int = int64(interned.Symbol())
			v = constant(interned)
		}
		if v.t != param.Type {
			v = c.coerce(v, param.Type, c.pos(args[k]), param.Name+" of "+callee)
		}
		evals = append(evals, v.operand())
		c.temp(param.Type)
	}
	return evals, first
}

func pass(f *Frame, evals []operand, first int) []Value {
	args := f.Slots[first : first+len(evals)]
	for k := range args {
		args[k] = evals[k].get(f)
	}
	return args
}

func (c *exprChecker) apply(n ast.Node, fn *Function, values []typed, args []ast.Node) typed {
	if !fn.takes(len(values)) {
		return c.fail(n, "%s cannot take %d arguments", fn.Signature(), len(values))
	}
	evals, first := c.arguments(fn.Name, fn.Params, values, args)
	c.out.Impure = c.out.Impure || fn.Depends != OnSubtarget
	needed := make([]bool, len(evals))
	for k := range evals {
		needed[k] = !fn.TakesNil && !fn.Params[min(k, len(fn.Params)-1)].Type.IsList()
	}
	body, volatile := fn.Body, fn.Depends == OnAnything
	if volatile {
		c.noteOpaque()
	}
	call := func(f *Frame) Value {
		args, missing := f.Slots[first:first+len(evals)], false
		for k := range args {
			v := evals[k].get(f)
			args[k], missing = v, missing || v.IsNil() && needed[k]
		}
		if missing {
			return Value{}
		} else if volatile {
			f.Host.WatchAll()
		}
		return body(f, args)
	}
	if len(evals) == 1 && !volatile {
		x, needed := evals[0], needed[0]
		call = func(f *Frame) Value {
			v := x.get(f)
			if v.IsNil() && needed {
				return Value{}
			}
			f.Slots[first] = v
			return body(f, f.Slots[first:first+1])
		}
	}
	if fn.Depends != OnSubtarget || slices.ContainsFunc(values, func(v typed) bool { return v.literal == nil }) {
		return node(fn.Result, call)
	}
	once := c.newConst("", &Closed{&Expr{Eval: call}, first + len(evals)})
	return node(fn.Result, func(f *Frame) Value {
		if f.Plain {
			return call(f)
		}
		return f.Const(once)
	})
}

func (c *exprChecker) callDeclared(n ast.Node, s *Symbol, values []typed, args []ast.Node) typed {
	if s.Keyword != "func" && s.Keyword != "fact" {
		return c.fail(n, "%s is no function; use it as in %s", s.Name, strings.ReplaceAll(usages[s.Keyword], "N", s.Name))
	}
	if !c.use(s, c.pos(n)) {
		return invalid
	}
	if fact := s.Fact; fact != nil {
		return c.apply(n, &Function{
			Name: s.Name, Params: []Param{{Name: "the register", Type: Reg}}, Result: fact.Type, Depends: OnWatched,
			Body: func(f *Frame, args []Value) Value { return f.Host.Fact(fact, args[0].Reg()) },
		}, values, args)
	}
	def := s.Definition
	if len(values) != len(def.Params) {
		return c.fail(n, "%s cannot take %d arguments", def.Signature(), len(values))
	}
	if s.resolving && def.Result == Nil {
		return c.fail(n, "%s is recursive, so it must state its type, as in func %[1]s(...): int", s.Name)
	}
	evals, first := c.arguments(s.Name, def.Params, values, args)
	c.out.Impure = c.out.Impure || def.short == nil || def.short.Impure
	c.out.Effects = c.out.Effects || def.effects
	if def.short == nil || def.short.opaque {
		c.noteOpaque()
	}
	return node(def.Result, func(f *Frame) Value {
		args := pass(f, evals, first)
		if def.short == nil {
			return f.Host.Call(def, args)
		}
		f.Spend(1)
		inner := f.Push(def.short.Slots)
		inner.Fill(args)
		v := def.short.Eval(inner)
		if f.Witness != nil {
			f.Witness.Called(inner, def, def.short.Expr)
		}
		f.Pop()
		return v
	})
}
