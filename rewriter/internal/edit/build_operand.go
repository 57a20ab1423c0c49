package edit

import (
	"fmt"
	"math"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/transaction"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// add appends the operand, or run of operands, that o describes.
func (b *builder) add(o *dsl.BuildOperand, isDef bool) *transaction.Failure {
	var v dsl.Value
	switch {
	case o.Literal != nil:
		if v = dsl.OperandValue(o.Literal, 0); o.Literal.Kind == mir.BlockRef {
			v = b.blockNumbered(o.Literal.Imm)
		}
	case o.New != nil:
		if why := b.editor.newReg(b.Frame, o.New); why != nil {
			return why
		}
		v = b.Frame.Slots[o.New.Slot]
	default:
		v = o.Value.Eval(b.Frame)
	}
	if o.Stated != nil && !v.IsNil() && !b.isAsStated(v, o.Stated) {
		return transaction.Failf("%s is not what `%s` says; retype changes a register's class or type", b.Format(v), o.Text)
	}
	if o.Sub != 0 {
		v = b.SubRegister(v, o.Sub)
	}
	elems := []dsl.Value{v}
	if o.Splice {
		elems = v.Elems()
	}
	for _, elem := range elems {
		if elem.IsNil() {
			return transaction.Failf("the operand `%s` is nil", o.Text)
		}
		if why := b.addValue(elem, isDef, o.Text[0] != '#', o.Flags); why != nil {
			return why
		}
	}
	return nil
}

// isAsStated tests a register's class and type as a pattern does.
func (b *builder) isAsStated(reg dsl.Value, spec *dsl.RegSpec) bool {
	class, llt, why := b.editor.kindOf(b.Frame, spec, 0, 0)
	if why != nil || reg.Kind != dsl.Reg {
		return false
	}
	known := b.Target.Class(class)
	return (known == nil || b.InClass(reg, known)) && (llt == 0 || llt == b.TypeOf(reg))
}

func (b *builder) blockNumbered(number int64) dsl.Value {
	for _, block := range b.Fn.Blocks {
		if int64(block.Number) == number && !block.Removed {
			return dsl.Pointer(dsl.Block, block)
		}
	}
	return dsl.Value{}
}

// addValue appends one operand. With asWritten, an integer keeps its spelling where that means the same.
func (b *builder) addValue(v dsl.Value, isDef, asWritten bool, flags mir.RegFlags) *transaction.Failure {
	if flags&mir.Undef != 0 && v.Kind == dsl.Reg {
		v = v.ReadFrom(nil)
	}
	o, why := b.operand(v, len(b.instr.Ops), isDef, asWritten)
	if o.Kind == mir.Register {
		o.Flags |= flags
	}
	b.instr.Ops = append(b.instr.Ops, o)
	if flags&mir.Implicit == 0 {
		b.instr.NumExplicit = int32(len(b.instr.Ops))
	}
	return why
}

var undescribed targets.OperandInfo

// info describes an operand of the instruction being built.
func (b *builder) info(at int) *targets.OperandInfo {
	if b.opcode != nil && at < len(b.opcode.Operands) {
		return &b.opcode.Operands[at]
	}
	return &undescribed
}

// operand makes operand number at of the instruction being built.
func (b *builder) operand(v dsl.Value, at int, isDef, asWritten bool) (mir.Operand, *transaction.Failure) {
	info, source := b.info(at), v.Source()
	b.noteSource(source)
	switch {
	case v.Kind == dsl.Reg:
		return b.register(v, info, isDef), nil
	case isDef:
		return mir.Operand{}, transaction.Failf("the result %s is no register", b.Format(v))
	case v.Kind == dsl.Block:
		return mir.Operand{Kind: mir.BlockRef, Imm: int64(v.Block().Index)}, nil
	case v.Kind == dsl.Float:
		return b.float(v.Float(), info)
	case v.Kind == dsl.Operand:
		o := source.Detached()
		o.Text = keptText(source)
		return o, nil
	case b.instr.Op == constantOpcode:
		bits := b.resultBits()
		if bits > math.MaxUint16 { // As in a file, it is no integer to later patterns.
			return mir.Operand{Kind: mir.Other, Text: fmt.Sprintf("i%d %d", bits, v.Int)}, nil
		}
		return mir.Operand{Kind: mir.TypedInt, Bits: uint16(bits), Imm: dsl.SignExtend(v.Int, bits)}, nil
	}
	o := mir.Operand{Kind: mir.Immediate, Imm: dsl.SignExtend(v.Int, info.Bits)}
	if source != nil && asWritten && (info.Bits == 0 || dsl.SignExtend(source.Imm, info.Bits) == o.Imm) {
		if o.Imm = source.Imm; info.Kind == targets.AnyOperand {
			o.Kind, o.Bits = source.Kind, source.Bits
		}
	}
	return o, nil
}

func (b *builder) noteSource(o *mir.Operand) {
	if o != nil && o.Parent != nil && !o.IsDef() {
		b.TakeOperand(o)
	}
}

// keptText returns the text of an operand that has no other form.
func keptText(o *mir.Operand) string {
	if o.Kind == mir.Register || o.Kind == mir.BlockRef {
		return ""
	}
	return o.Text
}

func (b *builder) register(v dsl.Value, info *targets.OperandInfo, isDef bool) mir.Operand {
	o := mir.Operand{Kind: mir.Register, Reg: v.Reg(), Sub: v.Sub()}
	if isDef {
		if o.Flags = mir.Def; info.EarlyClobber {
			o.Flags |= mir.EarlyClobber
		}
	}
	source := v.Source()
	if source == nil {
		return o
	} else if source.Parent == nil {
		o.Flags |= source.Flags & mir.Undef
		return o
	}
	kept := mir.Renamable
	if source.IsDef() == isDef {
		kept |= mir.Undef | mir.Dead
		if source.Parent == b.Replaced {
			kept |= mir.Internal
		}
		if source.Parent.Op == b.instr.Op {
			o.Tied = source.Tied
		}
	}
	if o.Flags |= source.Flags & kept; !isDef && o.Flags&mir.Undef == 0 && o.Reg != mir.NoReg && !b.InSSAForm(o.Reg) {
		b.TakeValue(o.Reg, source)
	}
	return o
}

// pointerBits is the width of a constant whose result has none, such as a pointer.
const pointerBits = 64

func (b *builder) resultBits() int {
	if ops := b.instr.Ops; len(ops) > 0 {
		if bits := mir.TypeOf(b.TypeOf(dsl.OperandValue(&ops[0], 0))).Bits; bits > 0 {
			return bits
		}
	}
	return pointerBits
}

// float makes a typed constant for the generic opcode, and the bits of one for any other.
func (b *builder) float(x float64, info *targets.OperandInfo) (mir.Operand, *transaction.Failure) {
	format := info.FloatFormat()
	o := mir.Operand{Kind: mir.Immediate, Imm: dsl.SignExtend(int64(format.Encode(x)), info.Bits)}
	if b.instr.Op == floatOpcode {
		format = mir.FloatFormatOfWidth(b.resultBits())
		o = mir.Operand{Kind: mir.Float, Sub: mir.Intern(string(format)), Imm: int64(math.Float64bits(format.Round(x)))}
	}
	if format == "" {
		return o, transaction.Failf("a float can be built only for an operand that holds one value of 16, 32 or 64 bits")
	}
	return o, nil
}

var constantOpcode, floatOpcode = mir.Intern("G_CONSTANT"), mir.Intern("G_FCONSTANT")
