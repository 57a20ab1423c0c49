package formula

import (
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

// Text returns a string, whose value as a number is its hash.
func Text(s string) *term.Term {
	return &term.Term{Op: term.Literal, Type: term.String, Int: int64(Hash(s)), Text: s}
}

// Slot returns the operand in a slot of the Env.
func Slot(slot, width int) *term.Term {
	return &term.Term{Op: term.Name, Type: term.Int, Slot: slot, Width: width}
}

// FloatOperand returns the operand that holds a float as some bits.
func FloatOperand(bits *term.Term, width int) *term.Term {
	return &term.Term{Op: term.Decode, Type: term.Float, Args: []*term.Term{bits}, Int: int64(width), Width: width}
}

// Sized returns t as the value of an operand of that width.
func Sized(t *term.Term, width int) *term.Term {
	t = new(*t)
	t.Width = width
	return t
}

// Encoded gives the bits of a float term at a width, and any other term as it is.
// It fails if no format has that width.
func Encoded(t *term.Term, width int) (*term.Term, bool) {
	if FractionBits(width) == 0 || !isFloat(t) {
		return t, !isFloat(t)
	} else if t.Op == term.Decode && t.Width == width {
		return t.Args[0], true // an operand that is passed on keeps its bits, also those of a NaN
	} else if t.Op == term.If && roundsTwice(t) {
		yes, _ := Encoded(t.Args[1], width)
		no, _ := Encoded(t.Args[2], width)
		return term.New(term.If, term.Int, t.Args[0], yes, no), true
	}
	return fold(&term.Term{Op: term.Encode, Type: term.Int, Args: []*term.Term{t}, Int: int64(width)}), true
}

func isFloat(t *term.Term) bool { return t.Type == term.Float }

func asFloat(t *term.Term) *term.Term {
	if isFloat(t) {
		return t
	}
	return fold(term.New(term.IntToFloat, term.Float, t))
}

// ZeroExtended gives the low bits of t, for formulas that compute on a word.
func ZeroExtended(t *term.Term, bits, word int) *term.Term {
	return Sized(foldAt(term.New(term.ZeroExtend, term.Int, t, term.IntLiteral(int64(bits))), word), bits)
}

// Constant returns the bits of a term that reads nothing of an Env, and 0 for any other.
func Constant(t *term.Term) (bits uint64, ok bool) { return constantAt(t, 64) }

// constantAt gives all ones for a constant that 64 bits cannot hold.
func constantAt(t *term.Term, word int) (bits uint64, ok bool) {
	if t.Op == term.Literal {
		return uint64(t.Int), true
	} else if readsEnv(t) {
		return 0, false
	}
	v, fits := valueAt(t, word)
	return v.Bits | -bit(!fits), true
}

// valueAt evaluates a constant, and reports whether it is the sign extension of its low 64 bits.
func valueAt(t *term.Term, word int) (v Value, fits bool) {
	eval := CompileAt(t, word).Eval
	v = eval(new(Env))
	return v, word != WideWord || eval(&Env{Part: 1}) == v.rightSigned(63)
}

func readsEnv(t *term.Term) bool {
	switch t.Op {
	case term.Name, term.Undefined, term.Unknown, term.Lane, term.InLane, term.Digest, term.If:
		return true
	}
	return slices.ContainsFunc(t.Args, readsEnv)
}

func fold(t *term.Term) *term.Term { return foldAt(t, 64) }

// foldAt replaces an operation by a literal, if it is constant and a literal can hold all its bits.
// An operation that has yet to be rounded stays as it is.
func foldAt(t *term.Term, word int) *term.Term {
	if len(t.Args) > 0 && !readsEnv(t) && t.Op != term.FusedMultiplyAdd && (t.Op != term.IntToFloat || isSmall(t.Args[0])) {
		if v, fits := valueAt(t, word); v.Known() && fits {
			return &term.Term{Op: term.Literal, Type: t.Type, Int: int64(v.Bits), Width: t.Width}
		}
	}
	return t
}

// isSmall reports whether t is a literal that a double holds.
func isSmall(t *term.Term) bool { return t.Op == term.Literal && t.Int == term.Signed(t.Int, 53) }
