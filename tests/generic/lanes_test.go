package generic

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// X86's GlobalISel selects few vector operations, so these run for AArch64, with the rules inside llc.
func TestFloatsAndVectorsComputeTheSame(t *testing.T) {
	tool.Need(t, "clang-22", "opt-22", "llc-22", "llvm-config-22", "ld.lld-22", "qemu-aarch64")
	const triple = "aarch64-linux-gnu"
	ir := tool.Run(t, "", "clang-22", "--target="+triple, "-O1", "-ffp-contract=off", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", "-o", "-", "testdata/lanes.c")
	ir = tool.Run(t, ir, "opt-22", "-S", "-passes=always-inline,sroa")
	run := func(phase string) (printed []string, statistics string) {
		assembly, statistics, err := tool.Try(ir, tool.Rewrite, "compile", "-O0", "-global-isel", "-global-isel-abort=1", "-relocation-model=pic",
			"-verify-machineinstrs", "-stats", "-run-pass="+phase, "-o", "-", "-")
		if err != nil {
			t.Fatal(err)
		}
		program := filepath.Join(t.TempDir(), "program")
		tool.Run(t, assembly, "clang-22", "--target="+triple, "-fuse-ld=lld", "-o", program, "-x", "assembler", "-")
		return strings.Split(tool.Run(t, "", "qemu-aarch64", "-L", "/usr/"+triple, program), "\n"), statistics
	}
	want, _ := run("none")
	got, statistics := run("generic-combine")
	if len(want) < 100 || len(got) != len(want) {
		t.Fatalf("%d lines of output with the combines, %d without", len(got), len(want))
	}
	for n := range want {
		if got[n] != want[n] {
			t.Errorf("got %q with the combines, %q without", got[n], want[n])
		}
	}
	for _, file := range []string{"floats", "shuffles", "vector-constants"} {
		text, err := os.ReadFile("../../rules/generic/" + file + ".rules")
		if err != nil {
			t.Fatal(err)
		}
		for _, rule := range regexp.MustCompile(`(?m)^rule (\S+)`).FindAllStringSubmatch(string(text), -1) {
			if !strings.Contains(statistics, " "+rule[1]+"\n") {
				t.Errorf("%s never fired", rule[1])
			}
		}
	}
}
