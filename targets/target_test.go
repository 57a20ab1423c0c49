package targets_test

import (
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

var amdgpu = targets.Lookup("amdgpu")

func opcode(t testing.TB, target *targets.Target, name string) *targets.Opcode {
	t.Helper()
	op := target.Opcode(mir.Intern(name))
	if op == nil {
		t.Fatalf("%s has no %s", target.Name, name)
	}
	return op
}

// subtarget takes a CPU and, after a space, its attributes.
func subtarget(t testing.TB, target *targets.Target, spec string) *targets.Subtarget {
	t.Helper()
	cpu, attrs, _ := strings.Cut(spec, " ")
	s, err := target.Subtarget(cpu, attrs)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestTablesAreCurrent(t *testing.T) {
	if os.Getenv("REWRITE_CHECK_TABLES") == "" {
		t.Skip("set REWRITE_CHECK_TABLES=1; it needs g++ and llvm-22-dev")
	}
	if text, err := exec.Command("go", "run", "./internal/gen", "-check").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, text)
	}
}

func TestEveryRecordDecodes(t *testing.T) {
	for _, name := range targets.Names() {
		target := targets.Lookup(name)
		names := slices.Collect(target.OpcodeNames(""))
		if !slices.IsSorted(names) || !slices.Contains(names, "G_ADD") {
			t.Errorf("%s: the opcodes are unsorted or lack the generic ones", name)
		}
		for _, name := range names {
			if op := opcode(t, target, name); op.NumDefs > len(op.Operands) {
				t.Errorf("%s has more definitions than operands", name)
			}
		}
		for _, name := range target.ClassNames() {
			if c := target.Class(mir.Intern(name)); c == nil || !c.IsBank && target.CommonSubclass(c, c) != c {
				t.Errorf("class %s does not decode", name)
			}
		}
		for _, r := range target.Ambient() {
			if !target.Reserved(r) || target.Register(r) == nil {
				t.Errorf("%s: ambient $%s is unknown or not reserved", name, r.Name())
			}
		}
	}
}

func TestForTriple(t *testing.T) {
	for triple, want := range map[string]string{
		"amdgcn-amd-amdhsa": "amdgpu", "amdgcn": "amdgpu", "spirv64-unknown-unknown": "spirv", "arm64-apple-macos": "aarch64",
		"i686-pc-linux": "x86", "riscv32": "riscv", "r600--": "generic", "": "generic",
	} {
		if have := targets.ForTriple(triple).Name; have != want {
			t.Errorf("%q is %s, want %s", triple, have, want)
		}
	}
}

func TestProperties(t *testing.T) {
	for _, c := range [][3]string{ // a property, an opcode with it and one without
		{"isPHI", "G_PHI", "COPY"}, {"isGeneric", "G_ADD", "COPY"}, {"isMeta", "IMPLICIT_DEF", "S_NOP"},
		{"isEncoding", "V_MOV_B32_e32_vi", "IMAGE_SAMPLE_V1_V1"}, {"isDivergentBranch", "SI_LOOP", "S_BRANCH"},
		{"DPALU", "V_CEIL_F64_dpp", "V_ADD_F32_dpp"}, {"DPALU32", "V_MUL_LO_U32_e64_dpp", "V_ADD_F32_dpp"},
		{"DGEMM", "V_MFMA_F64_4X4X4F64_e64", "V_MFMA_F32_4X4X1F32_e64"}, {"XDL", "V_MFMA_F32_32X32X8F16_e64", "V_ADD_F32_e32"},
		{"NSA", "IMAGE_SAMPLE_V1_V2_nsa_gfx10", "IMAGE_SAMPLE_V1_V2_gfx10"}, {"Sampler", "IMAGE_SAMPLE_V1_V1", "IMAGE_LOAD_V1_V1"},
	} {
		p, ok := amdgpu.Property(c[0])
		if !ok || !opcode(t, amdgpu, c[1]).Is(p) || opcode(t, amdgpu, c[2]).Is(p) {
			t.Errorf("%s should hold of %s and not of %s", c[0], c[1], c[2])
		}
	}
	if p, _ := amdgpu.Property("isMoveRegister"); p != targets.IsMoveRegister {
		t.Error("the constants and the names of the common properties differ")
	}
}

