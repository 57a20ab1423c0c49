package symbolic

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
)

// machine runs one version along a path.
type machine struct {
	values
	*program.Program
	*walk
	isOriginal bool

	cells  []value
	owners map[int32]owner
	active *smt.Expr // a bit for each lane
	site   site
	writes map[string]int

	stores []store // since the last event
	loads  []store // with no data
	events []event
	// trapped says that its behaviour is undefined.
	trapped *smt.Expr
	// ended says that it will run no further, and cut that it has not come to its end.
	ended, cut bool
}

// Rounds is the most times that a path goes through one block.
const Rounds = 3

func (w *walk) run(version int) *machine {
	m := &machine{values: values{w.Builder}, Program: w.Pair.Versions[version], walk: w, isOriginal: version == 0, writes: map[string]int{}, trapped: w.False}
	m.nameCells()
	for k := range m.Program.Inputs {
		in := &m.Program.Inputs[k]
		for lane := range m.LaneCount(&in.Place) {
			if in.Bits > 0 {
				m.put(&in.Place, lane, m.True, m.input(in, lane, m.Pair.Inputs[k].IsTyped()))
			}
		}
	}
	m.active = m.True
	if whole := m.Register(m.Semantics.Wave.Mask); whole.Bits > 0 {
		if m.Lanes > 1 {
			m.active = m.Var(activeName, m.Lanes)
			m.Plain = m.And(m.Plain, m.Not(m.Any(m.Not(m.active))))
		}
		m.put(&whole, 0, m.True, m.defined(m.Resize(m.active, whole.Bits)))
	}
	visits := make([]int, len(m.Blocks))
	for from, at := -1, 0; !m.ended && at >= 0 && at < len(m.Blocks); {
		if visits[at]++; visits[at] > Rounds {
			m.cut, m.Bounded = true, true
			break
		}
		from, at = at, m.visit(from, at)
	}
	return m
}

// input gives a register its value. In generic code each element of it may be poison.
func (m *machine) input(in *program.Source, lane int, isTyped bool) value {
	bits := m.Var(inputName(in.Reg, lane), in.Bits)
	if !isTyped {
		return m.defined(bits)
	}
	var elements []value
	for k, width := 0, in.ElementBits(); k < max(in.Elements, 1); k++ {
		elements = append(elements, m.poisonIf(m.poisonVariable(poisonName(in.Reg, k)), m.Extract(bits, k*width, width)))
	}
	return m.joined(elements...)
}

// visit runs a block and returns the next.
func (m *machine) visit(from, at int) int {
	b := &m.Blocks[at]
	m.transfer(b.Edges[from])
	m.transfer(b.Arrivals)
	for k := range b.Steps {
		if st := &b.Steps[k]; st.Hoisted {
			m.begin(st)
			m.enter(st)
		}
	}
	m.transfer(b.Imports)
	for k := 0; !m.ended; k++ {
		if k == b.Terminators {
			m.transfer(b.Exports)
		}
		if k == len(b.Steps) {
			break
		} else if st := &b.Steps[k]; m.step(st) {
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
	if m.Size() > maxSize {
		m.gap(m.True, "it is too large")
		m.ended, m.cut = true, true
		return false
	}
	m.begin(st)
	if st.Unread && st.Places[0].Kind == program.Boolean {
		m.undefine(&st.Places[0])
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
	if m.end(st); st.Returns {
		m.ended = true
	} else if st.Leaves {
		m.gap(m.True, fmt.Sprintf("%s has no semantics", st.Instr.Op))
		m.ended, m.cut = true, true
	} else if st.Move != semantics.Nothing {
		m.readMask()
	}
	return jumps && !m.ended
}

// maxSize bounds the expressions of one problem.
const maxSize = 3_000_000

func (m *machine) readMask() {
	if m.Mask.Bits > 0 {
		m.active = m.settle(m.part(m.get(&m.Mask, 0), 0, m.Lanes))
	}
}
