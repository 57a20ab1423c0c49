package builtin

import (
	"iter"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func motion() []*dsl.Function {
	reg, place, inst := param("r", dsl.Reg), param("at", dsl.Place), param("i", dsl.Inst)
	pair := []dsl.Param{param("a", dsl.Inst), param("b", dsl.Inst)}
	return []*dsl.Function{
		function("live", []dsl.Param{reg, place}, dsl.Bool, global, "Whether something after the place may read what r holds there: `live(r, b.end)`.",
			func(f *frame, a []value) value {
				b, next := a[1].Place()
				return dsl.BoolValue(analyses(f).LiveBefore(a[0].Reg(), b, next))
			}),
		function("unchangedBetween", []dsl.Param{reg, inst, place}, dsl.Bool, global, "Whether nothing between i and the place writes r.",
			func(f *frame, a []value) value {
				b, next := a[2].Place()
				writer := analyses(f).Way(a[1].Instr(), b, next).Writer(a[0].Reg(), nil)
				f.Blame(writer, "writes", a[0].Reg())
				return dsl.BoolValue(writer == nil)
			}),
		function("unchangedUntilUses", []dsl.Param{reg, param("v", dsl.Reg)}, dsl.Bool, global,
			"Whether nothing writes r between the definition of the virtual register v and any of its uses.", unchangedUntilUses),
		function("precedes", pair, dsl.Bool, watched, "Whether a stands above b in the function's text.",
			func(_ *frame, a []value) value { return dsl.BoolValue(a[0].Instr().Before(a[1].Instr())) }),
		function("distance", pair, dsl.Int, global, "The number of instructions between a and a later b of its block, or nil.", func(f *frame, a []value) value {
			from, to := a[0].Instr(), a[1].Instr()
			if from.Block != to.Block || !from.Before(to) {
				return value{}
			}
			count := 0
			for i := range analyses(f).Way(from, to.Block, to).All() {
				if !i.Debug {
					count++
				}
			}
			return integer(count)
		}),
		function("canMove", []dsl.Param{inst, place}, dsl.Bool, global,
			"Whether i would do the same at a place in its block: it crosses nothing that it depends on or that depends on it.", canMove),
	}
}

// FirstWriter returns the first of instrs that writes any part of r, or nil.
func FirstWriter(a *analysis.Function, instrs iter.Seq[*mir.Instr], r mir.Reg) *mir.Instr {
	for i := range instrs {
		if a.Writes(i, r) {
			return i
		}
	}
	return nil
}

func unchangedUntilUses(f *frame, a []value) value {
	def := f.Host.Definition(a[1])
	if def == nil || !def.Reg.IsVirtual() {
		return dsl.BoolValue(false)
	}
	users := host(f).Users(def.Reg).Elems()
	for k, user := range users {
		i := user.Instr()
		if k+1 < len(users) && users[k+1].Instr().Block == i.Block && !Is(f.Target, i, targets.IsPHI) {
			continue // the way to a later use passes this one
		}
		if writer := analyses(f).WayOnwards(def.Parent, i.Block, i).Writer(a[0].Reg(), nil); writer != nil {
			f.Blame(writer, "writes", a[0].Reg())
			return dsl.BoolValue(false)
		}
	}
	return dsl.BoolValue(true)
}

func canMove(f *frame, a []value) value {
	i, an := a[0].Instr(), analyses(f)
	b, next := a[1].Place()
	if b != i.Block {
		return dsl.BoolValue(false)
	}
	for other := range an.Way(i, b, next).All() {
		depends := slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
			return o.Kind == mir.RegMask || o.Kind == mir.Register && o.Reg != mir.NoReg && !f.Target.Constant(o.Reg) &&
				(an.Writes(other, o.Reg) || o.IsDef() && an.Reads(other, o.Reg))
		})
		if !other.Debug && (depends || an.IsMarker(i) || an.Conflict(i, other) || Is(f.Target, other, targets.IsTerminator)) {
			f.Blame(other, "is in the way", mir.NoReg)
			return dsl.BoolValue(false)
		}
	}
	return dsl.BoolValue(true)
}
