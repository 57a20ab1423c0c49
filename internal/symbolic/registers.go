package symbolic

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets/mir"
)

// value is some bits, with masks of those that are poison and of those that may be different at each use.
type value struct{ bits, poison, free *smt.Expr }

func (v value) width() int { return v.bits.Width }

func (v value) apply(f func(*smt.Expr) *smt.Expr) value {
	return value{f(v.bits), f(v.poison), f(v.free)}
}

func (v value) zip(w value, f func(x, y *smt.Expr) *smt.Expr) value {
	return value{f(v.bits, w.bits), f(v.poison, w.poison), f(v.free, w.free)}
}

// values builds values.
type values struct{ *smt.Builder }

func (b values) defined(bits *smt.Expr) value {
	return value{bits, b.Int(0, bits.Width), b.Int(0, bits.Width)}
}

func (b values) undefined(width int) value {
	return value{b.Int(0, width), b.Int(0, width), b.Int(-1, width)}
}

// poisonIf gives bits that are all poison if a condition holds.
func (b values) poisonIf(poison, bits *smt.Expr) value {
	return value{bits, b.SignExtend(poison, bits.Width), b.Int(0, bits.Width)}
}

func (b values) part(v value, low, width int) value {
	return v.apply(func(x *smt.Expr) *smt.Expr { return b.Extract(x, low, width) })
}

// joined puts some values end to end, the lowest first.
func (b values) joined(parts ...value) value {
	var all [3][]*smt.Expr
	for _, v := range parts {
		all[0], all[1], all[2] = append(all[0], v.bits), append(all[1], v.poison), append(all[2], v.free)
	}
	return value{b.Concat(all[0]...), b.Concat(all[1]...), b.Concat(all[2]...)}
}

func (b values) either(c *smt.Expr, v, w value) value {
	return v.zip(w, func(x, y *smt.Expr) *smt.Expr { return b.If(c, x, y) })
}

// blended takes the bits that are set in a mask from v, and the others from w.
func (b values) blended(mask *smt.Expr, v, w value) value {
	return v.zip(w, func(x, y *smt.Expr) *smt.Expr { return b.Or(b.And(x, mask), b.And(y, b.Not(mask))) })
}

// fitted cuts v to a width, or extends it with undefined bits.
func (b values) fitted(v value, width int) value {
	if width <= v.width() {
		return b.part(v, 0, width)
	}
	return b.joined(v, b.undefined(width-v.width()))
}

// nameCells notes which register each cell belongs to. Lanes that no instruction writes hold the same in both versions.
func (m *machine) nameCells() {
	m.owners = map[int32]owner{}
	for r := 1; r < len(m.Function.VRegs); r++ {
		for word, cell := range m.Register(mir.Reg(r)).Words {
			m.owners[cell] = owner{m.Function.VRegs[r].Name, word}
		}
	}
	m.cells = make([]value, m.Cells)
}

type owner struct {
	name string
	word int
}

func (m *machine) cell(p *program.Place, word, lane int) *value {
	if p.Kind != program.Vector {
		lane = 0
	}
	c := &m.cells[int(p.Words[word])+lane]
	if c.bits != nil {
		return c
	} else if owner, named := m.owners[p.Words[word]]; named && p.Kind == program.Vector {
		*c = m.defined(m.hidden(fmt.Sprint("%", owner.name, " ", owner.word, " ", lane), p.WordBits))
	} else {
		*c = m.undefined(p.WordBits)
	}
	return c
}

// words visits each word of a place, with the bits of it that the place has and where in the place they are.
func words(p *program.Place, visit func(word, low, count, at int)) {
	for at := 0; at < p.Bits; {
		word, low := (p.Offset+at)/p.WordBits, (p.Offset+at)%p.WordBits
		count := min(p.WordBits-low, p.Bits-at)
		visit(word, low, count, at)
		at += count
	}
}

// get reads a place. One that holds nothing reads as a bit that is 0.
func (m *machine) get(p *program.Place, lane int) value {
	if p.Bits == 0 {
		return m.defined(m.False)
	} else if p.Undefined && (p.IsVirtual || m.isOriginal) {
		return m.undefined(p.Bits)
	}
	var parts []value
	words(p, func(word, low, count, _ int) { parts = append(parts, m.part(*m.cell(p, word, lane), low, count)) })
	return m.joined(parts...)
}

// put writes a place, where a condition holds.
func (m *machine) put(p *program.Place, lane int, where *smt.Expr, v value) {
	if p.Bits > 0 && !where.IsOnes() {
		v = m.either(where, v, m.get(p, lane))
	}
	words(p, func(word, low, count, at int) {
		c, parts := m.cell(p, word, lane), []value{m.part(v, at, count)}
		if low > 0 {
			parts = append([]value{m.part(*c, 0, low)}, parts...)
		}
		if rest := p.WordBits - low - count; rest > 0 {
			parts = append(parts, m.part(*c, low+count, rest))
		}
		*c = m.joined(parts...)
	})
}

// read is get for an instruction's source: a boolean promises nothing in the lanes that are off.
func (m *machine) read(p *program.Place, lane int) value {
	v := m.get(p, lane)
	if p.Kind == program.Boolean && m.isOriginal {
		v.free = m.Or(v.free, m.Not(m.Resize(m.active, p.Bits)))
	}
	return v
}

// on says whether a lane is.
func (m *machine) on(lane int) *smt.Expr { return m.Bit(m.active, lane) }

// inFirstLane gives a value in the lane that speaks for a vector where one value is needed.
func (m *machine) inFirstLane(of func(lane int) value) value {
	v := of(0)
	for lane := m.Lanes - 1; lane >= 0 && m.Lanes > 1; lane-- {
		v = m.either(m.on(lane), of(lane), v)
	}
	return v
}

// readOne reads a place as an instruction does that runs once.
func (m *machine) readOne(p *program.Place) value {
	if p.Kind != program.Vector {
		return m.read(p, 0)
	}
	return m.inFirstLane(func(lane int) value { return m.read(p, lane) })
}

func (m *machine) snapshot(p *program.Place, read func(*program.Place, int) value) []value {
	lanes := make([]value, m.LaneCount(p))
	for lane := range lanes {
		lanes[lane] = read(p, lane)
	}
	return lanes
}
