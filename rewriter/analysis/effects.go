package analysis

import (
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Writes reports whether i may change any part of r, by an operand or by the
// register mask of a call.
func (a *Function) Writes(i *mir.Instr, r mir.Reg) bool {
	for k := range i.Ops {
		o := &i.Ops[k]
		if o.IsDef() && a.overlap(o.Reg, r) || o.Kind == mir.RegMask && r.IsPhysical() && a.target.Clobbers(o.Text, r) {
			return true
		}
	}
	return false
}

// Reads reports whether i depends on any part of r. Undefined operands and
// those of debug instructions do not count. A return reads the callee-saved
// registers, and a call that may throw those that its landing pad lists.
// A COPY to a vector register reads the mask of lanes.
func (a *Function) Reads(i *mir.Instr, r mir.Reg) bool {
	for k := range i.Ops {
		if o := &i.Ops[k]; isRead(i, o) && a.overlap(o.Reg, r) {
			return true
		}
	}
	return a.readsUnseen(i, r) || r.IsPhysical() && a.overlap(a.UnlistedMask(i), r)
}

// readsUnseen reports whether i leaves for code that needs r, although no operand says so.
func (a *Function) readsUnseen(i *mir.Instr, r mir.Reg) bool {
	return r.IsPhysical() && (a.GivesBack(i, r) || a.handsOver(i, r))
}

// MayKeep reports whether i may leave the register of its definition def as it was.
func (a *Function) MayKeep(i *mir.Instr, def *mir.Operand) bool {
	return def.Flags&mir.Implicit != 0 && a.is(i, targets.MayKeepImplicitDefs)
}

func isRead(i *mir.Instr, o *mir.Operand) bool {
	return o.IsUse() && !i.Debug && o.Flags&(mir.Undef|mir.DebugUse) == 0
}

func (a *Function) overlap(x, y mir.Reg) bool {
	if x.IsPhysical() && y.IsPhysical() {
		return a.target.Overlap(x, y)
	}
	return x == y && x != mir.NoReg
}

// UnlistedMask returns the mask of lanes under which i copies to a vector register, or NoReg.
// COPY has no operand for that until its registers are allocated.
func (a *Function) UnlistedMask(i *mir.Instr) mir.Reg {
	if i.NumDefs == 0 || !a.is(i, targets.IsCopy) {
		return mir.NoReg
	}
	if r := i.Ops[0].Reg; r.IsPhysical() && a.target.Register(r) != nil {
		return a.target.LaneMask(a.target.Register(r).File)
	} else if r.IsVirtual() {
		if class := a.target.Class(a.f.VRegs[r].Class); class != nil {
			return a.target.LaneMask(class.File)
		}
	}
	return mir.NoReg
}
