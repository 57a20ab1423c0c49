package targets_test

import (
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// reg gives NoReg for "".
func reg(name string) mir.Reg { return mir.Physical(mir.Intern(name)) }

func TestRegister(t *testing.T) {
	for name, want := range map[string]targets.Register{
		"vgpr4_vgpr5": {Bits: 64, File: "vgpr", Index: 4}, "agpr7": {Bits: 32, File: "agpr", Index: 7},
		"vgpr3_hi16": {Bits: 16, File: "vgpr", Index: 3}, "vcc": {Bits: 64, File: "sgpr", Index: -1}, "scc": {Bits: 1, Index: -1},
	} {
		if r := amdgpu.Register(reg(name)); r == nil || r.Bits != want.Bits || r.File != want.File || r.Index != want.Index {
			t.Errorf("$%s is %+v", name, r)
		}
	}
	for _, name := range []string{"sgpr1_sgpr2", "vgpr0_vgpr2", "vgpr1024", "vgpr01", "vgpr0_vgpr1_lo16", ""} {
		if amdgpu.Register(reg(name)) != nil {
			t.Errorf("$%s should not exist", name)
		}
	}
	if amdgpu.RegisterAt("vgpr", 4, 64) != reg("vgpr4_vgpr5") || amdgpu.RegisterAt("sgpr", 4, 32) != reg("sgpr4") ||
		amdgpu.RegisterAt("sgpr", 3, 64) != mir.NoReg || amdgpu.RegisterAt("vgpr", 0, 48) != mir.NoReg {
		t.Error("RegisterAt is wrong")
	}
}

func TestOverlapAndCovers(t *testing.T) {
	for _, c := range []struct {
		target, a, b    string
		overlap, covers bool
	}{
		{"amdgpu", "vgpr0_vgpr1", "vgpr1_hi16", true, true}, {"amdgpu", "vgpr0_vgpr1", "vgpr1_vgpr2", true, false},
		{"amdgpu", "vgpr0", "agpr0", false, false}, {"amdgpu", "exec_lo", "exec", true, false},
		{"x86", "rax", "ah", true, true}, {"x86", "al", "ah", false, false},
		{"generic", "r1", "r1", true, true}, {"generic", "r1", "r2", false, false},
	} {
		target := targets.Lookup(c.target)
		if target.Overlap(reg(c.a), reg(c.b)) != c.overlap || target.Covers(reg(c.a), reg(c.b)) != c.covers {
			t.Errorf("wrong for %+v", c)
		}
	}
}

func TestSubRegister(t *testing.T) {
	for _, c := range [][3]string{
		{"vgpr4_vgpr5_vgpr6", "sub1_sub2", "vgpr5_vgpr6"}, {"vgpr4_vgpr5", "sub1_hi16", "vgpr5_hi16"}, {"vcc", "sub1", "vcc_hi"},
		{"sgpr0_sgpr1_sgpr2_sgpr3", "sub1_sub2", ""}, {"vgpr4_vgpr5", "sub2", ""}, {"vgpr4", "sub0", ""},
	} {
		if have := amdgpu.SubRegister(reg(c[0]), mir.Intern(c[1])); have != reg(c[2]) {
			t.Errorf("%s of $%s is $%s", c[1], c[0], have.Name())
		}
	}
	sub1, sub2, both := mir.Intern("sub1"), mir.Intern("sub2"), mir.Intern("sub0_sub1")
	if !amdgpu.LanesOverlap(sub1, both) || amdgpu.LanesOverlap(sub2, both) || !amdgpu.LanesOverlap(sub2, 0) {
		t.Error("LanesOverlap is wrong")
	}
}

func TestClasses(t *testing.T) {
	class := func(name string) *targets.Class { return amdgpu.Class(mir.Intern(name)) }
	for _, c := range [][4]string{
		{"vs_32", "", "av_32", "vgpr_32"}, {"sreg_32", "", "vgpr_32", ""}, {"sreg_64", "", "sreg_64_xexec", "sreg_64_xexec"},
		{"vreg_128", "sub1", "vgpr_32", "vreg_128"}, {"av_64", "sub1", "vgpr_32", "vreg_64"}, {"sreg_64", "sub0", "vgpr_32", ""},
		{"vreg_128", "sub2_sub3", "vreg_64_align2", "vreg_128_align2"},
	} {
		if have := amdgpu.SubclassWithPart(class(c[0]), mir.Intern(c[1]), class(c[2])); have != class(c[3]) {
			t.Errorf("%q gave %v", c, have)
		}
	}
	if aligned := class("vreg_64_align2"); !aligned.Contains(reg("vgpr2_vgpr3")) || aligned.Contains(reg("vgpr1_vgpr2")) {
		t.Error("Contains is wrong")
	}
	if class("vs_32").File != "" || class("sreg_32").File != "sgpr" || !class("vgpr").IsBank {
		t.Error("a class has the wrong file, or a bank is none")
	}
}

func TestClobbers(t *testing.T) {
	for _, c := range [][3]string{ // a mask, a register that it clobbers and one that it does not
		{"csr_amdgpu", "vgpr0", "vgpr40_vgpr41"}, {"CustomRegMask($sgpr4,$vgpr1)", "vgpr0", "vgpr1"},
	} {
		if !amdgpu.Clobbers(c[0], reg(c[1])) || amdgpu.Clobbers(c[0], reg(c[2])) {
			t.Errorf("wrong for %q", c)
		}
	}
	if !amdgpu.Clobbers("unheard_of", reg("vgpr40")) {
		t.Error("an unknown mask should clobber everything")
	}
}

func BenchmarkOverlap(b *testing.B) {
	x, y := reg("vgpr0_vgpr1"), reg("vgpr2_vgpr3")
	for b.Loop() {
		amdgpu.Overlap(x, y)
	}
}
