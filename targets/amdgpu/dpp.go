package amdgpu

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// dppControls lists the ranges of dpp_ctrl, each with the features of which it needs one.
var dppControls = []struct {
	first, last int64
	needs       []string
}{
	{0x000, 0x0ff, nil},                                             // quad_perm
	{0x101, 0x10f, nil},                                             // row_shl
	{0x111, 0x11f, nil},                                             // row_shr
	{0x121, 0x12f, nil},                                             // row_ror
	{0x130, 0x130, []string{"dpp-wave-controls"}},                   // wave_shl
	{0x134, 0x134, []string{"dpp-wave-controls"}},                   // wave_rol
	{0x138, 0x138, []string{"dpp-wave-controls"}},                   // wave_shr
	{0x13c, 0x13c, []string{"dpp-wave-controls"}},                   // wave_ror
	{0x140, 0x141, nil},                                             // row_mirror, row_half_mirror
	{0x142, 0x143, []string{"dpp-wave-controls"}},                   // row_bcast
	{firstShare, lastShare, []string{"gfx90a-insts", "gfx10-plus"}}, // row_newbcast, row_share
	{0x160, 0x16f, []string{"gfx10-plus"}},                          // row_xmask
}

// The controls that send one lane to a whole row, which are all that the
// double-precision unit has.
const firstShare, lastShare = 0x150, 0x15f

func hasControl(i view.Instr, control int64) bool {
	for _, c := range dppControls {
		if c.first <= control && control <= c.last {
			return c.needs == nil || slices.ContainsFunc(c.needs, i.Has)
		}
	}
	return false
}

func checkDPP(i view.Instr) error {
	if err := checkDPPControl(i); err != nil {
		return err
	}
	for k := range i.NumOperands() {
		switch name := i.Slot(k).Name; {
		case mayBeVGPR(i, k):
		case name == "src0" && !i.Is("SplitsInHalves"), name == "src1" && !i.Has("dpp-src1-sgpr"):
			return mustBe(i, k, "a VGPR")
		case name == "src1" || name == "src2":
			if needsLiteral(i, k) {
				return mustBe(i, k, "a register or an inline constant")
			}
			if name == "src1" && !i.Is("VOP3") && !i.Is("VOP3P") {
				return mustBe(i, k, "a VGPR")
			}
		}
	}
	if old, result := i.Index("old"), i.Index("vdst"); old >= 0 && result >= 0 {
		_, have := i.Register(old)
		if _, want := i.Register(result); have != want && have != 0 && want != 0 {
			return mustBe(i, old, fmt.Sprintf("as wide as the result, %d bits,", want))
		}
	}
	return nil
}

func checkDPPControl(i view.Instr) error {
	k := i.Index("dpp_ctrl")
	if k < 0 || i.MIR().Ops[k].Kind != mir.Immediate {
		return nil
	}
	control := i.MIR().Ops[k].Imm
	if !hasControl(i, control) {
		return mustBe(i, k, "a DPP control that exists")
	}
	if i.Is("SplitsInHalves") || !i.Is("DPALU") && !(i.Is("DPALU32") && i.Has("gfx1250-insts")) {
		return nil
	}
	if !i.Has("dpp-64bit") {
		return fmt.Errorf("%s has no DPP on the double-precision unit, which runs %s", i.CPU(), i.MIR().Op)
	}
	if control < firstShare || control > lastShare {
		return mustBe(i, k, "a row broadcast, the only control of the double-precision unit,")
	}
	return nil
}
