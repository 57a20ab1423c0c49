// Package verify checks rewrites: one function as the engine changed it, or each
// rule. It runs the code before and after on seeded inputs, which is testing. Given
// a prover, it goes on to prove what testing has not refuted. Every refutation is
// code that the engine itself rewrote, and is traced to one firing by bisection.
//
// The package does not rewrite anything itself: its caller supplies an Engine.
package verify

import (
	"cmp"
	"errors"
	"fmt"
	"sort"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/prove"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Verifier holds the semantics of each target, read on first use. It is safe for concurrent use.
type Verifier struct {
	Seed      uint64
	Semantics *semantics.Library
	Prover    *prove.Prover // may be nil
	// Progress, if set, hears of proofs that are done and of those that are added to the work.
	Progress func(done, added int)

	lock  sync.Mutex
	known map[*targets.Target]*targetModel
}

// targetModel is what there is to know about running one target's code.
type targetModel struct {
	set       *semantics.Set
	err       error
	catalogue func() *instance.Catalogue
}

func (v *Verifier) modelOf(target *targets.Target) *targetModel {
	v.lock.Lock()
	defer v.lock.Unlock()
	if v.known[target] == nil {
		k := new(targetModel)
		k.set, k.err = v.Semantics.Of(target)
		k.catalogue = sync.OnceValue(func() *instance.Catalogue { return instance.NewCatalogue(k.set) })
		if v.known == nil {
			v.known = map[*targets.Target]*targetModel{}
		}
		v.known[target] = k
	}
	return v.known[target]
}

// Engine applies rules with one setting of their options. It returns the Rewriter
// of a setup, whose firings list their changes if traces is set.
type Engine func(s *Setup, traces bool) Rewriter

// Rewriter changes a function in place, by at most limit firings. One goroutine
// uses it, and drops it after an error.
type Rewriter func(f *mir.Function, module *mir.Module, limit int) ([]Firing, error)

// Firing is one application of a rule.
type Firing struct {
	Rule    *dsl.Case
	Cases   []*dsl.Case // of the actions that it ran
	Line    int32
	Changes []string // lines that start with "-" or "+"
}

// Setup is what is run on a function, and how.
type Setup struct {
	Triple string
	CPU    *targets.Subtarget
	Engine Engine
	Phases []*dsl.Phase
	Named  bool      // the user asked for the phases by name
	Only   *dsl.Case // if set, no other rule fires
	Flags  string    // that give this setup on the command line
}

// Subject is a function to rewrite.
type Subject struct {
	*Setup
	Text   string // its document
	Module *mir.Module
}

// Outcome is the verdict on one rewritten function.
type Outcome struct {
	execute.Result
	// Culprit is the first firing after which a refuted function differs, and Step its number from 1.
	Culprit Firing
	Step    int
	// Proved says that it holds for every input. If a prover could not show that, Unproved says why.
	Proved   bool
	Unproved string
}

// Explanation gives the firing and the counterexample of a refutation, or why nothing was checked.
func (o *Outcome) Explanation() string {
	if o.Verdict != execute.Refuted {
		return o.Reason
	}
	var text strings.Builder
	for _, c := range o.Culprit.Cases {
		if c.Part.Definition.Keyword == "action" {
			fmt.Fprintf(&text, "by %s\n", c.Name)
		}
	}
	return text.String() + strings.Join(append(o.Culprit.Changes, o.Counterexample.String()), "\n")
}

// functionEffort is for real functions, whose changed code can be hard to reach.
var functionEffort = execute.Options{Trials: 24, MaxTrials: 200}

// Function compares a subject with what at most limit firings made of it.
func (v *Verifier) Function(s Subject, after string, limit int) (Outcome, error) {
	b := v.newBench()
	o, err := b.judge(s, after, limit, b.testing(functionEffort))
	if err == nil && v.Prover != nil && o.Verdict != execute.Refuted {
		err = b.proveFunction(s, after, limit, &o)
	}
	return o, err
}

// bench rewrites and runs functions on one goroutine.
type bench struct {
	*Verifier
	rewriters map[rewriterKey]Rewriter
	onCommit  func(*mir.Function) // if set, it sees the function after each firing
}

type rewriterKey struct {
	setup  *Setup
	traces bool
}

func (v *Verifier) newBench() *bench {
	return &bench{Verifier: v, rewriters: map[rewriterKey]Rewriter{}}
}

// rewrite gives a subject's text after at most limit firings.
func (b *bench) rewrite(s Subject, limit int, traces bool) (string, []Firing, error) {
	key := rewriterKey{s.Setup, traces}
	if b.rewriters[key] == nil {
		b.rewriters[key] = s.Engine(s.Setup, traces)
	}
	f, module, err := instance.Read(s.Text)
	if err != nil {
		return "", nil, err
	}
	if b.onCommit != nil {
		f.Observe(func(e mir.Event) {
			if e.Kind == mir.Committed {
				b.onCommit(f)
			}
		})
	}
	firings, err := b.rewriters[key](f, cmp.Or(s.Module, module), limit)
	if err != nil {
		delete(b.rewriters, key)
		return "", nil, err
	}
	if !f.Changed() {
		return s.Text, firings, nil
	}
	return string(f.AppendText(nil)), firings, nil
}

// method is a way to look for a difference.
type method func(*program.Pair) execute.Result

func (b *bench) testing(effort execute.Options) method {
	effort.Seed += b.Seed
	return func(p *program.Pair) execute.Result { return execute.Compare(p, effort) }
}

func replaying(inputs execute.Given) method {
	return func(p *program.Pair) execute.Result { return execute.Replay(p, inputs) }
}

func parseBoth(s Subject, after string) (original, rewritten *mir.Function, err error) {
	if original, err = instance.Parse(s.Text, s.CPU.Target); err != nil {
		return nil, nil, err
	} else if rewritten, err = instance.Parse(after, s.CPU.Target); err != nil {
		return original, nil, fmt.Errorf("the result cannot be read back: %w", err)
	}
	original.Module = cmp.Or(s.Module, original.Module)
	rewritten.Module = original.Module
	return original, rewritten, nil
}

func (b *bench) compare(s Subject, after string, look method) (execute.Result, error) {
	k := b.modelOf(s.CPU.Target)
	original, rewritten, err := parseBoth(s, after)
	if k.err != nil || original == nil {
		return execute.Result{}, errors.Join(k.err, err)
	} else if err != nil {
		return execute.Result{Reason: err.Error()}, nil
	}
	pair, err := program.NewPair(k.set, s.CPU, original, rewritten)
	if err != nil {
		return execute.Result{}, err
	}
	return look(pair), nil
}

// judge compares a subject with what at most limit firings made of it, and traces a difference to one of them.
func (b *bench) judge(s Subject, after string, limit int, look method) (o Outcome, err error) {
	if o.Result, err = b.compare(s, after, look); err != nil || o.Verdict != execute.Refuted {
		return o, err
	}
	_, firings, err := b.rewrite(s, limit, true)
	if err != nil || len(firings) == 0 {
		return o, err
	}
	first := sort.Search(len(firings)-1, func(last int) bool {
		partial, _, err := b.rewrite(s, last+1, false)
		if err != nil {
			return false
		}
		r, _ := b.compare(s, partial, look)
		if r.Verdict == execute.Refuted {
			o.Result = r
		}
		return r.Verdict == execute.Refuted
	})
	o.Culprit, o.Step = firings[first], first+1
	return o, nil
}
