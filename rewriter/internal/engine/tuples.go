package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// joinTuples relates the physical tuples of new instructions to the parts that matched ones name.
// No bound name says that such a tuple stands for its parts, yet safety must know.
func (b *builder) joinTuples(s *dsl.Build) {
	for _, slot := range s.Neighbours {
		if i := b.slot(slot); i != nil && !i.Removed && i.NumDefs == 1 && !slices.Contains(b.going, i) && b.takesIn(&i.Ops[0]) {
			b.going = append(b.going, i)
		}
	}
	for line, i := range b.built {
		for k := range i.Explicit() {
			tuple := &i.Ops[k]
			if tuple.Kind != mir.Register || !tuple.Reg.IsPhysical() || tuple.Flags&mir.Undef != 0 {
				continue
			}
			var renamable []*mir.Operand
			for _, part := range b.partsOf(tuple) {
				if part.Flags&mir.Renamable != 0 {
					renamable = append(renamable, part)
				}
				if part.IsUse() && part.Flags&mir.Undef == 0 {
					b.reads = append(b.reads, read{part.Reg, part, line})
				}
			}
			if len(renamable) > 0 && b.coverAll(renamable, tuple) {
				tuple.Flags |= mir.Renamable
			}
		}
	}
}

// takesIn reports whether a new tuple is written in place of the result def, which no operand of what goes names.
func (b *builder) takesIn(def *mir.Operand) bool {
	if !def.Reg.IsPhysical() || !b.removable(def.Parent) {
		return false
	}
	uses := func(i *mir.Instr) bool {
		return slices.ContainsFunc(i.Explicit(), func(o mir.Operand) bool { return o.Kind == mir.Register && b.overlap(o.Reg, def.Reg) })
	}
	return !slices.ContainsFunc(b.going, uses) && slices.ContainsFunc(b.built, func(i *mir.Instr) bool {
		return slices.ContainsFunc(i.Ops[:i.NumDefs], func(tuple mir.Operand) bool { return b.isPart(def, &tuple) })
	})
}

// partsOf returns the explicit operands of matched instructions that read, or write, a part of what tuple does.
func (b *builder) partsOf(tuple *mir.Operand) (parts []*mir.Operand) {
	for _, i := range slices.Concat(b.going, b.inner()) {
		for k := range i.Explicit() {
			if o := &i.Ops[k]; b.isPart(o, tuple) && o.IsDef() == tuple.IsDef() {
				parts = append(parts, o)
			}
		}
	}
	return parts
}

func (m *Machine) isPart(o, tuple *mir.Operand) bool {
	return o.Kind == mir.Register && o.Reg.IsPhysical() && o.Reg != tuple.Reg && m.covers(tuple, o.Reg, 0)
}
