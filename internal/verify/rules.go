package verify

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/instance"
)

// Test is a function of a rule file's test.
type Test struct {
	Subject
	*dsl.Test
}

// Job is the verification of some rules of a program.
type Job struct {
	Program *dsl.Program
	Rules   []*dsl.Case
	Tests   []Test
	Engine  Engine // with every option at its default
	// Effort scales the number of instances; 1 is the default.
	Effort float64
}

// Finding is the verdict on one rule.
type Finding struct {
	Rule *dsl.Case
	// Checked counts the instances on which it fired and nothing differed, and
	// Exhaustive those of them that ran on every input.
	Checked, Exhaustive int
	// NotChecked counts those that could not be judged, other than for having no defined result.
	// Reason is that of the first.
	NotChecked int
	Reason     string
	Refutation *Refutation

	// Proved says that the rule holds within a Scope. If a prover could not show that, Unproved says why.
	Proved          bool
	Scope, Unproved string
	// Of the instances of such a rule, so many hold for every input, so many up to a bound on their
	// loops, and so many stay open. WhyOpen is the reason of the first of those.
	ProvedInstances, Bounded, OpenInstances int
	WhyOpen                                 string
}

// Refutation is an instance that a rule makes wrong.
type Refutation struct {
	Subject
	Outcome
}

func body(document string) string {
	_, text, _ := strings.Cut(document, "\nbody:")
	_, text, _ = strings.Cut(strings.TrimSuffix(strings.TrimSpace(text), "..."), "\n")
	return strings.TrimRight(text, " \n")
}

// Explanation gives the instance as a test that fails while the rule fires on it. Comments have the firing and the counterexample.
func (r *Refutation) Explanation() string {
	lines := []string{fmt.Sprintf("test %q {", r.Culprit.Rule.Name+" would be wrong here")}
	if flags := strings.TrimSpace(r.Flags); flags != "" {
		lines = append(lines, "  flags "+flags)
	}
	header, _, _ := strings.Cut(r.Text, "\nbody:")
	for line := range strings.SplitSeq(header, "\n") {
		if line != "" && line != "---" && !strings.HasPrefix(line, "name:") {
			lines = append(lines, fmt.Sprintf("  header %q", line))
		}
	}
	lines = append(lines, "  given")
	for line := range strings.SplitSeq(body(r.Text), "\n") {
		lines = append(lines, "  "+line)
	}
	lines = append(lines, "  expect unchanged")
	for line := range strings.SplitSeq(r.Outcome.Explanation(), "\n") {
		lines = append(lines, "  // "+line)
	}
	return strings.Join(append(lines, "}"), "\n")
}

// instanceEffort is for one of the many small functions on which a rule is tried. Each has few trials, so each gets other inputs.
func instanceEffort(text string) execute.Options {
	return execute.Options{Seed: formula.Hash(text), Trials: 16, MaxTrials: 40, ExhaustiveBits: 9}
}

// testEffort is for the functions that people wrote.
var testEffort = execute.Options{Trials: 48, MaxTrials: 200, ExhaustiveBits: 12}

// trial is a subject with what became of it.
type trial struct {
	Subject
	firings []Firing
	after   string
	outcome Outcome
}

func (t *trial) fired(rule *dsl.Case) bool {
	return slices.ContainsFunc(t.firings, func(f Firing) bool { return f.Rule == rule })
}

// maxFirings stops rules that never converge on an instance.
const maxFirings = 1000

// try rewrites a subject, and runs it if one of the rules fired.
func (b *bench) try(s Subject, rules []*dsl.Case, effort execute.Options) (t trial, err error) {
	t.Subject = s
	after, firings, err := b.rewrite(s, maxFirings, false)
	if t.firings = firings; err != nil || !slices.ContainsFunc(rules, t.fired) {
		return t, nil // an input that the rules refuse is no instance of them
	}
	err = b.decide(&t, after, effort)
	return t, err
}

func (b *bench) decide(t *trial, after string, effort execute.Options) (err error) {
	if t.after = after; after == t.Text {
		t.outcome.Reason = "it changes no instruction"
		return nil
	}
	t.outcome, err = b.judge(t.Subject, after, maxFirings, b.testing(effort))
	return err
}

