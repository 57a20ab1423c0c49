package amdgpu

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

var checks = []view.Check{
	{Property: "isCopy", Run: checkCopy},
	{Property: "DPP", Run: checkDPP},
	{Property: "SDWA", Run: checkSDWA},
	{Property: "SALU", Run: checkLiterals},
	{Property: "VALU", Run: checkLiterals},
	{Property: "VALU", Run: checkConstantBus},
	{Property: "VALU", Run: checkScaledOperand},
	{Property: "mayLoad", Run: checkData},
	{Property: "mayStore", Run: checkData},
	{Property: "DS", Run: checkOffsets},
	{Property: "MUBUF", Run: checkOffsets},
	{Property: "MTBUF", Run: checkOffsets},
	{Property: "FLAT", Run: checkOffsets},
	{Property: "SMRD", Run: checkOffsets},
	{Property: "SOPP", Run: checkControlImmediate},
	{Property: "SOPK", Run: checkShortImmediate},
}

func mustBe(i view.Instr, k int, what string) error {
	return fmt.Errorf("%s must be %s on %s, but is %s", i.Slot(k).Name, what, i.CPU(), i.Describe(k))
}

// mayBeVGPR is true also of a register whose class leaves the file open.
func mayBeVGPR(i view.Instr, k int) bool {
	file, _ := i.Register(k)
	return i.MIR().Ops[k].Kind == mir.Register && file != "sgpr"
}

// checkLiterals holds an instruction to one literal, in a place that can take it.
func checkLiterals(i view.Instr) error {
	if i.Is("Expands") {
		return nil
	}
	ops, first := i.MIR().Ops, -1
	for k := range i.NumOperands() {
		role := i.Slot(k).Role
		if role != ownLiteral && !(isSource(i, k) && needsLiteral(i, k)) {
			continue
		}
		switch {
		case role == inlineSource, role == anySource && i.Is("VOP3") && !i.Has("vop3-literal"):
			return mustBe(i, k, "a register or an inline constant")
		case role == anySource && !fitsLiteral(i, k):
			return mustBe(i, k, "a literal that 32 bits can hold")
		case first < 0:
			first = k
		case !ops[first].Same(&ops[k]):
			return fmt.Errorf("an instruction has room for one literal, but %s is %s and %s is %s",
				i.Slot(first).Name, i.Describe(first), i.Slot(k).Name, i.Describe(k))
		}
	}
	return nil
}

// fitsLiteral reports whether the encoding has a literal as wide as source k needs.
func fitsLiteral(i view.Instr, k int) bool {
	return !needsWideLiteral(i, k) || i.Has("64-bit-literals") && !i.Is("VOP3")
}

var (
	m0          = mir.Physical(mir.Intern("m0"))
	vcc         = mir.Physical(mir.Intern("vcc"))
	null        = mir.Physical(mir.Intern("sgpr_null64"))
	flatScratch = mir.Physical(mir.Intern("flat_scr"))
)

// busLimit is how many scalar values a vector instruction can read.
func busLimit(i view.Instr) int {
	if i.Has("gfx10-plus") && !i.Is("OneScalarSource") {
		return 2
	}
	return 1
}

// checkConstantBus counts the distinct scalar registers and the literal that a
// vector instruction reads.
func checkConstantBus(i view.Instr) error {
	if i.Is("Expands") || i.Is("mayLoad") || i.Is("mayStore") || i.Is("VOPD") || i.Index("src0") < 0 {
		return nil
	}
	var scalars []int
	ops, literal := i.MIR().Ops, false
	for k := range ops {
		o := &ops[k]
		if o.Kind == mir.Register {
			if readsBus(i, k) && !slices.ContainsFunc(scalars, func(j int) bool { return sameScalar(i, &ops[j], o) }) {
				scalars = append(scalars, k)
			}
		} else if k < i.NumOperands() && !literal {
			if role := i.Slot(k).Role; role == ownLiteral || isSource(i, k) && needsLiteral(i, k) {
				scalars, literal = append(scalars, k), true
			}
		}
	}
	if limit := busLimit(i); len(scalars) > limit {
		var names []string
		for _, k := range scalars {
			names = append(names, i.Describe(k))
		}
		return fmt.Errorf("the constant bus carries %d scalar %s for %s on %s, but it reads %s",
			limit, []string{"value", "values"}[limit-1], i.MIR().Op, i.CPU(), strings.Join(names, " and "))
	}
	return nil
}

