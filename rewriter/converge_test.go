package rewriter_test

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

const largeSize = 12_000

// largeChain returns a function in which each instruction adds to the one before.
func largeChain() string {
	var text strings.Builder
	text.WriteString("name: f\nbody: |\n  bb.0:\n    %0:_(s32) = G_IMPLICIT_DEF\n")
	for k := 1; k < largeSize; k++ {
		fmt.Fprintf(&text, "    %%%d:_(s32) = G_ADD %%%d, %%0\n", k, k-1)
	}
	return text.String()
}

func turn(from, to string) string {
	return fmt.Sprintf("rule from-%s { match %%d = %[1]s %%x, %%y\n replace %%d = %s %%x, %%y }\n", from, to)
}

func TestAnEndlessStageStopsLongBeforeItsLimitOfRewrites(t *testing.T) {
	for _, text := range []string{
		turn("G_ADD", "G_SUB") + turn("G_SUB", "G_ADD"),
		"rule r { match i: %d = G_ADD _, %y\n insert before i: %t:like(%d) = G_FREEZE %y }",
		"fact n(reg): int\nrule r { match %d = G_ADD _, _\n set n(d) = (n(d) ?? 0) + 1 }",
	} {
		_, err := loadText(t, "target generic\n"+text).Rewrite(io.Discard, "in.mir", strings.NewReader(largeChain()), rewriter.Options{})
		found := regexp.MustCompile(`no fixpoint in f after (\d+) rewrites; these rules keep firing: \w`).FindStringSubmatch(fmt.Sprint(err))
		if found == nil {
			t.Fatalf("%s gives %v", text, err)
		} else if n, _ := strconv.Atoi(found[1]); n > 4*largeSize {
			t.Errorf("%s is stopped only after %d rewrites", text, n)
		}
	}
}

func TestALongStageThatConvergesIsLeftToFinish(t *testing.T) {
	rules := loadText(t, "target generic\n"+turn("G_ADD", "G_SUB")+turn("G_SUB", "G_OR")+turn("G_OR", "G_XOR")+turn("G_XOR", "G_AND")+
		"rule absorb { match\n %t = G_ADD|G_SUB|G_OR|G_XOR|G_AND %x, _\n %d = G_AND %t, %y\n replace %d = G_AND %x, %y }")
	out, _ := apply(t, rules, largeChain(), rewriter.Options{})
	if want := fmt.Sprintf("%%%d:_(s32) = G_AND %%0, %%0\n", largeSize-1); !strings.HasSuffix(out, want) {
		t.Errorf("the result ends in %s", out[len(out)-len(want):])
	}
}

func TestInstructionsOfFailedAttemptsDoNotCountAgainstAStage(t *testing.T) {
	rules := loadText(t, `target amdgpu
rule count-down { match S_SLEEP #k
  where k > 0
  replace S_SLEEP #(k - 1) }
rule fail { match i: S_WAKEUP
  each k in 1..2000 { insert before i: S_NOP 0 }
  find S_BARRIER before i within 1 }`)
	const head = "name: f\nbody: |\n  bb.0:\n    S_WAKEUP\n"
	if out, _ := apply(t, rules, head+"    S_SLEEP 120\n", rewriter.Options{CPU: "gfx900"}); out != head+"    S_SLEEP 0\n" {
		t.Errorf("got\n%s", out)
	}
}
