package execute

import (
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
)

// compute runs an instruction by its formulas and reports whether it jumps.
// On vector types it works element by element.
func (m *machine) compute(st *program.Step) (jumps bool) {
	elements := 0
	if !st.Opaque && st.Access == nil {
		elements = st.Places[0].Elements
	}
	for element := range max(elements, 1) {
		m.gather(st, element)
		if st.Trap != nil {
			for lane := range each(m.taking(st)) {
				if t := m.test(st.Trap, lane); t.Bits != 0 || t.Poison != 0 || m.isOriginal && t.Undefined != 0 {
					m.stop(st, trapped)
				}
			}
		}
		if st.Jump != nil {
			t := m.test(st.Jump, m.firstLane())
			if jumps = t.Bits != 0; t.Poison != 0 {
				m.stop(st, trapped)
			} else if m.isOriginal && t.Undefined != 0 {
				m.stop(st, undecided)
			}
		}
		m.assign(st, st.Results, element)
		if st.Access != nil {
			m.access(st)
		}
	}
	return jumps
}

// enter gives a step's OnEntry results their values.
func (m *machine) enter(st *program.Step) {
	m.gather(st, 0)
	m.assign(st, st.OnEntry, 0)
	m.readMask(st)
}

// taking gives the lanes that take part in a step.
func (m *machine) taking(st *program.Step) uint64 {
	if st.PerLane {
		return m.active
	}
	return 1 << m.firstLane()
}

func (m *machine) test(t *formula.Code, lane int) value {
	part := m.env.Part
	m.env.Lane, m.env.Part = lane, 0
	v := t.Eval(&m.env).Truth()
	m.env.Part = part
	return v
}

// gather copies a step's sources into the slots, so that its results may overwrite them.
func (m *machine) gather(st *program.Step, element int) {
	for _, slot := range st.Reads {
		p := st.View(slot, element)
		values := m.gathered[slot][:m.LaneCount(&p)]
		for lane := range values {
			values[lane] = m.read(&p, 0, lane)
		}
		if m.env.Slots[slot] = values; st.Word == formula.WideWord {
			m.env.High[slot] = m.read(&p, 64, m.firstLane())
		}
	}
	if st.Opaque {
		m.digest(st)
	}
}

// digest hashes the inputs of an opaque step that its terms do not read.
func (m *machine) digest(st *program.Step) {
	slot := len(st.Places)
	digests := m.gathered[slot][:1]
	if st.PerLane {
		digests = m.gathered[slot]
	}
	for lane := range digests {
		d := value{Bits: m.trial.seed}
		if st.ReadsMemory {
			d.Bits = formula.Mix(d.Bits, m.memory.version)
		}
		for _, source := range st.Digested {
			p := &st.Places[source]
			lanes := formula.Mask(m.LaneCount(p))
			if st.PerLane {
				lanes = 1 << lane
			}
			for at := 0; at < p.Bits; at += 64 {
				for from := range each(lanes) {
					d = d.Absorb(m.read(p, at, from))
				}
			}
		}
		digests[lane] = d
	}
	m.env.Slots[slot] = digests
}

func (m *machine) assign(st *program.Step, results []semantics.Result, element int) {
	for k := range results {
		r := &results[k]
		p := st.View(r.Slot, element)
		lanes := m.taking(st)
		if p.Kind == program.Vector && !st.PerLane {
			lanes = formula.Mask(m.Lanes)
		}
		if st.PerLane && p.Kind != program.Vector {
			m.assignMask(st, r, &p)
			continue
		}
		for at := 0; at < p.Bits; at += 64 {
			m.env.Part = at / 64
			for lane := range each(lanes) {
				m.put(&p, at, lane, m.result(st, r, lane))
			}
		}
	}
}

// assignMask sets a bit for each lane that is on, and clears the others.
// The rewritten function freezes the bits: it is not its fault that a formula spreads one lane's poison to all.
func (m *machine) assignMask(st *program.Step, r *semantics.Result, p *program.Place) {
	var mask value
	m.env.Part = 0
	for lane := range each(m.active) {
		mask = mask.Merge(m.result(st, r, lane).Left(uint(lane)), 1<<lane)
	}
	if !m.isOriginal {
		mask = mask.Frozen()
	}
	m.put(p, 0, 0, mask)
}

func (m *machine) result(st *program.Step, r *semantics.Result, lane int) value {
	m.env.Lane = lane
	if m.trial.tossesCoins && st.Coin != 0 {
		return m.trial.toss(st.Coin, m.visits, lane)
	}
	v := r.Value.Eval(&m.env)
	if st.Opaque && !st.PerLane && st.Places[r.Slot].Kind == program.Vector {
		v.Bits = formula.Mix(v.Bits, uint64(lane))
	}
	if v.Poison != 0 {
		v.Poison = formula.Mask(64)
	} else if st.Poison != nil {
		if t := m.test(st.Poison, lane); t.Bits != 0 || t.Poison != 0 || m.isOriginal && t.Undefined != 0 {
			v.Poison = formula.Mask(64)
		}
	}
	return v
}
