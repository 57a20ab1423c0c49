package main

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

func TestEachFate(t *testing.T) {
	var out strings.Builder
	got, err := measure(&out, "testdata", -1, 1, 1, false)
	// With "k > 2" the rule is still right. Without "k > 1" it is wrong only for -2^63 at more than 64 bits.
	if want := (score{tested: 2, refuted: 1, survived: 2}); err != nil || got != want {
		t.Errorf("got %v and error %v, want %v:\n%s", got, err, want, out.String())
	}
	if want := "only verify caught: drop a conjunct: popcount(k) == 1 -> true"; !strings.Contains(out.String(), want) {
		t.Errorf("the list lacks %q:\n%s", want, out.String())
	}
}

func TestTheProverDecidesEach(t *testing.T) {
	tool.Need(t, "z3")
	var out strings.Builder
	if got, err := measure(&out, "testdata", -1, 1, 1, true); err != nil || got != (score{refuted: 4, proved: 1}) {
		t.Errorf("got %v and error %v:\n%s", got, err, out.String())
	}
}

func TestASliceOfTheShippedRules(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some seconds")
	}
	for _, pack := range shipped {
		var out strings.Builder
		if s, err := measure(&out, "../../"+pack, 10, 1, 0.2, false); err != nil || s.percent() < 70 {
			t.Errorf("%s: %v, error %v\n%s", pack, s, err, out.String())
		}
	}
}
