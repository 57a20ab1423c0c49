package rewriter_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

func rulesOf(t *testing.T, text string) *rewriter.Rules {
	t.Helper()
	var l rewriter.Loader
	l.AddText("own.rules", text)
	rules, err := l.Load()
	if err != nil {
		t.Fatal(err)
	}
	return rules
}

func verifierOf(t *testing.T, seed uint64, files ...string) *rewriter.Verifier {
	t.Helper()
	v, err := rewriter.NewVerifier(seed, files...)
	if err != nil {
		t.Fatal(err)
	}
	return v
}

func verdictOn(t *testing.T, v *rewriter.Verifier, text string) rewriter.RuleVerdict {
	t.Helper()
	verdicts, err := rulesOf(t, text).Verify(v, rewriter.VerifyOptions{})
	if err != nil {
		t.Fatal(err)
	}
	return verdicts[0]
}

// None of the files has a test, so each counterexample is a generated one. With
// its one fault mended, each rule must be checked.
func TestUnsoundRulesAreRefuted(t *testing.T) {
	verifiers := []*rewriter.Verifier{verifierOf(t, 0), verifierOf(t, 1), verifierOf(t, 2)}
	for _, c := range []struct{ file, fault, mended, evidence string }{
		{"mul-to-shl", "k > 1", "k > 1 && popcount(k) == 1", "G_SHL"},
		{"identity", ",\n  V_MUL_U32_U24_*: 1", "", "V_MUL_U32_U24_dpp"},
		{"row-mask", "#control, _,", "#control, 15,", " in lane "},
		{"merge", "COPY ?(now", "S_AND_B64 $exec, ?(now", "SI_IF"},
		{"scc", "  preserves $scc\n", "", "$scc at"},
	} {
		t.Run(c.file, func(t *testing.T) {
			text, err := os.ReadFile(filepath.Join("testdata", "unsound", c.file+".rules"))
			if err != nil {
				t.Fatal(err)
			}
			for seed, v := range verifiers {
				if got := verdictOn(t, v, string(text)); got.Verdict != rewriter.Refuted || !strings.Contains(got.Explanation, c.evidence) {
					t.Errorf("seed %d: got %+v, want a counterexample with %q", seed, got, c.evidence)
				}
			}
			if got := verdictOn(t, verifiers[0], strings.Replace(string(text), c.fault, c.mended, 1)); got.Verdict != rewriter.Checked {
				t.Errorf("mended: got %+v", got)
			}
		})
	}
}

func TestNarrowInstancesAreExhaustive(t *testing.T) {
	got := verdictOn(t, verifierOf(t, 0), `target generic
rule compare-sum {
  match
    %c = G_CONSTANT _
    %s:_(s4) = G_ADD %x, %c
    %d:_(s1) = G_ICMP intpred(eq), %s, %c
  replace
    %z:like(%x) = G_CONSTANT 0
    %d = G_ICMP intpred(eq), %x, %z
}`)
	if got.Verdict != rewriter.Checked || got.Exhaustive < 16 {
		t.Errorf("got %+v, want all 16 constants on every input", got)
	}
}

func TestAUserAddsSemantics(t *testing.T) {
	const rule = `target amdgpu
rule sum-of-halves {
  match %d = V_SAD_U16_e64 %x, %x, %y, 0
  replace %d = V_MOV_B32_e32 %y
}`
	if got := verdictOn(t, verifierOf(t, 0), rule); got.Verdict != rewriter.NotChecked || got.Explanation != "V_SAD_U16_e64 has no semantics" {
		t.Errorf("without semantics: got %+v", got)
	}
	file := filepath.Join(t.TempDir(), "own.yaml")
	text := "target: amdgpu\nperLane:\n  V_SAD_U16: abs(zext(src0, 16) - zext(src1, 16)) + abs(field(src0, 16, 16) - field(src1, 16, 16)) + src2\n"
	if err := os.WriteFile(file, []byte(text), 0o644); err != nil {
		t.Fatal(err)
	}
	v := verifierOf(t, 0, file)
	if got := verdictOn(t, v, rule); got.Verdict != rewriter.Checked {
		t.Errorf("with semantics: got %+v", got)
	}
	if got := verdictOn(t, v, strings.Replace(rule, "e32 %y", "e32 %x", 1)); got.Verdict != rewriter.Refuted {
		t.Errorf("a wrong rule: got %+v", got)
	}
}

func TestBisectionNamesTheRule(t *testing.T) {
	rules := rulesOf(t, `target generic
rule or-itself {
  match %d = G_OR %x, %x
  replace %d with %x
}
rule xor-itself {
  match %d = G_XOR %x, %x
  replace %d with %x
}`)
	const input = `# A comment before the function.
---
name: f
body: |
  bb.0:
    %0:_(s32) = COPY $r0
    %1:_(s32) = G_OR %0, %0
    %2:_(s32) = G_OR %1, %1
    %3:_(s32) = G_XOR %2, %2
    %4:_(s32) = G_OR %3, %3
    $r0 = COPY %4
...
`
	for limit, want := range map[int]rewriter.FunctionVerdict{
		2: {File: "in.mir", Function: "f", Verdict: rewriter.Checked},
		9: {File: "in.mir", Function: "f", Verdict: rewriter.Refuted, Rule: "xor-itself", Line: 9},
	} {
		var got rewriter.FunctionVerdict
		options := rewriter.Options{Verifier: verifierOf(t, 0), Limit: &limit, OnVerdict: func(v rewriter.FunctionVerdict) { got = v }}
		_, err := rules.Rewrite(io.Discard, "in.mir", strings.NewReader(input), options)
		if refuted := want.Verdict == rewriter.Refuted; errors.Is(err, rewriter.ErrRefuted) != refuted || refuted != strings.Contains(got.Explanation, "input $r0 = ") {
			t.Errorf("limit %d: error %v, explanation %q", limit, err, got.Explanation)
		}
		if got.Verdict != want.Verdict || got.Rule != want.Rule || want.Line != 0 && got.Line != want.Line {
			t.Errorf("limit %d: got %+v, want %+v", limit, got, want)
		}
	}
}

func TestTheDocumentedSemanticsLoad(t *testing.T) {
	page, err := os.ReadFile("../docs/verify.md")
	if err != nil {
		t.Fatal(err)
	}
	_, example, _ := strings.Cut(string(page), "```yaml\n")
	example, _, _ = strings.Cut(example, "```")
	file := filepath.Join(t.TempDir(), "own.yaml")
	if err := os.WriteFile(file, []byte(example), 0o644); err != nil {
		t.Fatal(err)
	}
	got := verdictOn(t, verifierOf(t, 0, file), `target amdgpu
rule distance-from-zero {
  match %d = S_ABSDIFF_I32 %x, 0
  preserves $scc
  replace %d = S_ABS_I32 %x
}`)
	if got.Verdict != rewriter.Checked {
		t.Errorf("got %+v", got)
	}
}
