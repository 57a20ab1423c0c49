package shape

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// edit does to the fragment what the engine's editor does to a function, but asks nothing about safety.
func (r *reading) edit(a *activation, step dsl.Step) {
	a.committed = true
	switch s := step.(type) {
	case *dsl.Build:
		r.build(a, s)
	case *dsl.Redirect:
		r.redirect(a, s)
	case *dsl.Erase:
		i := r.changing(r.known(a.slots, s.Inst))
		i.removed = true
	case *dsl.NewReg:
		r.newResult(a, s)
		return
	case *dsl.SetOperand:
		current := r.known(a.slots, s.Operand)
		need(current.owner != nil)
		i := r.changing(instValue(current.owner))
		for k := range i.operands {
			if &i.operands[k] == current.operand {
				made := r.operand(i, k, r.known(a.slots, s.Value))
				i.operands = slices.Clone(i.operands) // values that were read from it keep what they had
				i.operands[k] = made
				r.edits++
				return
			}
		}
		giveUp("it sets an operand that it read before an edit")
	default:
		giveUp("it has a step that proofs do not model")
	}
	r.edits++
}

func (r *reading) changing(inst value) *instr {
	need(inst.inst != nil)
	if inst.inst.opcode == nil || slices.Contains(r.frozen, inst.inst) {
		giveUp("for each user it changes more than that user")
	}
	need(!inst.inst.removed)
	inst.inst.matters = true
	return inst.inst
}

func (r *reading) newResult(a *activation, s *dsl.NewReg) value {
	var class, llt mir.Sym
	if spec := s.Spec; spec.Like != nil {
		like := r.known(a.slots, spec.Like)
		need(r.registerOf(like) != nil)
		if llt = r.context.TypeOf(like.Value); r.context.ClassOf(like.Value) != nil {
			class = r.context.ClassOf(like.Value).Name
		}
	} else {
		if spec.Class != nil {
			known := r.known(a.slots, spec.Class).Class()
			need(known != nil)
			class = known.Name
		}
		if spec.Type != nil {
			llt = mir.Sym(r.known(a.slots, spec.Type).Int)
			need(llt != 0)
		}
	}
	reg := r.newRegister(class, llt)
	reg.isNew, a.slots[s.Slot] = true, plain(dsl.RegValue(reg.Reg, 0))
	return a.slots[s.Slot]
}

func (r *reading) build(a *activation, s *dsl.Build) {
	if s.Mode == dsl.Ensure {
		giveUp("it reuses an instruction that may be there")
	}
	var going, built []*instr
	if s.Mode == dsl.Replace {
		for _, slot := range append([]int{s.Root}, s.Redefines...) {
			going = append(going, r.changing(a.slots[slot]))
		}
	}
	var at int
	if s.Place == nil {
		at = slices.Index(r.code, going[0]) + 1
	} else if at = slices.Index(r.code, r.known(a.slots, s.Place).inst); at < 0 {
		giveUp("it builds at another place")
	} else if s.After {
		at++
	}
	for _, line := range s.Lines {
		built = append(built, r.line(a, line)...)
	}
	isAccess := func(i *instr) bool { return i.opcode.Is(targets.MayLoad) || i.opcode.Is(targets.MayStore) }
	accesses := func(all []*instr) []*instr {
		return slices.DeleteFunc(slices.Clone(all), func(i *instr) bool { return i == nil || !isAccess(i) })
	}
	old, fresh := accesses(going), accesses(built)
	if len(old) == 0 {
		for _, slot := range s.Inner {
			old = append(old, accesses([]*instr{a.slots[slot].inst})...)
		}
	}
	if s.Mode == dsl.Replace && len(old) == 1 && len(fresh) == 1 {
		fresh[0].mem = cmp.Or(fresh[0].mem, old[0].mem)
	}
	for _, i := range going {
		i.removed = true
	}
	r.code = slices.Insert(r.code, at, built...)
}

