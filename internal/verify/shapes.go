package verify

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/prove"
	"github.com/rewrite/rewrite/internal/shape"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The size of a rule's proof.
const (
	shapesPerCPU   = 300 // at the default effort; with more, fewer types are tried
	leastEffort    = 0.3
	shapesSearched = 1200 // of a rule that cannot be proved
	laneCost       = 20   // how many times as long a shape takes with lanes
	maxRetries     = 4    // counterexamples of a shape on which the engine does not fire
	maxTimeOuts    = 8    // after the first, the solver has a tenth of its time
	maxOpen        = 12   // shapes that stay undecided before the rest go untried
	maxCrossed     = 12   // shapes on which the engine's result is held against the reader's
)

// Unmeetable is why a rule that can never fire is not proved.
const Unmeetable = "no instruction can meet its pattern and guards"

// proof is the work on the shapes of one rule.
type proof struct {
	*search
	shape.Survey
	// results has one for each recipe. After first, which is refuted, none is needed.
	results         []shapeResult
	first           atomic.Int64
	timeOuts, opens atomic.Int64
}

// shapeResult is what became of a shape. It is proved if it is tried and has neither a reason nor a refutation.
type shapeResult struct {
	tried, isHard bool
	meets         bool // the guards can be met
	reason        string
	refutation    *Refutation
}

func (s *search) newProof() *proof {
	effort := max(s.job.Effort, 1)
	if s.model.set.Target == targets.Generic() {
		effort = max(s.job.Effort, leastEffort) // only types can be left out
	}
	p := &proof{search: s, Survey: s.reader.Survey(int(shapesPerCPU * effort))}
	slices.SortStableFunc(p.Recipes, func(a, b shape.Recipe) int { return a.Bits - b.Bits })
	p.results = make([]shapeResult, len(p.Recipes))
	p.first.Store(1 << 62)
	return p
}

// widen adds the other widths, if the rule has one type and was easy to prove. It reports how many recipes there were.
func (p *proof) widen() (from int) {
	from = len(p.Recipes)
	isInTheWay := func(r shapeResult) bool { return !r.tried || r.isHard || r.reason != "" || r.refutation != nil }
	if (p.job.Effort >= 1 || from == 0) && p.EveryWidth && p.Incomplete == "" && !slices.ContainsFunc(p.results, isInTheWay) {
		p.Recipes = append(p.Recipes, p.reader.Widen(p.Survey, int(4*shapesPerCPU*max(p.job.Effort, 1)))...)
		p.results = append(p.results, make([]shapeResult, len(p.Recipes)-from)...)
	}
	return from
}

// work proves the shape of a number.
func (p *proof) work(b *bench, k int) (err error) {
	if int64(k) > p.first.Load() || p.timeOuts.Load() >= maxTimeOuts || p.opens.Load() >= maxOpen {
		return nil
	}
	// Once there can be no proof, the rest is only a search for a counterexample.
	most := shapesSearched
	if p.model.set.Wave.Mask != mir.NoReg {
		most /= laneCost
	}
	if (p.Incomplete != "" || p.opens.Load() > 0) && k%(len(p.Recipes)/most+1) != 0 {
		return nil
	}
	a := &shapeAttempt{bench: b, proof: p, recipe: p.Recipes[k], prover: *b.Prover}
	if p.timeOuts.Load() > 0 || p.Incomplete != "" {
		a.prover.Limit /= 10
	}
	if a.Shape, err = p.reader.Make(a.recipe); err != nil {
		return err
	}
	isNewKind := !slices.ContainsFunc(p.Recipes[:k], func(r shape.Recipe) bool { return r.Opcodes == a.recipe.Opcodes && r.Bits == a.recipe.Bits })
	err = a.decide(isNewKind && (k < maxCrossed || k%(len(p.Recipes)/maxCrossed+1) == 0) || p.Checked == 0 && !p.hasFired.Load())
	if a.tried = true; a.reason != "" {
		p.opens.Add(1)
		if a.recipe.Bits > 0 {
			a.reason += fmt.Sprintf(" (at %d bits)", a.recipe.Bits)
		}
	}
	for first := p.first.Load(); a.refutation != nil && int64(k) < first && !p.first.CompareAndSwap(first, int64(k)); {
		first = p.first.Load()
	}
	p.results[k] = a.shapeResult
	return err
}

