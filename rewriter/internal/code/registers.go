package code

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// InSSAForm reports whether r has one value wherever it is read.
func (c *Code) InSSAForm(r mir.Reg) bool { return r.IsVirtual() && c.Fn.IsSSA() }

// Definition returns the operand that gives reg its value, or nil if there is not just one. Outside SSA it looks back from the operand
// that reg was read from, through blocks that have one predecessor.
func (c *Code) Definition(reg dsl.Value) *mir.Operand {
	r, from := reg.Reg(), reg.Source()
	if c.InSSAForm(r) {
		c.Watch(r)
		return c.Fn.Def(r)
	}
	c.WatchAll()
	switch {
	case r == mir.NoReg:
		return nil
	case r.IsVirtual() && c.Fn.Def(r) != nil && (from == nil || from.Parent == nil || c.Dominates(c.Fn.Def(r).Parent, from.Parent)):
		return c.Fn.Def(r)
	case from == nil || from.Parent == nil:
		return nil
	case from.IsDef():
		return from
	case c.Target.Constant(r):
		return nil
	}
	if i := c.reachingWriter(r, from.Parent); i != nil {
		return c.DefinitionIn(i, reg)
	}
	return nil
}

// maxReachingBlocks bounds the blocks that a search for a definition crosses beyond a join.
const maxReachingBlocks = 64

// reachingWriter returns the instruction that last writes r on every path to reader, or nil.
func (c *Code) reachingWriter(r mir.Reg, reader *mir.Instr) *mir.Instr {
	start := reader.Block
	b, found := start, c.writerFrom(reader.Prev, r)
	for found == nil && len(b.Preds) == 1 && b.Index != 0 && b.Preds[0] != start {
		c.Spend(1)
		b = b.Preds[0]
		found = c.writerFrom(b.Last, r)
	}
	if found != nil {
		return found
	}
	var seen []*mir.Block
	for open := []*mir.Block{b}; len(open) > 0; open = open[1:] {
		if open[0].Index == 0 || len(open[0].Preds) == 0 {
			return nil
		}
		for _, pred := range open[0].Preds {
			if slices.Contains(seen, pred) {
				continue
			} else if seen = append(seen, pred); len(seen) > maxReachingBlocks {
				return nil
			}
			if writer := c.writerFrom(pred.Last, r); writer == nil {
				open = append(open, pred)
			} else if found != nil {
				return nil
			} else {
				found = writer
			}
		}
	}
	return found
}

// writerFrom returns the nearest instruction from i up its block that writes r, or nil.
func (c *Code) writerFrom(i *mir.Instr, r mir.Reg) *mir.Instr {
	for i != nil && (i.Removed || c.IsBundleHeader(i) || !c.Analyses().Writes(i, r)) {
		i = i.Prev
	}
	return i
}

// DefinitionIn returns the operand by which i writes all of reg, or nil.
func (c *Code) DefinitionIn(i *mir.Instr, reg dsl.Value) *mir.Operand {
	for k := range i.Ops {
		if o := &i.Ops[k]; o.IsDef() && c.Covers(o, reg.Reg(), reg.Sub()) && !c.Analyses().MayKeep(i, o) {
			return o
		}
	}
	return nil
}

// Covers reports whether o names all of a register's part.
func (c *Code) Covers(o *mir.Operand, r mir.Reg, sub mir.Sym) bool {
	if r.IsVirtual() {
		return o.Reg == r && (o.Sub == 0 || o.Sub == sub)
	}
	return o.Reg.IsPhysical() && c.Target.Covers(o.Reg, r)
}

// Overlap reports whether two registers share a bit.
func (c *Code) Overlap(a, b mir.Reg) bool {
	return a == b && a != mir.NoReg || a.IsPhysical() && b.IsPhysical() && c.Target.Overlap(a, b)
}

// SameKind reports whether two virtual registers have one class and one type.
func (c *Code) SameKind(a, b mir.Reg) bool {
	x, y := &c.Fn.VRegs[a], &c.Fn.VRegs[b]
	return x.Class == y.Class && x.Type == y.Type
}
