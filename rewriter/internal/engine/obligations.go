package engine

import (
	"cmp"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

type obligationKind uint8

// These are met when a case ends.
const (
	encodable obligationKind = iota // instr, which was changed, is well formed
	placed                          // so is instr, which is new, and it may stand where it does
	clobbers                        // what def overwrites is dead at the place
)

// These are met when the rule ends.
const (
	drops  obligationKind = iota + clobbers + 1 // what the removed def wrote is dead at the place, or written anew
	goes                                        // nothing but values is lost with instr
	moves                                       // instr, which was built again, is removed
	steers                                      // the new or changed instr leaves the edges and the calls as they were
	unused                                      // instr goes if nothing reads it
)

// obligation is a check that waits for the end state.
type obligation struct {
	kind      obligationKind
	waived    dsl.Safety
	preserved bool
	instr     *mir.Instr
	def       *mir.Operand
	heir      *mir.Operand // what defines the value of def from now on, if that is known
	place     dsl.Value
}

func (m *Machine) oblige(kind obligationKind, i *mir.Instr, def *mir.Operand) obligation {
	o := obligation{kind: kind, waived: m.waived, instr: i, def: def}
	o.preserved = def != nil && m.preserves(def.Reg)
	return o
}

// meet checks the obligations of a case that ends.
func (m *Machine) meet(obligations []obligation) *failure {
	for k := range obligations {
		switch o := &obligations[k]; {
		case o.instr.Removed:
		case o.kind != clobbers:
			if why := m.checkBuilt(o); why != nil {
				return why
			}
		case m.liveAt(o.def.Reg, o.place):
			return breach(dsl.Liveness, "%s would overwrite %s, which %s", o.instr.Op, m.name(o.def.Reg), m.whoReads(o.def.Reg, o.place))
		}
	}
	return nil
}

// checkBuilt judges a new or changed instruction, and narrows its registers to the classes that it needs.
func (m *Machine) checkBuilt(o *obligation) *failure {
	why := m.checkInputs(o)
	if why == nil && o.waived&dsl.Structure == 0 && o.kind == placed {
		why = m.outcome().checkPosition(o.instr)
	}
	if why == nil && o.waived&dsl.Structure == 0 && m.is(o.instr, targets.IsPHI) {
		why = m.outcome().checkPHI(o.instr)
	}
	if why != nil || o.waived&dsl.Encoding != 0 {
		return why
	}
	if o.kind == placed {
		if why := m.checkStage(o.instr); why != nil {
			return why
		}
	}
	narrow, err := m.Subtarget.Check(m.Fn, o.instr)
	if err != nil {
		return breach(dsl.Encoding, "the CPU cannot encode the new %s: %v", o.instr.Op, err)
	}
	for _, n := range narrow {
		m.Fn.Retype(n.Reg, n.To.Name, m.Fn.VRegs[n.Reg].Type)
	}
	return m.checkOperands(o.instr)
}

// settle removes the inner instructions that a rule has left unused, judges its
// end state, and brings debug information up to date.
func (m *Machine) settle() *failure {
	if len(m.Fn.Edits()) == 0 {
		return nil
	}
	for again := true; again; {
		again = false
		for _, o := range m.ruleChecks {
			if o.kind == unused && !o.instr.Removed && m.isDead(o.instr) {
				m.Fn.Remove(o.instr)
				again = true
			}
		}
	}
	for k := range m.ruleChecks {
		if why := m.checkAtEnd(&m.ruleChecks[k]); why != nil && m.ruleChecks[k].waived&why.broken == 0 {
			return why
		}
	}
	var why *failure
	if m.waived&dsl.Liveness == 0 && m.Fn.IsSSA() {
		why = m.checkEdits()
	}
	if m.waived&dsl.Liveness == 0 && m.Target.ClearsUpperBits() && why == nil {
		why = m.outcome().checkUpperBits()
	}
	if why == nil {
		m.updateDebug()
	}
	return why
}

func (m *Machine) checkAtEnd(o *obligation) *failure {
	end, i := m.outcome(), o.instr
	switch {
	case o.kind == drops:
		return cmp.Or(m.checkDrop(o), m.checkSideExit(o))
	case o.kind == moves && !i.Removed:
		return breach(dsl.Motion, "it would repeat the volatile or atomic access of %s", m.describe(i))
	case o.kind == steers:
		return cmp.Or(end.checkCalls(), end.checkEdges(i.Block))
	case o.kind == goes && end.steers(i):
		return cmp.Or(end.checkLoss(i), end.checkEdges(i.Block))
	case o.kind == goes:
		return end.checkLoss(i)
	}
	return nil
}
