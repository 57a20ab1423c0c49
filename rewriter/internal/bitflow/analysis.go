// Package bitflow finds which bits of each virtual register are known, and which are demanded.
//
// It names no opcode: what an instruction does to bits is read from the terms of its semantics.
// One that has none knows nothing and demands all, and so does a register that is physical,
// has several definitions, is a vector or is wider than 64 bits.
//
// What is known holds wherever the register is not poison, in each lane that wrote it. The bits
// that are not demanded may all change at once, in any registers, with no effect on the function.
// Both are computed on demand, as the best fixpoint through PHIs, and follow the function's edits.
package bitflow

import (
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Analysis answers for one function. It is for one goroutine.
type Analysis struct {
	*Model
	f *mir.Function
	// acyclic has the PHIs that close a loop know nothing and demand all.
	acyclic bool

	known    *solver[known]
	demanded *solver[uint64]
	steps    []*step // by instruction; nil until it is looked at
	// looseMask says that lanes may be turned on to read what they did not write.
	looseMask bool

	touched []*mir.Instr
	retyped []mir.Reg
	err     error
}

// Analyse returns the analysis of a parsed function.
func (m *Model) Analyse(f *mir.Function) *Analysis { return m.analyse(f, false) }

// AnalyseAcyclic returns an analysis that carries nothing round a loop. What is known there may depend on bits that
// are not demanded, so a rewrite that counts on both must take one of the two from such an analysis.
func (m *Model) AnalyseAcyclic(f *mir.Function) *Analysis { return m.analyse(f, true) }

func (m *Model) analyse(f *mir.Function, acyclic bool) *Analysis {
	a := &Analysis{Model: m, f: f, acyclic: acyclic}
	a.restart(a.hasLooseMask())
	f.Observe(func(e mir.Event) {
		if e.Kind == mir.Touched && !e.Instr.Debug {
			a.touched = append(a.touched, e.Instr)
		}
		a.noteRetyped(e.Edits)
	})
	return a
}

func (a *Analysis) restart(looseMask bool) {
	a.looseMask, a.steps = looseMask, nil
	a.known, a.demanded = newSolver(forwards{Analysis: a, values: new([]known)}, len(a.f.VRegs)), newSolver(&backwards{Analysis: a}, len(a.f.VRegs))
}

// Bits is what is known of a register. The masks lie within its width.
type Bits struct {
	Zeros, Ones uint64
	// Sign is the number of top bits that equal the sign, itself included.
	Sign int
}

// Known tells of a register as an operand reads it. An error is a fault in the semantics.
func (a *Analysis) Known(o *mir.Operand) (Bits, error) {
	a.update()
	p := a.part(o)
	if !p.fits() {
		return Bits{Sign: 1}, a.err
	}
	k := a.readSome(o)
	return Bits{k.zeros & p.mask(), k.ones & p.mask(), k.signBits(p.bits)}, a.err
}

// Demanded gives the bits of an operand's register, or sub-register, that some reader needs.
func (a *Analysis) Demanded(o *mir.Operand) (uint64, error) {
	a.update()
	a.demanded.update()
	p := a.part(o)
	if !a.tracks(o.Reg) {
		return p.mask(), a.err
	}
	demanded := a.demanded.value(o.Reg) >> p.offset & p.mask()
	return demanded, a.err
}

func (a *Analysis) noteRetyped(edits []mir.Edit) {
	for k := range edits {
		if edits[k].Kind == mir.Retyped {
			a.retyped = append(a.retyped, edits[k].Reg)
		}
	}
}

// update catches up with the edits, as far as what is known goes.
func (a *Analysis) update() {
	// No event tells of a change of type until it is final, so one that is not counts now and once more.
	final := len(a.retyped)
	a.noteRetyped(a.f.Edits())
	for _, r := range a.retyped {
		if int(r) < len(a.f.VRegs) {
			for o := range a.f.Defs(r) {
				a.touched = append(a.touched, o.Parent)
			}
			for o := range a.f.Uses(r) {
				a.touched = append(a.touched, o.Parent)
			}
		}
	}
	a.retyped = append(a.retyped[:0], a.retyped[final:]...)
	maskChanged := false
	for _, i := range a.touched {
		a.forget(i)
		a.forgetResults(i)
		maskChanged = maskChanged || a.loosensMask(i)
	}
	if a.touched = a.touched[:0]; maskChanged && a.hasLooseMask() != a.looseMask {
		a.restart(!a.looseMask)
	}
	a.known.update()
}

// forget makes stale the equations that an instruction had a part in, or has now.
func (a *Analysis) forget(i *mir.Instr) {
	a.steps = container.Grown(a.steps, int(i.ID)+1)
	if old := a.steps[i.ID]; old != nil {
		for k := range old.operands {
			a.touch(&old.operands[k])
		}
	}
	a.steps[i.ID] = nil
	for k := range i.Ops {
		a.touch(&operand{reg: i.Ops[k].Reg, isDef: i.Ops[k].IsDef()})
	}
}

// forgetResults forgets the copies below a call, of which its callee promises something.
func (a *Analysis) forgetResults(call *mir.Instr) {
	if len(a.setting.Semantics.Arguments.Integers) == 0 || !a.setting.Is(call, targets.IsCall) {
		return
	}
	for i, reach := call.Next, program.ArgumentReach; i != nil && reach >= 0; i = i.Next {
		if !i.Debug {
			a.forget(i)
			reach--
		}
	}
}

func (a *Analysis) touch(o *operand) {
	if !o.reg.IsVirtual() {
		return
	}
	if a.demanded.touch(o.reg); o.isDef {
		a.known.touch(o.reg)
	}
}
