// Package engine applies the phases of a program to one machine function.
//
// A Machine runs the steps of a case with backtracking, inside a transaction
// that it commits only if the rule succeeds and the result is safe. Its result
// is that of plain sweeps over the function, each trying every rule at every
// instruction; the automaton and the worklist only skip attempts that must fail.
package engine

import (
	"fmt"
	"slices"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Config is what all machines of a run share.
type Config struct {
	Options  map[*dsl.Const]dsl.Value
	Disabled func(*dsl.Case) bool
	Lifting  matcher.Lifting
	// PlainSweeps tries every instruction in every sweep, with no worklist and nothing remembered.
	PlainSweeps bool
	// KeepLists never reuses the memory of lists, for a function of the user's may have kept one.
	KeepLists bool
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

// Machine rewrites the functions of one subtarget, one at a time.
type Machine struct {
	dsl.Context
	// Counts has the totals over all functions.
	Counts map[*dsl.Case]*Counts
	// Elapsed has the time of matching and rewriting.
	Elapsed map[*dsl.Phase]time.Duration

	config   *Config
	automata []*matcher.Automaton // by Definition.ID
	screens  []*screen            // likewise
	counts   []*Counts            // by Case.ID
	perFunction
	transaction
	worklist worklist
	searches searches
	explain  explainer
	builders []*builder // that no step is using
	watches  int        // how often an attempt has asked to be tried again
}

// perFunction is the state that starts anew with each function.
type perFunction struct {
	module   *mir.Module
	parsed   bool
	hasDebug bool // it was read with debug instructions
	result   *Result
	analyses *analysis.Function
	facts    map[*dsl.Fact][]dsl.Value // by register
	warned   map[Diagnostic]bool
	byOpcode map[blockOpcode][]*mir.Instr // for "ensure"
	tied     *bool                        // what tiesRewritten gave
	lowered  *bool                        // what copiesLowered gave
	declared *dsl.Value                   // what Declarations gave; a nil value once that is out of date

	mentions map[string]bool // by class, for the screen

	explained []*mir.Instr // those at Config.ExplainLine, as they were read

	rule *dsl.Case  // being tried
	root *mir.Instr // where
}

// New returns a machine for a subtarget.
func New(config *Config, subtarget *targets.Subtarget) *Machine {
	m := &Machine{config: config, Counts: map[*dsl.Case]*Counts{}, Elapsed: map[*dsl.Phase]time.Duration{}}
	m.Context = dsl.Context{Target: subtarget.Target, Subtarget: subtarget, Options: config.Options, Host: m}
	return m
}

// Begin turns to a function, which need not be parsed. The Result fills as phases run.
func (m *Machine) Begin(fn *mir.Function, module *mir.Module) *Result {
	m.Fn, m.perFunction = fn, perFunction{module: module, result: new(Result)}
	m.searches.reset()
	return m.result
}

// Analyses returns those of the current function.
func (m *Machine) Analyses() *analysis.Function {
	if m.analyses == nil {
		m.analyses = analysis.New(m.Fn, m.Target).Within(m.module, m.Triple)
	}
	return m.analyses
}

// Module returns the IR of the current function's file.
func (m *Machine) Module() *mir.Module { return m.module }

func (m *Machine) automaton(def *dsl.Definition) *matcher.Automaton {
	if def.ID < len(m.automata) && m.automata[def.ID] != nil {
		return m.automata[def.ID]
	}
	return m.addAutomaton(def)
}

func (m *Machine) addAutomaton(def *dsl.Definition) *matcher.Automaton {
	a := m.newAutomaton(def)
	if m.config.Guards {
		a.OnDecided = m.saw
	}
	m.automata = grown(m.automata, def.ID+1)
	m.automata[def.ID] = a
	return a
}

func (m *Machine) newAutomaton(def *dsl.Definition) *matcher.Automaton {
	parts := m.parts(def)
	if def.Keyword != "rule" || m.config.Lifting < matcher.Decided {
		dsl.ReadAhead(parts)
		return matcher.New(&m.Context, m.load(parts), m.config.Lifting)
	}
	var roots []*dsl.PatternLine
	for _, outline := range m.screen(def).outlines {
		roots = append(roots, outline.Root)
	}
	return matcher.NewLazy(&m.Context, roots, func(order int) *dsl.Case {
		if cases := m.load(parts[order : order+1]); len(cases) > 0 {
			return cases[0]
		}
		return nil
	}, m.config.Lifting)
}

// parts returns those of def that are for this subtarget.
func (m *Machine) parts(def *dsl.Definition) []*dsl.Part {
	return slices.DeleteFunc(slices.Clone(def.Parts), func(p *dsl.Part) bool { return p.When != nil && !m.Eval(p.When).True() })
}

// load returns the cases of parts that are not disabled, and starts to count them.
func (m *Machine) load(parts []*dsl.Part) (cases []*dsl.Case) {
	for _, part := range parts {
		for _, c := range part.Cases() {
			if m.config.Disabled == nil || !m.config.Disabled(c) {
				cases = append(cases, c)
			}
			m.counts = grown(m.counts, c.ID+1)
			m.counts[c.ID] = &Counts{Guards: make([]Outcomes, len(c.Guards))}
			m.Counts[c] = m.counts[c.ID]
		}
	}
	return cases
}

func (m *Machine) saw(c *dsl.Case, guard *dsl.Where, holds bool) {
	if seen := &m.counts[c.ID].Guards[guard.Index]; holds {
		seen.True = true
	} else {
		seen.False = true
	}
}

// guarded runs work, and turns a rule's Fault into an error that names the rule.
func (m *Machine) guarded(work func() error) (err error) {
	m.refuel()
	fault := m.Catch(func() { err = work() })
	if fault == nil {
		return err
	}
	m.rollback(mark{})
	m.transaction, m.searches = transaction{}, searches{}
	if m.rule == nil {
		return &Diagnostic{m.Fn.Line, fault.Message}
	}
	return &Diagnostic{m.root.Line, fmt.Sprintf("rule %s (%v) failed at this instruction: %s", m.rule.Name, m.rule.Pos, fault.Message)}
}

// refuel allows an attempt steps in proportion to the function, which it may have to walk many times.
func (m *Machine) refuel() { m.Fuel = 5_000_000 + 500*int(m.Fn.NumInstrs) }

// Fact implements dsl.Host.
func (m *Machine) Fact(fact *dsl.Fact, r mir.Reg) dsl.Value {
	m.Watch(r)
	if values := m.facts[fact]; r.IsVirtual() && int(r) < len(values) {
		return values[r]
	}
	return dsl.Value{}
}

// inSSAForm reports whether r has one value wherever it is read.
func (m *Machine) inSSAForm(r mir.Reg) bool { return r.IsVirtual() && m.Fn.IsSSA() }

// Definition implements dsl.Host. Outside SSA it looks back from the operand
// that reg was read from, through blocks that have one predecessor.
func (m *Machine) Definition(reg dsl.Value) *mir.Operand {
	r, from := reg.Reg(), reg.Source()
	if m.inSSAForm(r) {
		m.Watch(r)
		return m.Fn.Def(r)
	}
	m.WatchAll()
	switch {
	case r == mir.NoReg:
		return nil
	case r.IsVirtual() && m.Fn.Def(r) != nil && (from == nil || from.Parent == nil || m.dominates(m.Fn.Def(r).Parent, from.Parent)):
		return m.Fn.Def(r)
	case from == nil || from.Parent == nil:
		return nil
	case from.IsDef():
		return from
	case m.Target.Constant(r):
		return nil
	}
	if i := m.reachingWriter(r, from.Parent); i != nil {
		return m.definitionIn(i, reg)
	}
	return nil
}

// maxReachingBlocks bounds the blocks that a search for a definition crosses beyond a join.
const maxReachingBlocks = 64

// reachingWriter returns the instruction that last writes r on every path to reader, or nil.
func (m *Machine) reachingWriter(r mir.Reg, reader *mir.Instr) *mir.Instr {
	start := reader.Block
	b, found := start, m.writerFrom(reader.Prev, r)
	for found == nil && len(b.Preds) == 1 && b.Index != 0 && b.Preds[0] != start {
		m.Spend(1)
		b = b.Preds[0]
		found = m.writerFrom(b.Last, r)
	}
	if found != nil {
		return found
	}
	var seen []*mir.Block
	for open := []*mir.Block{b}; len(open) > 0; open = open[1:] {
		if open[0].Index == 0 || len(open[0].Preds) == 0 {
			return nil
		}
		for _, pred := range open[0].Preds {
			if slices.Contains(seen, pred) {
				continue
			} else if seen = append(seen, pred); len(seen) > maxReachingBlocks {
				return nil
			}
			if writer := m.writerFrom(pred.Last, r); writer == nil {
				open = append(open, pred)
			} else if found != nil {
				return nil
			} else {
				found = writer
			}
		}
	}
	return found
}

// writerFrom returns the nearest instruction from i up its block that writes r, or nil.
func (m *Machine) writerFrom(i *mir.Instr, r mir.Reg) *mir.Instr {
	for i != nil && (i.Removed || m.isBundleHeader(i) || !m.Analyses().Writes(i, r)) {
		i = i.Prev
	}
	return i
}

// definitionIn returns the operand by which i writes all of reg, or nil.
func (m *Machine) definitionIn(i *mir.Instr, reg dsl.Value) *mir.Operand {
	for k := range i.Ops {
		if o := &i.Ops[k]; o.IsDef() && m.covers(o, reg.Reg(), reg.Sub()) && !m.Analyses().MayKeep(i, o) {
			return o
		}
	}
	return nil
}

// covers reports whether o names all of a register's part.
func (m *Machine) covers(o *mir.Operand, r mir.Reg, sub mir.Sym) bool {
	if r.IsVirtual() {
		return o.Reg == r && (o.Sub == 0 || o.Sub == sub)
	}
	return o.Reg.IsPhysical() && m.Target.Covers(o.Reg, r)
}

func (m *Machine) overlap(a, b mir.Reg) bool {
	return a == b && a != mir.NoReg || a.IsPhysical() && b.IsPhysical() && m.Target.Overlap(a, b)
}

// dominates reports whether a runs before b on every path.
func (m *Machine) dominates(a, b *mir.Instr) bool {
	if a.Block == b.Block {
		return a.Order < b.Order
	}
	return a.Block.Index == 0 || m.Analyses().Dominates(a.Block, b.Block)
}

var (
	bundleOpcode   = mir.Intern("BUNDLE")
	copyOpcode     = mir.Intern("COPY")
	constantOpcode = mir.Intern("G_CONSTANT")
	floatOpcode    = mir.Intern("G_FCONSTANT")
)

func (m *Machine) isBundleHeader(i *mir.Instr) bool { return i.Op == bundleOpcode }

func (m *Machine) is(i *mir.Instr, p targets.Property) bool { return builtin.Is(m.Target, i, p) }

func (m *Machine) describe(i *mir.Instr) string { return m.Format(dsl.InstValue(i)) }

func (m *Machine) name(r mir.Reg) string { return m.Format(dsl.RegValue(r, 0)) }
