package dsl_test

import (
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
)

// evaluate returns the value of a constant expression as text, or its error.
func evaluate(text string) (result string) {
	p, err := dsl.Load([]*dsl.File{{Path: "x.rules", Text: "target generic\nconst none1 = first([1][1:])\nconst c = " + text}}, dsl.IntegerFunctions())
	if err != nil {
		return err.Error()
	}
	c := &dsl.Context{Fuel: 1 << 30}
	if fault := c.Catch(func() { result = c.Format(c.Const(p.Symbols[1].Const)) }); fault != nil {
		return fault.Message
	}
	return result
}

func TestValuesOfExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"[none1 + 1, popcount(none1), none1 ?? 4]":        "[nil, nil, 4]",
		"[none1 < 1, ult(none1, 1), not (none1 >= 1)]":    "[false, nil, true]",
		"[min(3, none1, [2, 5]), max(3, none1, [2, 5])]":  "[2, 5]",
		"withField(-1, 4, 8, 0x12)":                       "-3793",
		"[1 + 0.5, 1 / 4.0, 2.0 ** 3, floor(1.5)]":        "[1.5, 0.25, 8, 1]",
		"[0.0 == -0.0, 1 == 1.0, 0.0 <= -0.0]":            "[false, true, true]",
		`upper("a") + join(split("b c", " "), "-")`:       "Ab-c",
		`["a" < "b", "ab" endsWith "a", "a" matches "."]`: "[true, false, true]",
		"map([1, 2], sum([#, 10], # * 2) + #)":            "[23, 26]",
	} {
		if got := evaluate(text); got != want {
			t.Errorf("%s is %s, want %s", text, got, want)
		}
	}
}

func TestFaultsOfExpressions(t *testing.T) {
	for text, want := range map[string]string{
		"7 % 0":                 "7 % 0 divides by zero",
		"udiv(7, 0)":            "division by zero",
		"pow(2, -1)":            "pow(2, -1) is no integer",
		`int("x")`:              "invalid operation: int(x)",
		`"a" matches "(" + ""`:  "missing closing )",
		`repeat("ab", 1000000)`: "memory budget exceeded",
		`"a" + 1`:               "mismatched types string and int",
	} {
		if got := evaluate(text); !strings.Contains(got, want) {
			t.Errorf("%s gives %.80s, want %s", text, got, want)
		}
	}
}
