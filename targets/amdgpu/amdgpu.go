// Package amdgpu holds the facts about AMDGPU encodings that are no table:
// which operands an instruction can take, and how long it is. Package targets
// calls it; use that.
package amdgpu

import "github.com/rewrite/rewrite/targets/internal/view"

// LLVM's address spaces, of which 0 is flat.
const (
	globalSpace = 1 + iota
	regionSpace
	localSpace
	constantSpace
	privateSpace
	constant32Space
)

// Code is the target's part in targets.Subtarget.Check and targets.Target.Queries.
var Code = view.Code{
	Check:    func(i view.Instr) error { return i.Run(checks) },
	Restart:  prepareRestart,
	LaneMask: "exec", ScalarFile: "sgpr",
	// Constant memory is a view of global memory. A flat address or a buffer reaches several.
	Memories: map[int]int{
		globalSpace: globalSpace, constantSpace: globalSpace, constant32Space: globalSpace,
		regionSpace: regionSpace, localSpace: localSpace, privateSpace: privateSpace,
	},
	Queries: []view.Query{
		{Name: "passes", OfInstr: passes, Doc: "The number of passes that a matrix instruction takes on this CPU."},
		{Name: "encodedSize", OfInstr: encodedSize, Doc: "The size of an instruction in bytes, with its literal or extra addresses."},
		{Name: "isInlineConstant", OfOperand: isInlineConstant, Doc: "Whether an operand is an immediate that needs no literal."},
	},
}

// named returns the immediate operand of a name, or 0.
func named(i view.Instr, name string) int64 {
	if k := i.Index(name); k >= 0 {
		return i.MIR().Ops[k].Imm
	}
	return 0
}

// firstNarrowFormat is the first matrix format of fewer than 8 bits; the
// formats count up from FP8 and BF8 through FP6 and BF6 to FP4.
const firstNarrowFormat = 2

func passes(i view.Instr) (int64, bool) {
	if narrow, ok := i.Fact("narrowPasses"); ok {
		a, b := "cbsz", "blgp"
		if i.Index(a) < 0 {
			a, b = "matrix_a_fmt", "matrix_b_fmt"
		}
		if min(named(i, a), named(i, b)) >= firstNarrowFormat {
			return int64(narrow), true
		}
	}
	count, ok := i.Fact("passes")
	return int64(count), ok
}

// encodedSize has no answer for inline asm, a bundle's header or a pseudo that
// is yet to be expanded.
func encodedSize(i view.Instr) (int64, bool) {
	if i.Is("isMeta") {
		return 0, true
	}
	size, ok := i.Fact("size")
	switch {
	case !ok:
		return 0, false
	case i.Is("MIMG") && i.Is("NSA"):
		// The first address is in the instruction, and the others fill words of four.
		extra := i.Index("srsrc") - i.Index("vaddr0") - 1
		size = 8 + 4*((extra+3)/4)
	case (i.Is("VALU") || i.Is("SALU")) && !i.Is("FIXED_SIZE") && !i.Is("DPP"):
		size += literalSize(i)
	}
	return int64(size), true
}

func literalSize(i view.Instr) int {
	for k := range i.NumOperands() {
		if isSource(i, k) && needsLiteral(i, k) {
			if i.Has("64-bit-literals") && usesWideLiteral(i, k) {
				return 8
			}
			return 4
		}
	}
	return 0
}
