package dsl

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/internal/term"
)

func isInvalid(t *term.Term) bool { return typeOf(t).invalid() }

func isNumber(t *term.Term) bool {
	return typeOf(t) == Int || typeOf(t) == Float || typeOf(t) == Operand
}

// Special implements term.Language. It is asked only about operators.
func (c *exprChecker) Special(n ast.Node, name string, op term.Op, args []*term.Term) *term.Term {
	if op == term.Not {
		return nil
	} else if slices.ContainsFunc(args, isInvalid) {
		return invalid
	} else if unary, ok := n.(*ast.UnaryNode); ok {
		return c.sign(unary, op, args[0])
	}
	a, b, binary := args[0], args[1], n.(*ast.BinaryNode)
	switch floats := a.Type == term.Float || b.Type == term.Float; {
	case name == "==" || name == "!=":
		return c.equality(binary, a, b)
	case name == "??":
		a, b = c.Unify(n, a, b)
		return node(term.Default, typeOf(a), a, b)
	case floats && isNumber(a) && isNumber(b) && op != term.Invalid && op != term.Remainder:
		return nil
	case floats || a.Type == term.String || b.Type == term.String:
		return c.library(n, name, args, true)
	case name == "^" || name == "**":
		return c.fail(n, "%s gives a float in expr; use pow(a, b) for a power, or bitxor(a, b)", name)
	case name == "/":
		return c.fail(n, "/ gives a float in expr; use div(a, b), or udiv(a, b) for unsigned numbers")
	case op != term.Invalid:
		return nil
	}
	what := "an operand of " + name
	if a, b = c.Convert(binary.Left, a, term.Int, what), c.Convert(binary.Right, b, term.Int, what); name == ".." {
		return node(term.Range, ListOf(Int), a, b)
	}
	return c.fail(n, "%s takes strings", name)
}

// sign checks "+x" and "-x". With a literal they make a literal.
func (c *exprChecker) sign(n *ast.UnaryNode, op term.Op, x *term.Term) *term.Term {
	if x.Type != term.Float {
		x = c.Convert(n.Node, x, term.Int, "the operand of "+n.Operator)
	}
	if n.Operator == "+" || isInvalid(x) {
		return x
	} else if isLiteral(x) {
		return literal(compile(term.New(op, x.Type, x))(nil))
	}
	return nil
}

// equality puts a literal on the right.
func (c *exprChecker) equality(n *ast.BinaryNode, a, b *term.Term) *term.Term {
	if a.Type == term.Float && b.Type == term.Int || a.Type == term.Int && b.Type == term.Float {
		a, b = c.Convert(n, a, term.Float, ""), c.Convert(n, b, term.Float, "")
	}
	if a, b = c.Unify(n, a, b); isLiteral(a) && !isLiteral(b) {
		a, b = b, a
	}
	if n.Operator == "!=" {
		return node(term.Different, Bool, a, b)
	}
	return node(term.Same, Bool, a, b)
}

// membership checks "x in y".
func (c *exprChecker) membership(n *ast.BinaryNode) *term.Term {
	if entry := c.entry(n.Right, n.Left); entry != nil {
		return node(term.Different, Bool, entry, literal(Value{}))
	}
	if set := c.setNamed(n.Right); set != nil {
		return named(term.InSet, Bool, set.Text, set, c.as(n.Left, Opcode, "what lies in a set of opcodes"))
	}
	x, y := c.Check(n.Left), c.Check(n.Right)
	switch {
	case isInvalid(x) || isInvalid(y):
		return invalid
	case typeOf(y) == Class:
		if typeOf(x) != Class {
			x = c.coerce(x, Reg, c.pos(n.Left), "what lies in a class")
		}
		return node(term.InClass, Bool, x, y)
	case !typeOf(y).IsList() && typeOf(y) != Opcode:
		return c.fail(n.Right, "the right side of \"in\" must be a list, set, table or class, but it is %v", typeOf(y))
	}
	elem, ok := join(typeOf(x), typeOf(y).Elem())
	if !ok {
		return c.fail(n, "%v cannot be in %v", typeOf(x), typeOf(y))
	}
	return node(term.InList, Bool, c.coerce(x, elem, c.start, "this"), convert(y, ListOf(elem)))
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

// entry checks the look-up of a key. It returns nil if n names no table.
func (c *exprChecker) entry(n, key ast.Node) *term.Term {
	name, ok := c.global(n)
	s := c.lookup(c.file, name)
	if !ok || s == nil || s.Keyword != "table" {
		return nil
	}
	table := &Table{Key: Invalid, Elem: Invalid}
	if c.use(s, c.pos(n)) {
		table = s.Table
	}
	return named(term.Entry, table.Elem, name, table, c.as(key, table.Key, "this table's key"))
}
