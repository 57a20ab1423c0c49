package dsl

import "github.com/rewrite/rewrite/internal/term"

// Type is the type of an expression, or the kind of a Value.
type Type uint16

// The types. A Value's kind is Operand only if it is neither a register nor an integer.
const (
	Nil Type = iota + Type(term.Nil) // up to String, they are term's
	Bool
	Int
	Float
	String
	Reg
	Operand
	Inst
	Opcode
	Class
	LLT
	Block
	Place
	Input
	Loop
	Variable

	// Invalid is the type of an expression whose error has been reported.
	Invalid

	// List is the kind of all list values, and the type of the empty list.
	List Type = 32
)

var typeNames = [...]string{
	"nil", "bool", "int", "float", "string", "reg", "operand", "inst", "opcode", "class", "type",
	"block", "place", "input", "loop", "variable", "invalid",
}

// ListOf returns the type of lists of t.
func ListOf(t Type) Type { return t + List }

// IsList reports whether t is a list type.
func (t Type) IsList() bool { return t >= List }

// Elem returns the type of t's elements. A single value is its own element.
func (t Type) Elem() Type {
	if t.IsList() {
		return t - List
	}
	return t
}

func (t Type) String() string {
	if t.IsList() {
		return "[" + t.Elem().String() + "]"
	}
	return typeNames[t]
}

func (t Type) invalid() bool { return t%List == Invalid }

// servesAs reports whether a value of type t can stand where a want is needed.
func (t Type) servesAs(want Type) bool {
	switch {
	case t == want, t == Nil, t.invalid(), want.invalid():
		return true
	case want.IsList():
		return t.Elem().servesAs(want.Elem())
	case t == Operand:
		return want == Reg || want == Int
	case t == Inst:
		return want == Opcode || want == Place
	}
	return want == Operand && (t == Reg || t == Int)
}

// join returns the type that holds both a and b.
func join(a, b Type) (Type, bool) {
	switch {
	case a == b, b == Nil, a.invalid():
		return a, true
	case a == Nil, b.invalid():
		return b, true
	case a.IsList() && b.IsList():
		elem, ok := join(a.Elem(), b.Elem())
		return ListOf(elem), ok
	case a.IsList() || b.IsList():
		return Invalid, false
	case a.servesAs(Operand) && b.servesAs(Operand):
		return Operand, true
	case a.servesAs(b):
		return b, true
	case b.servesAs(a):
		return a, true
	}
	return Invalid, false
}
