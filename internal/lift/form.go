package lift

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// dialect maps the instructions of one CPU and size of wave.
type dialect struct {
	*targets.Subtarget
	target    mc.Target
	forms     map[string]*form // by encoding
	registers map[string]mir.Reg
	encodings map[*targets.Opcode]*targets.Opcode
}

// Subtarget returns the CPU and features of a target.
func Subtarget(target mc.Target) (*targets.Subtarget, error) {
	s, err := Target.Subtarget(target.CPU, target.Features)
	if unknown, ok := errors.AsType[*targets.UnknownNameError](err); ok {
		err = errors.New(spell.Unknown(unknown.What, unknown.Name, slices.Values(unknown.Known)))
	}
	return s, err
}

func newDialect(target mc.Target) (*dialect, error) {
	s, err := Subtarget(target)
	return &dialect{s, target, map[string]*form{}, map[string]mir.Reg{}, map[*targets.Opcode]*targets.Opcode{}}, err
}

// form leads from an encoding to the opcode that rules know.
type form struct {
	op, encoding *targets.Opcode
	role         string
	from         []int // for each operand of op, that of the encoding, or -1 if it has none
	mask         int64 // of the bits that count in an immediate
	implicit     string
	indexed      []string // the operands to which it adds M0
	needed       int      // how many operands of the encoding it takes to have all the registers
}

func physical(name string) mir.Reg { return mir.Physical(mir.Intern(name)) }

// formOf returns nil if the instruction cannot be mapped.
func (d *dialect) formOf(inst mc.Inst) *form {
	f, known := d.forms[inst.Opcode]
	if !known {
		f = d.newForm(inst.Opcode)
		d.forms[inst.Opcode] = f
	}
	if f == nil || len(inst.Operands) < f.needed {
		return nil
	}
	for k, o := range inst.Operands {
		if o.Register != "" && d.register(o.Register) == mir.NoReg || k < f.encoding.NumDefs && o.Register == "" {
			return nil
		}
	}
	return f
}

func (d *dialect) newForm(encoding string) *form {
	f := &form{op: Target.Opcode(mir.Intern(facts.Opcode(encoding))), encoding: Target.Opcode(mir.Intern(encoding))}
	if f.op == nil || f.encoding == nil {
		return nil
	}
	f.role, f.mask = facts.Role(f.op.Name.String()), facts.Significant(f.op.Name.String(), d.Has)
	matrix, _ := Target.Property("WMMA")
	f.indexed = facts.Indexed(f.op.Name.String(), 0)
	for k, info := range f.op.Operands {
		from := counterpart(f.op, k, f.encoding)
		// LLVM may leave out a register that is tied to a result, or put another or 0 in its place. Only an addend may differ in fact.
		if info.TiedTo >= 0 && (from < 0 || f.encoding.Operands[from].TiedTo >= 0 || !f.encoding.Is(matrix)) {
			from = f.from[info.TiedTo]
		} else if from < 0 && info.Kind == targets.RegisterOperand {
			return nil
		}
		if f.from = append(f.from, from); d.OperandClass(f.op, k) != nil {
			f.needed = max(f.needed, from+1)
		}
	}
	for _, r := range f.op.ImplicitDefs {
		f.implicit += ", implicit-def $" + d.ImplicitRegister(r).Name().String()
	}
	for _, r := range f.op.ImplicitUses {
		f.implicit += ", implicit $" + d.ImplicitRegister(r).Name().String()
	}
	return f
}

// counterpart returns the position in another opcode of operand k: by its name or, where one has none, by its position.
func counterpart(op *targets.Opcode, k int, other *targets.Opcode) int {
	if k < len(other.Operands) && (op.Operands[k].Name == 0 || other.Operands[k].Name == 0) {
		return k
	}
	return other.OperandIndex(op.Operands[k].Name)
}

func (d *dialect) register(name string) mir.Reg {
	r, known := d.registers[name]
	if !known {
		if r = physical(facts.Register(name)); Target.Register(r) == nil {
			r = mir.NoReg
		}
		d.registers[name] = r
	}
	return r
}

// operand returns one by its position in machine IR.
func (i *Instr) operand(k int) mc.Operand {
	if k >= len(i.form.from) {
		return mc.Operand{}
	}
	if from := i.form.from[k]; from >= 0 && from < len(i.Inst.Operands) {
		return i.Inst.Operands[from]
	}
	return mc.Operand{}
}

// register returns operand k, or NoReg if that is no register.
func (i *Instr) register(k int) mir.Reg {
	if name := i.operand(k).Register; name != "" {
		return i.routine.register(name)
	}
	return mir.NoReg
}

// Opcode returns the one that rules know, or nil.
func (i *Instr) Opcode() *targets.Opcode {
	if i.form == nil {
		return nil
	}
	return i.form.op
}

