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

// RegisterNames yields the physical registers that are not tuples.
func (t *Target) RegisterNames() iter.Seq[string] { return t.table.Names("register", "") }

// IsEmpty reports whether c is a class with no registers, which only a virtual register can have.
func (c *Class) IsEmpty() bool { return !c.IsBank && c.memberText == "" }

// Partner returns the name of the opcode that o commutes with, on the CPUs that have both, or 0.
func (o *Opcode) Partner() mir.Sym { return o.commuted }
