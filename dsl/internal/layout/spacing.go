package layout

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
)

// token is a word, string or sign with what is known of its place.
type token struct {
	text   string
	isWord bool
	isSign bool
	region region
	start  start
	spaced bool // the author put white space before it
	binary bool // an operator between two operands of an expression or a set
}

func (t token) is(texts ...string) bool { return t.isSign && slices.Contains(texts, t.text) }

// endsOperand reports whether an operator of an expression can follow t.
func (t token) endsOperand() bool {
	return t.is(")", "]", "}", "#") || !t.isSign && !syntax.IsOperatorWord(t.text)
}

var binaryOperators = []string{"&&", "||", "==", "!=", "<=", ">=", "??", "<", ">", "+", "-", "*", "/", "%", "**", "^", "|", "?"}

// spaceBetween says whether a space parts two tokens of one line. Where a space
// would change how they are read, as before a bracket in an instruction, the author's choice stands.
func spaceBetween(a, b token) bool {
	both := func(r region) bool { return a.region == r && b.region == r }
	switch {
	case both(literal):
		return b.spaced
	case a.is("(", "[") || b.is(",", ")", "]") || a.is("{") && b.is("}"):
		return false
	case a.binary || b.binary || a.is(","):
		return true
	case both(expression):
		return spaceInExpression(a, b)
	case a.is("{", "}", "=", "::") || b.is("{", "}", "=", "::") || b.start == statement:
		return true
	case b.is(":"):
		return false
	case a.is(":"):
		return a.region != operand
	case a.isWord && b.start != noStart:
		return true
	case both(plain) && a.isWord && b.is("!"):
		return true
	case both(line) && (a.is("|") || b.is("|")):
		return false
	}
	return b.spaced
}

func spaceInExpression(a, b token) bool {
	switch {
	case a.isWord && syntax.IsOperatorWord(a.text) || b.isWord && syntax.IsOperatorWord(b.text) && a.endsOperand():
		return true
	case b.is("(", "[") && a.endsOperand():
		return false
	case a.is("!", "-") && !b.isSign:
		return false
	}
	return b.spaced
}

// spaceMinus spaces out a subtraction that the scanner took for one word.
func spaceMinus(word string) string {
	var out strings.Builder
	for k, term := range strings.Split(word, "-") {
		last := out.String()[strings.LastIndexByte(out.String(), ' ')+1:]
		if exponent := k > 0 && last[0] >= '0' && last[0] <= '9' && last[len(last)-1]|0x20 == 'e'; exponent {
			out.WriteString("-")
		} else if k > 0 {
			out.WriteString(" - ")
		}
		out.WriteString(term)
	}
	return out.String()
}
