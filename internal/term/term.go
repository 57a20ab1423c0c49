// Package term holds expressions as data: the guards of rules, and the formulas
// that say what opcodes compute.
//
// expr parses the text, Check gives a typed tree of Terms, and one table says what
// each operator and each function on numbers means. Every use of an expression is
// a reader of that tree: dsl makes closures to match with, lint compares trees, and
// formula computes with undefined and poison bits. This package knows none of them.
//
// Nothing changes a Term once it is checked, so trees share their parts.
package term

import (
	"iter"
	"math"
	"slices"
)

// Type is the type of a term. A language numbers its own types after these.
type Type uint16

// The types that all languages have. A Bool is 0 or 1, and a Float the bits of a float64.
const (
	Nil Type = iota
	Bool
	Int
	Float
	String
)

// Term is a node of a checked expression. Its Op says which fields it uses.
type Term struct {
	Op   Op
	Type Type
	Args []*Term

	Int  int64  // the bits of a literal
	Text string // a string, or the name of what the term refers to
	Ref  any    // what Text was resolved to: a pointer to one of the language's types
	// Slot is where a Name is kept. In another term it is room for a reader to work in, and no part of the meaning.
	Slot int
	// Width is the number of bits of the operand that the term stands for, or 0.
	Width int
}

// New returns the term that applies op to args.
func New(op Op, t Type, args ...*Term) *Term { return &Term{Op: op, Type: t, Args: args} }

// IntLiteral returns n as a term.
func IntLiteral(n int64) *Term { return &Term{Op: Literal, Type: Int, Int: n} }

// BoolLiteral returns b as a term.
func BoolLiteral(b bool) *Term { return &Term{Op: Literal, Type: Bool, Int: bit(b)} }

// FloatLiteral returns x as a term.
func FloatLiteral(x float64) *Term {
	return &Term{Op: Literal, Type: Float, Int: int64(math.Float64bits(x))}
}

// Bare returns t without the Widen terms around it, which change no value.
func (t *Term) Bare() *Term {
	for t.Op == Widen {
		t = t.Args[0]
	}
	return t
}

// Integer returns the value of an integer literal.
func (t *Term) Integer() (n int64, ok bool) {
	t = t.Bare()
	return t.Int, t.Op == Literal && t.Type == Int
}

// All yields t and the terms below it, each before its arguments.
func (t *Term) All() iter.Seq[*Term] {
	return func(yield func(*Term) bool) { t.walk(yield) }
}

func (t *Term) walk(yield func(*Term) bool) bool {
	return yield(t) && !slices.ContainsFunc(t.Args, func(arg *Term) bool { return !arg.walk(yield) })
}

// Map returns t with each argument replaced by its image. It is t itself if none differs.
func (t *Term) Map(image func(*Term) *Term) *Term {
	mapped := t
	for k, arg := range t.Args {
		if other := image(arg); other != arg {
			if mapped == t {
				mapped = new(*t)
				mapped.Args = slices.Clone(t.Args)
			}
			mapped.Args[k] = other
		}
	}
	return mapped
}

// Equal reports whether two trees apply the same operations to the same literals and names.
func (t *Term) Equal(u *Term) bool {
	return t.Op == u.Op && t.Int == u.Int && t.Text == u.Text &&
		(t.Op != Name || t.Slot == u.Slot) && (t.Op != Literal || t.Type == u.Type) &&
		slices.EqualFunc(t.Args, u.Args, (*Term).Equal)
}
