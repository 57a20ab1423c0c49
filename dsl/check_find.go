package dsl

import (
	"slices"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/internal/term"
)

func (c *caseChecker) find(at At, f *syntax.Find) Step {
	if f.Pick != nil {
		list := c.expr(f.Pick.List.Span, Invalid)
		if !list.Type.IsList() && !list.Type.invalid() {
			c.errorf(list.Pos, "this must be a list, but it is %v", list.Type)
		}
		return &Pick{at, c.bind(f.Pick.Name, list.Type.Elem()), list}
	}
	c.search = nil
	step := &Find{At: at, ID: next(&c.numFinds), From: c.expr(f.From.Span, Place), Forward: f.Direction == "after", InBlock: f.InBlock, Distance: NoSlot}
	if f.Within != nil {
		step.Within = c.expr(f.Within.Span, Int)
	}
	for _, track := range f.Tracks {
		start := c.expr(track.Start.Span, Invalid)
		if start.Type == Nil || start.Type == Operand {
			start = c.expr(track.Start.Span, Int)
		}
		if start.Type != Int && start.Type != Bool && !start.Type.invalid() || len(step.Tracks) == MaxTracks {
			c.errorf(start.Pos, "a search tracks at most %d values, each an int or a bool", MaxTracks)
		}
		step.Tracks = append(step.Tracks, Track{Start: start})
	}

	// The walk's own expressions see the label and the tracked values, but not the pattern's operands.
	outer := len(c.names)
	inst := c.label(f.Line)
	for k, track := range f.Tracks {
		step.Tracks[k].Slot = c.bind(track.Name, step.Tracks[k].Start.Type)
	}
	if f.As != nil {
		step.Distance = c.bind(*f.As, Int)
	}
	for k, track := range f.Tracks {
		step.Tracks[k].Next = c.expr(track.Next.Span, step.Tracks[k].Start.Type)
	}
	for _, until := range f.Until {
		step.Until = append(step.Until, c.expr(until.Span, Bool))
	}
	if f.By != nil {
		c.visible["_"] = inst
		step.Weight = c.exprOf(c.at(f.By.Offset), f.By.Text+"(_)", Int)
		delete(c.visible, "_")
		step.By = &Definition{Name: f.By.Text}
		if s := c.lookup(c.file, f.By.Text); s != nil && s.Definition != nil {
			step.By = s.Definition
		}
	}
	if slices.ContainsFunc(append([]*Expr{step.Weight}, step.Until...), func(e *Expr) bool { return e != nil && e.Effects }) {
		c.errorf(at.Pos, "a search may not change anything on its way")
	}
	step.Pattern = &Pattern{at, []*PatternLine{c.patternLine(f.Line, inst, NoSlot)}}
	step.Stateless = f.Within == nil && f.As == nil && len(f.Tracks) == 0 && !slices.ContainsFunc(step.Until, func(e *Expr) bool {
		return slices.ContainsFunc(slices.Concat(e.Reads, e.OpcodeReads), func(slot int) bool { return slot < outer })
	})
	c.search, step.FromSlot, step.AfterEdits = &searchScope{step, outer}, NoSlot, c.effects
	from := step.From.Tree
	if from.Op == term.Convert {
		from = from.Args[0]
	}
	if from.Op == term.Name && !step.Forward && len(step.Until) == 0 && step.Within != nil && step.Within.KnownBy(NoSlot) {
		step.FromSlot = from.Slot
	}
	step.Window, step.Late = step.FromSlot != NoSlot, step.AfterEdits
	return step
}
