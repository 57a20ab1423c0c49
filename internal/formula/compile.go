package formula

import (
	"errors"
	"fmt"
	"math"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
)

// Formula is a parsed expression.
type Formula struct{ root ast.Node }

// Parse reads an expression.
func Parse(text string) (*Formula, error) {
	tree, err := parser.Parse(text)
	if fault := (*file.Error)(nil); errors.As(err, &fault) {
		return nil, errors.New(fault.Message)
	} else if err != nil {
		return nil, err
	}
	return &Formula{tree.Node}, nil
}

// Function is a formula with parameters. A call stands for its body, with the
// arguments in their place.
type Function struct {
	Parameters []string
	Body       *Formula
}

// ErrUnknown says that a formula does not describe this instruction.
var ErrUnknown = errors.New("the formula gives no meaning")

// Scope gives meaning to the names in a formula. Name is asked only for the
// names that the value can depend on.
type Scope struct {
	Name      func(name string) (Term, error)
	Functions map[string]Function
	// Questions are functions of a string, answered during compilation.
	Questions map[string]func(string) bool
}

// Compile gives the formula's term in a scope.
func (f *Formula) Compile(scope Scope) (Term, error) {
	return (&compiler{Scope: scope}).term(f.root, nil)
}

// maxNodes bounds a formula with its functions expanded, and so ends recursion.
const maxNodes = 20000

type compiler struct {
	Scope
	nodes int
}

// local is a parameter or a let name, which is compiled when it is first used.
type local struct {
	name     string
	node     ast.Node
	declared *local // the names that node sees
	outer    *local
	term     Term
}

func (c *compiler) term(node ast.Node, locals *local) (Term, error) {
	if c.nodes++; c.nodes > maxNodes {
		return Term{}, errors.New("the formula is too large, or a function calls itself")
	}
	switch n := node.(type) {
	case *ast.IntegerNode:
		return Int(int64(n.Value)), nil
	case *ast.FloatNode:
		return Float(n.Value), nil
	case *ast.BoolNode:
		return Bool(n.Value), nil
	case *ast.StringNode:
		return Text(n.Value), nil
	case *ast.IdentifierNode:
		return c.name(n.Value, locals)
	case *ast.VariableDeclaratorNode:
		return c.term(n.Expr, &local{name: n.Name, node: n.Value, declared: locals, outer: locals})
	case *ast.ConditionalNode:
		return c.conditional(n.Cond, n.Exp1, n.Exp2, locals)
	case *ast.UnaryNode:
		if n.Operator == "not" {
			return c.call("!", []ast.Node{n.Node}, locals)
		}
		return c.call(n.Operator, []ast.Node{n.Node}, locals)
	case *ast.BinaryNode:
		return c.operator(n, locals)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments, locals)
	case *ast.CallNode:
		return c.call(n.Callee.String(), n.Arguments, locals)
	}
	return Term{}, fmt.Errorf("a formula cannot hold %s", node)
}

// constants are the names that every formula knows.
var constants = map[string]Term{
	"undefined": {Eval: (*Env).Undefined},
	"poison":    constant(Value{Poison: all}),
	"lane":      {Eval: func(e *Env) Value { return Value{Bits: uint64(e.Lane)} }},
	"infinity":  Float(math.Inf(1)),
}

func (c *compiler) name(name string, locals *local) (term Term, err error) {
	for l := locals; l != nil; l = l.outer {
		if l.name == name {
			if l.term.Eval == nil {
				l.term, err = c.term(l.node, l.declared)
			}
			return l.term, err
		}
	}
	if t, ok := constants[name]; ok {
		return t, nil
	}
	if name == "unknown" {
		return Term{}, ErrUnknown
	}
	return c.Name(name)
}

func (c *compiler) conditional(condition, yes, no ast.Node, locals *local) (Term, error) {
	test, err := c.term(condition, locals)
	switch {
	case err != nil:
		return Term{}, err
	case test.IsTrue():
		return c.term(yes, locals)
	case test.Constant:
		return c.term(no, locals)
	}
	arms, err := c.terms([]ast.Node{yes, no}, locals)
	if err != nil {
		return Term{}, err
	}
	if arms[0].IsFloat || arms[1].IsFloat {
		return choose(test, asFloat(arms[0]), asFloat(arms[1])), nil
	}
	return choose(test, arms[0], arms[1]), nil
}

func (c *compiler) operator(n *ast.BinaryNode, locals *local) (Term, error) {
	yes, no := &ast.BoolNode{Value: true}, &ast.BoolNode{}
	right := &ast.ConditionalNode{Cond: n.Right, Exp1: yes, Exp2: no}
	switch n.Operator {
	case "&&", "and":
		return c.conditional(n.Left, right, no, locals)
	case "||", "or":
		return c.conditional(n.Left, yes, right, locals)
	}
	return c.call(n.Operator, []ast.Node{n.Left, n.Right}, locals)
}

func (c *compiler) terms(nodes []ast.Node, locals *local) (terms []Term, err error) {
	terms = make([]Term, len(nodes))
	for k, node := range nodes {
		if terms[k], err = c.term(node, locals); err != nil {
			return nil, err
		}
	}
	return terms, nil
}

func (c *compiler) call(name string, arguments []ast.Node, locals *local) (Term, error) {
	if f, ok := c.Functions[name]; ok && len(arguments) == len(f.Parameters) {
		var bound *local
		for k, parameter := range f.Parameters {
			bound = &local{name: parameter, node: arguments[k], declared: locals, outer: bound}
		}
		return c.term(f.Body.root, bound)
	}
	terms, err := c.terms(arguments, locals)
	if err != nil {
		return Term{}, err
	}
	if ask, ok := c.Questions[name]; ok && len(terms) == 1 {
		return Bool(ask(terms[0].Text)), nil
	}
	return primitive(name, terms)
}
