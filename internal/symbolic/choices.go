package symbolic

import (
	"fmt"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets/mir"
)

// Where an instruction may give any bits, the rewritten function must be right for all of them, and
// the original needs just one choice that agrees. So the rewritten function runs first, on variables.
// The original then chooses by what it saw: whatever makes the two agree is a proof.

// write is one of the times that a register is written.
type write struct {
	register string
	ordinal  int
}

// written is what the rewritten function did in a write.
type written struct {
	meaning *semantics.Meaning
	lanes   []value
}

// site is what the bits being chosen will end up in.
type site struct {
	write
	meaning *semantics.Meaning
	lane    int
	// part is the element, or the bit of a lane mask, of which the register has so many.
	part, parts int
	bits        int // of a part
	count       map[[2]int]int
}

// begin prepares for the choices of a step.
func (m *machine) begin(st *program.Step) {
	name := st.Instr.Op.String()
	if st.Instr.NumDefs > 0 {
		name = m.Function.OperandString(&st.Instr.Ops[0])
	}
	m.writes[name]++
	m.site = site{write: write{name, m.writes[name]}, meaning: st.Meaning, count: map[[2]int]int{}}
}

// end notes what a step of the rewritten function has written.
func (m *machine) end(st *program.Step) {
	if w := (written{meaning: st.Meaning}); !m.isOriginal {
		if st.Instr.NumDefs > 0 && len(st.Places) > 0 {
			w.lanes = m.snapshot(&st.Places[0], m.get)
		}
		m.wrote[m.site.write] = w
	}
}

// choose gives bits that may be any. Those that they would usually be may be nil.
func (m *machine) choose(width int, usual *smt.Expr) *smt.Expr {
	s := &m.site
	s.count[[2]int{s.lane, s.part}]++
	name := fmt.Sprint(s.write, s.lane, s.part, s.count[[2]int{s.lane, s.part}])
	twin := m.wrote[s.write]
	switch {
	case !m.isOriginal:
		return m.hidden(name, width)
	case m.Style == Unchosen:
		m.Choices = append(m.Choices, m.hidden("own "+name, width))
		return m.Choices[len(m.Choices)-1]
	}
	if m.Chose = true; twin.meaning == s.meaning && m.Style == AsTwin {
		return m.hidden(name, width)
	} else if twin.lanes == nil && usual != nil && m.Style == AsTwin {
		return usual
	} else if twin.lanes == nil {
		twin.lanes = m.shownInPlaceOf(s.register)
	}
	if twin.lanes == nil {
		return m.Int(0, width)
	}
	bits := twin.lanes[s.lane%len(twin.lanes)].bits
	if size := bits.Width / max(s.parts, 1); size > 0 {
		bits = m.Extract(bits, s.part*size, size)
	}
	if bits.Width < s.bits { // a wider float has its sign at the top
		bits = m.Concat(m.Resize(bits, s.bits-1), m.Sign(bits))
	}
	return m.Resize(bits, width)
}

// shownInPlaceOf gives what the rewritten function shows the world where the original shows a register, or else the last thing that it shows.
func (m *machine) shownInPlaceOf(register string) (lanes []value) {
	if len(m.Blocks) != 1 {
		return nil
	}
	events := m.rewritten.events
	for _, st := range m.Blocks[0].Steps {
		if !st.Effect || len(events) == 0 {
			continue
		}
		for k, shown := range events[0].operands[:min(len(events[0].operands), len(st.Instr.Ops))] {
			if o := &st.Instr.Ops[k]; o.IsUse() && m.Function.OperandString(o) == register {
				return shown
			} else if o.IsUse() && o.Flags&mir.Implicit == 0 || lanes == nil && o.IsUse() {
				lanes = shown
			}
		}
		events = events[1:]
	}
	return lanes
}

// use is a lane of a virtual register, from one of its bits on.
type use struct {
	owner
	offset, width, lane int
}

// settleSource is settle for a lane of a source. Where the original has no twin to follow,
// it takes undefined bits as the rewritten function did, in whichever instruction that read them.
func (m *machine) settleSource(v value, p *program.Place, lane int) *smt.Expr {
	if v.free.IsZero() || !p.IsVirtual || p.Undefined {
		return m.settle(v)
	}
	key := use{m.owners[p.Words[0]], p.Offset, v.width(), lane}
	if !m.isOriginal {
		m.took[key] = m.settle(v)
		return m.took[key]
	} else if m.took[key] == nil || m.Style != AsTwin || m.wrote[m.site.write].meaning == m.site.meaning {
		return m.settle(v)
	}
	m.Chose = true
	return m.Or(m.And(v.bits, m.Not(v.free)), m.And(m.took[key], v.free))
}

// settle gives the bits of a value for one use.
func (m *machine) settle(v value) *smt.Expr {
	if v.free.IsZero() {
		return v.bits
	}
	return m.Or(m.And(v.bits, m.Not(v.free)), m.And(m.choose(v.width(), nil), v.free))
}
