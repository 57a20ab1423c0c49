package engine

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
)

func (r *runner) match(a *activation, p *dsl.Pattern, rest []dsl.Step) bool {
	f, slot := a.frame, p.Lines[0].Inst
	root := f.Slots[slot]
	if p == a.Dispatch && a.Part.Stage != nil {
		root = dsl.InstValue(r.Root)
	}
	before := r.Mark()
	for choice := matcher.Choice(0); ; {
		ok, next := matcher.Try(f, p, root, choice)
		if ok {
			if r.explain.on {
				r.notice(f, p.Lines)
			}
			if r.countMatch(a); r.run(a, rest) {
				return true
			}
			r.Rollback(before)
		} else if r.explain.on {
			why := matcher.Explain(f, p, root, choice)
			r.notice(f, p.Lines[:why.Entered])
			r.miss(a, &Miss{Pos: why.Pos, Reason: why.Reason, step: p.Pos.Offset, within: why.Progress})
		}
		if choice = next; choice == 0 {
			f.Slots[slot] = root
			return false
		}
	}
}

// find runs the rest of a case for each instruction that a search offers, nearest first.
func (r *runner) find(a *activation, s *dsl.Find, rest []dsl.Step) bool {
	f, hits := a.frame, r.searches.Search(a.frame, s)
	before, found := transaction.Savepoint{}, false
	if len(hits) > 0 && r.Logged() != 0 {
		before = r.Mark()
	}
	if !r.config.PlainSweeps {
		f.StartOffers(s)
	}
	for k := 0; k < len(hits) && !found; k++ {
		if r.searches.Bind(f, s, &hits[k]) && !r.explain.on {
			r.countMatch(a)
			found = r.run(a, rest)
		} else {
			found = r.match(a, s.Pattern, rest)
		}
		if !found {
			r.Rollback(before)
		}
	}
	r.searches.Done(hits)
	if r.explain.on && len(hits) == 0 {
		r.explain.causes = nil
		r.miss(a, &Miss{Pos: s.Pos, Reason: "the search reaches nothing that matches `" + s.Pattern.Lines[0].Text + "`"})
	}
	return found
}

func (r *runner) pick(a *activation, s *dsl.Pick, rest []dsl.Step) bool {
	list, before := s.List.Eval(a.frame), r.Mark()
	for _, elem := range list.Elems() {
		r.Spend(1)
		if a.frame.Slots[s.Slot] = elem; r.run(a, rest) {
			return true
		}
		r.Rollback(before)
	}
	return r.explain.on && r.fail(a, s.Pos, transaction.Failf("`%s` is empty", s.List.Text))
}
