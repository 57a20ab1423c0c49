package dsl

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/internal/term"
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
func (c *exprChecker) member(n *ast.MemberNode) *term.Term {
	if entry := c.entry(n.Node, n.Property); entry != nil {
		return entry
	}
	x := c.Check(n.Node)
	t := typeOf(x)
	name, isName := n.Property.(*ast.StringNode)
	switch {
	case t.invalid():
		return invalid
	case !isName && t.IsList():
		return node(term.Index, t.Elem(), x, c.index(n.Property))
	case !isName:
		return c.fail(n, "only a list or table has an index, but this is %v", t)
	}
	if f := overload(c.functions["."+name.Value], []*term.Term{x}); f != nil {
		return c.apply(n, f, []*term.Term{x}, []ast.Node{n.Node})
	}
	if member := c.targetMember(x, name.Value); member != nil {
		return member
	}
	return c.fail(n.Property, "%s", spell.Unknown("member of "+t.String(), name.Value, slices.Values(c.MemberNames(c.file.Target, t))))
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

// targetMember checks a named operand, or a property or relation of an opcode. It returns nil if name is none.
func (c *exprChecker) targetMember(x *term.Term, name string) (t *term.Term) {
	target := c.file.Target
	if group := c.groupOf(x, name); group != nil {
		return group
	} else if _, ok := slices.BinarySearch(target.OperandNames(), name); ok && typeOf(x) == Inst {
		t = node(term.NamedOperand, Operand, x)
		t.Text, t.Int = name, int64(mir.Intern(name))
	} else if !typeOf(x).servesAs(Opcode) {
		return nil
	} else if property, ok := target.Property(name); ok {
		t = named(term.HasProperty, Bool, name, &property, convert(x, Opcode))
	} else if relation := slices.Index(target.RelationNames(), name); relation >= 0 {
		t = node(term.Related, Opcode, convert(x, Opcode))
		t.Text, t.Int = name, int64(relation)
	}
	return t
}

// call checks a call of a declared function or fact, a built-in, a query of the target, or one of expr's functions.
func (c *exprChecker) call(n ast.Node, name string, args []ast.Node) *term.Term {
	if check := listFunction(name); check != nil && (c.lookup(c.file, name) == nil || c.lookup(c.file, name).Keyword != "func") {
		return check(c, n, name, args)
	}
	values := make([]*term.Term, len(args))
	for k, arg := range args {
		values[k] = c.Check(arg)
	}
	overloads := c.functions[name]
	if overloads == nil {
		overloads = queries(c.file.Target, name)
	}
	if s := c.lookup(c.file, name); s != nil && (s.Keyword == "func" || s.Keyword == "fact" || overloads == nil) {
		return c.callDeclared(n, s, values, args)
	}
	if overloads != nil {
		f := overload(overloads, values)
		if f == nil {
			f = overloads[0]
		}
		return c.apply(n, f, values, args)
	}
	if _, ok := builtin.Index[name]; ok && name != "now" {
		return c.library(n, name, values, false)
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
func overload(candidates []*Function, args []*term.Term) *Function {
	for _, fits := range []func(have, want Type) bool{func(have, want Type) bool { return have == want }, Type.servesAs} {
	next:
		for _, f := range candidates {
			if !f.takes(len(args)) {
				continue
			}
			for k, arg := range args {
				if !fits(typeOf(arg), f.param(k).Type) {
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

// param returns the parameter that takes argument k.
func (f *Function) param(k int) Param { return f.Params[min(k, len(f.Params)-1)] }

// arguments converts values to the parameters of fn.
func (c *exprChecker) arguments(fn *Function, values []*term.Term, args []ast.Node) []*term.Term {
	for k, t := range values {
		param := fn.param(k)
		if param.Names != "" && isLiteral(t) && t.Type == term.String {
			name := valueOf(t)
			c.checkNamed(c.pos(args[k]), param.Names, name.Text())
			name.Int = int64(name.Symbol())
			values[k] = literal(name)
		} else if typeOf(t) != param.Type {
			values[k] = c.coerce(t, param.Type, c.pos(args[k]), param.Name+" of "+fn.Name)
		}
	}
	return values
}

// withSlots gives a call the slots in which its arguments are passed.
func (c *exprChecker) withSlots(call *term.Term) *term.Term {
	call.Slot = len(c.names)
	for _, arg := range call.Args {
		c.temp(typeOf(arg))
	}
	return call
}

func (c *exprChecker) apply(n ast.Node, fn *Function, values []*term.Term, args []ast.Node) *term.Term {
	if !fn.takes(len(values)) {
		return c.fail(n, "%s cannot take %d arguments", fn.Signature(), len(values))
	}
	if values = c.arguments(fn, values, args); fn.op != term.Invalid {
		return node(fn.op, fn.Result, values...)
	}
	return c.withSlots(named(term.CallBuiltin, fn.Result, functionKey(fn.Name, fn.Member), fn, values...))
}

func (c *exprChecker) callDeclared(n ast.Node, s *Symbol, values []*term.Term, args []ast.Node) *term.Term {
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
	values = c.arguments(&Function{Name: s.Name, Params: def.Params}, values, args)
	return c.withSlots(named(term.CallDeclared, def.Result, s.Name, def, values...))
}
