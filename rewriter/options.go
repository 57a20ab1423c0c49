package rewriter

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
)

// Options adjust a run. The zero Options run the phases that suit each function,
// on the target and CPU that the file names.
type Options struct {
	Triple, CPU, Features string // as llc's -mtriple, -mcpu and -mattr

	// Phases are the only ones to run, in this order. "none" alone reads and prints.
	Phases []string
	// Values sets the options that rule files declare.
	Values map[string]string
	// Disable names rules and cases to skip, each by name or glob.
	Disable []string
	// Limit, if set, stops rewriting after that many firings.
	Limit *int

	StripComments bool
	// Threads is the number of functions that are rewritten at once; 0 means one per core.
	Threads int
	// Interpret tries every rule at every instruction in every sweep, with no automaton, no worklist
	// and nothing remembered. The output is the same; it is there to measure and test them.
	Interpret bool
	// Guards has the Report say which values each guard was seen to have.
	Guards bool

	// Semantics names YAML files that add to the shipped semantics of opcodes, from which known and demanded
	// bits follow. Without any, those of the Verifier count.
	Semantics []string
	// Verifier, if set, runs each changed function before and after. Rewrite ends with ErrRefuted if one differs.
	Verifier *Verifier

	// The callbacks are called one at a time, in the order of the input.
	OnFiring  func(Firing)
	OnWarning func(*Error)
	OnVerdict func(FunctionVerdict)
	// Trace fills Firing.Changes.
	Trace bool
}

// Firing is one application of a rule.
type Firing struct {
	File     string
	Line     int
	Function string
	Rule     string
	Cases    []string // of the actions that it ran
	Reasons  []string // from "because"; failing those, the first sentence of the rule's comment
	Changes  []string // the instructions that went, after "- ", and those that came, after "+ "
	// FactsOnly says that it set facts, and neither changed the code nor gave a warning.
	FactsOnly bool
}

// Report sums up a run.
type Report struct {
	Functions, Changed int
	// Triple is one that functions were rewritten for: the options', the file's, or else that of the rules' target.
	Triple string
	// Cases has an entry for each rule and case that the run had to load.
	Cases map[*dsl.Case]*Counts
	// Elapsed has, by phase, the time of matching and rewriting on all threads, without reading and printing.
	Elapsed map[string]time.Duration
}

// Counts is how often a rule or case got how far.
type Counts struct {
	Matched int64      // its first match succeeded, or it has none
	Fired   int64      // it was part of a rewrite; for a function's case, it yielded
	Guards  []Outcomes // by conjunct, in the order of the text
	// FactsOnly is how many of Fired did nothing but set facts.
	FactsOnly int64
}

// Outcomes says which values a guard was seen to have.
type Outcomes = engine.Outcomes

// Add adds the figures of another run of the same Rules.
func (r *Report) Add(other *Report) {
	r.Functions, r.Changed = r.Functions+other.Functions, r.Changed+other.Changed
	r.Triple = cmp.Or(r.Triple, other.Triple)
	for c, counts := range other.Cases {
		r.count(c, counts)
	}
	for phase, elapsed := range other.Elapsed {
		r.time(phase, elapsed)
	}
}

func (r *Report) time(phase string, more time.Duration) {
	if r.Elapsed == nil {
		r.Elapsed = map[string]time.Duration{}
	}
	r.Elapsed[phase] += more
}

func (r *Report) count(c *dsl.Case, more *Counts) {
	if r.Cases == nil {
		r.Cases = map[*dsl.Case]*Counts{}
	}
	sum := r.Cases[c]
	if sum == nil {
		sum = &Counts{Guards: make([]Outcomes, len(c.Guards))}
		r.Cases[c] = sum
	}
	sum.Matched, sum.Fired = sum.Matched+more.Matched, sum.Fired+more.Fired
	sum.FactsOnly += more.FactsOnly
	for k, seen := range more.Guards {
		sum.Guards[k] = Outcomes{True: sum.Guards[k].True || seen.True, False: sum.Guards[k].False || seen.False}
	}
}

// Fired returns how often the rule or case of that name fired.
func (r *Report) Fired(name string) (count int64) {
	for c, counts := range r.Cases {
		if c.Name == name {
			count += counts.Fired
		}
	}
	return count
}

