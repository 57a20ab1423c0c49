package search

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Most searches look a fixed way back from the instruction at hand. Such a window is
// not walked if it has only slid on from an empty one, or if another case has just walked it.

// windowKey is what the windows that offer the same have in common.
type windowKey struct {
	opcodes           *dsl.OpcodeSet
	commutes, inBlock bool
	by                *dsl.Definition
}

// window is the latest walk of its kind.
type window struct {
	start   *mir.Instr
	version int // of the function
	limit   int64
	hits    []hit
}

// hasWindow reports whether the walk is a window over a function with no uncommitted change.
func (w *walk) hasWindow() bool {
	return w.FromSlot != dsl.NoSlot && w.start != nil && w.Logged() == 0 && !w.Plain && !w.options.Explains
}

// recallWindow offers the part of the latest window that is in reach, if that holds all of this one.
func (w *walk) recallWindow() bool {
	known := w.site.window
	if known.start != w.start || known.version != w.version || len(w.Tracks) > 0 || known.limit < w.limit {
		return false
	}
	for k := 0; k < len(known.hits) && known.hits[k].distance < w.limit; k++ {
		w.hits = append(w.hits, known.hits[k])
	}
	return true
}

func (w *walk) rememberWindow(hits []hit) {
	if known := w.site.window; len(w.Tracks) == 0 {
		*known = window{w.start, w.version, w.limit, append(known.hits[:0], hits...)}
	}
}

// maxSlide is how far an empty window is followed before it is walked anew.
const maxSlide = 16

// stillEmpty reports whether the window before i has only slid on, over instructions
// that it does not seek, from where it last offered nothing.
func (ss *Searches) stillEmpty(s *site, i *mir.Instr) bool {
	if i == nil || i.Removed || s.emptyIn != ss.version || ss.Logged() != 0 {
		return false
	}
	for k, passed := 0, i.Prev; passed != nil && k < maxSlide; k, passed = k+1, passed.Prev {
		if passed == s.emptyFrom {
			s.emptyFrom = i.Prev
			return true
		} else if s.fit(passed.Op) != excluded {
			break
		}
	}
	return false
}
