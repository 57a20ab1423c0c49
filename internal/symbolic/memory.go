package symbolic

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets/mir"
)

// store is one byte that a lane may store. As in the executor, a lane sees its own
// stores over unknown contents, and every event gives memory new contents.
type store struct {
	space          uint64
	lane           int
	where, address *smt.Expr
	data           value
}

// memory names the contents of a space after a number of events, or which of them are poison.
type memory struct {
	space, epoch uint64
	isPoison     bool
}

func (w *walk) contents(of memory, address *smt.Expr, width int) *smt.Expr {
	name := fmt.Sprint("memory ", of)
	w.memories[name] = of
	return w.Apply(name, width, address)
}

// byteAt gives a byte as a lane sees it.
func (m *machine) byteAt(space uint64, lane int, address *smt.Expr, epoch int, stores []store) value {
	v := m.defined(m.contents(memory{space, uint64(epoch), false}, address, 8))
	if m.Generic {
		isPoison := m.And(m.poisonVariable(poisonInMemory), m.contents(memory{space, uint64(epoch), true}, address, 1))
		v = m.poisonIf(isPoison, v.bits)
	}
	for _, s := range stores {
		if s.space == space && s.lane == lane {
			v = m.either(m.And(s.where, m.Equal(s.address, address)), s.data, v)
		}
	}
	return v
}

// isFirst says whether a lane is the one that speaks for the wave.
func (m *machine) isFirst(lane int) *smt.Expr {
	if lane == 0 {
		return m.Or(m.on(0), m.Not(m.Any(m.active)))
	}
	return m.And(m.on(lane), m.Not(m.Any(m.Extract(m.active, 0, lane))))
}

func (m *machine) access(st *program.Step, f *formulas) {
	a, data := st.Access, &st.Places[st.Access.Slot]
	bytes, epoch, stores := a.Bytes, len(m.events), m.stores
	if whole := (data.Bits + 7) / 8; bytes == 0 || bytes > whole {
		bytes = whole
	}
	if a.Invariant {
		epoch, stores = 0, nil
	}
	m.eachTaking(st, f, func(lane int) number { return f.value(a.Address.Term, lane) }, func(lane int, takes *smt.Expr, start value) {
		if astray := m.And(takes, m.Any(start.poison)); m.Generic || m.isOriginal {
			m.trap(astray)
		} else {
			m.gap(astray, "an address may be poison")
		}
		address := func(k int) *smt.Expr { return m.Add(start.bits, m.Int(int64(k), 64)) }
		load := func(lane int) value {
			loaded := make([]value, bytes)
			for k := range loaded {
				loaded[k] = m.byteAt(a.Space, lane, address(k), epoch, stores)
			}
			return m.extended(m.joined(loaded...), data.Bits, a.Extend)
		}
		for k := range bytes {
			m.loads = append(m.loads, store{space: a.Space, lane: lane, where: takes, address: address(k)})
		}
		switch {
		case bytes == 0:
		case !a.Store && lane >= 0:
			m.put(data, lane, takes, load(lane))
		case !a.Store:
			m.write(data, load, len(stores) > 0)
		case lane >= 0:
			m.store(a.Space, lane, takes, address, m.fitted(m.read(data, lane), 8*bytes))
		default:
			for lane := range m.Lanes {
				m.store(a.Space, lane, m.isFirst(lane), address, m.fitted(m.read(data, lane), 8*bytes))
			}
		}
	})
}

func (m *machine) store(space uint64, lane int, where *smt.Expr, address func(k int) *smt.Expr, v value) {
	for k := range v.width() / 8 {
		m.stores = append(m.stores, store{space, lane, where, address(k), m.part(v, 8*k, 8)})
	}
}

func (m *machine) extended(v value, width int, how string) value {
	switch how {
	case "zero":
		return v.apply(func(x *smt.Expr) *smt.Expr { return m.Resize(x, width) })
	case "sign":
		return v.apply(func(x *smt.Expr) *smt.Expr { return m.SignExtend(x, width) })
	}
	return m.fitted(v, width)
}

// history stands for all that has happened to memory.
func (m *machine) history() *smt.Expr {
	h := m.Int(int64(len(m.events)), 64)
	for _, s := range m.stores {
		h = m.Apply(fmt.Sprint("after ", s.space, s.lane), 64, h, s.where, s.address, s.data.bits)
	}
	return h
}

// event is an instruction that acts on the world, with all that it could see.
type event struct {
	step     *program.Step
	active   *smt.Expr
	operands [][]value // in each lane; nil for a result
	stores   []store
}

// affect runs an instruction whose effect is unknown: it shows the world its sources, and gets any results.
func (m *machine) affect(st *program.Step) {
	e := event{step: st, active: m.active, stores: m.stores, operands: make([][]value, len(st.Instr.Ops))}
	for k := range st.Instr.Ops {
		if o := &st.Instr.Ops[k]; o.IsUse() {
			e.operands[k] = m.snapshot(&st.Places[k], m.read)
		} else if o.Kind != mir.Register {
			e.operands[k] = []value{m.defined(m.constant(m.Function, o))}
		}
	}
	m.events, m.stores = append(m.events, e), nil
	for k := range st.Instr.Ops {
		if p := &st.Places[k]; st.Instr.Ops[k].IsDef() {
			m.write(p, func(lane int) value {
				name := resultName(uint64(len(m.events)), k, lane)
				m.results[name] = m.Var(name, p.Bits)
				return m.defined(m.results[name])
			}, false)
		}
	}
}