// configure checks the options against the rules.
func (r *Rules) configure(o *Options) (*engine.Config, error) {
	config := &engine.Config{Lifting: matcher.Constants, Guards: o.Guards, Firings: o.OnFiring != nil, Traces: o.Trace}
	if o.Guards {
		config.Lifting = matcher.Decided
	}
	if o.Interpret {
		config.Lifting, config.PlainSweeps = matcher.Nothing, true
	}
	if o.Limit != nil {
		config.Budget = new(*o.Limit)
	}
	var err error
	if config.Semantics, err = semantics.ReadLibrary(o.Semantics...); err != nil {
		return nil, err
	} else if config.Semantics == nil && o.Verifier != nil {
		config.Semantics = o.Verifier.verifier.Semantics
	}
	if config.Options, err = r.optionValues(o.Values); err != nil {
		return nil, err
	}
	if config.Disabled, err = r.disabled(o.Disable); err != nil {
		return nil, err
	}
	if _, err = r.Phases(o.Phases...); err != nil {
		return nil, err
	}
	return config, nil
}

// Phases returns the phases of those names, or all, in the order that they run unasked.
func (r *Rules) Phases(names ...string) (phases []*dsl.Phase, _ error) {
	known := []string{"none"}
	for _, phase := range r.program.Phases {
		if known = append(known, phase.Name); len(names) == 0 || slices.Contains(names, phase.Name) {
			phases = append(phases, phase)
		}
	}
	for _, name := range names {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s (the rules have %s)", spell.Unknown("phase", name, slices.Values(known)), strings.Join(known, ", "))
		}
	}
	return phases, nil
}

func (r *Rules) optionValues(texts map[string]string) (map[*dsl.Const]dsl.Value, error) {
	values := map[*dsl.Const]dsl.Value{}
	for name, text := range texts {
		options := r.program.Options(name)
		if len(options) == 0 {
			var known []string
			for _, s := range r.program.Symbols {
				if s.Keyword == "option" {
					known = append(known, s.Name)
				}
			}
			return nil, fmt.Errorf("%s", spell.Unknown("option", name, slices.Values(known)))
		}
		for _, option := range options {
			v, err := parseValue(text, option.Value.Type)
			if err != nil {
				return nil, fmt.Errorf("option %s is of type %v, and %q is not", name, option.Value.Type, text)
			}
			values[option] = v
		}
	}
	return values, nil
}

func parseValue(text string, t dsl.Type) (dsl.Value, error) {
	switch t {
	case dsl.Bool:
		b, err := strconv.ParseBool(text)
		return dsl.BoolValue(b), err
	case dsl.Int:
		n, err := strconv.ParseInt(text, 0, 64)
		return dsl.IntValue(n), err
	}
	return dsl.StringValue(text), nil
}

// Cases returns the rules and cases that a name or glob stands for; there is at
// least one. A case of an action or function goes by "action/case" or by either half.
func (r *Rules) Cases(pattern string) (cases []*dsl.Case, _ error) {
	if err := r.program.CheckAll(); err != nil {
		return nil, err
	}
	var known []string
	for _, part := range r.program.Parts {
		for _, c := range part.Cases() {
			names := append(strings.Split(c.Name, "/"), c.Name)
			known = append(known, names...)
			if slices.ContainsFunc(names, func(name string) bool { ok, _ := path.Match(pattern, name); return ok }) {
				cases = append(cases, c)
			}
		}
	}
	if len(cases) == 0 {
		return nil, errors.New(spell.Unknown("rule", pattern, slices.Values(known)))
	}
	return cases, nil
}

// disabled returns the test for the cases that patterns name.
func (r *Rules) disabled(patterns []string) (func(*dsl.Case) bool, error) {
	if len(patterns) == 0 {
		return nil, nil
	}
	off := map[*dsl.Case]bool{}
	for _, pattern := range patterns {
		cases, err := r.Cases(pattern)
		if err != nil {
			return nil, fmt.Errorf("-disable: %w", err)
		}
		for _, c := range cases {
			off[c] = true
		}
	}
	return func(c *dsl.Case) bool { return off[c] }, nil
}