// AppendText appends the instruction as machine IR. The distance of a branch is left as a number.
func (i *Instr) AppendText(text []byte) []byte {
	if i.form == nil {
		return append(text, facts.Text("unknown")...)
	}
	op := i.form.op
	for k := range op.NumDefs {
		text = append(i.appendOperand(text, k), ", "...)
	}
	if op.NumDefs > 0 {
		text = append(text[:len(text)-len(", ")], " = "...)
	}
	if i.returns && len(i.Succs) == 0 && len(op.Operands) == 1 {
		text = append(text, facts.Text("return")...)
	} else {
		text = append(text, op.Name.String()...)
	}
	comma := len(text)
	for k := op.NumDefs; k < len(op.Operands); k++ {
		text = i.appendOperand(append(text, ", "...), k)
	}
	if i.isCall() && i.leaves {
		text = append(append(text, ", "...), facts.Text("preserved")...)
	}
	if text = i.appendIndexed(append(text, i.form.implicit...)); len(text) > comma {
		text = slices.Delete(text, comma, comma+1)
	}
	return text
}

// appendIndexed adds the registers that an index may lead to, as many as the longest vector has.
func (i *Instr) appendIndexed(text []byte) []byte {
	const longest = 1024
	names := i.form.indexed
	if i.indexMode != 0 {
		names = facts.Indexed(i.form.op.Name.String(), i.indexMode)
	}
	for _, name := range names {
		k := i.form.op.OperandIndex(mir.Intern(name))
		if k < 0 {
			continue
		} else if first := Target.Register(i.register(k)); first != nil {
			if all := Target.RegisterAt(first.File, first.Index, longest); all != mir.NoReg && name == "vdst" {
				text = append(text, ", implicit-def $"+all.Name().String()...)
			} else if all != mir.NoReg {
				text = append(text, ", implicit $"+all.Name().String()...)
			}
		}
	}
	return text
}

func (i *Instr) appendOperand(text []byte, k int) []byte {
	if r := i.register(k); r != mir.NoReg {
		return append(append(text, '$'), r.Name().String()...)
	}
	return strconv.AppendInt(text, i.operand(k).Value&i.form.mask, 10)
}

// Is reports whether the instruction has the opcode and the explicit operands of one in machine IR.
func (i *Instr) Is(other *mir.Instr) bool {
	if i.form == nil || i.form.op.Name != other.Op || int(other.NumExplicit) < len(i.form.from) {
		return false
	}
	for k, from := range i.form.from {
		o := &other.Ops[k]
		if o.Reg != i.register(k) || o.IsInt() && from >= 0 && uint32((o.Imm^i.operand(k).Value)&i.form.mask) != 0 {
			return false
		}
	}
	return true
}

// StandIn returns as machine IR an instruction that does nothing, and counts for as much as i in the distance between others.
func (i *Instr) StandIn() string {
	if vector, _ := Target.Property("VALU"); i.form != nil && i.form.op.Is(vector) && i.routine.Has("gfx10-plus") {
		return facts.Text("alu-slot")
	}
	return facts.Text("slot")
}

// Print returns the instruction as LLVM spells it.
func (i *Instr) Print(tools *mc.Tools) (string, error) { return tools.Print(i.routine.target, i.Inst) }

// Spell returns an instruction of machine IR as assembly for the place of i, or "" if it has no encoding there.
func (i *Instr) Spell(tools *mc.Tools, other *mir.Instr) (string, error) {
	op, d := Target.Opcode(other.Op), i.routine.dialect
	if op == nil || slices.ContainsFunc(other.Explicit(), func(o mir.Operand) bool { return !o.Reg.IsPhysical() && !o.IsInt() }) {
		return "", nil
	}
	encoding, own := d.encodingOf(op), []mc.Operand(nil)
	if i.Opcode() == op {
		encoding, own = i.form.encoding, i.Inst.Operands
	}
	if encoding == nil || int(other.NumExplicit) < len(op.Operands) {
		return "", nil
	}
	inst := mc.Inst{Opcode: encoding.Name.String(), Operands: make([]mc.Operand, len(encoding.Operands))}
	copy(inst.Operands, own)
	for k := range inst.Operands {
		if from := counterpart(encoding, k, op); from >= 0 && other.Ops[from].IsInt() {
			inst.Operands[k] = mc.Operand{Value: other.Ops[from].Imm}
		} else if from >= 0 {
			inst.Operands[k] = mc.Operand{Register: other.Ops[from].Reg.Name().String()}
		}
	}
	return tools.Print(d.target, inst)
}

// encodingOf returns the plainest that the CPU has, or nil.
func (d *dialect) encodingOf(op *targets.Opcode) *targets.Opcode {
	if known, ok := d.encodings[op]; ok {
		return known
	}
	names := append(facts.Encodings(op.Name.String()), op.Name.String())
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(len(a), len(b)) })
	d.encodings[op] = nil
	for _, name := range names {
		if encoding := Target.Opcode(mir.Intern(name)); !encoding.Is(targets.IsPseudo) && d.Available(encoding) {
			d.encodings[op] = encoding
			break
		}
	}
	return d.encodings[op]
}
