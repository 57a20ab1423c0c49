package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// JoinTuples relates the physical tuples of new instructions to the parts that matched ones name.
// No bound name says that such a tuple stands for its parts, yet safety must know.
func (c *Change) JoinTuples(s *dsl.Build) {
	for _, slot := range s.Neighbours {
		if i := c.Slot(slot); i != nil && !i.Removed && i.NumDefs == 1 && !slices.Contains(c.Going, i) && c.takesIn(&i.Ops[0]) {
			c.Going = append(c.Going, i)
		}
	}
	for line, i := range c.Built {
		for k := range i.Explicit() {
			tuple := &i.Ops[k]
			if tuple.Kind != mir.Register || !tuple.Reg.IsPhysical() || tuple.Flags&mir.Undef != 0 {
				continue
			}
			var renamable []*mir.Operand
			for _, part := range c.partsOf(tuple) {
				if part.Flags&mir.Renamable != 0 {
					renamable = append(renamable, part)
				}
				if part.IsUse() && part.Flags&mir.Undef == 0 {
					c.reads = append(c.reads, read{part.Reg, part, line})
				}
			}
			if len(renamable) > 0 && c.coverAll(renamable, tuple) {
				tuple.Flags |= mir.Renamable
			}
		}
	}
}

// takesIn reports whether a new tuple is written in place of the result def, which no operand of what goes names.
func (c *Change) takesIn(def *mir.Operand) bool {
	if !def.Reg.IsPhysical() || !c.Removable(def.Parent) {
		return false
	}
	uses := func(i *mir.Instr) bool {
		return slices.ContainsFunc(i.Explicit(), func(o mir.Operand) bool { return o.Kind == mir.Register && c.Overlap(o.Reg, def.Reg) })
	}
	return !slices.ContainsFunc(c.Going, uses) && slices.ContainsFunc(c.Built, func(i *mir.Instr) bool {
		return slices.ContainsFunc(i.Ops[:i.NumDefs], func(tuple mir.Operand) bool { return c.isPart(def, &tuple) })
	})
}

// partsOf returns the explicit operands of matched instructions that read, or write, a part of what tuple does.
func (c *Change) partsOf(tuple *mir.Operand) (parts []*mir.Operand) {
	for _, i := range slices.Concat(c.Going, c.inner()) {
		for k := range i.Explicit() {
			if o := &i.Ops[k]; c.isPart(o, tuple) && o.IsDef() == tuple.IsDef() {
				parts = append(parts, o)
			}
		}
	}
	return parts
}

func (j *Judge) isPart(o, tuple *mir.Operand) bool {
	return o.Kind == mir.Register && o.Reg.IsPhysical() && o.Reg != tuple.Reg && j.Covers(tuple, o.Reg, 0)
}
