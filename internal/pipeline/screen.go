package pipeline

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// screen spares LLVM the printing of functions in which no rule of a stop can match.
// Each rule needs a register class or one of some opcodes, and a function that has none of those is not sent.
type screen struct {
	target  *targets.Target
	classes []string
	opcodes []*dsl.OpcodeSet
}

// newScreen returns nil if some rule can match anywhere.
func newScreen(target *targets.Target, phases []*dsl.Phase) *screen {
	s := &screen{target: target}
	for _, part := range rulesOf(phases) {
		switch outline := part.Outline(); {
		case part.Pos.File.Target != target && part.Pos.File.Target != targets.Generic():
			return nil // a user's description has commuted forms of its own
		case len(outline.Classes) > 0 && !part.Pos.File.Target.Class(mir.Intern(outline.Classes[0])).IsBank:
			s.classes = append(s.classes, outline.Classes[0])
		case outline.Root.Opcodes != nil:
			s.opcodes = append(s.opcodes, outline.Root.Opcodes)
		default:
			return nil
		}
	}
	return s
}

// matters reports whether a function with an opcode or class, as LLVM spells it, has to be sent.
func (s *screen) matters(name string) bool {
	sym := mir.Intern(name)
	op := s.target.Opcode(sym)
	return slices.Contains(s.classes, strings.ToLower(name)) ||
		slices.ContainsFunc(s.opcodes, func(set *dsl.OpcodeSet) bool { return set.Has(sym) || op != nil && set.Has(op.Partner()) })
}

func rulesOf(phases []*dsl.Phase) (rules []*dsl.Part) {
	for _, phase := range phases {
		for _, stage := range phase.Stages {
			rules = append(rules, stage.Rules.Parts...)
		}
	}
	return rules
}
