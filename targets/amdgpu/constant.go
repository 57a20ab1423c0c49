package amdgpu

import (
	"math"
	"slices"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// The roles of operands that matter here; target.yaml gives each operand type one.
const (
	anySource    = "source"  // a register, an inline constant or a literal
	inlineSource = "inline"  // a register or an inline constant
	ownLiteral   = "literal" // a literal that is part of the opcode
)

func isSource(i view.Instr, k int) bool {
	role := i.Slot(k).Role
	return role == anySource || role == inlineSource
}

// The bits of the inline constants 0.5, 1, 2 and 4, each also negative, and then 1/(2 pi).
var (
	inlineF16  = []uint64{0x3800, 0xb800, 0x3c00, 0xbc00, 0x4000, 0xc000, 0x4400, 0xc400, 0x3118}
	inlineBF16 = []uint64{0x3f00, 0xbf00, 0x3f80, 0xbf80, 0x4000, 0xc000, 0x4080, 0xc080, 0x3e22}
	inlineF32  = []uint64{0x3f000000, 0xbf000000, 0x3f800000, 0xbf800000, 0x40000000, 0xc0000000, 0x40800000, 0xc0800000, 0x3e22f983}
	inlineF64  = []uint64{0x3fe << 52, 0xbfe << 52, 0x3ff << 52, 0xbff << 52, 0x400 << 52, 0xc00 << 52, 0x401 << 52, 0xc01 << 52, 0x3fc45f306dc9c882}
)

func isInlineInteger(n int64) bool { return -16 <= n && n <= 64 }

func isInlineConstant(i view.Instr, k int) bool {
	o := &i.MIR().Ops[k]
	if o.Kind != mir.Immediate || !isSource(i, k) {
		return false
	}
	inline := func(integer int64, bits uint64, floats []uint64) bool {
		at := slices.Index(floats, bits)
		return isInlineInteger(integer) || at >= 0 && (at < len(floats)-1 || i.Has("inv-2pi-inline-imm"))
	}
	n := o.Imm
	half, word := math.MinInt16 <= n && n <= math.MaxUint16, uint64(uint32(n))
	switch i.Slot(k).Type {
	case "i64", "f64":
		return inline(n, uint64(n), inlineF64)
	case "i16":
		return isInlineInteger(n)
	case "f16":
		return half && i.Has("16-bit-insts") && inline(int64(int16(n)), uint64(uint16(n)), inlineF16)
	case "bf16":
		return half && i.Has("16-bit-insts") && inline(int64(int16(n)), uint64(uint16(n)), inlineBF16)
	case "v2f16":
		return inline(int64(int32(n)), word, inlineF16)
	case "v2bf16":
		return inline(int64(int32(n)), word, inlineBF16)
	case "v2f16splat": // from gfx11 on, the constant fills both halves
		if i.Has("gfx11-plus") {
			return word>>16 == word&0xffff && inline(int64(int16(n)), word>>16, inlineF16)
		}
		return inline(int64(int32(n)), word, inlineF16)
	case "v2f16literal":
		return false
	}
	return inline(int64(int32(n)), word, inlineF32)
}

// needsLiteral reports whether source k is neither a register nor an inline constant.
func needsLiteral(i view.Instr, k int) bool {
	return i.MIR().Ops[k].Kind != mir.Register && !isInlineConstant(i, k)
}

// needsWideLiteral reports whether 32 bits cannot hold the literal of a 64-bit
// source. They are the high half of a float and the low half of an integer.
func needsWideLiteral(i view.Instr, k int) bool {
	o := &i.MIR().Ops[k]
	switch valueType := i.Slot(k).Type; {
	case o.Kind != mir.Immediate:
		return false
	case valueType == "f64":
		return uint32(o.Imm) != 0
	case valueType == "i64":
		return o.Imm < math.MinInt32 || o.Imm > math.MaxUint32
	}
	return false
}

// usesWideLiteral reports whether LLVM gives a source 64 bits where it can. It
// does so too for an integer whose value depends on how 32 bits are extended.
func usesWideLiteral(i view.Instr, k int) bool {
	o := &i.MIR().Ops[k]
	valueType := i.Slot(k).Type
	return needsWideLiteral(i, k) || valueType == "i64" && (o.Kind != mir.Immediate || o.Imm < 0 || o.Imm > math.MaxInt32)
}
