package mir

import "iter"

// Function is one machine function.
type Function struct {
	Module *Module // the IR of its file
	Name   string
	Line   int32    // where its document starts
	Blocks []*Block // in layout order; those that an edit has Removed keep their places
	VRegs  []VReg   // indexed by Reg; the first is unused

	// NumInstrs is above the ID of every instruction, removed ones included.
	NumInstrs int32
	// Renumbered counts the times that existing instructions got a new Order.
	//
	// Deprecated: Observe tells of each time.
	Renumbered int

	observers []func(Event)

	journal []Edit
	changed bool // an edit has been committed

	substitutions   []Substitution
	readInstrNumber int // above every debug-instr-number of the source; 0 until it is needed
	origins         map[*Instr]*Instr
	namedInHeader   map[headerMention]bool // nil until it is needed

	header
	parsed
}

// VReg is what a function knows about one virtual register.
type VReg struct {
	Name  string // without "%"; empty for a new register until it is printed
	Class Sym    // class or bank; 0 for "_"
	Type  Sym    // low-level type, such as "s32"; 0 for none

	NumDefs  int32
	NumUses  int32 // operands of debug instructions do not count
	NumKills int32 // uses that are marked killed

	defs, uses *Operand

	readClass, readType Sym  // as the source has them
	listed              span // of its class in the registers: table; empty if it is not there
}

// Def returns the only definition of a virtual register, or nil.
func (f *Function) Def(r Reg) *Operand {
	if v := &f.VRegs[r]; v.NumDefs == 1 {
		return v.defs
	}
	return nil
}

// Defs yields every definition of a virtual register, implicit ones included.
func (f *Function) Defs(r Reg) iter.Seq[*Operand] { return chain(f.VRegs[r].defs) }

// Uses yields the uses of a virtual register, those of debug instructions
// included, in the order that they were added. The operand just yielded may be
// changed; if it still uses r, it may come again.
func (f *Function) Uses(r Reg) iter.Seq[*Operand] { return chain(f.VRegs[r].uses) }

func chain(head *Operand) iter.Seq[*Operand] {
	return func(yield func(*Operand) bool) {
		for o := head; o != nil; {
			next := o.next
			if !yield(o) {
				return
			}
			o = next
		}
	}
}

// Instrs yields every instruction in layout order.
func (f *Function) Instrs() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for _, b := range f.Blocks {
			for i := b.First; i != nil; i = i.Next {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// Source yields the instructions that were read, removed ones included.
func (f *Function) Source() iter.Seq[*Instr] {
	return func(yield func(*Instr) bool) {
		for k := 0; k < len(f.places) && yield(f.places[k].instr); k++ {
		}
	}
}

// link enters an operand in its virtual register's lists, or counts it for its block.
func (f *Function) link(o *Operand) {
	if f.mention(o, 1); o.Kind != Register || !o.Reg.IsVirtual() {
		return
	}
	head := f.count(o, 1)
	o.next = nil
	if *head == nil {
		*head, o.prev = o, o
		return
	}
	tail := (*head).prev
	tail.next, o.prev, (*head).prev = o, tail, o
}

func (f *Function) unlink(o *Operand) {
	if f.mention(o, -1); o.Kind != Register || !o.Reg.IsVirtual() {
		return
	}
	head := f.count(o, -1)
	if o.next != nil {
		o.next.prev = o.prev
	} else {
		(*head).prev = o.prev
	}
	if *head == o {
		*head = o.next
	} else {
		o.prev.next = o.next
	}
}

// count adjusts the counters that o belongs to, and returns the head of its chain.
func (f *Function) count(o *Operand, by int32) **Operand {
	v := &f.VRegs[o.Reg]
	if o.Flags&Def != 0 {
		v.NumDefs += by
		return &v.defs
	}
	if !o.Parent.Debug {
		v.NumUses += by
	}
	if o.Flags&Killed != 0 {
		v.NumKills += by
	}
	return &v.uses
}
