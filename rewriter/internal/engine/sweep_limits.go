package engine

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// A stage that has not converged stops at the first of these limits.
const (
	maxGenerations  = 2_000 // rewrites in a row, each of what the one before made
	baseFirings     = 20_000
	firingsPerInstr = 8
	baseInstrs      = 200_000 // that rewrites have made; those of failed attempts do not count
	instrsPerInstr  = 16
)

// progress is how near a stage is to its limits.
type progress struct {
	firings, maxFirings int
	made, maxInstrs     int
	generation          []int32     // by instruction
	suspects            []*dsl.Case // the rules that fired on the way to a limit
	suspicion
}

func newProgress(fn *mir.Function) progress {
	size := int(fn.NumInstrs)
	return progress{maxFirings: baseFirings + firingsPerInstr*size, maxInstrs: baseInstrs + instrsPerInstr*size, suspicion: newSuspicion(size)}
}

// converges counts a firing against the limits.
func (s *sweeper) converges(edits []mir.Edit) error {
	if s.firings++; s.config.Budget != nil {
		*s.config.Budget--
	}
	if s.stage.Once {
		return nil
	}
	s.generation = container.Grown(s.generation, int(s.Fn.NumInstrs))
	s.generation[s.Root.ID]++
	generation := s.generation[s.Root.ID]
	for _, e := range edits {
		if e.Kind == mir.Inserted {
			s.generation[e.Instr.ID] = generation
			s.made++
		}
	}
	s.deepest = max(s.deepest, generation)
	if (generation > maxGenerations/2 || s.made > s.maxInstrs/2 || s.firings > s.maxFirings/2) && !slices.Contains(s.suspects, s.Rule) {
		s.suspects = append(s.suspects, s.Rule)
	}
	if generation <= maxGenerations && s.firings <= s.maxFirings && s.made <= s.maxInstrs {
		return nil
	}
	return s.noFixpoint()
}

func (s *sweeper) noFixpoint() error {
	s.result.Cycle = s.suspects
	names := make([]string, len(s.suspects))
	for k, c := range s.suspects {
		names[k] = fmt.Sprintf("%s (%v)", c.Name, c.Pos)
	}
	return &Diagnostic{s.Root.Line, fmt.Sprintf("phase %s reaches no fixpoint in %s after %d rewrites; these rules keep firing: %s",
		s.stage.Phase.Name, s.Fn.Name, s.firings, strings.Join(names, ", "))}
}
