package engine

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/edit"
	"github.com/rewrite/rewrite/rewriter/internal/search"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
)

// runner runs the steps of cases, with backtracking, inside a transaction.
type runner struct {
	*transaction.Transaction
	*catalogue
	editor   *edit.Editor
	searches *search.Searches
	explain  explainer
}

// host answers what expressions ask: about the code, about facts, and for the value of a function.
type host struct {
	*transaction.Transaction
	runner *runner
}

// Call runs the cases of a function.
func (h *host) Call(def *dsl.Definition, args []dsl.Value) dsl.Value {
	best, _ := h.runner.cases(def, args)
	return best
}

// activation is one run of a case.
type activation struct {
	*dsl.Case
	frame   *dsl.Frame
	start   transaction.Savepoint
	nested  int // how many "each" steps are running
	matched bool

	result dsl.Value
	notes  []transaction.Note // of the best result of a "max" case
	miss   *Miss
	lets   map[int][]*Miss // by slot: why the calls of a "let" gave no value, when explaining
}

// enter runs a case, and undoes all that it did if it fails.
func (r *runner) enter(a *activation, c *matcher.Candidate, subject dsl.Value, args []dsl.Value) bool {
	r.Spend(1)
	if a.frame = r.Push(len(a.Names)); r.Logged() != 0 {
		a.start = r.Mark()
	}
	a.frame.Fill(args)
	steps := c.Steps
	if c.Settled && subject.Kind == dsl.Inst && !subject.Commuted() && !r.explain.on {
		a.frame.Slots[a.Subject], steps = subject, steps[1:]
		r.countMatch(a)
	} else if a.Dispatch == nil && (len(a.Steps) == 0 || !isPattern(a.Steps[0])) {
		r.countMatch(a)
	}
	var ok bool
	if a.Unchecked == 0 && len(a.Preserves) == 0 {
		ok = r.run(a, steps)
	} else {
		ok = r.runWaiving(a, steps)
	}
	if r.Pop(); !ok {
		r.Rollback(a.start)
	}
	return ok
}

// runWaiving is run for a case that says "unchecked" or "preserves".
func (r *runner) runWaiving(a *activation, steps []dsl.Step) bool {
	waived, preserved := r.Waived, len(r.Preserved)
	r.Waived, r.Preserved = waived|a.Unchecked, append(r.Preserved, a.Preserves...)
	ok := r.run(a, steps)
	r.Waived, r.Preserved = waived, r.Preserved[:preserved]
	return ok
}

func isPattern(s dsl.Step) bool {
	_, ok := s.(*dsl.Pattern)
	return ok
}

func (r *runner) countMatch(a *activation) {
	if !a.matched {
		a.matched = true
		r.counts[a.ID].Matched++
	}
}

// run runs steps to their end. A step that can succeed in several ways runs the rest itself.
func (r *runner) run(a *activation, steps []dsl.Step) bool {
	f := a.frame
	for k, step := range steps {
		if r.explain.on {
			r.explain.causes = nil
		}
		switch s := step.(type) {
		case *dsl.Where:
			holds := s.Cond.Eval(f).True()
			if r.config.Guards {
				r.saw(a.Case, s, holds)
			}
			if !holds {
				return r.explain.on && r.missGuard(a, s)
			}
		case *dsl.Let:
			if f.Slots[s.Slot] = s.Value.Eval(f); r.explain.on {
				r.explain.keepLet(a, s.Slot)
			}
		case *dsl.Pattern:
			return r.match(a, s, steps[k+1:])
		case *dsl.Find:
			return r.find(a, s, steps[k+1:])
		case *dsl.Pick:
			return r.pick(a, s, steps[k+1:])
		case *dsl.Yield:
			return r.yield(a, s)
		case *dsl.Note:
			r.note(f, s)
		default:
			if why := r.effect(a, step); why != nil {
				return r.fail(a, step.Position(), why)
			}
		}
	}
	return a.nested > 0 || r.finish(a)
}

// effect runs a step that changes something, and returns why it failed, or nil.
func (r *runner) effect(a *activation, step dsl.Step) *transaction.Failure {
	switch s := step.(type) {
	case *dsl.Do:
		return r.do(a, s)
	case *dsl.Each:
		return r.each(a, s)
	}
	return r.editor.Apply(a.frame, step)
}

// fail records why a step failed, and returns false.
func (r *runner) fail(a *activation, pos dsl.Pos, why *transaction.Failure) bool {
	if why.Broken != 0 {
		r.WatchAll()
		r.Refusal = why.String()
	}
	return r.explain.on && r.miss(a, &Miss{Pos: pos, Reason: why.String(), Broken: why.Broken})
}

// finish judges the end state of a case.
func (r *runner) finish(a *activation) bool {
	var why *transaction.Failure
	if checks := r.CaseChecks[a.start.CaseChecks:]; len(checks) > 0 {
		why = r.editor.Meet(checks)
	}
	isRule := a.Part.Stage != nil
	if why == nil && isRule {
		if why = r.editor.Settle(); why == nil && !r.HasNews() {
			why = transaction.Failf("it would change nothing")
		}
	}
	if why != nil {
		return r.fail(a, a.End, why)
	}
	r.CaseChecks = r.CaseChecks[:a.start.CaseChecks]
	return true
}

// yield ends a function's case. One of a "max" function keeps its best value and fails, to try its other ways.
func (r *runner) yield(a *activation, s *dsl.Yield) bool {
	v := s.Value.Eval(a.frame)
	if !a.Part.Definition.Max {
		a.result = v
		return len(r.CaseChecks) == int(a.start.CaseChecks) || r.finish(a)
	}
	if !v.IsNil() && (a.result.IsNil() || v.Int > a.result.Int) {
		a.result, a.notes = v, append(a.notes[:0], r.Notes[a.start.Notes:]...)
	}
	return false
}

func (r *runner) note(f *dsl.Frame, s *dsl.Note) {
	if s.Kind == "because" && !r.config.Firings {
		return
	}
	var text strings.Builder
	for _, part := range s.Parts {
		text.WriteString(r.Format(part.Eval(f)))
	}
	r.Notes = append(r.Notes, transaction.Note{Kind: s.Kind, Text: text.String()})
}

func (r *runner) each(a *activation, s *dsl.Each) *transaction.Failure {
	list := s.List.Eval(a.frame)
	if s.Users {
		if list.Kind != dsl.Reg || !list.Reg().IsVirtual() {
			return transaction.Failf("%s is no virtual register, so its uses are not known", r.Format(list))
		}
		list = r.Users(list.Reg())
	}
	for _, elem := range list.Elems() {
		r.Spend(1)
		a.frame.Slots[s.Slot] = elem
		a.nested++
		ok := r.run(a, s.Steps)
		if a.nested--; !ok {
			return transaction.Failf("`each` fails for one element")
		}
	}
	return nil
}
