package cc

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

func TestMain(m *testing.M) { tool.Main(m) }

const (
	sum    = "testdata/sum.c"
	unwind = "../programs/testdata/unwind.cpp"
	hip    = "-x hip --offload-arch=gfx942 -nogpulib -nogpuinc testdata/kernel.hip"

	// This rule is wrong on purpose, so that a program shows whether it ran: sum.c prints 58 for 42.
	subToAdd = `target x86
rule sub-to-add {
  match %d = SUB32rr %a, %b
  replace %d = ADD32rr %a, %b
}
`
)

func write(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o777); err != nil {
		t.Fatal(err)
	}
	return path
}

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

// cc runs clang with the words of line, and then more, under rewrite cc with flags.
func cc(t *testing.T, flags []string, line string, more ...string) (stdout, stderr string, err error) {
	tool.Need(t, "clang-22", "llvm-config-22", "ld.lld-22")
	return tool.Try("", tool.Rewrite, slices.Concat([]string{"cc"}, flags, []string{"--", "clang-22"}, strings.Fields(line), more)...)
}

func status(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

func TestTheCodeStaysTheSame(t *testing.T) {
	idle := "target generic\n"
	for _, pass := range []string{"finalize-isel", "machine-scheduler", "virtregrewriter", "prologepilog", "stack-frame-layout"} {
		idle += fmt.Sprintf("phase at-%s { after %[1]s }\nrule never-%[1]s {\n match i: _\n where len(i.operands) > 1000\n erase i\n}\n", pass)
	}
	rules := write(t, "idle.rules", idle)
	for _, line := range []string{
		"--target=x86_64-linux-gnu " + unwind,
		"--target=x86_64-linux-gnu -fsanitize=kcfi -fexperimental-sanitize-metadata=atomics -fcf-protection -fpic " + unwind,
		"--target=aarch64-linux-gnu -mbranch-protection=standard " + unwind,
		"--target=aarch64-linux-gnu -fglobal-isel " + unwind,
		"--target=riscv64-linux-gnu " + unwind,
		"--target=x86_64-windows-msvc -gno-codeview-command-line " + sum, "--target=arm64-apple-macos -mllvm -aarch64-enable-collect-loh=0 " + sum,
		"--target=i386-linux-gnu " + sum, "--target=armv7-linux-gnueabihf " + sum,
		"--cuda-device-only -fuse-cuid=none " + hip,
	} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			line += " -O2 -g -S -o -"
			for _, flags := range [][]string{{"-rules", rules}, {"-rules", rules, "-resend"}} {
				got, _, err := cc(t, flags, line)
				if want := tool.Run(t, "", "clang-22", strings.Fields(line)...); err != nil || got != want {
					t.Errorf("%q: %v\n%.1500s", flags[2:], err, udiff.Unified("clang", "rewrite", want, got))
				}
			}
		})
	}
}

func TestRulesRunWhereverCodeIsMade(t *testing.T) {
	rules := write(t, "mine.rules", subToAdd)
	for _, line := range []string{"-O2", "-O2 -fno-integrated-cc1", "-O2 -flto -fuse-ld=lld", "-O2 -flto=thin -fuse-ld=lld", "-O2 -flto", "-O2 -flto=thin -fuse-ld=gold"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			object, program := filepath.Join(t.TempDir(), "sum.o"), filepath.Join(t.TempDir(), "sum")
			for _, step := range [][]string{{"-c", sum, "-o", object, "-Wno-unused-command-line-argument"}, {object, "-o", program}} {
				if _, messages, err := cc(t, []string{"-rules", rules}, line+" -Werror", step...); err != nil || messages != "" {
					t.Fatal(err, messages)
				}
			}
			if got := tool.Run(t, "", program); got != "58\n" {
				t.Errorf("the program prints %q", got)
			}
		})
	}
}

func TestThinLTOsCacheDoesNotHideARule(t *testing.T) {
	program, cache := filepath.Join(t.TempDir(), "sum"), "-Wl,--thinlto-cache-dir="+t.TempDir()
	for _, c := range []struct{ rules, want string }{{"target x86\n", "42\n"}, {subToAdd, "58\n"}} {
		_, _, err := cc(t, []string{"-rules", write(t, "mine.rules", c.rules)}, "-O2 -flto=thin -fuse-ld=lld "+sum, cache, "-o", program)
		if err != nil || tool.Run(t, "", program) != c.want {
			t.Errorf("it does not print %q (%v)", c.want, err)
		}
	}
}

