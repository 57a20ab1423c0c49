package rewriter_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

// randomSearches returns rules that report what they find, and some that change the code in between.
func randomSearches(r *rand.Rand) string {
	pick := func(from ...string) string { return from[r.IntN(len(from))] }
	text := "target amdgpu\nphase p { stage s once }\nset Sought = S_SLEEP | S_SETPRIO\n" +
		"func weight(i) {\n case nop { match i: S_NOP #n\n yield n }\n case rest { yield 1 }\n}\n"
	block, by := pick("", "", "in block"), pick("", "by weight")
	for k := range 6 {
		text += fmt.Sprintf("rule r%d {\n match i: %s\n find o: %s %s i %s within %d %s as gap %s\n where %s\n warn \"r%[1]d {o.line} {gap}\"\n %[10]s\n}\n",
			k, pick("_", "_", "S_NOP"), pick("Sought", "Sought", "S_SLEEP"), pick("before", "before", "before", "after"), pick(block, block, ""),
			1+r.IntN(6), pick(by, by, by, ""), pick("", "", "", "until o in S_SETPRIO"), pick("true", "gap > 1", "gap > 3", "false", "o.line < i.line"),
			pick("", "", "", "", "insert after i: S_SLEEP 1", "erase o", "insert before i: S_NOP 0"))
	}
	return text
}

func randomBlocks(r *rand.Rand) string {
	const blocks = 5
	text := "---\nname: f\nbody: |\n"
	for b := range blocks {
		text += fmt.Sprintf("  bb.%d:\n    successors: %%bb.%d, %%bb.%d\n", b, (b+1)%blocks, r.IntN(blocks))
		for range r.IntN(12) {
			text += "    " + []string{"S_SLEEP 1", "S_SETPRIO 1", "S_NOP 0", "S_NOP 2", "S_NOP 1", "S_WAKEUP", "S_WAKEUP", "S_WAKEUP", "DBG_VALUE $noreg"}[r.IntN(9)] + "\n"
		}
	}
	return text
}

func TestRememberedSearchesOfferWhatPlainOnesDo(t *testing.T) {
	found := 0
	for seed := range uint64(300) {
		r := rand.New(rand.NewPCG(seed, 1))
		text, input := randomSearches(r), randomBlocks(r)+randomBlocks(r)
		rules, results := loadText(t, text), [2][]string{}
		for k := range results {
			options := rewriter.Options{CPU: "gfx900", Threads: 1, Interpret: k == 0}
			options.OnWarning = func(w *rewriter.Error) { results[k] = append(results[k], w.Error()) }
			out, _ := apply(t, rules, input, options)
			results[k] = append(results[k], out)
		}
		if found += len(results[0]) - 1; !slices.Equal(results[0], results[1]) {
			t.Fatalf("seed %d:\n%s\n%s\nplain:\n%s\nremembered:\n%s", seed, text, input, strings.Join(results[0], "\n"), strings.Join(results[1], "\n"))
		}
	}
	if found < 5_000 {
		t.Errorf("the searches found only %d instructions", found)
	}
}

func TestASearchSeesAnOpcodeThatItsOwnCaseHasInserted(t *testing.T) {
	rules := loadText(t, "target amdgpu\nrule r {\n match i: S_SLEEP 7\n insert before i: S_WAKEUP\n find S_WAKEUP before i within 1\n erase i\n}\n")
	const head = "name: f\nbody: |\n  bb.0:\n"
	if out, _ := apply(t, rules, head+"    S_SLEEP 7\n", rewriter.Options{CPU: "gfx900"}); out != head+"    S_WAKEUP\n" {
		t.Errorf("got\n%s", out)
	}
}

func TestAGuardAfterASearchMayBeDecidedByTheOpcode(t *testing.T) {
	rules := loadText(t, "target amdgpu\nrule r {\n match i: S_SLEEP|S_WAKEUP\n find S_NOP _ before i\n where hasOperand(i, \"simm16\")\n erase i\n}\n")
	const head = "name: f\nbody: |\n  bb.0:\n    S_NOP 0\n"
	if out, _ := apply(t, rules, head+"    S_WAKEUP\n    S_SLEEP 1\n", rewriter.Options{CPU: "gfx900"}); out != head+"    S_WAKEUP\n" {
		t.Errorf("got\n%s", out)
	}
}
