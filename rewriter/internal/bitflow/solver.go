package bitflow

import (
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// equations give each virtual register a value from those of others.
type equations[T comparable] interface {
	// start is the best value, from which join only ever makes worse.
	start() T
	join(a, b T) T
	// evaluate reads only the registers that inputs visits.
	evaluate(r mir.Reg) T
	inputs(r mir.Reg, visit func(mir.Reg))
	// dependents visits at least the registers of which r is an input.
	dependents(r mir.Reg, visit func(mir.Reg))
	// changed hears that r's value is no longer what it was.
	changed(r mir.Reg)
}

// solver finds the best fixpoint of equations, for those registers only that are asked about.
//
// After an edit it forgets all that depends on it, and so later gives the answers of a fresh start. In a huge loop
// that would take quadratic time, so forgetting has an allowance. Once that is spent, the solver instead passes each
// change on for as far as it makes a difference. That keeps the values true, but a cycle may miss an improvement.
type solver[T comparable] struct {
	equations[T]
	cells     []cell[T] // by register
	stale     []mir.Reg // whose equation has changed
	allowance int
	queue     container.Heap[ranked]
	round     int32
}

type cell[T comparable] struct {
	value  T
	state  state
	queued bool
	rank   int32 // among those being solved: inputs come first, except round a cycle
	round  int32 // of the last repair that changed it
}

type state uint8

const (
	unsolved state = iota
	opened         // its inputs are being gathered
	solving
	solved
)

type ranked struct {
	rank int32
	reg  mir.Reg
}

// What may be forgotten, in registers: at first, and more for each register and each stale one.
const firstAllowance, allowanceEach = 20_000, 8

func newSolver[T comparable](e equations[T], registers int) *solver[T] {
	return &solver[T]{equations: e, allowance: firstAllowance + allowanceEach*registers,
		queue: container.Heap[ranked]{Less: func(a, b *ranked) bool { return a.rank < b.rank }}}
}

func (s *solver[T]) cell(r mir.Reg) *cell[T] {
	s.cells = container.Grown(s.cells, int(r)+1)
	return &s.cells[r]
}

// touch notes that r's equation has changed.
func (s *solver[T]) touch(r mir.Reg) {
	if c := s.cell(r); c.state == solved && !c.queued {
		c.queued, s.stale = true, append(s.stale, r)
	}
}

// value gives r's. No register may be stale, except to the equations themselves.
func (s *solver[T]) value(r mir.Reg) T {
	if s.cell(r).state == unsolved {
		s.solve(r)
	}
	return s.cells[r].value
}

func (s *solver[T]) solve(root mir.Reg) {
	var members []mir.Reg
	work := []mir.Reg{root}
	gather := func(r mir.Reg) {
		if s.cell(r).state == unsolved {
			work = append(work, r)
		}
	}
	enqueue := func(r mir.Reg) {
		if c := s.cell(r); c.state == solving && !c.queued {
			c.queued = true
			s.queue.Push(ranked{c.rank, r})
		}
	}
	for len(work) > 0 {
		r := work[len(work)-1]
		if work = work[:len(work)-1]; r < 0 { // its inputs are done
			s.cells[-r] = cell[T]{value: s.start(), state: solving, rank: int32(len(members))}
			members = append(members, -r)
			enqueue(-r)
		} else if s.cells[r].state == unsolved {
			s.cells[r].state, work = opened, append(work, -r)
			s.inputs(r, gather)
		}
	}
	for len(s.queue.Items) > 0 {
		r := s.queue.Pop().reg
		s.cells[r].queued = false
		if value := s.join(s.cells[r].value, s.evaluate(r)); value != s.cells[r].value {
			if s.cells[r].value = value; len(members) > 1 || s.readsItself(r) {
				s.dependents(r, enqueue)
			}
		}
	}
	for _, r := range members {
		s.cells[r].state = solved
	}
}

func (s *solver[T]) readsItself(r mir.Reg) (found bool) {
	s.inputs(r, func(input mir.Reg) { found = found || input == r })
	return found
}

// update deals with the stale registers.
func (s *solver[T]) update() {
	if len(s.stale) == 0 {
		return
	}
	s.round++
	s.allowance += allowanceEach
	forgets := s.allowance > 0
	for next := 0; next < len(s.stale); next++ {
		r := s.stale[next]
		if s.cells[r].queued = false; forgets {
			s.cells[r].state = unsolved
			s.allowance--
		} else if !s.repair(r) {
			continue
		}
		s.changed(r)
		s.dependents(r, s.touch)
	}
	s.stale = s.stale[:0]
}

// repair evaluates r again, and reports whether its value has changed. Only the first change of a round can be for
// the better, so that a round ends.
func (s *solver[T]) repair(r mir.Reg) bool {
	s.inputs(r, func(input mir.Reg) { s.value(input) })
	value := s.evaluate(r)
	c := &s.cells[r]
	if c.round == s.round {
		value = s.join(c.value, value)
	}
	if value == c.value {
		return false
	}
	c.value, c.round = value, s.round
	return true
}
