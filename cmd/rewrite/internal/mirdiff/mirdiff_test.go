package mirdiff

import (
	"fmt"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// patch applies a diff with no tolerance for a wrong line number or context.
func patch(t *rapid.T, before, diff string) string {
	old, next := strings.SplitAfter(before, "\n"), 0
	var out []string
	for line := range strings.Lines(strings.TrimPrefix(diff, "--- f\n+++ f\n")) {
		switch line[0] {
		case '@':
			var from, to int
			ranges := strings.Fields(strings.ReplaceAll(line, "+", "-"))
			fmt.Sscanf(ranges[1], "-%d", &from)
			fmt.Sscanf(ranges[2], "-%d", &to)
			if out, next = append(out, old[next:from-1]...), from-1; len(out) != to-1 {
				t.Fatalf("%q stands at line %d", line, len(out)+1)
			}
		case '+':
			out = append(out, line[1:])
		default:
			if old[next] != line[1:] {
				t.Fatalf("line %d is not %q", next+1, line)
			}
			if next++; line[0] == ' ' {
				out = append(out, line[1:])
			}
		}
	}
	return strings.Join(append(out, old[next:]...), "")
}

func TestTheDiffGivesTheResult(t *testing.T) {
	lines := rapid.SliceOf(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "---\n"}))
	rapid.Check(t, func(t *rapid.T) {
		before, after := strings.Join(lines.Draw(t, "before"), ""), strings.Join(lines.Draw(t, "after"), "")
		before, after = "name\n"+before, "name\n"+after
		diff, err := Unified("f", before, after)
		if err != nil {
			t.Fatal(err)
		}
		if got := patch(t, before, diff); got != after {
			t.Fatalf("the diff\n%s\ngives %q", diff, got)
		}
	})
}
