package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// count notes that the current rule and its cases have fired, if only to end the run with an error.
func (s *sweeper) count() (factsOnly bool) {
	factsOnly = !s.Shows()
	add := func(c *dsl.Case) {
		if s.counts[c.ID].Fired++; factsOnly {
			s.counts[c.ID].FactsOnly++
		}
	}
	add(s.Rule)
	for _, c := range s.Ran {
		add(c)
	}
	return factsOnly
}

// report counts and records the firing that is about to be committed.
func (s *sweeper) report() {
	factsOnly := s.count()
	var reasons []string
	for _, n := range s.Notes {
		if n.Kind == "because" {
			reasons = append(reasons, n.Text)
		} else if s.Warn(n.Text) {
			s.result.Warnings = append(s.result.Warnings, Diagnostic{s.Root.Line, n.Text})
		}
	}
	if !s.config.Firings {
		return
	}
	firing := Firing{Rule: s.Rule, Cases: append([]*dsl.Case(nil), s.Ran...), Line: s.Root.Line, Reasons: reasons, FactsOnly: factsOnly}
	if s.config.Traces {
		firing.Changes = s.Changes()
	}
	s.result.Firings = append(s.result.Firings, firing)
}

func (s *sweeper) recordAttempt(a *activation, fired bool) {
	line := s.config.ExplainLine
	edits := func(e mir.Edit) bool { return e.Instr != nil && e.Kind != mir.Inserted && e.Instr.Line == line }
	concerned := s.Root.Line == line || s.explain.noticed
	if fired && (s.Root.Line == line || slices.ContainsFunc(s.Fn.Edits(), edits)) {
		s.result.Attempts = append(s.result.Attempts, Attempt{Root: s.Root, Firing: len(s.result.Firings)})
	} else if !fired && concerned && a.miss != nil {
		s.result.Attempts = append(s.result.Attempts, Attempt{Root: s.Root, Text: s.Fn.InstrString(s.Root), Miss: a.miss})
	}
}
