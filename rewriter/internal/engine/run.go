package engine

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets/mir"
)

// activation is one run of a case.
type activation struct {
	*dsl.Case
	frame   *dsl.Frame
	start   mark
	nested  int // how many "each" steps are running
	matched bool

	result dsl.Value
	notes  []note // of the best result of a "max" case
	miss   *Miss
	lets   map[int][]*Miss // by slot: why the calls of a "let" gave no value, when explaining
}

// enter runs a case, and undoes all that it did if it fails.
func (m *Machine) enter(a *activation, c *matcher.Candidate, subject dsl.Value, args []dsl.Value) bool {
	m.Spend(1)
	if a.frame = m.Push(len(a.Names)); m.logged() != 0 {
		a.start = m.mark()
	}
	a.frame.Fill(args)
	steps := c.Steps
	if c.Settled && subject.Kind == dsl.Inst && !subject.Commuted() && !m.explain.on {
		a.frame.Slots[a.Subject], steps = subject, steps[1:]
		m.countMatch(a)
	} else if a.Dispatch == nil && (len(a.Steps) == 0 || !isPattern(a.Steps[0])) {
		m.countMatch(a)
	}
	var ok bool
	if a.Unchecked == 0 && len(a.Preserves) == 0 {
		ok = m.run(a, steps)
	} else {
		ok = m.runWaiving(a, steps)
	}
	if m.Pop(); !ok && m.logged() != a.start.total {
		m.rollback(a.start)
	}
	return ok
}

// runWaiving is run for a case that says "unchecked" or "preserves".
func (m *Machine) runWaiving(a *activation, steps []dsl.Step) bool {
	waived, preserved := m.waived, len(m.preserved)
	m.waived, m.preserved = waived|a.Unchecked, append(m.preserved, a.Preserves...)
	ok := m.run(a, steps)
	m.waived, m.preserved = waived, m.preserved[:preserved]
	return ok
}

func isPattern(s dsl.Step) bool {
	_, ok := s.(*dsl.Pattern)
	return ok
}

func (m *Machine) countMatch(a *activation) {
	if !a.matched {
		a.matched = true
		m.counts[a.ID].Matched++
	}
}

// run runs steps to their end. A step that can succeed in several ways runs the rest itself.
func (m *Machine) run(a *activation, steps []dsl.Step) bool {
	f := a.frame
	for k, step := range steps {
		if m.explain.on {
			m.explain.causes = nil
		}
		switch s := step.(type) {
		case *dsl.Where:
			holds := s.Cond.Eval(f).True()
			if m.config.Guards {
				m.saw(a.Case, s, holds)
			}
			if !holds {
				return m.explain.on && m.missGuard(a, s)
			}
		case *dsl.Let:
			if f.Slots[s.Slot] = s.Value.Eval(f); m.explain.on {
				m.explain.keepLet(a, s.Slot)
			}
		case *dsl.Pattern:
			return m.match(a, s, steps[k+1:])
		case *dsl.Find:
			return m.find(a, s, steps[k+1:])
		case *dsl.Pick:
			return m.pick(a, s, steps[k+1:])
		case *dsl.Yield:
			return m.yield(a, s)
		case *dsl.Note:
			m.note(f, s)
		default:
			if why := m.effect(a, step); why != nil {
				return m.fail(a, step.Position(), why)
			}
		}
	}
	return a.nested > 0 || m.finish(a)
}

// fail records why a step failed, and returns false.
func (m *Machine) fail(a *activation, pos dsl.Pos, why *failure) bool {
	if why.broken != 0 {
		m.WatchAll()
		m.refusal = why.String()
	}
	return m.explain.on && m.miss(a, &Miss{Pos: pos, Reason: why.String(), Broken: why.broken})
}

// finish judges the end state of a case.
func (m *Machine) finish(a *activation) bool {
	var why *failure
	if checks := m.caseChecks[a.start.caseChecks:]; len(checks) > 0 {
		why = m.meet(checks)
	}
	isRule := a.Part.Stage != nil
	if why == nil && isRule {
		if why = m.settle(); why == nil && !m.hasNews() {
			why = failf("it would change nothing")
		}
	}
	if why != nil {
		return m.fail(a, a.End, why)
	}
	m.caseChecks = m.caseChecks[:a.start.caseChecks]
	return true
}

func (m *Machine) match(a *activation, p *dsl.Pattern, rest []dsl.Step) bool {
	f, slot := a.frame, p.Lines[0].Inst
	root := f.Slots[slot]
	if p == a.Dispatch && a.Part.Stage != nil {
		root = dsl.InstValue(m.root)
	}
	before := m.mark()
	for choice := matcher.Choice(0); ; {
		ok, next := matcher.Try(f, p, root, choice)
		if ok {
			if m.explain.on {
				m.notice(f, p.Lines)
			}
			if m.countMatch(a); m.run(a, rest) {
				return true
			}
			m.rollback(before)
		} else if m.explain.on {
			why := matcher.Explain(f, p, root, choice)
			m.notice(f, p.Lines[:why.Entered])
			m.miss(a, &Miss{Pos: why.Pos, Reason: why.Reason, step: p.Pos.Offset, within: why.Progress})
		}
		if choice = next; choice == 0 {
			f.Slots[slot] = root
			return false
		}
	}
}

func (m *Machine) pick(a *activation, s *dsl.Pick, rest []dsl.Step) bool {
	list, before := s.List.Eval(a.frame), m.mark()
	for _, elem := range m.ElemsOf(list) {
		m.Spend(1)
		if a.frame.Slots[s.Slot] = elem; m.run(a, rest) {
			return true
		}
		m.rollback(before)
	}
	return m.explain.on && m.fail(a, s.Pos, failf("`%s` is empty", s.List.Text))
}

