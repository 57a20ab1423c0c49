// Package window cuts what one firing changed out of a function, with the code that its sources come from.
//
// The cut has no control flow, its sources may hold anything, and it shows each register that later
// code may read. So if the second version of the cut refines the first, so does that of the function.
package window

import (
	"errors"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The size of a cut.
const (
	nearDepth = 3   // definitions that are followed, though they are not free
	maxReach  = 32  // instructions above the first change, among which those of physical registers are looked for
	maxLength = 400 // instructions
)

// cutter holds the two versions, the original first.
type cutter struct {
	*program.Pair
	functions [2]*mir.Function
	// kept has the instructions of the cut, by how they are spelt.
	kept  map[string]bool
	depth int
}

// Cut gives the body of the cut in each version, with definitions followed to a depth. The error says why there is none.
func Cut(set *semantics.Set, cpu *targets.Subtarget, before, after *mir.Function, depth int) (bodies [2]string, err error) {
	c := &cutter{functions: [2]*mir.Function{before, after}, kept: map[string]bool{}, depth: depth}
	if c.Pair, err = program.Differences(set, cpu, before, after); err != nil {
		return bodies, err
	}
	var cuts [2][]*mir.Instr
	if len(before.Blocks) != len(after.Blocks) {
		return bodies, errors.New("it changes the graph of blocks")
	} else if before.IsSSA() && after.IsSSA() && !before.NoVRegs() && !c.reorders() {
		cuts, err = c.slice()
	} else {
		cuts, err = c.stretch()
	}
	for _, i := range slices.Concat(cuts[0], cuts[1]) {
		if c.Is(i, targets.IsPHI) || c.Is(i, targets.IsTerminator) {
			err = errors.New("it changes control flow or a PHI")
		}
	}
	if err != nil {
		return bodies, err
	} else if len(cuts[0]) > maxLength {
		return bodies, errors.New("it reaches too far")
	}
	start, end := c.sources(cuts), c.results(cuts)
	for v, f := range c.functions {
		bodies[v] = "bb.0:\n" + start
		for _, i := range cuts[v] {
			bodies[v] += "  " + f.InstrString(&mir.Instr{Op: i.Op, Flags: i.Flags, Ops: i.Ops, NumDefs: i.NumDefs, NumExplicit: i.NumExplicit, Mem: i.Mem}) + "\n"
		}
		bodies[v] += end
	}
	return bodies, nil
}

func code(b *mir.Block) (all []*mir.Instr) {
	for i := b.First; i != nil; i = i.Next {
		if !i.Debug {
			all = append(all, i)
		}
	}
	return all
}

// reorders reports whether the instructions that both versions have stand in another order.
func (c *cutter) reorders() bool {
	var lines [2][]string
	for v, f := range c.functions {
		for i := range f.Instrs() {
			if !i.Debug && !c.Changed[i] {
				lines[v] = append(lines[v], c.Spelt[i])
			}
		}
	}
	return !slices.Equal(lines[0], lines[1])
}

// stretch gives all from a little above the first change to the last.
func (c *cutter) stretch() (cuts [2][]*mir.Instr, _ error) {
	if len(c.ChangedBlocks) != 1 {
		return cuts, errors.New("it changes several blocks")
	}
	x, y := code(c.functions[0].Blocks[c.ChangedBlocks[0]]), code(c.functions[1].Blocks[c.ChangedBlocks[0]])
	first := 0
	for first < min(len(x), len(y)) && c.Spelt[x[first]] == c.Spelt[y[first]] {
		first++
	}
	for first < min(len(x), len(y)) && c.Spelt[x[len(x)-1]] == c.Spelt[y[len(y)-1]] {
		x, y = x[:len(x)-1], y[:len(y)-1]
	}
	for reach := min(c.depth*c.depth, maxReach); first > 0 && reach > 0 && !c.Is(x[first-1], targets.IsPHI) && !c.Is(x[first-1], targets.IsCall); reach-- {
		first--
	}
	return [2][]*mir.Instr{x[first:], y[first:]}, nil
}

// isFree reports whether an instruction gives the same wherever it stands, in the lanes that are on there.
func (c *cutter) isFree(i *mir.Instr) bool {
	properties := []targets.Property{
		targets.MayLoad, targets.MayStore, targets.HasSideEffects, targets.IsCall, targets.IsPHI, targets.IsTerminator, targets.IsConvergent,
	}
	if slices.ContainsFunc(properties, func(p targets.Property) bool { return c.Is(i, p) }) || c.Semantics.Target.Opcode(i.Op) == nil {
		return false
	}
	isVector := i.NumDefs == 1 && i.Ops[0].Reg.IsVirtual() && c.ShapeOf(&c.functionOf(i).VRegs[i.Ops[0].Reg]).Kind == program.Vector
	return !slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
		isAmbient := o.IsUse() && o.Flags&mir.Implicit != 0 && (isVector || !c.Overlap(o.Reg, c.Semantics.Wave.Mask)) &&
			slices.ContainsFunc(c.Semantics.Target.Ambient(), func(r mir.Reg) bool { return c.Overlap(r, o.Reg) })
		return o.Kind == mir.Register && o.Reg.IsPhysical() && !isAmbient && !(o.IsDef() && o.Flags&mir.Dead != 0) && !c.Semantics.Target.Constant(o.Reg)
	})
}

