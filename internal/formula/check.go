package formula

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/rewrite/rewrite/internal/term"
)

// Formula is a parsed expression.
type Formula struct{ root func() ast.Node }

// Parse reads an expression.
func Parse(text string) (*Formula, error) {
	tree, err := parser.Parse(text)
	if fault, ok := errors.AsType[*file.Error](err); ok {
		return nil, errors.New(fault.Message)
	} else if err != nil {
		return nil, err
	}
	return &Formula{func() ast.Node { return tree.Node }}, nil
}

// Trust returns an expression that is known to be right, and is not read until it is used.
func Trust(text string) *Formula {
	return &Formula{sync.OnceValue(func() ast.Node {
		f, err := Parse(text)
		if err != nil {
			panic(err)
		}
		return f.root()
	})}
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
	Name      func(name string) *term.Term
	Functions map[string]Function
	// Questions are functions of a string, answered while the formula is checked.
	Questions map[string]func(string) *term.Term
	// Word is the width of integers: 64, which 0 also stands for, or WideWord. There are no floats with the latter.
	Word int
	// Open makes "unknown" a term where it would be ErrUnknown, since operands that are no literals may decide whether it is reached.
	Open bool
}

// Check gives the formula's term in a scope, with functions expanded and constants folded.
func (f *Formula) Check(scope Scope) (*term.Term, error) {
	c := &checker{Scope: scope}
	t := c.Check(f.root())
	return t, c.err
}

// maxNodes bounds a formula with its functions expanded, and so ends recursion.
const maxNodes = 20000

// checker is the term.Language of formulas. Bools and strings serve as integers, and integers as conditions.
type checker struct {
	Scope
	locals *local
	nodes  int
	err    error // the first, after which nothing is checked
}

// local is a parameter or a let name, which is checked when it is first used.
type local struct {
	name     string
	node     ast.Node
	declared *local // the names that node sees
	outer    *local
	term     *term.Term
}

func (c *checker) fail(err error) *term.Term {
	c.err = cmp.Or(c.err, err)
	return term.IntLiteral(0)
}

// Check implements term.Language.
func (c *checker) Check(node ast.Node) *term.Term {
	if c.nodes++; c.nodes > maxNodes || c.err != nil {
		return c.fail(errors.New("the formula is too large, or a function calls itself"))
	}
	switch n := node.(type) {
	case *ast.StringNode:
		return Text(n.Value)
	case *ast.IdentifierNode:
		return c.name(n.Value)
	case *ast.VariableDeclaratorNode:
		return c.within(&local{name: n.Name, node: n.Value, declared: c.locals, outer: c.locals}, n.Expr)
	case *ast.BuiltinNode:
		return c.call(n, n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n, n.Callee.String(), n.Arguments)
	}
	if t := term.Check(c, node); t != nil {
		return foldAt(t, c.Word)
	}
	return c.fail(fmt.Errorf("a formula cannot hold %s", node))
}

// within checks n where it sees other local names.
func (c *checker) within(locals *local, n ast.Node) *term.Term {
	outer := c.locals
	c.locals = locals
	t := c.Check(n)
	c.locals = outer
	return t
}

// constants are the names that every formula knows.
var constants = map[string]*term.Term{
	"undefined": term.New(term.Undefined, term.Int),
	"poison":    term.New(term.Poison, term.Int),
	"lane":      term.New(term.Lane, term.Int),
	"infinity":  term.FloatLiteral(math.Inf(1)),
}

func (c *checker) name(name string) *term.Term {
	for l := c.locals; l != nil; l = l.outer {
		if l.name == name {
			if l.term == nil {
				l.term = c.within(l.declared, l.node)
			}
			return l.term
		}
	}
	if t, ok := constants[name]; ok {
		return t
	} else if name == "unknown" && c.Open {
		return term.New(term.Unknown, term.Int)
	} else if name == "unknown" {
		return c.fail(ErrUnknown)
	}
	return c.Name(name)
}

func (c *checker) call(n ast.Node, name string, arguments []ast.Node) *term.Term {
	f, ok := c.Functions[name]
	if !ok || len(arguments) != len(f.Parameters) {
		return foldAt(term.Apply(c, n, name, arguments...), c.Word)
	}
	var bound *local
	for k, parameter := range f.Parameters {
		bound = &local{name: parameter, node: arguments[k], declared: c.locals, outer: bound}
	}
	return c.within(bound, f.Body.root())
}

