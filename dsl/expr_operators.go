package dsl

import (
	"cmp"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/targets"
)

// maxListDepth bounds lists of lists, whose size could double at each level.
const maxListDepth = 4

// maxRange bounds the length of "a..b".
const maxRange = 1 << 16

func (c *exprChecker) unary(n *ast.UnaryNode) typed {
	if n.Operator == "!" || n.Operator == "not" {
		x := c.as(n.Node, Bool, "the operand of "+n.Operator).eval
		return node(Bool, func(f *Frame) Value { return BoolValue(!x(f).True()) })
	}
	x := c.check(n.Node)
	if x.t != Float {
		x = c.coerce(x, Int, c.pos(n.Node), "the operand of "+n.Operator)
	}
	if n.Operator == "+" {
		return x
	}
	negate := func(v Value) Value {
		if v.Kind == Float {
			return FloatValue(-v.Float())
		}
		return Value{Kind: v.Kind, Int: -v.Int}
	}
	if x.literal != nil {
		return constant(negate(*x.literal))
	}
	return node(x.t, func(f *Frame) Value { return negate(x.eval(f)) })
}

func (c *exprChecker) binary(n *ast.BinaryNode) typed {
	what := "an operand of " + n.Operator
	switch n.Operator {
	case "&&", "and":
		a, b := c.as(n.Left, Bool, what).eval, c.as(n.Right, Bool, what).eval
		return node(Bool, func(f *Frame) Value { return BoolValue(a(f).True() && b(f).True()) })
	case "||", "or":
		a, b := c.as(n.Left, Bool, what).eval, c.as(n.Right, Bool, what).eval
		return node(Bool, func(f *Frame) Value { return BoolValue(a(f).True() || b(f).True()) })
	case "in":
		return c.membership(n)
	}
	a, b := c.check(n.Left), c.check(n.Right)
	if a.t.invalid() || b.t.invalid() {
		return invalid
	}
	switch n.Operator {
	case "==", "!=":
		return c.equality(n, a, b)
	case "??":
		a, b = c.unify(n, a, b)
		return node(a.t, func(f *Frame) Value {
			if v := a.eval(f); !v.IsNil() {
				return v
			}
			return b.eval(f)
		})
	}
	plain := func(t Type) bool { return t == Float || t == String }
	if plain(a.t) || plain(b.t) {
		return c.inExprVM(n, "a0 "+n.Operator+" a1", []typed{a, b})
	}
	switch n.Operator {
	case "^", "**":
		return c.fail(n, "%s gives a float in expr; use pow(a, b) for a power, or bitxor(a, b)", n.Operator)
	case "/":
		return c.fail(n, "/ gives a float in expr; use div(a, b), or udiv(a, b) for unsigned numbers")
	}
	return c.arithmetic(n, c.coerce(a, Int, c.pos(n.Left), what), c.coerce(b, Int, c.pos(n.Right), what))
}

func (c *exprChecker) arithmetic(n *ast.BinaryNode, a, b typed) typed {
	var op func(x, y int64) Value
	result, missing := Int, Value{}
	switch n.Operator {
	case "+":
		op = func(x, y int64) Value { return IntValue(x + y) }
	case "-":
		op = func(x, y int64) Value { return IntValue(x - y) }
	case "*":
		op = func(x, y int64) Value { return IntValue(x * y) }
	case "%":
		op = remainder
	case "..":
		op, result = integerRange, ListOf(Int)
	case "<", "<=", ">", ">=":
		holds := [3]bool{n.Operator[0] == '<', strings.HasSuffix(n.Operator, "="), n.Operator[0] == '>'}
		op = func(x, y int64) Value { return BoolValue(holds[cmp.Compare(x, y)+1]) }
		result, missing = Bool, BoolValue(false)
	default:
		return c.fail(n, "%s takes strings", n.Operator)
	}
	left, right := a.operand(), b.operand()
	if b.literal != nil && b.literal.Kind == Int {
		y := b.literal.Int
		return node(result, func(f *Frame) Value {
			if x := left.get(f); !x.IsNil() {
				return op(x.Int, y)
			}
			return missing
		})
	}
	return node(result, func(f *Frame) Value {
		x, y := left.get(f), right.get(f)
		if x.IsNil() || y.IsNil() {
			return missing
		}
		return op(x.Int, y.Int)
	})
}

