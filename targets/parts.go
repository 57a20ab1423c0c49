package targets

import (
	"iter"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/targets/mir"
)

// SubRegClass returns the smallest class that holds the part at a sub-register
// index of every register of whole, or nil.
func (t *Target) SubRegClass(whole *Class, index mir.Sym) *Class {
	return t.narrowed.get(narrowingKey{whole: whole, index: index}, func() *Class {
		_, bits, _ := t.SubRegIndex(index)
		for _, part := range t.classesOfWidth(bits) {
			if whole.hasPartsIn(index, part) {
				return part
			}
		}
		return nil
	})
}

// classesOfWidth lists each class before those that it is a subclass of.
func (t *Target) classesOfWidth(bits int) []*Class {
	return t.byWidth.get(bits, func() (classes []*Class) {
		for name := range t.table.NamesWith("class", strconv.Itoa(bits)) {
			classes = append(classes, t.Class(mir.Intern(name)))
		}
		slices.SortFunc(classes, func(a, b *Class) int { return b.id - a.id })
		return classes
	})
}

// ComposeSubRegs returns the index that selects the part inner of the part outer, or 0.
func (t *Target) ComposeSubRegs(outer, inner mir.Sym) mir.Sym {
	a, b := t.index(outer), t.index(inner)
	if a == nil || b == nil || a.offset < 0 || b.offset < 0 || b.offset+b.bits > a.bits {
		return 0
	}
	for name := range t.table.Names("index", "") {
		if c := t.index(mir.Intern(name)); c.offset == a.offset+b.offset && c.bits == b.bits {
			return mir.Intern(name)
		}
	}
	return 0
}

// Parts returns the registers within a physical one, the widest first. Those of a tuple are its 32-bit registers and their halves.
func (t *Target) Parts(r mir.Reg) []mir.Reg {
	whole := t.Register(r)
	if whole == nil {
		return nil
	}
	return *t.parts.get(r.Name(), func(mir.Sym) *[]mir.Reg {
		var parts []mir.Reg
		for k := 0; whole.IsTuple() && k < whole.Bits/partBits; k++ {
			word := t.RegisterAt(whole.File, whole.Index+k, partBits)
			parts = append(append(parts, word), t.Parts(word)...)
		}
		for _, name := range whole.subs.Pairs(0) {
			parts = append(parts, physical(name))
		}
		parts = slices.DeleteFunc(parts, func(part mir.Reg) bool { return t.Register(part) == nil })
		slices.SortStableFunc(parts, func(a, b mir.Reg) int { return len(t.units(b)) - len(t.units(a)) })
		return new(slices.Clip(parts))
	})
}

// SuperRegister returns the register of a class that has the physical register r as its part at an index, or NoReg.
func (t *Target) SuperRegister(r mir.Reg, index mir.Sym, class *Class) mir.Reg {
	return t.supers.get(superKey{r, index, class}, func() mir.Reg {
		for name := range class.members().All() {
			if whole := physical(name); t.SubRegister(whole, index) == r {
				return whole
			}
		}
		return mir.NoReg
	})
}

type superKey struct {
	part  mir.Reg
	index mir.Sym
	class *Class
}

// RegisterNames yields the physical registers that are not tuples.
func (t *Target) RegisterNames() iter.Seq[string] { return t.table.Names("register", "") }

// IsEmpty reports whether c is a class with no registers, which only a virtual register can have.
func (c *Class) IsEmpty() bool { return !c.IsBank && c.memberText == "" }

// Partner returns the name of the opcode that o commutes with, on the CPUs that have both, or 0.
func (o *Opcode) Partner() mir.Sym { return o.commuted }

// Rest is what a write of one part does to the others of a register that it defines implicitly.
type Rest uint8

// LLVM puts such an operand on a write that starts a value, and also on one whose other parts live on.
// The second also reads the register.
const (
	RestWritten   Rest = iota // as by a write that clears upper bits; also if the target does not say
	RestAbandoned             // they hold nothing from there on
	RestKept
	RestInDoubt // the register is an explicit source, so they may be abandoned or kept
)

// RestOf tells that for an operand of an instruction, whose first result is the part.
func (t *Target) RestOf(whole *mir.Operand) Rest {
	i := whole.Parent
	if !t.ClearsUpperBits() || !whole.IsDef() || whole.Flags&mir.Implicit == 0 || i.NumDefs != 1 {
		return RestWritten
	}
	part, op := i.Ops[0].Reg, t.Opcode(i.Op)
	keeps := func(class string) bool { return t.Class(mir.Intern(class)).Contains(part) }
	if op == nil || part == whole.Reg || !t.Covers(whole.Reg, part) || slices.Contains(op.ImplicitDefs, whole.Reg) ||
		!slices.ContainsFunc(t.table.List("keeps-upper-bits"), keeps) {
		return RestWritten
	}
	rest := RestAbandoned
	for _, o := range i.Ops {
		if o.IsUse() && o.Flags&mir.Implicit != 0 && t.Overlap(o.Reg, whole.Reg) && !t.Covers(part, o.Reg) {
			return RestKept
		} else if o.IsUse() && o.Reg == whole.Reg {
			rest = RestInDoubt
		}
	}
	return rest
}
