package execute

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// difference is the first thing in which two runs differ.
type difference struct {
	what          string
	lane          int // -1 for a value that the lanes share
	before, after string
	// unknown is an opcode with no semantics that could account for it.
	unknown mir.Sym
}

// diff compares the last runs. whole says that they could be compared to their end.
func (c *comparison) diff() (d *difference, whole bool) {
	before, after := c.machines[0], c.machines[1]
	for k := range min(len(before.events), len(after.events)) {
		if d := c.diffEvents(k); d != nil {
			return d, false
		}
	}
	switch {
	case before.ending == undecided:
		// The stores up to a branch are the same whichever way it goes.
		if before.path != after.path || len(before.events) != len(after.events) || !c.Is(before.stopper.Instr, targets.IsTerminator) {
			return nil, false
		}
		return c.diffStores(before.memory.stored, after.memory.stored, before.memory.epoch), true
	case after.ending == trapped:
		return &difference{what: after.Function.InstrString(after.stopper.Instr), lane: -1, before: "defined", after: "undefined behaviour"}, false
	case after.ending == undecided:
		return &difference{unknown: after.stopper.Instr.Op}, false
	case before.ending == cut && (after.ending != cut || before.path != after.path):
		return nil, false
	case before.ending != after.ending:
		return &difference{what: "the function", lane: -1, before: "ends", after: "still runs"}, false
	case len(before.events) != len(after.events):
		count := func(m *machine) string { return fmt.Sprint(len(m.events)) }
		return &difference{what: "the number of instructions with side effects", lane: -1, before: count(before), after: count(after)}, false
	}
	if d := c.diffStores(before.memory.stored, after.memory.stored, before.memory.epoch); d != nil || before.ending == cut {
		return d, true
	}
	return c.diffOutputs(), true
}

func (c *comparison) diffEvents(k int) *difference {
	before, after := c.machines[0], c.machines[1]
	x, y := &before.events[k], &after.events[k]
	text := func() string { return before.Function.InstrString(x.step.Instr) }
	if c.Semantics.Family(x.step.Instr.Op) != c.Semantics.Family(y.step.Instr.Op) || len(x.operands) != len(y.operands) {
		return &difference{what: "the next side effect", lane: -1, before: text(), after: after.Function.InstrString(y.step.Instr)}
	}
	if d := c.diffStores(x.stored, y.stored, uint64(k)); d != nil {
		return d
	}
	if x.active != y.active {
		return &difference{what: "the lane mask at " + text(), lane: -1, before: fmt.Sprintf("%#x", x.active), after: fmt.Sprintf("%#x", y.active)}
	}
	for at := range x.operands {
		o, compared := &x.step.Instr.Ops[at], c.compared
		if d := c.diffSnapshots(x.operands[at], y.operands[at], x.active); d != nil {
			d.what = before.Function.OperandString(o) + d.what + " at " + text()
			return d
		}
		if o.Kind != mir.Register || slices.ContainsFunc(c.Semantics.Target.Ambient(), func(r mir.Reg) bool { return c.Overlap(r, o.Reg) }) {
			c.compared = compared // this is no result of the code
		}
	}
	return nil
}

func (c *comparison) diffOutputs() *difference {
	before, after := c.machines[0], c.machines[1]
	for k, out := range c.Outputs {
		x, y := &before.Outputs[k], &after.Outputs[k]
		if x.Kind != program.Vector && y.Kind != program.Vector && x.Bits <= 64 && c.refines(before.get(x, 0, 0), after.get(y, 0, 0), min(x.Bits, y.Bits)) {
			continue
		}
		if d := c.diffSnapshots(before.snapshot(x, before.get), after.snapshot(y, after.get), formula.Mask(c.Lanes)); d != nil {
			d.what = before.Function.OperandString(&mir.Operand{Kind: mir.Register, Reg: out[0]}) + d.what
			return d
		}
	}
	if before.active != after.active {
		return &difference{what: "the lane mask at the end", lane: -1, before: fmt.Sprintf("%#x", before.active), after: fmt.Sprintf("%#x", after.active)}
	}
	return nil
}

// refines reports whether y is one of the values that x allows.
func (c *comparison) refines(x, y value, bits int) bool {
	defined := ^(x.Undefined | x.Poison) & formula.Mask(bits)
	if c.Licences&semantics.Reorderings != 0 {
		defined &^= y.Undefined // it was rounded, which the original was free to be
	}
	c.compared = c.compared || defined != 0
	return (x.Bits^y.Bits)&defined == 0 && y.Poison&^x.Poison&formula.Mask(bits) == 0
}

func (c *comparison) diffSnapshots(x, y snapshot, lanes uint64) *difference {
	lanes &^= c.machines[0].lost
	for part := range min(len(x.parts), len(y.parts)) {
		xs, ys, bits := x.parts[part], y.parts[part], min(x.bits, y.bits)-64*part
		isShared := len(xs) == 1 && len(ys) == 1
		if isShared && c.machines[0].lost == 0 {
			lanes = 1 // it counts even if no lane is on
		}
		for lane := range each(lanes) {
			if v, w := xs[lane%len(xs)], ys[lane%len(ys)]; !c.refines(v, w, bits) {
				d := &difference{lane: lane, before: format(v, bits, true), after: format(w, bits, false)}
				if isShared {
					d.lane = -1
				}
				if len(x.parts) > 1 {
					d.what = fmt.Sprintf(" from bit %d", 64*part)
				}
				return d
			}
			if isShared {
				break
			}
		}
	}
	return nil
}

func (c *comparison) diffStores(x, y map[address]stored, epoch uint64) *difference {
	if len(x) == 0 && len(y) == 0 {
		return nil
	}
	m := c.machines[0]
	var wrong []address
	for _, stores := range []map[address]stored{x, y} {
		for a := range stores {
			if m.lost>>a.lane&1 != 0 || x[a] == y[a] && c.compared {
				continue
			}
			if !c.refines(m.trial.content(a, epoch, x), m.trial.content(a, epoch, y), 8*wordBytes) {
				wrong = append(wrong, a)
			}
		}
	}
	if len(wrong) == 0 {
		return nil
	}
	a := slices.MinFunc(wrong, func(a, b address) int {
		return cmp.Or(a.lane-b.lane, cmp.Compare(a.word, b.word), cmp.Compare(a.space, b.space))
	})
	return &difference{
		what: fmt.Sprintf("the word stored at %#x", a.word), lane: a.lane,
		before: format(m.trial.content(a, epoch, x), 8*wordBytes, true), after: format(m.trial.content(a, epoch, y), 8*wordBytes, false),
	}
}
