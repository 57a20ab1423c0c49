package mir

// EditKind says what an Edit did.
type EditKind uint8

// The kinds of edit.
const (
	Inserted    EditKind = iota // Instr
	Removed                     // Instr
	OperandSet                  // Operand, of Instr, was Old
	Retyped                     // Reg had the class Old.Sub and the type Sym(Old.Imm)
	RegAdded                    // Reg
	Annotated                   // Instr had the Attrs Old.Text
	Substituted                 // the last of Function.Substitutions
	EdgesSet                    // Block has other successors, or is Removed
	LiveInsSet                  // of Block
	Rebundled                   // Instr has joined the one before it, or left it
)

// Edit is one entry in the journal of uncommitted changes.
type Edit struct {
	Kind    EditKind
	Reg     Reg
	Instr   *Instr
	Operand *Operand
	Old     Operand
	Block   *Block

	wasEdited bool
	wasSpelt  spelling
	promoted  *Instr // the member that became its bundle's first when Instr went
	lists     *blockLists
}

// Edits returns the changes since the last Commit, oldest first. Its length is
// a mark for Rollback.
func (f *Function) Edits() []Edit { return f.journal }

// Commit makes the changes final.
func (f *Function) Commit() {
	f.changed = f.changed || len(f.journal) > 0
	f.notify(Event{Kind: Committed, Edits: f.journal})
	f.journal = f.journal[:0]
}

// Changed reports whether the function differs from its source.
func (f *Function) Changed() bool { return f.changed || len(f.journal) > 0 }

// Rollback undoes all but the first mark changes since the last Commit.
func (f *Function) Rollback(mark int) {
	for at := len(f.journal) - 1; at >= mark; at-- {
		switch e := &f.journal[at]; e.Kind {
		case Inserted:
			f.detach(e.Instr)
		case Removed:
			f.attach(e.Instr, e.Instr.Block, e.Instr.Next)
			if e.promoted != nil {
				e.promoted.Bundled = true
			}
		case OperandSet:
			f.overwrite(e.Operand, e.Old)
			e.Instr.edited, e.Operand.spelt = e.wasEdited, e.wasSpelt
		case Retyped:
			f.VRegs[e.Reg].Class, f.VRegs[e.Reg].Type = e.Old.Sub, Sym(e.Old.Imm)
		case RegAdded:
			f.VRegs = f.VRegs[:e.Reg]
		case Annotated:
			e.Instr.Attrs, e.Instr.reannotated = e.Old.Text, e.wasEdited
		case Substituted:
			f.substitutions = f.substitutions[:len(f.substitutions)-1]
		case EdgesSet, LiveInsSet:
			f.restoreBlock(e.Block, e.lists)
		case Rebundled:
			f.flipBundled(e.Instr)
		}
	}
	f.journal = f.journal[:mark]
}

// NewVReg adds a virtual register. Pointers into VRegs do not survive it.
func (f *Function) NewVReg(class, llt Sym) Reg {
	r := Reg(len(f.VRegs))
	f.VRegs = append(f.VRegs, VReg{Class: class, Type: llt})
	f.journal = append(f.journal, Edit{Kind: RegAdded, Reg: r})
	return r
}

// Retype sets the class and the low-level type of a virtual register.
func (f *Function) Retype(r Reg, class, llt Sym) {
	v := &f.VRegs[r]
	if v.Class == class && v.Type == llt {
		return
	}
	f.journal = append(f.journal, Edit{Kind: Retyped, Reg: r, Old: Operand{Sub: v.Class, Imm: int64(v.Type)}})
	v.Class, v.Type = class, llt
}

// Insert puts the new instruction i into b, before next or, if that is nil, at
// the end. It joins a bundle if it lands inside one.
func (f *Function) Insert(i *Instr, b *Block, next *Instr) {
	i.ID = f.NumInstrs
	f.NumInstrs++
	i.Bundled = i.Bundled || next != nil && next.Bundled
	for k := range i.Ops {
		i.Ops[k].spelt = 0
	}
	f.attach(i, b, next)
	f.journal = append(f.journal, Edit{Kind: Inserted, Instr: i})
}

