package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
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

// resultWithin returns the explicit result of i that its operand extra only names more of, or nil.
func (j *Judge) resultWithin(i *mir.Instr, extra *mir.Operand) *mir.Operand {
	for k := range i.Ops[:i.NumDefs] {
		if result := &i.Ops[k]; j.isPart(result, extra) && extra.IsDef() && j.isExtra(i, extra) {
			return result
		}
	}
	return nil
}

// abandons reports whether the rest of the register that an extra definition names holds nothing of use at a place below it.
//
// LLVM puts such an operand on a write of one part that starts a value, and also on one whose other parts live on. The second
// also reads the register. If it does so by an explicit operand the two look alike, and only the later readers can tell.
func (j *Judge) abandons(extra *mir.Operand, place dsl.Value) bool {
	result := j.resultWithin(extra.Parent, extra)
	if result == nil || !j.Target.KeepsUpperBits(result.Reg) {
		return false
	}
	doubtful := false
	for _, o := range extra.Parent.Ops {
		if o.IsUse() && o.Flags&mir.Implicit != 0 && j.Overlap(o.Reg, extra.Reg) && !j.Target.Covers(result.Reg, o.Reg) {
			return false
		}
		doubtful = doubtful || o.IsUse() && o.Reg == extra.Reg
	}
	b, next := place.Place()
	used := func(r mir.Reg) bool { return j.Analyses().UsedBefore(r, b, next) }
	return !doubtful || !slices.ContainsFunc(j.Analyses().Remainder(extra.Reg, []mir.Reg{result.Reg}), used)
}

// passesThrough reports whether the operand old of an instruction that goes only seems to write more than its result.
func (c *Change) passesThrough(old *mir.Operand) bool {
	i := old.Parent
	result := c.resultWithin(i, old)
	return result != nil && c.Target.KeepsUpperBits(result.Reg) && !c.abandons(old, dsl.PlaceValue(i.Block, i.Next))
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
