package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// A new instruction may write a wider physical register than the one that it replaces did. The other parts must then be dead.

// freshParts returns the registers within def's that none of the old operands wrote.
func (c *Change) freshParts(def *mir.Operand, old []*mir.Operand) []*mir.Operand {
	var written []mir.Reg
	for _, o := range old {
		written = append(written, o.Reg)
	}
	var parts []*mir.Operand
	for _, r := range c.Analyses().Remainder(def.Reg, written) {
		parts = append(parts, &mir.Operand{Kind: mir.Register, Reg: r})
	}
	return parts
}

// abandons reports whether the rest of the register that an extra definition names holds nothing of use at a place below it.
// Where the instruction leaves that in doubt, the later readers tell.
func (j *Judge) abandons(extra *mir.Operand, place dsl.Value) bool {
	if rest := j.Target.RestOf(extra); rest != targets.RestInDoubt {
		return rest == targets.RestAbandoned
	}
	b, next := place.Place()
	others := j.Analyses().Remainder(extra.Reg, []mir.Reg{extra.Parent.Ops[0].Reg})
	return !slices.ContainsFunc(others, func(r mir.Reg) bool { return j.Analyses().UsedBefore(r, b, next) })
}

// passesThrough reports whether the operand old of an instruction that goes only seems to write more than its result.
func (c *Change) passesThrough(old *mir.Operand) bool {
	return c.Target.RestOf(old) != targets.RestWritten && !c.abandons(old, dsl.PlaceValue(old.Parent.Block, old.Parent.Next))
}

// heirOf is lastWriter, but also takes a register that has def's as its lowest part. Its Parent is set.
func (c *Change) heirOf(def *mir.Operand) *mir.Operand {
	narrow := c.Target.Register(def.Reg)
	if heir := c.lastWriter(def); heir != nil || narrow == nil || narrow.Index < 0 {
		return heir
	}
	for _, i := range slices.Backward(c.Built) {
		for k := range i.Ops[:i.NumDefs] {
			o := &i.Ops[k]
			if wide := c.Target.Register(o.Reg); c.isPart(def, o) && !wide.IsTuple() && wide.Index == narrow.Index {
				o.Parent = i
				return o
			}
		}
	}
	return nil
}
