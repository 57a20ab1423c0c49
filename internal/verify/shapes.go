package verify

import (
	"cmp"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/shape"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The size of a rule's proof.
const (
	shapesPerCPU   = 300 // at the default effort; with more, fewer types are tried
	leastEffort    = 0.3
	shapesSearched = 1200 // of a rule that cannot be proved
	laneCost       = 20   // how many times as long a shape takes with lanes
	maxRetries     = 4    // counterexamples of a shape on which the engine does not fire, if they come quickly
	maxTimeOuts    = 8    // after the first, the solver has a tenth of its time
	maxOpen        = 12   // shapes that stay undecided before the rest go untried
	maxCrossed     = 12   // shapes on which the engine's result is held against the reader's
)

// Unmeetable is why a rule that can never fire is not proved.
const Unmeetable = "no instruction can meet its pattern and guards, or what it builds is never valid"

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
