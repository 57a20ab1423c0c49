package generic

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	functions = flag.Int("functions", 200, "random functions for each test")
	seed      = flag.Uint64("seed", 1, "seed of the random functions")
	library   = flag.String("ir", "", "a further LLVM IR file to combine and verify")
)

func TestMain(m *testing.M) { tool.Main(m) }

// An abort, in place of a fall-back, keeps llc from compiling the IR again without the combines.
var globalISel = []string{"-global-isel", "-global-isel-abort=1", "-o", "-"}

func llc(t *testing.T, input string, flags []string, more ...string) string {
	t.Helper()
	return tool.Run(t, input, "llc-22", append(append(more, flags...), globalISel...)...)
}

// combine applies the phase, which must change something and must reach a fixpoint.
func combine(t *testing.T, before string) string {
	t.Helper()
	after, statistics, err := tool.Try(before, tool.Rewrite, "-run-pass=generic-combine", "-stats")
	if err != nil {
		t.Fatal(err)
	}
	if after == before {
		t.Fatal("no rule fired")
	}
	if tool.Run(t, after, tool.Rewrite, "-run-pass=generic-combine") != after {
		t.Error("a second run changed the result")
	}
	t.Logf("%d generic instructions became %d\n%s", strings.Count(before, " G_"), strings.Count(after, " G_"), statistics)
	return after
}

// execute links assembly with C files and returns the lines that the program prints.
func execute(t *testing.T, assembly string, with ...string) []string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "program")
	tool.Run(t, assembly, "clang-22", append(with, "-no-pie", "-o", program, "-x", "assembler", "-")...)
	return strings.Split(tool.Run(t, "", program), "\n")
}

// compareRuns compiles IR with and without the phase, and runs both programs.
func compareRuns(t *testing.T, ir, level string, with ...string) {
	t.Helper()
	flags := []string{"-mtriple=x86_64-linux-gnu", "-mattr=+popcnt", level}
	finish := func(mir string) []string {
		return execute(t, llc(t, mir, flags, "-x", "mir", "-start-after=irtranslator"), with...)
	}
	before := llc(t, ir, flags, "-stop-after=irtranslator")
	want, got := finish(before), finish(combine(t, before))
	if len(want) < 2 || len(got) != len(want) {
		t.Fatalf("%d lines of output with the combines, %d without", len(got), len(want))
	}
	for n := range want {
		if got[n] != want[n] {
			t.Errorf("got %q with the combines, %q without", got[n], want[n])
		}
	}
}

func needX86(t *testing.T) {
	tool.Need(t, "llc-22", "clang-22")
	if runtime.GOOS != "linux" || runtime.GOARCH != "amd64" {
		t.Skip("the programs run on x86-64 Linux")
	}
}

func TestRandomFunctionsComputeTheSame(t *testing.T) {
	needX86(t)
	entries := make([]string, *functions)
	for n := range entries {
		entries[n] = fmt.Sprintf("ptr @f%d", n)
	}
	ir := randomModule(*seed, *functions, true) +
		fmt.Sprintf("@functions = constant [%d x ptr] [%s, ptr null]\n", len(entries)+1, strings.Join(entries, ", "))
	compareRuns(t, ir, "-O0", "testdata/driver.c")
}

func TestProgramsPrintTheSame(t *testing.T) {
	needX86(t)
	tool.Need(t, "opt-22")
	programs, err := filepath.Glob("testdata/programs/*.c")
	if err != nil || len(programs) == 0 {
		t.Fatal("no programs", err)
	}
	for _, program := range programs {
		t.Run(filepath.Base(program), func(t *testing.T) {
			// Inlining with no other optimization leaves the most to combine.
			ir := tool.Run(t, "", "clang-22", "-O1", "-Xclang", "-disable-llvm-passes", "-fno-pic", "-g", "-S", "-emit-llvm", "-o", "-", program)
			compareRuns(t, tool.Run(t, ir, "opt-22", "-S", "-passes=always-inline,sroa"), "-O0")
		})
	}
}

func verify(t *testing.T, ir string, flags ...string) {
	t.Helper()
	after := combine(t, llc(t, ir, flags, "-stop-after=irtranslator"))
	llc(t, after, flags, "-x", "mir", "-run-pass=none", "-verify-machineinstrs")
}

func TestOutputPassesTheVerifier(t *testing.T) {
	tool.Need(t, "llc-22")
	ir := randomModule(*seed, *functions, false)
	for _, target := range []string{"aarch64", "x86_64", "riscv64 -mattr=+m,+v", "amdgcn-amd-amdhsa -mcpu=gfx900"} {
		t.Run(target, func(t *testing.T) { verify(t, ir, strings.Fields("-O0 -mtriple="+target)...) })
	}
}

func TestLibraryPassesTheVerifier(t *testing.T) {
	tool.Need(t, "llc-22")
	if *library == "" {
		t.Skip("no -ir file")
	}
	ir, err := os.ReadFile(*library)
	if err != nil {
		t.Fatal(err)
	}
	verify(t, string(ir))
}
