package inlineasm

import (
	"encoding/hex"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/mir"
)

// Unquote returns the text of a name or string as LLVM prints it.
func Unquote(name string) string {
	if len(name) < 2 || name[0] != '"' {
		return name
	}
	return regexp.MustCompile(`\\(\\|[[:xdigit:]]{2})`).ReplaceAllStringFunc(strings.TrimSuffix(name[1:], `"`), func(escape string) string {
		if code, err := hex.DecodeString(escape[1:]); err == nil {
			return string(code)
		}
		return `\`
	})
}

// groups returns the first operand of each of a statement's outputs and inputs. An integer before each says how many it has.
func groups(i *mir.Instr) (firsts []*mir.Operand) {
	const firstGroup, countShift, countMask = 2, 3, 0x1fff
	for k := firstGroup; k+1 < len(i.Ops) && i.Ops[k].IsInt(); k += 1 + int(i.Ops[k].Imm>>countShift&countMask) {
		firsts = append(firsts, &i.Ops[k+1])
	}
	return firsts
}

// fillIn returns a statement's text as LLVM gives it to the assembler, or else why it cannot.
func (f *function) fillIn(i *mir.Instr) (text, problem string) {
	if len(i.Ops) == 0 {
		return "", ""
	}
	template, operands := Unquote(strings.TrimPrefix(i.Ops[0].Text, "&")), groups(i)
	if !strings.Contains(template, "$") {
		return template, ""
	}
	// Of the alternatives between $( and $), the first is for the usual syntax.
	template = regexp.MustCompile(`(?s)\$\$|\$\((.*?)(?:\$\|.*?)?\$\)`).ReplaceAllStringFunc(template, func(choice string) string {
		first, _, _ := strings.Cut(strings.TrimSuffix(strings.TrimPrefix(choice, "$("), "$)"), "$|")
		return first
	})
	text = regexp.MustCompile(`\$(\$|\d+|\{\d*(:\w+)?\})`).ReplaceAllStringFunc(template, func(field string) string {
		number, modifier, _ := strings.Cut(strings.Trim(field[1:], "{}"), ":")
		k, err := strconv.Atoi(number)
		switch {
		case number == "$":
			return "$"
		case modifier == "uid":
			return fmt.Sprintf("%d%06d", f.Function.Line, i.ID)
		case modifier == "comment":
			return ";"
		case modifier == "private":
			return ".L"
		case err == nil && k < len(operands):
			if spelt := f.spell(operands[k], modifier); spelt != "" {
				return spelt
			}
		}
		problem = "its operand " + field + " cannot be spelt"
		return field
	})
	if isBlank(text) {
		return text, ""
	}
	return text, problem
}

func (f *function) spell(o *mir.Operand, modifier string) string {
	switch {
	case o.Reg.IsPhysical():
		return facts.Spell(o.Reg.Name().String())
	case o.IsInt() && modifier == "n":
		return strconv.FormatInt(-o.Imm, 10)
	case o.IsInt():
		return strconv.FormatInt(o.Imm, 10)
	}
	// The name of a symbol matters to no hazard, and one that is not defined lies elsewhere.
	if strings.ContainsAny(f.OperandString(o), "@&") {
		return "symbol"
	}
	return ""
}
