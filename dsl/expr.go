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
	"github.com/rewrite/rewrite/targets/mir"
)

// Expr is a checked expression. expr parses it; its typed tree is lifted into
// closures over a Frame, and the functions on plain values that are not lifted
// run in expr's virtual machine.
type Expr struct {
	Pos  Pos
	Text string
	Type Type
	Eval func(*Frame) Value

	Reads       []int // slots whose values it reads
	OpcodeReads []int // slots of instructions whose opcodes it reads
	Impure      bool  // it asks something about the machine function
	Effects     bool  // it calls a function that builds instructions

	// Equals is set if the expression is "name == integer".
	Equals *Equality
	// Terms are the names, members and calls in it, for explanations.
	Terms []Term

	literal *Value // if it is known at load
	opaque  bool   // see noteOpaque
}

// Equality compares a slot with a constant.
type Equality struct {
	Slot  int
	Value int64
}

// Term is a part of an expression that has no effects.
type Term struct {
	Node ast.Node
	Eval func(*Frame) Value
}

// Literal returns e's value if that is known at load, or nil.
func (e *Expr) Literal() *Value { return e.literal }

// KnownBy reports whether the subtarget and the opcode of the instruction in
// slot decide e. That slot may then hold just the opcode.
func (e *Expr) KnownBy(slot int) bool {
	return !e.Impure && len(e.Reads) == 0 && !slices.ContainsFunc(e.OpcodeReads, func(s int) bool { return s != slot })
}

// Closed is an expression that stands outside any case.
type Closed struct {
	*Expr
	Slots int // the size of its frame
}

// typed is a checked node of an expression.
type typed struct {
	t       Type
	eval    func(*Frame) Value
	slot    int    // if it is a name; otherwise NoSlot
	literal *Value // if it is known at load
}

func node(t Type, eval func(*Frame) Value) typed { return typed{t: t, eval: eval, slot: NoSlot} }

// operand is how a node gets the value of another. It reads a name without a call.
type operand struct {
	slot int
	eval func(*Frame) Value // nil for a name
}

func (t typed) operand() operand {
	if t.slot != NoSlot {
		return operand{slot: t.slot}
	}
	return operand{eval: t.eval}
}

func (o operand) get(f *Frame) Value {
	if o.eval == nil {
		return f.Slots[o.slot]
	}
	return o.eval(f)
}

func constant(v Value) typed {
	return typed{t: v.Kind, eval: func(*Frame) Value { return v }, slot: NoSlot, literal: &v}
}

func readSlot(slot int, t Type) typed {
	return typed{t: t, eval: func(f *Frame) Value { return f.Slots[slot] }, slot: slot}
}

var invalid = node(Invalid, func(*Frame) Value { return Value{} })

// exprChecker checks one expression.
type exprChecker struct {
	*scope
	out     *Expr
	outer   int         // slots from here on are the expression's own
	reads   map[int]int // by slot, the reads of more than an opcode
	element []int       // slots of the enclosing predicates' "#"
	varying int         // see noteRead
}

// expr checks the expression in span. If want is Invalid, it may have any type.
func (s *scope) expr(span syntax.Span, want Type) *Expr {
	return s.exprOf(s.at(span.Start), s.text(span), want)
}

func (s *scope) newChecker(pos Pos, text string) *exprChecker {
	return &exprChecker{scope: s, out: &Expr{Pos: pos, Text: text}, outer: len(s.names), reads: map[int]int{}}
}

func (s *scope) exprOf(pos Pos, text string, want Type) *Expr {
	c := s.newChecker(pos, text)
	result := invalid
	if root := c.parse(); root != nil {
		result = c.check(root)
		if want != Invalid {
			result = c.coerce(result, want, c.out.Pos, "this")
		}
		if b, ok := root.(*ast.BinaryNode); !ok || b.Operator != "==" {
			c.out.Equals = nil
		}
	}
	return c.finish(result)
}

func (c *exprChecker) finish(result typed) *Expr {
	c.out.Type, c.out.Eval, c.out.literal = result.t, result.eval, result.literal
	for slot, count := range c.reads {
		if count > 0 && slot < c.outer {
			c.out.Reads = append(c.out.Reads, slot)
		}
	}
	c.out.OpcodeReads = slices.DeleteFunc(c.out.OpcodeReads, func(slot int) bool { return slot >= c.outer })
	c.effects = c.effects || c.out.Effects
	return c.out
}

func (c *exprChecker) parse() ast.Node {
	tree, err := parser.Parse(c.out.Text)
	if err == nil {
		return tree.Node
	}
	pos, message := c.out.Pos, err.Error()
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
	for ; n > 0 && offset < len(c.out.Text); n-- {
		_, size := utf8.DecodeRuneInString(c.out.Text[offset:])
		offset += size
	}
	return c.at(min(c.out.Pos.Offset+offset, len(c.file.Text)))
}

func (c *exprChecker) pos(n ast.Node) Pos { return c.posOfRune(n.Location().From) }

func (c *exprChecker) fail(n ast.Node, format string, args ...any) typed {
	c.errorf(c.pos(n), format, args...)
	return invalid
}

