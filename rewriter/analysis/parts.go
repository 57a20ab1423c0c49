package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// parts is a set of the parts of one register, a bit for each.
type parts uint64

// access is what an instruction does to the parts of one register.
type access struct {
	reads parts
	// internal are reads that see the writes earlier in their own bundle.
	internal parts
	// kills are the parts that are surely overwritten.
	kills parts
}

// divided is a register that has been divided into parts which are written whole or not at all.
type divided struct {
	all parts
	// touched gives the parts that an operand names, or that a mask clobbers.
	touched func(o *mir.Operand) (some, whole parts)
	// unseen, if not nil, gives the parts that an instruction reads without an operand.
	unseen func(i *mir.Instr) parts
	// mayKeep, if not nil, tells the definitions that are not sure to happen.
	mayKeep func(i *mir.Instr, def *mir.Operand) bool
	// ignores, if not nil, tells the uses that do not count.
	ignores func(i *mir.Instr, use *mir.Operand) bool
}

func (d divided) access(i *mir.Instr) access {
	var acc access
	if d.unseen != nil {
		acc.reads = d.unseen(i)
	}
	for k := range i.Ops {
		switch o := &i.Ops[k]; {
		case o.IsDef() || o.Kind == mir.RegMask:
			if _, whole := d.touched(o); whole != 0 && (d.mayKeep == nil || !d.mayKeep(i, o)) {
				acc.kills |= whole
			}
		case isRead(i, o) && o.Flags&mir.Internal != 0:
			some, _ := d.touched(o)
			acc.internal |= some
		case isRead(i, o):
			if some, _ := d.touched(o); some != 0 && (d.ignores == nil || !d.ignores(i, o)) {
				acc.reads |= some
			}
		}
	}
	return acc
}

// named returns the parts that any of the physical registers has.
func (d divided) named(regs []mir.Reg) (all parts) {
	for _, r := range regs {
		some, _ := d.touched(&mir.Operand{Kind: mir.Register, Reg: r})
		all |= some
	}
	return all
}

const maxParts = 64

// dividePhysical divides r into its register units. One that the target does
// not describe is a single part.
func dividePhysical(t *targets.Target, r mir.Reg) divided {
	var units []uint16
	if info := t.Register(r); info != nil && len(info.Units) <= maxParts {
		units = info.Units
	}
	all := parts(1)<<max(len(units), 1) - 1
	named := func(other mir.Reg) (some, whole parts) {
		switch {
		case other == r:
			return all, all
		case !other.IsPhysical() || !t.Overlap(r, other):
			return 0, 0
		case len(units) == 0:
			return all, 0
		}
		for _, unit := range t.Register(other).Units {
			if at, has := slices.BinarySearch(units, unit); has {
				some |= 1 << at
			}
		}
		return some, some
	}
	words := indivisibleByMasks(t, r)
	return divided{all: all, touched: func(o *mir.Operand) (some, whole parts) {
		if o.Kind == mir.Register {
			return named(o.Reg)
		}
		for _, word := range words {
			if t.Clobbers(o.Text, word) {
				_, lost := named(word)
				whole |= lost
			}
		}
		return whole, whole
	}}
}

// onlyNamesMore reports whether the implicit operand use is there to end the life of a register, of which i reads only an explicit part.
func (a *Function) onlyNamesMore(i *mir.Instr, use *mir.Operand) bool {
	op := a.target.Opcode(i.Op)
	overlaps := func(r mir.Reg) bool { return a.overlap(r, use.Reg) }
	if op == nil || use.Flags&mir.Implicit == 0 || use.Flags&mir.Killed == 0 || op.Is(targets.IsVariadic) && !op.Is(targets.IsMeta) ||
		op.Is(targets.IsCall) || op.Is(targets.IsReturn) || slices.ContainsFunc(op.ImplicitUses, overlaps) {
		return false
	}
	passesOn := func(o mir.Operand) bool { return o.IsDef() && o.Flags&mir.Implicit != 0 && overlaps(o.Reg) }
	return !slices.ContainsFunc(i.Ops, passesOn) && slices.ContainsFunc(i.Explicit(), func(o mir.Operand) bool {
		return isRead(i, &o) && o.Reg != use.Reg && a.target.Covers(use.Reg, o.Reg)
	})
}

// Remainder returns registers that together are all of r but for the given ones. That is r itself
// if its other parts have no names, or if it is set aside as a whole.
func (a *Function) Remainder(r mir.Reg, without []mir.Reg) []mir.Reg {
	whole := a.target.Register(r)
	if whole == nil || len(without) == 0 || a.dutyOf(r) == throughout {
		return []mir.Reg{r}
	}
	var rest []mir.Reg
	for _, part := range a.target.Parts(r) {
		if !slices.ContainsFunc(slices.Concat(without, rest), func(other mir.Reg) bool { return a.overlap(other, part) }) {
			rest = append(rest, part)
		}
	}
	if divided := dividePhysical(a.target, r); divided.named(slices.Concat(without, rest)) != divided.all || len(whole.Units) > maxParts {
		return []mir.Reg{r}
	}
	return rest
}

// indivisibleByMasks returns registers within r that a call either preserves or
// loses whole. A mask that clobbers a tuple may well preserve some of it.
func indivisibleByMasks(t *targets.Target, r mir.Reg) []mir.Reg {
	const wordBits = 32
	info := t.Register(r)
	if info == nil {
		return nil
	}
	if info.Bits <= wordBits || len(info.Units) == 1 {
		return []mir.Reg{r}
	}
	var words []mir.Reg
	for k := 0; info.IsTuple() && k < info.Bits/wordBits; k++ {
		if word := t.RegisterAt(info.File, info.Index+k, wordBits); word != mir.NoReg {
			words = append(words, word)
		}
	}
	return words
}

// divideVirtual cuts r wherever the sub-register of one of the operands starts or ends.
func divideVirtual(t *targets.Target, r mir.Reg, class *targets.Class, operands []*mir.Operand) divided {
	cuts := []int{0}
	for _, o := range operands {
		if offset, bits, ok := t.SubRegIndex(o.Sub); ok && o.Sub != 0 {
			cuts = append(cuts, offset, offset+bits)
		}
	}
	slices.Sort(cuts)
	cuts = slices.Compact(cuts)
	all := ^parts(0)
	if class != nil && !class.IsBank && len(cuts) > 1 && len(cuts) <= maxParts {
		inside, _ := slices.BinarySearch(cuts, class.Bits)
		all = parts(1)<<max(inside, 1) - 1
	}
	return divided{all: all, touched: func(o *mir.Operand) (some, whole parts) {
		if o.Kind != mir.Register || o.Reg != r {
			return 0, 0
		}
		// "undef" on the definition of a part gives up the other parts.
		if o.Sub == 0 || o.IsDef() && o.Flags&mir.Undef != 0 {
			return all, all
		}
		offset, bits, ok := t.SubRegIndex(o.Sub)
		if !ok || len(cuts) > maxParts {
			return all, 0
		}
		first, _ := slices.BinarySearch(cuts, offset)
		end, _ := slices.BinarySearch(cuts, offset+bits)
		some = parts(1)<<end - parts(1)<<first
		return some, some
	}}
}
