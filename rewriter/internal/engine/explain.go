package engine

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Miss is how far a case got, and what stopped it there.
type Miss struct {
	Case    *dsl.Case
	Pos     dsl.Pos // of the step, line or conjunct
	Reason  string
	Details []string   // what decided the calls in a guard
	Broken  dsl.Safety // the safety condition, if one stopped it
	Matched bool       // its first match succeeded
	Causes  []*Miss    // of the cases that the step called, nearest miss first

	step, within int // the step's offset, and the progress in it
}

// Attempt is one try of a rule that concerns the instruction to explain: it
// started there, matched it on the way, or fired and changed it.
type Attempt struct {
	Root   *mir.Instr
	Text   string // of Root, at the time
	Miss   *Miss  // nil if it fired
	Firing int    // otherwise its index in Result.Firings
}

// Progress orders misses: the greater, the nearer. It is 0 for a root with another opcode.
func (m *Miss) Progress() int {
	if !m.Matched {
		return m.within
	}
	passed := 0
	for _, s := range m.Case.Steps {
		if s.Position().Offset < m.step {
			passed++
		}
	}
	progress := 1000*(1+100*passed/max(1, len(m.Case.Steps))) + m.within
	if m.Pos.Doc() != "" {
		progress++ // of two equal misses, the one that has words for its reason
	}
	return progress
}

// explainer collects misses while the instruction to explain is being tried.
type explainer struct {
	explained []*mir.Instr // those at Config.ExplainLine, as they were read
	on        bool
	noticed   bool    // the current attempt has matched that instruction
	causes    []*Miss // of the calls that failed in the current step
}

// miss keeps why for a, if no other way of the case got further. It returns false.
func (r *runner) miss(a *activation, why *Miss) bool {
	why.Case, why.Matched, why.step = a.Case, a.matched, cmp.Or(why.step, why.Pos.Offset)
	why.Causes = slices.SortedStableFunc(slices.Values(r.explain.causes), func(a, b *Miss) int { return b.Progress() - a.Progress() })
	r.explain.causes = nil
	if a.miss == nil || why.step > a.miss.step || why.step == a.miss.step && why.within > a.miss.within {
		a.miss = why
	}
	return false
}

func (r *runner) missGuard(a *activation, guard *dsl.Where) bool {
	causes := r.explain.causes
	for _, slot := range slices.Sorted(slices.Values(slices.Concat(guard.Cond.Reads, guard.Cond.OpcodeReads))) {
		causes = append(causes, a.lets[slot]...)
	}
	t := r.testimony(a.frame, guard.Cond)
	r.explain.causes = slices.Compact(causes)
	return r.miss(a, &Miss{Pos: guard.Pos, Reason: t.falseBecause(), Details: t.details})
}

// keepLet keeps the causes of a nil or false value for the guard that will test it.
func (e *explainer) keepLet(a *activation, slot int) {
	if a.lets == nil {
		a.lets = map[int][]*Miss{}
	}
	if a.lets[slot] = nil; isNegative(a.frame.Slots[slot]) {
		a.lets[slot] = e.causes
	}
}

func isNegative(v dsl.Value) bool { return v.IsNil() || v.Kind == dsl.Bool && !v.True() }

// afterSuccess returns the causes that are left when a case has succeeded. Those from
// earlier on are its fellow cases, which matter only if it yielded nil or false.
func (r *runner) afterSuccess(a *activation, causes []*Miss, earlier int) []*Miss {
	if a.Part.Definition.Keyword != "func" || !isNegative(a.result) {
		return causes[:earlier]
	}
	yield := a.Steps[len(a.Steps)-1].Position()
	return append(causes, &Miss{Case: a.Case, Pos: yield, Reason: "it yields " + r.Format(a.result), Matched: true, Causes: r.explain.causes, step: a.End.Offset})
}

func (r *runner) findExplained() {
	for i := range r.Fn.Instrs() {
		if i.Line == r.config.ExplainLine {
			r.explain.explained = append(r.explain.explained, &mir.Instr{Ops: slices.Clone(i.Ops[:i.NumExplicit])})
		}
	}
}

// concerns reports whether i is at the line to explain, or shares a register with that instruction.
func (r *runner) concerns(i *mir.Instr) bool {
	for _, explained := range r.explain.explained {
		for _, own := range explained.Ops {
			shares := func(o mir.Operand) bool { return o.Kind == mir.Register && r.Overlap(o.Reg, own.Reg) }
			if own.Kind == mir.Register && slices.ContainsFunc(i.Ops[:i.NumExplicit], shares) {
				return true
			}
		}
	}
	return i.Line == r.config.ExplainLine
}

// notice looks for the instruction to explain among those that lines have matched.
func (r *runner) notice(f *dsl.Frame, lines []*dsl.PatternLine) {
	r.explain.causes = nil
	for _, line := range lines {
		r.explain.noticed = r.explain.noticed || f.Slots[line.Inst].Instr().Line == r.config.ExplainLine
	}
}
