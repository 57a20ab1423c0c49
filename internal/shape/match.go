package shape

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// match matches some lines and then runs the rest of the case. An instruction that is not there yet is made up.
func (r *reading) match(a *activation, lines []*dsl.PatternLine, rest func() bool) bool {
	if len(lines) == 0 {
		return rest()
	}
	line, inst := lines[0], a.slots[lines[0].Inst]
	var result *register
	if line.Via != dsl.NoSlot {
		via := a.slots[line.Via]
		if result = r.registerOf(via); via.unknown == "" && via.Kind != dsl.Reg {
			return false
		} else if result == nil || via.Sub() != 0 || result.isNew {
			giveUp("it follows a register that proofs cannot")
		} else if inst = instValue(result.def); result.def == nil {
			inst = instValue(new(instr))
		} else if result.def.removed {
			giveUp("it matches what it has built")
		}
	}
	if inst.unknown != "" {
		giveUp("it matches the result of %s, which has no term", inst.unknown)
	} else if inst.inst == nil {
		return false
	}
	ways := 1
	if i := inst.inst; i.opcode == nil {
		// A commuted instruction that matches is the same as one that is written so.
		if !r.makesUp(a, result) {
			return false
		}
		r.makeUp(a, line, i, result)
	} else if line.Lanewise || line.Either {
		giveUp("it matches an instruction twice")
	} else if form, _ := r.CPU.Commuted(i.opcode); line.Commutes && form != nil && i.opcode.Mirror() == nil {
		ways = 2
	}
	return r.either(a, ways, func(way int) bool {
		seen := inst
		seen.Int ^= int64(way)
		a.slots[line.Inst] = seen
		return r.holds(a, r.fits(a, line, seen)) && r.match(a, lines[1:], rest)
	})
}

// makesUp decides whether an instruction that is not there yet matches. Once it does, the case is taken to succeed.
func (r *reading) makesUp(a *activation, result *register) bool {
	if result != nil && a.Case != r.Rule && r.madeInCalls >= r.breadth.calls {
		r.incomplete = "it follows definitions to any depth"
		return false
	} else if !a.committed && r.choose(2) == 0 {
		return false
	}
	if a.committed = true; result != nil && a.Case != r.Rule {
		r.madeInCalls++
	}
	return true
}

// view gives the opcode of an inst, and the place in its instruction of each operand.
func (r *reading) view(inst value) (*targets.Opcode, func(k int) int) {
	op, order := inst.inst.opcode, []uint8(nil)
	if inst.Commuted() {
		op, order = r.CPU.Commuted(op)
	}
	return op, func(k int) int {
		if k >= 0 && k < len(order) {
			return int(order[k])
		}
		return k
	}
}

func position(o *dsl.PatternOperand, op *targets.Opcode, defs int) int {
	switch {
	case o.Field != 0:
		return op.OperandIndex(o.Field)
	case !o.IsDef:
		return defs + o.Index
	case o.Index < defs:
		return o.Index
	}
	return -1
}

// fits gives the condition under which a line matches an instruction, and binds its names.
func (r *reading) fits(a *activation, line *dsl.PatternLine, inst value) *smt.Expr {
	tested := inst
	if i := inst.inst; line.Lanewise {
		if r.typeOf(i.operands[0].Reg).Lanes > 0 {
			tested = instValue(r.registers[i.operands[1].Reg].def)
		}
		a.slots[line.Lane] = tested
	}
	op, written := r.view(tested)
	i := tested.inst
	uses := i.explicit - i.defs
	if line.Opcodes != nil && !line.Opcodes.Has(op.Name) || line.NumDefs >= 0 && i.defs != line.NumDefs || uses < line.NumUses || uses > line.NumUses && !line.Open {
		return r.False
	}
	all := r.hasFlags(i, line.Flags)
	for k := range line.Operands {
		o := &line.Operands[k]
		v := r.operandValue(i, written(position(o, op, i.defs)))
		if line.Lanewise && o.IsDef {
			v = r.operandValue(inst.inst, 0)
		}
		if all = r.And(all, r.operandFits(a, o, v)); all.IsZero() {
			break
		}
	}
	return all
}

