// Package prove decides with a solver whether one version of a function refines another.
//
// It says Proved only if the solver has ruled out every difference and every gap on every path.
// It says Refuted only of a counterexample that the executor has confirmed. If the two
// disagree, and nothing that one of them leaves undefined can account for it, that is an error.
package prove

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
)

// Prover is safe for concurrent use.
type Prover struct {
	*smt.Solver
	// Limit is the time for each query. All those of one problem together have limitsInAll times as much.
	Limit time.Duration
}

const limitsInAll = 5

// Verdict is the outcome of an attempt.
type Verdict uint8

// The verdicts.
const (
	Open Verdict = iota
	Proved
	Refuted
)

// Outcome is a verdict with its grounds.
type Outcome struct {
	Verdict Verdict
	// Bounded says that a proof holds only while no block runs more than symbolic.Rounds times.
	Bounded bool
	// Reason says why it is Open, and TimedOut that the solver was too slow.
	Reason   string
	TimedOut bool
	// IsGap says that it is Open because the semantics do not cover the values of Model.
	IsGap bool
	// WasHard says that the solver had to do hard arithmetic.
	WasHard bool
	// Model and Inputs are the counterexample, and Result is what the executor made of it.
	Model  smt.Model
	Inputs execute.Given
	Result execute.Result
}

// Replay runs both versions in the executor, with the constants of a model.
type Replay func(model smt.Model, inputs execute.Given) (execute.Result, error)

// ErrDisagreement is the error of a counterexample that the executor does not confirm.
var ErrDisagreement = errors.New("internal error: the solver finds a difference that the executor does not")

// maxPaths bounds the ways through a function that are followed.
const maxPaths = 200

const licensed = "it relies on a flag that allows other roundings, which proofs do not model"

// attempt is the work on one problem.
type attempt struct {
	*Prover
	*symbolic.Problem
	replay  Replay
	wasHard bool
	spent   time.Duration // by the solver
	isSplit bool          // on the amount of a shift
	refusal error         // of a query, by the solver
	err     error
}

// Decide works on a problem that has been prepared.
func (p *Prover) Decide(problem *symbolic.Problem, replay Replay) (Outcome, error) {
	a := &attempt{Prover: p, Problem: problem, replay: replay}
	o, chose := a.inStyle(symbolic.AsTwin)
	// A difference may come from a poor choice of the original's undefined bits.
	for _, style := range []symbolic.Style{symbolic.AsResult, symbolic.Unchosen} {
		if chose && a.err == nil && (style != symbolic.Unchosen || len(problem.Before.Blocks) == 1) {
			o, chose = a.inStyle(style)
		}
	}
	o.WasHard = a.wasHard
	return o, a.err
}

// Meet looks for constants that meet what a problem is given.
func (p *Prover) Meet(problem *symbolic.Problem) (smt.Answer, smt.Model, error) {
	a, given := &attempt{Prover: &Prover{p.Solver, p.Limit / 4}, Problem: problem}, problem.And(problem.Given...)
	if given.IsOnes() {
		return smt.Some, smt.Model{}, nil
	}
	answer, model := a.ask(smt.Query{Condition: a.And(given, problem.Preferred)})
	if answer == smt.None {
		answer, model = a.ask(smt.Query{Condition: given})
	}
	return answer, model, a.err
}

// inStyle goes through the paths. chose says that another style may do better.
func (a *attempt) inStyle(style symbolic.Style) (o Outcome, chose bool) {
	o.Verdict = Proved
	count := 0
	feasible := func(conditions []*smt.Expr) bool {
		answer, _ := a.ask(smt.Query{Condition: a.And(conditions...), Rough: true})
		return answer != smt.None
	}
	for path := range a.Paths(style, feasible) {
		if count++; count > maxPaths {
			return Outcome{Reason: fmt.Sprintf("it has more than %d paths", maxPaths)}, false
		}
		o.Bounded = o.Bounded || path.Bounded
		var gaps []*smt.Expr
		for _, gap := range path.Gaps {
			gaps = append(gaps, gap.Where)
		}
		switch answer, model := a.find(path, path.Differences, a.Not(a.Or(gaps...))); answer {
		case smt.NoAnswer:
			return a.timedOut(), false
		case smt.Some:
			return a.confirm(path, model)
		}
		ruleOut := func(reason string, conditions ...*smt.Expr) {
			if o.Verdict != Proved {
				return // but a later path may still have a counterexample
			} else if answer, model := a.find(path, conditions, a.True); answer != smt.None {
				o = Outcome{Reason: reason, IsGap: answer == smt.Some, Model: model}
			}
		}
		for _, gap := range path.Gaps {
			ruleOut(gap.Reason, gap.Where)
		}
		ruleOut("it may touch memory that the original does not", path.Strays...)
	}
	return o, false
}

func (a *attempt) timedOut() Outcome {
	reason := fmt.Sprintf("the solver has no answer in %v", a.Limit)
	if a.refusal != nil {
		reason = a.refusal.Error()
	} else if a.Pair.Licences != 0 {
		reason = licensed
	}
	return Outcome{Reason: reason, TimedOut: true}
}

// confirm replays a counterexample.
func (a *attempt) confirm(path *symbolic.Path, model smt.Model) (o Outcome, chose bool) {
	o = Outcome{Model: model, Inputs: path.Inputs(model)}
	var err error
	if o.Result, err = a.replay(model, o.Inputs); err != nil {
		a.err = err
	}
	isHidden := func(v *smt.Expr) bool { return path.Hidden[v] }
	switch {
	case o.Result.Verdict == execute.Refuted:
		o.Verdict = Refuted
		return o, false
	case o.Result.Reason != "" && !o.Result.Vacuous:
		o.Reason = o.Result.Reason
	case path.Guessed:
		o.Reason = "it turns on an opcode that has no semantics"
	case a.Pair.Licences != 0:
		o.Reason = licensed
	case path.Chose || path.Choices != nil || path.Loose || slices.ContainsFunc(smt.Variables(slices.Concat(path.Differences, path.Taken)...), isHidden):
		o.Reason = "it turns on undefined bits, or on the value of a symbol"
	case a.err == nil:
		a.err = ErrDisagreement
	}
	return o, path.Chose
}
