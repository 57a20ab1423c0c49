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

// Sized returns t as the value of an operand of that width.
func Sized(t *term.Term, width int) *term.Term {
	t = new(*t)
	t.Width = width
	return t
}

// Encoded gives the bits of a float term at a width, and any other term as it is.
// It fails if no format has that width.
func Encoded(t *term.Term, width int) (*term.Term, bool) {
	if fractionBits(width) == 0 || !isFloat(t) {
		return t, !isFloat(t)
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

// Constant returns the bits of a term that reads nothing of an Env, and 0 for any other.
func Constant(t *term.Term) (bits uint64, ok bool) {
	if t.Op == term.Literal {
		return uint64(t.Int), true
	} else if readsEnv(t) {
		return 0, false
	}
	return Compile(t).Eval(nil).Bits, true
}

func readsEnv(t *term.Term) bool {
	switch t.Op {
	case term.Name, term.Undefined, term.Lane, term.InLane, term.Digest, term.If:
		return true
	}
	return slices.ContainsFunc(t.Args, readsEnv)
}

// fold replaces an operation by a literal, if it is constant and all its bits are known.
func fold(t *term.Term) *term.Term {
	if len(t.Args) > 0 && !readsEnv(t) {
		if v := Compile(t).Eval(nil); v.Known() {
			return &term.Term{Op: term.Literal, Type: t.Type, Int: int64(v.Bits), Width: t.Width}
		}
	}
	return t
}
