package amdgpu

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

func unsigned(bits int) (low, high int64) { return 0, 1<<bits - 1 }
func signed(bits int) (low, high int64)   { return -1 << (bits - 1), 1<<(bits-1) - 1 }

// offsetRange returns the values that a memory instruction's offset can take.
func offsetRange(i view.Instr) (low, high int64) {
	switch {
	case i.Is("DS"):
		return unsigned(16)
	case i.Is("SMRD"):
		return scalarOffsetRange(i)
	case i.Is("FLAT"):
		return flatOffsetRange(i)
	case i.Has("gfx12-plus"):
		return unsigned(23)
	}
	return unsigned(12)
}

// scalarOffsetRange counts words before gfx8, and bytes since. An offset into a buffer is never negative.
func scalarOffsetRange(i view.Instr) (low, high int64) {
	switch name := i.MIR().Op.String(); {
	case strings.HasSuffix(name, "_ci"): // a literal follows
		return unsigned(32)
	case !i.Has("gfx8-plus"):
		return unsigned(8)
	case i.Has("gfx12-plus") && strings.Contains(name, "BUFFER"):
		return unsigned(23)
	case i.Has("gfx12-plus"):
		return signed(24)
	case i.Has("gfx9-plus") && !strings.Contains(name, "BUFFER"):
		return signed(21)
	}
	return unsigned(20)
}

// flatOffsetRange has negative offsets before gfx12 only for global and scratch instructions.
func flatOffsetRange(i view.Instr) (low, high int64) {
	bits := 13
	switch {
	case !i.Has("flat-inst-offsets"):
		return 0, 0
	case i.Has("gfx12-plus"):
		return signed(24)
	case i.Has("gfx10"):
		bits = 12
	}
	if i.Is("FlatGlobal") || i.Is("FlatScratch") {
		return signed(bits)
	}
	return unsigned(bits - 1)
}

// checkOffsets holds offsets to their fields, as the encoder would drop the bits beyond.
func checkOffsets(i view.Instr) error {
	if i.Is("Spill") {
		return nil
	}
	low, high := offsetRange(i)
	return cmp.Or(checkRange(i, "offset", low, high), checkRange(i, "offset0", 0, math.MaxUint8), checkRange(i, "offset1", 0, math.MaxUint8))
}

// checkRange checks the operand of a name, if there is one and it is a number.
func checkRange(i view.Instr, name string, low, high int64) error {
	if k := i.Index(name); k >= 0 {
		if o := &i.MIR().Ops[k]; o.Kind == mir.Immediate && (o.Imm < low || o.Imm > high) {
			return mustBe(i, k, fmt.Sprintf("from %d to %d", low, high))
		}
	}
	return nil
}

// checkShortImmediate holds a scalar instruction's immediate to 16 bits, read as its opcode reads them.
func checkShortImmediate(i view.Instr) error {
	switch name := i.MIR().Op.String(); {
	case strings.HasSuffix(name, "_U32"):
		return checkRange(i, "simm16", 0, math.MaxUint16)
	case strings.HasSuffix(name, "_I32"):
		return checkRange(i, "simm16", math.MinInt16, math.MaxInt16)
	}
	return checkControlImmediate(i)
}

// checkControlImmediate holds bit fields to 16 bits, which llc writes with either sign.
func checkControlImmediate(i view.Instr) error {
	return checkRange(i, "simm16", math.MinInt16, math.MaxUint16)
}
