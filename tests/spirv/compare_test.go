package spirv

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var (
	programs = flag.Int("programs", 15, "random shaders, and as many kernels")
	seed     = flag.Uint64("seed", 1, "seed of the random programs")
)

func TestMain(m *testing.M) { tool.Main(m) }

var (
	bodyLine   = regexp.MustCompile(`(?m)^    (?:%\d|G_|Op).*$`)
	definition = regexp.MustCompile(`%(\d+):(\w+\([^)]*\))`)
	use        = regexp.MustCompile(`%(\d+)(?::\w+)?(?:\([^)]*\))?`)
	declared   = regexp.MustCompile(`%(\d+):type\(s64\) = (.*)`)
)

// canonical spells a file of one function with no regard to register numbers or to where its types
// stand. Registers are numbered in the order of their definitions, and a type is written out.
func canonical(mir string) string {
	_, body, _ := strings.Cut(mir, "\nbody:")
	types, numbers := map[string]string{}, map[string]int{}
	var code, declarations []string
	for _, line := range bodyLine.FindAllString(body, -1) {
		if m := declared.FindStringSubmatch(line); m != nil {
			types[m[1]] = m[2]
			continue
		}
		if results, _, found := strings.Cut(line, " = "); found {
			for _, m := range definition.FindAllStringSubmatch(results, -1) {
				numbers[m[1]] = len(numbers)
				line += " ; " + m[2]
			}
		}
		code = append(code, line)
	}
	var spell func(string) string
	spell = func(text string) string {
		return use.ReplaceAllStringFunc(text, func(operand string) string {
			m := use.FindStringSubmatch(operand)
			if t, isType := types[m[1]]; isType {
				return "{" + spell(t) + "}"
			}
			return fmt.Sprint("v", numbers[m[1]])
		})
	}
	for _, t := range types {
		declarations = append(declarations, spell(t))
	}
	slices.Sort(declarations)
	return strings.Join(declarations, "\n") + "\n" + spell(strings.Join(code, "\n")) + "\n"
}

func stop(ir, side string) (string, error) {
	mir, _, err := tool.Try(ir, "llc-22", "-O0", "--spirv-ext=+SPV_KHR_bfloat16", "-stop-"+side+"=spirv-postlegalizer", "-o", "-")
	return mir, err
}

// compare holds the phase to llc's result, or returns llc's refusal of the program.
func compare(t *testing.T, ir string) error {
	t.Helper()
	want, err := stop(ir, "after")
	if err != nil {
		return err
	}
	before, err := stop(ir, "before")
	if err != nil {
		return err
	}
	got, _, err := tool.Try(before, tool.Rewrite)
	if err != nil {
		t.Errorf("%v\n%s", err, ir)
	} else if diff := udiff.Unified("llc", "rewrite", canonical(want), canonical(got)); diff != "" {
		t.Errorf("%s\n%s", ir, diff)
	} else if tool.Run(t, got, tool.Rewrite) != got {
		t.Errorf("a second run changed the result of\n%s", ir)
	}
	return nil
}

func TestRandomProgramsAgreeWithLLC(t *testing.T) {
	tool.Need(t, "llc-22")
	for name, generate := range map[string]func(uint64, int) string{"shaders": randomShader, "kernels": randomKernel} {
		t.Run(name, func(t *testing.T) {
			compared := 0
			for n := range *programs {
				// llc's legalizer cannot split every operation.
				if compare(t, generate(*seed, n)) == nil {
					compared++
				}
			}
			t.Logf("llc accepted %d of %d", compared, *programs)
			if compared < *programs/3 {
				t.Error("too few programs were compared")
			}
		})
	}
}

// eachFile runs a subtest for each IR file of a folder in testdata.
func eachFile(t *testing.T, folder string, test func(t *testing.T, ir string)) {
	tool.Need(t, "llc-22")
	paths, err := filepath.Glob(filepath.Join("testdata", folder, "*.ll"))
	if err != nil || len(paths) == 0 {
		t.Fatal("no files", err)
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) {
			ir, err := os.ReadFile(path)
			if err != nil {
				t.Fatal(err)
			}
			test(t, string(ir))
		})
	}
}

func TestTypesThatTheClassDoesNotTell(t *testing.T) {
	eachFile(t, "recovered", func(t *testing.T, ir string) {
		if err := compare(t, ir); err != nil {
			t.Fatal(err)
		}
	})
}

func TestHiddenTypesAreNotGuessed(t *testing.T) {
	eachFile(t, "hidden", func(t *testing.T, ir string) {
		before, err := stop(ir, "before")
		if err != nil {
			t.Fatal(err)
		}
		output, diagnostics, err := tool.Try(before, tool.Rewrite)
		if err == nil || output != "" || !strings.Contains(diagnostics, "cannot tell the type of %") {
			t.Errorf("got %d bytes of output and the diagnostics %q", len(output), diagnostics)
		}
	})
}
