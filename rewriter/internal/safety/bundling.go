package safety

import (
	"cmp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/code"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Bundle puts the instructions from first through last under a header that lists what they read and write.
// They still run in order, so a read of what an earlier member wrote is marked internal.
func (j *Judge) Bundle(first, last *mir.Instr) *transaction.Failure {
	if first.Block != last.Block || !first.Before(last) {
		return transaction.Failf("%s does not stand above %s in one block", j.Describe(first), j.Describe(last))
	}
	if pending, _ := j.Fn.Property("pseudosPending"); pending {
		if why := j.Refuse(dsl.Encoding, "LLVM has yet to expand pseudo instructions, and would not find them in a bundle"); why != nil {
			return why
		}
	}
	var members []*mir.Instr
	for i := first; i != last.Next; i = i.Next {
		if why := j.checkJoins(i); why != nil {
			return why
		}
		members = append(members, i)
	}
	j.Spend(10 * len(members))
	header := &mir.Instr{Op: code.BundleOpcode, Line: first.Line}
	var defs, uses []mir.Operand
	var accesses []string
	for _, i := range filter(members, func(i *mir.Instr) bool { return !i.Debug }) {
		defs, uses = j.listOperands(i, defs, uses)
		header.Flags, header.DebugLoc = header.Flags|i.Flags&mir.FrameFlags, cmp.Or(header.DebugLoc, i.DebugLoc)
		if (j.Is(i, targets.MayLoad) || j.Is(i, targets.MayStore)) && (len(accesses) == 0 || i.Mem != accesses[0]) {
			accesses = append(accesses, i.Mem)
		}
	}
	if !slices.Contains(accesses, "") { // a member without memory operands may access anything
		header.Mem = strings.Join(accesses, ", ")
	}
	header.Ops = append(defs, uses...)
	j.Fn.Insert(header, first.Block, first)
	for _, i := range members {
		j.Fn.SetBundled(i, true)
	}
	return nil
}

// tables start the operands whose entries later passes lay out, or drop if they find no use.
var tables = []string{"%stack.", "%fixed-stack.", "%jump-table."}

// checkJoins keeps out of a new bundle what LLVM's passes look for, as they do not look inside.
func (j *Judge) checkJoins(i *mir.Instr) *transaction.Failure {
	awaitsPass := func(o mir.Operand) bool {
		return o.Reg.IsVirtual() || slices.ContainsFunc(tables, func(prefix string) bool { return strings.Contains(o.Text, prefix) })
	}
	switch {
	case Bundled(i) || j.IsBundleHeader(i):
		return transaction.Failf("%s is in a bundle already", j.Describe(i))
	case i.Debug:
	case j.Steers(i) || j.Is(i, targets.IsCall) || j.Is(i, targets.IsInlineAsm) || j.marksAddress(i) || hasBindingAnnotation(i):
		return j.Refuse(dsl.Structure, "%s cannot be part of a bundle", j.Describe(i))
	case slices.ContainsFunc(i.Ops, awaitsPass) || j.Is(i, targets.IsCopy) || j.awaitsExpansion(i):
		return j.Refuse(dsl.Encoding, "a later pass has yet to change %s, and would not find it in a bundle", j.Describe(i))
	}
	return nil
}

// marksAddress reports whether i is a marker that matters to the emitted code, and not just to liveness.
func (j *Judge) marksAddress(i *mir.Instr) bool {
	return j.Analyses().IsMarker(i) && (!j.Is(i, targets.IsMeta) || j.Is(i, targets.IsPosition))
}

// awaitsExpansion reports whether i stands for other instructions. Any pseudo may, unless the target says which.
func (j *Judge) awaitsExpansion(i *mir.Instr) bool {
	expands, listed := j.Target.Property("Expands")
	if !listed {
		expands = targets.IsPseudo
	}
	return j.Is(i, expands) && !j.Is(i, targets.IsMeta)
}

// listOperands adds the registers of a member to the header's lists.
func (j *Judge) listOperands(i *mir.Instr, defs, uses []mir.Operand) (_, _ []mir.Operand) {
	find := func(list []mir.Operand, r mir.Reg) int {
		return slices.IndexFunc(list, func(o mir.Operand) bool { return o.Reg == r })
	}
	for k := range i.Ops {
		o := &i.Ops[k]
		if !o.IsUse() || o.Reg == mir.NoReg {
			continue
		}
		switch at := find(uses, o.Reg); {
		case j.writtenInside(defs, o):
			j.Fn.SetFlags(o, o.Flags|mir.Internal)
			if at := find(defs, o.Reg); at >= 0 && o.Flags&mir.Killed != 0 {
				defs[at].Flags |= mir.Dead
			}
		case at < 0:
			uses = append(uses, mir.Operand{Kind: mir.Register, Reg: o.Reg, Flags: mir.Implicit | o.Flags&(mir.Killed|mir.Undef)})
		default:
			uses[at].Flags = (uses[at].Flags | o.Flags&mir.Killed) &^ (^o.Flags & mir.Undef)
		}
	}
	for _, o := range i.Ops {
		if !o.IsDef() || o.Reg == mir.NoReg {
			continue
		}
		listed := mir.Operand{Kind: mir.Register, Reg: o.Reg, Flags: mir.Implicit | mir.Def | o.Flags&mir.Dead}
		if at := find(defs, o.Reg); at >= 0 {
			defs[at] = listed
		} else {
			defs = append(defs, listed)
		}
	}
	return defs, uses
}

// writtenInside reports whether the definitions of earlier members together give all that a use reads.
func (j *Judge) writtenInside(defs []mir.Operand, use *mir.Operand) bool {
	var written []*mir.Operand
	for k := range defs {
		written = append(written, &defs[k])
	}
	return j.coverAll(written, use)
}

// Unbundle dissolves the bundle that i is part of. Its header goes.
func (j *Judge) Unbundle(i *mir.Instr) *transaction.Failure {
	if !Bundled(i) {
		return transaction.Failf("%s is in no bundle", j.Describe(i))
	}
	head := analysis.BundleHead(i)
	members := j.members(head)
	var defs []mir.Operand
	for _, i := range members {
		if why := j.checkLeaves(i, defs); why != nil {
			return why
		}
		defs = append(defs, filter(i.Ops, func(o mir.Operand) bool { return o.IsDef() })...)
	}
	for _, i := range members {
		j.Fn.SetBundled(i, false)
		for k := range i.Ops {
			j.Fn.SetFlags(&i.Ops[k], i.Ops[k].Flags&^mir.Internal)
		}
	}
	if j.IsBundleHeader(head) {
		j.Fn.Remove(head)
	}
	// In a bundle any of the readers may have the kill flag.
	for _, i := range members {
		for k := range i.Ops {
			if o := &i.Ops[k]; o.IsUse() && !i.Debug && o.Flags&mir.Undef == 0 {
				j.Revive(o)
			}
		}
	}
	return nil
}

// members returns the instructions of the bundle that starts at head, without a header.
func (j *Judge) members(head *mir.Instr) (members []*mir.Instr) {
	for i := head; i != nil && (i == head || i.Bundled); i = i.Next {
		if j.Spend(10); !j.IsBundleHeader(i) {
			members = append(members, i)
		}
	}
	return members
}

// checkLeaves refuses to part a member from those above it, which have these definitions, if it depends on standing with them.
func (j *Judge) checkLeaves(i *mir.Instr, defs []mir.Operand) *transaction.Failure {
	isRelative := func(o mir.Operand) bool { return o.Kind == mir.Other && strings.HasPrefix(o.Text, "target-flags(") }
	if j.Steers(i) || j.Is(i, targets.IsCall) || j.marksAddress(i) || slices.ContainsFunc(i.Ops, isRelative) {
		if why := j.Refuse(dsl.Structure, "%s may depend on its distance from the rest of its bundle", j.Describe(i)); why != nil {
			return why
		}
	}
	for k := range i.Ops {
		if o := &i.Ops[k]; o.IsUse() && !i.Debug && o.Reg != mir.NoReg && o.Flags&(mir.Internal|mir.Undef) == 0 && j.writtenInside(defs, o) {
			return j.Refuse(dsl.Motion, "%s reads the value that %s had before its bundle", j.Describe(i), j.RegName(o.Reg))
		}
	}
	return nil
}
