package program

import (
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets/mir"
)

// changes is how two versions of a function differ.
type changes struct {
	// ChangedBlocks lists those whose instructions differ and that control can reach.
	ChangedBlocks []int
	// Changed has the instructions that only one version holds, and near also
	// those that define their sources.
	Changed, Near map[*mir.Instr]bool
	// Licences are those of the semantics.Licences that a changed instruction of the original has.
	Licences mir.InstrFlags
	// Spelt has each instruction as text, without what a rewrite updates in passing.
	Spelt map[*mir.Instr]string
}

// spell writes an instruction without what a rewrite updates in passing, such as kill flags.
func spell(f *mir.Function, i *mir.Instr) string {
	text := strconv.AppendInt([]byte(i.Op.String()), int64(i.Flags), 16)
	for k := range i.Ops {
		o := &i.Ops[k]
		text = append(append(text, ' '), f.OperandString(o)...)
		if o.Flags&mir.Undef != 0 {
			text = append(text, '?')
		}
		if o.IsDef() && o.Reg.IsVirtual() {
			text = append(text, f.VRegs[o.Reg].Class.String()...)
			text = append(text, f.VRegs[o.Reg].Type.String()...)
		}
	}
	return string(text) + i.Mem
}

func findChanges(versions [2]*mir.Function) changes {
	spelt := map[*mir.Instr]string{}
	c := changes{Changed: map[*mir.Instr]bool{}, Near: map[*mir.Instr]bool{}, Spelt: spelt}
	reachable := reachableBlocks(versions[0])
	for at := range min(len(versions[0].Blocks), len(versions[1].Blocks)) {
		var lines [2][]string
		surplus := map[string]int{}
		for v, f := range versions {
			for i := f.Blocks[at].First; i != nil; i = i.Next {
				if !i.Debug {
					spelt[i] = spell(f, i)
					lines[v] = append(lines[v], spelt[i])
					surplus[spelt[i]] += 1 - 2*v
				}
			}
		}
		if slices.Equal(lines[0], lines[1]) {
			continue
		}
		if reachable[at] {
			c.ChangedBlocks = append(c.ChangedBlocks, at)
		}
		for v, f := range versions {
			for i := f.Blocks[at].First; i != nil; i = i.Next {
				if surplus[spelt[i]] != 0 {
					if c.Changed[i] = true; v == 0 {
						c.Licences |= i.Flags & semantics.Licences
					}
				}
			}
		}
	}
	near := map[string]bool{}
	for _, f := range versions {
		for i := range f.Instrs() {
			if c.Changed[i] {
				near[spelt[i]] = true
				for k := range i.Ops {
					if def := definition(f, &i.Ops[k]); def != nil {
						near[spelt[def]] = true
					}
				}
			}
		}
	}
	for i, text := range spelt {
		if near[text] {
			c.Near[i] = true
		}
	}
	return c
}

// definition finds the one instruction that gives a use its value, if that is plain to see.
func definition(f *mir.Function, use *mir.Operand) *mir.Instr {
	if !use.IsUse() {
		return nil
	}
	if use.Reg.IsVirtual() && f.Def(use.Reg) != nil {
		return f.Def(use.Reg).Parent
	}
	const window = 64
	for i, n := use.Parent.Prev, 0; i != nil && n < window && use.Flags&mir.Implicit == 0; i, n = i.Prev, n+1 {
		if slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && o.Reg == use.Reg }) {
			return i
		}
	}
	return nil
}

func reachableBlocks(f *mir.Function) []bool {
	reached := make([]bool, len(f.Blocks))
	work := slices.Clone(f.Blocks[:min(len(f.Blocks), 1)])
	for len(work) > 0 {
		b := work[len(work)-1]
		if work = work[:len(work)-1]; !reached[b.Index] {
			reached[b.Index] = true
			work = append(work, b.Succs...)
		}
	}
	return reached
}
