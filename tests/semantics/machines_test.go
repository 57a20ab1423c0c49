package semantics

import (
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// machine says how testdata/harness.c runs one target's code.
type machine struct {
	target, triple, features string
	clang, runner            []string
	// The registers of a record. The fifth integer may be the stack pointer, and mark changes the sixth.
	integers, vectors []mir.Reg
	flags             mir.Reg
	flagBits          uint64
	pool              []mir.Reg // for operands
	mark, exit, ret   string
	// unrun matches the opcodes that need a symbol, assume something of their source, or that qemu 7 lacks or gets wrong.
	unrun string
}

func registers(names string) (regs []mir.Reg) {
	for name := range strings.FieldsSeq(names) {
		regs = append(regs, mir.Physical(mir.Intern(name)))
	}
	return regs
}

func riscv(bits, abi string) machine {
	return machine{
		target: "riscv", triple: "riscv" + bits + "-linux-gnu",
		features: "+m,+a,+d,+zfh,+zba,+zbb,+zbs,+zbkb,+xventanacondops,+short-forward-branch-ialu,+short-forward-branch-iminmax,+short-forward-branch-imul",
		clang:    []string{"-march=rv" + bits + "g", "-mabi=" + abi, "-mno-relax"},
		runner:   []string{"qemu-riscv" + bits, "-cpu", "rv" + bits + ",zbkb=true,xventanacondops=true,Zfh=true"},
		integers: registers("x10 x11 x12 x13 x14 x15"), vectors: registers("f10_d f11_d"),
		pool: registers("x10 x11 x12 x13 x0 f10_d f11_d f10_f f11_f f10_h f11_h"),
		mark: "$x15 = ADDI $x15, 1", exit: "PseudoBRIND $x31, 0", ret: "PseudoRET implicit $x0",
		unrun: "PseudoLLA|PseudoLGA|AUIPC|PseudoAddTPRel|CZERO_.*|CTZW",
	}
}

var machines = []machine{
	riscv("64", "lp64d"), riscv("32", "ilp32d"),
	{
		target: "aarch64", triple: "aarch64-linux-gnu", runner: []string{"qemu-aarch64"},
		integers: registers("x0 x1 x2 x3 x4 x5"), vectors: registers("q0 q1"), flags: registers("nzcv")[0], flagBits: 0xf << 28,
		pool: registers("x0 x1 x2 x3 xzr w0 w1 w2 w3 wzr q0 q1 d0 d1 s0 s1 h0 h1 b0 b1"),
		mark: "$x5 = ADDXri $x5, 1, 0", exit: "BR $x15", ret: "RET_ReallyLR implicit $xzr",
		unrun: "MOVaddr.*|ADRP|LOADgot|SUBREG_TO_REG",
	},
	{
		target: "x86", triple: "x86_64-linux-gnu", features: "+bmi,+bmi2,+lzcnt,+popcnt",
		integers: registers("rax rcx rdx rbx rsp rsi"), vectors: registers("xmm0 xmm1"), flags: registers("eflags")[0], flagBits: 0x8c5,
		pool: registers("rax rcx rdx rbx eax ecx edx ebx ax cx dx bx al cl dl bl ah ch dh bh xmm0 xmm1"),
		mark: "$rsi = NOT64r $rsi", exit: "JMP64r $r15", ret: "RET64 implicit $rsp",
		unrun: "SUBREG_TO_REG",
	},
}

// model is a machine with its semantics.
type model struct {
	machine
	set *semantics.Set
	cpu *targets.Subtarget
}

func (m machine) model(t *testing.T) *model {
	set, err := semantics.Load(targets.Lookup(m.target))
	if err != nil {
		t.Fatal(err)
	}
	cpu, err := set.Target.SubtargetOn(m.triple, "", m.features)
	if err != nil {
		t.Fatal(err)
	}
	return &model{m, set, cpu}
}

// state lists the registers of a record.
func (m *machine) state() []mir.Reg {
	return slices.DeleteFunc(slices.Concat(m.integers, m.vectors, []mir.Reg{m.flags}), func(r mir.Reg) bool { return r == mir.NoReg })
}
