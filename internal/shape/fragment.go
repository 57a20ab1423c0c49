package shape

import (
	"slices"

	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// fragment is the code that a reading has made up, and what the rule has made of it.
type fragment struct {
	code      []*instr
	registers map[mir.Reg]*register
	order     []*register
	frozen    []*instr // that must not change now
	preserved []mir.Reg
	unchanged []stretch
	facts     []symbolic.Fact
	// small are conditions that make a counterexample easy to encode.
	small []*smt.Expr
}

// register is a virtual one.
type register struct {
	mir.Reg
	// def is nil for an input, which comes from source.
	def    *instr
	source mir.Reg
	isNew  bool
	// readers counts its uses in the fragment, and others those that lie outside.
	readers int
	others  *smt.Expr
	// bits has what the analyses of those names say of it.
	bits map[string]*smt.Expr
	// twins are the inputs that it may be, each if a condition holds.
	twins map[*register]*smt.Expr
}

// operand has, if it is a constant that is left open, 64 bits: an integer with its sign, or a float's bits.
type operand struct {
	mir.Operand
	open *smt.Expr
}

// instr is an instruction. Until a line matches it, it has no opcode.
type instr struct {
	opcode   *targets.Opcode
	operands []operand // the implicit ones are those beyond the opcode's
	defs     int
	explicit int
	flags    mir.InstrFlags
	open     *smt.Expr      // more flags, or nil
	telling  mir.InstrFlags // those of the open ones that mean something
	mem      string

	// original is how it was before the rule, and nil if the rule built it.
	original *instr
	removed  bool
	// matters says that other code must see the same of its results as before, and could fail to.
	matters bool
	freezes bool // it gives poison a value
	// between says that it stands for what other code may do between two that were matched.
	between bool
}

// stretch is a question whether nothing writes a register between two instructions.
type stretch struct {
	reg      mir.Reg
	from, to *instr // to is nil for the end
	holds    *smt.Expr
}

func regOperand(r mir.Reg, flags mir.RegFlags) operand {
	return operand{Operand: mir.Operand{Kind: mir.Register, Reg: r, Flags: flags}}
}

func (r *reading) newRegister(class, llt mir.Sym) *register {
	reg := &register{Reg: r.context.Fn.NewVReg(class, llt)}
	reg.others = r.Int(1, 8)
	r.registers[reg.Reg], r.order = reg, append(r.order, reg)
	return reg
}

func (r *reading) typeOf(reg mir.Reg) mir.LLT {
	if reg.IsVirtual() && r.context.Fn.VRegs[reg].Type != 0 {
		return mir.TypeOf(r.context.Fn.VRegs[reg].Type)
	}
	return mir.LLT{}
}

func (r *reading) classOf(reg mir.Reg) *targets.Class {
	if !reg.IsVirtual() {
		return nil
	}
	return r.Set.Target.Class(r.context.Fn.VRegs[reg].Class)
}

// info describes operand k, also of an instruction with any number of results or sources.
func (i *instr) info(k int) *targets.OperandInfo {
	op := i.opcode
	if op.Is(targets.IsVariadic) && op.Is(targets.IsGeneric) && len(op.Operands) == 2 {
		k = min(max(k-i.defs+1, 0), 1)
	}
	if k >= len(op.Operands) {
		return &targets.OperandInfo{TypeIndex: -1, TiedTo: -1}
	}
	return &op.Operands[k]
}

// reads reports whether i reads a part of a physical register, and writes whether it writes one.
func (r *reading) reads(i *instr, reg mir.Reg) bool {
	return r.touches(i, reg, i.opcode.ImplicitUses, false)
}

func (r *reading) writes(i *instr, reg mir.Reg) bool {
	return r.touches(i, reg, i.opcode.ImplicitDefs, true)
}

func (r *reading) touches(i *instr, reg mir.Reg, implicit []mir.Reg, isDef bool) bool {
	overlaps := func(other mir.Reg) bool { return other.IsPhysical() && r.Set.Target.Overlap(reg, other) }
	return slices.ContainsFunc(implicit, overlaps) || slices.ContainsFunc(i.operands, func(o operand) bool {
		return o.Kind == mir.Register && o.IsDef() == isDef && overlaps(o.Reg)
	})
}

// finish puts the code in order, and lets other code come between its instructions.
func (r *reading) finish() {
	var ordered []*instr
	var place func(i *instr, depth int)
	place = func(i *instr, depth int) {
		need(depth <= len(r.code)) // or else it reads its own result
		if slices.Contains(ordered, i) {
			return
		} else if i.original != nil {
			for _, o := range i.original.operands[i.original.defs:] {
				if reg := r.registers[o.Reg]; o.Kind == mir.Register && reg != nil && reg.def != nil {
					place(reg.def, depth+1)
				}
			}
		}
		ordered = append(ordered, i)
	}
	for _, i := range r.code {
		place(i, 0)
	}
	r.code = ordered
	r.dropStranded()
	r.dropUnread()
	r.interrupt()
}

// dropStranded removes what reads a result that has gone. The engine does that only to a matched instruction with no use left.
func (r *reading) dropStranded() {
	defined := map[mir.Reg]bool{}
	for _, i := range r.code {
		for _, o := range i.operands {
			if reg := r.registers[o.Reg]; o.IsUse() && o.Flags&mir.Undef == 0 && reg != nil && (reg.def != nil || reg.isNew) && !defined[o.Reg] && !i.removed {
				need(i.original != nil)
				i.removed = true
			}
		}
		for _, o := range i.operands {
			if o.IsDef() && !i.removed {
				defined[o.Reg] = true
			}
		}
	}
}

// dropUnread removes the inner instructions that have no use left and that the rule has not affected. If other code
// reads one it stays as it is. Its undefined bits may differ at each use, unless it is there to fix them.
func (r *reading) dropUnread() {
	for _, i := range r.code {
		i.matters = i.matters || i.original == nil || i.removed || slices.ContainsFunc(i.operands[i.defs:], func(o operand) bool {
			reg := r.registers[o.Reg]
			return o.Kind == mir.Register && reg != nil && reg.def != nil && reg.def.matters
		})
	}
	read := map[mir.Reg]bool{}
	for _, i := range slices.Backward(r.code) {
		isRead := slices.ContainsFunc(i.operands[:i.defs], func(o operand) bool {
			return read[o.Reg] || !o.Reg.IsVirtual() || r.registers[o.Reg].others.Value() == nil
		})
		if i.matters = i.matters || i.freezes; !i.matters && !isRead && i.defs > 0 && len(i.opcode.ImplicitDefs) == 0 && !i.opcode.Is(targets.MayStore) && !i.opcode.Is(targets.HasSideEffects) {
			i.removed = true
		}
		for _, o := range i.operands[i.defs:] {
			read[o.Reg] = read[o.Reg] || !i.removed
		}
	}
}

// interrupt may write a register between two matched instructions that both depend on it, as other code could.
// Lanes may be turned off there. One that is turned on has no defined result of the earlier instruction.
func (r *reading) interrupt() {
	type change struct {
		after int
		reg   mir.Reg
	}
	changes := []change{{after: -1}}
	for at, i := range r.code {
		for _, reg := range r.Set.Registers {
			isMask := reg == r.Set.Wave.Mask
			if i.original == nil || !isMask && slices.Contains(r.Set.Target.Ambient(), reg) {
				continue
			}
			matters := r.writes(i.original, reg) || r.reads(i.original, reg) && (!isMask || r.crossesLanes(i.original))
			readLater := slices.ContainsFunc(r.code[at+1:], func(j *instr) bool { return r.reads(j, reg) || j.original != nil && r.reads(j.original, reg) })
			if matters && readLater && slices.ContainsFunc(r.code[at+1:], func(j *instr) bool { return j.original != nil }) {
				changes = append(changes, change{at, reg})
			}
		}
	}
	c := pick(r, changes)
	if c.after < 0 {
		return
	}
	for r.code[c.after+1].original == nil {
		c.after++
	}
	for _, s := range r.unchanged {
		if to := slices.Index(r.code, s.to); r.Set.Target.Overlap(s.reg, c.reg) && slices.Index(r.code, s.from) <= c.after && (to < 0 || to > c.after) {
			r.assume(r.Not(s.holds))
		}
	}
	i := &instr{opcode: r.opcode("COPY"), defs: 1, explicit: 2, between: true}
	i.operands = []operand{regOperand(r.CPU.ImplicitRegister(c.reg), mir.Def), regOperand(mir.Physical(mir.Intern("other")), 0)}
	if mask := r.Set.Wave.Mask; slices.Contains(r.Set.Wave.LaneMasks, c.reg) {
		lanes, _ := r.Set.Lanes(r.CPU.Subtarget) // a fault shows when the shape runs
		i.operands[1].Reg = r.Set.Target.RegisterAt(r.Set.Target.Register(mask).File, 0, lanes)
	}
	i.original, r.code = i, slices.Insert(r.code, c.after+1, i)
}

// crossesLanes reports whether a result of i can depend on which other lanes are on.
func (r *reading) crossesLanes(i *instr) bool {
	return i.opcode.Is(targets.IsConvergent) || slices.ContainsFunc(i.operands[:i.defs], func(o operand) bool {
		class := r.classOf(o.Reg)
		return class == nil || !r.Set.Wave.IsVector(class.Name.String())
	})
}

func (r *reading) opcode(name string) *targets.Opcode { return r.Set.Target.Opcode(mir.Intern(name)) }
