package prove

import (
	"cmp"
	"errors"
	"math/big"
	"math/bits"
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
	if a.Pair.Lanes > 1 {
		if conditions = a.notRuledOutAlone(path, conditions); conditions == nil {
			return smt.None, smt.Model{}
		}
	}
	alone := min(len(conditions), askedAlone)
	if a.Pair.Lanes > 1 {
		alone = 1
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
	for at, condition := range conditions {
		local := append(slices.Clone(general), condition)
		for _, leaf := range smt.Leaves(condition) {
			for _, assumed := range about[leaf] {
				if (len(about[leaf]) < a.Pair.Lanes || len(conditions) == 1) && !slices.Contains(local, assumed) {
					local = append(local, assumed)
				}
			}
		}
		if answer, _ := a.solve(a.And(local...)); answer != smt.None {
			if left = append(left, conditions[at]); answer == smt.NoAnswer || len(left) > maxLeft {
				return append(left, conditions[at+1:]...)
			}
		}
	}
	return left
}

// maxLeft is the most conditions that may fail alone before the rest go untried.
const maxLeft = 4

// solve spares the solver hard arithmetic where it can.
func (a *attempt) solve(condition *smt.Expr) (smt.Answer, smt.Model) {
	if condition.Hard {
		if answer, _ := a.ask(smt.Query{Condition: condition, Rough: true}); answer == smt.None {
			return answer, smt.Model{}
		}
		a.wasHard = true
		for _, factor := range smt.Factors(condition, a.IsConstant) {
			if values, ok := a.fewValues(factor); ok {
				return a.byCases(condition, factor, values)
			}
		}
	}
	if amounts, width := smt.Amounts(condition, a.IsConstant); width > easyShift && !a.isSplit {
		return a.withShifts(condition, amounts, width)
	}
	return a.ask(smt.Query{Condition: condition})
}

// withShifts solves a condition that shifts values of a width by constants.
func (a *attempt) withShifts(condition *smt.Expr, amounts []*smt.Expr, width int) (smt.Answer, smt.Model) {
	a.wasHard = true
	// Without the bits that the guards keep at 0, the query is the same for every type of amount.
	needed, narrowed := bits.Len(uint(width)), map[*smt.Expr]*smt.Expr{}
	for _, amount := range amounts {
		low := a.Resize(a.Resize(amount, needed), amount.Width)
		if answer, _ := a.ask(smt.Query{Condition: a.And(a.And(a.Given...), a.Not(a.Equal(amount, low))), Rough: true}); answer == smt.None {
			narrowed[amount] = low
		}
	}
	amount := amounts[0]
	if answer, model := a.ask(smt.Query{Condition: a.Substitute(condition, narrowed)}); answer != smt.NoAnswer || amount.Width < needed {
		return answer, model
	}
	// Solvers may be slow to see what two long shifts do together, but are quick once one of them is known.
	a.isSplit = true
	defer func() { a.isSplit = false }()
	var values []*smt.Expr
	for n := range width + 1 {
		values = append(values, a.Int(int64(n), amount.Width))
	}
	if answer, model := a.byCases(condition, amount, values); answer != smt.None {
		return answer, model
	}
	return a.ask(smt.Query{Condition: a.And(condition, a.Below(values[width], amount))})
}

// easyShift is the most bits at which solvers take shifts as they come.
const easyShift = 16

// maxOdd is the most values of a constant that are looked for one by one.
const maxOdd = 16

// arbitrary are numbers with nothing special about them. Guards that allow them all allow many, unless the constant is short.
var arbitrary = []int64{0x1d8e4e27c47d124f, -0x2545f4914f6cdd1d}

const shortConstant = 8 // bits

// fewValues lists those that the guards allow a constant, if nearly all lie next to a power of two.
func (a *attempt) fewValues(constant *smt.Expr) (values []*smt.Expr, ok bool) {
	given := a.And(a.Given...)
	isRuledOut := func(n int64) bool {
		answer, _ := a.ask(smt.Query{Condition: a.And(given, a.Equal(constant, a.Int(n, constant.Width))), Rough: true})
		return answer != smt.Some
	}
	if constant.Width > shortConstant && !slices.ContainsFunc(arbitrary, isRuledOut) {
		return nil, false
	}
	others := given
	allow := func(n *big.Int) {
		value := a.Const(n, constant.Width)
		if !slices.Contains(values, value) && !a.Substitute(given, map[*smt.Expr]*smt.Expr{constant: value}).IsZero() {
			values, others = append(values, value), a.And(others, a.Not(a.Equal(constant, value)))
		}
	}
	for k := range constant.Width {
		for _, near := range []int64{0, -1, 1} {
			n := new(big.Int).Lsh(big.NewInt(1), uint(k))
			allow(n.Add(n, big.NewInt(near)))
			allow(new(big.Int).Neg(n))
		}
	}
	for range maxOdd {
		answer, model := a.ask(smt.Query{Condition: others})
		if answer != smt.Some {
			return values, answer == smt.None
		}
		allow(model.Value(constant))
	}
	return nil, false
}

const casesAtOnce = 4

// byCases solves a condition for each value of a constant.
func (a *attempt) byCases(condition, constant *smt.Expr, values []*smt.Expr) (smt.Answer, smt.Model) {
	for some := range slices.Chunk(values, casesAtOnce) {
		var cases []*smt.Expr
		for _, value := range some {
			cases = append(cases, a.And(a.Equal(constant, value), a.Substitute(condition, map[*smt.Expr]*smt.Expr{constant: value})))
		}
		if answer, model := a.solve(a.Or(cases...)); answer != smt.None {
			return answer, model
		}
	}
	return smt.None, smt.Model{}
}
