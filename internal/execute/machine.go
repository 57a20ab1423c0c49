package execute

import (
	"iter"
	"math/bits"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
)

// ending says why a run stopped.
type ending uint8

const (
	running   ending = iota
	finished         // it returned, or ran out of code
	cut              // it reached its limit of blocks or steps
	undecided        // its way on depends on undefined bits, or on a branch with no semantics
	trapped          // its behaviour is undefined
)

// machine runs a program.
type machine struct {
	*program.Program
	// isOriginal makes undefined bits count. The rewritten function goes by the
	// values that they happen to have, so that a difference is a real one.
	isOriginal bool
	flips      bool // loosened bits are inverted in half of the trials
	trial      *trial
	cells      []value
	env        formula.Env
	gathered   [][]value // storage for env.Slots
	pending    []value   // results that wait for all of a step's reads
	active     uint64    // the lanes that are on
	memory     memory
	// onLoad, if set, hears of each word of memory's seeded contents that is read.
	onLoad func(a address, v value, perLane bool)
	run
}

// run is what a machine did in one trial.
type run struct {
	ending   ending
	stopper  *program.Step // that ended it
	events   []event
	path     uint64 // a hash of the blocks that it went through
	visits   int
	steps    int
	lost     uint64 // lanes that stored to an undefined address
	observed int    // the visit of the last event or store
	// firstVisit has, for each block, when it first ran with a lane on; 0 for never.
	firstVisit []int
}

func newMachine(p *program.Program, isOriginal bool) *machine {
	m := &machine{Program: p, isOriginal: isOriginal, cells: make([]value, p.Cells)}
	m.env.Slots, m.gathered = make([][]value, p.Slots), make([][]value, p.Slots)
	for k := range m.gathered {
		m.gathered[k] = make([]value, p.Lanes)
	}
	m.env.High = make([]value, p.Slots)
	m.env.Pessimistic = isOriginal
	m.firstVisit = make([]int, len(p.Blocks))
	return m
}

// execute runs the program until it stops, or has used up its visits to blocks or its steps.
func (m *machine) execute(t *trial, maxVisits, maxSteps int) {
	m.reset(t)
	from, at := -1, 0
	for m.ending == running {
		switch {
		case at < 0 || at >= len(m.Blocks):
			m.ending = finished
		case m.visits >= maxVisits || m.steps >= maxSteps:
			m.ending = cut
		default:
			from, at = at, m.visit(from, at)
		}
	}
}

func (m *machine) reset(t *trial) {
	clear(m.firstVisit)
	m.trial, m.run, m.memory = t, run{firstVisit: m.firstVisit, events: m.events[:0]}, memory{}
	if m.env.Noise = t.noise; m.flips {
		m.env.Flips = -(t.noise & 1)
	}
	for k := range m.cells {
		m.cells[k] = m.env.Undefined()
	}
	for k := range m.Inputs {
		p := &m.Inputs[k]
		for at := 0; at < p.Bits; at += 64 {
			for lane := range m.LaneCount(&p.Place) {
				m.put(&p.Place, at, lane, t.input(k, p.Reg, &p.Place, at, lane))
			}
		}
	}
	whole := m.Register(m.Semantics.Wave.Mask)
	m.put(&whole, 0, 0, value{Bits: t.active})
	m.active = t.active
}

// visit runs a block and returns the next.
func (m *machine) visit(from, at int) int {
	b := &m.Blocks[at]
	m.visits++
	m.steps += len(b.Steps) + len(b.Imports) + 1
	m.path = formula.Mix(m.path, uint64(at))
	m.transfer(b.Edges[from])
	m.transfer(b.Arrivals)
	for k := range b.Steps {
		if st := &b.Steps[k]; st.Hoisted && m.ending == running {
			m.enter(st)
		}
	}
	m.transfer(b.Imports)
	if m.active != 0 && m.firstVisit[at] == 0 {
		m.firstVisit[at] = m.visits
	}
	for k := 0; m.ending == running; k++ {
		if k == b.Terminators {
			m.transfer(b.Exports)
		}
		if k == len(b.Steps) {
			break
		}
		if st := &b.Steps[k]; m.step(st) {
			return st.Target
		}
	}
	return b.Next
}

func (m *machine) transfer(transfers []program.Transfer) {
	for k := range transfers {
		m.copy(&transfers[k].To, &transfers[k].From)
	}
}

// step runs an instruction and reports whether it jumps.
func (m *machine) step(st *program.Step) (jumps bool) {
	if st.Unread && st.Places[0].Kind == program.Boolean {
		m.undefine(&st.Places[0]) // no reader asks for earlier iterations to be kept
	}
	switch {
	case st.Effect:
		m.affect(st)
	case st.Move != 0:
		m.move(st)
	default:
		if len(st.OnEntry) > 0 && !st.Hoisted {
			m.enter(st)
		}
		jumps = m.compute(st)
	}
	switch {
	case st.Returns:
		m.stop(st, finished)
	case st.Leaves:
		m.stop(st, undecided)
	case st.Move != semantics.Nothing:
		m.readMask(st)
	}
	return jumps && m.ending == running
}

func (m *machine) stop(st *program.Step, why ending) {
	if m.ending == running {
		m.ending, m.stopper = why, st
	}
}

// readMask notes which lanes are on after a step.
func (m *machine) readMask(st *program.Step) {
	if m.Mask.Bits == 0 {
		return
	}
	mask := m.get(&m.Mask, 0, 0).And(formula.Mask(m.Lanes))
	if m.active = mask.Bits; m.isOriginal && !mask.Known() {
		m.stop(st, undecided)
	}
}

// each yields the lanes in a mask.
func each(mask uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for ; mask != 0 && yield(bits.TrailingZeros64(mask)); mask &= mask - 1 {
		}
	}
}

// firstLane is the lane that speaks for a vector where one value is needed.
func (m *machine) firstLane() int { return bits.TrailingZeros64(m.active) % m.Lanes }