func remainder(x, y int64) Value {
	if y == 0 {
		Faultf("%d %% 0 divides by zero", x)
	}
	return IntValue(x % y)
}

func integerRange(from, to int64) Value {
	if to < from {
		return ListValue(nil)
	}
	if uint64(to-from) >= maxRange {
		Faultf("%d..%d has more than %d elements", from, to, maxRange)
	}
	elems := make([]Value, to-from+1)
	for k := range elems {
		elems[k] = IntValue(from + int64(k))
	}
	return ListValue(elems)
}

// unify converts two values to the type that holds both.
func (c *exprChecker) unify(n ast.Node, a, b typed) (typed, typed) {
	t, ok := join(a.t, b.t)
	if !ok {
		c.fail(n, "one side is %v and the other %v", a.t, b.t)
		return invalid, invalid
	}
	if a.t != t {
		a = c.coerce(a, t, c.out.Pos, "this")
	}
	if b.t != t {
		b = c.coerce(b, t, c.out.Pos, "this")
	}
	return a, b
}

func asFloat(x typed) typed {
	return node(Float, func(f *Frame) Value {
		v := x.eval(f)
		if v.Kind == Int {
			return FloatValue(float64(v.Int))
		}
		return v
	})
}

func (c *exprChecker) equality(n *ast.BinaryNode, a, b typed) typed {
	if a.t == Float && b.t == Int || a.t == Int && b.t == Float {
		a, b = asFloat(a), asFloat(b)
	}
	if a, b = c.unify(n, a, b); a.literal != nil {
		a, b = b, a
	}
	want, left, right := n.Operator == "==", a.operand(), b.operand()
	c.out.Equals = nil
	if b.literal != nil && b.literal.IsNil() {
		return node(Bool, func(f *Frame) Value { return BoolValue(left.get(f).IsNil() == want) })
	}
	if b.literal == nil || b.literal.Kind != Int {
		return node(Bool, func(f *Frame) Value { return BoolValue(left.get(f).Equal(right.get(f)) == want) })
	}
	k := b.literal.Int
	if a.slot != NoSlot {
		c.out.Equals = &Equality{a.slot, k}
	}
	return node(Bool, func(f *Frame) Value {
		v := left.get(f)
		return BoolValue((v.Kind == Int && v.Int == k) == want)
	})
}

// membership checks "x in y".
func (c *exprChecker) membership(n *ast.BinaryNode) typed {
	if table := c.tableNamed(n.Right); table != nil {
		entry := c.entry(table, n.Left).eval
		return node(Bool, func(f *Frame) Value { return BoolValue(!entry(f).IsNil()) })
	}
	if set := c.setNamed(n.Right); set != nil {
		return c.inSet(n.Left, set)
	}
	x, y := c.check(n.Left), c.check(n.Right)
	switch {
	case x.t.invalid() || y.t.invalid():
		return invalid
	case y.t == Class:
		if x.t != Class {
			x, c.out.Impure = c.coerce(x, Reg, c.pos(n.Left), "what lies in a class"), true
		}
		return node(Bool, func(f *Frame) Value {
			v, class := x.eval(f), y.eval(f).Class()
			return BoolValue(class != nil && f.InClass(v, class))
		})
	case !y.t.IsList() && y.t != Opcode:
		return c.fail(n.Right, "the right side of \"in\" must be a list, set, table or class, but it is %v", y.t)
	}
	elem, ok := join(x.t, y.t.Elem())
	if !ok {
		return c.fail(n, "%v cannot be in %v", x.t, y.t)
	}
	wanted, list := c.coerce(x, elem, c.out.Pos, "this").eval, convert(y, ListOf(elem)).eval
	return node(Bool, func(f *Frame) Value {
		v := wanted(f)
		return BoolValue(f.contains(list(f), v))
	})
}

func (c *exprChecker) inSet(n ast.Node, set *OpcodeSet) typed {
	op := c.as(n, Opcode, "what lies in a set of opcodes").eval
	return node(Bool, func(f *Frame) Value {
		known := Deref[targets.Opcode](op(f))
		return BoolValue(known != nil && set.Has(known.Name))
	})
}

