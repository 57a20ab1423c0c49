package targets_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
)

// machine takes a triple and then, after blanks, a CPU and its attributes.
func machine(t *testing.T, spec string) *targets.Subtarget {
	t.Helper()
	words := append(strings.Split(spec, " "), "", "")
	s, err := targets.ForTriple(words[0]).SubtargetOn(words[0], words[1], words[2])
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// expectComplaints takes cases of a machine, an instruction and part of the
// complaint, which is empty if there is none.
func expectComplaints(t *testing.T, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		s := machine(t, c[0])
		_, err := s.Check(lastOf(t, s.Target, c[1]))
		if (err == nil) != (c[2] == "") || err != nil && !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s on %s gave %v; want %q", c[1], c[0], err, c[2])
		}
	}
}

func TestImmediates(t *testing.T) {
	expectComplaints(t, [][3]string{
		{"aarch64", "$w0 = ADDWri $w1, 4095, 12", ""},
		{"aarch64", "$w0 = ADDWri $w1, 4096, 0", "src2 of ADDWri must be from 0 to 4095, but is 4096"},
		{"aarch64", "$w0 = ADDWri $w1, -1, 0", "from 0 to 4095"},
		{"aarch64", "$w0 = ADDWri $w1, 4294967297, 0", "from 0 to 4095"},
		{"aarch64", "$w0 = ADDWri $w1, 1, 8", "must be 0 or 12"},
		{"aarch64", "$x0 = ADDXri $x1, target-flags(aarch64-pageoff, aarch64-nc) @g, 0", ""},
		{"aarch64", "$w0 = ADDWrs $w1, $w2, 32", "from 0 to 31 or from 64 to 95"},
		{"aarch64", "$x0 = ADDXrx $x1, $w2, 5", "from 0 to 4 or"},
		{"aarch64", "$x0 = ANDXri $x1, 4096", ""},
		{"aarch64", "$w0 = ANDWri $w1, 4096", "one of the encoded values"},
		{"aarch64", "$w0 = ANDWri $w1, 31", "one of the encoded values"},
		{"aarch64", "$x0 = MOVZXi 1, 8", "from 0 to 48 in steps of 16"},
		{"aarch64", "$w0 = CSELWr $w1, $w2, 16", "from 0 to 15"},
		{"aarch64", "$x0 = LDURXi $x1, 256", "from -256 to 255"},
		{"aarch64", "$w0 = UMOVvi32 $q0, 0", ""},
		{"aarch64", "TBZW $w0, 32, %bb.0", "from 0 to 31"},
		{"aarch64", "$w0 = MOVi32imm 4294967296", "from -2147483648 to 4294967295"},
		{"aarch64", "$z0 = ASR_ZPZI_B_UNDEF $p0, $z0, 9", "from 1 to 8"},

		{"x86_64", "$eax = ADD32ri $eax, 4294967295", ""},
		{"x86_64", "$rax = ADD64ri32 $rax, 2147483648", "from -2147483648 to 2147483647"},
		{"x86_64", "$rax = ADD64ri32_DB $rax, 2147483648", "from -2147483648 to 2147483647"},
		{"x86_64", "$eax = ADD32ri8 $eax, 128", "from -128 to 127"},
		{"x86_64", "$eax = SHL32ri $eax, 256", "from -128 to 255"},
		{"x86_64", "$rax = MOV64ri 4294967296", ""},
		{"x86_64", "OR32mi8Locked $rsp, 1, $noreg, 0, $noreg, 255", "from -128 to 127"},
		{"x86_64", "$al = SETCCr 16", "from 0 to 15"},
		{"x86_64", "$rax = LEA64r $rax, 3, $rbx, 0, $noreg", "1 or 2 or 4 or 8"},
		{"x86_64", "$eax = MOV32rm $rax, 1, $noreg, 2147483648, $noreg", "to 2147483647"},
		{"x86_64", "$eax = MOV32rm $rax, 1, $noreg, $rbx, $noreg", "but is $rbx"},

		{"riscv64", "$x5 = ADDI $x6, -2048", ""},
		{"riscv64", "$x5 = ADDI $x6, 2048", "from -2048 to 2047"},
		{"riscv64", "$x5 = LUI -1", "from 0 to 1048575"},
		{"riscv64", "$x5 = SLLI $x6, 63", ""},
		{"riscv32", "$x5 = SLLI $x6, 32", "from 0 to 31"},
		{"riscv64 generic-rv32", "$x5 = SLLI $x6, 32", "from 0 to 31"},
		{"riscv64", "$x8 = C_LD $x9, 4", "from 0 to 248 in steps of 8"},
		{"riscv64", "$v8 = PseudoVADD_VI_M1 $v8, $v9, 15, $x5, 5, 0", ""},
		{"riscv64", "$v8 = PseudoVADD_VI_M1 $v8, $v9, 16, -1, 5, 0", "from -16 to 15"},

		{"amdgcn gfx900", "S_NOP 65536", "from -32768 to 65535"},
		{"amdgcn gfx900", "$sgpr0 = S_MOVK_I32 32768", "from -32768 to 32767"},
		{"amdgcn gfx900", "$vgpr0 = BUFFER_LOAD_DWORD_OFFSET $sgpr0_sgpr1_sgpr2_sgpr3, 0, 4096, 0, 0", "from 0 to 4095"},
	})
}