func TestHIP(t *testing.T) {
	host := write(t, "host.rules", subToAdd)
	device := write(t, "device.rules", "target amdgpu\nrule on-device {\n match i: V_XOR_B32_e64\n warn \"seen on {cpu()}\"\n}\n")
	for _, line := range []string{"-c", "-c --offload-new-driver", "-fgpu-rdc -shared -fPIC -no-hip-rt", "-fgpu-rdc -shared -fPIC -no-hip-rt --offload-new-driver"} {
		t.Run(line, func(t *testing.T) {
			t.Parallel()
			tool.Need(t, "clang-offload-bundler-22")
			flags := []string{"-rules", "builtin", "-rules", host, "-rules", device, "-enable", "amdgpu-peephole", "-stats"}
			_, messages, err := cc(t, flags, "-O2 --offload-arch=gfx1100 "+line+" "+hip, "-o", filepath.Join(t.TempDir(), "out"))
			for _, want := range []string{"seen on gfx942", "seen on gfx1100", "1 sub-to-add"} {
				if err != nil || !strings.Contains(messages, want) {
					t.Fatalf("%q is missing (%v):\n%s", want, err, messages)
				}
			}
		})
	}
}

func TestACallThatMakesNoCodePassesThrough(t *testing.T) {
	for _, line := range []string{"--version", "-E " + sum, "-fsyntax-only " + sum, "-MM " + sum, "-print-resource-dir", "@" + write(t, "flags", "-E "+sum)} {
		got, _, err := cc(t, []string{"-rules", "missing.rules", "-llvm-config", "missing"}, line)
		if err != nil || got != tool.Run(t, "", "clang-22", strings.Fields(line)...) {
			t.Errorf("%s: %v", line, err)
		}
	}
	if _, messages, err := cc(t, nil, "-c missing.c"); status(err) != 1 || !strings.Contains(messages, "missing.c") {
		t.Errorf("the compiler's failure is not passed on: %v", err)
	}
}

func TestRuleFilesAreDependencies(t *testing.T) {
	rules, object := write(t, "my own.rules", subToAdd), filepath.Join(t.TempDir(), "sum.o")
	if _, _, err := cc(t, []string{"-rules", "builtin", "-rules", filepath.Dir(rules)}, "-MD -MP -c "+sum, "-o", object); err != nil {
		t.Fatal(err)
	}
	got := read(t, strings.TrimSuffix(object, "o")+"d")
	if !strings.Contains(got, strings.ReplaceAll(rules, " ", `\ `)) || !strings.Contains(got, filepath.Dir(rules)+":") || strings.Contains(got, "amdgpu") {
		t.Errorf("the dependency file is\n%s", got)
	}
}

func TestCoverageOfAParallelBuild(t *testing.T) {
	rules, dir := write(t, "mine.rules", subToAdd), filepath.Join(t.TempDir(), "coverage")
	tool.Need(t, "clang-22", "llvm-config-22", "ld.lld-22")
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			if _, _, err := cc(t, []string{"-rules", rules, "-coverage", dir}, "-O2 -S -o - "+sum); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := tool.Run(t, "", tool.Rewrite, "cover", "-min", "100", "-format", "lcov", dir); !strings.Contains(got, "FNDA:4,sub-to-add") {
		t.Errorf("the coverage is\n%s", got)
	}
}

