package compile

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

func TestMain(m *testing.M) { tool.Main(m) }

const (
	kernels    = "testdata/kernels.ll"
	llvmPhases = "-run-pass=si-i1-copies,gcn-dpp-combine,post-RA-hazard-rec"
)

func compile(t *testing.T, input string, args ...string) (stdout, stderr string, err error) {
	tool.Need(t, "llc-22", "llvm-config-22")
	return tool.Try(input, tool.Rewrite, append([]string{"compile"}, args...)...)
}

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

// On these kernels the rules do just what llc's passes do, so they must not show at all: in code, descriptors or metadata.
func TestEqualsOneRunOfLLC(t *testing.T) {
	for _, flags := range []string{
		"-mcpu=gfx900 -filetype=obj", "-mcpu=gfx90a -filetype=obj", "-mcpu=gfx1030 -filetype=obj", "-mcpu=gfx1100 -filetype=obj",
		"-mcpu=gfx1100", "-mcpu=gfx1100 -mtriple=amdgcn-amd-amdpal", "-mcpu=gfx900 -mtriple=amdgcn-amd-amdpal",
	} {
		t.Run(flags, func(t *testing.T) {
			args := append(strings.Fields(flags), kernels, "-o", "-")
			got, stats, err := compile(t, "", append(args, llvmPhases, "-stats")...)
			if err != nil {
				t.Fatal(err)
			}
			if !strings.Contains(stats, " fold-move\n") || !strings.Contains(stats, " i1-") {
				t.Errorf("the rules did not do the work:\n%s", stats)
			}
			if want := tool.Run(t, "", "llc-22", args...); got != want {
				t.Errorf("the output differs from llc's\n%.2000q", udiff.Unified("llc", "rewrite", want, got))
			}
		})
	}
}

func TestAPhaseReplacesItsPass(t *testing.T) {
	got, _, err := compile(t, "", "-mcpu=gfx900", "-disable=fold-move", kernels)
	if err != nil || !strings.Contains(got, "v_mov_b32_dpp") {
		t.Errorf("the move was folded although its rule is disabled (%v)", err)
	}
	if _, stats, err := compile(t, "", "-mcpu=gfx900", "-O0", "-stats", kernels); err != nil || strings.Contains(stats, "fold-move") {
		t.Errorf("a pass that -O0 leaves out had its phase run (%v):\n%s", err, stats)
	}
}

const (
	xorKernel = `target triple = "amdgcn-amd-amdhsa"
define i32 @f(i32 inreg %a, i32 inreg %b) {
  %x = xor i32 %a, %b
  ret i32 %x
}
`
	xorToOr = "\nrule swap {\n match %d = S_XOR_B32 %x, %y\n preserves $scc\n replace %d = S_OR_B32 %x, %y\n}\n"
)

func TestPlacesOfAUsersPhase(t *testing.T) {
	for _, c := range []struct{ phase, flags, want, message string }{
		{phase: "", want: "s_or_b32"},
		{phase: "phase p { after machine-cse }", want: "s_or_b32"},
		{phase: "phase p { requires no-vregs after postrapseudos }", want: "s_or_b32"},
		{phase: "phase q { after machine-sink }\nphase p { after q }", want: "s_or_b32"},
		{phase: "phase machine-cp { requires no-vregs }", want: "s_or_b32"},
		{phase: "phase p { auto never }", want: "s_xor_b32"},
		{phase: "phase p { auto never }", flags: "-enable p", want: "s_or_b32"},
		{phase: "phase p { auto never }", flags: "-run-pass=p", want: "s_or_b32"},
		{phase: "phase p { after twoaddressinstruction }", flags: "-verify-machineinstrs", want: "s_or_b32"},
		{phase: "phase p { after si-insert-waitcnts }", want: "s_or_b32", message: "warning: phase p changes code after si-insert-waitcnts"},
		{phase: "phase p { after greedy }", message: "the nearest good place is: after "},
		{phase: "", flags: "-limit=0", want: "s_xor_b32"},
		{phase: "phase p { after machine-cse }", flags: "-O0", want: "s_xor_b32", message: "warning: phase p cannot run: with these flags llc does not run machine-cse"},
		{phase: "phase p { after machine-cse }", flags: "-O0 -enable p", message: ":2:7: error: phase p cannot run"},
		{phase: "phase p { after machine-csee }", message: `unknown pass "machine-csee"`},
		{phase: "phase p { after codegenprepare }", message: "before there is machine IR"},
		{phase: "phase p { requires no-vregs }", message: "needs a place in llc's pipeline"},
		{phase: "phase p { requires no-vregs after machine-cse }", message: "requires a function that is no-vregs"},
	} {
		rules := write(t, "mine.rules", "target amdgpu\n"+c.phase+xorToOr)
		got, messages, err := compile(t, xorKernel, slices.Concat([]string{"-mcpu=gfx900", "-rules", rules, "-"}, strings.Fields(c.flags))...)
		if (err == nil) != (c.want != "") || !strings.Contains(got, c.want) || !strings.Contains(messages, c.message) {
			t.Errorf("%q %s: %v\n%s%.300s", c.phase, c.flags, err, messages, got)
		}
	}
}

