package lint

import (
	"math"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/matcher"
)

// implied reports whether each guard of earlier must hold where all of later's do:
// it is one of them under the renaming, or a bound that they tighten.
func implied(earlier, later *dsl.Case, names matcher.Renaming) bool {
	own := matcher.Renaming{}
	for slot := range later.Names {
		own[slot] = matcher.Image{Slot: slot}
	}
	known := slices.DeleteFunc(guardsOf(later, own), func(guard *term.Term) bool { return guard == nil })
	return !slices.ContainsFunc(guardsOf(earlier, names), func(guard *term.Term) bool {
		return guard == nil || !slices.ContainsFunc(known, guard.Equal) && !inBounds(guard, known)
	})
}

// guardsOf returns the guards of c, with each name replaced by its image and each
// "let" by its value. A guard is nil if it has a name with no image.
func guardsOf(c *dsl.Case, names matcher.Renaming) (guards []*term.Term) {
	values := map[int]*term.Term{}
	for slot, image := range names {
		if k := image.Literal; k != nil && k.IsInt() && k.Imm == int64(int16(k.Imm)) { // a wider one may wrap
			values[slot] = term.IntLiteral(k.Imm)
		} else if image.Slot != dsl.NoSlot {
			values[slot] = &term.Term{Op: term.Name, Slot: image.Slot}
		}
	}
	for _, step := range c.Steps {
		switch s := step.(type) {
		case *dsl.Where:
			guards = append(guards, substitute(s.Cond, values))
		case *dsl.Let:
			if value := substitute(s.Value, values); value != nil && isSmall(value) {
				values[s.Slot] = value
			}
		}
	}
	return guards
}

// maxExpansion keeps a chain of lets from doubling an expression without end.
const maxExpansion = 1 << 11

func isSmall(t *term.Term) bool {
	size := 0
	for range t.All() {
		if size++; size > maxExpansion {
			return false
		}
	}
	return true
}

// substitute returns e's tree with values for its names, or nil if one has none. It leaves out
// conversions, as one pattern may bind as any operand what another binds as a register.
func substitute(e *dsl.Expr, values map[int]*term.Term) *term.Term {
	complete := !e.Effects
	var image func(*term.Term) *term.Term
	image = func(t *term.Term) *term.Term {
		if t.Op == term.Widen || t.Op == term.Convert {
			return image(t.Args[0])
		} else if t.Op != term.Name {
			return t.Map(image)
		}
		complete = complete && values[t.Slot] != nil
		return values[t.Slot]
	}
	if tree := image(e.Tree); complete {
		return tree
	}
	return nil
}

// bound says that a term lies from low to high or, with outside, does not.
type bound struct {
	term      *term.Term
	low, high int64
	outside   bool
}

// boundOf reads a comparison of a term with an integer on its right.
func boundOf(guard *term.Term) (b bound, ok bool) {
	if len(guard.Args) != 2 {
		return b, false
	}
	n, ok := guard.Args[1].Integer()
	b = bound{guard.Args[0], math.MinInt64, math.MaxInt64, false}
	switch guard.Op {
	case term.Same, term.Different:
		b.low, b.high, b.outside = n, n, guard.Op == term.Different
	case term.Less:
		b.high, ok = n-1, ok && n > math.MinInt64
	case term.LessOrEqual:
		b.high = n
	case term.Greater:
		b.low, ok = n+1, ok && n < math.MaxInt64
	case term.GreaterOrEqual:
		b.low = n
	default:
		return b, false
	}
	return b, ok
}

// inBounds reports whether guard is a comparison that the known ones settle.
func inBounds(guard *term.Term, known []*term.Term) bool {
	want, ok := boundOf(guard)
	if !ok {
		return false
	}
	low, high := int64(math.MinInt64), int64(math.MaxInt64)
	n, bounded := want.term.Integer()
	if bounded {
		low, high = n, n
	}
	for _, k := range known {
		if b, ok := boundOf(k); ok && !b.outside && b.term.Equal(want.term) {
			low, high, bounded = max(low, b.low), min(high, b.high), true
		}
	}
	if want.outside {
		return bounded && (high < want.low || low > want.high)
	}
	return bounded && low >= want.low && high <= want.high
}