func TestFlagsAndDiagnostics(t *testing.T) {
	saved := t.TempDir()
	const wrongAnd = "target generic\nrule wrong {\n match %d = G_SUB %a, %b\n replace %d = G_AND %a, %b\n}\n"
	for _, c := range []struct {
		rules, flags, line string
		status             int
		want               []string
	}{
		{subToAdd, "-trace", "-g", 0, []string{"testdata/sum.c:4: sub-to-add", "+ %2:gr32 = ADD32rr"}},
		{subToAdd, "-stats -limit=0", "", 0, []string{"0 of 2 functions changed"}},
		{subToAdd, "-trace -save-temps " + saved, "", 0, []string{filepath.Join(saved, "sum.c.x86-64.1.mine.before.mir:")}},
		{strings.Replace(subToAdd, "replace %d = ADD32rr %a, %b", `warn "a difference"`, 1), "", "-g", 0,
			[]string{"testdata/sum.c:4:12: warning: a difference\n  in difference, at %2:gr32 = nsw SUB32rr"}},
		{strings.Replace(subToAdd, "replace %d = ADD32rr %a, %b", `error "no way"`, 1), "", "-g", 2, []string{"testdata/sum.c:4:12: error: no way"}},
		{wrongAnd, "-verify", "-g --target=aarch64-linux-gnu -fglobal-isel", 1, []string{"testdata/sum.c:4: wrong: makes difference behave differently"}},
		{"target x86\nrule broken {", "", "", 2, []string{"mine.rules:2:"}},
		{subToAdd, "-mcpu=znver3", "", 2, []string{"the compiler knows the target"}},
		{subToAdd, "-enable nothing", "", 2, []string{`unknown phase "nothing"`}},
		{strings.Replace(subToAdd, "\n", "\nphase p { after machine-cse }\n", 1), "-enable p", "-O0", 0, []string{"warning: phase p cannot run"}},
		{strings.Replace(subToAdd, "\n", "\nphase p { required after machine-cse }\n", 1), "", "-O0", 2, []string{"error: phase p cannot run"}},
		{strings.Replace(subToAdd, "\n", "\nphase p { after greedy }\n", 1), "", "", 2, []string{"the register allocator's assignment; the nearest good place is: after "}},
		{strings.Replace(subToAdd, "\n", "\nphase p { after phi-node-elimination }\n", 1), "", "", 2, []string{"the nearest good place is: after twoaddressinstruction"}},
		{"target generic\nphase p { after stack-frame-layout }\n", "", "--target=arm64-apple-macos", 2, []string{"the instructions that its hints to the linker name"}},
		{"target generic\nrule r {\n match %d = COPY %s\n where d.isVirtual && s.isPhysical\n replace %d = IMPLICIT_DEF\n}\n", "", "--target=armv7-linux-gnueabihf", 2, []string{"are not described"}},
		{`target x86
rule asks {
  match i: SUB32rr
  warn "{header('alignment')} {header('frameInfo.hasCalls')} {header('machineFunctionInfo.amxProgModel')} {header('nothing') == nil} {attribute('noinline') != nil}"
}`, "", "", 0, []string{"warning: 16 false None true true"}},
	} {
		object := filepath.Join(t.TempDir(), "sum.o")
		_, messages, err := cc(t, append(strings.Fields(c.flags), "-rules", write(t, "mine.rules", c.rules)), "-O2 -c "+sum+" "+c.line, "-o", object)
		left, _ := os.ReadDir(filepath.Dir(object))
		if status(err) != c.status || (len(left) > 0) != (c.status == 0) || strings.Contains(messages, "Stack dump") || slices.ContainsFunc(c.want, func(want string) bool { return !strings.Contains(messages, want) }) {
			t.Errorf("%q %q: status %d, %d files, and not %q in\n%s", c.flags, c.line, status(err), len(left), c.want, messages)
		}
	}
	before := filepath.Join(saved, "sum.c.x86-64.1.mine.before.mir")
	if got := tool.Run(t, "", tool.Rewrite, "-rules", write(t, "mine.rules", subToAdd), before); got != read(t, strings.Replace(before, "before", "after", 1)) {
		t.Errorf("the rules make something else of the saved file:\n%s", got)
	}
}

func TestWithoutTheLauncher(t *testing.T) {
	tool.Need(t, "clang-22", "llvm-config-22")
	rules, dir := write(t, "my own.rules", subToAdd), t.TempDir()
	t.Setenv("REWRITE_FLAGS", fmt.Sprintf("-rules %q -coverage %s", rules, dir))
	plugin, program := strings.TrimSpace(tool.Run(t, "", tool.Rewrite, "plugin")), filepath.Join(t.TempDir(), "sum")
	tool.Run(t, "", "clang-22", "-fpass-plugin="+plugin, "-O2", sum, "-o", program)
	if got := tool.Run(t, "", program); got != "58\n" {
		t.Errorf("the program prints %q", got)
	}
	tool.Run(t, "", tool.Rewrite, "cover", "-min", "100", dir)

	t.Setenv("REWRITE_FLAGS", "-rulez x")
	if _, messages, err := tool.Try("", "clang-22", "-fpass-plugin="+plugin, "-c", sum, "-o", program+".o"); err == nil || !strings.Contains(messages, "-rules") {
		t.Errorf("a wrong flag gives %v: %s", err, messages)
	}
}

func TestMissingTools(t *testing.T) {
	tool.Need(t, "sh", "clang-22")
	script := func(output string) string { return write(t, "tool", "#!/bin/sh\necho "+output+"\n") }
	for _, c := range []struct {
		args []string
		want string
	}{
		{[]string{"plugin", "-llvm-config", script("19.1.7")}, `"19.1.7", not 22; install LLVM 22's development package (llvm-22-dev`},
		{[]string{"plugin", "-llvm-config", script("22.1.8")}, "headers are not in"},
		{[]string{"cc", "-llvm-config", script("19.1.7"), "--", "clang-22", "-c", sum}, "llvm-22-dev"},
		{[]string{"cc", "--", script("clang version 19.1.7"), "-c", sum}, "install clang-22"},
		{[]string{"cc", "--", script("gcc 12"), "-c", sum}, "is not clang"},
		{[]string{"cc", "--", "clang-22", "-flto", "--target=x86_64-linux-gnu", "-fuse-ld=lld", "--ld-path=" + script("LLD 19.1.7"), sum}, "cannot load the plug-in"},
	} {
		if _, messages, err := tool.Try("", tool.Rewrite, c.args...); status(err) != 2 || !strings.Contains(messages, c.want) {
			t.Errorf("%q: %v", c.args, err)
		}
	}
}
