package hazards

import (
	"slices"
	"strings"
	"testing"
)

const (
	wave32 = "+wavefrontsize32"
	wave64 = "+wavefrontsize64"
)

// everyRDNA has the instructions of all CPUs from gfx10 on. <mask> stands for a lane mask.
//
// No S_WAITCNT_DEPCTR or V_NOP here is spelt as an unconditional repair is: llc repeats those on
// every run, and the rules do not.
var everyRDNA = []string{
	"<v> = V_MOV_B32_e32 <<v>|<s>|0>, implicit $exec",
	"<v> = V_AND_B32_e32 <v>, <v>, implicit $exec",
	"<v> = V_<RCP|EXP>_F32_e32 <<v>|<s>>, implicit $mode, implicit $exec",
	"V_NOP_e64 implicit $exec",
	"<s> = <V_READFIRSTLANE_B32 <v>, implicit $exec|V_READLANE_B32 <v>, 0>",
	"<mask> = V_CMP_EQ_U32_e64 <v>, <v>, implicit $exec",
	"V_CMP_EQ_U32_e32 <v>, <v>, implicit-def $vcc, implicit $exec",
	"V_CMPX_EQ_U32_nosdst_<e32|e64> <v>, <v>, implicit-def $exec, implicit $exec",
	"<v> = V_PERMLANE<16|X16>_B32_e64 0, <|undef ><v>, 0, <s>, 0, 0, <=>, 0, implicit $exec",
	"<<s>|<s>|$m0|$vcc_lo|$vcc_hi|$exec_lo> = S_MOV_B32 <0|0|<s>|$exec_lo>",
	"<<s2>|$vcc|$exec> = S_MOV_B64 <0|0|<s2>>",
	"<<s> = S_LOAD_DWORD_IMM|<s2> = S_LOAD_DWORDX2_IMM> <<s2>|<s2>|$vcc>, 0, 0",
	"<v> = GLOBAL_LOAD_DWORD_SADDR <s2>, <v>, 0, 0, implicit $exec",
	"FLAT_STORE_DWORD <v2>, <v>, 0, 0, implicit $exec, implicit $flat_scr",
	"<v> = DS_READ_B32_gfx9 <v>, 0, 0, implicit $exec",
	"S_WAITCNT_DEPCTR <65534|65507|4095|8191|61951|65533|61950|65535>",
	`INLINEASM &"", 1, <10, implicit-def <<v>|<s>>|9, <<v>|<s>>>`,
	"<<v>|<s>> = IMPLICIT_DEF",
}

const export = "EXP<|_DONE> 0, <v>, <v>, <v>, <v>, 0, 0, 15, implicit $exec"

var gfx10Memory = []string{
	"<v> = BUFFER_LOAD_DWORD_OFFEN <v>, <s4>, <<s>|0>, <0|2|4|9>, 0, 0, implicit $exec",
	"BUFFER_LOAD_DWORD_LDS_OFFSET <s4>, 0, <0|2>, 0, 0, implicit $exec, implicit $m0",
	"DS_WRITE_B32 <v>, <v>, 0, 0, implicit $m0, implicit $exec",
	"<v> = IMAGE_SAMPLE_<D_V1_V6_nsa_gfx10 <v>, <v>, <v>, <v>,|V1_V2_nsa_gfx10> <v>, <v>, <s8>, <s4>, 1, 1, 0, 0, 0, 0, 0, 0, 0, implicit $exec :: (load (s32))",
	"GLOBAL_ATOMIC_<FMAX|FMIN|ADD> <v2>, <v>, 0, 0, implicit $exec",
	"S_DENORM_MODE 0, implicit-def $mode, implicit $mode",
	"S_WAITCNT <0|49279|256|16383>",
	"S_WAITCNT_<VSCNT|VSCNT|LGKMCNT|VMCNT|EXPCNT> $sgpr_null, <0|0|1>",
}

