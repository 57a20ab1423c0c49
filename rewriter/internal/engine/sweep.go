package engine

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets/mir"
)

// A stage that has not converged stops at the first of these limits.
const (
	maxGenerations  = 2_000 // rewrites in a row, each of what the one before made
	baseFirings     = 20_000
	firingsPerInstr = 8
	baseInstrs      = 200_000 // that the function has had, removed ones included
	instrsPerInstr  = 16
)

// sweeper is the state of one stage on one function.
type sweeper struct {
	*Machine
	stage *dsl.Stage
	rules *matcher.Automaton

	renumbered          int // Function.Renumbered when the worklist was last in order
	firings, maxFirings int
	maxInstrs           int
	generation          []int32     // by instruction
	late                []*dsl.Case // the rules that fired on the way to a limit
}

func (m *Machine) runStage(stage *dsl.Stage) error {
	m.worklist.reset(false, stage.BottomUp)
	if len(stage.Rules.Parts) == 0 || !m.mayMatch(stage) {
		return nil
	}
	if err := m.Parse(); err != nil {
		return err
	}
	s := sweeper{Machine: m, stage: stage, rules: m.automaton(&stage.Rules), maxFirings: baseFirings + firingsPerInstr*int(m.Fn.NumInstrs)}
	s.maxInstrs = baseInstrs + instrsPerInstr*int(m.Fn.NumInstrs)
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
	err := s.converges(edits)
	s.Fn.Commit()
	s.mentions = nil
	s.transaction.clear()
	return err
}

// converges counts a firing against the limits.
func (s *sweeper) converges(edits []mir.Edit) error {
	if s.firings++; s.config.Budget != nil {
		*s.config.Budget--
	}
	if s.stage.Once {
		return nil
	}
	s.generation = grown(s.generation, int(s.Fn.NumInstrs))
	s.generation[s.root.ID]++
	generation := s.generation[s.root.ID]
	for _, e := range edits {
		if e.Kind == mir.Inserted {
			s.generation[e.Instr.ID] = generation
		}
	}
	if (generation > maxGenerations/2 || int(s.Fn.NumInstrs) > s.maxInstrs/2 || s.firings > s.maxFirings/2) && !slices.Contains(s.late, s.rule) {
		s.late = append(s.late, s.rule)
	}
	if generation <= maxGenerations && s.firings <= s.maxFirings && int(s.Fn.NumInstrs) <= s.maxInstrs {
		return nil
	}
	s.result.Cycle = s.late
	names := make([]string, len(s.late))
	for k, c := range s.late {
		names[k] = fmt.Sprintf("%s (%v)", c.Name, c.Pos)
	}
	return &Diagnostic{s.root.Line, fmt.Sprintf("phase %s reaches no fixpoint in %s after %d rewrites; these rules keep firing: %s",
		s.stage.Phase.Name, s.Fn.Name, s.firings, strings.Join(names, ", "))}
}
