// Package symbolic runs two versions of a machine function on unknowns, and gives
// the conditions under which the second does not refine the first. It asks no solver.
//
// It reads the same programs and terms as package execute, and compares the same things, but
// shares no code that computes: each checks the other. Every lane is there, and any may be off.
// Control flow is followed path by path, and a loop for a few rounds only.
package symbolic

import (
	"iter"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Problem is a function before and after a rewrite, with what is left open in it.
type Problem struct {
	*smt.Builder
	Before, After *mir.Function
	// Constants has operands of both versions whose values are expressions of 64 bits, and Flags likewise, of 32.
	Constants map[*mir.Operand]*smt.Expr
	Flags     map[*mir.Instr]*smt.Expr
	// Given are conditions on those, which may be assumed.
	Given []*smt.Expr
	// Preferred is what the constants of a counterexample should meet if they can. It may be nil.
	Preferred *smt.Expr
	Facts     []Fact
	// Demanded has, by name, registers of which the world sees only some bits.
	Demanded map[string]*smt.Expr
	// Narrows says that no lane is on at the end that was off at the start.
	Narrows bool

	Pair *program.Pair // Prepare makes it
}

// Fact is a condition that some of the original's virtual registers meet in each lane that is on, unless one is poison.
type Fact struct {
	Registers []string
	Holds     func(bits []*smt.Expr) *smt.Expr
	// EvenIfPoison says that the registers are poison in the same bits.
	EvenIfPoison bool
}

// ConstantPrefix starts the name of each variable that Constants, Flags and Given are made of.
const ConstantPrefix = "#"

// IsConstant reports whether e is such a variable, or a part of one.
func (*Problem) IsConstant(e *smt.Expr) bool {
	for len(e.Args) > 0 {
		e = e.Args[0]
	}
	return strings.HasPrefix(e.Name, ConstantPrefix)
}

// Open lists the expressions of the original's Constants and Flags.
func (p *Problem) Open() []*smt.Expr { return p.open(p.Flags) }

// OpenNumbers lists those of its Constants.
func (p *Problem) OpenNumbers() []*smt.Expr { return p.open(nil) }

func (p *Problem) open(flags map[*mir.Instr]*smt.Expr) (all []*smt.Expr) {
	for i := range p.Before.Instrs() {
		for k := range i.Ops {
			all = append(all, p.Constants[&i.Ops[k]])
		}
		all = append(all, flags[i])
	}
	return slices.DeleteFunc(all, func(e *smt.Expr) bool { return e == nil })
}

// isSymbol reports whether an operand is an address that only the linker or the frame decides.
func isSymbol(o *mir.Operand) bool {
	return o.Kind == mir.Other && strings.ContainsAny(o.Text, "@%&<") && !strings.HasPrefix(o.Text, "intrinsic(")
}

// Prepare gives the instructions their meanings. An error is a fault in the semantics.
func (p *Problem) Prepare(set *semantics.Set, cpu *targets.Subtarget) (err error) {
	p.Pair, err = program.NewOpenPair(set, cpu, p.Before, p.After, func(i *mir.Instr) (operands uint64, flags mir.InstrFlags) {
		for k := range i.Explicit() {
			if o := &i.Ops[k]; p.Constants[o] != nil || isSymbol(o) {
				operands |= 1 << k
			}
		}
		if p.Flags[i] != nil {
			flags = ^flags
		}
		return operands, flags
	})
	return err
}

// Style is how the original fills the bits that may be any.
type Style uint8

// The styles.
const (
	AsTwin   Style = iota // as the same instruction of the rewritten function does, or else as AsResult
	AsResult              // with the bits that the rewritten function has in the same place
	Unchosen              // with variables
)

// Path is one way through both versions.
type Path struct {
	// Assumed all hold on it, and Taken are those that pick it among the paths.
	Assumed, Taken []*smt.Expr
	// Each of the Differences is a way for the rewritten function to be wrong.
	Differences []*smt.Expr
	// Compared has the values that they are about: those of the original, and those of the rewritten function.
	Compared [2][]*smt.Expr
	Gaps     []Gap
	// Strays are the ways for it to touch memory that the original does not, which may not be there.
	Strays []*smt.Expr
	// Bounded says that it stops in a loop.
	Bounded bool

	// Chose says that the original had bits to fill, and Choices are they if it left them Unchosen.
	Chose   bool
	Choices []*smt.Expr
	// Guessed says that it has unknown functions, and Loose that the rewritten function shows undefined bits.
	// Hidden has the variables that no input sets. A difference that turns on any of these may not show in a run.
	Guessed, Loose bool
	Hidden         map[*smt.Expr]bool
	// Plain says that no input is poison, and that every lane is on.
	Plain *smt.Expr

	problem  *Problem
	memories map[string]memory
	results  map[string]*smt.Expr
}

// Gap is a condition under which the run says nothing.
type Gap struct {
	Where  *smt.Expr
	Reason string
}

// walk is the making of one Path.
type walk struct {
	*Problem
	*Path
	Style     Style
	rewritten *machine
	wrote     map[write]written
	took      map[use]*smt.Expr

	feasible func(conditions []*smt.Expr) bool
	turns    []bool // taken so far, and then those to take again
	forks    func(turns []bool)
}

// Paths yields each way through the two versions whose conditions may be feasible.
func (p *Problem) Paths(style Style, feasible func(conditions []*smt.Expr) bool) iter.Seq[*Path] {
	return func(yield func(*Path) bool) {
		for work := [][]bool{nil}; len(work) > 0; {
			path := &Path{Assumed: slices.Clone(p.Given), Plain: p.True, Hidden: map[*smt.Expr]bool{}, problem: p, memories: map[string]memory{}, results: map[string]*smt.Expr{}}
			w := &walk{Problem: p, Path: path, Style: style, wrote: map[write]written{}, took: map[use]*smt.Expr{}, feasible: feasible, turns: work[0]}
			work, w.forks = work[1:], func(turns []bool) { work = append(work, turns) }
			w.rewritten = w.run(1)
			original := w.run(0)
			w.assumeFacts(original)
			if w.compare(original, w.rewritten); !yield(path) {
				return
			}
		}
	}
}

// decide takes a branch one way, and leaves the other for a later path.
func (w *walk) decide(condition *smt.Expr) bool {
	if condition.IsOnes() || slices.Contains(w.Taken, condition) {
		return true
	} else if condition.IsZero() || slices.Contains(w.Taken, w.Not(condition)) {
		return false
	}
	if len(w.turns) == len(w.Taken) {
		may := func(c *smt.Expr) bool { return w.feasible(slices.Concat(w.Given, w.Taken, []*smt.Expr{c})) }
		falls := may(w.Not(condition))
		if falls && may(condition) {
			w.forks(append(slices.Clone(w.turns), true))
		}
		w.turns = append(w.turns, !falls)
	}
	holds := w.turns[len(w.Taken)]
	w.Taken = append(w.Taken, w.Equal(condition, w.Bool(holds)))
	return holds
}

func (w *walk) assumeFacts(m *machine) {
	if w.Narrows && m.Lanes > 1 {
		for lane := range m.Lanes {
			w.Assumed = append(w.Assumed, w.Implies(m.on(lane), w.Bit(w.Var(activeName, m.Lanes), lane)))
		}
	}
	for _, fact := range w.Facts {
		var registers [][]value
		lanes := 1
		for _, name := range fact.Registers {
			r := mir.Reg(slices.IndexFunc(m.Function.VRegs, func(v mir.VReg) bool { return v.Name == name }))
			registers = append(registers, m.snapshot(new(m.Register(r)), m.get))
			lanes = max(lanes, len(registers[len(registers)-1]))
		}
		for lane := range lanes {
			var bits []*smt.Expr
			applies := w.True
			for _, of := range registers {
				v := of[lane%len(of)]
				if bits = append(bits, v.bits); fact.EvenIfPoison {
					bits[len(bits)-1] = w.Concat(v.bits, v.poison)
				} else {
					applies = w.And(applies, w.Not(w.Any(v.poison)), w.Not(w.Any(v.free)))
				}
			}
			if lanes > 1 {
				applies = w.And(applies, m.on(lane))
			}
			w.Assumed = append(w.Assumed, w.Implies(applies, fact.Holds(bits)))
		}
	}
}

func (w *walk) gap(where *smt.Expr, reason string) {
	if g := (Gap{where, reason}); !where.IsZero() && !slices.Contains(w.Gaps, g) {
		w.Gaps = append(w.Gaps, g)
	}
}

func (w *walk) hidden(name string, width int) *smt.Expr {
	v := w.Var(name, width)
	w.Hidden[v] = true
	return v
}

func (w *walk) poisonVariable(name string) *smt.Expr {
	v := w.Var(name, 1)
	w.Plain = w.And(w.Plain, w.Not(v))
	return v
}

// constant gives an operand that is no register as 64 bits.
func (w *walk) constant(f *mir.Function, o *mir.Operand) *smt.Expr {
	switch {
	case w.Constants[o] != nil:
		return w.Constants[o]
	case isSymbol(o):
		return w.hidden(o.Text, 64)
	case o.IsInt():
		return w.Int(o.Imm, 64)
	}
	return w.Int(int64(formula.Hash(f.OperandString(o))), 64)
}