// Remove takes i out of its block.
func (f *Function) Remove(i *Instr) {
	edit := Edit{Kind: Removed, Instr: i}
	if !i.Bundled && i.Next != nil && i.Next.Bundled {
		edit.promoted, i.Next.Bundled = i.Next, false
	}
	f.detach(i)
	f.journal = append(f.journal, edit)
}

// SetOperand gives o, an operand of an instruction in a block, a new value.
func (f *Function) SetOperand(o *Operand, to Operand) {
	i := o.Parent
	f.journal = append(f.journal, Edit{Kind: OperandSet, Instr: i, Operand: o, Old: o.Detached(), wasEdited: i.edited, wasSpelt: o.spelt})
	f.overwrite(o, to)
	i.edited = true
}

// SetFlags gives a register operand new flags.
func (f *Function) SetFlags(o *Operand, flags RegFlags) {
	if o.Flags != flags {
		to := o.Detached()
		to.Flags, to.Text = flags, ""
		f.SetOperand(o, to)
	}
}

func (f *Function) overwrite(o *Operand, to Operand) {
	to.Parent, to.spelt = o.Parent, 0
	defer f.notify(Event{Kind: Touched, Instr: o.Parent})
	if o.Kind == Register && to.Kind == Register && o.Reg == to.Reg && o.Reg.IsVirtual() && o.Flags&Def == to.Flags&Def {
		// The operand keeps its place in the chain, so a walk over it stays finite.
		f.count(o, -1)
		to.prev, to.next = o.prev, o.next
		*o = to
		f.count(o, 1)
		return
	}
	f.unlink(o)
	*o = to
	f.link(o)
}

func (f *Function) attach(i *Instr, b *Block, next *Instr) {
	i.Block, i.Next, i.Removed = b, next, false
	if next != nil {
		i.Prev, next.Prev = next.Prev, i
	} else {
		i.Prev, b.Last = b.Last, i
	}
	if i.Prev != nil {
		i.Prev.Next = i
	} else {
		b.First = i
	}
	f.number(i)
	for k := range i.Ops {
		i.Ops[k].Parent = i
		f.link(&i.Ops[k])
	}
	f.notify(Event{Kind: Touched, Instr: i})
}

func (f *Function) detach(i *Instr) {
	if i.Prev != nil {
		i.Prev.Next = i.Next
	} else {
		i.Block.First = i.Next
	}
	if i.Next != nil {
		i.Next.Prev = i.Prev
	} else {
		i.Block.Last = i.Prev
	}
	i.Removed = true
	for k := range i.Ops {
		f.unlink(&i.Ops[k])
	}
	f.notify(Event{Kind: Touched, Instr: i})
}

const (
	orderGap  = 1 << 36 // between instructions that were appended
	orderStep = 1 << 18 // after the predecessor of one that is inserted
)

// number gives i an Order between its neighbours. Where there is no room, it
// spreads out as many of the following instructions as it takes to make some.
func (f *Function) number(i *Instr) {
	var low uint64
	if i.Prev != nil {
		low = i.Prev.Order
	}
	if i.Next == nil {
		i.Order = low + orderGap
		return
	}
	if room := i.Next.Order - low; room > 1 {
		i.Order = low + min(room/2, orderStep)
		return
	}
	f.Renumbered++
	defer f.notify(Event{Kind: Renumbered})
	count, end := uint64(1), i.Next
	for end != nil && (end.Order-low)/(count+1) < orderStep*count {
		count, end = count+1, end.Next
	}
	step := uint64(orderGap)
	if end != nil {
		step = (end.Order - low) / (count + 1)
	}
	for j := i; j != end; j = j.Next {
		low += step
		j.Order = low
	}
}
