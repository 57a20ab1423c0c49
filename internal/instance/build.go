package instance

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The opcodes of every target that instances are held together with.
var (
	opCopy             = mir.Intern("COPY")
	opUse              = mir.Intern("FAKE_USE")
	opUndefined        = mir.Intern("IMPLICIT_DEF")
	opGenericUndefined = mir.Intern("G_IMPLICIT_DEF")
	opConstant         = mir.Intern("G_CONSTANT")
)

// The widths of generic values. At the narrow ones every input can be tried.
var (
	narrowWidths = []int{4, 4, 4, 1, 2, 3, 6}
	wideWidths   = []int{32, 32, 64, 64, 8, 16, 1, 13}
)

// shape is a register's class or type.
type shape struct {
	class *targets.Class
	llt   mir.Sym
}

// builder inserts instructions at one place of a function.
type builder struct {
	*Maker
	cpu   *targets.Subtarget
	f     *mir.Function
	block *mir.Block
	next  *mir.Instr

	focus     phrase // what it favours
	widths    []int
	allocated bool // it makes physical registers only
	registers int  // the physical ones taken so far
	depth     int
	failed    bool
}

func (m *Maker) newBuilder(cpu *targets.Subtarget, f *mir.Function, narrow bool) *builder {
	b := &builder{Maker: m, cpu: cpu, f: f, block: f.Blocks[0], focus: pick(m, m.phrases), widths: wideWidths, registers: 8 + m.IntN(8)}
	if narrow {
		b.widths = narrowWidths
	}
	return b
}

func (b *builder) text() (string, bool) {
	b.f.Commit()
	return string(b.f.AppendText(nil)), !b.failed
}

func use(r mir.Reg) mir.Operand { return mir.Operand{Kind: mir.Register, Reg: r} }

func asUse(o mir.Operand) mir.Operand {
	o = o.Detached()
	o.Flags, o.Tied = 0, 0
	if o.Kind != mir.Other && o.Kind != mir.RegMask {
		o.Text = ""
	}
	return o
}

func (b *builder) shapeOf(o mir.Operand) (s shape) {
	if o.Kind != mir.Register {
		return s
	}
	bits := 0
	if o.Reg.IsVirtual() {
		v := b.f.VRegs[o.Reg]
		if s = (shape{b.set.Target.Class(v.Class), v.Type}); o.Sub == 0 || s.class == nil {
			return s
		}
		_, bits, _ = b.set.Target.SubRegIndex(o.Sub)
	}
	at := slices.IndexFunc(b.set.Examples.Classes, func(c *targets.Class) bool {
		return o.Reg.IsPhysical() && c.Contains(o.Reg) || s.class != nil && c.Bits == bits && c.File == s.class.File
	})
	if at < 0 {
		return shape{}
	}
	return shape{class: b.set.Examples.Classes[at]}
}

// within picks a class for an operand that allows the given ones, which may be nil.
func (b *builder) within(allowed ...*targets.Class) *targets.Class {
	allowed = slices.DeleteFunc(allowed, func(c *targets.Class) bool { return c == nil })
	var fitting []*targets.Class
	for _, class := range slices.Concat(b.set.Examples.Classes, b.classes) {
		for _, limit := range allowed {
			if class != nil {
				class = b.set.Target.CommonSubclass(class, limit)
			}
		}
		if class != nil {
			fitting = append(fitting, class)
		}
	}
	if len(fitting) > 0 && len(allowed) > 0 && b.chance(70) {
		return fitting[0]
	}
	return cmp.Or(append([]*targets.Class{pick(b.Maker, fitting)}, allowed...)...)
}

func (b *builder) scalar() mir.Sym { return mir.LLT{Bits: pick(b.Maker, b.widths)}.Sym() }

