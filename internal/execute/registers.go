package execute

import (
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
)

type value = formula.Value

// get reads up to 64 bits of a place, from bit at. Those past its end are 0.
func (m *machine) get(p *program.Place, at, lane int) value {
	bits := min(p.Bits-at, 64)
	// A physical register holds what it holds, and late passes use undef only to keep it out of liveness.
	if p.Undefined && (p.IsVirtual || m.isOriginal) {
		return m.env.Undefined().And(formula.Mask(bits))
	}
	if p.Kind != program.Vector {
		lane = 0
	}
	if p.WordBits == 64 && p.Offset+at == 0 && bits > 0 {
		return m.cells[int(p.Words[0])+lane].And(formula.Mask(bits))
	}
	var v value
	for done := 0; done < bits; {
		word, low := (p.Offset+at+done)/p.WordBits, (p.Offset+at+done)%p.WordBits
		count := min(p.WordBits-low, bits-done)
		v = v.Merge(m.cells[int(p.Words[word])+lane].Right(uint(low)).Left(uint(done)), formula.Mask(count)<<done)
		done += count
	}
	return v
}

// put writes up to 64 bits of a place, from bit at.
func (m *machine) put(p *program.Place, at, lane int, v value) {
	bits := min(p.Bits-at, 64)
	if p.Kind != program.Vector {
		lane = 0
	}
	if p.WordBits == 64 && p.Offset+at == 0 && bits > 0 {
		cell := &m.cells[int(p.Words[0])+lane]
		*cell = cell.Merge(v, formula.Mask(bits))
		return
	}
	for done := 0; done < bits; {
		word, low := (p.Offset+at+done)/p.WordBits, (p.Offset+at+done)%p.WordBits
		count := min(p.WordBits-low, bits-done)
		cell := &m.cells[int(p.Words[word])+lane]
		*cell = cell.Merge(v.Right(uint(done)).Left(uint(low)), formula.Mask(count)<<low)
		done += count
	}
}

// read is get for an instruction's source: a boolean promises nothing in the lanes
// that are off. Code that is partly lowered may rely on their keeping their bits.
func (m *machine) read(p *program.Place, at, lane int) value {
	v := m.get(p, at, lane)
	if p.Kind == program.Boolean && m.isOriginal {
		v = v.Merge(m.env.Undefined(), ^m.active&formula.Mask(p.Bits))
	}
	return v
}
