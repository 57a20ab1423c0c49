package dsl

import (
	"iter"
	"math"
	"slices"
	"unsafe"

	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Value is what a name or an expression stands for. The zero Value is nil.
// Making one does not allocate, but for strings and lists.
type Value struct {
	Kind Type
	// Int is an integer, a bool as 0 or 1, a float's bits, a register with its
	// sub-register, a type's symbol, a list's length or filter, or 1 for an instruction seen commuted.
	Int int64
	ref any // a pointer that the accessor of the Kind names
}

// IntValue returns n as a Value.
func IntValue(n int64) Value { return Value{Kind: Int, Int: n} }

// BoolValue returns b as a Value.
func BoolValue(b bool) Value {
	if b {
		return Value{Kind: Bool, Int: 1}
	}
	return Value{Kind: Bool}
}

// FloatValue returns x as a Value.
func FloatValue(x float64) Value { return Value{Kind: Float, Int: int64(math.Float64bits(x))} }

// StringValue returns s as a Value.
func StringValue(s string) Value {
	if s == "" {
		return Value{Kind: String}
	}
	return Value{Kind: String, ref: new(s)}
}

// Symbol returns a string as an interned name.
func (v Value) Symbol() mir.Sym {
	if v.Int != 0 { // the checker has interned it
		return mir.Sym(v.Int)
	}
	return mir.Intern(v.Text())
}

// StringAt returns a string that never changes as a Value, without allocating. It is nil for "".
func StringAt(s *string) Value {
	if *s == "" {
		return Value{}
	}
	return Pointer(String, s)
}

// RegValue returns a register that no operand has read.
func RegValue(r mir.Reg, sub mir.Sym) Value {
	return Value{Kind: Reg, Int: int64(uint32(r)) | int64(sub)<<32}
}

// OperandValue returns the value of o, an integer sign-extended from bits if that is not 0.
func OperandValue(o *mir.Operand, bits int) Value {
	switch o.Kind {
	case mir.Register:
		return RegValue(o.Reg, o.Sub).ReadFrom(o)
	case mir.Immediate:
		return Value{Kind: Int, Int: SignExtend(o.Imm, bits), ref: o}
	case mir.TypedInt:
		return Value{Kind: Int, Int: o.Imm, ref: o}
	}
	return Value{Kind: Operand, ref: o}
}

// SignExtend returns the low bits of n as a signed number, or n if bits is not between 1 and 63.
func SignExtend(n int64, bits int) int64 { return term.Signed(n, int64(bits)) }

// Pointer returns p as a Value of the given kind, or nil.
func Pointer[T any](kind Type, p *T) Value {
	if p == nil {
		return Value{}
	}
	return Value{Kind: kind, ref: p}
}

// Deref returns the pointer in a Value that Pointer made, or nil.
func Deref[T any](v Value) *T {
	p, _ := v.ref.(*T)
	return p
}

// InstValue returns i as a Value.
func InstValue(i *mir.Instr) Value { return Pointer(Inst, i) }

// TypeValue returns a low-level type as a Value.
func TypeValue(llt mir.Sym) Value {
	if llt == 0 {
		return Value{}
	}
	return Value{Kind: LLT, Int: int64(llt)}
}

// PlaceValue returns the point in b before next, or at the end if next is nil.
func PlaceValue(b *mir.Block, next *mir.Instr) Value {
	if next != nil {
		return Pointer(Place, next)
	}
	return Pointer(Place, b)
}

// ListValue returns a list that owns elems.
func ListValue(elems []Value) Value {
	if len(elems) >= longListLen {
		return Value{Kind: List, ref: &longList{elems: elems}}
	}
	return Value{Kind: List, Int: int64(len(elems)), ref: unsafe.SliceData(elems)}
}

// RegisterFilter selects among the register operands of an instruction.
type RegisterFilter int64

// A filter is Uses or Defs, with or without ExplicitOnly.
const (
	Uses         RegisterFilter = 0
	Defs         RegisterFilter = 1
	ExplicitOnly RegisterFilter = 2
)

// Selects reports whether o is in the list.
func (filter RegisterFilter) Selects(o *mir.Operand) bool {
	return o.Kind == mir.Register && o.Reg != mir.NoReg && (o.Flags&mir.Def != 0) == (filter&Defs != 0)
}

// Operands returns those that a list made by Registers selects from. Its Int is the filter.
func (v Value) Operands() ([]mir.Operand, bool) {
	i, ok := v.ref.(*mir.Instr)
	if !ok || v.Kind != List {
		return nil, false
	} else if RegisterFilter(v.Int)&ExplicitOnly != 0 {
		return i.Explicit(), true
	}
	return i.Ops, true
}

// Registers returns the list of i's register operands that filter selects, without $noreg.
func Registers(i *mir.Instr, filter RegisterFilter) Value {
	return Value{Kind: List, Int: int64(filter), ref: i}
}

// IsNil reports whether v is nil.
func (v Value) IsNil() bool { return v.Kind == Nil }

// True reports whether v, a bool or nil, is true.
func (v Value) True() bool { return v.Int != 0 }

// Float returns the value of a float.
func (v Value) Float() float64 { return math.Float64frombits(uint64(v.Int)) }

// Text returns the value of a string.
func (v Value) Text() string {
	if s := Deref[string](v); s != nil {
		return *s
	}
	return ""
}

// Reg returns the whole register of a reg.
func (v Value) Reg() mir.Reg { return mir.Reg(int32(v.Int)) }

// Sub returns the sub-register index of a reg, or 0.
func (v Value) Sub() mir.Sym { return mir.Sym(v.Int >> 32) }

// Source returns the operand that a reg, int or operand was read from, or nil.
func (v Value) Source() *mir.Operand { return Deref[mir.Operand](v) }

// ReadFrom returns v with o as its Source.
func (v Value) ReadFrom(o *mir.Operand) Value {
	v.ref = o
	return v
}

// Instr returns the instruction of an inst, as it stands in its block.
func (v Value) Instr() *mir.Instr { return Deref[mir.Instr](v) }

// Commuted reports whether an inst stands for its commuted form.
func (v Value) Commuted() bool { return v.Int != 0 }

// Block returns the value of a block.
func (v Value) Block() *mir.Block { return Deref[mir.Block](v) }

// Class returns the value of a class.
func (v Value) Class() *targets.Class { return Deref[targets.Class](v) }

// Place returns the block of a place or inst and the instruction after that point, if any.
func (v Value) Place() (*mir.Block, *mir.Instr) {
	i := v.Instr()
	if i == nil {
		return v.Block(), nil
	}
	b := i.Block
	for i != nil && i.Removed {
		i = i.Next
	}
	return b, i
}

// Next returns the element of a list at or after cursor, which starts at 0, and
// the cursor of the one after; that is 0 if there is no element. Nil is an empty
// list, and any other single value a list of itself.
func (v Value) Next(cursor int) (Value, int) {
	if v.Kind != List {
		if cursor > 0 || v.Kind == Nil {
			return Value{}, 0
		}
		return v, 1
	}
	if ops, ok := v.Operands(); ok {
		for ; cursor < len(ops); cursor++ {
			if o := &ops[cursor]; RegisterFilter(v.Int).Selects(o) {
				return RegValue(o.Reg, o.Sub).ReadFrom(o), cursor + 1
			}
		}
	} else if elems, _ := v.stored(); cursor < len(elems) {
		return elems[cursor], cursor + 1
	}
	return Value{}, 0
}

// All yields the elements that Next gives.
func (v Value) All() iter.Seq[Value] {
	return func(yield func(Value) bool) {
		for elem, cursor := v.Next(0); cursor != 0 && yield(elem); {
			elem, cursor = v.Next(cursor)
		}
	}
}

// Elems returns the elements that Next gives. The caller must not change them.
func (v Value) Elems() []Value {
	if elems, ok := v.stored(); ok {
		return elems
	}
	ops, _ := v.Operands()
	elems := make([]Value, 0, len(ops))
	for elem := range v.All() {
		elems = append(elems, elem)
	}
	return elems
}

// Equal reports whether two values stand for the same thing.
func (v Value) Equal(w Value) bool {
	if v.Kind != w.Kind {
		return false
	}
	switch v.Kind {
	case Nil, Bool, Int, Float, Reg, LLT: // floats by their bits, so -0.0 is not 0.0
		return v.Int == w.Int
	case String:
		return v.Text() == w.Text()
	case Operand:
		return v.Source().Same(w.Source())
	case List:
		return slices.EqualFunc(v.Elems(), w.Elems(), Value.Equal)
	}
	return v.ref == w.ref
}
