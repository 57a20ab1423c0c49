package builtin

import (
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

func TestAddOffset(t *testing.T) {
	for before, want := range map[string]string{
		"@table":                           "@table + 4",
		"@table - 4":                       "@table",
		"@table - 12":                      "@table - 8",
		`@"a + 1"`:                         `@"a + 1" + 4`,
		"target-flags(rel32-lo) @name + 4": "target-flags(rel32-lo) @name + 8",
		"&external":                        "",
		"4":                                "",
		"$r0":                              "",
	} {
		operand, err := mir.ParseOperand(before)
		if err != nil {
			t.Fatal(err)
		}
		v, got := dsl.OperandValue(&operand, 0), ""
		if sum := addOffset(nil, []value{v, integer(4)}); !sum.IsNil() {
			got = sum.Source().Text
		}
		if got != want || isGlobal(v) != (want != "") {
			t.Errorf("%s plus 4 is %q and isGlobal is %v, want %q", before, got, isGlobal(v), want)
		}
	}
}
