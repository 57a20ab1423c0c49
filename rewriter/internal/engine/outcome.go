package engine

import (
	"iter"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// outcome is a function with a rule's uncommitted edits. The conditions that are
// its methods need nothing of the steps that made those edits.
type outcome struct {
	*dsl.Context
	code *analysis.Function
}

func (m *Machine) outcome() outcome { return outcome{&m.Context, m.Analyses()} }

func (c outcome) is(i *mir.Instr, p targets.Property) bool { return builtin.Is(c.Target, i, p) }

func (c outcome) describe(i *mir.Instr) string { return c.Format(dsl.InstValue(i)) }

// added yields the new instructions that are still there.
func (c outcome) added() iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		for _, e := range c.Fn.Edits() {
			if e.Kind == mir.Inserted && !e.Instr.Removed && !yield(e.Instr) {
				return
			}
		}
	}
}

// removed yields the instructions that were there before the rule, and are not now.
func (c outcome) removed() iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		firstNew := c.Fn.NumInstrs
		for _, e := range c.Fn.Edits() {
			if e.Kind == mir.Inserted {
				firstNew = min(firstNew, e.Instr.ID)
			} else if e.Kind == mir.Removed && e.Instr.ID < firstNew && !yield(e.Instr) {
				return
			}
		}
	}
}

// some reports whether a test holds for any of the instructions.
func some(instrs iter.Seq[*mir.Instr], holds func(*mir.Instr) bool) bool {
	for i := range instrs {
		if holds(i) {
			return true
		}
	}
	return false
}

// breach returns the failure of a safety condition.
func breach(condition dsl.Safety, format string, args ...any) *failure {
	return &failure{condition, format, args}
}