// physical takes a register that the function is unlikely to use.
func (b *builder) physical(s shape) mir.Reg {
	b.registers++
	if s.llt != 0 || s.class == nil {
		return mir.Physical(mir.Intern(fmt.Sprint("in", len(b.f.VRegs))))
	}
	const stride = 4 // keeps tuples aligned and apart
	r := b.set.Target.RegisterAt(s.class.File, b.registers%24*stride, s.class.Bits)
	if b.set.UnitBits == 0 { // a CPU's files are short, and have no tuples
		var free []mir.Reg
		for index := range 32 {
			if r := b.set.Target.RegisterAt(s.class.File, index, s.class.Bits); s.class.Contains(r) && !b.set.Target.Reserved(r) {
				free = append(free, r)
			}
		}
		if len(free) > 0 {
			r = free[b.registers%len(free)]
		}
	}
	b.failed = b.failed || r == mir.NoReg
	return r
}

func (b *builder) register(s shape) mir.Operand {
	if b.allocated {
		return use(b.physical(s))
	}
	var class mir.Sym
	if s.class != nil {
		class = s.class.Name
	}
	return use(b.f.NewVReg(class, s.llt))
}

// insert adds an instruction, with its opcode's implicit operands.
func (b *builder) insert(op mir.Sym, flags mir.InstrFlags, defs int, operands ...mir.Operand) *mir.Instr {
	i := &mir.Instr{Op: op, Flags: flags, Ops: operands, NumDefs: int32(defs), NumExplicit: int32(len(operands))}
	for k := range i.Ops {
		if i.Ops[k] = asUse(i.Ops[k]); k < defs {
			i.Ops[k].Flags = mir.Def
			b.failed = b.failed || i.Ops[k].Kind != mir.Register
		}
	}
	opcode := b.set.Target.Opcode(op)
	for _, r := range opcode.ImplicitDefs {
		i.Ops = append(i.Ops, mir.Operand{Kind: mir.Register, Reg: r, Flags: mir.Implicit | mir.Def})
	}
	for _, r := range opcode.ImplicitUses {
		i.Ops = append(i.Ops, mir.Operand{Kind: mir.Register, Reg: r, Flags: mir.Implicit})
	}
	if !b.failed {
		b.f.Insert(i, b.block, b.next)
	}
	return i
}

// Number draws an integer that is likely to matter to the rule at a width.
func (m *Maker) Number(bits int) int64 {
	return (&builder{Maker: m, focus: pick(m, m.phrases)}).number(bits)
}

// number draws an integer that is likely to matter at a width.
func (b *builder) number(bits int) int64 {
	bits = min(cmp.Or(bits, 32), 64)
	near := pick(b.Maker, []int64{0, 0, 0, 0, 1, -1})
	var n int64
	switch draw := b.IntN(12); {
	case draw < 3 && len(b.focus.numbers) > 0:
		n = pick(b.Maker, b.focus.numbers)
	case draw < 5 && len(b.numbers) > 0:
		n = pick(b.Maker, b.numbers) + near
	case draw < 7:
		n = pick(b.Maker, []int64{0, 1, -1, 2})
	case draw < 8:
		n = int64(b.IntN(bits + 2))
	case draw < 10:
		n = (1<<b.IntN(bits) + near) * pick(b.Maker, []int64{1, 1, 1, -1})
	case draw < 11:
		n = pick(b.Maker, []int64{1 << (bits - 1), int64(bits)}) + pick(b.Maker, []int64{0, -1})
	default:
		n = int64(b.Uint64()) >> b.IntN(64)
	}
	return n << (64 - bits) >> (64 - bits)
}

func typedInt(n int64, bits int) mir.Operand {
	spare := 64 - min(max(bits, 1), 64)
	return mir.Operand{Kind: mir.TypedInt, Bits: uint16(bits), Imm: n << spare >> spare}
}

// immediate draws operand k of an opcode whose result has a shape.
func (b *builder) immediate(op *targets.Opcode, k int, result shape) mir.Operand {
	if examples := b.set.Examples.Operands[b.set.OperandName(op, k)]; len(examples) > 0 {
		return pick(b.Maker, examples)
	}
	info, bits := operandInfo(op, k), 0
	if result.llt != 0 {
		bits = mir.TypeOf(result.llt).Bits
	}
	switch {
	case op.Name == opConstant:
		return typedInt(b.number(bits), bits)
	case info.Default != nil:
		return mir.Operand{Kind: mir.Immediate, Imm: *info.Default}
	case bits > 0:
		return mir.Operand{Kind: mir.Immediate, Imm: int64(b.IntN(bits + 1))}
	}
	return mir.Operand{Kind: mir.Immediate, Imm: b.number(info.Bits)}
}

