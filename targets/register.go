package targets

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/mir"
)

// partBits is the width of the registers that a file's tuples are made of.
const partBits = 32

// Register describes a physical register.
type Register struct {
	Name  mir.Sym
	Bits  int
	File  string
	Index int      // of its first part in its file, or -1
	Units []uint16 // sorted; registers overlap if they share one

	shape  table.Shape
	number int
	subs   table.Record // nil for a tuple of a file
}

// IsTuple reports whether r consists of the 32-bit registers of its file from its index on.
func (r *Register) IsTuple() bool { return r.subs == nil }

// Register returns the description of a physical register, or nil.
func (t *Target) Register(r mir.Reg) *Register {
	if !r.IsPhysical() {
		return nil
	} else if known := t.registers.entries.Load(r.Name()); known != nil {
		return known
	}
	return t.registers.get(r.Name(), t.decodeRegister)
}

func (t *Target) decodeRegister(name mir.Sym) *Register {
	r := &Register{Name: name}
	r.shape, r.number = table.ShapeOf(name.String())
	if record := t.table.Find("register", name.String()); record != nil {
		r.Bits, r.File, r.Index = table.Number(record.Field(0)), record.Field(1), table.Number(record.Field(2))
		for _, unit := range record.Words(3) {
			r.Units = append(r.Units, uint16(table.Number(unit)))
		}
		r.subs = table.Record{record.Field(4)}
		return r
	}
	if r.shape.Parts < 2 || !t.set("file", r.shape.Stem).Has(r.shape, r.number) {
		return nil
	}
	r.Bits, r.File, r.Index = r.shape.Parts*partBits, r.shape.Stem, r.number
	for part := range strings.SplitSeq(name.String(), "_") {
		r.Units = append(r.Units, t.Register(physical(part)).Units...)
	}
	slices.Sort(r.Units)
	return r
}

// set returns the registers in the first field of a record.
func (t *Target) set(kind, name string) table.Set {
	return t.sets.get([2]string{kind, name}, func() table.Set { return table.ParseSet(t.table.Find(kind, name).Field(0)) })
}

// RegisterFiles lists the values of Register.File and Class.File.
func (t *Target) RegisterFiles() []string { return t.table.List("files") }

// RegisterAt returns the register of a width that starts at an index of a
// file, or NoReg.
func (t *Target) RegisterAt(file string, index, bits int) mir.Reg {
	if index < 0 || bits <= 0 {
		return mir.NoReg
	}
	if numbered := t.numbered(file, bits); len(numbered) > 0 {
		return numbered[index]
	}
	shape := table.Shape{Stem: file, Parts: bits / partBits}
	if !t.set("file", file).Has(shape, index) {
		shape.Parts = 1
	}
	r := physical(shape.Name(index))
	if found := t.Register(r); found == nil || found.File != file || found.Bits != bits {
		return mir.NoReg
	}
	return r
}

// numbered returns the registers of a width by their index, in a file whose names do not give it.
func (t *Target) numbered(file string, bits int) map[int]mir.Reg {
	return t.byIndex.get(fileAndWidth{file, bits}, func() map[int]mir.Reg {
		found := map[int]mir.Reg{}
		for index, name := range t.table.Find("numbered", file+":"+strconv.Itoa(bits)).Pairs(0) {
			found[table.Number(index)] = physical(name)
		}
		return found
	})
}

type fileAndWidth struct {
	file string
	bits int
}

// Overlap reports whether two physical registers share a unit. A register that
// the target does not know overlaps only itself.
func (t *Target) Overlap(a, b mir.Reg) bool {
	if a == b {
		return a != mir.NoReg
	}
	var x, y []uint16
	if first, second := t.registers.entries.Load(a.Name()), t.registers.entries.Load(b.Name()); first != nil && second != nil {
		x, y = first.Units, second.Units
	} else {
		x, y = t.units(a), t.units(b)
	}
	if len(x) == 0 || len(y) == 0 || x[len(x)-1] < y[0] || y[len(y)-1] < x[0] {
		return false
	}
	return sharedUnits(x, y) > 0
}

// Covers reports whether a holds every unit of b.
func (t *Target) Covers(a, b mir.Reg) bool {
	if a == b {
		return a != mir.NoReg
	}
	inner := t.units(b)
	return len(inner) > 0 && sharedUnits(t.units(a), inner) == len(inner)
}

func (t *Target) units(r mir.Reg) []uint16 {
	if found := t.Register(r); found != nil {
		return found.Units
	}
	return nil
}

func sharedUnits(x, y []uint16) (count int) {
	for len(x) > 0 && len(y) > 0 {
		switch {
		case x[0] < y[0]:
			x = x[1:]
		case x[0] > y[0]:
			y = y[1:]
		default:
			count, x, y = count+1, x[1:], y[1:]
		}
	}
	return count
}

type subRegIndex struct {
	offset, bits int
	lanes        uint64
}

