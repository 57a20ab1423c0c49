package safety

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// checkBundle keeps the header of a bundle true: its members may use no register that it does not list.
// It marks the new reads of what an earlier member wrote as internal.
func (c *Change) checkBundle() *transaction.Failure {
	header, above := c.bundleAbove()
	if header == nil {
		return nil
	}
	for _, i := range c.Built {
		for k := range i.Ops {
			if why := c.checkMember(&i.Ops[k], header, above); why != nil {
				return why
			}
		}
		above = append(above, i)
	}
	return nil
}

// checkMember is checkBundle for one operand of an instruction that follows the members above.
func (c *Change) checkMember(o *mir.Operand, header *mir.Instr, above []*mir.Instr) *transaction.Failure {
	if o.Kind != mir.Register || o.Reg == mir.NoReg || o.Flags&mir.Undef != 0 {
		return nil
	}
	if o.IsUse() && c.firstWriter(above, o.Reg) != nil && !c.readFromOutside(o.Reg) {
		o.Flags |= mir.Internal
	}
	if o.Flags&mir.Internal == 0 && !(o.IsUse() && c.Target.Reserved(o.Reg)) && !c.listedIn(header, o) {
		return c.Refuse(dsl.Liveness, "it would use %s in a bundle whose header, at line %d, does not list it", c.RegName(o.Reg), header.Line)
	}
	return nil
}

// bundleAbove returns the header of the bundle that the place is in, if any, and the members above the place that stay.
func (c *Change) bundleAbove() (header *mir.Instr, above []*mir.Instr) {
	i := cmp.Or(c.Replaced, c.Next)
	if i == nil || !i.Bundled {
		return nil, nil
	}
	for i = i.Prev; i.Bundled; i = i.Prev {
		if !slices.Contains(c.Going, i) {
			above = append(above, i)
		}
	}
	if !c.IsBundleHeader(i) {
		return nil, nil
	}
	return i, above
}

// readFromOutside reports whether the replaced member read the value that r had before the bundle.
func (c *Change) readFromOutside(r mir.Reg) bool {
	return c.Replaced != nil && slices.ContainsFunc(c.Replaced.Ops, func(o mir.Operand) bool {
		return o.IsUse() && o.Reg == r && o.Flags&mir.Internal == 0
	})
}

// listedIn reports whether the header, or the replaced member, reads or writes all that o does.
func (c *Change) listedIn(header *mir.Instr, o *mir.Operand) bool {
	var listed []*mir.Operand
	for _, i := range []*mir.Instr{header, c.Replaced} {
		for k := 0; i != nil && k < len(i.Ops); k++ {
			if i.Ops[k].Kind == mir.Register && i.Ops[k].IsDef() == o.IsDef() {
				listed = append(listed, &i.Ops[k])
			}
		}
	}
	return c.coverAll(listed, o)
}

// trimHeaders has the header of each bundle that has lost a member claim no write and no access that went with it.
// The value from before the bundle would otherwise seem dead.
func (j *Judge) trimHeaders() {
	for _, e := range j.Fn.Edits() {
		if e.Kind != mir.Removed || !e.Instr.Bundled {
			continue
		}
		above := e.Instr.Prev
		for above != nil && above.Removed && above.Bundled {
			above = above.Prev
		}
		if above != nil && !above.Removed && j.IsBundleHeader(analysis.BundleHead(above)) {
			j.trimHeader(analysis.BundleHead(above))
		}
	}
}

func (j *Judge) trimHeader(header *mir.Instr) {
	var written []*mir.Operand
	trimmed := &mir.Instr{Op: header.Op, Flags: header.Flags, Attrs: header.Attrs, DebugLoc: header.DebugLoc, Mem: header.Mem, Line: header.Line}
	for _, i := range j.members(header) {
		for k := range i.Ops {
			if i.Ops[k].IsDef() {
				written = append(written, &i.Ops[k])
			}
		}
	}
	// LLVM's verifier wants a member for each kind of access that the header lists.
	for _, access := range header.MemOperands() {
		lacks := func(p targets.Property) bool {
			return !slices.ContainsFunc(j.members(header), func(i *mir.Instr) bool { return j.Is(i, p) })
		}
		if access.Load && lacks(targets.MayLoad) || access.Store && lacks(targets.MayStore) {
			trimmed.Mem = ""
		}
	}
	keep := func(o *mir.Operand) {
		if !slices.ContainsFunc(trimmed.Ops, func(kept mir.Operand) bool { return kept.Same(o) && kept.IsDef() == o.IsDef() }) {
			trimmed.Ops = append(trimmed.Ops, *o)
		}
	}
	changed := trimmed.Mem != header.Mem
	for k := range header.Ops {
		o := &header.Ops[k]
		if !o.IsDef() || o.Reg.IsVirtual() || j.coverAll(written, o) {
			keep(new(o.Detached()))
			continue
		}
		changed = true
		for _, part := range written {
			if j.Overlap(part.Reg, o.Reg) {
				keep(&mir.Operand{Kind: mir.Register, Reg: part.Reg, Flags: mir.Implicit | mir.Def})
			}
		}
	}
	if changed && header.NumExplicit == 0 {
		j.Fn.Insert(trimmed, header.Block, header)
		j.Fn.SetBundled(header, true)
		j.Fn.Remove(header)
	}
}
