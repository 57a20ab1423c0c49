package term

import (
	"slices"

	"github.com/expr-lang/expr/ast"
)

// Language is what guards and formulas each add to the checker: their names,
// their own kinds of expression, and the conversions that they allow. It reports
// errors in its own way, and then returns some term so that checking can go on.
type Language interface {
	// Check checks any expression. It hands those that are not its own to the function Check.
	Check(n ast.Node) *Term
	// Convert gives t, which stands at n, the type want. An error calls it what.
	Convert(n ast.Node, t *Term, want Type, what string) *Term
	// Unify converts two terms to one type.
	Unify(n ast.Node, a, b *Term) (*Term, *Term)
	// Decide settles a condition if it wants what that rules out to go unchecked.
	Decide(condition *Term) (holds, settled bool)
	// Special may give an operator or function another meaning than the table's op,
	// or refuse it. It returns nil to do neither, which it must not if op is Invalid.
	Special(n ast.Node, name string, op Op, args []*Term) *Term
}

// Check gives the term of a literal, an operator or a conditional, and nil for any other expression.
func Check(l Language, n ast.Node) *Term {
	switch n := n.(type) {
	case *ast.BoolNode:
		return BoolLiteral(n.Value)
	case *ast.IntegerNode:
		return IntLiteral(int64(n.Value))
	case *ast.FloatNode:
		return FloatLiteral(n.Value)
	case *ast.StringNode:
		return &Term{Op: Literal, Type: String, Text: n.Value}
	case *ast.ConditionalNode:
		return conditional(l, n)
	case *ast.UnaryNode:
		return Apply(l, n, n.Operator, n.Node)
	case *ast.BinaryNode:
		switch n.Operator {
		case "&&", "and":
			return logical(l, n, And)
		case "||", "or":
			return logical(l, n, Or)
		}
		return Apply(l, n, n.Operator, n.Left, n.Right)
	}
	return nil
}

// Apply checks the use at n of an operator or function of the table.
func Apply(l Language, n ast.Node, name string, operands ...ast.Node) *Term {
	args := make([]*Term, len(operands))
	for k, operand := range operands {
		args[k] = l.Check(operand)
	}
	what := "an operand of " + name
	if len(args) == 1 {
		what = "the operand of " + name
	}
	if name == "not" {
		name = "!"
	}
	op := Find(name, len(args), slices.ContainsFunc(args, func(arg *Term) bool { return arg.Type == Float }))
	if t := l.Special(n, name, op, args); t != nil {
		return t
	}
	for k, param := range op.Meaning().Params {
		args[k] = l.Convert(operands[k], args[k], param.Type, what)
	}
	return New(op, op.Meaning().Result, args...)
}

// condition checks n, and gives a literal if the language settles it.
func condition(l Language, n ast.Node, what string) (t *Term, settled bool) {
	t = l.Convert(n, l.Check(n), Bool, what)
	if holds, settled := l.Decide(t); settled {
		return BoolLiteral(holds), true
	}
	return t, false
}

func logical(l Language, n *ast.BinaryNode, op Op) *Term {
	what := "an operand of " + n.Operator
	a, settled := condition(l, n.Left, what)
	if settled && a.Int == bit(op == Or) {
		return a
	}
	b, _ := condition(l, n.Right, what)
	return New(op, Bool, a, b)
}

func conditional(l Language, n *ast.ConditionalNode) *Term {
	test, settled := condition(l, n.Cond, "a condition")
	if settled && test.Int != 0 {
		return l.Check(n.Exp1)
	} else if settled {
		return l.Check(n.Exp2)
	}
	a, b := l.Unify(n, l.Check(n.Exp1), l.Check(n.Exp2))
	return New(If, a.Type, test, a, b)
}
