package execute

import (
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets/mir"
)

// move runs an instruction that only moves bits.
func (m *machine) move(st *program.Step) {
	operands, defs := st.Places[:st.Instr.NumExplicit], int(st.Instr.NumDefs)
	if defs == 0 {
		return
	}
	switch st.Move {
	case semantics.Undefine:
		m.undefine(&operands[0])
	case semantics.Copy:
		m.copy(&operands[0], &operands[1])
	case semantics.Sequence, semantics.Insert:
		if st.Move == semantics.Insert {
			m.copy(&operands[0], &operands[1])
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
	case semantics.GetElement:
		if element, ok := m.element(&operands[1], &operands[2], &operands[0]); ok {
			m.copy(&operands[0], &element)
		}
	case semantics.Shuffle:
		for k, n := range st.Picks() {
			to := st.View(0, k)
			if from, ok := st.Picked(n); ok {
				m.copy(&to, &from)
			} else {
				m.poison(&to)
			}
		}
	case semantics.SetElement:
		m.copy(&operands[0], &operands[1])
		if element, ok := m.element(&operands[0], &operands[3], &operands[0]); ok {
			m.copy(&element, &operands[2])
		}
	}
}

// element finds one of a vector's. If there may be none at the index, it poisons the result instead.
func (m *machine) element(vector, index, result *program.Place) (program.Place, bool) {
	i := m.read(index, 0, m.firstLane())
	if i.Poison == 0 && m.read(index, 64, m.firstLane()).Bits == 0 && i.Bits < uint64(vector.Elements) && (i.Undefined == 0 || !m.isOriginal) {
		return vector.Part(int(i.Bits)*vector.ElementBits(), vector.ElementBits()), true
	}
	m.poison(result)
	return program.Place{}, false
}

func (m *machine) poison(p *program.Place) {
	for at := 0; at < p.Bits; at += 64 {
		m.put(p, at, m.firstLane(), value{Poison: formula.Mask(64)})
	}
}

func (m *machine) undefine(p *program.Place) {
	for at := 0; at < p.Bits; at += 64 {
		for lane := range m.LaneCount(p) {
			m.put(p, at, lane, m.env.Undefined())
		}
	}
}

// written gives the lanes of a place that a copy writes.
func (m *machine) written(p *program.Place) uint64 {
	if p.Kind == program.Vector {
		return m.active
	}
	return 1 << m.firstLane()
}

func (m *machine) copy(to, from *program.Place) {
	switch {
	case to.Kind == program.Boolean:
		m.put(to, 0, 0, m.get(to, 0, 0).Merge(m.truths(from), m.active))
	case from.Kind == program.Boolean && !m.IsMask(to):
		mask := m.read(from, 0, 0)
		for lane := range each(m.written(to)) {
			m.put(to, 0, lane, mask.Right(uint(lane)).SignExtend(1))
		}
	default:
		// Sources are read first, since physical registers may overlap.
		m.pending = m.pending[:0]
		for at := 0; at < to.Bits; at += 64 {
			missing := ^formula.Mask(from.Bits - at)
			for lane := range each(m.written(to)) {
				v := m.read(from, at, lane)
				if from.Bits < to.Bits {
					v = v.Merge(m.env.Undefined(), missing)
				}
				m.pending = append(m.pending, v)
			}
		}
		next := 0
		for at := 0; at < to.Bits; at += 64 {
			for lane := range each(m.written(to)) {
				m.put(to, at, lane, m.pending[next])
				next++
			}
		}
	}
}

// truths gives the lane mask that a register stands for as a boolean.
func (m *machine) truths(p *program.Place) (mask value) {
	if m.HoldsTruths(p) {
		return m.get(p, 0, 0)
	}
	for lane := range each(m.active) {
		mask = mask.Merge(m.get(p, 0, lane).Truth().Left(uint(lane)), 1<<lane)
	}
	return mask
}