// Rules verifies each rule of a job. A rule runs with the rest of its phase, on whose order it may rely.
func (v *Verifier) Rules(job Job) ([]Finding, error) {
	for _, rule := range job.Rules {
		if err := v.modelOf(rule.Pos.File.Target).err; err != nil {
			return nil, err
		}
	}
	job.Tests = slices.Concat(job.Tests, v.examples(job))
	tried := make([]trial, len(job.Tests))
	err := v.inParallel(len(tried), func(b *bench, k int) (err error) {
		tried[k], err = b.try(job.Tests[k].Subject, job.Rules, testEffort)
		return err
	})
	if err != nil {
		return nil, err
	}
	searches := make([]*search, len(job.Rules))
	err = v.inParallel(len(searches), func(b *bench, k int) error {
		searches[k] = b.newSearch(&job, job.Rules[k])
		return searches[k].run(tried)
	})
	if err == nil && v.Prover != nil {
		err = v.proveRules(searches)
	}
	if err != nil {
		return nil, err
	}
	findings := make([]Finding, len(searches))
	for k, s := range searches {
		findings[k] = s.Finding
		for _, other := range searches {
			// The search for one rule may have come upon a fault of another.
			findings[k].Refutation = cmp.Or(findings[k].Refutation, other.refutedOthers[s.Rule])
		}
	}
	return findings, nil
}

// cores is shared by all functions that are being verified, as a solver's time limit means little unless it has a core to itself.
var cores = make(chan struct{}, runtime.GOMAXPROCS(0))

// inParallel runs numbered pieces of work, which must not call it again.
func (v *Verifier) inParallel(count int, work func(b *bench, k int) error) error {
	var next atomic.Int64
	var group sync.WaitGroup
	errs := make([]error, count)
	for range min(runtime.GOMAXPROCS(0), count) {
		group.Go(func() {
			b := v.newBench()
			for k := int(next.Add(1)) - 1; k < count; k = int(next.Add(1)) - 1 {
				cores <- struct{}{}
				errs[k] = work(b, k)
				<-cores
			}
		})
	}
	group.Wait()
	return cmp.Or(errs...)
}

// examples gives the targets' example functions to each phase, under each setting of options that its tests use.
func (v *Verifier) examples(job Job) (tests []Test) {
	var phases []*dsl.Phase
	for _, rule := range job.Rules {
		if phase := rule.Part.Stage.Phase; !slices.Contains(phases, phase) {
			phases = append(phases, phase)
		}
	}
	for _, phase := range phases {
		examples := v.modelOf(phase.Target).set.Examples
		if len(examples.CPUs) == 0 {
			continue
		}
		setups := map[string]bool{}
		for _, like := range append([]*Setup{{Engine: job.Engine}}, job.setups(phase)...) {
			setup, err := newSetup(phase, examples.CPUs[0], like)
			if err != nil || setups[setup.Flags] {
				continue
			}
			setups[setup.Flags] = true
			for _, body := range examples.Functions {
				tests = append(tests, Test{Subject: Subject{Setup: setup, Text: instance.Document("", body)}})
			}
		}
	}
	return tests
}

// setups lists the different setups of a phase's tests.
func (job *Job) setups(phase *dsl.Phase) (setups []*Setup) {
	for _, t := range job.Tests {
		if slices.Contains(t.Phases, phase) && !slices.Contains(setups, t.Setup) {
			setups = append(setups, t.Setup)
		}
	}
	return setups
}

// newSetup runs one phase on a CPU, with the options of another setup.
func newSetup(phase *dsl.Phase, cpu string, like *Setup) (*Setup, error) {
	subtarget, err := phase.Target.Subtarget(cpu, "")
	var flags []string
	if cpu != "" {
		flags = append(flags, "-mcpu="+cpu)
	}
	words := strings.Fields(like.Flags)
	for k, word := range words {
		if strings.Contains(word, "-option") || k > 0 && strings.HasSuffix(words[k-1], "-option") {
			flags = append(flags, word)
		}
	}
	return &Setup{CPU: subtarget, Engine: like.Engine, Phases: []*dsl.Phase{phase}, Named: true, Flags: strings.Join(flags, " ")}, err
}
