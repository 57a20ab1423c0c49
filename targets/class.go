package targets

import (
	"slices"

	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/mir"
)

// Class is a register class or a register bank.
type Class struct {
	Name   mir.Sym
	Bits   int
	File   string // "" if it mixes files or is a bank
	IsBank bool

	target     *Target
	id         int    // in the list "classes", where a class precedes its subclasses
	subclasses string // a bitmap of ids
	memberText string
	memberSet  lazy[table.Set]
}

// Class returns the class or bank of a name as MIR spells it, or nil. As in
// MIR, a class hides a bank of the same name.
func (t *Target) Class(name mir.Sym) *Class {
	if known := t.classes.entries.Load(name); known != nil {
		return known
	}
	return t.classes.get(name, t.decodeClass)
}

func (t *Target) decodeClass(name mir.Sym) *Class {
	record := t.table.Find("class", name.String())
	if record == nil {
		if slices.Contains(t.table.List("banks"), name.String()) {
			return &Class{Name: name, IsBank: true, target: t, id: -1}
		}
		return nil
	}
	return &Class{
		Name: name, Bits: table.Number(record.Field(0)), File: record.Field(1), target: t,
		id: slices.Index(t.classesByID(), name.String()), memberText: record.Field(2), subclasses: record.Field(3),
	}
}

func (t *Target) classesByID() []string {
	return t.classOrder.get(func() []string { return t.table.List("classes") })
}

// ClassNames lists the classes and banks in order.
func (t *Target) ClassNames() []string {
	names := slices.Concat(t.classesByID(), t.table.List("banks"))
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Class) members() table.Set {
	return c.memberSet.get(func() table.Set { return table.ParseSet(c.memberText) })
}

// Contains reports whether a physical register is in the class.
func (c *Class) Contains(r mir.Reg) bool {
	found := c.target.Register(r)
	return found != nil && c.members().Has(found.shape, found.number)
}

// HasSubclass reports whether d is c or a subclass of it.
func (c *Class) HasSubclass(d *Class) bool {
	return c == d || d != nil && table.InBitmap(c.subclasses, d.id)
}

// CommonSubclass returns the largest class that is a subclass of both, or nil.
func (t *Target) CommonSubclass(a, b *Class) *Class {
	switch {
	case a == nil || b == nil:
		return nil
	case b.HasSubclass(a):
		return a
	}
	for id, name := range t.classesByID() {
		if table.InBitmap(a.subclasses, id) && table.InBitmap(b.subclasses, id) {
			return t.Class(mir.Intern(name))
		}
	}
	return nil
}

type narrowingKey struct {
	whole, part *Class
	index       mir.Sym
}

// SubclassWithPart returns the largest subclass of whole in which every
// register has, at a sub-register index, a register of part; or nil. With the
// index 0 it is CommonSubclass.
func (t *Target) SubclassWithPart(whole *Class, index mir.Sym, part *Class) *Class {
	if index == 0 || whole == nil || part == nil {
		return t.CommonSubclass(whole, part)
	}
	return t.narrowed.get(narrowingKey{whole, part, index}, func() *Class {
		for id, name := range t.classesByID() {
			if !table.InBitmap(whole.subclasses, id) {
				continue
			}
			if c := t.Class(mir.Intern(name)); c.hasPartsIn(index, part) {
				return c
			}
		}
		return nil
	})
}

func (c *Class) hasPartsIn(index mir.Sym, part *Class) bool {
	t := c.target
	for shape, runs := range c.members() {
		for _, run := range runs {
			var sub *Register
			var shift int
			regular := false // in a file, the next register has the next part
			for n := run.First; n <= run.Last; n += run.Stride {
				if !regular {
					whole := physical(shape.Name(n))
					if sub = t.Register(t.SubRegister(whole, index)); sub == nil {
						return false
					}
					shift, regular = sub.number-n, len(t.set("file", shape.Stem)) > 0
				}
				if !part.members().Has(sub.shape, n+shift) {
					return false
				}
			}
		}
	}
	return len(c.members()) > 0
}