func TestOperandsAndRelations(t *testing.T) {
	dpp := opcode(t, amdgpu, "V_ADD_F16_e32").Related(slices.Index(amdgpu.RelationNames(), "dpp32"))
	if dpp.Name.String() != "V_ADD_F16_dpp" {
		t.Fatalf("the DPP form is %s", dpp.Name)
	}
	operand := func(name string) targets.OperandInfo { return dpp.Operands[dpp.OperandIndex(mir.Intern(name))] }
	if operand("old").TiedTo != 0 || *operand("src0_modifiers").Default != 0 || operand("dpp_ctrl").Default != nil {
		t.Errorf("wrong operands: %+v", dpp.Operands)
	}
	if src := opcode(t, amdgpu, "V_ADD_F16_e32").Operands[1]; src.Bits != 16 || !src.IsFloat || src.Kind != targets.RegisterOrImmediate {
		t.Errorf("wrong src0: %+v", src)
	}
	for spec, want := range map[string]string{"gfx900": "sreg_64", "gfx1100": "sreg_32", "gfx1100 +wavefrontsize64": "sreg_64", "gfx1250": "sreg_32"} {
		if have := subtarget(t, amdgpu, spec).OperandClass(opcode(t, amdgpu, "V_CMP_EQ_U32_e64"), 0).Name.String(); have != want {
			t.Errorf("a lane mask on %s is %s, want %s", spec, have, want)
		}
	}
}

func TestFeatures(t *testing.T) {
	for spec, features := range map[string]string{
		"":                          "gfx7-plus !gfx8-plus wavefrontsize64 !dpp",
		" +volcanic-islands":        "gfx8-plus !gfx9-plus dpp",
		"tahiti":                    "!gfx7-plus",
		"gfx900":                    "gfx9-plus !gfx10-plus wavefrontsize64 xnack-on-or-any !xnack",
		"gfx900 +xnack,-xnack":      "!xnack-on-or-any",
		"gfx803 +xnack":             "!xnack-on-or-any",
		"gfx1100":                   "gfx8-plus gfx11-plus wavefrontsize32 !wavefrontsize64 real-true16",
		"gfx1100 +wavefrontsize64":  "gfx11-plus !wavefrontsize32 wavefrontsize64",
		"gfx1100 -real-true16,+odd": "!real-true16 !odd",
	} {
		for word := range strings.FieldsSeq(features) {
			if feature, off := strings.CutPrefix(word, "!"); subtarget(t, amdgpu, spec).Has(feature) == off {
				t.Errorf("%q should have %s", spec, word)
			}
		}
	}
	if unknown := subtarget(t, amdgpu, "gfx900 +odd,+dpp").UnknownFeatures; !slices.Equal(unknown, []string{"odd"}) {
		t.Errorf("unknown features: %q", unknown)
	}
	_, err := amdgpu.Subtarget("gfx9000", "")
	if unknown, ok := errors.AsType[*targets.UnknownNameError](err); !ok || !slices.Contains(unknown.Known, "gfx900") {
		t.Errorf("an unknown CPU gave %v", err)
	}
}

