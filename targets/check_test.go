package targets_test

import (
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// document wraps a line in a function.
func document(line string) string {
	return "---\nname: f\nbody: |\n  bb.0:\n    " + strings.ReplaceAll(line, "; ", "\n    ") + "\n...\n"
}

// lastOf returns the last of the instructions in a line, which has "; " between them.
func lastOf(t testing.TB, target *targets.Target, line string) (*mir.Function, *mir.Instr) {
	t.Helper()
	d, err := mir.NewReader("t.mir", strings.NewReader(document(line))).Next()
	if err != nil {
		t.Fatal(err)
	}
	f, err := d.Function()
	if err == nil {
		err = f.Parse(target)
	}
	if err != nil {
		t.Fatal(err)
	}
	return f, f.Blocks[0].Last
}

const (
	vector = ", implicit $exec"
	float  = ", implicit $mode, implicit $exec"
)

// checkCases are a CPU, an instruction and part of the complaint, which is empty
// if there is none. A complaint after "!" is one that llc's verifier does not make.
var checkCases = [][3]string{
	{"gfx900", "$vgpr0 = V_ADD_U32_e32 $sgpr0, $vgpr1" + vector, ""},
	{"gfx900", "$vgpr0 = V_ADD_U32_e32 $vgpr1, $sgpr0" + vector, "src1 of V_ADD_U32_e32 must be in vgpr_32, but is $sgpr0"},
	{"gfx900", "$vgpr0 = V_ADD_U32_e32 $vgpr1, 1" + vector, "must be a register, but is 1"},
	{"gfx900", "$vgpr0 = V_ADD_U32_e64 $vgpr1, $vgpr1, $vgpr1" + vector, "clamp of V_ADD_U32_e64 must be an immediate"},
	{"gfx900", "$vgpr0 = V_ADD_U32_e64 $vgpr1, $vgpr1" + vector, "takes 4 operands, but has 3"},
	{"gfx900", "$vgpr0, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr2, 0, $vgpr1, 0, $vgpr2, 0, 0" + float, ""},
	{"gfx900", "$vgpr0, $vcc = V_DIV_SCALE_F32_e64 0, $vgpr3, 0, $vgpr1, 0, $vgpr2, 0, 0" + float, "the same register as src1 or src2"},
	{"gfx803", "$vgpr0 = V_ADD_U32_e32 $sgpr0, $vgpr1" + vector, "!gfx803 has no V_ADD_U32_e32"},
	{"gfx900", "%0:sreg_32 = IMPLICIT_DEF; $vgpr0 = V_ADD_U32_e32 0, %0" + vector, "but is %0 (sreg_32)"},
	{"gfx900", "%0:sreg_64 = IMPLICIT_DEF; $vgpr0 = V_ADD_U32_e32 0, %0.sub0" + vector, "but is %0.sub0 (sreg_64)"},
	{"gfx900", "%0:vreg_64 = IMPLICIT_DEF; $vgpr0 = V_ADD_U32_e32 0, %0.sub1" + vector, ""},
	{"gfx900", "%0:vreg_64 = IMPLICIT_DEF; $vgpr0 = V_ADD_U32_e32 0, %0" + vector, "must be in vgpr_32"},
	{"gfx90a", "$vgpr1_vgpr2 = V_LSHLREV_B64_e64 0, $vgpr2_vgpr3" + vector, "must be in vreg_64_align2"},
	{"gfx900", "$vgpr0 = V_MAC_F32_e32 0, $vgpr1, $vgpr2" + float, "to which it is tied"},

	{"gfx900", "$vgpr0 = V_ADD_U32_e64 $sgpr0, $sgpr0, 0" + vector, ""},
	{"gfx900", "$vgpr0 = V_ADD_U32_e64 $sgpr0, $sgpr1, 0" + vector, "carries 1 scalar value for V_ADD_U32_e64 on gfx900, but it reads $sgpr0 and $sgpr1"},
	{"gfx1030", "$vgpr0 = V_ADD_U32_e64 $sgpr0, $sgpr1, 0" + vector, ""},
	{"gfx1030", "$vgpr0 = V_ADD3_U32_e64 $sgpr0, $sgpr1, 100" + vector, "carries 2 scalar values"},
	{"gfx1030", "$vgpr0_vgpr1 = V_LSHLREV_B64_e64 $sgpr0, $sgpr2_sgpr3" + vector, "carries 1 scalar value"},
	{"gfx900", "$vgpr0 = V_CNDMASK_B32_e32 $sgpr0, $vgpr1, implicit $vcc" + vector, "constant bus"},
	{"gfx900", "$vgpr0 = V_MADAK_F32 $sgpr0, $vgpr1, 100" + float, "constant bus"},
	{"gfx900", "$vgpr0 = V_WRITELANE_B32 $sgpr0, $m0, $vgpr0", ""},
	{"gfx900", "$vgpr0 = V_WRITELANE_B32 $sgpr0, $sgpr1, $vgpr0", "constant bus"},

	{"gfx900", "$vgpr0 = V_ADD_U32_e64 64, -16, 0" + vector, ""},
	{"gfx900", "$vgpr0 = V_ADD_U32_e64 65, $vgpr0, 0" + vector, "src0 must be a register or an inline constant on gfx900"},
	{"gfx1030", "$vgpr0 = V_ADD_U32_e64 65, 65, 0" + vector, ""},
	{"gfx1030", "$vgpr0 = V_ADD_U32_e64 65, 66, 0" + vector, "room for one literal"},
	{"gfx900", "$sgpr0 = S_ADD_U32 65, 66, implicit-def $scc", "room for one literal"},
	{"gfx900", "$vgpr0 = V_ADD_F32_e64 0, 1042479491, 0, $vgpr0, 0, 0" + float, ""},
	{"gfx700", "$vgpr0 = V_ADD_F32_e64 0, 1042479491, 0, $vgpr0, 0, 0" + float, "inline constant"},
	{"gfx900", "$vgpr0 = V_ADD_F16_e64 0, 15360, 0, $vgpr0, 0, 0" + float, ""},
	{"gfx900", "$vgpr0 = V_PK_ADD_F16 8, 1006648320, 8, $vgpr0, 0, 0, 0, 0, 0" + float, "inline constant"},
	{"gfx900", "$sgpr0_sgpr1 = S_AND_B64 4294967297, $exec, implicit-def $scc", "!a literal that 32 bits can hold"},
	{"gfx900", "$sgpr0_sgpr1 = S_MOV_B64 4294967297", "!a literal that 32 bits can hold"},
	{"gfx900", "$vgpr0_vgpr1 = V_MOV_B64_PSEUDO 4294967297" + vector, ""},

	{"gfx900", "$vgpr0 = V_ADD_U32_dpp $vgpr0, $vgpr1, $vgpr2, 322, 15, 15, 1" + vector, ""},
	{"gfx1030", "$vgpr0 = V_ADD_U32_dpp $vgpr0, $vgpr1, $vgpr2, 322, 15, 15, 1" + vector, "a DPP control that exists"},
	{"gfx1100", "$vgpr0 = V_ADD_U32_e64_dpp $vgpr0, $vgpr1, $sgpr2, 0, 1, 15, 15, 1" + vector, "!src1 must be a VGPR on gfx1100"},
	{"gfx1150", "$vgpr0 = V_ADD_U32_e64_dpp $vgpr0, $vgpr1, $sgpr2, 0, 1, 15, 15, 1" + vector, ""},
	{"gfx90a", "$vgpr0_vgpr1 = V_CEIL_F64_dpp $vgpr0_vgpr1, 0, $vgpr2_vgpr3, 337, 15, 15, 1" + float, ""},
	{"gfx90a", "$vgpr0_vgpr1 = V_CEIL_F64_dpp $vgpr0_vgpr1, 0, $vgpr2_vgpr3, 1, 15, 15, 1" + float, "a row broadcast"},
	{"gfx803", "$vgpr0 = V_MOV_B32_sdwa 0, $sgpr0, 0, 6, 0, 6" + vector, "src0 must be a VGPR on gfx803"},
	{"gfx900", "$vgpr0 = V_MOV_B32_sdwa 0, $sgpr0, 0, 6, 0, 6" + vector, ""},
	{"gfx908", "$agpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0" + vector, "must be in vgpr_32"},
	{"gfx90a", "$agpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 0, 0" + vector, ""},

	{"gfx900", "%0:_(s32) = G_IMPLICIT_DEF; %1:_(s64) = G_ADD %0, %0", "G_ADD needs one type for %1 and %0, but they have s64 and s32"},
	{"gfx900", "%0:_(s32) = G_IMPLICIT_DEF; %1:_(s64) = G_ZEXT %0", ""},
	{"gfx900", "%0:_(s32) = G_IMPLICIT_DEF; %1:_(s1) = G_ICMP %0, intpred(eq), %0", "must be no register, but is %0"},
	{"gfx900", "%0:_(s32) = G_IMPLICIT_DEF; %1:_(s1) = G_ICMP intpred(eq), intpred(eq), %0", "must be a register"},
	{"gfx900", "%0:_(<2 x s32>) = G_CONSTANT i32 0", "a scalar of 32 bits, but %0 is <2 x s32>"},
	{"gfx900", "%0:_(s64) = G_FCONSTANT float 1.0", "a scalar of 32 bits, but %0 is s64"},

	{"gfx900", "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, 65535, 0" + vector, ""},
	{"gfx900", "$vgpr0 = DS_READ_B32_gfx9 $vgpr0, 65536, 0" + vector, "!offset must be from 0 to 65535"},
	{"gfx900", "$vgpr0_vgpr1 = DS_READ2_B32_gfx9 $vgpr0, 0, 256, 0" + vector, "!offset1 must be from 0 to 255"},
	{"gfx900", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 4096, 0" + vector, "!from -4096 to 4095"},
	{"gfx1030", "$vgpr0 = GLOBAL_LOAD_DWORD $vgpr0_vgpr1, 2048, 0" + vector, "!from -2048 to 2047"},
	{"gfx900", "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4096, 0, 0" + vector, "!from 0 to 4095"},
	{"gfx900", "$sgpr0 = S_MOVK_I32 -32768", ""},
	{"gfx900", "$sgpr0 = S_MOVK_I32 32768", "from -32768 to 32767"},
	{"gfx900", "S_CMPK_EQ_U32 $sgpr0, 65535, implicit-def $scc", ""},
	{"gfx900", "S_CMPK_EQ_U32 $sgpr0, -1, implicit-def $scc", "from 0 to 65535"},
	{"gfx900", "$sgpr0 = S_GETREG_B32 63489, implicit $mode", ""},
	{"gfx900", "S_SETREG_B32 $sgpr0, -2047, implicit-def $mode, implicit $mode", ""},

	{"gfx900", "$vgpr0 = COPY $sgpr0", ""},
	{"gfx900", "$sgpr0_sgpr1 = COPY $scc", ""},
	{"gfx900", "$sgpr0 = COPY $vgpr0", "!no move goes from the vector register $vgpr0"},
	{"gfx900", "%0:sreg_64 = IMPLICIT_DEF; %1:sreg_32 = COPY %0", "!has 32 bits, but"},
	{"gfx900", "%0:sreg_64 = IMPLICIT_DEF; %1:sreg_32 = COPY %0.sub1", ""},
	{"gfx900", "early-clobber $vgpr0_vgpr1 = V_QSAD_PK_U16_U8_e64 $vgpr2_vgpr3, $vgpr1, 0, 0" + vector, "!which is written early"},
}

func TestCheck(t *testing.T) {
	for _, c := range checkCases {
		narrow, err := subtarget(t, amdgpu, c[0]).Check(lastOf(t, amdgpu, c[1]))
		if (err != nil) != (c[2] != "") || !strings.Contains(fmt.Sprint(err), strings.TrimPrefix(c[2], "!")) || narrow != nil {
			t.Errorf("%s on %s gave %v, %v; want %q", c[1], c[0], narrow, err, c[2])
		}
	}
}

func TestCheckAgreesWithLLC(t *testing.T) {
	if _, err := exec.LookPath("llc-22"); err != nil || testing.Short() {
		t.Skip("needs llc-22")
	}
	for _, c := range checkCases {
		if strings.HasPrefix(c[2], "!") {
			continue
		}
		llc := exec.Command("llc-22", "-mtriple=amdgcn-amd-amdhsa", "-mcpu="+c[0], "-run-pass=none", "-x", "mir", "-disable-symbolication", "-o", "-")
		llc.Stdin = strings.NewReader(document(c[1]))
		if text, err := llc.CombinedOutput(); (err != nil) != (c[2] != "") {
			t.Errorf("llc disagrees about %s on %s:\n%.600s", c[1], c[0], text)
		}
	}
}

func TestCheckNarrows(t *testing.T) {
	for line, want := range map[string]string{
		"%0:sreg_64 = IMPLICIT_DEF; $vgpr0 = V_CNDMASK_B32_e64 0, 0, 0, -1, %0" + vector: "sreg_64_xexec",
		"%0:vreg_1 = IMPLICIT_DEF; $vgpr0 = V_CNDMASK_B32_e64 0, 0, 0, -1, %0" + vector:  "",
		"%0:av_64 = IMPLICIT_DEF; $vgpr0 = V_ADD_U32_e32 %0.sub0, %0.sub1" + vector:      "vreg_64",
	} {
		narrow, err := subtarget(t, amdgpu, "gfx900").Check(lastOf(t, amdgpu, line))
		have := ""
		for _, n := range narrow {
			have += n.To.Name.String()
		}
		if err != nil || have != want {
			t.Errorf("%s gave %q, %v; want %q", line, have, err, want)
		}
	}
}

func TestCheckForgivesTheInputsOpcode(t *testing.T) {
	s := subtarget(t, amdgpu, "gfx900")
	for name, forgiven := range map[string]bool{"V_FMAC_F32_e32": true, "V_DOT2C_F32_F16_e32": false} {
		f, old := lastOf(t, amdgpu, "$vgpr0 = V_FMAC_F32_e32 0, $vgpr1, $vgpr0"+float)
		i := &mir.Instr{Op: mir.Intern(name), NumDefs: old.NumDefs, NumExplicit: old.NumExplicit}
		for k := range old.Ops {
			i.Ops = append(i.Ops, old.Ops[k].Detached())
		}
		f.Insert(i, old.Block, old)
		if _, err := s.Check(f, i); err == nil {
			t.Errorf("a second instruction, %s, was accepted", name)
		}
		f.Remove(old)
		if _, err := s.Check(f, i); (err == nil) != forgiven {
			t.Errorf("%s in place of V_FMAC_F32_e32 gave %v", name, err)
		}
	}
}

func TestQueries(t *testing.T) {
	queries := map[string]targets.Query{}
	for _, q := range amdgpu.Queries() {
		queries[q.Name] = q
	}
	const scaled = "%0:vreg_128 = V_MFMA_F32_16X16X128_F8F6F4_f8_f8_e64 $noreg, $noreg, 0, "
	for _, c := range []struct {
		query, cpu, line string
		want             int64 // -1 for no answer
	}{
		{"passes", "gfx90a", "%0:areg_512 = V_MFMA_F32_32X32X8F16_e64 $noreg, $noreg, 0, 0, 0, 0", 16},
		{"passes", "gfx942", "%0:areg_512 = V_MFMA_F32_32X32X8F16_e64 $noreg, $noreg, 0, 0, 0, 0", 8},
		{"passes", "gfx950", scaled + "0, 2", 8},
		{"passes", "gfx950", scaled + "4, 2", 4},
		{"passes", "gfx950", "S_NOP 0", -1},
		{"encodedSize", "gfx900", "$vgpr0 = V_MOV_B32_e32 64", 4},
		{"encodedSize", "gfx900", "$vgpr0 = V_MOV_B32_e32 65", 8},
		{"encodedSize", "gfx900", "$vgpr0 = V_MADAK_F32 $vgpr0, $vgpr1, 100", 8},
		{"encodedSize", "gfx1250", "$sgpr0_sgpr1 = S_MOV_B64 4294967297", 12},
		{"encodedSize", "gfx900", "$vgpr0 = IMPLICIT_DEF", 0},
		{"encodedSize", "gfx1010", "$vgpr0 = IMAGE_SAMPLE_V1_V2_nsa_gfx10 $vgpr0, $vgpr2, $noreg, $noreg, 1, 1, 0, 0, 0, 0, 0, 0, 0", 12},
		{"encodedSize", "gfx900", "$vgpr0 = V_MOV_B32_e32", -1},
	} {
		_, i := lastOf(t, amdgpu, c.line)
		if have, ok := queries[c.query].OfInstr(subtarget(t, amdgpu, c.cpu), i); ok != (c.want >= 0) || ok && have != c.want {
			t.Errorf("%s of %s on %s is %d, %v; want %d", c.query, c.line, c.cpu, have, ok, c.want)
		}
	}
	_, i := lastOf(t, amdgpu, "$sgpr0 = S_ADD_U32 1065353216, 65")
	if inline, s := queries["isInlineConstant"].OfOperand, subtarget(t, amdgpu, "gfx900"); !inline(s, &i.Ops[1]) || inline(s, &i.Ops[2]) {
		t.Error("1.0 is an inline constant, and 65 is none")
	}
}

func BenchmarkCheck(b *testing.B) {
	s := subtarget(b, amdgpu, "gfx900")
	f, i := lastOf(b, amdgpu, "%0:vgpr_32 = IMPLICIT_DEF; %1:vgpr_32 = V_ADD_F32_dpp %0, 0, %0, 0, %0, 1, 15, 15, 1"+float)
	for b.Loop() {
		if _, err := s.Check(f, i); err != nil {
			b.Fatal(err)
		}
	}
}
