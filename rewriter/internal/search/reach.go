package search

import (
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// A search with no bound would take quadratic time if it were repeated at every instruction. So a walk that comes to
// where an earlier one started takes over what that one offered. Only an edit of an instruction that the search seeks
// or stops at changes which instructions those are, but any edit on the way changes how far away they are.

// worthRemembering is the length from which a walk's result is kept.
const worthRemembering = 32

// reach is what a walk offered.
type reach struct {
	hits     []hit
	farthest int  // as in walk
	inexact  bool // likewise
	known    int  // how many of Searches.edited inexact is up to date with
}

// walkRemembering is walkAll for a stateless search.
func (w *walk) walkRemembering(from path) {
	w.forgetStale()
	first, traces := len(w.hits), w.traces()
	w.recalls = true
	if w.walkAll(from); w.inexact && len(w.hits) > first+1 {
		w.hits, w.recalls = w.hits[:first], false // their order is in doubt
		w.walkAll(from)
	}
	if w.steps <= worthRemembering || w.traces() != traces || w.start == nil {
		return
	}
	if w.site.reach == nil {
		w.site.reach = map[*mir.Instr]*reach{}
	}
	w.site.reach[w.start] = &reach{slices.Clone(w.hits[first:]), w.farthest, w.inexact, len(w.edited)}
	w.remembering = true
}

// recall offers what an earlier walk from i did, and reports whether there was one.
func (w *walk) recall(i *mir.Instr, way length) bool {
	r := w.site.reach[i]
	if r == nil {
		return false
	}
	for _, h := range r.hits {
		w.hits = append(w.hits, hit{instr: h.instr, length: way.plus(h.length)})
	}
	if len(r.hits) > 0 {
		mayHavePassed := func(edited *mir.Instr) bool { return w.mayHavePassed(edited, i, r.farthest) }
		r.inexact = r.inexact || slices.ContainsFunc(w.edited[r.known:], mayHavePassed)
		r.known, w.inexact = len(w.edited), w.inexact || r.inexact
	}
	w.farthest = max(w.farthest, r.farthest)
	return true
}

// rank numbers the blocks so that a walk comes to lower ranks, unless it follows an edge against the layout.
func (w *walk) rank(b *mir.Block) int {
	if w.Forward {
		return -b.Index
	}
	return b.Index
}

// mayHavePassed is false if i is, or was, where a walk from start did not come.
func (w *walk) mayHavePassed(i, start *mir.Instr, farthest int) bool {
	if i == start || w.rank(i.Block) <= farthest {
		return true
	} else if i.Block != start.Block {
		return false
	}
	for i != nil && i.Removed {
		i = w.step(i)
	}
	return i == nil || i != start && w.Forward == start.Before(i)
}

// forgetStale drops what the site remembers if an edit since concerns an instruction that it seeks or may stop at.
func (w *walk) forgetStale() {
	edited, traces := w.edited, w.traces()
	notes := len(w.Notes)
	for _, i := range edited[w.site.known:] {
		if len(w.site.reach) > 0 && (i == nil || w.site.fit(i.Op) != excluded || w.mayEndAt(i) || w.traces() != traces) {
			w.site.reach = nil
		}
	}
	w.site.known, w.Notes = len(edited), w.Notes[:notes]
}

// mayEndAt tests "until" at an instruction that no walk need come to, so a fault there is none of the rule's.
func (w *walk) mayEndAt(i *mir.Instr) (ends bool) {
	return w.Catch(func() { ends = w.ends(&hit{instr: i}) }) != nil || ends
}
