package dsl

import (
	"errors"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets/mir"
)

// exprChecker checks one expression. It is the term.Language of guards.
type exprChecker struct {
	*scope
	start   Pos
	text    string
	element *term.Term // "#" of the innermost predicate, if there is one
	shown   []shown
}

// shown is a part of an expression whose value an explanation gives.
type shown struct {
	node ast.Node
	tree *term.Term
}

// expr checks the expression in span. If want is Invalid, it may have any type.
func (s *scope) expr(span syntax.Span, want Type) *Expr {
	return s.exprOf(s.at(span.Start), s.text(span), want)
}

func (s *scope) exprOf(pos Pos, text string, want Type) *Expr {
	c, tree := &exprChecker{scope: s, start: pos, text: text}, invalid
	if root := c.parse(); root != nil {
		tree = c.Check(root)
	}
	return c.finish(tree, want, "this")
}

// nameExpr checks a name that follows a sigil. If want is Invalid, it may have any type.
func (s *scope) nameExpr(name syntax.Name, want Type) *Expr {
	c := &exprChecker{scope: s, start: s.at(name.Offset), text: name.Text}
	return c.finish(c.identifier(name), want, name.Text)
}

// finish hands the checked tree to its readers.
func (c *exprChecker) finish(tree *term.Term, want Type, what string) *Expr {
	if want != Invalid {
		tree = c.coerce(tree, want, c.start, what)
	}
	e := newExpr(c.start, c.text, tree)
	if c.effects = c.effects || e.Effects; e.unrepeatable {
		c.search = nil
	}
	e.Eval, c.calls = c.evaluator(tree), addNew(c.calls, e.Calls...)
	for _, part := range c.shown {
		if e.Effects && newExpr(c.start, "", part.tree).Effects {
			break
		}
		e.Terms = append(e.Terms, Term{part.node, func(f *Frame) Value { return compile(part.tree)(f) }})
	}
	return e
}

func (c *exprChecker) parse() ast.Node {
	tree, err := parser.Parse(c.text)
	if err == nil {
		return tree.Node
	}
	pos, message := c.start, err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		pos, message = c.posOfRune(located.From), located.Message
	}
	if rest := c.file.Text[pos.Offset:]; strings.HasPrefix(rest, "&") || strings.HasPrefix(rest, "<") || strings.HasPrefix(rest, ">") {
		message += "; for bits use bitand, bitor, bitshl, bitshr and bitushr"
	} else if strings.HasPrefix(rest, "%") || strings.HasPrefix(rest, "#") {
		message += "; in an expression, write names without % or #"
	}
	c.errorf(pos, "%s", message)
	return nil
}

func (c *exprChecker) posOfRune(n int) Pos {
	offset := 0
	for ; n > 0 && offset < len(c.text); n-- {
		_, size := utf8.DecodeRuneInString(c.text[offset:])
		offset += size
	}
	return c.at(min(c.start.Offset+offset, len(c.file.Text)))
}

func (c *exprChecker) pos(n ast.Node) Pos { return c.posOfRune(n.Location().From) }

func (c *exprChecker) fail(n ast.Node, format string, args ...any) *term.Term {
	c.errorf(c.pos(n), format, args...)
	return invalid
}

// Check implements term.Language.
func (c *exprChecker) Check(n ast.Node) *term.Term {
	switch n := n.(type) {
	case *ast.NilNode:
		return literal(Value{})
	case *ast.IdentifierNode:
		return c.show(n, c.identifier(syntax.Name{Text: n.Value, Offset: c.pos(n).Offset}))
	case *ast.MemberNode:
		return c.show(n, c.member(n))
	case *ast.CallNode:
		if callee, ok := n.Callee.(*ast.MemberNode); ok {
			if name, ok := callee.Property.(*ast.StringNode); ok {
				return c.show(n, c.call(name, name.Value, append([]ast.Node{callee.Node}, n.Arguments...)))
			}
		}
		return c.show(n, c.call(n.Callee, n.Callee.String(), n.Arguments))
	case *ast.BuiltinNode:
		return c.show(n, c.call(n, n.Name, n.Arguments))
	case *ast.ChainNode:
		return c.Check(n.Node)
	case *ast.BinaryNode:
		if n.Operator == "in" {
			return c.membership(n)
		}
	case *ast.ArrayNode:
		return c.array(n)
	case *ast.SliceNode:
		list := c.list(n.Node)
		return node(term.Slice, typeOf(list), list, c.index(n.From), c.index(n.To))
	case *ast.PointerNode:
		if c.element == nil || n.Name != "" {
			return c.fail(n, "rules have only the plain #; write a name without it")
		}
		return c.element
	}
	if t := term.Check(c, n); t != nil {
		return t
	}
	return c.fail(n, "rules do not have this kind of expression")
}

