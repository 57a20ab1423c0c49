package targets_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// holdsOf tests a fact about each of a list of registers. One after "!" must lack it.
func holdsOf(t *testing.T, what, names string, fact func(mir.Reg) bool) {
	t.Helper()
	for name := range strings.FieldsSeq(names) {
		name, lacks := strings.CutPrefix(name, "!")
		if fact(mir.Physical(mir.Intern(name))) == lacks {
			t.Errorf("%s is %v of $%s", what, lacks, name)
		}
	}
}

func TestConstantAndReservedRegisters(t *testing.T) {
	for _, c := range [][3]string{
		{"aarch64", "wzr xzr !sp !w0 !lr_xzr", "wzr wsp ffr fpsr !w0 !lr"},
		{"riscv", "x0 x0_w x0_pair !x1 !x2", "x0_h x2_w vlenb !x1"},
		{"x86", "!rip !eax", "esp spl eip fs fs_base !ebp"},
		{"amdgpu", "sgpr_null sgpr_null64 sgpr_null128 src_shared_base !exec !m0", "sgpr_null exec_lo !vcc"},
	} {
		target := targets.Lookup(c[0])
		holdsOf(t, "Constant", c[1], target.Constant)
		holdsOf(t, "Reserved", c[2], target.Reserved)
	}
}

func TestCalleeSaved(t *testing.T) {
	for _, c := range [][3]string{
		{"x86_64-linux-gnu", "", "rbx rbp r15 !rsi !xmm6 !rax"},
		{"x86_64-pc-windows-msvc", "", "rsi rdi xmm6 !xmm5"},
		{"x86_64-linux-gnu", "win64cc", "rsi xmm6"},
		{"x86_64-w64-mingw32", "x86_64_sysvcc", "rbx !rsi"},
		{"x86_64-linux-gnu", "preserve_mostcc", "rcx !r11"},
		{"i686-linux-gnu", "fastcc", "esi edi ebx !ecx"},
		{"aarch64-linux-gnu", "", "lr fp x19 d8 !q8 !x18 !x0"},
		{"aarch64-linux-gnu", "aarch64_vector_pcs", "q23"},
		{"arm64-apple-macos", "", "lr x18 x28"},
		{"riscv32", "", "x1 x8 x27 f8_d !x10 !v1"},
		{"riscv64", "riscv_vector_cc", "v1"},
		{"amdgcn-amd-amdhsa", "", "sgpr30 sgpr31 vgpr40 !vgpr0"},
		{"amdgcn-amd-amdhsa", "amdgpu_kernel", "!sgpr30 !vgpr40"},
	} {
		saved, known := targets.ForTriple(c[0]).CalleeSaved(c[0], c[1])
		if !known {
			t.Errorf("%s has no convention %q", c[0], c[1])
		}
		holdsOf(t, "saved on "+c[0]+" "+c[1], c[2], func(r mir.Reg) bool { return slices.Contains(saved, r) })
	}
	for _, c := range [][2]string{{"x86_64", "cc999"}, {"wasm32", ""}} {
		if _, known := targets.ForTriple(c[0]).CalleeSaved(c[0], c[1]); known {
			t.Errorf("%s knows the convention %q", c[0], c[1])
		}
	}
	if riscv := targets.Lookup("riscv"); !riscv.PreservesAll(mir.Attributes{"interrupt": "machine"}) || riscv.PreservesAll(nil) {
		t.Error("only an interrupt handler preserves all")
	}
}

func TestLandingMarkers(t *testing.T) {
	for _, c := range [][3]string{
		{"x86", "ENDBR64", "NOOP"}, {"aarch64", "HINT 34", "HINT 0"}, {"riscv", "$x0 = AUIPC 0", "$x5 = AUIPC 0"},
	} {
		target := targets.Lookup(c[0])
		_, marker := lastOf(t, target, c[1])
		_, other := lastOf(t, target, c[2])
		if !target.IsLandingMarker(marker) || target.IsLandingMarker(other) {
			t.Errorf("%s is a landing marker, and %s is none", c[1], c[2])
		}
	}
}

func TestSafetyProperties(t *testing.T) {
	for name, p := range map[string]targets.Property{
		"EH_LABEL": targets.IsLabel, "SEH_PushReg": targets.IsPosition, "LIFETIME_END": targets.IsLifetimeMarker,
		"ADJCALLSTACKUP64": targets.IsFrameAdjustment, "ENDBR32": targets.IsLandingMarker, "SUBREG_TO_REG": targets.AssumesUpperBits,
	} {
		if x86 := targets.Lookup("x86"); !opcode(t, x86, name).Is(p) || opcode(t, x86, "COPY").Is(p) {
			t.Errorf("%s should hold of %s and not of COPY", x86.PropertyNames()[p], name)
		}
	}
}

func TestSafetyFactsOfAUsersTarget(t *testing.T) {
	target := parse(t, `
name: toy
classes: {gpr: {bits: 32, registers: [zero, sp, fp, r3]}}
constant: [zero]
stackPointer: sp
framePointers: [fp]
calleeSaved: {ccc: [r3], ghccc: []}
properties: [isLifetimeMarker]
opcodes:
  MARK: {flags: [isLabel, isLifetimeMarker]}
`)
	holdsOf(t, "Constant", "zero !sp", target.Constant)
	holdsOf(t, "Reserved", "zero sp !fp", target.Reserved)
	holdsOf(t, "StackPointer", "sp !fp", func(r mir.Reg) bool { return r == target.StackPointer() })
	holdsOf(t, "FrameRegisters", "sp fp !r3", func(r mir.Reg) bool { return slices.Contains(target.FrameRegisters(), r) })
	saved, _ := target.CalleeSaved("toy", "")
	holdsOf(t, "CalleeSaved", "r3 !fp", func(r mir.Reg) bool { return slices.Contains(saved, r) })
	if saved, known := target.CalleeSaved("toy", "ghccc"); !known || len(saved) > 0 {
		t.Errorf("ghccc saves %v, known %v", saved, known)
	}
	own, _ := target.Property("isLifetimeMarker")
	if mark := opcode(t, target, "MARK"); !mark.Is(targets.IsPosition) || !mark.Is(own) || mark.Is(targets.IsLifetimeMarker) {
		t.Error("a label is a position, and a property of the target's own hides the common one")
	}
}
