package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets/mir"
)

// worthRemembering is the length from which a walk's result is kept.
const worthRemembering = 32

// searches is what "find" steps remember about the current function.
type searches struct {
	hits        []hit                        // of the running searches, outermost first
	sites       []*site                      // by Find.ID
	weights     map[*dsl.Definition]*[]int32 // by instruction: 1 + what a function yields
	frontiers   []*frontier                  // free for the next search that leaves its block
	epoch       int                          // counts functions
	seenOpcodes symbolSet                    // all that the function has had
	edited      []*mir.Instr                 // inserted, removed or changed, in order
}

// site is the memory of one "find" step.
type site struct {
	epoch   int
	weights *[]int32

	occurs  bool // the function has had an opcode that the pattern admits
	checked int  // how many of seenOpcodes that is known from

	reach map[*mir.Instr][]hit // what a stateless walk offers from an instruction on
	known int                  // how many of edited that is up to date with
}

func (s *searches) reset() {
	s.epoch++
	s.edited = s.edited[:0]
	for _, weights := range s.weights {
		*weights = (*weights)[:0]
	}
}

// changed takes note of committed edits.
func (s *searches) changed(edits []mir.Edit) {
	for _, e := range edits {
		if e.Instr == nil {
			continue
		}
		s.edited = append(s.edited, e.Instr)
		if e.Kind != mir.OperandSet {
			continue
		}
		s.edited = append(s.edited, nil) // what it was before is lost
		for _, weights := range s.weights {
			if int(e.Instr.ID) < len(*weights) {
				(*weights)[e.Instr.ID] = 0
			}
		}
	}
}

func (m *Machine) site(step *dsl.Find) *site {
	s := &m.searches
	s.sites = grown(s.sites, step.ID+1)
	found := s.sites[step.ID]
	if found == nil {
		if s.weights == nil {
			s.weights = map[*dsl.Definition]*[]int32{}
		}
		found = &site{weights: new([]int32), epoch: -1}
		if step.By != nil && s.weights[step.By] != nil {
			found.weights = s.weights[step.By]
		}
		s.sites[step.ID], s.weights[step.By] = found, found.weights
	}
	if found.epoch != s.epoch {
		*found = site{epoch: s.epoch, weights: found.weights}
	}
	return found
}

// occurs is false if no instruction of the function has an opcode that the search is for.
func (m *Machine) occurs(s *site, step *dsl.Find) bool {
	opcodes := m.searches.seenOpcodes.list
	for ; !s.occurs && s.checked < len(opcodes); s.checked++ {
		s.occurs = matcher.Admits(&m.Context, step.Pattern.Lines[0], opcodes[s.checked])
	}
	return s.occurs || m.config.PlainSweeps
}

// hopeless reports whether c searches for something that the function does not have.
func (m *Machine) hopeless(c *dsl.Case) bool {
	for _, step := range c.Finds {
		if !m.occurs(m.site(step), step) && m.config.Lifting >= matcher.Decided {
			m.WatchAll()
			return true
		}
	}
	return false
}

func (s *site) remember(start *mir.Instr, hits []hit) {
	if s.reach == nil {
		s.reach = map[*mir.Instr][]hit{}
	}
	s.reach[start] = slices.Clone(hits)
}

// forgetStale drops what the site remembers if an edit since concerns an instruction that it seeks or stops at.
func (w *walk) forgetStale() {
	edited := w.searches.edited
	for _, i := range edited[w.site.known:] {
		if len(w.site.reach) > 0 && (i == nil || matcher.Admits(&w.Context, w.Pattern.Lines[0], i.Op) || w.ends(&hit{instr: i})) {
			w.site.reach = nil
		}
	}
	w.site.known = len(edited)
}

// symbolSet is a set that lists its members in the order of their coming.
type symbolSet struct {
	has  []bool
	list []mir.Sym
}

// add reports whether sym is new.
func (s *symbolSet) add(sym mir.Sym) bool {
	if int(sym) < len(s.has) && s.has[sym] {
		return false
	}
	s.has = grown(s.has, int(sym)+1)
	s.has[sym], s.list = true, append(s.list, sym)
	return true
}

func (s *symbolSet) clear() {
	for _, sym := range s.list {
		s.has[sym] = false
	}
	s.list = s.list[:0]
}
