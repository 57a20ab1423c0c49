package verify

import (
	"os"
	"slices"
	"testing"
	"time"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

// unproved are the rules that docs/proofs.md lists as such.
var unproved = []string{
	"branch-never-taken", "branch-always-taken", "phi-of-one",
	"already-masked", "already-canonical", "shuffle-float-identity", "xor-shuffle", "shuffle-undefined-old",
	"shuffle-in-accumulate", "shuffle-in-carry-out", "shuffle-in-carry-in", "scale-selected-constant",
}

func TestThePacksAreProved(t *testing.T) {
	if os.Getenv("REWRITE_PROVE_PACKS") == "" {
		t.Skip("set REWRITE_PROVE_PACKS=1; it takes minutes")
	}
	tool.Need(t, "z3")
	rules, err := rewriter.Load("../../rules/generic", "../../rules/amdgpu")
	if err != nil {
		t.Fatal(err)
	}
	verifier, err := rewriter.NewVerifier(0)
	if err != nil {
		t.Fatal(err)
	}
	stop, err := verifier.UseSolver(rewriter.SolverOptions{Limit: time.Minute})
	if err != nil {
		t.Fatal(err)
	}
	defer stop()
	verdicts, err := rules.Verify(verifier, rewriter.VerifyOptions{Select: func(rule *dsl.Case) bool {
		phase := rule.Part.Stage.Phase.Name
		return (phase == "generic-combine" || phase == "amdgpu-peephole") && !slices.Contains(unproved, rule.Name)
	}})
	if err != nil || len(verdicts) < 9*len(unproved) {
		t.Fatalf("%d rules, error %v", len(verdicts), err)
	}
	for _, v := range verdicts {
		if v.Verdict != rewriter.Proved {
			t.Errorf("%s is %v: %s", v.Rule.Name, v.Verdict, v.Unproved)
		}
	}
}