// Convert implements term.Language.
func (c *checker) Convert(_ ast.Node, t *term.Term, want term.Type, _ string) *term.Term {
	if want == term.Float {
		return asFloat(t)
	}
	return t
}

// Unify implements term.Language.
func (c *checker) Unify(_ ast.Node, a, b *term.Term) (*term.Term, *term.Term) {
	if isFloat(a) || isFloat(b) {
		return asFloat(a), asFloat(b)
	} else if a.Type != b.Type {
		a = new(*a)
		a.Type = term.Int
	}
	return a, b
}

// Decide implements term.Language.
func (c *checker) Decide(condition *term.Term) (holds, settled bool) {
	bits, settled := constantAt(condition, c.Word)
	return bits != 0, settled
}

// ownFunctions gives the number of arguments of each function that is not in the table.
var ownFunctions = map[string]int{"present": 1, "width": 1, "float": 1, "freeze": 1, "loosen": 2, "decode": 2, "encode": 2, "inLane": 2, "isExact": 1}

// isBuiltIn reports whether formulas have a function or operator with so many arguments.
func isBuiltIn(name string, arguments int) bool {
	m := term.Find(name, arguments, false).Meaning()
	return m != nil && !m.GuardsOnly || arguments > 0 && ownFunctions[name] == arguments
}

// Special implements term.Language.
func (c *checker) Special(_ ast.Node, name string, op term.Op, args []*term.Term) *term.Term {
	if ask := c.Questions[name]; c.err != nil {
		return c.fail(nil)
	} else if ask != nil && len(args) == 1 {
		return ask(args[0].Text)
	} else if !isBuiltIn(name, len(args)) {
		return c.fail(fmt.Errorf("no function or operator %s takes %d arguments", name, len(args)))
	}
	a, b := args[0], args[len(args)-1]
	if c.Word == WideWord && (slices.ContainsFunc(args, isFloat) || slices.Contains([]string{"float", "int", "fma", "decode", "encode", "inLane"}, name)) {
		return c.fail(ErrUnknown)
	}
	switch name {
	case "isExact":
		return term.New(term.Exact, term.Bool, asFloat(a))
	case "present":
		return term.BoolLiteral(a.Op != term.Absent)
	case "width":
		return term.IntLiteral(int64(a.Width))
	case "float":
		return asFloat(a)
	case "int", "fma":
		return nil // unlike the other functions on floats, they take integers too
	case "inLane":
		return term.New(term.InLane, a.Type, a, b)
	case "decode", "encode":
		return c.recode(name, a, b)
	}
	switch floats, takesFloats := slices.ContainsFunc(args, isFloat), op != term.Invalid && op.Meaning().Params[0].Type == term.Float; {
	case (name == "==" || name == "!=") && a.Text != "" && b.Text != "":
		return term.BoolLiteral((a.Text == b.Text) == (name == "=="))
	case floats && !takesFloats:
		return c.fail(fmt.Errorf("%s takes integers, not floats", name))
	case takesFloats && !floats:
		return c.fail(fmt.Errorf("%s takes floats: use decode or float", name))
	case name == "freeze":
		return term.New(term.Freeze, term.Int, a)
	case name == "loosen":
		return term.New(term.Loosen, term.Int, a, b)
	case op == term.SignExtend || op == term.ZeroExtend:
		// Unlike in a guard, the width is unsigned, and a sign has at least its own bit.
		least := term.BoolLiteral(op == term.SignExtend)
		return term.New(op, term.Int, a, foldAt(term.New(term.ClampWidth, term.Int, b, least), c.Word))
	}
	return nil
}

// recode checks decode and encode, whose width must be that of a format.
func (c *checker) recode(name string, t, width *term.Term) *term.Term {
	bits, _ := Constant(width)
	if FractionBits(int(bits)) == 0 {
		return c.fail(ErrUnknown)
	} else if name == "decode" {
		return &term.Term{Op: term.Decode, Type: term.Float, Args: []*term.Term{t}, Int: int64(bits)}
	}
	t, _ = Encoded(asFloat(t), int(bits))
	return t
}