func TestGenericRulesRunUnderGlobalISel(t *testing.T) {
	ir := strings.Replace(xorKernel, "xor i32 %a, %b", "mul i32 %a, 8", 1)
	for _, c := range []struct {
		flag  string
		fires bool
	}{{"-global-isel", true}, {"-O2", false}} {
		_, stats, err := compile(t, ir, "-mcpu=gfx900", c.flag, "-stats", "-")
		if err != nil || strings.HasPrefix(stats, "1 of 1") != c.fires {
			t.Errorf("%s: %v\n%s", c.flag, err, stats)
		}
	}
}

func TestOnlyADeclaredPhaseReplacesAPass(t *testing.T) {
	for _, name := range []string{"si-fold-operands", "post-RA-hazard-rec"} {
		rules := write(t, name+".rules", "target amdgpu"+strings.Replace(xorToOr, "S_XOR_B32", "S_NAND_B32", 1))
		got, _, err := compile(t, "", "-mcpu=gfx900", "-rules", "builtin", "-rules", rules, kernels)
		if err != nil || got != tool.Run(t, "", "llc-22", "-mcpu=gfx900", kernels, "-o", "-") {
			t.Errorf("%s.rules changes the output (%v)", name, err)
		}
	}
}

func TestALoweringCannotBeSwitchedOff(t *testing.T) {
	for _, c := range []struct{ flags, message string }{
		{"-disable=*", "error: -disable switches off"},
		{"-disable=i1-phi", "error: -disable switches off i1-phi, but phase si-i1-copies does the work of LLVM's pass"},
		{"-disable=lowerPhi", "error: -disable switches off lowerPhi/"},
		{"-disable=* -run-pass=post-RA-hazard-rec", "error: -disable switches off"},
		{"-disable=pad", "warning: -disable switches off pad"},
		{"-disable=* -run-pass=gcn-dpp-combine", ""},
		{"-limit=0 -stats", " pad\n"},
	} {
		_, messages, err := compile(t, "", append(strings.Fields(c.flags), "-mcpu=gfx900", kernels)...)
		if (err != nil) != strings.HasPrefix(c.message, "error") || !strings.Contains(messages, c.message) {
			t.Errorf("%s: %v\n%s", c.flags, err, messages)
		}
	}
}

func TestOtherFlagsGoToLLC(t *testing.T) {
	const ir = "@g = external global i32\ndefine i32 @f() {\n %v = load i32, ptr @g\n ret i32 %v\n}\n"
	flags := []string{"-mtriple=x86_64-linux-gnu", "-relocation-model", "pic", "--function-sections", "-x86-asm-syntax=intel"}
	if got, _, err := compile(t, ir, append(flags, "-")...); err != nil || got != tool.Run(t, ir, "llc-22", flags...) {
		t.Errorf("%v\n%s", err, got)
	}
}

// What rules spell out, and no instruction had, LLVM has to read.
func TestNewOperandsAndAccesses(t *testing.T) {
	rules := write(t, "pair.rules", `target aarch64
rule pair {
  match second: %y = LDRWui %p, 1
  find first: %x = LDRWui %p, 0 before second in block
  replace at first
    %x, %y = LDPWi %p, 0 :: merge(first, second)
}
rule next-element {
  match %d = MOVaddr ?page, ?offset
  where !(page.text contains "+")
  replace %d = MOVaddr ?(addOffset(page, 8)), ?(addOffset(offset, 8))
}`)
	const ir = `@g = dso_local global [4 x i64] zeroinitializer
define i32 @f(ptr %p) {
  %q = getelementptr i32, ptr %p, i64 1
  %x = load i32, ptr %p, !noalias !0
  %y = load i32, ptr %q, !noalias !0
  %s = sub i32 %x, %y
  ret i32 %s
}
define ptr @address() { ret ptr @g }
!0 = !{!1}
!1 = distinct !{!1, !2}
!2 = distinct !{!2}
`
	got, messages, err := compile(t, ir, "-mtriple=aarch64", "-rules", rules, "-print-after=early-tailduplication", "-")
	if err != nil || !strings.Contains(messages, ":: (load (s64) from %ir.p, align 4, !noalias !0)") || !strings.Contains(got, ":lo12:g+8") {
		t.Errorf("%v\n%s%s", err, messages, got)
	}
}

