package dsl_test

import (
	"strings"
	"testing"
)

func TestErrorsOfGroupsAndOfTheWordsBeforeAnOpcode(t *testing.T) {
	const load, constant = "match i: %d = MOV8rm(address: ?a)\n", "match %d = G_FREEZE %x\n"
	for steps, want := range map[string]string{
		"match MOV8rm(address: %a)":                                           "3:23: error: address is a group of operands, which a pattern binds",
		"match MOV8rr(address: ?a)":                                           "3:14: error: MOV8rr has no address",
		"match %a = MOV8rm(address: ?a)":                                      "a is already bound, as reg",
		"match MOV8rm(address: ?in)":                                          `"in" is a keyword`,
		load + "let a = 1":                                                    "4:5: error: a is already bound, as a group of operands",
		load + "replace MOV8rm(..i, address: 0)":                              "address is a group of operands, which is given as",
		load + "replace MOV8rm(..i, address: ?([d, 1]))":                      "address has 5 operands, but this list has 2",
		load + "replace MOV8rm(..i, address: ?a, disp: 1)":                    "operand disp is given twice",
		load + "replace %d = either MOV8rm ...(a)":                            `"either" is for patterns`,
		"match %d = either exactly CMOV32rr %a, %b, 4":                        "rule each other out",
		"match %d = lanewise G_CONSTANT #k":                                   "matches the definition of a register that another line reads",
		constant + "match %x = lanewise G_FREEZE %y":                          `"lanewise" is for G_CONSTANT and G_FCONSTANT`,
		constant + "replace %d = lanewise COPY %x":                            `"lanewise" is for G_CONSTANT and G_FCONSTANT`,
		constant + "replace %d = lanewise G_CONSTANT %n:_(s8)":                "a lanewise line has one result",
		constant + `replace %d = lanewise G_CONSTANT ...(["a"])`:              "this must be a list of numbers, but it is [string]",
		constant + "ensure before d.def: %n:like(%d) = lanewise G_CONSTANT 0": "a lanewise line may make several",
	} {
		if errs := firstError("target x86\nrule r {\n" + steps + "\n}\n"); !strings.Contains(errs, want) {
			t.Errorf("%s\ngives %q, want %q", steps, errs, want)
		}
	}
}

// firstError returns the first error of a file, or "".
func firstError(text string) string {
	if errs := load(text); len(errs) > 0 {
		return errs[0].Error()
	}
	return ""
}
