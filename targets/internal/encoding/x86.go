package encoding

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// X86 is that target's part in targets.Subtarget.Check.
var X86 = view.Code{Ignores: isUnusedScale, Check: func(i view.Instr) error {
	return cmp.Or(checkAddress(i), checkHighByte(i), checkRegistersExist(i))
}}

// integerClass is the integer registers of a width, those of them that need no
// REX prefix, and those that need no more than one.
type integerClass struct{ all, noREX, noREX2 mir.Sym }

func integerClassOf(name string) integerClass {
	return integerClass{mir.Intern(name), mir.Intern(name + "_norex"), mir.Intern(name + "_norex2")}
}

var (
	integerClasses = []integerClass{integerClassOf("gr8"), integerClassOf("gr16"), integerClassOf("gr32"), integerClassOf("gr64")}
	highBytes      = mir.Intern("gr8_abcd_h")
	highByteIndex  = mir.Intern("sub_8bit_hi")
	rsp            = mir.Physical(mir.Intern("rsp"))
	rip            = mir.Physical(mir.Intern("rip"))
)

// isEncodedRegister reports whether operand k is a register that the instruction's bytes name.
func isEncodedRegister(i view.Instr, k int) bool {
	o := &i.MIR().Ops[k]
	return o.Kind == mir.Register && o.Reg != mir.NoReg && (i.Slot(k).HasClass || i.Is("isCopy"))
}

// isUnusedScale is true of the scale 0, which llc writes in the address of a thread-local variable on Darwin.
func isUnusedScale(i view.Instr, k int) bool {
	ops := i.MIR().Ops
	return k > 0 && i.Slot(k-1).Role == "base" && ops[k].Kind == mir.Immediate && ops[k].Imm == 0 &&
		ops[k+1].Reg == mir.NoReg && strings.Contains(ops[k+2].Text, "x86-tlvp")
}

// checkAddress holds a base and an index to what the address bytes can name.
func checkAddress(i view.Instr) error {
	const baseToIndex = 2
	ops := i.MIR().Ops
	for k := range i.NumOperands() {
		slot := i.Slot(k)
		if slot.Role == "" && slot.HasClass && ops[k].Kind == mir.Register && ops[k].Reg == mir.NoReg {
			return fmt.Errorf("%s of %s is $noreg, which only a part of an address can be", slot.Name, i.MIR().Op)
		} else if slot.Role != "base" {
			continue
		}
		switch base, index := &ops[k], &ops[k+baseToIndex]; {
		case base.IsInt() || base.Kind == mir.Float:
			return fmt.Errorf("the base of an address must be a register or a stack slot, but is %s", i.Describe(k))
		case index.Kind != mir.Register || i.Overlap(index.Reg, rsp) || i.Overlap(index.Reg, rip):
			return fmt.Errorf("%s cannot be the index of an address", i.Describe(k+baseToIndex))
		case index.Reg != mir.NoReg && i.Overlap(base.Reg, rip):
			return fmt.Errorf("an address that is relative to %s has no index", i.Describe(k))
		}
	}
	return nil
}

// checkHighByte keeps $ah and its like from any prefix that would turn them into $spl and its like.
func checkHighByte(i view.Instr) error {
	for high := range i.NumOperands() {
		if !isEncodedRegister(i, high) || i.MIR().Ops[high].Sub != highByteIndex && !i.In(high, highBytes) {
			continue
		}
		if i.Is("AlwaysPrefixed") {
			return fmt.Errorf("%s has a prefix that rules out the high byte %s", i.MIR().Op, i.Describe(high))
		}
		for k := range i.NumOperands() {
			if k == high || !isEncodedRegister(i, k) || i.MIR().Ops[k].Reg.IsVirtual() && i.Has("32bit-mode") {
				continue
			}
			for _, class := range integerClasses {
				if i.In(k, class.all) && i.Restrict(k, class.noREX) != nil {
					return fmt.Errorf("%s needs a REX prefix, which rules out the high byte %s", i.Describe(k), i.Describe(high))
				}
			}
		}
	}
	return nil
}

// checkRegistersExist refuses the registers that only 64-bit mode or APX has.
func checkRegistersExist(i view.Instr) error {
	const vectorsIn32BitMode = 8
	narrow := i.Has("32bit-mode")
	for k := range i.NumOperands() {
		r := i.MIR().Ops[k].Reg
		if !r.IsPhysical() || !isEncodedRegister(i, k) {
			continue
		}
		shape, number := table.ShapeOf(r.Name().String())
		only64 := shape.Parts > 0 && number >= vectorsIn32BitMode
		for _, class := range integerClasses {
			if !i.In(k, class.all) {
				continue
			}
			_, bits := i.Register(k)
			only64 = only64 || bits == 64 || !i.In(k, class.noREX)
			if !i.In(k, class.noREX2) && (i.Lacks("egpr") || i.Is("NoExtendedRegisters")) {
				return fmt.Errorf("%s cannot name %s on %s", i.MIR().Op, i.Describe(k), i.CPU())
			}
		}
		if narrow && only64 {
			return fmt.Errorf("32-bit mode has no %s", i.Describe(k))
		}
	}
	return nil
}
