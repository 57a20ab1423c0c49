package rewriter_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

func loadText(t testing.TB, texts ...string) *rewriter.Rules {
	t.Helper()
	var l rewriter.Loader
	for k, text := range texts {
		if text == rewriter.Builtin {
			l.Add(text)
		} else {
			l.AddText(fmt.Sprintf("r%d.rules", k), text)
		}
	}
	rules, err := l.Load()
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func apply(t testing.TB, rules *rewriter.Rules, input string, options rewriter.Options) (string, *rewriter.Report) {
	t.Helper()
	var out strings.Builder
	report, err := rules.Rewrite(&out, "in.mir", strings.NewReader(input), options)
	if err != nil {
		t.Fatal(err)
	}
	return out.String(), report
}

// The shipped packs and the engine's own rule files pass their tests, with and without the automaton.
func TestRuleFiles(t *testing.T) {
	own, _ := filepath.Glob("testdata/*.rules")
	safety, _ := filepath.Glob("testdata/safety/*.rules")
	for _, path := range slices.Concat([]string{rewriter.Builtin}, own, safety) {
		rules, err := rewriter.Load(path)
		if err != nil {
			t.Fatal(err)
		}
		tests, err := rules.Tests(true)
		if err != nil || len(tests) == 0 {
			t.Fatalf("%s has %d tests: %v", path, len(tests), err)
		}
		for _, test := range tests {
			for _, interpret := range []bool{false, true} {
				for _, failure := range rules.RunTest(test, rewriter.Options{Interpret: interpret}).Failures {
					t.Errorf("%v: %s (interpreted: %v): %s", test.Pos, test.Name, interpret, failure)
				}
			}
		}
	}
}

// A test named after a safety condition is blocked by that condition alone.
func TestEachSafetyTestFailsWithoutItsCondition(t *testing.T) {
	text, err := os.ReadFile("testdata/safety.rules")
	if err != nil {
		t.Fatal(err)
	}
	for _, condition := range []string{"motion", "liveness", "encoding"} {
		rules := loadText(t, regexp.MustCompile(`(?m)^rule .* \{$`).ReplaceAllString(string(text), `$0 unchecked `+condition+` "to test it"`))
		tests, _ := rules.Tests(false)
		for _, test := range tests {
			named, _, ok := strings.Cut(test.Name, ": ")
			if fired := rules.RunTest(test, rewriter.Options{}).Report.Changed > 0; ok && fired != (named == condition) {
				t.Errorf("without %s, %q fired: %v", condition, test.Name, fired)
			}
		}
	}
}

func TestAFailingTestSaysWhy(t *testing.T) {
	rules := loadText(t, `target generic
rule r { match %d = G_FNEG %x   replace %d = G_FABS %x }
test "the result differs" { given %1:_(s32) = G_FNEG %0:_(s32)
  expect unchanged }
test "pattern did not match" { given %0:_(s32) = G_IMPLICIT_DEF
  expect blocked r }
test "no warning that says" { given %0:_(s32) = G_IMPLICIT_DEF
  expect warning "w" }
test "has no \"expect\"" { given %0:_(s32) = G_IMPLICIT_DEF }
test "r0.rules:11:" { given
  %0:_(s32) = G_FNEG ,
  expect unchanged }`)
	tests, _ := rules.Tests(false)
	for _, test := range tests {
		if failures := rules.RunTest(test, rewriter.Options{}).Failures; len(failures) != 1 || !strings.Contains(failures[0], test.Name) {
			t.Errorf("%q gave %q", test.Name, failures)
		}
	}
}

const negation = "---\nname: f%d\nbody: |\n  bb.0:\n    %%0:_(s32) = G_IMPLICIT_DEF ; kept\n    %%1:_(s32) = G_FNEG %%0\n...\n"

func TestOutputAndFiringsKeepTheirOrderOnAnyNumberOfThreads(t *testing.T) {
	rules := loadText(t, "target generic\nrule r { match %d = G_FNEG %x   replace %d = G_FABS %x }")
	var input strings.Builder
	const functions = 5000
	for k := range functions {
		fmt.Fprintf(&input, negation, k)
	}
	for _, threads := range []int{1, 7} {
		next := 0
		out, report := apply(t, rules, input.String(), rewriter.Options{Threads: threads, OnFiring: func(f rewriter.Firing) {
			if f.Function != fmt.Sprint("f", next) || f.Line != 7*next+6 {
				t.Errorf("firing %d is %+v", next, f)
			}
			next++
		}})
		if out != strings.ReplaceAll(input.String(), "G_FNEG", "G_FABS") || report.Fired("r") != functions {
			t.Errorf("%d threads gave other output, or %d firings", threads, report.Fired("r"))
		}
	}
	if out, _ := apply(t, rules, input.String(), rewriter.Options{Limit: new(3)}); out != strings.Replace(input.String(), "G_FNEG", "G_FABS", 3) {
		t.Error("a limit of 3 did not rewrite just the first three")
	}
}

func TestAUsersNameHidesAShippedOneFromTheUserOnly(t *testing.T) {
	rules := loadText(t, rewriter.Builtin, "target amdgpu\nconst AllRows = 3\nrule r { match i: S_NOP #k   where k == AllRows   erase i }")
	out, _ := apply(t, rules, `name: f
body: |
  bb.0:
    %0:vgpr_32 = IMPLICIT_DEF
    %1:vgpr_32 = V_MOV_B32_dpp %0, %0, 1, 15, 15, 1, implicit $exec
    %2:vgpr_32 = V_NOT_B32_e32 %1, implicit $exec
    S_NOP 3
`, rewriter.Options{CPU: "gfx900"})
	if !strings.Contains(out, "V_NOT_B32_dpp") || strings.Contains(out, "S_NOP") {
		t.Error(out)
	}
}

func TestAFaultInALiftedGuardNamesItsRule(t *testing.T) {
	rules := loadText(t, "target generic\nrule r { match i: G_FNEG   where div(1, 0) == 1 }")
	_, err := rules.Rewrite(new(strings.Builder), "in.mir", strings.NewReader(fmt.Sprintf(negation, 0)), rewriter.Options{})
	if want := "in.mir:6:5: error: rule r (r0.rules:2) failed at this instruction: division by zero"; fmt.Sprint(err) != want {
		t.Errorf("got %v, want %s", err, want)
	}
}

func TestDeletingAnIdentityFromTheRuleFileChangesTheOutput(t *testing.T) {
	input, err := os.ReadFile("../examples/row-sum.mir")
	paths, _ := filepath.Glob("../rules/amdgpu/dpp/*.rules")
	for deleted, want := range map[string]int64{"": 4, "V_ADD_U32_e*|": 2} {
		var texts []string
		for _, path := range paths {
			text, more := os.ReadFile(path)
			texts, err = append(texts, strings.Replace(string(text), deleted, "", 1)), errors.Join(err, more)
		}
		if _, report := apply(t, loadText(t, texts...), string(input), rewriter.Options{}); err != nil || report.Fired("fold-move") != want {
			t.Errorf("without %q, %d moves fold: %v", deleted, report.Fired("fold-move"), err)
		}
	}
}

func TestMalformedInstructionsAreRefusedAtTheirLine(t *testing.T) {
	rules := loadText(t, "target amdgpu\nrule r { match %d = S_AND_B32 %x, %x   replace %d = COPY %x }")
	for line, want := range map[string]string{
		"%1:sreg_32 = S_AND_B32 $sgpr0":         "S_AND_B32 has 3 explicit operands, results included, but this instruction has 2",
		"%1:sreg_32 = S_AND_B23 $sgpr0, $sgpr0": `unknown opcode "S_AND_B23"; did you mean "S_AND_B32"?`,
	} {
		_, err := rules.Rewrite(new(strings.Builder), "in.mir", strings.NewReader("name: f\nbody: |\n  bb.0:\n    "+line+"\n"), rewriter.Options{})
		if e, ok := errors.AsType[*rewriter.Error](err); !ok || e.Line != 4 || !strings.Contains(e.Message, want) {
			t.Errorf("%s gave %v", line, err)
		}
	}
}