func (c *cutter) functionOf(i *mir.Instr) *mir.Function {
	if f := c.functions[0]; i.Block.Index < len(f.Blocks) && f.Blocks[i.Block.Index] == i.Block {
		return f
	}
	return c.functions[1]
}

// slice gives the changed instructions of SSA form with the definitions that they read. Those that are not
// free must stand in one block, and bring with them all between that is not free either.
func (c *cutter) slice() (cuts [2][]*mir.Instr, _ error) {
	var home *mir.Block
	for _, f := range c.functions {
		for i := range f.Instrs() {
			if c.Changed[i] && !c.isFree(i) {
				if home != nil && home.Index != i.Block.Index {
					return cuts, errors.New("it changes several blocks")
				}
				home = i.Block
			}
		}
	}
	for _, f := range c.functions {
		for i := range f.Instrs() {
			if c.Changed[i] {
				if home == nil {
					home = i.Block
				}
				c.keep(f, i, home.Index, c.depth)
			}
		}
	}
	if home == nil {
		return cuts, nil
	}
	// Both versions must bring the same of what is between.
	var unchanged [2][]*mir.Instr
	first, last := -1, -1
	for v, f := range c.functions {
		for _, i := range code(f.Blocks[home.Index]) {
			if c.kept[c.nameOf(f, i)] && !c.isFree(i) {
				if last = max(last, len(unchanged[v])); first < 0 || len(unchanged[v]) < first {
					first = len(unchanged[v])
				}
			}
			if !c.Changed[i] {
				unchanged[v] = append(unchanged[v], i)
			}
		}
	}
	between := map[*mir.Instr]bool{}
	for v := range unchanged {
		for _, i := range unchanged[v][max(first, 0):max(last, 0)] {
			between[i] = !c.isFree(i) || slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && o.Reg.IsPhysical() })
		}
	}
	for v, f := range c.functions {
		placed := map[*mir.Instr]bool{}
		var place func(i *mir.Instr)
		place = func(i *mir.Instr) {
			if placed[i] || !c.kept[c.nameOf(f, i)] && !between[i] {
				return
			}
			placed[i] = true
			for _, o := range i.Ops {
				if o.IsUse() && o.Reg.IsVirtual() && f.Def(o.Reg) != nil {
					place(f.Def(o.Reg).Parent)
				}
			}
			cuts[v] = append(cuts[v], i)
		}
		for _, i := range code(f.Blocks[home.Index]) {
			place(i)
		}
		for i := range f.Instrs() {
			place(i)
		}
	}
	return cuts, c.keepsLanes(cuts)
}

// keepsLanes sees that no instruction of a slice turns lanes on or off, as the free ones are not in their places.
func (c *cutter) keepsLanes(cuts [2][]*mir.Instr) error {
	for _, i := range slices.Concat(cuts[0], cuts[1]) {
		if slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
			return o.IsDef() && slices.ContainsFunc(c.Semantics.Target.Ambient(), func(r mir.Reg) bool { return c.Overlap(r, o.Reg) })
		}) {
			return errors.New("it reaches across a change of the lanes or the mode")
		}
	}
	return nil
}

// nameOf tells an instruction from all others of its version, and is the same for one that is unchanged.
func (c *cutter) nameOf(f *mir.Function, i *mir.Instr) string {
	if c.Changed[i] {
		return fmt.Sprintf("%p", i)
	} else if i.NumDefs > 0 && i.Ops[0].Reg.IsVirtual() {
		return f.VRegs[i.Ops[0].Reg].Name
	}
	return ""
}

func (c *cutter) keep(f *mir.Function, i *mir.Instr, home, depth int) {
	name := c.nameOf(f, i)
	if name == "" || c.kept[name] && !c.Changed[i] {
		return
	}
	c.kept[name] = true
	for _, o := range i.Ops {
		if !o.IsUse() || !o.Reg.IsVirtual() || f.Def(o.Reg) == nil || depth == 0 {
			continue
		}
		def := f.Def(o.Reg).Parent
		isNear := def.Block.Index == home && i.Block.Index == home && !c.Is(def, targets.IsPHI) && !c.Is(def, targets.IsCopy) && depth > c.depth-nearDepth
		if !c.Changed[def] && c.Semantics.Describes(def.Op) && (c.isFree(def) || isNear && !c.Is(def, targets.MayLoad) && !c.Semantics.ActsOnEntry(def.Op)) {
			c.keep(f, def, home, depth-1)
		}
	}
}