func TestExtensions(t *testing.T) {
	const shiftAndAdd, vectorAdd = "$x5 = SH3ADD $x6, $x7", "$v8 = PseudoVADD_VV_M1 $v8, $v9, $v10, -1, 5, 0"
	expectComplaints(t, [][3]string{
		{"riscv64", shiftAndAdd, ""},
		{"riscv64 generic-rv64", shiftAndAdd, "generic-rv64 has no SH3ADD, which needs zba"},
		{"riscv64  +m", shiftAndAdd, "needs zba"},
		{"riscv64  +b", shiftAndAdd, ""},
		{"riscv64 sifive-p670 -zba", shiftAndAdd, "needs zba"},
		{"riscv64 sifive-u74", vectorAdd, "needs zve32x"},
		{"riscv64  +v", vectorAdd, ""},
		{"riscv32  +m", "$x5 = ADDW $x6, $x7", "needs 64bit"},
		{"riscv64  +m", "$x5 = ADDW $x6, $x7", ""},

		{"aarch64", "$w0 = CRC32Wrr $w1, $w2", ""},
		{"aarch64 generic", "$w0 = CRC32Wrr $w1, $w2", "needs crc"},
		{"aarch64 apple-m1", "$w0 = CRC32Wrr $w1, $w2", ""},
		{"aarch64 apple-m1", "$z0 = ASR_ZPZI_B_UNDEF $p0, $z0, 1", "needs sme, or sve"},
		{"aarch64 native", "$w0 = ADDWrr $w1, $w2", ""},

		{"x86_64", "$eax = POPCNT32rr $eax", ""},
		{"x86_64 x86-64", "$eax = POPCNT32rr $eax", "needs popcnt"},
		{"x86_64  +bmi", "$xmm0 = PADDDrr $xmm0, $xmm1", ""},
		{"i686 pentium3", "$xmm0 = PADDDrr $xmm0, $xmm1", "needs sse2"},
		{"x86_64 sandybridge", "$ymm0 = VPADDDYrr $ymm0, $ymm1", "needs avx2"},
		{"x86_64 knl", "$xmm0 = VPADDDZ128rr $xmm0, $xmm1", "needs avx512vl"},
		{"x86_64 znver4", "$eax = ADD32rr_ND $ebx, $ecx", "ndd"},
		{"i686 haswell", "$rax = ADD64rr $rax, $rbx", "needs 64bit-mode"},
		{"x86_64 haswell", "PUSH32r $eax", "32bit-mode"},
	})
	for _, name := range []string{"PUSH32r", "PUSH64r"} {
		if x86 := targets.Lookup("x86"); !subtarget(t, x86, "haswell").Available(opcode(t, x86, name)) {
			t.Errorf("%s is missing although the mode is not known", name)
		}
	}
}

