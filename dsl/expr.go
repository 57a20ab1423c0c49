package dsl

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/internal/term"
)

// Expr is a checked expression: its tree, and what has been read off that.
type Expr struct {
	Pos  Pos
	Text string
	Type Type
	Tree *term.Term // for this module's own packages
	Eval func(*Frame) Value

	Reads       []int         // slots whose values it reads
	OpcodeReads []int         // slots of instructions whose opcodes it reads
	Impure      bool          // it asks something about the machine function
	Effects     bool          // it calls a function that builds instructions
	Calls       []*Definition // the functions of rule files that it calls itself

	// Equals is set if the expression is "name == integer".
	Equals *Equality
	// Terms are the names, members and calls in it, for explanations.
	Terms []Term

	unrepeatable bool // it calls what may change something, leave a note, or depend on anything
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

// Closed is an expression that stands outside any case.
type Closed struct {
	*Expr
	Slots int // the size of its frame
}

// newExpr reads a tree.
func newExpr(pos Pos, text string, tree *term.Term) *Expr {
	e := &Expr{Pos: pos, Text: text, Type: typeOf(tree), Tree: tree}
	e.addEffects(tree)
	if tree.Op == term.Same {
		if n, ok := tree.Args[1].Integer(); ok && tree.Args[0].Bare().Op == term.Name {
			e.Equals = &Equality{tree.Args[0].Bare().Slot, n}
		}
	}
	return e
}

func constantExpr(pos Pos, text string, v Value) *Expr {
	e := newExpr(pos, text, literal(v))
	e.Eval = compile(e.Tree)
	return e
}

// addEffects notes what t reads and does.
func (e *Expr) addEffects(t *term.Term) {
	switch t.Op {
	case term.Name:
		e.Reads = addNew(e.Reads, t.Slot)
	case term.OpcodeOf:
		if inst := t.Args[0].Bare(); inst.Op == term.Name {
			e.OpcodeReads = append(e.OpcodeReads, inst.Slot)
			return
		}
	case term.InClass:
		e.Impure = e.Impure || typeOf(t.Args[0]) != Class
	case term.CallBuiltin:
		depends := t.Ref.(*Function).Depends
		e.Impure, e.unrepeatable = e.Impure || depends != OnSubtarget, e.unrepeatable || depends == OnAnything
	case term.CallDeclared:
		def := t.Ref.(*Definition)
		e.Impure = e.Impure || def.expression == nil || def.expression.Impure
		e.unrepeatable = e.unrepeatable || def.expression == nil || def.expression.unrepeatable
		e.Effects, e.Calls = e.Effects || def.effects, addNew(e.Calls, def)
	}
	for _, arg := range t.Args {
		e.addEffects(arg)
	}
}

// Literal returns e's value if that is known at load, or nil.
func (e *Expr) Literal() *Value {
	if e.Tree == nil || !isLiteral(e.Tree) {
		return nil
	}
	return new(valueOf(e.Tree))
}

// KnownBy reports whether the subtarget and the opcode of the instruction in
// slot decide e. That slot may then hold just the opcode.
func (e *Expr) KnownBy(slot int) bool {
	return !e.Impure && len(e.Reads) == 0 && !slices.ContainsFunc(e.OpcodeReads, func(s int) bool { return s != slot })
}

func typeOf(t *term.Term) Type { return Type(t.Type) }

func node(op term.Op, t Type, args ...*term.Term) *term.Term {
	return term.New(op, term.Type(t), args...)
}

// named returns a term that refers to something by its name.
func named[T any](op term.Op, t Type, name string, ref *T, args ...*term.Term) *term.Term {
	return &term.Term{Op: op, Type: term.Type(t), Args: args, Text: name, Ref: ref}
}

var invalid = node(term.Invalid, Invalid)

// literal returns a value that is no list as a term.
func literal(v Value) *term.Term {
	return &term.Term{Op: term.Literal, Type: term.Type(v.Kind), Int: v.Int, Text: v.Text(), Ref: v.ref}
}

func isLiteral(t *term.Term) bool { return t.Bare().Op == term.Literal }

// valueOf returns the value of a literal.
func valueOf(t *term.Term) Value {
	if t = t.Bare(); t.Type != term.String {
		return Value{Kind: typeOf(t), Int: t.Int, ref: t.Ref}
	}
	v := StringValue(t.Text)
	v.Int = t.Int
	return v
}