func operandInfo(op *targets.Opcode, k int) targets.OperandInfo {
	if k < len(op.Operands) {
		return op.Operands[k]
	}
	return targets.OperandInfo{TypeIndex: -1, TiedTo: -1}
}

// takesRegister reports whether operand k of an opcode can be a register.
func (b *builder) takesRegister(op *targets.Opcode, k int) bool {
	info := operandInfo(op, k)
	return info.TypeIndex >= 0 || b.operandClass(op, k) != nil || k < op.NumDefs || op.Is(targets.IsCopy)
}

func (b *builder) operandClass(op *targets.Opcode, k int) *targets.Class {
	if k >= len(op.Operands) {
		return nil
	}
	return b.set.ExampleClass(b.cpu, op, k)
}

// source makes a register with a value: mostly an input, sometimes a constant,
// undefined, or the result of an opcode that the rule speaks of.
func (b *builder) source(s shape) mir.Operand {
	r := b.register(s)
	b.depth++
	defer func() { b.depth-- }()
	switch draw := b.IntN(100); {
	case draw < 25 && b.constant(r, s):
	case draw >= 25 && draw < 29 && s.llt != 0:
		b.insert(opGenericUndefined, 0, 1, r)
	case draw >= 25 && draw < 33 && s.llt == 0:
		b.insert(opUndefined, 0, 1, r)
	case draw >= 33 && draw < 43 && b.depth < 3 && b.computed(r, s):
	case b.allocated:
	case s.class != nil && b.set.Wave.IsBoolean(s.class.Name.String()):
		b.insert(opCopy, 0, 1, r, b.source(b.laneMask()))
	default:
		b.insert(opCopy, 0, 1, r, use(b.physical(s)))
	}
	return r
}

func (b *builder) laneMask() shape {
	return b.shapeOf(use(b.set.Target.RegisterAt(b.set.Target.Register(b.set.Wave.Mask).File, 0, b.lanes())))
}

func (b *builder) lanes() int {
	lanes, _ := b.set.Lanes(b.cpu) // a fault shows when the instance runs
	return lanes
}

// gives reports whether an opcode's one result can have a shape.
func (b *builder) gives(op *targets.Opcode, s shape) bool {
	if op.NumDefs != 1 || op.Is(targets.IsVariadic) || op.Is(targets.IsTerminator) || op.Is(targets.IsGeneric) != (s.llt != 0) || !b.cpu.Available(op) {
		return false
	}
	class := b.operandClass(op, 0)
	return s.llt != 0 || class != nil && s.class != nil && b.set.Target.CommonSubclass(class, s.class) != nil
}

func (b *builder) constant(r mir.Operand, s shape) bool {
	op := b.set.Target.Opcode(opConstant)
	if s.llt == 0 {
		if b.moves == nil {
			b.moves = slices.DeleteFunc(slices.Clone(b.Catalogue.opcodes), func(op *targets.Opcode) bool {
				return !op.Is(targets.IsMoveImmediate) || len(op.Operands) != 2
			})
		}
		fitting := slices.DeleteFunc(slices.Clone(b.moves), func(op *targets.Opcode) bool { return !b.gives(op, s) })
		if spoken := slices.DeleteFunc(slices.Clone(fitting), func(op *targets.Opcode) bool { return !slices.Contains(b.vocabulary.opcodes, op) }); len(spoken) > 0 {
			fitting = spoken
		}
		op = pick(b.Maker, fitting)
	} else if t := mir.TypeOf(s.llt); t.Lanes > 0 || t.Pointer {
		return false
	}
	if op != nil {
		b.insert(op.Name, 0, 1, r, b.immediate(op, 1, s))
	}
	return op != nil
}