// conclude adds to the finding.
func (p *proof) conclude() {
	var proved []shape.Recipe
	meets, why := false, p.Incomplete
	for k, r := range p.results {
		if r.refutation != nil {
			p.Refutation = r.refutation
			return
		} else if r.tried && r.reason == "" && r.meets {
			proved = append(proved, p.Recipes[k])
		}
		meets, why = meets || r.meets, cmp.Or(why, r.reason)
	}
	switch hasFired := p.Checked+p.NotChecked > 0 || p.hasFired.Load() || p.firedOnAny; {
	case why != "":
		p.Unproved = why
	case !meets && !hasFired:
		p.Unproved, p.Reason = Unmeetable, Unmeetable
	case !meets:
		p.Unproved = "it fires on code of a kind that proofs do not make"
	case !hasFired:
		p.Unproved, p.Reason = "the engine refused it wherever it was tried", "the engine refused it wherever it was tried"
	default:
		p.Proved, p.Scope = true, shape.Scope(proved)
	}
}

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
		return a.buildsInvalid(witness)
	}
	for range maxRetries {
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
			a.reason = o.Reason
			return nil
		case o.Verdict == prove.Proved && a.reason == "" && cross && answer == smt.Some:
			return a.cross(witness)
		case o.Verdict == prove.Proved:
			return nil
		}
		if settled, err := a.confirm(o); settled || err != nil {
			return err
		}
		other := a.False
		for _, v := range smt.Variables(a.Open()...) {
			other = a.Or(other, a.Not(a.Equal(v, a.constants(o.Model)(v))))
		}
		a.Given = append(a.Given, other)
	}
	return nil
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
	for _, from := range []string{before, modelled} {
		r, err := a.compare(a.subject(from, false), after, a.testing(instanceEffort))
		if err != nil || r.Verdict == execute.Refuted && from == before {
			outcome, _ := a.judge(a.subject(before, true), after, 1, a.testing(instanceEffort))
			a.refutation = &Refutation{a.subject(before, false), outcome}
			return err
		} else if r.Verdict == execute.Refuted && strings.Count(after, "\n") == strings.Count(modelled, "\n") {
			a.reason = "the engine builds other code than the proof took it to"
		}
	}
	return nil
}

// buildsInvalid refutes the rule if the engine lets it build a generic instruction with types that it cannot have.
func (a *shapeAttempt) buildsInvalid(witness smt.Model) error {
	before, _ := a.Instance(a.constants(witness), shape.Quiet)
	after, firings, err := a.rewrite(a.subject(before, true), 1, true)
	if err != nil || len(firings) == 0 {
		if a.meets = false; a.Guessed != "" {
			a.reason = "it relies on " + a.Guessed + ", which has no term"
		}
		return nil
	}
	f, err := instance.Parse(after, a.recipe.CPU.Target)
	if err != nil {
		return err
	}
	pair, err := program.NewPair(a.proof.model.set, a.recipe.CPU.Subtarget, f, f)
	if err != nil {
		return err
	}
	if a.reason = "it may build an instruction that is not valid"; pair.Versions[0].Misshapen() != nil {
		e := &execute.Counterexample{What: f.InstrString(pair.Versions[0].Misshapen()), Lane: -1, Before: "valid MIR", After: "invalid"}
		a.refutation = &Refutation{a.subject(before, false), Outcome{Result: execute.Result{Verdict: execute.Refuted, Counterexample: e}, Culprit: firings[0]}}
	}
	return nil
}

// proveInstance proves a rewritten function for all its inputs. A refutation is traced to one firing.
func (b *bench) proveInstance(prover *prove.Prover, s Subject, after string, limit int) (prove.Outcome, Outcome, error) {
	problem := &symbolic.Problem{Builder: smt.NewBuilder()}
	var err error
	if problem.Before, problem.After, err = parseBoth(s, after); err != nil {
		return prove.Outcome{Reason: err.Error()}, Outcome{}, nil
	} else if err = problem.Prepare(b.modelOf(s.CPU.Target).set, s.CPU); err != nil {
		return prove.Outcome{}, Outcome{}, err
	}
	o, err := prover.Decide(problem, func(_ smt.Model, inputs execute.Given) (execute.Result, error) {
		return b.compare(s, after, replaying(inputs))
	})
	if err != nil {
		return o, Outcome{}, fmt.Errorf("%w\n%s%s", err, s.Text, after)
	} else if o.Verdict != prove.Refuted {
		return o, Outcome{}, nil
	}
	outcome, err := b.judge(s, after, limit, replaying(o.Inputs))
	return o, outcome, err
}
