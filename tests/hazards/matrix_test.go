package hazards

import (
	"slices"
	"strings"
	"testing"
)

// mfma is a template for each of the shapes "OPCODE DWORDS", with results in the file "a" or "v".
// The accumulator is the result itself, a constant or another tuple; a wide one may not overlap the result in part.
func mfma(file, sources string, shapes ...string) []string {
	var templates []string
	for _, shape := range shapes {
		opcode, dwords, _ := strings.Cut(shape, " ")
		result, other := "<"+file+dwords+">", "<"+file+dwords+">"
		if dwords != "2" && dwords != "4" {
			other = "<" + file + dwords + "@40>"
		}
		if file == "v" {
			opcode += "_vgprcd"
		}
		templates = append(templates, result+" = V_MFMA_"+opcode+"_e64 "+sources+", <<=>|<=>|"+other+">, 0, 0, 0, implicit $mode, implicit $exec")
	}
	return templates
}

// besideMatrix has the other instructions that meet a matrix instruction's registers.
var besideMatrix = []string{
	"<v> = V_ACCVGPR_READ_B32_e64 <a>, implicit $exec",
	"<a> = V_ACCVGPR_WRITE_B32_e64 <<v>|0>, implicit $exec",
	"<v> = V_MOV_B32_e32 <<v>|0>, implicit $exec",
	"V_CMPX_EQ_U32_e32 <v>, <v>, implicit-def $vcc, implicit-def $exec, implicit $exec",
	"<v> = GLOBAL_LOAD_DWORD <v2>, 0, 0, implicit $exec",
	"DS_WRITE_B32_gfx9 <v>, <v>, 0, 0, implicit $exec",
	"<v> = V_DOT4C_I32_I8_e32 <v>, <v>, <=>, implicit $exec",
	"<v> = V_DOT8_I32_I4 8, <v>, 8, <v>, 8, <v>, 0, 0, 0, implicit $exec",
	`INLINEASM &"", 1, <10, implicit-def <v>|9, <v>>`,
}

var singles = []string{"F32_4X4X1F32 4", "F32_16X16X1F32 16", "F32_32X32X2F32 16"}

var matrix908 = slices.Concat(besideMatrix,
	mfma("a", "<<v>|<a>>, <v>", singles...),
	mfma("a", "<v2>, <<v2>|<a2>>", "F32_4X4X4F16 4", "F32_16X16X16F16 4", "F32_32X32X8F16 16"),
)

var matrix90a = slices.Concat(matrix908,
	mfma("v", "<v>, <v>", singles...),
	mfma("v", "<v2>, <v2>", "F32_4X4X4F16 4", "F32_16X16X16F16 4", "F32_32X32X8F16 16", "F64_4X4X4F64 2", "F64_16X16X4F64 8"),
	mfma("a", "<v2>, <a2>", "F64_4X4X4F64 2", "F64_16X16X4F64 8"),
	[]string{
		"<v2> = V_FMA_F64_e64 0, <v2>, 0, <v2>, 0, <v2>, 0, 0, implicit $mode, implicit $exec",
		"GLOBAL_STORE_DWORDX4 <v2>, <<v4>|<a4>>, 0, 0, implicit $exec",
		"<a> = DS_READ_B32_gfx9 <v>, 0, 0, implicit $exec",
		"<a> = V_ACCVGPR_MOV_B32 <a>, implicit $exec",
	},
)

var matrix942 = slices.Concat(matrix90a,
	mfma("v", "<v2>, <v2>", "F32_32X32X4F16 32", "I32_16X16X32I8 4"),
	[]string{"<v4> = V_SMFMAC_F32_16X16X32_F16_e64 <v2>, <v4>, <v>, 0, 0, <=>, implicit $mode, implicit $exec"},
)

var matrix950 = slices.Concat(matrix942, []string{
	"<v4> = V_MFMA_F32_16X16X128_F8F6F4_f8_f8_vgprcd_e64 <v8>, <v8>, <v4>, 0, 0, implicit $mode, implicit $exec",
	"<v4> = V_MFMA_F32_16X16X128_F8F6F4_f4_f4_vgprcd_e64 <v4>, <v4>, <v4>, 4, 4, implicit $mode, implicit $exec",
})

func TestMatrix(t *testing.T) {
	compare(t,
		group{cpu: "gfx908", templates: matrix908, longestGap: 15},
		group{cpu: "gfx90a", templates: matrix90a, longestGap: 15},
		group{cpu: "gfx942", templates: matrix942, longestGap: 15},
		group{cpu: "gfx950", templates: matrix950, longestGap: 15},
	)
}

func TestForwarding(t *testing.T) {
	compare(t, group{cpu: "gfx950", templates: slices.Concat(everyGCN[:9], []string{
		"<v> = V_MOV_B32_sdwa 0, <v>, 0, <6|5|0>, 0, 6, implicit $exec",
		"<v> = V_ADD_I16_e64 <0|4|8>, <v>, 0, <v>, 0, 0, implicit $exec",
		"<v> = V_CVT_SR_FP8_F32_e64 <0|8>, <v>, 0, <v>, <0|4>, <=>, 0, implicit $mode, implicit $exec",
		"<v> = V_CVT_SCALEF32_SR_BF8_F16_e64 <0|8>, <v>, 0, <v>, <0|4>, <v>, <=>, 0, implicit $mode, implicit $exec",
		"<v> = V_CVT_SCALEF32_PK_FP4_F32_e64 0, <v>, 0, <v>, 0, <v>, <=>, 0, implicit $mode, implicit $exec",
		"<v>, $vgpr8 = V_PERMLANE<16|32>_SWAP_B32_e32 <=>, $vgpr8, implicit $exec",
		`INLINEASM &"", 1, <10, implicit-def <v>|9, <v>>`,
	})})
}

// llc crashes on a shift in a bundle that needs both the repair and wait states.
func TestShift64(t *testing.T) {
	compare(t, group{cpu: "gfx90a", unbundled: true, templates: slices.Concat(besideMatrix, mfma("v", "<v>, <v>", singles[0]), []string{
		"<v2> = <V_LSHLREV_B64|V_LSHRREV_B64|V_ASHRREV_I64>_e64 <$vgpr7|$vgpr7|<v>>, <<=>|<v2>|<s2>>, implicit $exec",
		"renamable <v2> = V_LSHLREV_B64_e64 renamable $vgpr7, renamable <=>, implicit $exec",
		"renamable <v2> = V_LSHLREV_B64_e64 renamable $vgpr15, <v2>, implicit $exec",
	})})
}
