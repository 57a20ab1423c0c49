package verify

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

func writeFile(t *testing.T, name, text string) string {
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

// Each file of the archive is a rule, and its name is what the verdict must match. A counterexample must fail as a test.
func TestProofsOfRules(t *testing.T) {
	tool.Need(t, "z3")
	archive, err := txtar.ParseFile("testdata/proofs.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		title, want, _ := strings.Cut(file.Name, ": ")
		t.Run(title, func(t *testing.T) {
			t.Parallel()
			report, _, err := tool.Try("", tool.Rewrite, "verify", "-prove", "-effort", "0.05", "-solver-timeout", "1m", writeFile(t, "r.rules", string(file.Data)))
			if !regexp.MustCompile(`(?s)r\.rules:\d+: r: `+want).MatchString(report) || (err != nil) != strings.HasPrefix(want, "refuted") {
				t.Fatalf("want %s, got %v\n%s", want, err, report)
			}
			if _, test, ok := strings.Cut(report, "r: refuted\n"); ok {
				test, _, _ = strings.Cut(test, "\n  }\n")
				result, _, err := tool.Try("", tool.Rewrite, "test", writeFile(t, "r.rules", string(file.Data)+test+"\n  }\n"))
				if err == nil || !strings.Contains(result, "would be wrong here") {
					t.Errorf("the counterexample does not fail as a test: %v\n%s\n%s", err, result, test)
				}
			}
		})
	}
}

// Only one of the constants is wrong, and only for one input in ten. The quotient is too hard for the solver.
func TestAFloatThatTheGuardsAllowIsTested(t *testing.T) {
	tool.Need(t, "z3")
	t.Parallel()
	const rule = "target generic\nrule r {\n  match\n    %c = G_FCONSTANT ?k\n    %d:_(s64) = G_FDIV %x, %c\n  where k.asFloat in [2.0, 4.0, WRONG, 8.0]\n" +
		"  replace\n    %r:like(%d) = G_FCONSTANT #(1.0 / k.asFloat)\n    %d = G_FMUL %x, %r\n}\n"
	for wrong, flags := range map[string][]string{"2.1": {"verify"}, "0.7 * 3.0": {"verify", "-prove", "-effort=0.01", "-solver-timeout=10s"}} {
		report, _, _ := tool.Try("", tool.Rewrite, append(flags, writeFile(t, "r.rules", strings.Replace(rule, "WRONG", wrong, 1)))...)
		if !strings.Contains(report, "r: refuted") || !strings.Contains(report, "double 0x4000CCCCCCCCCCC") && !strings.Contains(report, "double 2.1") {
			t.Errorf("with %s:\n%s", wrong, report)
		}
	}
}

func TestAnOpcodeOfTheUsersIsProved(t *testing.T) {
	tool.Need(t, "z3")
	rules := writeFile(t, "r.rules", "target amdgpu\nrule r {\n  match %d = S_QUADMASK_B32 0\n  replace %d = S_MOV_B32 0\n}\n")
	for formula, want := range map[string]string{"a != 0": "r: proved", "a == 0": "r: refuted"} {
		semantics := writeFile(t, "s.yaml", "target: amdgpu\nperWave:\n  S_QUADMASK_B32(d, a): "+formula+"\n")
		if report, _, _ := tool.Try("", tool.Rewrite, "verify", "-prove", "-semantics", semantics, rules); !strings.Contains(report, want) {
			t.Errorf("with %s, want %s:\n%s", formula, want, report)
		}
	}
}

func TestProofsOfFirings(t *testing.T) {
	tool.Need(t, "z3")
	rules := writeFile(t, "r.rules", "target generic\nrule r {\n  match\n    %c = G_CONSTANT _\n    %t = G_MUL %x, %c\n"+
		"    %d = G_ICMP intpred(eq), %t, %k\n  replace %d = G_ICMP intpred(eq), %x, %k\n}\n")
	const function = "name: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $r0\n    %k:_(s32) = G_CONSTANT i32 SOUGHT\n  bb.1:\n    %1:_(s32) = G_CONSTANT i32 1234567891\n" +
		"    %2:_(s32) = G_MUL %0, %1\n    %3:_(s1) = G_ICMP intpred(eq), %2, %k\n  bb.2:\n    FAKE_USE %3\n"
	for sought, want := range map[string]string{"0": "1 proved, 0 checked", "987654321": "r: makes f behave differently"} {
		input := strings.Replace(function, "SOUGHT", sought, 1)
		if _, report, _ := tool.Try(input, tool.Rewrite, "-verify", "-prove", "-solver-timeout", "1m", "-rules", rules); !strings.Contains(report, want) {
			t.Errorf("with %s, want %s:\n%s", sought, want, report)
		}
	}
}

func TestWithoutASolver(t *testing.T) {
	_, report, err := tool.Try("", tool.Rewrite, "verify", "-prove", "-solver", "no-such-solver", unsound)
	if err == nil || !strings.Contains(report, "install z3") {
		t.Errorf("got %v: %s", err, report)
	}
	if _, report, err = tool.Try("", tool.Rewrite, "verify", "-prove", "-solver", "true", unsound); err == nil || !strings.Contains(report, "without an answer") {
		t.Errorf("a program that is no solver gives %v: %s", err, report)
	}
}
