package analysis

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

// The block is long enough for indexes of several runs.
func TestIndexesAgreeWithAWalkWhileTheCodeChanges(t *testing.T) {
	random, a := rand.New(rand.NewPCG(1, 2)), newFunction(nil)
	b := a.f.Blocks[0]
	regs := []mir.Reg{mir.Physical(mir.Intern("vgpr0")), mir.Physical(mir.Intern("vgpr0_vgpr1")), mir.Physical(mir.Intern("vgpr2")), a.f.NewVReg(0, 0), a.f.NewVReg(0, 0)}
	opcodes := []mir.Sym{mir.Intern("COPY"), mir.Intern("G_LOAD"), mir.Intern("G_STORE"), mir.Intern("EH_LABEL")}
	a.f.Commit()
	var all []*mir.Instr
	pick := func() *mir.Instr { return all[random.IntN(len(all))] }
	for step := range 4000 {
		switch {
		case step > 100 && random.IntN(4) == 0:
			a.f.Remove(pick())
		case step > 100 && random.IntN(40) == 0:
			a.f.Rollback(max(0, len(a.f.Edits())-random.IntN(10)))
		default:
			// The last register is rare, so that its own lists serve as the index.
			def := mir.Operand{Kind: mir.Register, Flags: mir.Def, Reg: regs[random.IntN(401)/100]}
			use := mir.Operand{Kind: mir.Register, Reg: regs[random.IntN(401)/100]}
			var next *mir.Instr
			if step > 0 {
				next = pick()
			}
			a.f.Insert(&mir.Instr{Op: opcodes[random.IntN(len(opcodes))], Ops: []mir.Operand{def, use}, NumDefs: 1, NumExplicit: 2}, b, next)
		}
		all = slices.AppendSeq(all[:0], a.f.Instrs())
		i, r, rare := pick(), regs[random.IntN(len(regs))], int32(random.IntN(20))
		way := a.Way(i, b, pick())
		counts := func(other *mir.Instr) bool { return other.ID%20 == rare }
		check := func(question string, got *mir.Instr, holds func(*mir.Instr) bool) {
			var want *mir.Instr
			for other := range way.All() {
				if counts(other) && holds(other) {
					want = other
					break
				}
			}
			if got != want {
				t.Fatalf("step %d: %s is %v, want %v", step, question, got, want)
			}
		}
		check("the writer", way.Writer(r, counts), func(other *mir.Instr) bool { return a.Writes(other, r) })
		check("the toucher", way.Toucher(r, counts), func(other *mir.Instr) bool { return a.Writes(other, r) || a.Reads(other, r) })
		check("the obstacle", way.Obstacle(i, counts), func(other *mir.Instr) bool { return a.Conflict(i, other) })
	}
}
