package dsl

import (
	"math"
	"slices"
	"sync"

	"github.com/rewrite/rewrite/internal/term"
)

// searchScope is the latest search of a case, for as long as nothing that follows it can have changed the function.
type searchScope struct {
	*Find
	first int // the slots from here on may differ from one of its offers to the next
}

// StartOffers says that the steps after a search are about to run for each of its offers, so that they may keep what
// is the same for all. It lasts until the frame's next search.
func (f *Frame) StartOffers(search *Find) {
	f.offering = search
	for _, slot := range search.invariants {
		f.Slots[slot] = Value{}
	}
}

// evaluator compiles a tree with its invariants hoisted. A Context that is Plain, or has a Witness, gets it as it is.
func (s *scope) evaluator(tree *term.Term) evaluator {
	hoisted, _ := s.hoist(tree)
	if hoisted == tree {
		return compile(tree)
	}
	fast, plain := compile(hoisted), sync.OnceValue(func() evaluator { return compile(tree) })
	return func(f *Frame) Value {
		if f.Plain || f.Witness != nil {
			return plain()(f)
		}
		return fast(f)
	}
}

const noneVaries = math.MaxInt

// hoist returns a tree of the same value in which a call is computed once if only the subtarget decides it, or once for
// all that the latest search offers. It also returns the lowest slot that t reads and that may differ between offers.
func (s *scope) hoist(t *term.Term) (_ *term.Term, varying int) {
	varying = noneVaries
	if (t.Op == term.Name || t.Op == term.Element) && s.search != nil && t.Slot >= s.search.first {
		return t, t.Slot
	}
	t = t.Map(func(arg *term.Term) *term.Term {
		arg, slot := s.hoist(arg)
		varying = min(varying, slot)
		return arg
	})
	switch t.Op {
	case term.CallBuiltin:
		fn := t.Ref.(*Function)
		if fn.Depends == OnSubtarget && !slices.ContainsFunc(t.Args, isComputed) {
			return named(term.Constant, typeOf(t), "", s.newConst("", &Closed{&Expr{Eval: compile(t)}, t.Slot + len(t.Args)})), varying
		} else if fn.Member {
			return t, varying
		}
	case term.OverElements:
		if varying == t.Slot { // its own element
			varying = noneVaries
		}
	case term.CallDeclared, term.CallLibrary, term.OfLists:
	default:
		return t, varying
	}
	if s.search != nil && varying == noneVaries {
		t = named(term.Remembered, typeOf(t), "", s.search.Find, t)
		t.Slot = s.temp(typeOf(t))
		s.search.invariants = append(s.search.invariants, t.Slot)
	}
	return t, varying
}

func isComputed(t *term.Term) bool { return !isLiteral(t) }