func (b *builder) computed(r mir.Operand, s shape) bool {
	op := pick(b.Maker, b.vocabulary.opcodes)
	if op == nil || !b.gives(op, s) {
		return false
	}
	b.complete(op, map[int]mir.Operand{0: r})
	return true
}

// typing tracks the types that an instruction's type indices have taken.
type typing map[int]mir.Sym

// shapeFor picks the shape of operand k, within what is wanted of it.
func (b *builder) shapeFor(op *targets.Opcode, k int, types typing, wanted shape) shape {
	index, class := operandInfo(op, k).TypeIndex, b.operandClass(op, k)
	if index < 0 && (class != nil || wanted.class != nil || wanted.llt == 0 && types[index] == 0 && len(b.set.Examples.Classes) > 0) {
		if class == nil && wanted.class != nil {
			return shape{class: wanted.class}
		}
		return shape{class: b.within(class, wanted.class)}
	}
	if types[index] == 0 {
		if types[index] = wanted.llt; wanted.llt == 0 {
			types[index] = b.scalar()
			if b.chance(50) {
				types[index] = cmp.Or(types[0], types[1], types[index])
			}
		}
	}
	return shape{llt: types[index]}
}

// complete inserts an instruction of which some operands are given.
func (b *builder) complete(op *targets.Opcode, given map[int]mir.Operand) *mir.Instr {
	types := typing{}
	for k := range op.Operands {
		if llt := b.shapeOf(given[k]).llt; llt != 0 {
			types[op.Operands[k].TypeIndex] = llt
		}
	}
	operands := make([]mir.Operand, len(op.Operands))
	for k := range operands {
		if o, ok := given[k]; ok {
			operands[k] = o
		} else {
			operands[k] = b.operand(op, k, types, operands[0])
		}
	}
	b.failed = b.failed || op.Name == opShuffle && operands[len(operands)-1].ShuffleMask() == nil
	return b.insert(op.Name, 0, op.NumDefs, operands...)
}

var opShuffle = mir.Intern("G_SHUFFLE_VECTOR")

// operand draws operand k of an instruction.
func (b *builder) operand(op *targets.Opcode, k int, types typing, result mir.Operand) mir.Operand {
	switch info := operandInfo(op, k); {
	case k < op.NumDefs:
		return b.register(b.shapeFor(op, k, types, shape{}))
	case !b.takesRegister(op, k) || b.set.Examples.Operands[b.set.OperandName(op, k)] != nil || info.Kind == targets.RegisterOrImmediate && b.chance(10):
		return b.immediate(op, k, b.shapeOf(result))
	case op.Is(targets.IsCopy) && b.chance(70):
		return b.source(b.shapeOf(result))
	}
	return b.source(b.shapeFor(op, k, types, shape{}))
}

// observe makes an instruction's results visible: the first always, the others by chance.
func (b *builder) observe(i *mir.Instr) {
	var seen []mir.Operand
	for k, o := range i.Ops {
		if o.IsDef() && (k == 0 || b.chance(50)) {
			seen = append(seen, o)
		}
	}
	if len(seen) > 0 {
		b.insert(opUse, 0, 0, seen...)
	}
}

// user inserts an instruction that reads r, mostly one that the rule speaks of.
func (b *builder) user(r mir.Operand) {
	s := b.shapeOf(r)
	for range 20 {
		op := pick(b.Maker, pick(b.Maker, [][]*targets.Opcode{b.focus.opcodes, b.focus.opcodes, b.vocabulary.opcodes, b.Catalogue.opcodes}))
		if op == nil || op.Is(targets.IsGeneric) != (s.llt != 0) || op.Is(targets.IsTerminator) || !b.cpu.Available(op) {
			continue
		}
		var places []int
		for k := op.NumDefs; k < len(op.Operands); k++ {
			if class := b.operandClass(op, k); op.Operands[k].TypeIndex >= 0 || class != nil && s.class != nil && b.set.Target.CommonSubclass(class, s.class) != nil {
				places = append(places, k)
			}
		}
		if len(places) > 0 {
			b.observe(b.complete(op, map[int]mir.Operand{pick(b.Maker, places): r}))
			return
		}
	}
	b.failed = true
}
