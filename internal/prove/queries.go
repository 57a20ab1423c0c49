package prove

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
)

func (a *attempt) ask(q smt.Query) (smt.Answer, smt.Model) {
	if a.err != nil || a.spent > limitsInAll*a.Limit {
		return smt.NoAnswer, smt.Model{}
	}
	limit := a.Limit
	if a.Pair.Licences != 0 && q.Condition.Hard && !q.Rough {
		limit /= 10 // it is likely to be a search for a difference that the flags allow
	}
	start := time.Now()
	answer, model, err := a.Solve(q, limit)
	if a.spent += time.Since(start); errors.Is(err, smt.ErrRefused) {
		a.refusal = err
	} else {
		a.err = err
	}
	return answer, model
}

// askedAlone is how many conditions get a query of their own. Those of a vector's elements are mostly the same query.
const askedAlone = 16

// find looks for values with which a path is taken, a proviso holds and one of some conditions is true.
func (a *attempt) find(path *symbolic.Path, conditions []*smt.Expr, proviso *smt.Expr) (smt.Answer, smt.Model) {
	context := a.And(slices.Concat(path.Assumed, path.Taken, []*smt.Expr{proviso})...)
	if len(conditions) == 0 {
		return smt.None, smt.Model{}
	} else if path.Choices != nil {
		return a.ask(smt.Query{Condition: a.And(context, a.Or(conditions...)), ForAll: path.Choices})
	}
	alone := min(len(conditions), askedAlone)
	if a.Pair.Lanes > 1 {
		if alone, conditions = 1, a.notRuledOutAlone(path, conditions); conditions == nil {
			return smt.None, smt.Model{}
		}
	}
	for _, some := range append(slices.Collect(slices.Chunk(conditions[:alone], 1)), conditions[alone:]) {
		condition := a.And(context, a.Or(some...))
		answer, model := a.solve(condition)
		if answer == smt.Some {
			model = a.plainest(path, condition, model)
		}
		if answer != smt.None {
			return answer, model
		}
	}
	return smt.None, smt.Model{}
}

// plainest prefers a counterexample in which no input is poison and every lane is on.
func (a *attempt) plainest(path *symbolic.Path, condition *smt.Expr, model smt.Model) smt.Model {
	preferred := cmp.Or(a.Preferred, a.True)
	for _, wish := range slices.Compact([]*smt.Expr{a.And(path.Plain, preferred), preferred, path.Plain}) {
		if answer, plain := a.solve(a.And(condition, wish)); answer == smt.Some {
			return plain
		} else if answer == smt.NoAnswer {
			break
		}
	}
	return model
}

// notRuledOutAlone tries each condition with only the assumptions about its own few lanes.
// Most lanes then ask the same question, which the solver answers once.
func (a *attempt) notRuledOutAlone(path *symbolic.Path, conditions []*smt.Expr) (left []*smt.Expr) {
	var general []*smt.Expr
	about := map[*smt.Expr][]*smt.Expr{}
	for _, assumed := range a.Conjuncts(a.Pair.Lanes, slices.Concat(path.Assumed, path.Taken)...) {
		leaves := slices.DeleteFunc(smt.Leaves(assumed), a.IsConstant)
		if len(leaves) == 0 {
			general = append(general, assumed)
		}
		for _, leaf := range leaves {
			if len(leaves) < a.Pair.Lanes {
				about[leaf] = append(about[leaf], assumed)
			}
		}
	}
	ask := func(condition *smt.Expr) smt.Answer {
		local := append(slices.Clone(general), condition)
		for _, leaf := range smt.Leaves(condition) {
			for _, assumed := range about[leaf] {
				if (len(about[leaf]) < a.Pair.Lanes || len(conditions) == 1) && !slices.Contains(local, assumed) {
					local = append(local, assumed)
				}
			}
		}
		answer, _ := a.solve(a.And(local...))
		return answer
	}
	// What both versions compute alike, such as the value that a shuffle fetches, seldom matters.
	shared := a.Shared(path.Compared[0], path.Compared[1])
	mayHelp := len(shared) > 0
	for at, condition := range conditions {
		if mayHelp {
			if sketch := a.Substitute(condition, shared); sketch != condition {
				if mayHelp = ask(sketch) == smt.None; mayHelp {
					continue
				}
			}
		}
		if answer := ask(condition); answer != smt.None {
			if left = append(left, condition); answer == smt.NoAnswer || len(left) > maxLeft {
				return append(left, conditions[at+1:]...)
			}
		}
	}
	return left
}

// maxLeft is the most conditions that may fail alone before the rest go untried.
const maxLeft = 4