func (r *reading) operandFits(a *activation, o *dsl.PatternOperand, v value) *smt.Expr {
	if v.IsNil() || o.Kind != dsl.Operand && (v.Kind != o.Kind || v.Kind == dsl.Reg && v.Reg() == mir.NoReg) {
		return r.False
	}
	if o.Sub != 0 {
		if v.Kind != dsl.Reg || v.Sub() != o.Sub {
			return r.False
		}
		v.Value = dsl.RegValue(v.Reg(), 0)
	}
	if o.Class != nil {
		if class := r.known(a.slots, o.Class).Class(); class == nil || !r.context.InClass(v.Value, class) {
			return r.False
		}
	}
	if o.Type != nil && !r.known(a.slots, o.Type).Equal(dsl.TypeValue(r.context.TypeOf(v.Value))) {
		return r.False
	}
	switch {
	case o.Literal != nil && o.Literal.IsInt():
		if v.Kind != dsl.Int || o.Literal.Kind == mir.TypedInt && o.Literal.Bits != v.operand.Bits {
			return r.False
		}
		return r.Equal(r.integer(v), r.wrapped(r.Int(o.Literal.Imm, 64), v.width))
	case o.Literal != nil:
		return r.equal(v, r.literalValue(o.Literal))
	case o.Value != nil:
		want := r.eval(a.slots, o.Value.Tree)
		if have := r.asFloat(v); want.Kind == dsl.Float && !have.IsNil() {
			return r.Equal(have.expr, r.floats().Convert(r.float(want), have.expr.Width))
		} else if want.Kind == dsl.Int {
			want = r.intValue(r.wrapped(r.integer(want), v.width))
		}
		return r.equal(v, want)
	case o.Binds:
		a.slots[o.Slot] = v
		return r.True
	case o.Slot == dsl.NoSlot:
		return r.True
	}
	return r.equal(v, a.slots[o.Slot])
}

// hasFlags gives the condition that an instruction has some flags.
func (r *reading) hasFlags(i *instr, flags mir.InstrFlags) *smt.Expr {
	if flags &^= i.flags; flags == 0 {
		return r.True
	} else if i.open == nil {
		return r.False
	}
	i.tell(flags)
	wanted := r.Int(int64(flags), 32)
	return r.Equal(r.And(i.open, wanted), wanted)
}

func (i *instr) tell(flags mir.InstrFlags) {
	if i.telling |= flags; i.original != nil {
		i.original.telling |= flags
	}
}

// maxMembers is the most opcodes that one line may stand for.
const maxMembers = 1000

// opcodesFor lists those that a line can match, whatever the CPU.
func (r *Reader) opcodesFor(line *dsl.PatternLine) []*targets.Opcode {
	if known, ok := r.members.Load(line); ok {
		return known.([]*targets.Opcode)
	}
	members := slices.Clone(line.Opcodes.Listed())
	if members == nil {
		for name := range r.Set.Target.OpcodeNames("") {
			if sym := mir.Intern(name); line.Opcodes.Has(sym) {
				members = append(members, r.Set.Target.Opcode(sym))
			}
		}
	}
	members = slices.DeleteFunc(members, func(op *targets.Opcode) bool {
		uses := len(op.Operands) - op.NumDefs
		counts := (line.NumDefs < 0 || line.NumDefs == op.NumDefs) && (uses == line.NumUses || line.Open && uses > line.NumUses)
		return op.Is(targets.IsEncoding) || !counts && !op.Is(targets.IsVariadic) ||
			slices.ContainsFunc(line.Operands, func(o dsl.PatternOperand) bool { return o.Field != 0 && op.OperandIndex(o.Field) < 0 })
	})
	r.members.Store(line, members)
	return members
}
