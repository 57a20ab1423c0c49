package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkBundle keeps the header of a bundle true: its members may use no register that it does not list.
// It marks the new reads of what an earlier member wrote as internal.
func (b *builder) checkBundle() *failure {
	header, above := b.bundleAbove()
	if header == nil {
		return nil
	}
	for _, i := range b.built {
		for k := range i.Ops {
			if why := b.checkMember(&i.Ops[k], header, above); why != nil {
				return why
			}
		}
		above = append(above, i)
	}
	return nil
}

// checkMember is checkBundle for one operand of an instruction that follows the members above.
func (b *builder) checkMember(o *mir.Operand, header *mir.Instr, above []*mir.Instr) *failure {
	if o.Kind != mir.Register || o.Reg == mir.NoReg || o.Flags&mir.Undef != 0 {
		return nil
	}
	if o.IsUse() && builtin.FirstWriter(b.Analyses(), slices.Values(above), o.Reg) != nil && !b.readFromOutside(o.Reg) {
		o.Flags |= mir.Internal
	}
	if o.Flags&mir.Internal == 0 && !(o.IsUse() && b.Target.Reserved(o.Reg)) && !b.listedIn(header, o) {
		return b.refuse(dsl.Liveness, "it would use %s in a bundle whose header, at line %d, does not list it", b.name(o.Reg), header.Line)
	}
	return nil
}

// bundleAbove returns the header of the bundle that the place is in, if any, and the members above the place that stay.
func (b *builder) bundleAbove() (header *mir.Instr, above []*mir.Instr) {
	i := b.replaced
	if i == nil {
		i = b.next
	}
	if i == nil || !i.Bundled {
		return nil, nil
	}
	for i = i.Prev; i.Bundled; i = i.Prev {
		if !slices.Contains(b.going, i) {
			above = append(above, i)
		}
	}
	if !b.isBundleHeader(i) {
		return nil, nil
	}
	return i, above
}

// readFromOutside reports whether the replaced member read the value that r had before the bundle.
func (b *builder) readFromOutside(r mir.Reg) bool {
	return b.replaced != nil && slices.ContainsFunc(b.replaced.Ops, func(o mir.Operand) bool {
		return o.IsUse() && o.Reg == r && o.Flags&mir.Internal == 0
	})
}

// listedIn reports whether the header, or the replaced member, reads or writes all that o does.
func (b *builder) listedIn(header *mir.Instr, o *mir.Operand) bool {
	var listed []*mir.Operand
	for _, i := range []*mir.Instr{header, b.replaced} {
		for k := 0; i != nil && k < len(i.Ops); k++ {
			if i.Ops[k].Kind == mir.Register && i.Ops[k].IsDef() == o.IsDef() {
				listed = append(listed, &i.Ops[k])
			}
		}
	}
	return b.coverAll(listed, o)
}
