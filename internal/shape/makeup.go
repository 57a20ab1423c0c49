package shape

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// making is the making up of one instruction.
type making struct {
	*reading
	*instr
	frame  *activation
	stated map[int]*dsl.PatternOperand
	// bound has the operands of the names that the line has bound so far.
	bound map[int]operand
	types map[int]mir.Sym // by type index
}

func (r *reading) has(op *targets.Opcode) bool {
	r.asked = append(r.asked, op)
	return r.CPU.Available(op)
}

// makeUp makes i the most general instruction, of one choice of opcode and kinds of operand, that a line
// can match. If result is set, i defines it.
func (r *reading) makeUp(a *activation, line *dsl.PatternLine, i *instr, result *register) {
	if line.Opcodes == nil || len(r.opcodesFor(line)) > maxMembers {
		giveUp("it matches too many opcodes")
	}
	m := &making{reading: r, instr: i, frame: a, stated: map[int]*dsl.PatternOperand{}, bound: map[int]operand{}, types: map[int]mir.Sym{}}
	if line.Lanewise && r.typeOf(result.Reg).Lanes > 0 {
		m.splat(line, result, r.typeOf(result.Reg))
		return
	}
	op := pick(r, r.opcodesFor(line))
	need(r.has(op))
	if slices.ContainsFunc([]targets.Property{targets.IsTerminator, targets.IsPHI, targets.IsCall, targets.IsInlineAsm}, op.Is) {
		giveUp("it matches %s, which is control flow or a call", op.Name)
	}
	i.opcode, i.flags, i.defs, i.explicit = op, line.Flags, op.NumDefs, len(op.Operands)
	if op.Is(targets.IsVariadic) {
		m.count(line)
	}
	for k := range line.Operands {
		o := &line.Operands[k]
		if m.stated[position(o, op, i.defs)] = o; o.Slot == line.Via && result != nil {
			m.bound[o.Slot] = regOperand(result.Reg, 0)
		}
	}
	for k := range i.explicit {
		if o, ok := m.given(k); ok && o.Kind == mir.Register && o.Reg.IsVirtual() {
			m.noteType(k, r.context.Fn.VRegs[o.Reg].Type)
		} else if o := m.stated[k]; o != nil && o.Type != nil && len(o.Type.Reads) == 0 {
			m.noteType(k, mir.Sym(r.known(a.slots, o.Type).Int))
		}
	}
	for k := range i.explicit {
		m.add(k)
	}
	m.complete(result == nil)
}

// count picks the numbers of results and sources.
func (m *making) count(line *dsl.PatternLine) {
	if m.defs, m.explicit = line.NumDefs, line.NumDefs+line.NumUses; line.NumDefs < 0 || line.Open && !m.instr.opcode.Is(targets.IsGeneric) {
		giveUp("it matches %s with any number of operands", m.instr.opcode.Name)
	} else if line.Open {
		m.explicit = m.defs + 2 + m.choose(maxLanes-1)
		need(m.explicit-m.defs >= line.NumUses)
	}
}

// splat makes a vector whose lanes are all one constant.
func (m *making) splat(line *dsl.PatternLine, result *register, t mir.LLT) {
	lanes := t.Lanes
	t.Lanes = 0
	lane := m.newRegister(0, t.Sym())
	m.makeUp(m.frame, line, new(instr), lane)
	*m.instr = instr{opcode: m.reading.opcode("G_BUILD_VECTOR"), defs: 1, explicit: 1 + lanes}
	m.operands = append([]operand{regOperand(result.Reg, mir.Def)}, slices.Repeat([]operand{regOperand(lane.Reg, 0)}, lanes)...)
	m.complete(false)
}

// given returns the operand that a name or a literal has settled.
func (m *making) given(k int) (operand, bool) {
	o := m.stated[k]
	if o == nil {
		return operand{}, false
	} else if bound, ok := m.bound[o.Slot]; ok {
		return bound, bound.Kind == mir.Register
	}
	var v value
	switch {
	case o.Literal != nil:
		v = m.literalValue(o.Literal)
	case o.Value != nil && len(o.Value.Reads) == 0:
		v = m.known(m.frame.slots, o.Value)
	case !o.Binds && o.Slot != dsl.NoSlot && o.Value == nil && !m.bindsHere(o.Slot):
		if v = m.frame.slots[o.Slot]; v.unknown != "" {
			giveUp("it matches the result of %s, which has no term", v.unknown)
		}
	}
	switch v.Kind {
	case dsl.Reg:
		result := regOperand(v.Reg(), 0)
		result.Sub = v.Sub()
		return result, true
	case dsl.Operand:
		return *v.operand, v.operand.Kind != mir.Float
	}
	return operand{}, false
}

