package verify

import (
	"cmp"
	"slices"
	"sync/atomic"

	"github.com/rewrite/rewrite/internal/prove"
	"github.com/rewrite/rewrite/internal/shape"
)

// task is one piece of work for a solver.
type task func(b *bench) error

func (v *Verifier) run(tasks []task) error {
	v.progress(0, len(tasks))
	return v.inParallel(len(tasks), func(b *bench, k int) error {
		defer v.progress(1, 0)
		return tasks[k](b)
	})
}

func (v *Verifier) progress(done, added int) {
	if v.Progress != nil {
		v.Progress(done, added)
	}
}

// proveRules tries to prove each rule that its search has not refuted. Where that fails it proves the instances.
func (v *Verifier) proveRules(searches []*search) error {
	searches = slices.DeleteFunc(slices.Clone(searches), func(s *search) bool { return s.Refutation != nil })
	proofs := make([]*proof, len(searches))
	from := make([]int, len(searches))
	for _, prepare := range []func(k int){func(k int) { proofs[k] = searches[k].newProof() }, func(k int) { from[k] = proofs[k].widen() }} {
		_ = v.inParallel(len(searches), func(_ *bench, k int) error { prepare(k); return nil }) // which cannot fail
		var tasks []task
		for k, p := range proofs {
			for at := from[k]; at < len(p.Recipes); at++ {
				tasks = append(tasks, func(b *bench) error { return p.work(b, at) })
			}
		}
		if err := v.run(tasks); err != nil {
			return err
		}
	}
	var tasks []task
	for _, p := range proofs {
		if p.conclude(); !p.Proved && p.Refutation == nil {
			tasks = append(tasks, p.instanceTasks()...)
		}
	}
	err := v.run(tasks)
	for _, s := range searches {
		s.countProved()
	}
	return err
}

// sample is a function on which a rule fired and testing found nothing, with what the solver made of it.
type sample struct {
	Subject
	after   string
	isFirst bool // of its kind
	proof   prove.Outcome
	outcome Outcome
}

// provedInstances is how many generated ones are proved at the default effort, beside a rule's tests.
const provedInstances = 60

func (s *search) instanceTasks() (tasks []task) {
	generated := s.samples[s.tested:]
	slices.SortStableFunc(generated, func(a, b sample) int {
		return map[bool]int{true: 1}[b.isFirst] - map[bool]int{true: 1}[a.isFirst]
	})
	s.samples = s.samples[:s.tested+min(len(generated), int(provedInstances*s.job.Effort))]
	var timeOuts atomic.Int64
	for k := range s.samples {
		tasks = append(tasks, func(b *bench) (err error) {
			t, prover := &s.samples[k], prove.Prover{Solver: b.Prover.Solver, Limit: b.Prover.Limit / 4}
			if timeOuts.Load() >= maxSlowInstances {
				t.proof = prove.Outcome{Reason: "the solver was too slow on others"}
			} else if t.proof, t.outcome, err = b.proveInstance(&prover, t.Subject, t.after, maxFirings); t.proof.TimedOut {
				timeOuts.Add(1)
			}
			return err
		})
	}
	return tasks
}

// maxSlowInstances is how many of a rule's may time out, in a quarter of the usual time, before the rest go untried.
const maxSlowInstances = 4

func (s *search) countProved() {
	for _, t := range s.samples {
		switch {
		case t.proof.Verdict == prove.Proved && t.proof.Bounded:
			s.Bounded++
		case t.proof.Verdict == prove.Proved:
			s.ProvedInstances++
		case t.proof.Verdict == prove.Refuted && t.outcome.Culprit.Rule == s.Rule:
			s.Refutation = cmp.Or(s.Refutation, &Refutation{t.Subject, t.outcome})
		case t.proof.Verdict == prove.Refuted:
			s.refutedOthers[t.outcome.Culprit.Rule] = cmp.Or(s.refutedOthers[t.outcome.Culprit.Rule], &Refutation{t.Subject, t.outcome})
		case t.proof.Reason != "":
			s.OpenInstances, s.WhyOpen = s.OpenInstances+1, cmp.Or(s.WhyOpen, t.proof.Reason)
		}
	}
}

// setupFor runs the rule's phase on a CPU, or the rule alone.
func (s *search) setupFor(cpu *shape.CPU, alone bool) *Setup {
	type key struct {
		cpu   *shape.CPU
		alone bool
	}
	known, ok := s.shapeSetups.Load(key{cpu, alone})
	if !ok {
		setup, _ := newSetup(s.Rule.Part.Stage.Phase, cpu.CPU, &Setup{Engine: s.job.Engine}) // the CPU is one of the target's
		if setup.CPU = cpu.Subtarget; cpu.Attributes != "" {
			setup.Flags += " -mattr=" + cpu.Attributes
		}
		if alone {
			setup.Only = s.Rule
		}
		known, _ = s.shapeSetups.LoadOrStore(key{cpu, alone}, setup)
	}
	return known.(*Setup)
}
