package verify

import (
	"fmt"
	"strings"
	"time"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/prove"
	"github.com/rewrite/rewrite/internal/shape"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets"
)

// shapeAttempt is the work on one shape.
type shapeAttempt struct {
	*bench
	*shape.Shape
	shapeResult
	proof  *proof
	recipe shape.Recipe
	prover prove.Prover
}

func (a *shapeAttempt) constants(model smt.Model) shape.Model {
	return func(v *smt.Expr) *smt.Expr { return a.Const(model.Value(v), v.Width) }
}

// decide proves or refutes the shape. With cross, it also sees that the engine does as the shape says.
func (a *shapeAttempt) decide(cross bool) error {
	if a.Pair.Versions[0].Misshapen() != nil {
		return nil
	}
	answer, witness, err := a.prover.Meet(&a.Problem)
	if a.meets = answer != smt.None; err != nil || !a.meets {
		return err
	}
	if bad := a.Pair.Versions[1].Misshapen(); bad != nil && a.Pair.Is(bad, targets.IsGeneric) {
		if a.meets, err = a.refuteIfInvalid(witness); a.meets {
			a.reason = "it may build an instruction that is not valid"
		} else if a.Guessed != "" {
			a.reason = "it relies on " + a.Guessed + ", which has no term"
		}
		return err
	}
	for tries, start := 0, time.Now(); tries == 0 || tries < maxRetries && time.Since(start) < a.prover.Limit; tries++ {
		o, err := a.prover.Decide(&a.Problem, func(model smt.Model, inputs execute.Given) (execute.Result, error) {
			before, after := a.Instance(a.constants(model), shape.Plain)
			return a.compare(a.subject(before, false), after, replaying(inputs))
		})
		if a.isHard = a.isHard || o.WasHard; o.TimedOut {
			a.proof.timeOuts.Add(1)
		}
		switch {
		case err != nil:
			before, after := a.Instance(a.constants(o.Model), shape.Plain)
			return fmt.Errorf("%s: %w\n%s%s", a.proof.Rule.Name, err, before, after)
		case o.Verdict == prove.Open:
			if a.reason = o.Reason; o.TimedOut && answer == smt.Some {
				err = a.testConstants(witness)
			} else if o.IsGap {
				_, err = a.refuteIfInvalid(o.Model)
			}
			return err
		case o.Verdict == prove.Proved && a.reason == "" && cross && answer == smt.Some:
			return a.cross(witness)
		case o.Verdict == prove.Proved:
			return nil
		}
		if settled, err := a.confirm(o); settled || err != nil {
			return err
		}
		a.exclude(o.Model, a.Open())
	}
	return nil
}

// exclude adds the condition that some of the variables of expressions differ from a model's.
func (a *shapeAttempt) exclude(model smt.Model, open []*smt.Expr) {
	other := a.False
	for _, v := range smt.Variables(open...) {
		other = a.Or(other, a.Not(a.Equal(v, a.constants(model)(v))))
	}
	a.Given = append(a.Given, other)
}

// maxWitnesses is how many choices of constants are tested for a shape that is too hard for the solver.
const maxWitnesses = 16

// testConstants has the solver find constants that meet the guards, and the executor the inputs.
func (a *shapeAttempt) testConstants(witness smt.Model) (err error) {
	for left, answer := maxWitnesses, smt.Some; left > 0 && answer == smt.Some && err == nil; left-- {
		if err = a.cross(witness); err != nil || a.refutation != nil {
			break
		}
		a.exclude(witness, a.OpenNumbers())
		answer, witness, err = a.prover.Meet(&a.Problem)
	}
	return err
}

// subject gives a text to the rule's phase, or to the rule alone.
func (a *shapeAttempt) subject(text string, alone bool) Subject {
	return Subject{Setup: a.proof.setupFor(a.recipe.CPU, alone), Text: text}
}

// maxOwnFirings is how often a rule may fire on an instance of its own before it does at the root.
const maxOwnFirings = 3

