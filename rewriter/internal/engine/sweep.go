package engine

import (
	"fmt"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/rewriter/internal/worklist"
	"github.com/rewrite/rewrite/targets/mir"
)

// sweeper is the state of one stage on one function.
type sweeper struct {
	*runner
	worklist *worklist.Worklist
	result   *Result
	stage    *dsl.Stage
	rules    *matcher.Automaton

	progress
	trial *trial // set only on the copy of a function that foresee makes
}

func (m *Machine) sweeper(stage *dsl.Stage) *sweeper {
	return &sweeper{runner: m.runner, worklist: m.worklist, result: m.result, stage: stage, rules: m.runner.automaton(&stage.Rules), progress: newProgress(m.Fn)}
}

func (m *Machine) runStage(stage *dsl.Stage) error {
	if len(stage.Rules.Parts) == 0 || !m.mayMatch(stage) {
		return nil
	}
	if err := m.Parse(); err != nil {
		return err
	}
	s := m.sweeper(stage)
	m.worklist.StartStage(!stage.Once && !m.Plain, stage.BottomUp)
	defer func(start time.Time) {
		m.worklist.EndStage()
		m.Elapsed[stage.Phase] += time.Since(start)
	}(time.Now())
	for ; ; m.worklist.NextSweep() {
		before := s.firings
		if err := s.sweep(); err != nil || stage.Once || s.firings == before {
			return err
		}
	}
}

func (s *sweeper) sweep() error {
	existing := s.Fn.NumInstrs
	for i := s.worklist.Next(); i != nil && !s.outOfBudget(); i = s.worklist.Next() {
		if i.Debug || s.stage.Once && i.ID >= existing {
			continue
		}
		if err := s.visit(i); err != nil {
			return err
		}
	}
	return nil
}

func (s *sweeper) outOfBudget() bool { return s.config.Budget != nil && *s.config.Budget <= 0 }

// visit tries the stage's rules at one instruction.
func (s *sweeper) visit(i *mir.Instr) error {
	s.Root, s.Rule, s.worklist.Visiting = i, nil, i
	s.explain.on = s.config.ExplainLine != 0 && s.concerns(i)
	candidates, refusal := s.rules.Candidates(dsl.InstValue(i)), ""
	for len(candidates) > 0 && s.err == nil {
		c := candidates[0]
		candidates = candidates[1:]
		if s.searches.CannotFind(c.Case, dsl.InstValue(i)) {
			continue
		}
		if !s.attempt(c) {
			if refusal == "" && s.Refusal != "" {
				refusal = fmt.Sprintf("rule %s of the required phase %s cannot fire: %s", c.Case.Name, s.stage.Phase.Name, s.Refusal)
			}
			continue
		}
		if err := s.commit(); err != nil || !s.stage.Once || i.Removed || s.outOfBudget() {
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
	return s.err
}

// attempt runs one rule, and leaves its changes uncommitted if it fires.
func (s *sweeper) attempt(c *matcher.Candidate) bool {
	s.Rule, s.Refusal = c.Case, ""
	s.refuel()
	s.BeginAttempt()
	s.explain.causes, s.explain.noticed = nil, false
	a := activation{Case: c.Case}
	fired := s.enter(&a, c, dsl.InstValue(s.Root), nil)
	if s.config.ExplainLine != 0 {
		s.recordAttempt(&a, fired)
	}
	return fired
}

// commit makes a rule's changes final.
func (s *sweeper) commit() error {
	for _, n := range s.Notes {
		if n.Kind == "error" {
			s.count()
			s.Rollback(transaction.Savepoint{})
			return &Diagnostic{s.Root.Line, n.Text}
		}
	}
	s.report()
	edits := s.Fn.Edits()
	if s.trial != nil {
		s.follow(edits)
	}
	err := s.converges(edits)
	s.Commit()
	if err == nil && s.suspect() {
		return s.foresee()
	}
	return err
}