func (m *making) bindsHere(slot int) bool {
	for _, o := range m.stated {
		if o.Binds && o.Slot == slot {
			return true
		}
	}
	return false
}

// typeIndex gives a COPY one type for both its registers.
func (m *making) typeIndex(k int) (index int, isTyped bool) {
	if m.instr.opcode.Is(targets.IsCopy) {
		return 0, m.types[0] != 0 || m.Set.Target == targets.Generic()
	}
	return m.info(k).TypeIndex, m.info(k).TypeIndex >= 0
}

func (m *making) noteType(k int, llt mir.Sym) {
	if index, _ := m.typeIndex(k); index >= 0 && llt != 0 {
		need(m.types[index] == 0 || m.types[index] == llt)
		m.types[index] = llt
	}
}

func (m *making) add(k int) {
	stated := cmp.Or(m.stated[k], &dsl.PatternOperand{Kind: dsl.Operand, Slot: dsl.NoSlot})
	o, isGiven := m.given(k)
	if !isGiven {
		if m.takesRegister(k, stated) {
			o = m.register(k, stated)
		} else {
			o = m.constant(k, stated)
		}
	} else if o.Kind == mir.Register {
		_, may := m.allowsRegister(k)
		need(may || m.instr.opcode.Is(targets.IsVariadic))
	}
	if stated.Slot != dsl.NoSlot {
		m.bound[stated.Slot] = o
	}
	if o.Kind == mir.Register {
		o.Sub = cmp.Or(stated.Sub, o.Sub)
		m.confine(m.instr, k, o)
		if k < m.defs {
			if o.Flags = mir.Def; o.Sub != 0 || m.registers[o.Reg] != nil && m.registers[o.Reg].def != nil {
				giveUp("it matches code that is not in SSA form")
			}
		} else if slices.ContainsFunc(m.operands[:m.defs], func(def operand) bool { return def.Reg == o.Reg && o.Reg.IsVirtual() }) {
			need(m.Rule.Part.Stage.Phase.Requires.Has&dsl.SSA == 0)
			giveUp("it matches code that is not in SSA form")
		}
	}
	m.operands = append(m.operands, o)
}

// allowsRegister reports whether valid MIR must have one as operand k, and whether it may.
func (m *making) allowsRegister(k int) (must, may bool) {
	_, isTyped := m.typeIndex(k)
	op, info := m.instr.opcode, m.info(k)
	must = k < m.defs || isTyped || op.Is(targets.IsCopy) || info.Kind == targets.RegisterOperand
	return must, must || info.Kind == targets.RegisterOrImmediate || k < len(op.Operands) && m.Set.ExampleClass(m.CPU.Subtarget, op, k) != nil ||
		info.Kind == targets.AnyOperand && !op.Is(targets.IsGeneric)
}

func (m *making) takesRegister(k int, stated *dsl.PatternOperand) bool {
	isConstant := stated.Kind == dsl.Int || stated.Literal != nil || stated.Value != nil && stated.Value.Type != dsl.Reg && stated.Value.Type != dsl.Operand
	if bound, ok := m.bound[stated.Slot]; ok || !stated.Binds && stated.Slot != dsl.NoSlot && stated.Value == nil {
		isConstant = isConstant || ok && bound.Kind != mir.Register || !ok && m.frame.slots[stated.Slot].Kind != dsl.Reg
	}
	onlyRegister, mayBeRegister := m.allowsRegister(k)
	if stated.Value != nil && !isConstant {
		giveUp("it matches a computed register")
	}
	need(!(isConstant && onlyRegister) && (mayBeRegister || stated.Kind != dsl.Reg))
	return onlyRegister || stated.Kind == dsl.Reg || mayBeRegister && !isConstant && m.choose(2) == 0
}

func (m *making) register(k int, stated *dsl.PatternOperand) operand {
	index, isTyped := m.typeIndex(k)
	if isTyped {
		if m.types[index] == 0 {
			m.types[index] = m.pickType(m.instr.opcode.Is(targets.IsVariadic))
		}
		return regOperand(m.newRegister(0, m.types[index]).Reg, 0)
	}
	var limits []*targets.Class
	if op := m.instr.opcode; k < len(op.Operands) && stated.Sub == 0 {
		limits = append(limits, m.Set.ExampleClass(m.CPU.Subtarget, op, k))
	}
	if stated.Class != nil && stated.Sub == 0 {
		limits = append(limits, m.known(m.frame.slots, stated.Class).Class())
	}
	return regOperand(m.newRegister(m.pickClass(limits).Name, 0).Reg, 0)
}

