package main

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// The kinds of mutant.
const (
	dropConjunct   = "drop a conjunct"
	swapOperands   = "swap operands"
	changeConstant = "change a constant"
)

// mutant replaces some text of a rule file.
type mutant struct {
	kind     string
	at       dsl.Pos
	from, to string
}

func (m mutant) apply(file *dsl.File) string {
	if file != m.at.File {
		return file.Text
	}
	return file.Text[:m.at.Offset] + m.to + file.Text[m.at.Offset+len(m.from):]
}

// mutants lists every mutant of a program, in the order of its text.
func mutants(program *dsl.Program) (all []mutant) {
	for _, part := range program.Parts {
		for _, c := range part.Cases() {
			for _, guard := range c.Guards {
				all = append(all, mutant{dropConjunct, guard.Cond.Pos, guard.Cond.Text, "true"})
			}
			all = append(all, swaps(c.Steps)...)
		}
	}
	for _, file := range program.Files {
		all = append(all, constants(program, file)...)
	}
	slices.SortStableFunc(all, func(a, b mutant) int {
		return cmp.Or(strings.Compare(a.at.File.Path, b.at.File.Path), a.at.Offset-b.at.Offset)
	})
	return all
}

// swaps exchanges neighbouring sources of the lines that steps match or build, and of the actions that they call.
func swaps(steps []dsl.Step) (all []mutant) {
	for _, step := range steps {
		switch s := step.(type) {
		case *dsl.Each:
			all = append(all, swaps(s.Steps)...)
		case *dsl.Do:
			var texts []string
			for _, argument := range s.Args {
				texts = append(texts, argument.Text)
			}
			all = append(all, neighbours(s.Pos, texts)...)
		case *dsl.Pattern:
			for _, line := range s.Lines {
				var texts []string
				for _, o := range line.Operands {
					if !o.IsDef {
						texts = append(texts, o.Text)
					}
				}
				if !line.Commutes || line.Opcodes == nil || !commute(line.Opcodes.Listed()) {
					all = append(all, neighbours(line.Pos, texts)...)
				}
			}
		case *dsl.Build:
			for _, line := range s.Lines {
				var texts []string
				for _, o := range line.Uses {
					texts = append(texts, o.Text)
				}
				if op := line.Pos.File.Target.Opcode(mir.Intern(line.Opcode.Text)); op == nil || !commute([]*targets.Opcode{op}) {
					all = append(all, neighbours(line.Pos, texts)...)
				}
			}
		}
	}
	return all
}

// commute reports whether swapping the sources of these opcodes changes nothing by definition.
func commute(opcodes []*targets.Opcode) bool {
	return len(opcodes) > 0 && !slices.ContainsFunc(opcodes, func(op *targets.Opcode) bool {
		return !op.Is(targets.IsCommutable) || len(op.Operands) != op.NumDefs+2
	})
}

var fieldName = regexp.MustCompile(`^\w+: *`)

// neighbours swaps each two adjacent operands, which stand in order after a position.
func neighbours(from dsl.Pos, operands []string) (all []mutant) {
	text := from.File.Text
	for k := 0; k+1 < len(operands); k++ {
		a, b := fieldName.ReplaceAllString(operands[k], ""), fieldName.ReplaceAllString(operands[k+1], "")
		pair := regexp.MustCompile(regexp.QuoteMeta(a) + `(,\s*(?:\w+: *)?)` + regexp.QuoteMeta(b))
		if found := pair.FindStringSubmatchIndex(text[from.Offset:]); found != nil && a != b {
			rest := text[from.Offset:]
			all = append(all, mutant{swapOperands, dsl.Pos{File: from.File, Offset: from.Offset + found[0]}, rest[found[0]:found[1]], b + rest[found[2]:found[3]] + a})
			from.Offset += found[3]
		}
	}
	return all
}

// lexeme finds comments, strings and names, so as to pass over them, and integers.
var lexeme = regexp.MustCompile(`//.*|"(?:[^"\\\n]|\\.)*"|[A-Za-z_][\w-]*|(-?(?:0x[0-9a-fA-F]+|[0-9]+))`)

// constants adds one to each integer outside the tests.
func constants(program *dsl.Program, file *dsl.File) (all []mutant) {
	for _, found := range lexeme.FindAllStringSubmatchIndex(file.Text, -1) {
		start, end := found[2], found[3]
		if start < 0 || slices.ContainsFunc(program.Tests(), func(t *dsl.Test) bool { return t.Pos.File == file && t.Pos.Offset <= start && start < t.End.Offset }) {
			continue
		}
		if n, err := strconv.ParseInt(file.Text[start:end], 0, 64); err == nil {
			all = append(all, mutant{changeConstant, dsl.Pos{File: file, Offset: start}, file.Text[start:end], strconv.FormatInt(n+1, 10)})
		}
	}
	return all
}

// dependents names the rules that use the declaration at a position, or are it.
func dependents(program *dsl.Program, at dsl.Pos) map[string]bool {
	rules, seen := map[string]bool{}, map[*dsl.Symbol]bool{}
	for work := []dsl.Pos{at}; len(work) > 0; work = work[1:] {
		var symbol *dsl.Symbol
		var rule *dsl.Part
		nearest := -1
		isNearer := func(p dsl.Pos) bool {
			return p.File == work[0].File && p.Offset <= work[0].Offset && p.Offset > nearest
		}
		for _, s := range program.Symbols {
			if isNearer(s.Pos) {
				symbol, nearest = s, s.Pos.Offset
			}
		}
		for _, part := range program.Parts {
			if part.Stage != nil && isNearer(part.Pos) {
				rule, nearest = part, part.Pos.Offset
			}
		}
		if rule != nil {
			rules[rule.Cases()[0].Name] = true
		} else if symbol != nil && !seen[symbol] {
			seen[symbol], work = true, append(work, symbol.Uses...)
		}
	}
	return rules
}