func (r *reading) line(a *activation, line *dsl.BuildLine) []*instr {
	op := dsl.Deref[targets.Opcode](r.convert(r.known(a.slots, line.Opcode), dsl.Opcode).Value)
	need(op != nil && r.has(op))
	i := &instr{opcode: r.Set.Target.Opcode(op.Name), flags: line.Flags}
	if op.Is(targets.IsTerminator) {
		giveUp("it builds control flow")
	}
	add := func(v value, flags mir.RegFlags) {
		o := r.operand(i, len(i.operands), v)
		if o.Kind == mir.Register {
			o.Flags |= flags &^ (mir.Dead | mir.Killed)
		}
		i.operands = append(i.operands, o)
	}
	addAll := func(operands ...dsl.BuildOperand) {
		for k := range operands {
			for _, v := range r.values(a, &operands[k]) {
				add(v, operands[k].Flags)
			}
		}
	}
	built := []*instr{i}
	switch i.defs = len(line.Defs); {
	case line.Lanewise:
		addAll(line.Defs...)
		built = r.lanewise(i, r.values(a, &line.Uses[0]), line.Uses[0].Splice)
	case line.ByName:
		r.byName(a, line, i, addAll, add)
	default:
		addAll(slices.Concat(line.Defs, line.Uses)...)
	}
	i.explicit = len(i.operands)
	need(i.explicit == len(i.opcode.Operands) || i.opcode.Is(targets.IsVariadic))
	addAll(line.Implicit...)
	r.carryFlags(a, line, i)
	if line.Mem != nil {
		i.mem = r.known(a.slots, line.Mem).Text()
	}
	a.slots[line.Inst] = instValue(i)
	return built
}

func (r *reading) byName(a *activation, line *dsl.BuildLine, i *instr, addAll func(...dsl.BuildOperand), add func(value, mir.RegFlags)) {
	var carried value
	if line.Carry != dsl.NoSlot {
		carried = a.slots[line.Carry]
		if carried.unknown != "" || carried.inst != nil && (carried.inst.opcode == nil || i.opcode.Is(targets.IsVariadic)) {
			giveUp("it carries over operands that proofs do not know")
		}
		need(carried.inst != nil)
		if i.opcode.Is(targets.MayLoad) || i.opcode.Is(targets.MayStore) {
			i.mem = carried.inst.mem
		}
	}
	need(!slices.ContainsFunc(line.Uses, func(o dsl.BuildOperand) bool { return i.opcode.OperandIndex(o.Field) < 0 }))
	i.defs = i.opcode.NumDefs
	for k, info := range i.opcode.Operands {
		var old value
		if carried.inst != nil {
			op, written := r.view(carried)
			at := k
			if (len(line.Uses) > 0 || !r.Set.Target.NamesByRole()) && info.Name != 0 && len(op.Operands) > 0 && op.Operands[0].Name != 0 {
				at = op.OperandIndex(info.Name)
			}
			old = r.operandValue(carried.inst, written(at))
		}
		switch named := slices.IndexFunc(line.Uses, func(o dsl.BuildOperand) bool { return o.Field == info.Name }); {
		case named >= 0:
			addAll(line.Uses[named])
		case k < len(line.Defs):
			addAll(line.Defs[k])
		case !old.IsNil():
			add(old, 0)
		default:
			need(info.Default != nil)
			add(plain(dsl.IntValue(*info.Default)), 0)
		}
	}
}

// carryFlags gives i the flags of the instruction that it carries over, and those that some others have in common.
func (r *reading) carryFlags(a *activation, line *dsl.BuildLine, i *instr) {
	var had mir.InstrFlags
	for _, other := range r.code {
		if other.original != nil {
			had |= other.original.flags
		}
	}
	if line.Flags&semantics.Licences&^had != 0 {
		r.incomplete = "it adds a flag that allows other roundings"
	}
	for _, slots := range [][]int{slices.DeleteFunc([]int{line.Carry}, func(slot int) bool { return slot == dsl.NoSlot }), line.FlagsOf} {
		if len(slots) == 0 {
			continue
		}
		fixed, open := ^mir.InstrFlags(0), r.Int(-1, 32)
		for _, slot := range slots {
			from := a.slots[slot].inst
			if from == nil || from.opcode == nil {
				giveUp("it takes flags that proofs do not know")
			}
			fixed &= from.flags
			// A flag that means nothing on the old instruction is not there to be taken.
			meant := r.And(cmp.Or(from.open, r.Int(0, 32)), r.Int(int64(from.telling), 32))
			open = r.And(open, r.Or(meant, r.Int(int64(from.flags), 32)))
		}
		i.flags, i.open, i.telling = i.flags|fixed, r.Or(open, cmp.Or(i.open, open)), ^mir.InstrFlags(0)
	}
}

// values gives the one that an operand of a line stands for, or the run of them.
func (r *reading) values(a *activation, o *dsl.BuildOperand) []value {
	var v value
	switch {
	case o.Literal != nil:
		v = r.literalValue(o.Literal)
	case o.New != nil:
		v = r.newResult(a, o.New)
	default:
		v = r.known(a.slots, o.Value)
	}
	if o.Sub != 0 {
		v = plain(r.context.SubRegister(v.Value, o.Sub))
	}
	if o.Splice {
		return r.elements(v)
	}
	return []value{v}
}