var laneMasks = []string{
	"<v> = V_CNDMASK_B32_e64 0, <<v>|<s>>, 0, <v>, <mask>, implicit $exec",
	"<v> = V_CNDMASK_B32_e32 <v>, <v>, implicit $vcc, implicit $exec",
	"<v> = V_<ADDC|SUBB|SUBBREV>_U32_e32 0, <v>, implicit-def $vcc, implicit $vcc, implicit $exec",
	"<v>, <mask> = V_<ADDC|SUBB|SUBBREV>_U32_e64 0, <v>, <mask>, 0, implicit $exec",
	"<v> = V_DIV_FMAS_F32_e64 0, <v>, 0, <v>, 0, <v>, 0, 0, implicit $mode, implicit $vcc, implicit $exec",
	"<mask> = V_CMP_EQ_U32_e64 <v>, <v>, implicit $exec",
	"<<s>|$vcc_lo|$vcc_hi> = S_MOV_B32 <0|0|<s>>",
	"<<s2>|$vcc> = S_CSELECT_B64 -1, 0, implicit $scc",
	"<s2> = S_AND_SAVEEXEC_B64 <s2>, implicit-def $exec, implicit-def $scc, implicit $exec",
	"<s2> = S_LOAD_DWORDX2_IMM <s2>, 0, 0",
	"S_WAITCNT_DEPCTR <65534|61951|65533|4095>",
}

// forwarding makes the long patterns of partial forwarding likely.
var forwarding = []string{
	"<v> = V_MOV_B32_e32 0, implicit $exec\n$exec = S_MOV_B64 -1",
	"$vgpr<0|1|2> = V_MOV_B32_e32 0, implicit $exec\n$exec = S_MOV_B64 -1\n$vgpr<0|1|2> = V_MOV_B32_e32 0, implicit $exec",
	"$vgpr<0|1|2> = V_<MOV_B32_e32 0|RCP_F32_e32 <v>, implicit $mode>, implicit $exec",
	"<v> = V_AND_B32_e32 $vgpr<0|1>, $vgpr<1|2>, implicit $exec",
	"<v2> = V_LSHLREV_B64_e64 $vgpr<0|2>, $vgpr0_vgpr1, implicit $exec",
	"<v> = V_ADD3_U32_e64 $vgpr0, $vgpr1, $vgpr2, implicit $exec",
	"<$exec_lo = S_MOV_B32 -1|S_WAITCNT_DEPCTR 4095|<v> = DS_READ_B32_gfx9 <v>, 0, 0, implicit $exec>",
}

var gfx11Only = []string{
	"<v> = LDS_PARAM_LOAD 0, 0, <0|15>, implicit $m0, implicit $exec",
	"<v> = LDS_DIRECT_LOAD <0|15>, implicit $m0, implicit $exec",
	"S_WAITCNT <0|1>",
	"S_SETPRIO <0|1|2|3>",
	export,
}

var gfx12Only = []string{
	"<v> = DS_PARAM_LOAD 0, 0, <0|15>, <0|1|1>, implicit $m0, implicit $exec",
	"<v> = DS_DIRECT_LOAD <0|15>, 1, implicit $m0, implicit $exec",
	"<v> = V_PERMLANE16_VAR_B32_e64 0, <v>, 0, <v>, <=>, 0, implicit $exec",
	export,
}

// wmma makes a template of each form, in which D is the result and F a factor that may be an earlier result.
func wmma(dwords, factorDwords string, forms ...string) []string {
	holes := strings.NewReplacer(" D,", " <=>,", " F,", " <<v"+factorDwords+">|<v"+factorDwords+"@16>|<v"+factorDwords+"@48>>,")
	var templates []string
	for _, form := range forms {
		templates = append(templates, "early-clobber <v"+dwords+"> = V_"+holes.Replace(form)+", implicit $exec")
	}
	return templates
}

var gfx1250Products = slices.Concat(
	wmma("8", "8",
		"WMMA_F32_16X16X32_BF16_w32_twoaddr 8, F, 8, F, 8, D, 0, 0, 0, 0",
		"WMMA_I32_16X16X64_IU8_w32_twoaddr 8, F, 8, F, D, 0, 0, 0, 0",
		"SWMMAC_F32_16X16X64_F16_w32_twoaddr 8, F, 8, <v16@16>, D, <<v>|<v@16>>, 0, 0, 0, 0, 0",
		"SWMMAC_I32_16X16X128_IU8_w32_twoaddr 8, F, 8, <v16@16>, D, <<v2>|<v2@16>>, 0, 0, 0, 0, 0"),
	wmma("8", "2", "WMMA_F32_16X16X4_F32_w32_twoaddr 8, F, 8, F, 8, D, 0, 0, 0, 0"),
	[]string{"<<v>|<v@16>|<v@48>> = V_MOV_B32_e32 <<v>|<v@16>|0>, implicit $exec"},
)

