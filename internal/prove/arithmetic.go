package prove

import (
	"math/big"
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/internal/smt"
)

// solve spares the solver hard arithmetic where it can.
func (a *attempt) solve(condition *smt.Expr) (smt.Answer, smt.Model) {
	if condition.Hard {
		if answer, _ := a.ask(smt.Query{Condition: condition, Rough: true}); answer == smt.None {
			return answer, smt.Model{}
		}
		if condition = a.withoutEasyCases(condition); condition.IsZero() {
			return smt.None, smt.Model{}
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
	answer, model := a.ask(smt.Query{Condition: condition})
	if answer != smt.NoAnswer {
		return answer, model
	}
	if factors := smt.Factors(condition, a.IsConstant); len(factors) > 0 {
		if found, example := a.atExtremes(condition, factors[0]); found == smt.Some {
			return found, example
		}
	}
	return answer, model
}

// atExtremes looks for a solution in which a constant has one of the values that are most often overlooked.
func (a *attempt) atExtremes(condition, constant *smt.Expr) (smt.Answer, smt.Model) {
	least := a.Const(new(big.Int).Lsh(big.NewInt(1), uint(constant.Width-1)), constant.Width)
	for _, value := range []*smt.Expr{least, a.Int(-1, constant.Width), a.Int(1, constant.Width), a.Int(2, constant.Width)} {
		if answer, model := a.ask(smt.Query{Condition: a.where(condition, constant, value)}); answer != smt.None {
			return answer, model
		}
	}
	return smt.None, smt.Model{}
}

// where gives a condition for one value of a constant.
func (a *attempt) where(condition, constant, value *smt.Expr) *smt.Expr {
	return a.And(a.Equal(constant, value), a.Substitute(condition, map[*smt.Expr]*smt.Expr{constant: value}))
}

// maxSwitches is the most truth values whose combinations are tried.
const maxSwitches = 5

// withoutEasyCases leaves out those settings of some truth values, such as a lane's being on or
// the float mode, in which the hard arithmetic falls away or is the same on both sides.
func (a *attempt) withoutEasyCases(condition *smt.Expr) *smt.Expr {
	switches := smt.Switches(condition)
	if len(switches) == 0 || len(switches) > maxSwitches {
		return condition
	}
	left := a.False
	for setting := range 1 << len(switches) {
		images, holds := map[*smt.Expr]*smt.Expr{}, a.True
		for k, s := range switches {
			images[s] = a.Bool(setting>>k&1 != 0)
			holds = a.And(holds, a.Equal(s, images[s]))
		}
		if answer, _ := a.ask(smt.Query{Condition: a.Substitute(condition, images), Rough: true}); answer != smt.None {
			left = a.Or(left, holds)
		}
	}
	return a.And(condition, left)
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
			cases = append(cases, a.where(condition, constant, value))
		}
		if answer, model := a.solve(a.Or(cases...)); answer != smt.None {
			return answer, model
		}
	}
	return smt.None, smt.Model{}
}
