package symbolic

import (
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets/mir"
)

// move runs an instruction that only moves bits.
func (m *machine) move(st *program.Step) {
	if st.Instr.NumDefs == 0 {
		return
	}
	operands := st.Places[:st.Instr.NumExplicit]
	result := &operands[0]
	switch st.Move {
	case semantics.Undefine:
		m.undefine(result)
	case semantics.Copy:
		m.copy(result, &operands[1])
	case semantics.Sequence, semantics.Insert:
		if st.Move == semantics.Insert {
			m.copy(result, &operands[1])
		}
		for k := 2; k < len(operands); k++ {
			if st.Instr.Ops[k].Kind == mir.SubRegIndex {
				m.copy(&operands[k], &operands[k-1])
			}
		}
	case semantics.Repack:
		for to, from := range st.Repacked() {
			m.copy(&to, &from)
		}
	case semantics.Shuffle:
		for k, n := range st.Picks() {
			to := st.View(0, k)
			if from, ok := st.Picked(n); ok {
				m.copy(&to, &from)
			} else {
				m.poison(&to, m.True)
			}
		}
	case semantics.GetElement, semantics.SetElement:
		m.moveElement(st, operands)
	}
}

// moveElement gets or sets one. If there is none at the index, the result is poison.
func (m *machine) moveElement(st *program.Step, operands []program.Place) {
	result, index, found := &operands[0], m.readOne(&operands[len(operands)-1]), m.False
	at := m.Resize(m.settle(index), max(index.width(), 16))
	if st.Move == semantics.SetElement {
		m.copy(result, &operands[1])
	}
	for k := range operands[1].Elements {
		to, from, here := *result, st.View(1, k), m.Equal(at, m.Int(int64(k), at.Width))
		if found = m.Or(found, here); st.Move == semantics.SetElement {
			to, from = st.View(0, k), operands[2]
		}
		if to.Bits > 0 {
			m.put(&to, 0, here, m.fitted(m.readOne(&from), to.Bits))
		}
	}
	m.poison(result, m.Or(m.Any(index.poison), m.Not(found)))
}

func (m *machine) poison(p *program.Place, where *smt.Expr) {
	if p.Bits > 0 {
		m.put(p, 0, where, m.poisonIf(m.True, m.Int(0, p.Bits)))
	}
}

func (m *machine) undefine(p *program.Place) {
	for lane := range m.LaneCount(p) * min(p.Bits, 1) {
		m.put(p, lane, m.True, m.undefined(p.Bits))
	}
}

// write gives a place its value in the lanes that a copy writes.
func (m *machine) write(to *program.Place, of func(lane int) value, varies bool) {
	switch {
	case to.Bits == 0:
	case to.Kind == program.Vector:
		for lane := range m.Lanes {
			m.put(to, lane, m.on(lane), of(lane))
		}
	case varies:
		m.put(to, 0, m.True, m.inFirstLane(of))
	default:
		m.put(to, 0, m.True, of(0))
	}
}

func (m *machine) copy(to, from *program.Place) {
	switch {
	case to.Bits == 0:
	case from.Bits == 0:
		m.write(to, func(int) value { return m.undefined(to.Bits) }, false)
	case to.Kind == program.Boolean:
		m.put(to, 0, m.True, m.blended(m.Resize(m.active, to.Bits), m.fitted(m.truths(from), to.Bits), m.get(to, 0)))
	case from.Kind == program.Boolean && !m.IsMask(to):
		mask := m.read(from, 0)
		m.write(to, func(lane int) value {
			return m.part(mask, lane, 1).apply(func(x *smt.Expr) *smt.Expr { return m.SignExtend(x, to.Bits) })
		}, true)
	default:
		lanes := m.snapshot(from, m.read)
		m.write(to, func(lane int) value { return m.fitted(lanes[lane%len(lanes)], to.Bits) }, len(lanes) > 1)
	}
}

// truths gives the lane mask that a register stands for as a boolean.
func (m *machine) truths(p *program.Place) value {
	if m.HoldsTruths(p) {
		return m.get(p, 0)
	}
	mask := make([]value, m.Lanes)
	for lane := range mask {
		v := m.get(p, lane)
		isSet := m.Any(m.And(v.bits, m.Not(v.free)))
		mask[lane] = value{isSet, m.Any(v.poison), m.And(m.Not(isSet), m.Any(v.free))}
	}
	return m.joined(mask...)
}
