package matcher

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// MaxStates bounds an automaton. Past it, a state tries all the cases that it has left.
const MaxStates = 1 << 16

// Lifting says which tests an automaton takes over from its cases.
type Lifting uint8

// Each level includes those before it.
const (
	Nothing   Lifting = iota // every case is a candidate: the plain interpreter
	Patterns                 // opcodes, defining instructions and literals
	Decided                  // guards that the subtarget and the opcode decide
	Constants                // guards of the form "k == 15"
)

// Candidate is a case that is worth trying.
type Candidate struct {
	Case  *dsl.Case
	Steps []dsl.Step // the case's, less the guards that are known to hold
	Order int        // among the automaton's cases
	// Settled says that the first step matches an instruction as it is written, in one way and binding nothing else.
	Settled bool
	// Constant, if set, is what the case of a function yields at once for an instruction as it is written.
	Constant *dsl.Value
}

// Automaton dispatches a list of cases on one subtarget. The opcode selects a
// tree whose states test one operand each, of the instruction or of those that
// define its operands. States are built when an instruction first reaches them,
// so one goroutine uses an Automaton.
type Automaton struct {
	// OnDecided, if set, hears of each guard that the automaton evaluates itself.
	OnDecided func(c *dsl.Case, guard *dsl.Where, holds bool)

	context  *dsl.Context
	cases    []*dsl.Case
	roots    []*dsl.PatternLine // of the cases that load gives
	load     func(order int) *dsl.Case
	lifting  Lifting
	byOpcode []*State // by symbol
	states   int
	probes   map[Probe]*Probe
	shared   [][]*Candidate // by case: one for each list of steps that has been left
}

// New returns the automaton of cases.
func New(c *dsl.Context, cases []*dsl.Case, lifting Lifting) *Automaton {
	return &Automaton{context: c, cases: cases, lifting: lifting, probes: map[Probe]*Probe{}, shared: make([][]*Candidate, len(cases))}
}

// NewLazy returns the automaton of cases that it asks load for, each when an
// opcode first comes that its root admits. load returns nil for a case to leave out.
func NewLazy(c *dsl.Context, roots []*dsl.PatternLine, load func(order int) *dsl.Case, lifting Lifting) *Automaton {
	a := New(c, make([]*dsl.Case, len(roots)), lifting)
	a.roots, a.load = roots, load
	return a
}

// Candidates returns, in order, the cases that may succeed for subject: the
// instruction that rules are tried at, or the first argument of a call. The caller must not change the list.
func (a *Automaton) Candidates(subject dsl.Value) []*Candidate {
	if subject.Kind != dsl.Inst {
		return a.Start(0).candidates
	}
	if subject.Commuted() {
		return a.Start(a.context.View(subject).Name).candidates
	}
	var s *State
	if op := subject.Instr().Op; int(op) < len(a.byOpcode) && a.byOpcode[op] != nil {
		s = a.byOpcode[op]
	} else {
		s = a.Start(op)
	}
	for s.Probe != nil {
		s = a.follow(s, subject)
	}
	return s.candidates
}

// Start returns the state that an opcode selects.
func (a *Automaton) Start(op mir.Sym) *State {
	if int(op) < len(a.byOpcode) && a.byOpcode[op] != nil {
		return a.byOpcode[op]
	}
	var variants []*variant
	for order, c := range a.cases {
		if c == nil && Admits(a.context, a.roots[order], op) {
			c = a.load(order)
			a.cases[order] = c
		}
		if c == nil {
			continue
		}
		if a.lifting == Nothing || c.Dispatch == nil || Admits(a.context, c.Dispatch.Lines[0], op) {
			variants = a.addVariants(variants, order, op)
		}
	}
	a.byOpcode = append(a.byOpcode, make([]*State, max(0, int(op)+1-len(a.byOpcode)))...)
	a.byOpcode[op] = a.newState(variants, nil)
	return a.byOpcode[op]
}