func (t *Target) index(name mir.Sym) *subRegIndex {
	if name == 0 {
		return nil
	}
	return t.indices.get(name, func(name mir.Sym) *subRegIndex {
		record := t.table.Find("index", name.String())
		if record == nil {
			return nil
		}
		lanes, _ := strconv.ParseUint(record.Field(2), 16, 64)
		return &subRegIndex{table.Number(record.Field(0)), table.Number(record.Field(1)), lanes}
	})
}

// SubRegIndex returns the bits that a sub-register index selects. The offset is
// -1 if they are not contiguous, and the width if it is not fixed.
func (t *Target) SubRegIndex(name mir.Sym) (offset, bits int, ok bool) {
	if index := t.index(name); index != nil {
		return index.offset, index.bits, true
	}
	return 0, 0, false
}

// SubRegIndexNames lists the sub-register indices in order.
func (t *Target) SubRegIndexNames() []string { return slices.Collect(t.table.Names("index", "")) }

// SubRegister returns a part of a physical register, or NoReg. The index 0
// selects all of it.
func (t *Target) SubRegister(r mir.Reg, index mir.Sym) mir.Reg {
	if index == 0 {
		return r
	}
	whole, part := t.Register(r), t.index(index)
	if whole == nil || part == nil {
		return mir.NoReg
	}
	if whole.subs != nil {
		for name, sub := range whole.subs.Pairs(0) {
			if name == index.String() {
				return physical(sub)
			}
		}
		return mir.NoReg
	}
	if part.offset < 0 || part.offset+part.bits > whole.Bits || part.bits == whole.Bits {
		return mir.NoReg
	}
	first := whole.Index + part.offset/partBits
	if part.bits >= partBits {
		return t.RegisterAt(whole.File, first, part.bits)
	}
	for name, sub := range t.Register(t.RegisterAt(whole.File, first, partBits)).subs.Pairs(0) {
		if half := t.index(mir.Intern(name)); half.offset == part.offset%partBits && half.bits == part.bits {
			return physical(sub)
		}
	}
	return mir.NoReg
}

// LanesOverlap reports whether two sub-register indices select a common bit.
// The index 0 is the whole register, and an unknown one overlaps all.
func (t *Target) LanesOverlap(a, b mir.Sym) bool {
	x, y := t.index(a), t.index(b)
	return x == nil || y == nil || x.lanes&y.lanes != 0
}

// Clobbers reports whether a call with a register mask may change r. The mask is
// the Text of its operand. An unknown mask clobbers everything.
func (t *Target) Clobbers(mask string, r mir.Reg) bool {
	if strings.HasPrefix(mask, customMask) {
		return !t.preservedBy(mask)[r]
	}
	found := t.Register(r)
	return found == nil || !t.set("mask", mask).Has(found.shape, found.number)
}

const customMask = "CustomRegMask("

// preservedBy returns the registers that a mask lists itself.
func (t *Target) preservedBy(mask string) map[mir.Reg]bool {
	if known, ok := t.customMasks.find(mask); ok {
		return known
	}
	return t.customMasks.get(strings.Clone(mask), func() map[mir.Reg]bool { // the key outlives the file
		preserved := map[mir.Reg]bool{}
		for name := range strings.FieldsFuncSeq(mask[len(customMask):], func(c rune) bool { return strings.ContainsRune("$, )", c) }) {
			preserved[physical(name)] = true
		}
		return preserved
	})
}

// Ambient lists the registers that govern how other instructions compute.
func (t *Target) Ambient() []mir.Reg {
	return t.ambient.get(func() []mir.Reg { return physicals(t.table.List("ambient")) })
}

// Reserved reports whether r is always live, although no liveins list has it.
func (t *Target) Reserved(r mir.Reg) bool {
	return r.IsPhysical() && *t.reserved.get(r.Name(), func(mir.Sym) *bool {
		return new(t.Constant(r) || slices.ContainsFunc(t.table.List("reserved"), func(name string) bool { return t.Overlap(physical(name), r) }))
	})
}

// Constant reports whether a write to r reaches nothing, and every read of it
// gives the same value. Such a register is also reserved.
func (t *Target) Constant(r mir.Reg) bool {
	return r.IsPhysical() && *t.constant.get(r.Name(), func(mir.Sym) *bool {
		return new(slices.ContainsFunc(t.table.List("constant"), func(name string) bool { return t.Covers(physical(name), r) }))
	})
}

// LaneMask returns the register that says which lanes a write to a register file reaches, or NoReg.
// The file "" stands for a mixture.
func (t *Target) LaneMask(file string) mir.Reg {
	if t.code.LaneMask == "" || file == t.code.ScalarFile {
		return mir.NoReg
	}
	return physical(t.code.LaneMask)
}

// ClearsUpperBits reports whether a write to the low part of a register may
// zero the rest of it.
func (t *Target) ClearsUpperBits() bool {
	return t.clearsUpperBits.get(func() bool { return t.table.Find("list", "clears-upper-bits") != nil })
}
