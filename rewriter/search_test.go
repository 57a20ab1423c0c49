package rewriter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

// firstFound returns what a search from the function's S_ENDPGM offers first, which must be the same when interpreted.
func firstFound(t *testing.T, clauses, body string) string {
	t.Helper()
	rules := loadText(t, "target amdgpu\nphase p { stage s once }\nfunc free(i) = 0\n"+
		"rule lengthen { match i: S_BARRIER\n insert before i:\n S_WAKEUP\n S_WAKEUP\n S_WAKEUP\n}\n"+
		"rule name { match i: S_SETPRIO|S_ENDPGM\n find S_SLEEP #k before i "+clauses+"\n insert before i: S_NOP #k }")
	input := "name: f\nbody: |\n" + body + "    S_ENDPGM 0\n"
	out, _ := apply(t, rules, input, rewriter.Options{CPU: "gfx900"})
	if plain, _ := apply(t, rules, input, rewriter.Options{CPU: "gfx900", Interpret: true}); plain != out {
		t.Errorf("the interpreter gives\n%s\nand not\n%s", plain, out)
	}
	lines := strings.Split(out, "\n")
	return strings.TrimSpace(lines[len(lines)-3])
}

func TestASearchOffersTheNearestFirst(t *testing.T) {
	arm := func(block, sleep, length int, last string) string {
		return fmt.Sprintf("  bb.%d:\n    successors: %%bb.1\n    S_SLEEP %d\n%s%s", block, sleep, strings.Repeat("    S_WAKEUP\n", length), last)
	}
	const join, exit = "  bb.1:\n    successors: %bb.4\n    S_WAKEUP\n    S_SETPRIO 0\n", "  bb.4:\n"
	for name, c := range map[string]struct{ clauses, body, want string }{
		"after an edit has lengthened a path":   {"", join + arm(2, 1, 20, "    S_BARRIER\n") + arm(3, 2, 22, "") + exit, "S_NOP 2"},
		"a tie goes by layout":                  {"", join + arm(3, 1, 20, "") + arm(2, 2, 20, "") + exit, "S_NOP 1"},
		"but first by the instructions between": {"by free", join + arm(2, 1, 21, "") + arm(3, 2, 20, "") + exit, "S_NOP 2"},
	} {
		if got := firstFound(t, c.clauses, c.body); got != c.want {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}

func TestAWeightFollowsAnUncommittedEdit(t *testing.T) {
	rules := loadText(t, `target amdgpu
phase p { stage s once }
func weight(i) = i.simm16 ?? 0
rule r {
  match i: S_ENDPGM
  find S_WAKEUP before i by weight
  set i.prev.simm16 = 5
  find S_WAKEUP before i by weight as gap
  insert before i: S_SLEEP #gap
}`)
	if out, _ := apply(t, rules, "name: f\nbody: |\n  bb.0:\n    S_WAKEUP\n    S_NOP 1\n    S_ENDPGM 0\n", rewriter.Options{CPU: "gfx900"}); !strings.Contains(out, "S_SLEEP 5") {
		t.Errorf("got\n%s", out)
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
