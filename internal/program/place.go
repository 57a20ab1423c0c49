package program

import (
	"slices"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Kind says how a register relates to the lanes.
type Kind uint8

const (
	Shared  Kind = iota // one value for the wave
	Vector              // a value in each lane
	Boolean             // a bit in each lane, kept as a lane mask
)

// Place is some bits of a machine's cells. The zero place holds nothing.
type Place struct {
	Kind Kind
	// Words has the first cell of each word. A vector's word has one for each lane.
	Words                  []int32
	WordBits, Offset, Bits int
	Elements               int  // of a vector type; 0 otherwise
	Undefined              bool // reading it gives undefined bits
	IsVirtual              bool
}

func (p Place) Part(offset, bits int) Place {
	p.Offset, p.Bits, p.Elements = p.Offset+offset, max(min(bits, p.Bits-offset), 0), 0
	return p
}

// ElementBits is the width at which formulas see the place.
func (p *Place) ElementBits() int { return p.Bits / max(p.Elements, 1) }

// maxRegisterBits bounds a register, whatever its type says.
const maxRegisterBits = 1 << 14

// Setting is what the two versions of a function run on.
type Setting struct {
	Semantics *semantics.Set
	cpu       *targets.Subtarget
	WaveSize  int
	Lanes     int // 1 for code with generic opcodes, which describes one thread
	Generic   bool
	widths    map[*targets.Class]int // of the classes that are narrower on this CPU
	// copied has the widest value that is copied from or to a physical register.
	copied map[mir.Reg]int
	open   Opening // nil for a run on numbers
}

// layout assigns cells to the registers of one function.
type layout struct {
	*Setting
	Function *mir.Function
	Cells    int
	virtual  []Place
	physical map[[2]int]int32 // by unit and word
}

func (l *layout) word(k Kind) int32 {
	first := l.Cells
	if l.Cells++; k == Vector {
		l.Cells += l.Lanes - 1
	}
	return int32(first)
}

func (l *layout) allocate(like Place) Place {
	p := Place{Kind: like.Kind, WordBits: 64, Bits: like.Bits, Elements: like.Elements, IsVirtual: true}
	for range (p.Bits + 63) / 64 {
		p.Words = append(p.Words, l.word(p.Kind))
	}
	return p
}

// ShapeOf gives the kind and the size of a virtual register.
func (s *Setting) ShapeOf(v *mir.VReg) Place {
	wave, p := &s.Semantics.Wave, Place{Bits: 64}
	if class := s.Semantics.Target.Class(v.Class); class != nil && !class.IsBank && class.Bits > 0 {
		p.Bits = class.Bits
		for narrow, bits := range s.widths {
			if narrow.HasSubclass(class) {
				p.Bits = min(p.Bits, bits)
			}
		}
		if wave.IsBoolean(v.Class.String()) {
			return Place{Kind: Boolean, Bits: s.WaveSize}
		}
	}
	if wave.IsVector(v.Class.String()) {
		p.Kind = Vector
	}
	if v.Type != 0 {
		t := mir.TypeOf(v.Type)
		if p.Bits = t.Bits; t.Pointer {
			p.Bits = 64
			if bits, ok := s.Semantics.Pointers[t.AddrSpace]; ok {
				p.Bits = bits
			}
		}
		p.Elements = min(t.Lanes, maxRegisterBits)
		p.Bits = min(min(p.Bits, maxRegisterBits)*max(p.Elements, 1), maxRegisterBits)
	}
	return p
}

func (l *layout) Register(r mir.Reg) Place {
	switch {
	case r == mir.NoReg:
		return Place{}
	case r.IsVirtual():
		if l.virtual[r].Words == nil {
			l.virtual[r] = l.allocate(l.ShapeOf(&l.Function.VRegs[r]))
		}
		return l.virtual[r]
	}
	p := l.PhysicalShape(r)
	if part, ok := l.Semantics.PartOf(r); ok {
		return l.Register(part.Whole).Part(part.Offset, p.Bits)
	}
	first := int(r)
	if described := l.Semantics.Target.Register(r); described != nil && len(described.Units) > 0 {
		if first = int(described.Units[0]); l.Semantics.UnitBits > 0 {
			for _, unit := range described.Units {
				p.Words = append(p.Words, l.physicalWord(int(unit), 0, p.Kind))
			}
			return p
		}
	}
	for word := range (p.Bits + 63) / 64 {
		p.Words = append(p.Words, l.physicalWord(first, word, p.Kind))
	}
	return p
}

// PhysicalShape gives the kind and the size of a physical register.
func (s *Setting) PhysicalShape(r mir.Reg) Place {
	p, described := Place{WordBits: 64, Bits: max(s.copied[r], 64)}, s.Semantics.Target.Register(r)
	if described == nil || len(described.Units) == 0 {
		return p
	}
	if s.Semantics.Wave.IsVector(described.File) {
		p.Kind = Vector
	}
	if unitBits := s.Semantics.UnitBits; unitBits > 0 {
		p.WordBits, p.Bits = unitBits, unitBits*len(described.Units)
	}
	if described.Bits > 0 && (s.Semantics.UnitBits == 0 || described.Bits < p.Bits) {
		p.Bits = described.Bits
	}
	for class, bits := range s.widths {
		if class.Contains(r) {
			p.Bits = min(p.Bits, bits)
		}
	}
	return p
}

func (l *layout) physicalWord(unit, word int, k Kind) int32 {
	key := [2]int{unit, word}
	if _, ok := l.physical[key]; !ok {
		l.physical[key] = l.word(k)
	}
	return l.physical[key]
}

// named gives a register as formulas see it: a lane mask has the wave's size.
func (l *layout) named(r mir.Reg) Place {
	if slices.Contains(l.Semantics.Wave.LaneMasks, r) {
		return l.Register(r).Part(0, l.WaveSize)
	}
	return l.Register(r)
}

func (l *layout) subRegister(p Place, index mir.Sym) Place {
	if offset, bits, ok := l.Semantics.Target.SubRegIndex(index); ok && offset >= 0 {
		return p.Part(offset, bits)
	}
	return p
}

func (l *layout) operand(o *mir.Operand) Place {
	if o.Kind != mir.Register {
		return Place{}
	}
	p := l.Register(o.Reg)
	if o.Flags&mir.Implicit != 0 {
		p = l.named(o.Reg)
	}
	if o.Sub != 0 {
		p = l.subRegister(p, o.Sub)
	}
	p.Undefined = o.IsUse() && o.Flags&mir.Undef != 0
	return p
}

// LaneCount is the number of values that a place holds.
func (s *Setting) LaneCount(p *Place) int {
	if p.Kind == Vector {
		return s.Lanes
	}
	return 1
}

// wordSize is the width of a number that can be copied to or from a boolean.
const wordSize = 32

// IsMask reports whether a place gets a bit for each lane from a boolean.
func (s *Setting) IsMask(p *Place) bool {
	return p.Kind == Boolean || p.Kind == Shared && p.Bits == s.WaveSize
}

// HoldsTruths reports whether a place gives a boolean a bit for each lane.
func (s *Setting) HoldsTruths(p *Place) bool {
	return s.IsMask(p) && (p.IsVirtual || p.Bits > wordSize)
}
