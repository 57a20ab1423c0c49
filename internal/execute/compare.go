// Package execute runs two versions of a machine function on the same seeded
// inputs, lane by lane, and says whether the second refines the first: it must
// give the same value for every bit that the first defines.
//
// What is compared is what the world can see: stores, the sources of each
// instruction with an unknown effect (calls and returns among them), and results
// that nothing reads. The package knows no opcode; package semantics does.
package execute

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rewrite/rewrite/internal/program"
)

// Verdict is the outcome of a comparison.
type Verdict uint8

// The verdicts.
const (
	NotChecked Verdict = iota
	Checked
	Refuted
)

// Result is a verdict with its grounds.
type Result struct {
	Verdict Verdict
	// Exhaustive says that every value of the inputs was tried.
	Exhaustive bool
	// Vacuous says that the changed code never ran to a defined result.
	Vacuous bool
	// Inert says that only no-operations came or went, which needs few trials.
	Inert          bool
	Reason         string          // why it is NotChecked
	Counterexample *Counterexample // of what is Refuted
}

// Options say how hard to try.
type Options struct {
	Seed uint64
	// Trials is the number of runs. Up to MaxTrials are made if changed code has yet to run.
	Trials, MaxTrials int
	// ExhaustiveBits is the most bits of input for which one thread is run on every value.
	ExhaustiveBits int
}

// stepsPerInstruction and spareSteps bound a run, which may loop for ever.
const (
	stepsPerInstruction = 6
	spareSteps          = 600
)

const inertTrials = 3

// comparison holds the two versions, the original first.
type comparison struct {
	*program.Pair
	machines  [2]*machine
	constants []uint64
	maxSteps  int

	compared bool         // some defined bit was
	missing  map[int]bool // changed blocks that have yet to run to a visible end
	obstacle string       // what ended a run early
}

// Compare runs the two versions.
func Compare(p *program.Pair, options Options) Result {
	c := newComparison(p)
	result := Result{Verdict: Checked, Inert: c.IsInert()}
	if result.Inert {
		options.Trials = inertTrials
		clear(c.missing)
	}
	if c.Generic {
		widths, total := c.inputWidths()
		result.Exhaustive = total <= options.ExhaustiveBits
		for n, inputs := range systematic(widths, result.Exhaustive) {
			t := newTrial(options.Seed, n, c.Setting, c.constants)
			t.exact = inputs
			if d := c.try(t); d != nil {
				return c.judge(t, d)
			}
		}
	}
	for n := 0; n < options.Trials || n < options.MaxTrials && (len(c.missing) > 0 || !c.compared); n++ {
		t := newTrial(options.Seed, n, c.Setting, c.constants)
		if c.Generic && len(c.Inputs) > 0 && n%4 == 3 {
			t.poisoned = 1 << (n / 4 % len(c.Inputs))
		}
		t.tossesCoins = n >= max(options.Trials, options.MaxTrials/4) && n%2 == 0
		if d := c.try(t); d != nil && t.tossesCoins {
			c.obstacle = "the versions differ on a path that no input was found for"
			break
		} else if d != nil {
			return c.judge(t, d)
		}
	}
	if reason := c.shortfall(); reason != "" {
		return Result{Reason: reason, Vacuous: true}
	}
	return result
}

func newComparison(p *program.Pair) *comparison {
	c := &comparison{
		Pair: p, missing: map[int]bool{}, constants: findConstants(p),
		maxSteps: stepsPerInstruction*int(p.Versions[0].Function.NumInstrs) + spareSteps,
	}
	for _, at := range c.ChangedBlocks {
		c.missing[at] = true
	}
	for v, version := range p.Versions {
		c.machines[v] = newMachine(version, v == 0)
	}
	c.machines[1].flips = p.Licences == 0 // what a licence loosens is not free to be just anything
	return c
}

// findConstants lists the immediates of both versions.
func findConstants(p *program.Pair) (constants []uint64) {
	for _, version := range p.Versions {
		for i := range version.Function.Instrs() {
			for k := range i.Ops {
				if i.Ops[k].IsInt() {
					constants = append(constants, uint64(i.Ops[k].Imm))
				}
			}
		}
	}
	slices.Sort(constants)
	return slices.Compact(constants)
}

func (c *comparison) inputWidths() (widths []int, total int) {
	for k, p := range c.machines[0].Inputs {
		if !c.Inputs[k].IsExposed {
			p.Bits = 0
		}
		widths, total = append(widths, p.Bits), total+p.Bits
	}
	return widths, total
}

// try runs both versions and returns their first difference, if any.
func (c *comparison) try(t *trial) *difference {
	before, after := c.machines[0], c.machines[1]
	before.execute(t, math.MaxInt, c.maxSteps)
	switch before.ending {
	case trapped:
		c.obstacle = cmp.Or(c.obstacle, fmt.Sprintf("the behaviour of %s is undefined", before.stopper.Instr.Op))
		return nil
	case undecided:
		if c.obstacle = fmt.Sprintf("%s depends on an undefined value", before.stopper.Instr.Op); before.stopper.Leaves {
			c.obstacle = fmt.Sprintf("%s has no semantics", before.stopper.Instr.Op)
		}
		after.execute(t, before.visits, math.MaxInt)
	case cut:
		after.execute(t, before.visits, math.MaxInt)
	default:
		after.execute(t, 4*before.visits+spareSteps, math.MaxInt)
	}
	d, whole := c.diff()
	if d == nil && before.lost&t.active != t.active {
		for at := range c.missing {
			if first := before.firstVisit[at]; first > 0 && whole && (before.ending == finished || first < before.observed) {
				delete(c.missing, at)
			}
		}
	}
	return d
}

// shortfall says why the trials, which showed no difference, are not enough.
func (c *comparison) shortfall() string {
	for _, at := range c.ChangedBlocks {
		if c.missing[at] {
			reason := fmt.Sprintf("no input took the changed bb.%d to a visible result", c.machines[0].Function.Blocks[at].Number)
			if c.obstacle != "" {
				reason += ": " + c.obstacle
			}
			return reason
		}
	}
	if !c.compared {
		return cmp.Or(c.obstacle, "it has no defined result to compare")
	}
	return ""
}