// yield ends a function's case. One of a "max" function keeps its best value and fails, to try its other ways.
func (m *Machine) yield(a *activation, s *dsl.Yield) bool {
	v := s.Value.Eval(a.frame)
	if !a.Part.Definition.Max {
		a.result = v
		return len(m.caseChecks) == int(a.start.caseChecks) || m.finish(a)
	}
	if !v.IsNil() && (a.result.IsNil() || v.Int > a.result.Int) {
		a.result, a.notes = v, append(a.notes[:0], m.notes[a.start.notes:]...)
	}
	return false
}

func (m *Machine) note(f *dsl.Frame, s *dsl.Note) {
	if s.Kind == "because" && !m.config.Firings {
		return
	}
	var text strings.Builder
	for _, part := range s.Parts {
		text.WriteString(m.Format(part.Eval(f)))
	}
	m.notes = append(m.notes, note{s.Kind, text.String()})
}

// Call implements dsl.Host.
func (m *Machine) Call(def *dsl.Definition, args []dsl.Value) dsl.Value {
	best, _ := m.cases(def, args)
	return best
}

// cases runs those of an action or function until one succeeds.
func (m *Machine) cases(def *dsl.Definition, args []dsl.Value) (best dsl.Value, ok bool) {
	var subject dsl.Value
	if len(args) > 0 && def.Params[0].Type == dsl.Inst {
		subject = args[0]
	}
	causes, earlier := m.explain.causes, len(m.explain.causes)
	for _, c := range m.automaton(def).Candidates(subject) {
		if m.searches.lacks(c.Case) {
			m.WatchAll()
			continue
		} else if len(c.Case.Finds) > 0 && m.hopeless(c.Case, subject) {
			continue
		}
		if c.Constant != nil && subject.Kind == dsl.Inst && !subject.Commuted() && !m.explain.on {
			counts := m.counts[c.Case.ID]
			counts.Matched, counts.Fired = counts.Matched+1, counts.Fired+1
			return *c.Constant, true
		}
		a := activation{Case: c.Case}
		ok = m.enter(&a, c, subject, args)
		switch {
		case ok && def.Keyword == "action":
			if m.ran = append(m.ran, c.Case); m.config.Firings { // a caller stands before what it called
				copy(m.ran[a.start.ran+1:], m.ran[a.start.ran:])
				m.ran[a.start.ran] = c.Case
			}
		case ok:
			best = a.result
			m.counts[a.ID].Fired++
		case def.Max && !a.result.IsNil():
			m.counts[a.ID].Fired++
			best = m.keepBest(&a, best)
		case a.miss != nil:
			causes = append(causes, a.miss)
		}
		if ok {
			if m.explain.on {
				m.explain.causes = m.afterSuccess(&a, causes, earlier)
			}
			return best, true
		}
	}
	if m.explain.on {
		m.explain.causes = causes
	}
	return best, false
}

// keepBest keeps the notes of a "max" case that yielded, with its name, and returns the greater value.
func (m *Machine) keepBest(a *activation, best dsl.Value) dsl.Value {
	for _, n := range a.notes {
		if n.kind == "because" {
			n.text = a.Name[strings.LastIndexByte(a.Name, '/')+1:] + ": " + n.text
		}
		m.notes = append(m.notes, n)
	}
	if best.IsNil() || a.result.Int > best.Int {
		return a.result
	}
	return best
}

func (m *Machine) do(a *activation, s *dsl.Do) *failure {
	args := a.frame.Slots[s.Temps : s.Temps+len(s.Args)]
	for k, arg := range s.Args {
		args[k] = arg.Eval(a.frame)
	}
	m.explain.causes = nil
	outer := len(m.callersInner)
	for _, slot := range s.Inner {
		m.callersInner = append(m.callersInner, a.frame.Slots[slot].Instr())
	}
	_, ok := m.cases(s.Action, args)
	if m.callersInner = m.callersInner[:outer]; ok {
		return nil
	} else if m.explain.on && len(args) > 0 {
		return failf("no case of %s applies to %s", s.Action.Name, m.Format(args[0]))
	}
	return failf("no case of %s applies", s.Action.Name)
}

func (m *Machine) each(a *activation, s *dsl.Each) *failure {
	list := s.List.Eval(a.frame)
	if s.Users {
		if list.Kind != dsl.Reg || !list.Reg().IsVirtual() {
			return failf("%s is no virtual register, so its uses are not known", m.Format(list))
		}
		list = m.Users(list.Reg())
	}
	for _, elem := range m.ElemsOf(list) {
		m.Spend(1)
		a.frame.Slots[s.Slot] = elem
		a.nested++
		ok := m.run(a, s.Steps)
		if a.nested--; !ok {
			return failf("`each` fails for one element")
		}
	}
	return nil
}

// Users returns the instructions that use a virtual register, in layout order.
func (m *Machine) Users(r mir.Reg) dsl.Value {
	m.Watch(r)
	users := m.NewElems(int(m.Fn.VRegs[r].NumUses))[:0]
	for use := range m.Fn.Uses(r) {
		if !use.Parent.Debug {
			users = append(users, dsl.InstValue(use.Parent))
		}
	}
	if m.Spend(len(users)); len(users) < 2 {
		return dsl.ListValue(users)
	}
	slices.SortFunc(users, func(a, b dsl.Value) int {
		if a.Instr().Before(b.Instr()) {
			return -1
		} else if b.Instr().Before(a.Instr()) {
			return 1
		}
		return 0
	})
	return dsl.ListValue(slices.CompactFunc(users, dsl.Value.Equal))
}