func TestRegistersThatExcludeEachOther(t *testing.T) {
	expectComplaints(t, [][3]string{
		{"x86_64", "$ecx = MOVZX32rr8 $ah", ""},
		{"x86_64", "$r8d = MOVZX32rr8 $ah", "$r8d needs a REX prefix, which rules out the high byte $ah"},
		{"x86_64", "$ah = ADD8rr $ah, $sil", "$sil needs a REX prefix"},
		{"x86_64", "$dil = COPY $ch", "$dil needs a REX prefix"},
		{"x86_64", "$rax = MOVSX64rr8 $ah", "has a prefix that rules out"},
		{"x86_64", "MOV8mr $rax, 1, $r9, 0, $noreg, $bh", "$r9 needs a REX prefix"},
		{"x86_64", "%0:gr32_abcd = IMPLICIT_DEF; $r8d = MOVZX32rr8 %0.sub_8bit_hi", "$r8d needs a REX prefix"},
		{"x86_64", "$eax = MOV32rm $rax, 1, $rsp, 0, $noreg", "must be in gr64_nosp"},
		{"x86_64", "$eax = MOV32rm $eax, 1, $noreg, 0, $noreg", "must be in gr64"},
		{"x86_64", "$eax = MOV32rm $rip, 1, $rax, 0, $noreg", "has no index"},
		{"x86_64", "$eax = MOV32rm 8, 1, $noreg, 0, $noreg", "must be a register or a stack slot"},
		{"x86_64", "$rax = ADD64rr $rax, $noreg", "only a part of an address"},
		{"i686", "$eax = MOV32rm $eax, 1, $noreg, 0, $noreg", ""},
		{"i686", "$sil = MOV8rr $al", "32-bit mode has no $sil"},
		{"i686", "$xmm8 = MOVAPSrr $xmm0", "32-bit mode has no $xmm8"},
		{"x86_64 haswell", "$r16d = MOV32rr $eax", "cannot name $r16d on haswell"},
		{"x86_64 diamondrapids", "$r16d = MOV32rr $eax", ""},
		{"x86_64 diamondrapids", "$r16d = ANDN32rr $eax, $ebx", "cannot name $r16d"},

		{"aarch64", "$x0, $x1 = LDPXi $x0, 0", ""},
		{"aarch64", "$x0, $x0 = LDPXi $x1, 0", "unpredictable if it writes both $x0 and $x0"},
		{"aarch64", "$x0, $w0 = LDRWpost $x0, 4", "unpredictable"},
		{"aarch64", "$x0 = STRXpre $x0, $x0, 8", "apart from $x0"},
		{"aarch64", "$x0 = STPXpost $x1, $x0, $x0, 2", "apart from $x0"},
		{"aarch64", "$w0 = STXRX $x1, $x0", "apart from $w0"},
		{"aarch64", "$sp = STRXpre $xzr, $sp, -16", ""},
	})
}

func TestX86NarrowsVirtualRegisters(t *testing.T) {
	for line, want := range map[string]string{
		"%0:gr32_abcd = IMPLICIT_DEF; %1:gr32 = MOVZX32rr8 %0.sub_8bit_hi": "gr32_norex",
		"%0:gr32 = IMPLICIT_DEF; %1:gr32 = MOVZX32rr8 %0.sub_8bit":         "",
		"%0:gr64 = IMPLICIT_DEF; MOV8mr %0, 1, $noreg, 0, $noreg, $ah":     "gr64_norex",
		"%0:gr64 = IMPLICIT_DEF; $eax = MOV32rm $rax, 2, %0, 0, $noreg":    "gr64_nosp",
	} {
		s := machine(t, "x86_64")
		narrow, err := s.Check(lastOf(t, s.Target, line))
		have := ""
		for _, n := range narrow {
			have += n.To.Name.String()
		}
		if err != nil || have != want {
			t.Errorf("%s gave %q, %v; want %q", line, have, err, want)
		}
	}
}

func TestRangeAndScaleOfAUsersTarget(t *testing.T) {
	const head = "name: toy\nclasses: {gpr: {bits: 32, registers: [r0]}}\nopcodes:\n  OP: {uses: {k: "
	for operand, c := range map[string]struct{ accepted, refused []string }{
		"{range: [-8, 8], scale: 4}":  {[]string{"-8", "0", "8", "@g"}, []string{"-12", "2", "12", "4294967296", "$r0"}},
		"{scale: 3}":                  {[]string{"-3", "9000000000"}, []string{"-1", "4"}},
		"{class: gpr, range: [0, 1]}": {[]string{"1", "$r0"}, []string{"2"}},
	} {
		target := parse(t, head+operand+"}}")
		for _, value := range slices.Concat(c.accepted, c.refused) {
			if _, err := subtarget(t, target, "").Check(lastOf(t, target, "OP "+value)); (err == nil) != slices.Contains(c.accepted, value) {
				t.Errorf("%s in %s gave %v", value, operand, err)
			}
		}
	}
	for operand, want := range map[string]string{
		"{range: [0, 7], bits: 3}":    "either wraps",
		"{range: [0]}":                "the least and the greatest",
		"{range: [5, 4]}":             "expected an integer from 5",
		"{range: [0, 7], scale: 2}":   "multiples of the scale",
		"{range: [1, 7], default: 0}": "the default must be from 1 to 7",
		"{scale: 0}":                  "expected an integer from 1",
	} {
		if _, err := targets.Parse("toy.yaml", []byte(head+operand+"}}")); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s gave %v; want %q", operand, err, want)
		}
	}
}