func TestWithoutThePlugInLLCIsRestarted(t *testing.T) {
	config := write(t, "llvm-config", "#!/bin/sh\necho 19.1.7\n")
	got, messages, err := compile(t, "", "-llvm-config", config, "-mcpu=gfx1100", kernels)
	if err != nil || got != tool.Run(t, "", "llc-22", "-mcpu=gfx1100", kernels, "-o", "-") {
		t.Errorf("the output differs from llc's (%v)", err)
	}
	if !strings.Contains(messages, "warning: stopping and restarting llc, which can miscompile") || !strings.Contains(messages, "llvm-22-dev") {
		t.Errorf("it says %q", messages)
	}
}

func TestGlobalISelKeepsWorkItemTypes(t *testing.T) {
	for _, flags := range []string{"-mcpu=gfx1100 -O2", "-mcpu=gfx1100 -O0", "-mcpu=gfx900 -O2"} {
		args := append(strings.Fields(flags), "-global-isel", "-filetype=obj", kernels, "-o", "-")
		got, _, err := compile(t, "", append(args, "-run-pass=generic-combine", "-limit=0")...)
		if err != nil || got != tool.Run(t, "", "llc-22", args...) {
			t.Errorf("%s: the output differs from llc's (%v)", flags, err)
		}
	}
}

// Before gcn-dpp-combine, llc has put a literal where its verifier allows none.
func TestWhatLLCItselfBrokeIsNotVerified(t *testing.T) {
	ir := `target triple = "amdgcn-amd-amdhsa"
define double @f(double %x) {
  %a = call double @llvm.fma.f64(double %x, double -29.53125, double 6.5625)
  %b = call double @llvm.fma.f64(double %x, double %a, double -1.875)
  ret double %b
}`
	got, _, err := compile(t, ir, "-mcpu=gfx90a", "-")
	if err != nil || got != tool.Run(t, ir, "llc-22", "-mcpu=gfx90a") {
		t.Errorf("the output differs from llc's (%v)", err)
	}
}

func TestLLCRefusesWhatARuleBroke(t *testing.T) {
	rules := write(t, "bad.rules", `target amdgpu
rule wrong-unit {
  match %d = S_XOR_B32 %x, %y
  unchecked encoding "to test the verifier"
  replace %d = V_MOV_B32_e32 %x
}`)
	if _, messages, err := compile(t, xorKernel, "-mcpu=gfx900", "-rules", rules, "-"); err == nil || !strings.Contains(messages, "Bad machine code") {
		t.Errorf("got %v: %s", err, messages)
	}
}

func TestBadUse(t *testing.T) {
	tool.Need(t, "sh")
	for _, c := range []struct {
		args    []string
		message string
	}{
		{[]string{"-llc", filepath.Join(t.TempDir(), "llc"), kernels}, "cannot run"},
		{[]string{"-llc", write(t, "old llc", "#!/bin/sh\necho LLVM version 19.1.7\n"), kernels}, "is of LLVM 19.1.7"},
		{[]string{"-llc", write(t, "other", "#!/bin/sh\n"), kernels}, "is not llc"},
		{[]string{"-Xllc", "-stop-after=greedy", kernels}, "cannot be passed on"},
		{[]string{"-Xllc", "-no-such-flag", kernels}, "Unknown command line argument"},
		{[]string{write(t, "s.ll", "target triple = \"spirv64\"\ndefine void @f() { ret void }\n")}, "outside the machine IR"},
		{[]string{"-enable", "gcn-dpp-combin", kernels}, "gcn-dpp-combine"},
		{[]string{write(t, "$(a); b.ll", "define oops")}, "$(a); b.ll:1:8: error"},
	} {
		out := filepath.Join(t.TempDir(), "out.s")
		_, messages, err := compile(t, "", append(c.args, "-o", out)...)
		if exit, ok := errors.AsType[*exec.ExitError](err); !ok || exit.ExitCode() != 2 || !strings.Contains(messages, c.message) {
			t.Errorf("%q: %v", c.args, err)
		}
		if left, _ := os.ReadDir(filepath.Dir(out)); len(left) > 0 {
			t.Errorf("%q left %v", c.args, left)
		}
	}
}
