package execute

import (
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/targets/mir"
)

// wordBytes is the unit in which memory is kept and sampled.
const wordBytes = 4

// memory is the world outside the registers. Each lane sees its own stores over
// seeded contents. Other lanes' stores could reach it only through an event,
// such as a barrier or a call, and every event gives memory new contents.
type memory struct {
	stored  map[address]stored // since the last event
	epoch   uint64             // the number of events so far
	version uint64             // the number of events and stores
}

// address is an aligned word, as one lane sees it.
type address struct {
	space, word uint64
	lane        int
}

type stored struct {
	value
	mask uint64 // the bits that were stored
}

// content gives a word of an epoch's memory, under the given stores.
func (t *trial) content(a address, epoch uint64, stores map[address]stored) value {
	s := stores[a]
	if t.given != nil && t.given.Memory != nil {
		return t.given.Memory(a.space, a.word, epoch).Merge(s.value, s.mask)
	}
	return value{Bits: t.word(a, epoch)}.Merge(s.value, s.mask)
}

func (m *machine) access(st *program.Step) {
	a, data := st.Access, &st.Places[st.Access.Slot]
	bytes := a.Bytes
	if whole := (data.Bits + 7) / 8; bytes == 0 || bytes > whole {
		bytes = whole
	}
	if a.Store && m.taking(st) != 0 {
		m.memory.version++
		m.observed = m.visits
	}
	for lane := range each(m.taking(st)) {
		m.env.Lane = lane
		start := a.Address.Eval(&m.env)
		switch astray := start.Poison != 0 || m.isOriginal && start.Undefined != 0; {
		case start.Poison != 0 && m.Generic:
			m.stop(st, trapped)
		case astray && a.Store:
			m.lost |= 1 << lane
		default:
			var below value
			for at := 0; at < data.Bits; at += 64 {
				from, count := start.Bits+uint64(at/8), min(max(bytes-at/8, 0), 8)
				if a.Store {
					m.store(address{a.Space, from, lane}, count, m.storable(data, at, lane))
				} else if astray {
					m.put(data, at, lane, m.env.Undefined())
				} else {
					below = m.extend(m.load(st, address{a.Space, from, lane}, count), count, a.Extend, below)
					m.put(data, at, lane, below)
				}
			}
		}
	}
}

// storable pads a register that is not whole bytes.
func (m *machine) storable(p *program.Place, at, lane int) value {
	return m.env.Undefined().Merge(m.read(p, at, lane), formula.Mask(p.Bits-at))
}

// extend fills 64 bits of which some bytes were loaded. below has the 64 bits before them.
func (m *machine) extend(v value, bytes int, how string, below value) value {
	switch {
	case how == "zero" || bytes == 8:
		return v
	case how == "sign" && bytes > 0:
		return v.SignExtend(8 * bytes)
	case how == "sign":
		return below.Right(63).SignExtend(1)
	}
	return m.env.Undefined().Merge(v, formula.Mask(8*bytes))
}

// pieces calls visit for each word that count bytes from a touch, with the bit
// that they start at in the word and in the value, and a mask of their width.
func pieces(a address, count int, visit func(word address, inWord, inValue uint, mask uint64)) {
	for done := 0; done < count; {
		at := a.word + uint64(done)
		low := int(at % wordBytes)
		n := min(wordBytes-low, count-done)
		visit(address{a.space, at - uint64(low), a.lane}, uint(8*low), uint(8*done), formula.Mask(8*n))
		done += n
	}
}

func (m *machine) load(st *program.Step, a address, count int) (v value) {
	epoch, stores := m.memory.epoch, m.memory.stored
	if st.Access.Invariant {
		epoch, stores = 0, nil
	}
	pieces(a, count, func(word address, inWord, inValue uint, mask uint64) {
		content := m.trial.content(word, epoch, stores)
		if m.onLoad != nil && stores[word].mask == 0 {
			m.onLoad(word, content, st.PerLane)
		}
		v = v.Merge(content.Right(inWord).Left(inValue), mask<<inValue)
	})
	return v
}

func (m *machine) store(a address, count int, v value) {
	if m.memory.stored == nil {
		m.memory.stored = map[address]stored{}
	}
	pieces(a, count, func(word address, inWord, inValue uint, mask uint64) {
		s := m.memory.stored[word]
		m.memory.stored[word] = stored{s.Merge(v.Right(inValue).Left(inWord), mask<<inWord), s.mask | mask<<inWord}
	})
}

// event is an instruction that acts on the world, with all that it could see.
type event struct {
	step     *program.Step
	active   uint64
	operands []snapshot // one for each of the instruction's; empty for a result
	stored   map[address]stored
}

// snapshot is a copy of a register: for each 64 bits, one value or one for each lane.
type snapshot struct {
	bits  int
	parts [][]value
}

func (m *machine) snapshot(p *program.Place, read func(p *program.Place, at, lane int) value) snapshot {
	s := snapshot{bits: p.Bits}
	for at := 0; at < p.Bits; at += 64 {
		values := make([]value, m.LaneCount(p))
		for lane := range values {
			values[lane] = read(p, at, lane)
		}
		s.parts = append(s.parts, values)
	}
	return s
}

// affect runs an instruction whose effect is unknown: it shows the world its
// sources, and gets arbitrary results.
func (m *machine) affect(st *program.Step) {
	e := event{step: st, active: m.active, stored: m.memory.stored, operands: make([]snapshot, len(st.Instr.Ops))}
	for k := range st.Instr.Ops {
		switch o := &st.Instr.Ops[k]; {
		case o.IsUse():
			e.operands[k] = m.snapshot(&st.Places[k], m.read)
		case o.IsInt():
			e.operands[k] = snapshot{64, [][]value{{{Bits: uint64(o.Imm)}}}}
		case o.Kind != mir.Register:
			e.operands[k] = snapshot{64, [][]value{{{Bits: formula.Hash(m.Function.OperandString(o))}}}}
		}
	}
	m.events, m.observed = append(m.events, e), m.visits
	m.memory = memory{epoch: m.memory.epoch + 1, version: m.memory.version + 1}
	for k := range st.Instr.Ops {
		if p := &st.Places[k]; st.Instr.Ops[k].IsDef() {
			for at := 0; at < p.Bits; at += 64 {
				for lane := range each(m.written(p)) {
					m.put(p, at, lane, m.trial.result(m.memory.epoch, k, p, at, lane))
				}
			}
		}
	}
}