var gfx1250State = []string{
	"<s> = S_GETREG_B32 <1|2|4|17|18|20|21|2050>, implicit $mode",
	"<S_SETREG_B32 <s>|S_SETREG_IMM32_B32 0>, <1|2|2049>, implicit-def $mode, implicit $mode",
	"DS_ATOMIC_ASYNC_BARRIER_ARRIVE_B64 <v>, 0, 0, implicit-def $asynccnt, implicit $asynccnt, implicit $exec",
	"$sgpr<102|103> = <S_MOV_B32 0|V_READFIRSTLANE_B32 <v>, implicit $exec|IMPLICIT_DEF>",
	"$sgpr102_sgpr103 = S_LOAD_DWORDX2_IMM <s2>, 0, 0",
	"<s> = S_MOV_B32 $src_flat_scratch_base_<lo|hi>",
	"<v> = V_MOV_B32_e32 $src_flat_scratch_base_<lo|hi>, implicit $exec",
	strings.Repeat("S_CMP_EQ_U32 0, 0, implicit-def $scc\n", 3) + "<s> = S_MOV_B32 0",
	"S_WAITCNT_DEPCTR <61950|65534|61951>",
}

// rdna is a group whose lane masks suit its wave size.
func rdna(cpu, wave string, templates ...[]string) group {
	mask := map[string]string{wave32: "<<s>|<s>|$vcc_lo>", wave64: "<<s2>|<s2>|$vcc>"}[wave]
	g := group{cpu: cpu, attrs: wave}
	for _, template := range slices.Concat(templates...) {
		g.templates = append(g.templates, strings.ReplaceAll(template, "<mask>", mask))
	}
	return g
}

func TestGFX10(t *testing.T) {
	compare(t,
		rdna("gfx1010", wave32, everyRDNA, gfx10Memory),
		rdna("gfx1012", wave64, everyRDNA, gfx10Memory),
		rdna("gfx1013", wave32, gfx10Memory),
		rdna("gfx1030", wave32, gfx10Memory),
	)
}

func TestGFX11(t *testing.T) {
	products32 := wmma("8", "8", "WMMA_F32_16X16X16_F16_twoaddr_w32 8, F, 8, F, 8, D, 0, 0")
	products64 := wmma("4", "8", "WMMA_F32_16X16X16_F16_twoaddr_w64 8, F, 8, F, 8, D, 0, 0")
	compare(t,
		rdna("gfx1100", wave32, everyRDNA, gfx11Only, products32),
		rdna("gfx1101", wave64, everyRDNA, gfx11Only, products64, laneMasks),
		rdna("gfx1102", wave64, laneMasks),
		rdna("gfx1103", wave64, forwarding),
		rdna("gfx1150", wave32, everyRDNA[:3], gfx11Only, products32),
		rdna("gfx1151", wave64, everyRDNA, gfx11Only, laneMasks, forwarding),
	)
}

func TestGFX12(t *testing.T) {
	compare(t,
		rdna("gfx1200", wave32, everyRDNA, gfx12Only, wmma("8", "4",
			"WMMA_F32_16X16X16_F16_w32_twoaddr 8, F, 8, F, 8, D, 0, 0",
			"SWMMAC_F32_16X16X32_F16_w32_twoaddr 8, F, 8, <v8@16>, D, <<v>|<v@16>>, 0, 0, 0")),
		rdna("gfx1201", wave64, everyRDNA, gfx12Only, laneMasks, wmma("4", "2",
			"WMMA_F32_16X16X16_F16_w64_twoaddr 8, F, 8, F, 8, D, 0, 0")),
	)
}

func TestGFX1250(t *testing.T) {
	compare(t,
		rdna("gfx1250", wave32, everyRDNA, gfx1250Products, gfx1250State),
		rdna("gfx1250", wave32, everyRDNA[:4], gfx1250Products),
		rdna("gfx1251", wave32, everyRDNA[:3], gfx1250Products, gfx1250State),
	)
}
