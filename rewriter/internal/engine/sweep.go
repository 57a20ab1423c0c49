package engine

import (
	"fmt"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets/mir"
)

// sweeper is the state of one stage on one function.
type sweeper struct {
	*Machine
	stage *dsl.Stage
	rules *matcher.Automaton

	renumbered int // Function.Renumbered when the worklist was last in order
	progress
	trial *trial // set only on the copy of a function that foresee makes
}

func (m *Machine) runStage(stage *dsl.Stage) error {
	m.Plain = m.config.PlainSweeps
	m.worklist.reset(false, stage.BottomUp)
	if len(stage.Rules.Parts) == 0 || !m.mayMatch(stage) {
		return nil
	}
	if err := m.Parse(); err != nil {
		return err
	}
	s := sweeper{Machine: m, stage: stage, rules: m.automaton(&stage.Rules), progress: newProgress(m.Fn)}
	w := &m.worklist
	w.active = !stage.Once && !m.config.PlainSweeps
	defer func(start time.Time) {
		w.reset(false, false)
		m.Elapsed[stage.Phase] += time.Since(start)
	}(time.Now())
	for {
		before := s.firings
		if err := s.sweep(); err != nil || stage.Once || s.firings == before {
			return err
		}
		if w.active {
			w.startSweep()
		}
	}
}

func (s *sweeper) sweep() error {
	w, existing := &s.worklist, s.Fn.NumInstrs
	if w.linear {
		w.ahead = w.first(s.Fn.Blocks)
	}
	for {
		i := w.ahead
		if !w.linear {
			i = w.pop()
		}
		if i == nil || s.config.Budget != nil && *s.config.Budget <= 0 {
			return nil
		}
		w.ahead = w.after(s.Fn, i)
		if i.Debug || s.stage.Once && i.ID >= existing {
			continue
		}
		if err := s.visit(i); err != nil {
			return err
		}
	}
}

// visit tries the stage's rules at one instruction.
func (s *sweeper) visit(i *mir.Instr) error {
	s.root, s.rule = i, nil
	s.explain.on = s.config.ExplainLine != 0 && s.concerns(i)
	candidates, refusal := s.rules.Candidates(dsl.InstValue(i)), ""
	for len(candidates) > 0 {
		c := candidates[0]
		candidates = candidates[1:]
		if len(c.Case.Finds) > 0 && s.hopeless(c.Case, dsl.InstValue(i)) {
			continue
		}
		if !s.attempt(c) {
			if refusal == "" && s.refusal != "" {
				refusal = fmt.Sprintf("rule %s of the required phase %s cannot fire: %s", c.Case.Name, s.stage.Phase.Name, s.refusal)
			}
			continue
		}
		if err := s.commit(); err != nil || !s.stage.Once || i.Removed || s.config.Budget != nil && *s.config.Budget <= 0 {
			return err
		}
		candidates = s.rules.Candidates(dsl.InstValue(i))
		for len(candidates) > 0 && candidates[0].Order <= c.Order {
			candidates = candidates[1:]
		}
	}
	if refusal != "" && s.stage.Phase.Required {
		return &Diagnostic{i.Line, refusal}
	}
	return nil
}

// attempt runs one rule, and leaves its changes uncommitted if it fires.
func (s *sweeper) attempt(c *matcher.Candidate) bool {
	s.rule, s.refusal = c.Case, ""
	s.refuel()
	s.explain.causes, s.explain.noticed = nil, false
	if !s.config.KeepLists {
		s.ReuseLists()
	}
	a := activation{Case: c.Case}
	fired := s.enter(&a, c, dsl.InstValue(s.root), nil)
	if s.config.ExplainLine != 0 {
		s.recordAttempt(&a, fired)
	}
	return fired
}

// commit makes a rule's changes final, and tells all who need to know.
func (s *sweeper) commit() error {
	for _, n := range s.notes {
		if n.kind == "error" {
			s.count()
			s.rollback(mark{})
			return &Diagnostic{s.root.Line, n.text}
		}
	}
	s.report()
	w := &s.worklist
	if w.ahead != nil && w.ahead.Removed {
		w.ahead = w.after(s.Fn, w.ahead)
	}
	edits := s.Fn.Edits()
	if w.active {
		if s.Fn.Renumbered != s.renumbered {
			s.renumbered = s.Fn.Renumbered
			w.reorder()
		}
		w.wake(s.root)
		for k := range edits {
			w.changed(&edits[k])
		}
		for _, change := range s.factChanges {
			w.touch(change.reg)
		}
	}
	s.searches.changed(edits)
	if s.trial != nil {
		s.follow(edits)
	}
	err := s.converges(edits)
	s.Fn.Commit()
	s.mentions = nil
	s.transaction.clear()
	if err == nil && s.suspect() {
		return s.foresee()
	}
	return err
}
