package engine

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets/mir"
)

// searches is what "find" steps remember about the current function.
type searches struct {
	hits        []hit                        // of the running searches, outermost first
	sites       []*site                      // by Find.ID
	weights     map[*dsl.Definition]*[]int32 // by instruction: 1 + what a function yields
	frontiers   []*frontier                  // free for the next search that leaves its block
	epoch       int                          // counts functions
	seenOpcodes symbolSet                    // all that the function has had
	edited      []*mir.Instr                 // inserted, removed or changed, in order, once a site is remembering
	remembering bool
	lacking     []int // by Case.ID: the version of seenOpcodes that lacked what it seeks
	version     int   // counts functions, phases and commits
	windows     map[windowKey]*window
}

// fit is what an opcode says of whether an instruction matches a search's pattern.
type fit uint8

const (
	unasked fit = iota
	excluded
	mayMatch
	matches // in one way, binding nothing else
)

// site is the memory of one "find" step.
type site struct {
	context *dsl.Context
	pattern *dsl.Pattern
	plain   bool  // every instruction is left to the pattern
	fits    []fit // by opcode
	weights *[]int32
	window  *window

	siteMemory
}

// siteMemory is the part of a site that is about one function.
type siteMemory struct {
	epoch int

	occurs  bool // the function has had an opcode that the pattern admits
	checked int  // how many of seenOpcodes that is known from

	reach map[*mir.Instr]*reach // of a stateless search, by where a walk started
	known int                   // how many of edited that is up to date with

	barren   *mir.Instr // a Window that starts here offered nothing
	barrenAt int        // in this version
}

func (s *site) fit(op mir.Sym) fit {
	if int(op) < len(s.fits) && s.fits[op] != unasked {
		return s.fits[op]
	}
	return s.learnFit(op)
}

func (s *site) learnFit(op mir.Sym) fit {
	line, found := s.pattern.Lines[0], excluded
	if s.plain {
		found = mayMatch
	} else if s.pattern.MatchesEvery(op) {
		found = matches
	} else if matcher.Admits(s.context, line, op) {
		found = mayMatch
	}
	s.fits = grown(s.fits, int(op)+1)
	s.fits[op] = found
	return found
}

func (s *searches) reset() {
	s.epoch++
	s.version++
	s.edited, s.remembering = s.edited[:0], false
	for _, weights := range s.weights {
		*weights = (*weights)[:0]
	}
}

// changed takes note of committed edits.
func (s *searches) changed(edits []mir.Edit) {
	s.version++
	for k := range edits {
		e := &edits[k]
		if e.Instr != nil && s.remembering {
			s.edited = append(s.edited, e.Instr)
		}
		if e.Kind != mir.OperandSet {
			continue
		} else if s.remembering {
			s.edited = append(s.edited, nil) // what it was before is lost
		}
		for _, weights := range s.weights {
			if int(e.Instr.ID) < len(*weights) {
				(*weights)[e.Instr.ID] = 0
			}
		}
	}
}

func (m *Machine) site(step *dsl.Find) *site {
	if s := &m.searches; step.ID < len(s.sites) && s.sites[step.ID] != nil && s.sites[step.ID].epoch == s.epoch {
		return s.sites[step.ID]
	}
	return m.freshSite(step)
}

func (m *Machine) freshSite(step *dsl.Find) *site {
	s := &m.searches
	s.sites = grown(s.sites, step.ID+1)
	found := s.sites[step.ID]
	if found == nil {
		if s.weights == nil {
			s.weights, s.windows = map[*dsl.Definition]*[]int32{}, map[windowKey]*window{}
		}
		found = &site{context: &m.Context, pattern: step.Pattern, plain: m.config.PlainSweeps, weights: new([]int32)}
		if step.By != nil && s.weights[step.By] != nil {
			found.weights = s.weights[step.By]
		}
		key := windowKey{step.Pattern.Lines[0].Opcodes, step.Pattern.Lines[0].Commutes, step.InBlock, step.By}
		if s.windows[key] == nil {
			s.windows[key] = new(window)
		}
		found.window = s.windows[key]
		s.sites[step.ID], s.weights[step.By] = found, found.weights
	}
	found.siteMemory = siteMemory{epoch: s.epoch}
	return found
}

// occurs is false if no instruction of the function has an opcode that the search is for.
func (m *Machine) occurs(s *site) bool {
	opcodes := m.searches.seenOpcodes.list
	for ; !s.occurs && s.checked < len(opcodes); s.checked++ {
		s.occurs = s.fit(opcodes[s.checked]) != excluded
	}
	return s.occurs || m.config.PlainSweeps
}

// hopeless reports whether c searches for something that the function does not have, or not near subject.
func (m *Machine) hopeless(c *dsl.Case, subject dsl.Value) bool {
	if m.config.Lifting < matcher.Decided {
		return false
	}
	for _, step := range c.Finds {
		if s := m.site(step); step.AfterEdits {
			break
		} else if !m.occurs(s) {
			m.searches.lacking = grown(m.searches.lacking, c.ID+1)
			m.searches.lacking[c.ID] = m.searches.seenOpcodes.version
		} else if s.barren == nil || step.FromSlot != c.Subject || !m.stillBarren(s, subject.Instr()) {
			continue
		}
		m.WatchAll()
		return true
	}
	return false
}

// lacks is a quick hopeless for a case that was found so, and for which no new opcode has come. It does not watch.
func (s *searches) lacks(c *dsl.Case) bool {
	return c.ID < len(s.lacking) && s.lacking[c.ID] == s.seenOpcodes.version
}

// symbolSet is a set that lists its members in the order of their coming.
type symbolSet struct {
	has     []bool
	list    []mir.Sym
	version int // counts the changes
}

// add reports whether sym is new.
func (s *symbolSet) add(sym mir.Sym) bool {
	if int(sym) < len(s.has) && s.has[sym] {
		return false
	}
	s.has = grown(s.has, int(sym)+1)
	s.has[sym], s.list = true, append(s.list, sym)
	s.version++
	return true
}

func (s *symbolSet) clear() {
	for _, sym := range s.list {
		s.has[sym] = false
	}
	s.list = s.list[:0]
	s.version++
}
