package safety

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Revive clears the kill and dead flags that a new use makes false.
func (j *Judge) Revive(use *mir.Operand) {
	r := use.Reg
	if r.IsVirtual() {
		j.ReviveVirtual(r)
	} else if r.IsPhysical() && !j.Target.Reserved(r) {
		j.revivePhysical(r, use.Parent.Block, use.Parent)
	}
}

// ReviveVirtual clears all kill and dead flags of a virtual register.
func (j *Judge) ReviveVirtual(r mir.Reg) {
	for def := range j.Fn.Defs(r) {
		j.Fn.SetFlags(def, def.Flags&^mir.Dead)
	}
	for use := range j.Fn.Uses(r) {
		if j.Fn.VRegs[r].NumKills == 0 {
			break
		}
		j.Fn.SetFlags(use, use.Flags&^mir.Killed)
	}
}

// revivePhysical goes back from a place to r's definition, or to a use that shows r to be alive.
func (j *Judge) revivePhysical(r mir.Reg, b *mir.Block, next *mir.Instr) {
	i := b.Last
	if next != nil {
		i = next.Prev
	}
	for done := false; i != nil && !done; i = i.Prev {
		defined := j.DefinitionIn(i, dsl.RegValue(r, 0)) != nil
		for k := range i.Ops {
			o := &i.Ops[k]
			if o.Kind != mir.Register || i.Debug || !j.Overlap(o.Reg, r) || defined && o.IsUse() {
				continue
			}
			j.Fn.SetFlags(o, o.Flags&^(mir.Killed|mir.Dead))
			done = done || o.Flags&mir.Undef == 0 && j.Covers(o, r, 0) && !i.Bundled
		}
	}
}
