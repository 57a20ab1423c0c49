package search

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets/mir"
)

// Options say which of the shortcuts would hide something that a run is to show.
type Options struct {
	TriesAll      bool // no case may be skipped for what it cannot find
	CountsMatches bool // nor one whose search finds nothing nearby, since coverage counts its match
	Explains      bool
}

// Searches runs "find" steps, and remembers what they found in the current function.
type Searches struct {
	*transaction.Transaction
	options     Options
	hits        []hit        // of the running searches, outermost first
	sites       []*site      // by Find.ID
	frontiers   []*frontier  // free for the next search that leaves its block
	epoch       int          // counts functions
	edited      []*mir.Instr // inserted, removed or changed, in order, once a site is remembering
	remembering bool
	unfound     []int // by Case.ID: the version of the function's opcodes that had none of those it seeks
	version     int   // counts functions, phases and commits
	windows     map[windowKey]*window
}

// New returns the searches over the function of a transaction.
func New(t *transaction.Transaction, options Options) *Searches {
	return &Searches{Transaction: t, options: options, windows: map[windowKey]*window{}}
}

// Begin is for the start of a function.
func (ss *Searches) Begin() {
	ss.Forget()
	ss.Fn.Observe(func(e mir.Event) {
		if e.Kind == mir.Committed {
			ss.committed(e.Edits)
		}
	})
}

// Forget drops all that is remembered, and any search that a fault has left running.
func (ss *Searches) Forget() {
	ss.epoch++
	ss.version++
	ss.hits, ss.edited, ss.remembering = ss.hits[:0], ss.edited[:0], false
}

func (ss *Searches) committed(edits []mir.Edit) {
	ss.version++
	for k := 0; k < len(edits) && ss.remembering; k++ {
		if edits[k].Instr != nil {
			ss.edited = append(ss.edited, edits[k].Instr)
		}
		if edits[k].Kind == mir.OperandSet || edits[k].Kind == mir.EdgesSet {
			ss.edited = append(ss.edited, nil) // what it was before is lost
		}
	}
}

// CannotFind reports whether c must fail, since it searches for something that the function does not have, or not near subject.
func (ss *Searches) CannotFind(c *dsl.Case, subject dsl.Value) bool {
	if len(c.Finds) == 0 || ss.options.TriesAll || (c.ID >= len(ss.unfound) || ss.unfound[c.ID] != ss.Opcodes.Version) && ss.mayFind(c, subject) {
		return false
	}
	ss.WatchAll()
	return true
}

func (ss *Searches) mayFind(c *dsl.Case, subject dsl.Value) bool {
	for _, step := range c.Finds {
		if s := ss.site(step); step.AfterEdits {
			break
		} else if !ss.occurs(s) {
			ss.unfound = container.Grown(ss.unfound, c.ID+1)
			ss.unfound[c.ID] = ss.Opcodes.Version
			return false
		} else if s.emptyFrom != nil && step.FromSlot == c.Subject && ss.stillEmpty(s, subject.Instr()) {
			return false
		}
	}
	return true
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
	window  *window

	siteMemory
}

// siteMemory is the part of a site that is about one function.
type siteMemory struct {
	epoch int

	occurs  bool // the function has had an opcode that the pattern admits
	checked int  // how many of the function's opcodes that is known from

	reach map[*mir.Instr]*reach // of a stateless search, by where a walk started
	known int                   // how many of edited that is up to date with

	emptyFrom *mir.Instr // a Window that starts here offered nothing
	emptyIn   int        // in this version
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
	s.fits = container.Grown(s.fits, int(op)+1)
	s.fits[op] = found
	return found
}

func (ss *Searches) site(step *dsl.Find) *site {
	if step.ID < len(ss.sites) && ss.sites[step.ID] != nil && ss.sites[step.ID].epoch == ss.epoch {
		return ss.sites[step.ID]
	}
	return ss.freshSite(step)
}

func (ss *Searches) freshSite(step *dsl.Find) *site {
	ss.sites = container.Grown(ss.sites, step.ID+1)
	found := ss.sites[step.ID]
	if found == nil {
		found = &site{context: &ss.Context, pattern: step.Pattern, plain: ss.Plain}
		key := windowKey{step.Pattern.Lines[0].Opcodes, step.Pattern.Lines[0].Commutes, step.InBlock, step.By}
		if ss.windows[key] == nil {
			ss.windows[key] = new(window)
		}
		found.window = ss.windows[key]
		ss.sites[step.ID] = found
	}
	found.siteMemory = siteMemory{epoch: ss.epoch}
	return found
}

// occurs is false if no instruction of the function has an opcode that the search is for.
func (ss *Searches) occurs(s *site) bool {
	opcodes := ss.Opcodes.List
	for ; !s.occurs && s.checked < len(opcodes); s.checked++ {
		s.occurs = s.fit(opcodes[s.checked]) != excluded
	}
	return s.occurs || ss.Plain
}
