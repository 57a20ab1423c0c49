package rewriter

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/prove"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/internal/verify"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/targets/mir"
)

// Verifier checks rewrites by running code before and after them on seeded inputs.
// That is testing; after UseSolver it proves them too. It is safe for concurrent use.
type Verifier struct{ verifier verify.Verifier }

// NewVerifier returns a Verifier whose inputs follow from a seed. The files add to the shipped semantics of opcodes.
func NewVerifier(seed uint64, semanticsFiles ...string) (*Verifier, error) {
	library, err := semantics.ReadLibrary(semanticsFiles...)
	if err != nil {
		return nil, err
	}
	return &Verifier{verify.Verifier{Seed: seed, Semantics: library}}, nil
}

// SolverOptions adjust UseSolver.
type SolverOptions struct {
	// Command starts a program that reads SMT-LIB from its standard input. "" is z3.
	Command string
	// Limit is the time for each query; 0 means DefaultLimit.
	Limit time.Duration
	// Progress, if set, hears from any goroutine of proofs that are done, and of those that are added to the work.
	Progress func(done, added int)
}

// DefaultLimit is the time that a solver has for a query.
const DefaultLimit = 4 * time.Second

// UseSolver has v prove, with an SMT solver, what its tests do not refute. Call it before
// any other use of v, and call stop after the last, to end the solver's processes.
func (v *Verifier) UseSolver(options SolverOptions) (stop func(), _ error) {
	solver, err := smt.NewSolver(options.Command)
	if err != nil {
		return nil, err
	}
	v.verifier.Prover, v.verifier.Progress = &prove.Prover{Solver: solver, Limit: cmp.Or(options.Limit, DefaultLimit)}, options.Progress
	return solver.Close, nil
}

// Verdict is what a Verifier found.
type Verdict int

// The verdicts. NotChecked is no pass.
const (
	NotChecked = Verdict(execute.NotChecked)
	Checked    = Verdict(execute.Checked)
	Refuted    = Verdict(execute.Refuted)
	Proved     = Refuted + 1 // only after UseSolver
)

// ErrRefuted is the error of a Rewrite in which the Verifier refuted a function.
var ErrRefuted = errors.New("a rewritten function behaves differently")

// FunctionVerdict is the verdict on one changed function.
type FunctionVerdict struct {
	File     string
	Line     int // of the function, or of the instruction at which Rule fired
	Function string
	Verdict  Verdict
	Rule     string // whose firing first made a Refuted function differ
	// Explanation is the counterexample, in several lines, or why the function was not checked.
	Explanation string
	// Unproved says why a solver has not proved it.
	Unproved string
}

// engineOf lets the verifier apply rules as config says.
func engineOf(config *engine.Config) verify.Engine {
	return func(s *verify.Setup, traces bool) verify.Rewriter {
		own := *config
		own.Budget, own.Firings, own.Traces, own.Guards, own.ExplainLine = new(int), true, traces, false, 0
		if s.Only != nil {
			own.Disabled = func(c *dsl.Case) bool { return c != s.Only && c.Part.Stage != nil }
		}
		m := engine.New(&own, s.CPU)
		m.Triple = s.Triple
		return func(f *mir.Function, module *mir.Module, limit int) (firings []verify.Firing, _ error) {
			result := m.Begin(f, module)
			*own.Budget = limit
			for _, phase := range s.Phases {
				if err := m.Run(phase, s.Named); err != nil {
					return nil, err
				}
			}
			for _, fired := range result.Firings {
				firings = append(firings, verify.Firing{Rule: fired.Rule, Cases: fired.Cases, Line: fired.Line, Changes: fired.Changes})
			}
			return firings, nil
		}
	}
}

// verify checks the function that the worker has just changed, with at most limit firings.
func (w *worker) verify(b *batch, document *mir.Document, fn *mir.Function, s *setup, limit int) error {
	setup := &verify.Setup{Triple: s.triple, CPU: s.machine.Subtarget, Engine: engineOf(w.config), Phases: s.phases, Named: w.named()}
	subject := verify.Subject{Setup: setup, Text: document.Text, Module: document.Module}
	o, err := w.options.Verifier.verifier.Function(subject, string(fn.AppendText(nil)), limit)
	if err != nil {
		return err
	}
	v := FunctionVerdict{File: document.File, Line: int(document.Line), Function: strings.Clone(fn.Name), Verdict: Verdict(o.Verdict), Explanation: o.Explanation()}
	if v.Unproved = o.Unproved; o.Proved {
		v.Verdict, v.Explanation = Proved, ""
	}
	if o.Culprit.Rule != nil {
		v.Rule, v.Line = o.Culprit.Rule.Name, v.Line+int(o.Culprit.Line)-1
	}
	b.events = append(b.events, func() {
		if w.refuted = w.refuted || v.Verdict == Refuted; w.options.OnVerdict != nil {
			w.options.OnVerdict(v)
		}
	})
	return nil
}