func TestAvailable(t *testing.T) {
	for _, c := range [][3]string{ // an opcode, a CPU with it and one without
		{"V_MFMA_F32_4X4X1F32_e64", "gfx908", "gfx900"}, {"V_MFMA_F32_4X4X1F32_e64", "gfx900 +mai-insts", "gfx908 -mai-insts"},
		{"V_MOV_B32_dpp", "gfx803", "gfx700"}, {"V_MOV_B32_dpp", " +volcanic-islands", ""}, {"V_MOV_B64_DPP_PSEUDO", "gfx803", "gfx700"},
		{"S_LSHL2_ADD_U32", "gfx900", "gfx803"}, {"IMAGE_SAMPLE_V1_V1_gfx11", "gfx1100", "gfx900"},
		{"V_DOT2_F32_F16", "gfx906", "gfx900"}, {"V_ADD_F32_e64_dpp", "gfx1100", "gfx1030"}, {"V_MOV_B64_dpp", "gfx942", "gfx90a"},
		{"V_MAC_F32_e32", "gfx1010", "gfx1030"}, {"S_ADD_F32", "gfx1150", "gfx1100"}, {"FLAT_LOAD_DWORD", "", "tahiti"},
		{"V_ADD_F16_t16_e64", "gfx1200", "gfx900"}, {"V_ADD_U32_e32", "gfx900", "gfx803"}, {"V_FMAC_F32_e32", "gfx906", "gfx900"},
	} {
		op := opcode(t, amdgpu, c[0])
		if with, without := subtarget(t, amdgpu, c[1]).Available(op), subtarget(t, amdgpu, c[2]).Available(op); !with || without {
			t.Errorf("%s: %v on %q and %v on %q", c[0], with, c[1], without, c[2])
		}
	}
	if !subtarget(t, amdgpu, "gfx900").Encodes(opcode(t, amdgpu, "V_MFMA_F32_4X4X1F32_e64")) {
		t.Error("Encodes should speak of the family")
	}
}

func TestCommuted(t *testing.T) {
	for _, c := range []struct {
		target, cpu, from, to string
		order                 []uint8
	}{
		{"generic", "", "G_UADDO", "G_UADDO", []uint8{0, 1, 3, 2}},
		{"x86", "", "G_FMA", "G_FMA", []uint8{0, 2, 1, 3}},
		{"amdgpu", "gfx900", "V_SUB_F32_e64", "V_SUBREV_F32_e64", []uint8{0, 3, 4, 1, 2, 5, 6}},
		{"amdgpu", "gfx900", "V_ADD_F32_sdwa", "V_ADD_F32_sdwa", []uint8{0, 3, 4, 1, 2, 5, 6, 7, 8, 10, 9}},
		{"amdgpu", "gfx900", "S_CMP_LT_I32", "S_CMP_GT_I32", []uint8{1, 0}},
		{"amdgpu", "gfx700", "V_LSHLREV_B32_e32", "V_LSHL_B32_e32", []uint8{0, 2, 1}},
		{"aarch64", "", "ADDWrr", "ADDWrr", []uint8{0, 2, 1}},
		{"x86", "", "ADD32rr", "ADD32rr", []uint8{0, 2, 1}},
		{"riscv", "", "MUL", "MUL", []uint8{0, 2, 1}},
		{target: "amdgpu", cpu: "gfx900", from: "V_LSHLREV_B32_e32"},
		{target: "amdgpu", cpu: "gfx900", from: "V_ADD_F32_dpp"},
		{target: "amdgpu", cpu: "gfx900", from: "V_MAD_U16_gfx9_e64"},
		{target: "amdgpu", cpu: "gfx90a", from: "V_PK_MOV_B32"},
		{target: "x86", from: "CMOV32rr"},
		{target: "generic", from: "G_SUB"},
	} {
		target := targets.Lookup(c.target)
		form, order := subtarget(t, target, c.cpu).Commuted(opcode(t, target, c.from))
		if form != target.Opcode(mir.Intern(c.to)) || !slices.Equal(order, c.order) {
			t.Errorf("%s on %q commutes with the order %v, want %q %v", c.from, c.cpu, order, c.to, c.order)
		}
	}
}

func BenchmarkOpcode(b *testing.B) {
	name := mir.Intern("V_ADD_F32_e64")
	for b.Loop() {
		amdgpu.Opcode(name)
	}
}