// operand makes operand k of an instruction.
func (r *reading) operand(i *instr, k int, v value) (o operand) {
	if v.unknown != "" {
		giveUp("it needs %s, which has no term", v.unknown)
	}
	info, name := i.info(k), i.opcode.Name.String()
	need(!v.IsNil() && (v.Kind == dsl.Reg || k >= i.defs && info.Kind != targets.RegisterOperand))
	o.Kind = mir.Immediate
	switch v.Kind {
	case dsl.Reg:
		if o = regOperand(v.Reg(), 0); k < i.defs {
			o.Flags = mir.Def
		}
		o.Sub = v.Sub()
		r.confine(i, k, o)
	case dsl.Operand:
		o = *v.operand
	case dsl.Float:
		format := info.FloatFormat()
		if name == "G_FCONSTANT" {
			format = mir.FloatFormatOfWidth(r.typeOf(i.operands[0].Reg).Bits)
			o.Kind, o.Sub = mir.Float, mir.Intern(string(format))
		}
		need(format != "")
		if format != mir.FloatFormatOfWidth(format.Bits()) {
			giveUp("proofs do not model %s", format)
		}
		x := r.floats().Stored(r.float(v), format.Bits())
		o.open = r.SignExtend(r.If(r.floats().IsNaN(x), r.variable("NaN", x.Width), x), 64)
	case dsl.Int:
		bits := info.Bits
		if name == "G_CONSTANT" {
			bits = cmp.Or(r.typeOf(i.operands[0].Reg).Bits, 64)
			o.Kind, o.Bits = mir.TypedInt, uint16(bits)
		}
		o.open = r.wrapped(r.integer(v), bits)
		r.assume(r.encodable(i.opcode, k, o.open))
		if n := o.open.Value(); n != nil {
			o.Imm, o.open = int64(n.Uint64()), nil
		}
	default:
		giveUp("it builds an operand that proofs do not model")
	}
	return o
}

// lanewise makes i, which has its result, a constant of any type. It returns all that is needed for that.
func (r *reading) lanewise(i *instr, values []value, isRun bool) (built []*instr) {
	t := r.typeOf(i.operands[0].Reg)
	lanes := max(t.Lanes, 1)
	need(!isRun || len(values) == lanes)
	if t.Lanes == 0 {
		i.operands = append(i.operands, r.operand(i, 1, values[0]))
		return []*instr{i}
	}
	t.Lanes = 0
	for _, v := range values {
		reg := r.newRegister(0, t.Sym())
		lane := &instr{opcode: i.opcode, defs: 1, explicit: 2, operands: []operand{regOperand(reg.Reg, mir.Def)}}
		reg.isNew, lane.operands, built = true, append(lane.operands, r.operand(lane, 1, v)), append(built, lane)
		i.operands = append(i.operands, slices.Repeat([]operand{regOperand(reg.Reg, 0)}, lanes/len(values))...)
	}
	i.opcode = r.opcode("G_BUILD_VECTOR")
	return append(built, i)
}

// redirect makes a register a copy of another, or undefined.
func (r *reading) redirect(a *activation, s *dsl.Redirect) {
	from := r.known(a.slots, s.Reg)
	reg := r.registerOf(from)
	if reg == nil || reg.def == nil || reg.def.removed || from.Sub() != 0 {
		giveUp("it replaces a register that it has not matched the definition of")
	}
	def := r.changing(instValue(reg.def))
	i := &instr{opcode: r.opcode("IMPLICIT_DEF"), defs: 1, explicit: 1, operands: []operand{regOperand(reg.Reg, mir.Def)}}
	if s.With != nil {
		to := r.known(a.slots, s.With)
		need(to.Kind == dsl.Reg && !to.Equal(from.Value) && (r.typeOf(to.Reg()) == r.typeOf(reg.Reg) || r.typeOf(to.Reg()) == mir.LLT{}))
		i.opcode, i.explicit = r.opcode("COPY"), 2
		i.operands = append(i.operands, r.operand(i, 1, to))
	}
	if def.removed = def.defs == 1 && !def.opcode.Is(targets.MayStore) && !def.opcode.Is(targets.HasSideEffects); !def.removed {
		old := r.context.Fn.VRegs[reg.Reg]
		unread := r.newRegister(old.Class, old.Type)
		unread.isNew, def.operands = true, slices.Clone(def.operands)
		def.operands[slices.IndexFunc(def.operands, func(o operand) bool { return o.IsDef() && o.Reg == reg.Reg })].Reg = unread.Reg
	}
	r.code = slices.Insert(r.code, slices.Index(r.code, def)+1, i)
}
