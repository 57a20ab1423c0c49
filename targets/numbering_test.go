package targets

import (
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

func TestRegistersOfCPUsHaveFilesAndIndices(t *testing.T) {
	for _, c := range []struct {
		target, name, file string
		index              int
	}{
		{"x86", "ebx", "gpr", 3}, {"x86", "sil", "gpr", 6}, {"x86", "r9w", "gpr", 9}, {"x86", "r31", "gpr", 31}, {"x86", "ch", "gpr", -1},
		{"x86", "rip", "gpr", -1}, {"x86", "ymm17", "vector", 17}, {"x86", "k2_k3", "mask", 2}, {"x86", "eflags", "", -1},
		{"aarch64", "fp", "gpr", 29}, {"aarch64", "w30", "gpr", 30}, {"aarch64", "sp", "gpr", -1}, {"aarch64", "wzr", "gpr", -1},
		{"aarch64", "x2_x3", "gpr", 2}, {"aarch64", "h7", "fpr", 7}, {"aarch64", "q31_q0", "fpr", 31}, {"aarch64", "p15", "predicate", 15},
		{"riscv", "x10", "gpr", 10}, {"riscv", "x10_w", "gpr", 10}, {"riscv", "f9_d", "fpr", 9}, {"riscv", "v8m4", "vector", 8},
	} {
		target := Lookup(c.target)
		r := target.Register(physical(c.name))
		if r.File != c.file || r.Index != c.index {
			t.Errorf("$%s is number %d of %q, want %d of %q", c.name, r.Index, r.File, c.index, c.file)
		} else if back := target.RegisterAt(r.File, r.Index, r.Bits); c.index >= 0 && back != physical(c.name) {
			t.Errorf("the place of $%s leads to $%s", c.name, back.Name())
		}
	}
	if r := Lookup("riscv").RegisterAt("vector", 3, 128); r != mir.NoReg {
		t.Errorf("a group at an odd index is $%s", r.Name())
	}
}

func TestSuperRegister(t *testing.T) {
	for _, c := range [][5]string{
		{"x86", "ax", "sub_16bit", "gr64", "rax"}, {"x86", "ah", "sub_8bit_hi", "gr32", "eax"}, {"x86", "ah", "sub_8bit", "gr32", ""},
		{"x86", "xmm3", "sub_xmm", "vr512", "zmm3"}, {"x86", "r8d", "sub_32bit", "gr64_norex", ""},
		{"aarch64", "d1", "dsub0", "dd", "d1_d2"}, {"aarch64", "d1", "dsub1", "dd", "d0_d1"}, {"aarch64", "wsp", "sub_32", "gpr64sp", "sp"},
		{"riscv", "f3_f", "sub_32", "fpr64", "f3_d"},
		{"amdgpu", "sgpr5", "sub1", "sreg_64", "sgpr4_sgpr5"}, {"amdgpu", "sgpr5", "sub0", "sreg_64", ""},
	} {
		target, want := Lookup(c[0]), mir.NoReg
		if c[4] != "" {
			want = physical(c[4])
		}
		if got := target.SuperRegister(physical(c[1]), mir.Intern(c[2]), target.Class(mir.Intern(c[3]))); got != want {
			t.Errorf("%v gives $%s", c, got.Name())
		}
	}
}

// A name must lead to one operand, and a mirrored form must lead back.
func TestNamesAndMirrorsOfEveryOpcode(t *testing.T) {
	for _, name := range []string{"x86", "aarch64", "riscv"} {
		target, mirrors := Lookup(name), 0
		for opcode := range target.OpcodeNames("") {
			op := target.Opcode(mir.Intern(opcode))
			for k, o := range op.Operands {
				if Generic().Opcode(op.Name) == nil && op.OperandIndex(o.Name) != k {
					t.Errorf("operand %d of %s has the name %q", k, opcode, o.Name)
				}
			}
			m := op.Mirror()
			if m == nil {
				continue
			}
			mirrors++
			for _, pair := range m.conditions {
				i := &mir.Instr{Ops: make([]mir.Operand, len(m.Order))}
				if i.Ops[m.Condition] = pair[1]; !m.ConditionOf(i).Same(&pair[0]) {
					t.Errorf("a condition of %s does not come back", opcode)
				}
			}
		}
		if mirrors < 3 {
			t.Errorf("%s has %d mirrored opcodes", name, mirrors)
		}
	}
}

// Liveness asks about each part by itself, so a call that preserves a register must be known to preserve all of them.
func TestMasksPreserveThePartsOfWhatTheyPreserve(t *testing.T) {
	for _, name := range []string{"x86", "aarch64", "riscv", "amdgpu"} {
		target := Lookup(name)
		for mask := range target.table.Names("mask", "") {
			for whole := range target.RegisterNames() {
				for _, part := range target.Parts(physical(whole)) {
					if !target.Clobbers(mask, physical(whole)) && target.Clobbers(mask, part) {
						t.Fatalf("%s preserves $%s, but not $%s", mask, whole, part.Name())
					}
				}
			}
		}
	}
}
