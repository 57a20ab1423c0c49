package dsl

import (
	"errors"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets/mir"
)

// predicates are what the two kinds of comparison operand can name.
var predicates = map[string]string{
	"intpred":   "eq ne sgt sge slt sle ugt uge ult ule",
	"floatpred": "false oeq ogt oge olt ole one ord uno ueq ugt uge ult ule une true",
}

func (c *caseChecker) literal(o *syntax.Operand) *mir.Operand {
	text, pos := c.text(o.Span), c.at(o.Start)
	literal, err := mir.ParseOperand(inDecimal(text))
	kind, name, _ := strings.Cut(strings.TrimSuffix(literal.Text, ")"), "(")
	switch known := strings.Fields(predicates[kind]); {
	case err != nil:
		c.errorf(pos, "%s", c.adviseOnLiteral(text, err))
	case literal.Kind == mir.Register:
		c.physical(syntax.Name{Text: text, Offset: o.Start})
	case literal.Kind == mir.SubRegIndex:
		c.subRegister(syntax.Name{Text: literal.Sub.String(), Offset: o.Start})
	case len(known) > 0 && !slices.Contains(known, name):
		c.errorf(pos, "%s", spell.Unknown("predicate", name, slices.Values(known)))
	}
	return &literal
}

// inDecimal respells a hexadecimal integer, plain or typed, as MIR wants it. Other text stays.
func inDecimal(text string) string {
	start := strings.LastIndexByte(text, ' ') + 1
	typeName, number := text[:start], text[start:]
	if !strings.HasPrefix(strings.TrimPrefix(number, "-"), "0x") || typeName != "" && !isIntegerType(typeName) {
		return text
	}
	if n, ok := new(big.Int).SetString(number, 0); ok {
		return typeName + n.String()
	}
	return text
}

func isIntegerType(word string) bool {
	width, typed := strings.CutPrefix(strings.TrimSpace(word), "i")
	_, err := strconv.ParseUint(width, 10, 32)
	return typed && err == nil
}

// adviseOnLiteral says what to write in place of text, which is no MIR operand.
func (c *caseChecker) adviseOnLiteral(text string, err error) string {
	typeName, rest, _ := strings.Cut(text, " ")
	if _, bound := c.visible[text]; bound {
		return "write %" + text + " for a register, #" + text + " for an integer or ?" + text + " for any operand"
	} else if isIntegerType(typeName) && strings.HasPrefix(rest, "#") {
		return "write " + rest + " without " + typeName + ": it has the width of the result, whose type can be given as in %d:_(s" + typeName[1:] + ")"
	} else if _, notFloat := strconv.ParseFloat(text, 64); notFloat == nil && strings.Contains(text, ".") {
		return "write #(" + text + ") for a float in the operand's format"
	} else if positioned, ok := errors.AsType[*mir.Error](err); ok {
		return positioned.Message
	}
	return err.Error()
}
