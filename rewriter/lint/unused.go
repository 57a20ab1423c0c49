package lint

import (
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
)

// unusedSymbols reports the declarations that nothing but their own cases names.
func (l *linter) unusedSymbols() {
	for _, s := range l.Symbols {
		if l.owns(s.Pos) && !slices.ContainsFunc(s.Uses, func(use dsl.Pos) bool { return !within(s.Definition, use) }) {
			l.report(Unused, s.Pos, "%s %s is never used", s.Keyword, s.Name)
		}
	}
}

// within reports whether pos is in a case of def, which may be nil.
func within(def *dsl.Definition, pos dsl.Pos) bool {
	return def != nil && slices.ContainsFunc(def.Parts, func(part *dsl.Part) bool {
		return part.Pos.File == pos.File && slices.ContainsFunc(part.Cases(), func(c *dsl.Case) bool {
			return c.Pos.Offset <= pos.Offset && pos.Offset <= c.End.Offset
		})
	})
}

// unusedNames reports the parameters and local names that could be left out.
// "%x" and "#k" cannot, as they also say what kind of operand stands there.
func (l *linter) unusedNames(part *dsl.Part) {
	cases := part.Cases()
	for k := range part.Definition.Params {
		if len(cases) > 0 && !part.Definition.Max && !slices.ContainsFunc(cases, func(c *dsl.Case) bool { return len(c.Names[k].Uses) > 0 }) {
			l.report(Unused, cases[0].Names[k].Pos, "parameter %s of %s is never used", cases[0].Names[k].Text, part.Definition.Name)
		}
	}
	for _, c := range cases {
		l.unusedInSteps(c, c.Steps)
	}
}

func (l *linter) unusedInSteps(c *dsl.Case, steps []dsl.Step) {
	check := func(slot int, remedy string) {
		if slot >= len(c.Part.Definition.Params) && c.Names[slot].Text != "" && len(c.Names[slot].Uses) == 0 {
			name, _, _ := strings.Cut(c.Names[slot].Text, ":")
			l.report(Unused, c.Names[slot].Pos, "%s is never used; %s", name, remedy)
		}
	}
	for _, step := range steps {
		switch s := step.(type) {
		case *dsl.Let:
			if !s.Value.Effects {
				check(s.Slot, "remove the let")
			}
		case *dsl.Var:
			check(s.Slot, "remove the var")
		case *dsl.Find:
			check(s.Distance, `remove the "as"`)
		case *dsl.Each:
			l.unusedInSteps(c, s.Steps)
		case *dsl.Pattern:
			for _, line := range s.Lines {
				if line.NumDefs >= 0 || len(line.Operands) > 0 { // otherwise the label is what admits any operands
					check(line.Inst, "remove the label")
				}
				for k, o := range line.Operands {
					// The members of a group share one place in the text.
					if o.Binds && o.Kind == dsl.Operand && (k == 0 || line.Operands[k-1].Text != o.Text) {
						check(o.Slot, "write _")
					}
				}
			}
		}
	}
}
