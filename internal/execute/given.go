package execute

import (
	"math"
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/targets/mir"
)

// Given is what a run takes from outside.
type Given struct {
	// Active has the lanes that are on. It is 1 where there is only one.
	Active uint64
	// Register gives 64 bits of a physical register that is read, from bit at.
	Register func(r mir.Reg, at, lane int) formula.Value
	// Memory gives the four bytes at an aligned address after a number of events. It may be nil.
	Memory func(space, address, epoch uint64) formula.Value
	// Result gives 64 bits of operand k of an event, counted from 1. It may be nil.
	Result func(event uint64, k, at, lane int) formula.Value
}

func (g *Given) trial(noise uint64) *trial { return &trial{given: g, active: g.Active, noise: noise} }

// State is how a run ended.
type State struct{ machine *machine }

// Run runs a program for at most a number of steps, and marks the bits that are undefined.
func Run(p *program.Program, given Given, steps int) State {
	m := newMachine(p, true)
	m.execute(given.trial(0), math.MaxInt, steps)
	return State{m}
}

// Finished reports whether the run came to its end with its behaviour defined.
func (s State) Finished() bool { return s.machine.ending == finished }

// Register gives 64 bits, from bit at, of a register that the function names.
func (s State) Register(r mir.Reg, at, lane int) formula.Value {
	return s.machine.get(new(s.machine.Register(r)), at, lane)
}

// Memory gives the four bytes at an aligned address, as a lane saw them after its last store.
func (s State) Memory(space, word uint64, lane int) formula.Value {
	stores, epoch := s.stores()
	return s.machine.trial.content(address{space, word, lane}, epoch, stores)
}

// Stored lists in order the aligned addresses of the last stores.
func (s State) Stored() (words []uint64) {
	stores, _ := s.stores()
	for a := range stores {
		words = append(words, a.word)
	}
	slices.Sort(words)
	return words
}

func (s State) stores() (map[address]stored, uint64) {
	m := s.machine
	if last := len(m.events) - 1; m.memory.stored == nil && last >= 0 {
		return m.events[last].stored, uint64(last)
	}
	return m.memory.stored, m.memory.epoch
}

// noises are the ways in which a replay fills undefined bits.
const noises = 16

// Replay compares the two versions on one input. They agree on it if the result is Vacuous.
func Replay(p *program.Pair, given Given) Result {
	c := newComparison(p)
	for noise := range uint64(noises) {
		t := given.trial(noise)
		if d := c.try(t); d != nil {
			return c.judge(t, d)
		}
	}
	return Result{Reason: c.obstacle, Vacuous: true}
}
