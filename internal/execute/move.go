package execute

import (
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets/mir"
)

// move runs an instruction that only moves bits.
func (m *machine) move(st *step) {
	operands, defs := st.places[:st.instr.NumExplicit], int(st.instr.NumDefs)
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
			if st.instr.Ops[k].Kind == mir.SubRegIndex {
				m.copy(&operands[k], &operands[k-1])
			}
		}
	case semantics.Repack:
		m.repack(operands[:defs], operands[defs:])
	case semantics.GetElement:
		if element, ok := m.element(&operands[1], &operands[2], &operands[0]); ok {
			m.copy(&operands[0], &element)
		}
	case semantics.SetElement:
		m.copy(&operands[0], &operands[1])
		if element, ok := m.element(&operands[0], &operands[3], &operands[0]); ok {
			m.copy(&element, &operands[2])
		}
	}
}

// element finds one of a vector's. If there may be none at the index, it poisons the result instead.
func (m *machine) element(vector, index, result *place) (place, bool) {
	i := m.read(index, 0, m.firstLane())
	if i.Poison == 0 && i.Bits < uint64(vector.elements) && (i.Undefined == 0 || !m.isOriginal) {
		return vector.part(int(i.Bits)*vector.elementBits(), vector.elementBits()), true
	}
	for at := 0; at < result.bits; at += 64 {
		m.put(result, at, m.firstLane(), value{Poison: formula.Mask(64)})
	}
	return place{}, false
}

func (m *machine) undefine(p *place) {
	for at := 0; at < p.bits; at += 64 {
		for lane := range m.laneCount(p) {
			m.put(p, at, lane, m.env.Undefined())
		}
	}
}

// written gives the lanes of a place that a copy writes.
func (m *machine) written(p *place) uint64 {
	if p.kind == vector {
		return m.active
	}
	return 1 << m.firstLane()
}

// isMask reports whether a place holds a bit for each lane when it meets a boolean.
func (m *machine) isMask(p *place) bool {
	return p.kind == boolean || p.kind == shared && p.bits == m.waveSize
}

func (m *machine) copy(to, from *place) {
	switch {
	case to.kind == boolean:
		m.put(to, 0, 0, m.get(to, 0, 0).Merge(m.truths(from), m.active))
	case from.kind == boolean && !m.isMask(to):
		mask := m.read(from, 0, 0)
		for lane := range each(m.written(to)) {
			m.put(to, 0, lane, mask.Right(uint(lane)).SignExtend(1))
		}
	default:
		// Sources are read first, since physical registers may overlap.
		m.pending = m.pending[:0]
		for at := 0; at < to.bits; at += 64 {
			missing := ^formula.Mask(from.bits - at)
			for lane := range each(m.written(to)) {
				v := m.read(from, at, lane)
				if from.bits < to.bits {
					v = v.Merge(m.env.Undefined(), missing)
				}
				m.pending = append(m.pending, v)
			}
		}
		next := 0
		for at := 0; at < to.bits; at += 64 {
			for lane := range each(m.written(to)) {
				m.put(to, at, lane, m.pending[next])
				next++
			}
		}
	}
}

// wordSize is the width of a number that can be copied to or from a boolean.
const wordSize = 32

// truths gives the lane mask that a register stands for as a boolean.
func (m *machine) truths(p *place) (mask value) {
	if m.isMask(p) && (p.isVirtual || p.bits > wordSize) {
		return m.get(p, 0, 0)
	}
	for lane := range each(m.active) {
		mask = mask.Merge(m.get(p, 0, lane).Truth().Left(uint(lane)), 1<<lane)
	}
	return mask
}

func (m *machine) repack(results, sources []place) {
	var to, from place
	for {
		if to.bits == 0 && len(results) > 0 {
			to, results = results[0], results[1:]
		}
		if from.bits == 0 && len(sources) > 0 {
			from, sources = sources[0], sources[1:]
		}
		bits := min(to.bits, from.bits)
		if bits == 0 {
			return
		}
		toPart, fromPart := to.part(0, bits), from.part(0, bits)
		m.copy(&toPart, &fromPart)
		to, from = to.part(bits, to.bits), from.part(bits, from.bits)
	}
}
