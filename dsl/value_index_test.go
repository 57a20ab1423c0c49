package dsl

import (
	"slices"
	"testing"

	"github.com/rewrite/rewrite/targets/mir"
)

func TestAnIndexFindsWhatEqualDoes(t *testing.T) {
	var all []Value
	for n := range longListLen {
		read := &mir.Operand{Kind: mir.Register, Reg: mir.Reg(n + 1)}
		all = append(all, IntValue(int64(n)), OperandValue(read, 0), Pointer(Block, &mir.Block{}), StringValue(string(rune(n))), Value{})
	}
	for _, length := range []int{longListLen - 1, longListLen, 2 * longListLen} {
		list := ListValue(all[:length])
		for _, v := range append(all, RegValue(1, 0)) {
			if want := slices.ContainsFunc(all[:length], v.Equal); new(Context).contains(list, v) != want {
				t.Errorf("%v in a list of %d: want %v", v, length, want)
			}
		}
	}
}