// confine narrows a register's class to what operand k of an instruction takes, as the engine would.
func (r *reading) confine(i *instr, k int, o operand) {
	if k >= len(i.opcode.Operands) || r.classOf(o.Reg) == nil {
		return
	} else if limit := r.Set.ExampleClass(r.CPU.Subtarget, i.opcode, k); limit != nil {
		class := r.Set.Target.SubclassWithPart(r.classOf(o.Reg), o.Sub, limit)
		need(class != nil)
		r.context.Fn.Retype(o.Reg, class.Name, r.context.Fn.VRegs[o.Reg].Type)
	}
}

// complete gives the instruction its memory and flags, and puts it into the fragment.
func (m *making) complete(isLast bool) {
	i, op := m.instr, m.instr.opcode
	if op.Is(targets.IsGeneric) && m.Set.Describes(op.Name) {
		var types []mir.LLT
		for _, o := range i.operands {
			if o.Kind == mir.Register {
				types = append(types, m.typeOf(o.Reg))
			}
		}
		need(program.TypesFit(op.Name, types))
	}
	if op.Is(targets.IsGeneric) && (op.Is(targets.MayLoad) || op.Is(targets.MayStore)) && m.Set.Describes(op.Name) {
		t := m.typeOf(i.operands[0].Reg)
		whole := cmp.Or(t.Bits, 64) * max(t.Lanes, 1)
		sizes := slices.DeleteFunc([]int{8, 16, 32, 64}, func(bits int) bool { return bits >= whole || t.Lanes > 0 || t.Pointer })
		if whole%8 == 0 {
			sizes = append(sizes, whole)
		}
		i.mem = memoryOperand(op, pick(m.reading, sizes))
	}
	meaning := m.meaning(i)
	need(!meaning.Malformed)
	// Floats of more than 64 bits are out of scope.
	need(!(meaning.Opaque && op.Is(targets.IsGeneric) && m.Set.Describes(op.Name) && slices.ContainsFunc(i.operands, func(o operand) bool { return m.bitsOf(o) > 64 })))
	for _, part := range meaning.Parts() {
		if a := part.Access; a != nil && i.mem == "" && a.Bytes > 0 {
			i.mem = memoryOperand(op, 8*a.Bytes)
		} else if a != nil && i.mem == "" && a.Slot < len(i.operands) {
			i.mem = memoryOperand(op, m.bitsOf(i.operands[a.Slot]))
		}
	}
	i.open, i.telling = m.variable("flags", 32), meaning.Flags&^semantics.Licences
	m.small = append(m.small, m.Not(m.Any(i.open)))
	for _, result := range meaning.Results {
		i.freezes = i.freezes || result.Value.Term.Op == term.Freeze
	}
	i.matters, i.original = isLast, new(*i)
	i.original.operands = slices.Clone(i.operands)
	for k, o := range i.operands {
		if reg := m.registers[o.Reg]; o.Kind == mir.Register && reg != nil && k < i.defs {
			reg.def = i
		} else if o.Kind == mir.Register && reg != nil {
			reg.readers++
		}
	}
	if isLast {
		m.code = append(m.code, i)
	} else {
		m.code = slices.Insert(m.code, 0, i)
	}
}

func memoryOperand(op *targets.Opcode, bits int) string {
	var kinds []string
	if op.Is(targets.MayLoad) {
		kinds = append(kinds, "load")
	}
	if op.Is(targets.MayStore) || kinds == nil {
		kinds = append(kinds, "store")
	}
	return fmt.Sprintf("(%s (s%d))", strings.Join(kinds, " "), bits)
}

// bitsOf gives the width of a register, or of its elements.
func (r *reading) bitsOf(o operand) int {
	setting := r.CPU.setting()
	if _, bits, ok := r.Set.Target.SubRegIndex(o.Sub); ok && o.Sub != 0 {
		return bits
	} else if setting == nil || o.Kind != mir.Register || o.Reg == mir.NoReg {
		return 0
	} else if o.Reg.IsPhysical() {
		return setting.PhysicalShape(o.Reg).Bits
	}
	return new(setting.ShapeOf(&r.context.Fn.VRegs[o.Reg])).ElementBits()
}

// meaning gives that of an instruction with its flags and constants open.
func (r *reading) meaning(i *instr) *semantics.Meaning {
	in := semantics.Instance{Instr: r.asMIR(i), OpenFlags: ^semantics.Licences}
	if setting := r.CPU.setting(); setting != nil {
		in.Lanes = setting.WaveSize
	}
	in.Widths = make([]int, len(in.Instr.Ops))
	for k, o := range in.Instr.Ops {
		if in.Widths[k] = r.bitsOf(operand{Operand: o}); k < i.explicit && i.operands[k].open != nil {
			in.Open |= 1 << k
		}
	}
	m, err := r.Set.Meaning(r.CPU.Subtarget, in)
	if err != nil {
		giveUp("%v", err)
	}
	return m
}