// RuleVerdict is the verdict on one rule.
type RuleVerdict struct {
	Rule *dsl.Case
	// Verdict is Checked only if most instances were.
	Verdict Verdict
	// Checked counts the functions on which the rule fired and nothing differed,
	// Exhaustive those of them that ran on every input, and NotChecked those that lacked semantics.
	Checked, Exhaustive, NotChecked int
	// Explanation is the counterexample, in several lines, or why some or all functions were not checked.
	Explanation string

	// Scope says which types, registers and CPUs a Proved rule holds for, and Unproved why a solver has not proved it.
	Scope, Unproved string
	// Of the functions that the solver then took one by one, so many hold for every input, so many for
	// up to LoopRounds rounds of their loops, and so many stay open. WhyOpen is the reason of the first of those.
	ProvedInstances, BoundedInstances, OpenInstances int
	WhyOpen                                          string
}

// Unmeetable is what RuleVerdict.Unproved says of a rule that can never fire.
const Unmeetable = verify.Unmeetable

// LoopRounds is how often a proof of a function goes round a loop.
const LoopRounds = symbolic.Rounds

// VerifyOptions adjust Verify. The zero value takes every rule of the user's files.
type VerifyOptions struct {
	// WithBuiltin takes the rules of the embedded packs too.
	WithBuiltin bool
	// Select, if set, picks the rules to verify.
	Select func(rule *dsl.Case) bool
	// Effort scales the number of generated instances; 0 means 1.
	Effort float64
}

// Verify checks each rule on the tests where it fires, and on instances that it
// generates from the rule's patterns and guards and from those tests.
func (r *Rules) Verify(v *Verifier, options VerifyOptions) ([]RuleVerdict, error) {
	tests, err := r.Tests(options.WithBuiltin)
	if err != nil {
		return nil, err
	}
	config, err := r.configure(&Options{Verifier: v})
	if err != nil {
		return nil, err
	}
	job := verify.Job{Program: r.program, Engine: engineOf(config), Effort: cmp.Or(max(options.Effort, 0), 1)}
	for _, part := range r.program.Parts {
		if part.Stage != nil && (options.WithBuiltin || !part.Pos.File.Embedded) {
			job.Rules = append(job.Rules, part.Cases()...)
		}
	}
	job.Rules = slices.DeleteFunc(job.Rules, func(rule *dsl.Case) bool { return options.Select != nil && !options.Select(rule) })
	setups := map[string]*verify.Setup{}
	for _, t := range tests {
		if !slices.ContainsFunc(job.Rules, func(rule *dsl.Case) bool { return t.Phase == nil || rule.Part.Stage.Phase == t.Phase }) {
			continue
		}
		subjects, err := r.subjects(t, v, setups)
		if err != nil && len(t.Errors) == 0 {
			return nil, t.Pos.Error(fmt.Sprintf("this test cannot run: %v", err))
		}
		for _, s := range subjects {
			job.Tests = append(job.Tests, verify.Test{Subject: s, Test: t})
		}
	}
	findings, err := v.verifier.Rules(job)
	verdicts := make([]RuleVerdict, len(findings))
	for k, f := range findings {
		verdicts[k] = RuleVerdict{Rule: f.Rule, Checked: f.Checked, Exhaustive: f.Exhaustive, NotChecked: f.NotChecked, Explanation: f.Reason,
			Scope: f.Scope, Unproved: f.Unproved, ProvedInstances: f.ProvedInstances, BoundedInstances: f.Bounded, OpenInstances: f.OpenInstances, WhyOpen: f.WhyOpen}
		if f.Refutation != nil {
			verdicts[k].Verdict, verdicts[k].Explanation = Refuted, f.Refutation.Explanation()
		} else if f.Proved {
			verdicts[k].Verdict = Proved
		} else if f.Checked > f.NotChecked {
			verdicts[k].Verdict = Checked
		}
	}
	return verdicts, err
}

// subjects gives the functions of a test. Equal setups are shared through known.
func (r *Rules) subjects(t *dsl.Test, v *Verifier, known map[string]*verify.Setup) (subjects []verify.Subject, _ error) {
	run, err := r.testRun(t, Options{Verifier: v})
	if err != nil {
		return nil, err
	}
	name, text, err := testInput(t, &t.Given)
	if err != nil {
		return nil, err
	}
	w, reader := newWorker(run), mir.NewReader(name, strings.NewReader(strings.TrimLeft(text, "\n")))
	for document, err := range reader.Functions() {
		if err != nil {
			return nil, err
		}
		fn, err := document.Function()
		if err != nil {
			return nil, err
		}
		s, err := w.setup(document, fn)
		if err != nil {
			return nil, err
		}
		flags := strings.Join(t.Flags, " ")
		key := fmt.Sprintf("%s %s %p %p", flags, s.triple, s.machine.Subtarget, t.Phase)
		if known[key] == nil {
			known[key] = &verify.Setup{Triple: s.triple, CPU: s.machine.Subtarget, Engine: engineOf(run.config), Phases: s.phases, Named: w.named(), Flags: flags}
		}
		subjects = append(subjects, verify.Subject{Setup: known[key], Text: document.Text, Module: document.Module})
	}
	return subjects, nil
}