func (c *exprChecker) check(n ast.Node) typed {
	switch n := n.(type) {
	case *ast.NilNode:
		return constant(Value{})
	case *ast.BoolNode:
		return constant(BoolValue(n.Value))
	case *ast.IntegerNode:
		return constant(IntValue(int64(n.Value)))
	case *ast.FloatNode:
		return constant(FloatValue(n.Value))
	case *ast.StringNode:
		return constant(StringValue(n.Value))
	case *ast.IdentifierNode:
		return c.term(n, c.identifier(syntax.Name{Text: n.Value, Offset: c.pos(n).Offset}))
	case *ast.MemberNode:
		return c.term(n, c.member(n))
	case *ast.CallNode:
		return c.term(n, c.invariant(func() typed {
			if callee, ok := n.Callee.(*ast.MemberNode); ok {
				if name, ok := callee.Property.(*ast.StringNode); ok {
					return c.call(callee.Property, name.Value, append([]ast.Node{callee.Node}, n.Arguments...))
				}
			}
			return c.call(n.Callee, n.Callee.String(), n.Arguments)
		}))
	case *ast.BuiltinNode:
		return c.term(n, c.invariant(func() typed { return c.call(n, n.Name, n.Arguments) }))
	case *ast.ChainNode:
		return c.check(n.Node)
	case *ast.UnaryNode:
		return c.unary(n)
	case *ast.BinaryNode:
		return c.binary(n)
	case *ast.ConditionalNode:
		return c.conditional(n)
	case *ast.ArrayNode:
		return c.array(n)
	case *ast.SliceNode:
		return c.slice(n)
	case *ast.PointerNode:
		return c.pointer(n)
	}
	return c.fail(n, "rules do not have this kind of expression")
}

func (c *exprChecker) term(n ast.Node, v typed) typed {
	if len(c.element) == 0 && v.literal == nil && !c.out.Effects {
		c.out.Terms = append(c.out.Terms, Term{n, v.eval})
	}
	return v
}

// as checks n and converts it to want.
func (c *exprChecker) as(n ast.Node, want Type, what string) typed {
	v := c.check(n)
	if v.t == want {
		return v
	}
	return c.coerce(v, want, c.pos(n), what)
}

func (c *exprChecker) coerce(v typed, want Type, pos Pos, what string) typed {
	if !v.t.servesAs(want) {
		c.errorf(pos, "%s must be %v, but it is %v", what, want, v.t)
		return invalid
	}
	if v.t == Inst && want == Opcode && v.slot != NoSlot {
		c.reads[v.slot]--
		c.out.OpcodeReads = append(c.out.OpcodeReads, v.slot)
	}
	return convert(v, want)
}

// convert gives v, which serves as a want, that type.
func convert(v typed, want Type) typed {
	eval, x := v.eval, v.operand()
	switch {
	case v.t == want || v.t.invalid():
		return v
	case v.t == Nil || want == Operand || want.invalid():
		v.t = want
		return v
	case v.t == Inst && want == Opcode:
		return node(want, func(f *Frame) Value { return Pointer(Opcode, f.OpcodeOf(x.get(f))) })
	case !want.IsList():
		return node(want, func(f *Frame) Value { return f.convert(x.get(f), want) })
	case v.t.Elem() == want.Elem():
		return node(want, eval)
	case !v.t.IsList():
		return node(want, convert(v, want.Elem()).eval)
	}
	return node(want, func(f *Frame) Value {
		elems := f.ElemsOf(eval(f))
		converted := f.NewElems(len(elems))[:0]
		for _, elem := range elems {
			if elem = f.convert(elem, want.Elem()); !elem.IsNil() {
				converted = append(converted, elem)
			}
		}
		return ListValue(converted)
	})
}

func (c *Context) convert(v Value, want Type) Value {
	switch {
	case v.Kind == want || want == Operand || want.IsList():
		return v
	case v.Kind == Inst && want == Opcode:
		return Pointer(Opcode, c.OpcodeOf(v))
	case v.Kind == Inst && want == Place:
		return PlaceValue(nil, v.Instr())
	}
	return Value{}
}

// identifier resolves a local name, a constant, a physical register, an opcode or a class.
func (c *exprChecker) identifier(name syntax.Name) typed {
	pos, target := c.at(name.Offset), c.file.Target
	if slot, ok := c.slotOf(name); ok {
		c.reads[slot]++
		c.noteRead(slot)
		return readSlot(slot, c.names[slot].Type)
	}
	if s := c.lookup(c.file, name.Text); s != nil && (s.Keyword == "const" || s.Keyword == "option") {
		if !c.use(s, pos) {
			return invalid
		}
		k := s.Const
		if k.Value.literal != nil && !k.Option {
			return constant(*k.Value.literal)
		}
		return node(k.Value.Type, func(f *Frame) Value { return f.Const(k) })
	}
	if strings.HasPrefix(name.Text, "$") {
		return constant(RegValue(c.physical(name), 0))
	}
	sym := mir.Intern(name.Text)
	if op := target.Opcode(sym); op != nil {
		return constant(Pointer(Opcode, op))
	}
	if class := target.Class(sym); class != nil {
		return constant(Pointer(Class, class))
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

// nameExpr checks a name that follows a sigil. If want is Invalid, it may have any type.
func (s *scope) nameExpr(name syntax.Name, want Type) *Expr {
	c := s.newChecker(s.at(name.Offset), name.Text)
	result := c.identifier(name)
	if want != Invalid {
		result = c.coerce(result, want, c.out.Pos, name.Text)
	}
	return c.finish(result)
}

func constantExpr(pos Pos, text string, v Value) *Expr {
	return &Expr{Pos: pos, Text: text, Type: v.Kind, Eval: constant(v).eval}
}
