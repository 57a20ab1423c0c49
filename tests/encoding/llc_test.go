// Package encoding_test holds the encoding checks of the CPU targets against
// LLVM's tools: they accept all that llc makes, and what they accept assembles.
package encoding_test

import (
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

// eachFunction parses the functions of a MIR file.
func eachFunction(t *testing.T, text string, visit func(*targets.Subtarget, *mir.Function)) {
	t.Helper()
	for reader := mir.NewReader("input.mir", strings.NewReader(text)); ; {
		d, err := reader.Next()
		if err == io.EOF {
			return
		} else if err != nil {
			t.Fatal(err)
		} else if !d.IsFunction() {
			continue
		}
		f, err := d.Function()
		if err != nil {
			t.Fatal(err)
		}
		triple, attributes := d.Module.Triple(), d.Module.Attributes(f.Name)
		s, err := targets.ForTriple(triple).SubtargetOn(triple, attributes["target-cpu"], attributes["target-features"])
		if err == nil {
			err = f.Parse(s.Target)
		}
		if err != nil {
			t.Fatal(err)
		}
		visit(s, f)
	}
}

// mustAccept checks every instruction of a MIR file, and complains once for each opcode.
func mustAccept(t *testing.T, text string, complained map[mir.Sym]bool) (count int) {
	t.Helper()
	eachFunction(t, text, func(s *targets.Subtarget, f *mir.Function) {
		if len(s.UnknownFeatures) > 0 {
			t.Fatalf("clang names the unknown features %v", s.UnknownFeatures)
		}
		for i := range f.Instrs() {
			count++
			if narrow, err := s.Check(f, i); (err != nil || narrow != nil) && !complained[i.Op] {
				complained[i.Op] = true
				t.Errorf("%s on %s: %v, %d to narrow", f.InstrString(i), s.CPU, err, len(narrow))
			}
		}
	})
	return count
}

func TestCheckAcceptsWhatLLCMakes(t *testing.T) {
	tool.Need(t, "clang-22", "llc-22")
	for _, machine := range []string{
		"aarch64-linux-gnu -mcpu=neoverse-v2", "arm64-apple-macos13 -mcpu=apple-m1",
		"x86_64-linux-gnu -march=x86-64", "x86_64-linux-gnu -march=haswell", "x86_64-linux-gnu -march=diamondrapids",
		"x86_64-linux-gnu -march=knl", "x86_64-linux-gnu -march=bdver2", "i686-linux-gnu -march=i486",
		"x86_64-apple-macos13 -march=znver4", "x86_64-linux-gnux32 -march=x86-64-v2",
		"i686-linux-gnu -march=pentium4", "riscv64-linux-gnu -march=rva23u64", "riscv32 -march=rv32imac_zbb",
	} {
		t.Run(machine, func(t *testing.T) {
			t.Parallel()
			triple, cpu, _ := strings.Cut(machine, " ")
			ir := tool.Run(t, "", "clang-22", "--target="+triple, cpu, "-O2", "-ffast-math", "-S", "-emit-llvm", "-o-", "testdata/kinds.c")
			for _, stop := range []string{"-stop-after=finalize-isel", "-stop-before=prologepilog", "-stop-after=stack-frame-layout"} {
				if count := mustAccept(t, tool.Run(t, ir, "llc-22", stop), map[mir.Sym]bool{}); count < 500 {
					t.Errorf("%s gave only %d instructions", stop, count)
				}
			}
		})
	}
}

// REWRITE_MIR is a glob of further files that llc wrote.
func TestCheckAcceptsGivenFiles(t *testing.T) {
	files, _ := filepath.Glob(os.Getenv("REWRITE_MIR"))
	if len(files) == 0 {
		t.Skip("set REWRITE_MIR to a glob")
	}
	count, complained := 0, map[mir.Sym]bool{}
	for _, file := range files {
		text, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		count += mustAccept(t, string(text), complained)
	}
	t.Logf("checked %d instructions in %d files", count, len(files))
}

func TestEveryNameOfLLCIsKnown(t *testing.T) {
	tool.Need(t, "llc-22", "clang-22")
	listed := regexp.MustCompile(`(?m)^(?:  (\S+) +- |\t(\S+)$)`)
	for _, triple := range []string{"aarch64", "x86_64", "riscv64", "amdgcn"} {
		_, help, _ := tool.Try("", "llc-22", "-mtriple="+triple, "-mcpu=help")
		cpus, features, _ := strings.Cut(help, "Available features")
		_, ofClang, _ := tool.Try("", "clang-22", "--target="+triple, "--print-supported-cpus")
		names := listed.FindAllStringSubmatch(cpus+ofClang, -1)
		if len(names) < 20 {
			t.Fatalf("%s lists %d CPUs", triple, len(names))
		}
		for _, name := range names {
			if _, err := targets.ForTriple(triple).Subtarget(name[1]+name[2], ""); err != nil {
				t.Errorf("%s: %v", triple, err)
			}
		}
		features, _, _ = strings.Cut(features, "Use +feature")
		for _, name := range listed.FindAllStringSubmatch(features, -1) {
			if s, _ := targets.ForTriple(triple).Subtarget("", "+"+name[1]); len(s.UnknownFeatures) > 0 {
				t.Errorf("%s lacks the feature %s", triple, name[1])
			}
		}
	}
}
