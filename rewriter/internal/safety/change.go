package safety

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Change is what one step is about to do: new instructions go to a place, and others go.
// Place judges what can be known beforehand, makes the change, and leaves obligations for the rest.
type Change struct {
	*Judge
	Frame   *dsl.Frame
	matched *dsl.Matched

	Block    *mir.Block
	Next     *mir.Instr   // the place is before this
	Replaced *mir.Instr   // the instruction that stands at the place and goes
	Going    []*mir.Instr // all that go
	Built    []*mir.Instr
	reads    []read
	sources  []source
	Carried  []*mir.Instr // by ".."
	After    bool         // the place was given as that after an instruction
}

// Reset makes c an empty change at a place, and keeps the memory of its lists.
func (c *Change) Reset(j *Judge, f *dsl.Frame, matched *dsl.Matched, block *mir.Block, next *mir.Instr) {
	*c = Change{Judge: j, Frame: f, matched: matched, Block: block, Next: next,
		Going: c.Going[:0], Built: c.Built[:0], reads: c.reads[:0], sources: c.sources[:0], Carried: c.Carried[:0]}
}

// read is a register that a new instruction takes over from a matched one.
type read struct {
	reg    mir.Reg
	source *mir.Operand
	line   int // how many new instructions precede the reader
}

// source is an operand that an old instruction reads, and that a new one takes from it.
type source struct {
	operand *mir.Operand
	line    int
}

// Slot returns the instruction that a name of the case stands for.
func (c *Change) Slot(k int) *mir.Instr { return c.Frame.Slots[k].Instr() }

// Origin returns the instruction that new ones take their line and debug location from.
func (c *Change) Origin() *mir.Instr {
	if c.matched.Root != dsl.NoSlot {
		return c.Slot(c.matched.Root)
	}
	return c.Root
}

// inner returns the inner instructions of the case's patterns and its callers', readers first.
func (c *Change) inner() (instrs []*mir.Instr) {
	add := func(i *mir.Instr) {
		if !i.Removed && !slices.Contains(instrs, i) && !slices.Contains(c.Going, i) {
			instrs = append(instrs, i)
		}
	}
	for _, slot := range c.matched.Inner {
		add(c.Slot(slot))
	}
	for _, i := range c.CallersInner {
		add(i)
	}
	return instrs
}

// buildsLike reports whether a new instruction has the opcode of i.
func (c *Change) buildsLike(i *mir.Instr) bool {
	return slices.ContainsFunc(c.Built, func(built *mir.Instr) bool { return built.Op == i.Op })
}

// TakeOperand notes that the line being built takes an operand which an old instruction reads.
func (c *Change) TakeOperand(o *mir.Operand) { c.sources = append(c.sources, source{o, len(c.Built)}) }

// TakeValue notes that the line being built wants the value that r has at an operand of an old instruction.
func (c *Change) TakeValue(r mir.Reg, at *mir.Operand) {
	c.reads = append(c.reads, read{r, at, len(c.Built)})
}