func readsBus(i view.Instr, k int) bool {
	o := &i.MIR().Ops[k]
	if o.IsDef() || o.Reg.IsPhysical() && i.Overlap(o.Reg, null) {
		return false
	}
	isM0 := o.Reg == m0
	if k >= i.NumOperands() {
		return isM0 && !i.Is("FreeLaneSelect") || i.Overlap(o.Reg, vcc) || o.Reg == flatScratch
	}
	if isM0 && i.Is("FreeLaneSelect") && !i.Has("gfx10-plus") {
		return false
	}
	file, bits := i.Register(k)
	isLaneMask := bits == 1
	return (file == "sgpr" || isLaneMask) && strings.HasPrefix(i.Slot(k).Name, "src")
}

func sameScalar(i view.Instr, a, b *mir.Operand) bool {
	return a.Same(b) || b.Flags&mir.Implicit != 0 && a.Reg.IsPhysical() && i.Overlap(a.Reg, b.Reg)
}

// checkScaledOperand holds the first step of a division to scaling its own numerator or denominator.
func checkScaledOperand(i view.Instr) error {
	if !strings.HasPrefix(i.MIR().Op.String(), "V_DIV_SCALE_") {
		return nil
	}
	source := func(name string) *mir.Operand { return &i.MIR().Ops[i.Index(name)] }
	scaled, denominator, numerator := source("src0"), source("src1"), source("src2")
	if scaled.IsUse() && denominator.IsUse() && numerator.IsUse() && !scaled.Same(denominator) && !scaled.Same(numerator) {
		return mustBe(i, i.Index("src0"), "the same register as src1 or src2")
	}
	return nil
}

func checkSDWA(i view.Instr) error {
	for k := range i.NumOperands() {
		if !isSource(i, k) || mayBeVGPR(i, k) {
			continue
		}
		if !i.Has("sdwa-scalar") {
			return mustBe(i, k, "a VGPR")
		}
		if needsLiteral(i, k) {
			return mustBe(i, k, "a register or an inline constant")
		}
	}
	if named(i, "omod") != 0 && !i.Has("sdwa-omod") {
		return mustBe(i, i.Index("omod"), "0")
	}
	if k := i.Index("sdst"); k >= 0 && !i.Has("sdwa-sdst") && i.MIR().Ops[k].Reg != vcc {
		return mustBe(i, k, "$vcc")
	}
	if named(i, "clamp") != 0 && i.Index("vdst") < 0 && !i.Has("sdwa-out-mods-vopc") {
		return mustBe(i, i.Index("clamp"), "0")
	}
	return nil
}

// checkData holds the data of a memory instruction to one file, and to VGPRs
// where memory cannot reach AGPRs.
func checkData(i view.Instr) error {
	if i.Is("Spill") {
		return nil
	}
	first := ""
	for _, name := range []string{"vdst", "vdata", "data0", "data1"} {
		k := i.Index(name)
		if k < 0 {
			continue
		}
		switch file, _ := i.Register(k); {
		case file == "agpr" && !i.Has("gfx90a-insts"):
			return mustBe(i, k, "a VGPR")
		case first == "":
			first = file
		case file != "" && file != first:
			return mustBe(i, k, "in the "+strings.ToUpper(first)+" file, like the other data")
		}
	}
	return nil
}

var copyOpcode = mir.Intern("COPY")

// checkCopy refuses a copy that no move can stand for. Registers under 32 bits,
// such as conditions, have expansions of their own.
func checkCopy(i view.Instr) error {
	if i.MIR().Op != copyOpcode {
		return nil
	}
	to, toBits := i.Register(0)
	from, fromBits := i.Register(1)
	ops := i.MIR().Ops
	switch {
	case min(toBits, fromBits) >= 32 && toBits != fromBits:
		return fmt.Errorf("%s has %d bits, but %s has %d", i.Describe(0), toBits, i.Describe(1), fromBits)
	case ops[0].Reg.IsPhysical() && ops[1].Reg.IsPhysical() && to == "sgpr" && (from == "vgpr" || from == "agpr"):
		return fmt.Errorf("no move goes from the vector register %s to the scalar %s", i.Describe(1), i.Describe(0))
	}
	return nil
}
