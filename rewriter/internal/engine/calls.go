package engine

import (
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
)

// cases runs those of an action or function until one succeeds.
func (r *runner) cases(def *dsl.Definition, args []dsl.Value) (best dsl.Value, ok bool) {
	var subject dsl.Value
	if len(args) > 0 && def.Params[0].Type == dsl.Inst {
		subject = args[0]
	}
	causes, earlier := r.explain.causes, len(r.explain.causes)
	for _, c := range r.automaton(def).Candidates(subject) {
		if r.searches.CannotFind(c.Case, subject) {
			continue
		}
		if c.Constant != nil && subject.Kind == dsl.Inst && !subject.Commuted() && !r.explain.on {
			counts := r.counts[c.Case.ID]
			counts.Matched, counts.Fired = counts.Matched+1, counts.Fired+1
			return *c.Constant, true
		}
		a := activation{Case: c.Case}
		ok = r.enter(&a, c, subject, args)
		switch {
		case ok && def.Keyword == "action":
			if r.Ran = append(r.Ran, c.Case); r.config.Firings { // a caller stands before what it called
				copy(r.Ran[a.start.Ran+1:], r.Ran[a.start.Ran:])
				r.Ran[a.start.Ran] = c.Case
			}
		case ok:
			best = a.result
			r.counts[a.ID].Fired++
		case def.Max && !a.result.IsNil():
			r.counts[a.ID].Fired++
			best = r.keepBest(&a, best)
		case a.miss != nil:
			causes = append(causes, a.miss)
		}
		if ok {
			if r.explain.on {
				r.explain.causes = r.afterSuccess(&a, causes, earlier)
			}
			return best, true
		}
	}
	if r.explain.on {
		r.explain.causes = causes
	}
	return best, false
}

// keepBest keeps the notes of a "max" case that yielded, with its name, and returns the greater value.
func (r *runner) keepBest(a *activation, best dsl.Value) dsl.Value {
	for _, n := range a.notes {
		if n.Kind == "because" {
			n.Text = a.Name[strings.LastIndexByte(a.Name, '/')+1:] + ": " + n.Text
		}
		r.Notes = append(r.Notes, n)
	}
	if best.IsNil() || a.result.Int > best.Int {
		return a.result
	}
	return best
}

func (r *runner) do(a *activation, s *dsl.Do) *transaction.Failure {
	args := a.frame.Slots[s.Temps : s.Temps+len(s.Args)]
	for k, arg := range s.Args {
		args[k] = arg.Eval(a.frame)
	}
	r.explain.causes = nil
	outer := len(r.CallersInner)
	for _, slot := range s.Inner {
		r.CallersInner = append(r.CallersInner, a.frame.Slots[slot].Instr())
	}
	_, ok := r.cases(s.Action, args)
	if r.CallersInner = r.CallersInner[:outer]; ok {
		return nil
	} else if r.explain.on && len(args) > 0 {
		return transaction.Failf("no case of %s applies to %s", s.Action.Name, r.Format(args[0]))
	}
	return transaction.Failf("no case of %s applies", s.Action.Name)
}
