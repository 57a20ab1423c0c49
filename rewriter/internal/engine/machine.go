// Package engine applies the phases of a program to one machine function.
//
// A Machine sweeps over the function, and at each instruction has its runner try the
// rules that the automaton offers. The runner backtracks through a case's steps inside a
// transaction, which is committed only if the rule succeeds and the result is safe.
// The result is that of plain sweeps, each trying every rule at every instruction;
// the automaton and the worklist only skip attempts that must fail.
package engine

import (
	"fmt"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/code"
	"github.com/rewrite/rewrite/rewriter/internal/edit"
	"github.com/rewrite/rewrite/rewriter/internal/safety"
	"github.com/rewrite/rewrite/rewriter/internal/search"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/rewriter/internal/worklist"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Config is what all machines of a run share.
type Config struct {
	Options   map[*dsl.Const]dsl.Value
	Disabled  func(*dsl.Case) bool
	Lifting   matcher.Lifting
	Semantics *semantics.Library
	// PlainSweeps tries every instruction in every sweep, with no worklist and nothing remembered.
	PlainSweeps bool
	// Budget, if set, is the number of firings left. Only one machine at a time may use it.
	Budget *int

	Guards  bool // count each guard's outcomes
	Firings bool // record each firing with its reasons
	Traces  bool // and with its instructions
	// ExplainLine, if not 0, is the line of an instruction whose attempts are recorded.
	ExplainLine int32
}

// Counts is how often a case got how far.
type Counts struct {
	Matched int64 // its first match succeeded, or it has none
	Fired   int64 // it was part of a rewrite; for a function's case, it yielded
	Guards  []Outcomes
	// FactsOnly is how many of Fired did nothing but set facts.
	FactsOnly int64
}

// Outcomes says which values a guard has been seen to have.
type Outcomes struct{ True, False bool }

// Firing is one application of a rule.
type Firing struct {
	Rule    *dsl.Case
	Cases   []*dsl.Case // of the actions that it ran
	Line    int32
	Reasons []string
	Changes []string // lines that start with "-" or "+"
	// FactsOnly says that it set facts, and neither changed the code nor gave a warning.
	FactsOnly bool
}

// Diagnostic is a rule's warning, or the error that ends a run.
type Diagnostic struct {
	Line    int32
	Message string
}

func (d *Diagnostic) Error() string { return d.Message }

// Result is what happened to one function.
type Result struct {
	Firings  []Firing
	Warnings []Diagnostic
	Cycle    []*dsl.Case // the rules that kept firing, if a stage reached no fixpoint
	Attempts []Attempt   // that concern Config.ExplainLine
}

// Machine rewrites the functions of one subtarget, one at a time. It decides which phases
// and stages run, and leaves the attempts to its parts.
type Machine struct {
	*code.Code
	// Counts has the totals over all functions.
	Counts map[*dsl.Case]*Counts
	// Elapsed has the time of matching and rewriting.
	Elapsed map[*dsl.Phase]time.Duration

	config   *Config
	runner   *runner
	worklist *worklist.Worklist

	result   *Result
	parsed   bool
	mentions map[string]bool // by class, for the screen
}

// New returns a machine for a subtarget.
func New(config *Config, subtarget *targets.Subtarget) *Machine {
	m := &Machine{config: config, worklist: new(worklist.Worklist), Counts: map[*dsl.Case]*Counts{}, Elapsed: map[*dsl.Phase]time.Duration{}}
	m.Code = code.New(dsl.Context{Target: subtarget.Target, Subtarget: subtarget, Options: config.Options, Plain: config.PlainSweeps}, m.worklist)
	m.Semantics = config.Semantics
	t := transaction.New(m.Code, m.worklist)
	m.runner = &runner{
		Transaction: t,
		catalogue:   &catalogue{context: &m.Context, config: config, byCase: m.Counts, checked: map[*dsl.Definition]bool{}},
		editor:      &edit.Editor{Judge: &safety.Judge{Transaction: t}},
		searches:    search.New(t, search.Options{TriesAll: config.Lifting < matcher.Decided, CountsMatches: config.Guards, Explains: config.ExplainLine != 0}),
	}
	m.Host = &host{t, m.runner}
	return m
}

// Begin turns to a function, which need not be parsed. The Result fills as phases run.
func (m *Machine) Begin(fn *mir.Function, module *mir.Module) *Result {
	m.result, m.parsed, m.mentions, m.runner.explain = new(Result), false, nil, explainer{}
	m.Code.Begin(fn, module)
	m.worklist.Begin(fn)
	m.runner.ForgetWarnings()
	m.runner.editor.Begin()
	m.runner.searches.Begin()
	fn.Observe(func(e mir.Event) {
		if e.Kind == mir.Committed {
			m.mentions = nil
		}
	})
	return m.result
}

// guarded runs work, and turns a rule's Fault into an error that names the rule.
func (m *Machine) guarded(work func() error) (err error) {
	m.runner.refuel()
	fault := m.Catch(func() { err = work() })
	if fault == nil {
		return err
	}
	r := m.runner
	r.Abandon()
	if r.searches.Forget(); r.Rule == nil {
		return &Diagnostic{m.Fn.Line, fault.Message}
	}
	return &Diagnostic{r.Root.Line, fmt.Sprintf("rule %s (%v) failed at this instruction: %s", r.Rule.Name, r.Rule.Pos, fault.Message)}
}

// refuel allows an attempt steps in proportion to the function, which it may have to walk many times.
func (r *runner) refuel() { r.Fuel = 5_000_000 + 500*int(r.Fn.NumInstrs) }
