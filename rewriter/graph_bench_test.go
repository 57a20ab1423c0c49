package rewriter_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

// The time for each branch should not grow with their number.
func BenchmarkConstantBranches(b *testing.B) {
	rules := loadText(b, rewriter.Builtin)
	for _, diamonds := range []int{1000, 4000} {
		var text strings.Builder
		text.WriteString("name: f\nbody: |\n  bb.0:\n    %x0:_(s32) = COPY $r0\n")
		for k := range diamonds {
			fmt.Fprintf(&text, `    %%c%[1]d:_(s1) = G_CONSTANT i1 %[2]t
    G_BRCOND %%c%[1]d, %%bb.%[4]d
  bb.%[3]d:
    %%a%[1]d:_(s32) = G_MUL %%x%[1]d, %%x%[1]d
    G_BR %%bb.%[5]d
  bb.%[4]d:
    %%b%[1]d:_(s32) = G_ADD %%x%[1]d, %%x0
  bb.%[5]d:
    %%x%[6]d:_(s32) = G_PHI %%a%[1]d, %%bb.%[3]d, %%b%[1]d, %%bb.%[4]d
`, k, k%2 == 0, 3*k+1, 3*k+2, 3*k+3, k+1)
		}
		b.Run(fmt.Sprint(diamonds), func(b *testing.B) {
			for b.Loop() {
				apply(b, rules, text.String(), rewriter.Options{})
			}
		})
	}
}
