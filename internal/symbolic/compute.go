package symbolic

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
)

func (m *machine) enter(st *program.Step) {
	m.assign(st, m.gather(st, 0), st.OnEntry, 0)
	m.readMask()
}

// compute runs an instruction by its formulas and reports whether it jumps.
func (m *machine) compute(st *program.Step) (jumps bool) {
	elements := 0
	if !st.Opaque && st.Access == nil {
		elements = st.Places[0].Elements
	}
	for element := range max(elements, 1) {
		f := m.gather(st, element)
		for _, t := range st.Valid {
			if valid := f.test(t, 0).bits; m.isOriginal {
				m.Assumed = append(m.Assumed, valid)
			} else {
				m.gap(m.Not(valid), fmt.Sprintf("it may build a %s that is not valid", st.Instr.Op))
			}
		}
		for _, t := range st.Modelled {
			m.unmodelled(st, m.Not(f.test(t, 0).bits))
		}
		if st.Trap != nil {
			m.eachTaking(st, f, func(lane int) number { return f.test(st.Trap.Term, lane) }, func(_ int, takes *smt.Expr, t value) {
				m.trap(m.And(takes, m.Or(t.bits, t.poison)))
			})
		}
		if st.Jump != nil {
			t := m.once(st, f, func(lane int) number { return f.test(st.Jump.Term, lane) })
			m.trap(t.poison)
			jumps = m.decide(t.bits)
		}
		m.assign(st, f, st.Results, element)
		if st.Access != nil {
			m.access(st, f)
		}
		m.Guessed = m.Guessed || f.guessed
	}
	return jumps
}

func (m *machine) trap(where *smt.Expr) { m.trapped = m.Or(m.trapped, where) }

func (m *machine) unmodelled(st *program.Step, where *smt.Expr) {
	m.gap(where, fmt.Sprintf("%s has no semantics for some of its constants", st.Instr.Op))
}

// gather reads a step's sources, so that its results may overwrite them.
func (m *machine) gather(st *program.Step, element int) *formulas {
	word := max(st.Word, 64)
	f := &formulas{Builder: m.Builder, word: word, lanes: m.WaveSize, done: map[inLane]number{}}
	f.choose = func(usual *smt.Expr) *smt.Expr { return m.choose(word, usual) }
	sources := map[int][]value{}
	for _, slot := range append(st.Reads[:len(st.Reads):len(st.Reads)], st.Digested...) {
		sources[slot] = m.snapshot(new(st.View(slot, element)), m.read)
	}
	settled := map[[2]int]number{}
	source := func(slot, lane int) number {
		lanes := sources[slot]
		key := [2]int{slot, lane % len(lanes)}
		if f.varies = f.varies || len(lanes) > 1; settled[key].bits == nil {
			settled[key] = number{m.settleSource(lanes[key[1]], &st.Places[slot], key[1]), m.Any(lanes[key[1]].poison), m.False}
		}
		return settled[key]
	}
	f.slot = func(slot, lane int) number {
		switch {
		case slot == semantics.FlagsSlot:
			return f.plain(m.Resize(m.Flags[st.Instr], word))
		case sources[slot] != nil:
			n := source(slot, lane)
			n.bits = m.Resize(n.bits, word)
			return n
		case slot < len(st.Instr.Ops):
			return f.plain(m.SignExtend(m.constant(m.Function, &st.Instr.Ops[slot]), word))
		}
		var inputs []number
		for _, slot := range st.Digested {
			for from := range sources[slot] {
				if !st.PerLane || from == lane%len(sources[slot]) {
					inputs = append(inputs, source(slot, from))
				}
			}
		}
		if st.ReadsMemory {
			inputs = append(inputs, f.plain(m.history()))
		}
		return f.unknownFunction("digest", word, inputs)
	}
	return f
}

// valueOf gives a number that a lane may use as a value.
func (m *machine) valueOf(st *program.Step, n number, used *smt.Expr) value {
	m.unmodelled(st, m.And(n.unknown, used))
	return m.poisonIf(n.poison, n.bits)
}

// once evaluates something for an instruction that runs once.
func (m *machine) once(st *program.Step, f *formulas, of func(lane int) number) value {
	in := func(lane int) value { return m.valueOf(st, of(lane), m.True) }
	if v := in(0); !f.varies {
		return v
	}
	return m.inFirstLane(in)
}

// eachTaking evaluates something for each lane that may take part in a step, with the condition that it does. If the step runs once, the lane is -1.
func (m *machine) eachTaking(st *program.Step, f *formulas, of func(lane int) number, use func(lane int, takes *smt.Expr, v value)) {
	if !st.PerLane {
		use(-1, m.True, m.once(st, f, of))
		return
	}
	for lane := range m.Lanes {
		use(lane, m.on(lane), m.valueOf(st, of(lane), m.on(lane)))
	}
}

func (m *machine) assign(st *program.Step, f *formulas, results []semantics.Result, element int) {
	for _, r := range results {
		p := st.View(r.Slot, element)
		if p.Bits == 0 {
			continue
		}
		isMask := st.PerLane && p.Kind != program.Vector
		of := func(lane int) number {
			if m.site.lane, m.site.part, m.site.parts = lane, element, st.Places[r.Slot].Elements; !isMask {
				return m.result(st, f, r, lane, p.Bits)
			}
			if m.site.part, m.site.parts = lane, m.Lanes; m.isOriginal {
				return m.result(st, f, r, lane, 1)
			}
			return f.frozen(m.result(st, f, r, lane, 1)) // as the executor does
		}
		switch {
		case isMask:
			var mask []value
			m.eachTaking(st, f, of, func(_ int, takes *smt.Expr, v value) { mask = append(mask, m.either(takes, v, m.defined(m.False))) })
			m.put(&p, 0, m.True, m.joined(mask...).apply(func(x *smt.Expr) *smt.Expr { return m.Resize(x, p.Bits) }))
		case p.Kind == program.Vector && !st.PerLane:
			for lane := range m.Lanes {
				m.put(&p, lane, m.True, m.valueOf(st, of(lane), m.True))
			}
		default:
			m.eachTaking(st, f, of, func(lane int, takes *smt.Expr, v value) { m.put(&p, lane, takes, v) })
		}
	}
	m.site.lane, m.site.part, m.site.parts, m.site.bits = 0, 0, 0, 0
}

func (m *machine) result(st *program.Step, f *formulas, r semantics.Result, lane, width int) number {
	m.site.bits = width
	n := f.value(r.Value.Term, lane)
	for n.bits.Width < width { // only a result that is opaque or undefined is so wide
		clear(f.done)
		f.part = fmt.Sprint(" ", n.bits.Width)
		n.bits = m.Concat(n.bits, f.value(r.Value.Term, lane).bits)
		clear(f.done)
	}
	if f.part = ""; st.Opaque && !st.PerLane && st.Places[r.Slot].Kind == program.Vector {
		n.bits = m.Apply("lane", width, n.bits, m.Int(int64(lane), 8))
	}
	if n.bits = m.Extract(n.bits, 0, width); st.Poison != nil {
		t := f.test(st.Poison.Term, lane)
		n.poison, n.unknown = m.Or(n.poison, t.bits, t.poison), m.Or(n.unknown, t.unknown)
	}
	return n
}
