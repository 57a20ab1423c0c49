package execute

import (
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

type value = formula.Value

// kind says how a register relates to the lanes.
type kind uint8

const (
	shared  kind = iota // one value for the wave
	vector              // a value in each lane
	boolean             // a bit in each lane, kept as a lane mask
)

// place is some bits of a machine's cells. The zero place holds nothing.
type place struct {
	kind kind
	// words has the first cell of each word. A vector's word has one for each lane.
	words                  []int32
	wordBits, offset, bits int
	elements               int  // of a vector type; 0 otherwise
	undefined              bool // reading it gives undefined bits
	isVirtual              bool
}

func (p place) part(offset, bits int) place {
	p.offset, p.bits, p.elements = p.offset+offset, max(min(bits, p.bits-offset), 0), 0
	return p
}

// elementBits is the width at which formulas see the place.
func (p *place) elementBits() int { return p.bits / max(p.elements, 1) }

// maxRegisterBits bounds a register, whatever its type says.
const maxRegisterBits = 1 << 14

// setting is what the two versions of a function run on.
type setting struct {
	semantics *semantics.Set
	cpu       *targets.Subtarget
	waveSize  int
	lanes     int // 1 for code with generic opcodes, which describes one thread
	generic   bool
	// copied has the widest value that is copied from or to a physical register.
	copied map[mir.Reg]int
}

// layout assigns cells to the registers of one function.
type layout struct {
	*setting
	function *mir.Function
	cells    int
	virtual  []place
	physical map[[2]int]int32 // by unit and word
}

func (l *layout) word(k kind) int32 {
	first := l.cells
	if l.cells++; k == vector {
		l.cells += l.lanes - 1
	}
	return int32(first)
}

func (l *layout) allocate(like place) place {
	p := place{kind: like.kind, wordBits: 64, bits: like.bits, elements: like.elements, isVirtual: true}
	for range (p.bits + 63) / 64 {
		p.words = append(p.words, l.word(p.kind))
	}
	return p
}

// shapeOf gives the kind and the size of a virtual register.
func (s *setting) shapeOf(v *mir.VReg) place {
	wave, p := &s.semantics.Wave, place{bits: 64}
	if class := s.semantics.Target.Class(v.Class); class != nil && !class.IsBank && class.Bits > 0 {
		p.bits = class.Bits
		if wave.IsBoolean(v.Class.String()) {
			return place{kind: boolean, bits: s.waveSize}
		}
	}
	if wave.IsVector(v.Class.String()) {
		p.kind = vector
	}
	if v.Type != 0 {
		t := mir.TypeOf(v.Type)
		if p.bits = t.Bits; t.Pointer {
			p.bits = 64
			if bits, ok := s.semantics.Pointers[t.AddrSpace]; ok {
				p.bits = bits
			}
		}
		p.elements = min(t.Lanes, maxRegisterBits)
		p.bits = min(min(p.bits, maxRegisterBits)*max(p.elements, 1), maxRegisterBits)
	}
	return p
}

func (l *layout) register(r mir.Reg) place {
	switch {
	case r == mir.NoReg:
		return place{}
	case r.IsVirtual():
		if l.virtual[r].words == nil {
			l.virtual[r] = l.allocate(l.shapeOf(&l.function.VRegs[r]))
		}
		return l.virtual[r]
	}
	p, units := place{wordBits: 64, bits: max(l.copied[r], 64)}, []int{int(r)}
	if described := l.semantics.Target.Register(r); described != nil && len(described.Units) > 0 {
		units = units[:0]
		for _, unit := range described.Units {
			units = append(units, int(unit))
		}
		if l.semantics.Wave.IsVector(described.File) {
			p.kind = vector
		}
		if unitBits := l.semantics.UnitBits; unitBits > 0 {
			p.wordBits, p.bits = unitBits, unitBits*len(units)
		}
		if described.Bits > 0 && (l.semantics.UnitBits == 0 || described.Bits < p.bits) {
			p.bits = described.Bits
		}
		if l.semantics.UnitBits > 0 {
			for _, unit := range units {
				p.words = append(p.words, l.physicalWord(unit, 0, p.kind))
			}
			return p
		}
	}
	for word := range (p.bits + 63) / 64 {
		p.words = append(p.words, l.physicalWord(units[0], word, p.kind))
	}
	return p
}

func (l *layout) physicalWord(unit, word int, k kind) int32 {
	key := [2]int{unit, word}
	if _, ok := l.physical[key]; !ok {
		l.physical[key] = l.word(k)
	}
	return l.physical[key]
}

// named gives a register as formulas see it: a lane mask has the wave's size.
func (l *layout) named(r mir.Reg) place {
	if slices.Contains(l.semantics.Wave.LaneMasks, r) {
		return l.register(r).part(0, l.waveSize)
	}
	return l.register(r)
}

func (l *layout) subRegister(p place, index mir.Sym) place {
	if offset, bits, ok := l.semantics.Target.SubRegIndex(index); ok && offset >= 0 {
		return p.part(offset, bits)
	}
	return p
}

func (l *layout) operand(o *mir.Operand) place {
	if o.Kind != mir.Register {
		return place{}
	}
	p := l.register(o.Reg)
	if o.Flags&mir.Implicit != 0 {
		p = l.named(o.Reg)
	}
	if o.Sub != 0 {
		p = l.subRegister(p, o.Sub)
	}
	p.undefined = o.IsUse() && o.Flags&mir.Undef != 0
	return p
}

// get reads up to 64 bits of a place, from bit at. Those past its end are 0.
func (m *machine) get(p *place, at, lane int) value {
	bits := min(p.bits-at, 64)
	// A physical register holds what it holds, and late passes use undef only to keep it out of liveness.
	if p.undefined && (p.isVirtual || m.isOriginal) {
		return m.env.Undefined().And(formula.Mask(bits))
	}
	if p.kind != vector {
		lane = 0
	}
	if p.wordBits == 64 && p.offset+at == 0 && bits > 0 {
		return m.cells[int(p.words[0])+lane].And(formula.Mask(bits))
	}
	var v value
	for done := 0; done < bits; {
		word, low := (p.offset+at+done)/p.wordBits, (p.offset+at+done)%p.wordBits
		count := min(p.wordBits-low, bits-done)
		v = v.Merge(m.cells[int(p.words[word])+lane].Right(uint(low)).Left(uint(done)), formula.Mask(count)<<done)
		done += count
	}
	return v
}

// put writes up to 64 bits of a place, from bit at.
func (m *machine) put(p *place, at, lane int, v value) {
	bits := min(p.bits-at, 64)
	if p.kind != vector {
		lane = 0
	}
	if p.wordBits == 64 && p.offset+at == 0 && bits > 0 {
		cell := &m.cells[int(p.words[0])+lane]
		*cell = cell.Merge(v, formula.Mask(bits))
		return
	}
	for done := 0; done < bits; {
		word, low := (p.offset+at+done)/p.wordBits, (p.offset+at+done)%p.wordBits
		count := min(p.wordBits-low, bits-done)
		cell := &m.cells[int(p.words[word])+lane]
		*cell = cell.Merge(v.Right(uint(done)).Left(uint(low)), formula.Mask(count)<<low)
		done += count
	}
}

// read is get for an instruction's source: a boolean promises nothing in the lanes
// that are off. Code that is partly lowered may rely on their keeping their bits.
func (m *machine) read(p *place, at, lane int) value {
	v := m.get(p, at, lane)
	if p.kind == boolean && m.isOriginal {
		v = v.Merge(m.env.Undefined(), ^m.active&formula.Mask(p.bits))
	}
	return v
}

// laneCount is the number of values that a place holds.
func (m *machine) laneCount(p *place) int {
	if p.kind == vector {
		return m.lanes
	}
	return 1
}
