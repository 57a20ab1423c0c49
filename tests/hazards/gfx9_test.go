package hazards

import (
	"slices"
	"testing"
)

// everyGCN has the instructions of all CPUs from gfx6 to gfx950.
var everyGCN = []string{
	"<v> = V_MOV_B32_e32 <<v>|<s>|0>, implicit $exec",
	"<v> = V_RCP_F32_e32 <v>, implicit $mode, implicit $exec",
	"<v> = V_CNDMASK_B32_e32 <v>, <v>, implicit $vcc, implicit $exec",
	"<s> = V_READFIRSTLANE_B32 <v>, implicit $exec",
	"<s> = V_READLANE_B32 <v>, <<s>|0|$vcc_lo|$m0>",
	"<v> = V_WRITELANE_B32 0, <<s>|1>, <=>",
	"<<s2>|$vcc> = V_CMP_EQ_U32_e64 <v>, <v>, implicit $exec",
	"V_CMP_EQ_U32_e32 <v>, <v>, implicit-def $vcc, implicit $exec",
	"V_CMPX_EQ_U32_e32 <v>, <v>, implicit-def $vcc, implicit-def $exec, implicit $exec",
	"<v> = V_DIV_FMAS_F32_e64 0, <v>, 0, <v>, 0, <v>, 0, 0, implicit $mode, implicit $vcc, implicit $exec",
	"<<s>|$m0|$m0|$vcc_lo|$exec_lo> = S_MOV_B32 0",
	"<S_SETREG_B32 <s>|S_SETREG_IMM32_B32 0>, <1|3|2049>, implicit-def $mode, implicit $mode",
	"<s> = S_GETREG_B32 <1|3|2049>, implicit $mode",
	"S_RFE_B64 <s2>",
	"<<s> = S_MOVRELS_B32 <s>|S_MOVRELD_B32 <s>, <s>>, implicit $m0",
	"<S_SENDMSG 3, implicit $exec,|S_TTRACEDATA> implicit $m0",
	"<s> = S_LOAD_DWORD_IMM <s2>, 0, 0",
	"<s> = S_BUFFER_LOAD_DWORD_IMM <s4>, 0, 0",
	"<v> = BUFFER_LOAD_DWORD_OFFEN <v>, <s4>, <<s>|0>, 0, 0, 0, implicit $exec",
	"<BUFFER_STORE_DWORDX4_OFFSET <v4>|BUFFER_STORE_DWORDX2_OFFSET <v2>>, <s4>, <<s>|0|0>, 0, 0, 0, implicit $exec",
	"BUFFER_LOAD_DWORD_LDS_OFFSET <s4>, 0, 0, 0, 0, implicit $exec, implicit $m0",
	"<v> = DS_READ_B32 <v>, 0, 0, implicit $m0, implicit $exec",
	`INLINEASM &"", 1, <10, implicit-def <v>|9, <v>>`,
	"<v> = IMPLICIT_DEF",
}

// graphics has what gfx90a and its successors lack.
var graphics = []string{
	"<v> = V_INTERP_MOV_F32 0, 0, 0, implicit $mode, implicit $m0, implicit $exec",
	"DS_WRITE_B32 <v>, <v>, 0, 1, implicit $m0, implicit $exec",
	"DS_GWS_INIT <v>, 0, implicit $m0, implicit $exec",
	"EXP_DONE 12, <v>, <v>, <v>, <v>, 0, 0, 15, implicit $exec",
}

var fromGFX7 = slices.Concat(everyGCN, []string{
	"<v> = FLAT_LOAD_DWORD <v2>, 0, 0, implicit $exec, implicit $flat_scr",
	"FLAT_STORE_DWORDX3 <v2>, <v3>, 0, 0, implicit $exec, implicit $flat_scr",
})

var fromGFX8 = slices.Concat(fromGFX7, []string{
	"<v> = V_MOV_B32_dpp <=>, <v>, 273, 15, 15, 0, implicit $exec",
	"S_STORE_DWORD_IMM <s>, <s2>, 0, 0",
	"<v> = V_MOV_B32_sdwa 0, <v>, 0, <6|5|0>, 0, 6, implicit $exec",
})

var fromGFX9 = slices.Concat(fromGFX8, []string{
	"<v> = GLOBAL_LOAD_DWORD_SADDR <s2>, <v>, 0, 0, implicit $exec",
	"GLOBAL_STORE_DWORDX4 <v2>, <v4>, 0, 0, implicit $exec",
	"<v> = DS_READ_ADDTID_B32 0, 0, implicit $m0, implicit $exec",
	"<v> = V_ADD_I16_e64 <0|4|8>, <v>, 0, <v>, 0, 0, implicit $exec",
})

func TestGFX6ToGFX9(t *testing.T) {
	compare(t,
		group{cpu: "gfx600", templates: slices.Concat(everyGCN, graphics)},
		group{cpu: "gfx700", templates: slices.Concat(fromGFX7, graphics)},
		group{cpu: "gfx801", templates: slices.Concat(fromGFX8, graphics)},
		group{cpu: "gfx803", templates: slices.Concat(fromGFX8, graphics)},
		group{cpu: "gfx900", templates: slices.Concat(fromGFX9, graphics)},
		group{cpu: "gfx906", attrs: "-xnack", templates: slices.Concat(fromGFX9, graphics)},
		group{cpu: "gfx90a", templates: fromGFX9},
		group{cpu: "gfx942", templates: fromGFX9},
	)
}