func (c *exprChecker) show(n ast.Node, t *term.Term) *term.Term {
	if c.element == nil && !isLiteral(t) {
		c.shown = append(c.shown, shown{n, t})
	}
	return t
}

// Decide implements term.Language. All of a guard is checked.
func (c *exprChecker) Decide(*term.Term) (holds, settled bool) { return false, false }

// Convert implements term.Language.
func (c *exprChecker) Convert(n ast.Node, t *term.Term, want term.Type, what string) *term.Term {
	if t.Type == want {
		return t
	} else if want == term.Float && isNumber(t) {
		return node(term.IntToFloat, Float, convert(t, Int))
	}
	return c.coerce(t, Type(want), c.pos(n), what)
}

// Unify implements term.Language.
func (c *exprChecker) Unify(n ast.Node, a, b *term.Term) (*term.Term, *term.Term) {
	t, ok := join(typeOf(a), typeOf(b))
	if !ok {
		return c.fail(n, "one side is %v and the other %v", typeOf(a), typeOf(b)), invalid
	}
	return c.coerce(a, t, c.start, "this"), c.coerce(b, t, c.start, "this")
}

// as checks n and converts it to want.
func (c *exprChecker) as(n ast.Node, want Type, what string) *term.Term {
	return c.coerce(c.Check(n), want, c.pos(n), what)
}

func (c *exprChecker) coerce(t *term.Term, want Type, pos Pos, what string) *term.Term {
	if !typeOf(t).servesAs(want) {
		c.errorf(pos, "%s must be %v, but it is %v", what, want, typeOf(t))
		return invalid
	}
	return convert(t, want)
}

// convert gives t, which serves as a want, that type.
func convert(t *term.Term, want Type) *term.Term {
	switch have := typeOf(t); {
	case have == want || have.invalid():
		return t
	case have == Nil || want == Operand || want.invalid() || have.Elem() == want.Elem():
		return node(term.Widen, want, t)
	case have == Inst && want == Opcode:
		return node(term.OpcodeOf, want, t)
	case want.IsList() && !have.IsList():
		return node(term.Widen, want, convert(t, want.Elem()))
	}
	return node(term.Convert, want, t)
}

// identifier resolves a local name, a constant, a physical register, an opcode or a class.
func (c *exprChecker) identifier(name syntax.Name) *term.Term {
	pos, target := c.at(name.Offset), c.file.Target
	if slot, ok := c.slotOf(name); ok {
		return &term.Term{Op: term.Name, Type: term.Type(c.names[slot].Type), Slot: slot}
	}
	if operands := c.boundGroup(name); operands != nil {
		return operands
	}
	if s := c.lookup(c.file, name.Text); s != nil && (s.Keyword == "const" || s.Keyword == "option") {
		if !c.use(s, pos) {
			return invalid
		}
		k := s.Const
		if isLiteral(k.Value.Tree) && !k.Option {
			return k.Value.Tree
		}
		return named(term.Constant, k.Value.Type, k.Name, k)
	}
	if strings.HasPrefix(name.Text, "$") {
		return literal(RegValue(c.physical(name), 0))
	}
	sym := mir.Intern(name.Text)
	if op := target.Opcode(sym); op != nil {
		return named(term.Literal, Opcode, name.Text, op)
	}
	if class := target.Class(sym); class != nil {
		return named(term.Literal, Class, name.Text, class)
	}
	switch s := c.lookup(c.file, name.Text); {
	case s != nil:
		c.errorf(pos, "%s is no value; use it as in %s", name.Text, strings.ReplaceAll(usages[s.Keyword], "N", name.Text))
	case builtinSet(target, name.Text) != nil:
		c.errorf(pos, "%s is no value; use it as in i in %[1]s", name.Text)
	case name.Text == strings.ToUpper(name.Text) && len(name.Text) > 2:
		c.errorf(pos, "%s", c.unknownOpcode(c.file, name.Text))
	default:
		known := slices.Concat(slices.Collect(maps.Keys(c.visible)), c.symbolNames(c.file, "const", "option", "set", "table"), target.ClassNames())
		c.errorf(pos, "%s", spell.Unknown("name", name.Text, slices.Values(known)))
	}
	return invalid
}

var usages = map[string]string{"set": "i in N", "table": "N[key]", "fact": "N(r)", "func": "N(...)", "action": "do N(...)"}
