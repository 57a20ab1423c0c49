package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Within tells the analyses the IR and the triple that the function belongs to,
// before the first question. Without them it has the default calling convention and no attributes.
func (a *Function) Within(module *mir.Module, triple string) *Function {
	a.module, a.triple = module, triple
	return a
}

func (a *Function) attributes() mir.Attributes {
	if a.module != nil && a.irAttributes == nil {
		a.irAttributes = new(a.module.Attributes(a.f.Name))
	}
	if a.irAttributes == nil {
		return nil
	}
	return *a.irAttributes
}

// frame is what the function owes its caller, and what it has set aside for itself.
type frame struct {
	lowered       bool
	reserved      []mir.Reg // by the header
	knowsReserved bool

	// These are known once the frame is lowered.
	slots       map[string]mir.StackObject
	saved       []mir.Reg // in the prologue
	calleeSaved []mir.Reg
	savesAll    bool // the convention may ask for more than calleeSaved

	duties map[mir.Reg]duty
}

// duty says why a register is live where no operand shows it.
type duty uint8

const (
	free       duty = iota
	givenBack       // the caller reads it after each return
	throughout      // it is reserved, or holds a value of the caller that is saved nowhere
)

func (a *Function) frame() *frame {
	if a.frameFacts != nil {
		return a.frameFacts
	}
	fr := &frame{lowered: a.f.FrameLowered(), duties: map[mir.Reg]duty{}}
	a.frameFacts = fr
	fr.reserved, fr.knowsReserved = a.f.HeaderRegisters("reservedRegisters")
	if !fr.lowered {
		return fr
	}
	fr.slots = map[string]mir.StackObject{}
	for _, object := range a.f.StackObjects() {
		if fr.slots[object.Name] = object; object.Saves != mir.NoReg {
			fr.saved = append(fr.saved, object.Saves)
		}
	}
	var known bool
	if fr.calleeSaved, known = a.f.HeaderRegisters("calleeSavedRegisters"); known {
		return fr
	} else if entry, _ := a.f.Header("machineFunctionInfo", "isEntryFunction"); entry == "true" {
		return fr
	}
	convention := ""
	if a.module != nil {
		convention = a.module.CallingConv(a.f.Name)
	}
	fr.calleeSaved, known = a.target.CalleeSaved(a.triple, convention)
	_, described := a.target.CalleeSaved(a.triple, "")
	fr.savesAll = described && !known || a.target.PreservesAll(a.attributes())
	return fr
}

// dutyOf returns that of a physical register.
func (a *Function) dutyOf(r mir.Reg) duty {
	fr := a.frame()
	d, known := fr.duties[r]
	if known {
		return d
	}
	overlaps := func(r mir.Reg, regs []mir.Reg) bool {
		return slices.ContainsFunc(regs, func(other mir.Reg) bool { return a.target.Overlap(r, other) })
	}
	unsaved := func(owed mir.Reg) bool { return a.target.Overlap(r, owed) && !overlaps(owed, fr.saved) }
	switch {
	case a.target.Reserved(r) || a.listedAsReserved(r) || a.isFramePointer(r) || slices.ContainsFunc(fr.calleeSaved, unsaved):
		d = throughout
	case overlaps(r, fr.saved):
		d = givenBack
	case fr.savesAll && !a.sourceWrites(r, 0):
		d = throughout
	}
	fr.duties[r] = d
	return d
}

// listedAsReserved reports whether the header reserves r. It need not list registers of more than two units.
// A smaller one may have a reserved part and yet be free, as LLVM reserves parts that have no name in assembly.
func (a *Function) listedAsReserved(r mir.Reg) bool {
	info := a.target.Register(r)
	return slices.ContainsFunc(a.frame().reserved, func(listed mir.Reg) bool {
		switch {
		case !a.target.Overlap(listed, r):
			return false
		case info == nil || a.target.Covers(listed, r):
			return true
		}
		// Were r reserved, the header would list its part of two units, and not just a half of that.
		return len(info.Units) > 2 && (info.IsTuple() || !slices.ContainsFunc(a.target.Parts(r), func(part mir.Reg) bool {
			return part != listed && len(a.target.Register(part).Units) == 2 && a.target.Covers(part, listed) && !a.target.Covers(listed, part)
		}))
	})
}

// isFramePointer reports whether r may be part of the frame or base pointer.
// Unless the header says, that is one which the prologue sets or, before there
// is a prologue, one that has not been allocated.
func (a *Function) isFramePointer(r mir.Reg) bool {
	fr := a.frame()
	return slices.ContainsFunc(a.target.FrameRegisters(), func(pointer mir.Reg) bool {
		switch {
		case !a.target.Overlap(r, pointer):
			return false
		case fr.knowsReserved:
			return a.listedAsReserved(pointer)
		case fr.lowered:
			return a.sourceWrites(pointer, frameSetup)
		}
		return !a.sourceWrites(pointer, 0)
	})
}

var frameSetup = mir.InstrFlag("frame-setup")

// sourceWrites reports whether the function was read with an instruction that has these flags and defines a part of r.
func (a *Function) sourceWrites(r mir.Reg, flags mir.InstrFlags) bool {
	for i := range a.f.Source() {
		if i.Flags&flags == flags && slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() && a.overlap(o.Reg, r) }) {
			return true
		}
	}
	return false
}

// GivesBack reports whether i leaves the function, whose caller counts on the value of r.
func (a *Function) GivesBack(i *mir.Instr, r mir.Reg) bool {
	return r.IsPhysical() && a.is(i, targets.IsReturn) && !a.target.Reserved(r) && a.frame().lowered && a.dutyOf(r) != free
}

// slotsOverlap reports whether frame lowering has given two slots a common byte.
func (a *Function) slotsOverlap(x, y string) bool {
	slots := a.frame().slots
	p, q := slots[x], slots[y]
	return p.Size > 0 && q.Size > 0 && p.Offset < q.Offset+q.Size && q.Offset < p.Offset+p.Size
}
