package verify

import (
	"cmp"
	"fmt"
	"strings"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/prove"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/internal/window"
	"github.com/rewrite/rewrite/targets/mir"
)

// windowDepths are how far definitions are followed from a firing, in one attempt after another. Most need few.
var windowDepths = []int{1, 3, 12}

// maxWholeWork bounds the instructions, times the lanes, of a function that is proved whole.
const maxWholeWork = 30_000

// proveFunction adds to the outcome of a function that testing has not refuted. It proves each firing
// on the code around it, whatever that code's sources hold. If that fails, it tries the function whole.
func (b *bench) proveFunction(s Subject, after string, limit int, o *Outcome) error {
	versions := []string{s.Text}
	b.onCommit = func(f *mir.Function) {
		if text := string(f.AppendText(nil)); f.Changed() && text != versions[len(versions)-1] {
			versions = append(versions, text)
		}
	}
	_, _, err := b.rewrite(s, limit, false)
	if b.onCommit = nil; err != nil || versions[len(versions)-1] != after {
		versions = []string{s.Text, after}
	}
	firings, err := b.proveFirings(s, versions)
	if err != nil {
		return err
	}
	var doubt string
	for k, firing := range firings {
		if firing.Verdict == prove.Refuted {
			doubt = cmp.Or(doubt, fmt.Sprintf("firing %d is wrong for some values of its sources, which may not occur here:\n%v", k+1, firing.Result.Counterexample))
			firing.Reason = "it relies on the code around it"
		}
		if firing.Verdict != prove.Proved {
			o.Unproved = cmp.Or(o.Unproved, fmt.Sprintf("firing %d: %s", k+1, firing.Reason))
		}
	}
	if o.Unproved != "" {
		if err := b.run([]task{func(b *bench) error { return b.proveWhole(s, after, limit, o) }}); err != nil {
			return err
		}
	}
	if o.Proved = o.Unproved == "" && o.Verdict != execute.Refuted; !o.Proved && doubt != "" && o.Verdict != execute.Refuted {
		o.Verdict, o.Reason = execute.NotChecked, doubt
	}
	return nil
}

// proveFirings proves the step from each version to the next.
func (v *Verifier) proveFirings(s Subject, versions []string) ([]prove.Outcome, error) {
	outcomes, tasks := make([]prove.Outcome, len(versions)-1), []task{}
	var hasTimedOut atomic.Bool
	for k := range outcomes {
		tasks = append(tasks, func(b *bench) (err error) {
			o, prover := &outcomes[k], *b.Prover
			if hasTimedOut.Load() {
				prover.Limit /= 10 // the rest is only a search for a counterexample
			}
			for _, depth := range windowDepths {
				if *o, err = b.proveWindow(&prover, s, versions[k], versions[k+1], depth); err != nil || o.Verdict == prove.Proved || o.TimedOut {
					break
				}
			}
			hasTimedOut.CompareAndSwap(false, o.TimedOut)
			return err
		})
	}
	return outcomes, v.run(tasks)
}

func (b *bench) proveWhole(s Subject, after string, limit int, o *Outcome) error {
	if lanes, err := b.modelOf(s.CPU.Target).set.Lanes(s.CPU); err != nil || strings.Count(body(s.Text), "\n")*lanes > maxWholeWork {
		return err
	}
	switch whole, refutation, err := b.proveInstance(b.Prover, s, after, limit); {
	case err != nil:
		return err
	case whole.Verdict == prove.Refuted:
		*o = refutation
	case whole.Verdict == prove.Proved && whole.Bounded:
		o.Unproved = fmt.Sprintf("it is proved only for up to %d rounds of a loop", symbolic.Rounds)
	case whole.Verdict == prove.Proved:
		o.Unproved = ""
	}
	return nil
}

func (b *bench) proveWindow(prover *prove.Prover, s Subject, before, after string, depth int) (prove.Outcome, error) {
	set := b.modelOf(s.CPU.Target).set
	s.Text = before
	original, rewritten, err := parseBoth(s, after)
	if err != nil {
		return prove.Outcome{Reason: err.Error()}, nil
	}
	bodies, err := window.Cut(set, s.CPU, original, rewritten, depth)
	if err != nil {
		return prove.Outcome{Reason: err.Error()}, nil
	}
	s.Text, after, s.Module = instance.Document("", bodies[0]), instance.Document("", bodies[1]), nil
	return b.decideOn(prover, s, after)
}

// decideOn puts a function and its rewritten form to a prover.
func (b *bench) decideOn(prover *prove.Prover, s Subject, after string) (o prove.Outcome, err error) {
	problem := &symbolic.Problem{Builder: smt.NewBuilder()}
	if problem.Before, problem.After, err = parseBoth(s, after); err != nil {
		return prove.Outcome{Reason: err.Error()}, nil
	} else if err = problem.Prepare(b.modelOf(s.CPU.Target).set, s.CPU); err != nil {
		return o, err
	}
	o, err = prover.Decide(problem, func(_ smt.Model, inputs execute.Given) (execute.Result, error) {
		return b.compare(s, after, replaying(inputs))
	})
	if err != nil {
		err = fmt.Errorf("%w\n%s%s", err, s.Text, after)
	}
	return o, err
}

// proveInstance proves a rewritten function for all its inputs. A refutation is traced to one firing.
func (b *bench) proveInstance(prover *prove.Prover, s Subject, after string, limit int) (o prove.Outcome, refutation Outcome, err error) {
	if o, err = b.decideOn(prover, s, after); err == nil && o.Verdict == prove.Refuted {
		refutation, err = b.judge(s, after, limit, replaying(o.Inputs))
	}
	return o, refutation, err
}
