package lint

import (
	"fmt"
	"io"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

func load(t *testing.T, text string) *rewriter.Rules {
	t.Helper()
	var loader rewriter.Loader
	loader.AddText("t.rules", strings.ReplaceAll(text, "; ", "\n"))
	rules, err := loader.Load()
	if err != nil {
		t.Fatalf("%v in\n%s", err, text)
	}
	return rules
}

// expect holds the messages of one kind, up to their first punctuation, to want.
func expect(t *testing.T, kind Kind, text, want string) {
	t.Helper()
	findings, err := Check(load(t, text))
	var got []string
	for _, f := range findings {
		if f.Kind == kind {
			got = append(got, strings.TrimSpace(f.Message[:strings.IndexAny(f.Message+";", ";:(")]))
		}
	}
	if err != nil || strings.Join(got, ", ") != want {
		t.Errorf("got %q, %v; want %q for\n%s", got, err, want, text)
	}
}

func TestTheShippedPacksAreClean(t *testing.T) {
	rules, err := rewriter.Load(rewriter.Builtin)
	if err != nil {
		t.Fatal(err)
	}
	findings, err := Check(rules)
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range findings {
		t.Errorf("%v: %s", f.Pos, f.Message)
	}
}

func TestUnused(t *testing.T) {
	for _, c := range [][2]string{
		{"const A = 1; const B = A; set S = G_ADD", "const B is never used, set S is never used"},
		{"func f(k: int): int {; yield f(k); }", "func f is never used"},
		{"rule r {; match i: %d = G_SHL %x, ?y; let n = 1; replace %d with %x; }", "i is never used, y is never used, n is never used"},
		{"rule r {; match %d = G_SHL %x, %y; replace %d with %x; }", ""},
		{"action a(i, k: int) {; erase i; }; rule r {; match i: G_ADD; do a(i, 1); }", "parameter k of a is never used"},
	} {
		expect(t, Unused, "target generic; "+c[0], c[1])
	}
}

func TestShadowing(t *testing.T) {
	const byConstant = "; %c = G_CONSTANT #k; %d = G_MUL %x, %c"
	for _, c := range []struct {
		target, first, second string
		shadows               bool
	}{
		{"generic", "%d = G_AND %x, %y", "%d = G_AND %x, %x", true},
		{"generic", "%d = G_AND %x, %x", "%d = G_AND %x, %y", false},
		{"generic", "%d = G_AND|G_OR %x, _", "%d = G_OR %x, %y", true},
		{"generic", "%d = G_OR %x, _", "%d = G_AND|G_OR %x, %y", false},
		{"generic", "%d = G_*SH* %x, _", "%d = G_SHL %x, _", true},
		{"generic", "%d = nsw G_ADD %x, _", "%d = G_ADD %x, _", false},
		{"generic", "%d = G_ADD %x:_(s32), _", "%d = G_ADD %x, _", false},
		{"generic", byConstant, "; %c = G_CONSTANT 8; %d = G_MUL %c, %x", true},
		{"generic", "; %c = G_CONSTANT _; %d = G_SUB %x, %c", "; %c = G_CONSTANT _; %d = G_SUB %c, %x", false},
		{"generic", "; %c = G_CONSTANT #k; %d = exactly G_MUL %x, %c", byConstant, false},
		{"generic", byConstant + "; where k > 1", "; %c = G_CONSTANT 8; %d = G_MUL %x, %c", true},
		{"generic", byConstant + "; where k > 1", byConstant + "; where k >= 4 && k < 9", true},
		{"generic", byConstant + "; where k > 4", byConstant + "; where k >= 4", false},
		{"generic", byConstant + "; where k != 0", byConstant, false},
		{"generic", byConstant + "; let n = popcount(k); where n == 1", "; %e = G_CONSTANT #j; %d = G_MUL %x, %e; where oneUse(e) && popcount(j) == 1", true},
		{"generic", "%d = G_SUB %x, %y; where oneUse(x)", "%d = G_SUB %y, %x; where oneUse(x)", false},
		{"amdgpu", "%d = V_ADD_F32_e64(src0: %x, clamp: 0)", "%d = V_ADD_F32_e64 _, %x, _, _, 0, _", true},
		{"amdgpu", "%d = V_ADD_F32_e64(src0: %x, omod: 0)", "%d = V_ADD_F32_e64 _, %x, _, _, 0, _", false},
	} {
		want := ""
		if c.shadows {
			want = "rule b is shadowed by a"
		}
		expect(t, Shadowed, fmt.Sprintf("target %s; rule a {; match %s; replace %%d with %%x; }; rule b {; match %s; replace %%d with %%x; }", c.target, c.first, c.second), want)
	}
	const second = "; }; rule b {; match %d = G_ADD %x, _; replace %d with %x; }"
	expect(t, Shadowed, `target generic; rule a {; match %d = G_ADD _, _; warn "an add"`+second, "")
	expect(t, Shadowed, "target generic; func f(i) {; case rest { yield 1 }; case add {; where i in G_ADD; yield 2; }; }", "case f/add is shadowed by f/rest")
	expect(t, Shadowed, "target amdgpu; rule a {; match %d = S_OR_B32 %x, %y; replace %d = S_PACK_LL_B32_B16 %x, %y; }; rule b {; match %d = S_OR_B32 %x, _; replace %d with %x; }", "")
}

// A rule that is called shadowed must never fire, whatever the function.
func TestShadowedRulesNeverFire(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	rule := func(name string) string {
		inner := pick("", "", "; %a = G_CONSTANT "+pick("0", "1", "_"), "; %a = G_CONSTANT #k", "; %a = G_SUB "+pick("%b, _", "_, %b", "_, _"))
		guard := ""
		if strings.Contains(inner, "#k") {
			guard = "; where k " + pick("<", ">=", "==", "!=") + " " + pick("0", "1", "2")
		}
		root := pick("", "", "exactly ") + pick("G_ADD", "G_ADD", "G_SUB", "G_ADD|G_SUB") + " " + pick("%a, %b", "%b, %a", "%a, %a", "%a, _", "_, %a")
		return fmt.Sprintf("; rule %s {; match%s; %%d = %s%s; replace %%d = G_FREEZE %%a; }", name, inner, root, guard)
	}
	function := "name: f\nbody: |\n bb.0:\n  %0:_(s32) = COPY $r0\n  %1:_(s32) = G_CONSTANT i32 0\n  %2:_(s32) = G_CONSTANT i32 1\n" +
		"  %3:_(s32) = G_CONSTANT i32 2\n  %4:_(s32) = G_SUB %0, %1\n  %5:_(s32) = G_SUB %2, %0\n"
	for k := range 72 {
		function += fmt.Sprintf("  %%%d:_(s32) = %s %%%d, %%%d\n", 6+k, []string{"G_ADD", "G_SUB"}[k%2], k/2%6, k/12)
	}
	shadowed := 0
	for range 500 {
		text := "target generic; phase p {; stage s once bottom-up; }" + rule("first") + rule("second")
		rules := load(t, text)
		l := linter{Program: rules.Program()}
		if l.shadowed(l.Parts[0].Definition); len(l.findings) == 0 {
			continue
		}
		shadowed++
		report, err := rules.Rewrite(io.Discard, "f.mir", strings.NewReader(function), rewriter.Options{})
		if err != nil || report.Fired("second") > 0 {
			t.Fatalf("the second rule fired (%v):\n%s", err, text)
		}
	}
	if shadowed < 30 {
		t.Errorf("only %d pairs were shadowed", shadowed)
	}
}

func TestCycles(t *testing.T) {
	const toShift = "rule a {; match; %c = G_CONSTANT #k; %d = G_MUL %x, %c; where k > 1 && popcount(k) == 1; replace; %n:like(%x) = G_CONSTANT #(log2(k)); %d = G_SHL %x, %n; }; "
	const toMul = "rule b {; match; %c = G_CONSTANT #k; %d = G_SHL %x, %c; where %s; replace; %n:like(%x) = G_CONSTANT #(bitshl(1, k)); %d = G_MUL %x, %n; }"
	for _, c := range [][2]string{
		{"generic; " + toShift + strings.Replace(toMul, "%s", "k > 0 && k < 5", 1), "rules a and b"},
		{"generic; " + toShift + strings.Replace(toMul, "%s", "k == 0", 1), ""},
		{"generic; rule a {; match %d = G_ADD %x, %y; replace %d = G_ADD %y, %x; }", "rule a is a cycle by itself"},
		{"generic; phase p {; stage s once; }; rule a {; match %d = G_ADD %x, %y; replace %d = G_ADD %y, %x; }", ""},
		{"amdgpu; rule a {; match %d = S_OR_B32 %x, %y; replace %d = S_AND_B32 %x, %y; }; rule b {; match %d = S_AND_B32 %x, %y; replace %d = S_OR_B32 %x, %y; }", "rules a and b"},
		{"aarch64; rule a {; match %d = ADDWrr %x, %y; replace %d = SUBWrr %x, %y; }; rule b {; match %d = SUBWrr %x, %y; replace %d = ADDWrr %x, %y; }", "rules a and b"},
	} {
		expect(t, Cycle, "target "+c[0], c[1])
	}
}