// confirm has the engine itself make the difference. It reports whether that settles the shape.
func (a *shapeAttempt) confirm(o prove.Outcome) (settled bool, _ error) {
	rule := a.proof.Rule
	a.reason = "there is a difference on code where the engine did not fire"
	if a.Guessed != "" {
		a.reason = "it relies on " + a.Guessed + ", which has no term"
	}
	for _, variant := range []shape.Variant{shape.Plain, shape.Quiet} {
		before, _ := a.Instance(a.constants(o.Model), variant)
		alone := a.subject(before, true)
		for limit := 1; limit <= maxOwnFirings; limit++ {
			after, firings, err := a.rewrite(alone, limit, false)
			if err != nil || len(firings) < limit {
				break
			}
			outcome, err := a.judge(alone, after, limit, replaying(o.Inputs))
			if err != nil {
				return false, err
			} else if outcome.Verdict != execute.Refuted {
				continue
			}
			inPhase := a.subject(before, false)
			if _, first, _ := a.rewrite(inPhase, 1, false); len(first) > 0 && first[0].Rule != rule && first[0].Line == outcome.Culprit.Line {
				a.reason = "it relies on coming after " + first[0].Rule.Name
				return false, nil
			}
			a.reason, a.refutation = "", &Refutation{inPhase, outcome}
			return true, nil
		}
	}
	if a.Interrupted && !a.firesOn(o.Model, shape.Plain) && a.firesOn(o.Model, shape.Uninterrupted) {
		a.reason = "" // a safety condition keeps the rule from reaching across
		return true, nil
	}
	return false, nil
}

func (a *shapeAttempt) firesOn(model smt.Model, variant shape.Variant) bool {
	before, _ := a.Instance(a.constants(model), variant)
	_, firings, _ := a.rewrite(a.subject(before, true), 1, false)
	return len(firings) > 0
}

// cross runs the engine's result beside the shape's, for one choice of constants.
func (a *shapeAttempt) cross(witness smt.Model) error {
	before, modelled := a.Instance(a.constants(witness), shape.Quiet)
	after, firings, err := a.rewrite(a.subject(before, true), 1, false)
	if err != nil || len(firings) == 0 {
		return nil
	}
	a.proof.hasFired.Store(true)
	look := a.testing(instanceEffort(before))
	for _, from := range []string{before, modelled} {
		r, err := a.compare(a.subject(from, false), after, look)
		if err != nil || r.Verdict == execute.Refuted && from == before {
			outcome, _ := a.judge(a.subject(before, true), after, 1, look)
			a.refutation = &Refutation{a.subject(before, false), outcome}
			return err
		} else if r.Verdict == execute.Refuted && strings.Count(after, "\n") == strings.Count(modelled, "\n") {
			a.reason = "the engine builds other code than the proof took it to"
		}
	}
	return nil
}

// refuteIfInvalid refutes the rule if, with a model's constants, the engine lets it build a generic instruction that no valid MIR holds.
func (a *shapeAttempt) refuteIfInvalid(model smt.Model) (fired bool, _ error) {
	before, _ := a.Instance(a.constants(model), shape.Quiet)
	after, firings, err := a.rewrite(a.subject(before, true), 1, true)
	if err != nil || len(firings) == 0 {
		return false, nil
	}
	old, f, err := parseBoth(a.subject(before, true), after)
	if err != nil {
		return true, err
	}
	pair, err := program.NewPair(a.proof.model.set, a.recipe.CPU.Subtarget, old, f)
	if err != nil {
		return true, err
	}
	if bad := pair.Versions[1].Misshapen(); bad != nil && pair.Is(bad, targets.IsGeneric) && pair.Versions[0].Misshapen() == nil {
		e := &execute.Counterexample{What: f.InstrString(bad), Lane: -1, Before: "valid MIR", After: "invalid"}
		a.refutation = &Refutation{a.subject(before, false), Outcome{Result: execute.Result{Verdict: execute.Refuted, Counterexample: e}, Culprit: firings[0]}}
	}
	return true, nil
}