// global returns the name that n is, unless a local one hides it.
func (c *exprChecker) global(n ast.Node) (string, bool) {
	id, ok := n.(*ast.IdentifierNode)
	if !ok {
		return "", false
	}
	_, local := c.visible[id.Value]
	return id.Value, !local
}

func (c *exprChecker) setNamed(n ast.Node) *OpcodeSet {
	name, ok := c.global(n)
	if !ok {
		return nil
	}
	if s := c.lookup(c.file, name); s == nil {
		return builtinSet(c.file.Target, name)
	} else if s.Keyword != "set" {
		return nil
	}
	return c.namedSet(c.pos(n), name)
}

func (c *exprChecker) tableNamed(n ast.Node) *Table {
	name, ok := c.global(n)
	if s := c.lookup(c.file, name); ok && s != nil && s.Keyword == "table" {
		if !c.use(s, c.pos(n)) {
			return &Table{Key: Invalid, Elem: Invalid}
		}
		return s.Table
	}
	return nil
}

func (c *exprChecker) entry(table *Table, n ast.Node) typed {
	key := c.as(n, table.Key, "this table's key").eval
	return node(table.Elem, func(f *Frame) Value { return table.lookup(f.Context, key(f)) })
}

func (c *exprChecker) conditional(n *ast.ConditionalNode) typed {
	test := c.as(n.Cond, Bool, "a condition").eval
	a, b := c.unify(n, c.check(n.Exp1), c.check(n.Exp2))
	return node(a.t, func(f *Frame) Value {
		if test(f).True() {
			return a.eval(f)
		}
		return b.eval(f)
	})
}

func (c *exprChecker) array(n *ast.ArrayNode) typed {
	elems, elem := make([]typed, len(n.Nodes)), Nil
	for k, child := range n.Nodes {
		elems[k] = c.check(child)
		t, ok := join(elem, elems[k].t)
		if !ok {
			return c.fail(child, "this element is %v, but those before it are %v", elems[k].t, elem)
		}
		elem = t
	}
	if elem >= maxListDepth*List {
		return c.fail(n, "lists nest at most %d deep", maxListDepth)
	}
	for k := range elems {
		elems[k] = convert(elems[k], elem)
	}
	build := func(f *Frame) Value {
		values := f.NewElems(len(elems))
		for k := range elems {
			values[k] = elems[k].eval(f)
		}
		return ListValue(values)
	}
	if slices.ContainsFunc(elems, func(e typed) bool { return e.literal == nil }) {
		return node(ListOf(elem), build)
	}
	return node(ListOf(elem), constant(build(&Frame{Context: new(Context)})).eval)
}

// index checks "list[k]", which is nil outside the list. A negative k counts from the end.
func (c *exprChecker) index(list typed, n ast.Node) typed {
	at := c.as(n, Int, "an index").eval
	return node(list.t.Elem(), func(f *Frame) Value {
		v, k := list.eval(f), at(f)
		if k.IsNil() {
			return Value{}
		}
		return elementAt(v, k.Int)
	})
}

func elementAt(list Value, k int64) Value {
	if k < 0 {
		k += length(list)
	}
	if elems, ok := list.stored(); ok && k >= 0 && k < int64(len(elems)) {
		return elems[k]
	}
	for elem := range list.All() {
		if k--; k == -1 {
			return elem
		}
	}
	return Value{}
}

func length(list Value) (n int64) {
	if elems, ok := list.stored(); ok {
		return int64(len(elems))
	}
	for range list.All() {
		n++
	}
	return n
}

func (c *exprChecker) slice(n *ast.SliceNode) typed {
	list := c.list(n.Node)
	bound := func(n ast.Node) func(*Frame) Value {
		if n == nil {
			return constant(Value{}).eval
		}
		return c.as(n, Int, "an index").eval
	}
	from, to := bound(n.From), bound(n.To)
	return node(list.t, func(f *Frame) Value {
		elems := list.eval(f).Elems()
		size := int64(len(elems))
		clamp := func(v Value, absent int64) int64 {
			if v.IsNil() {
				return absent
			} else if v.Int < 0 {
				return max(0, v.Int+size)
			}
			return min(v.Int, size)
		}
		end := clamp(to(f), size)
		return ListValue(elems[min(clamp(from(f), 0), end):end])
	})
}
