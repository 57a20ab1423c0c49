package lint

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// shadowed reports each case of def that an earlier one always beats.
func (l *linter) shadowed(def *dsl.Definition) {
	if def.Max {
		return
	}
	var decisive []*dsl.Case
	for _, part := range def.Parts {
		for _, c := range part.Cases() {
			if at := slices.IndexFunc(decisive, func(earlier *dsl.Case) bool { return l.owns(c.Pos) && beats(earlier, c) }); at >= 0 {
				noun := "case"
				if part.Stage != nil {
					noun = "rule"
				}
				l.report(Shadowed, c.Pos, "%s %s is shadowed by %s (%v), which comes first and takes all that it matches", noun, c.Name, decisive[at].Name, decisive[at].Pos)
			}
			if isDecisive(c) {
				decisive = append(decisive, c)
			}
		}
	}
}

// isDecisive reports whether c leaves nothing for later cases once its first
// pattern matches and its guards hold. A rule must take its root away for that.
// A step that may well fail, such as building an opcode that a CPU may lack, makes a later case a fallback.
func isDecisive(c *dsl.Case) bool {
	takesRoot := false
	for _, step := range c.Steps {
		switch s := step.(type) {
		case *dsl.Where, *dsl.Let, *dsl.Yield, *dsl.Note:
		case *dsl.Pattern:
			if s != c.Dispatch {
				return false
			}
		case *dsl.Build:
			if slices.ContainsFunc(s.Lines, func(line *dsl.BuildLine) bool { return !onEveryCPU(c.Pos.File.Target, line) }) {
				return false
			}
			takesRoot = takesRoot || s.Mode == dsl.Replace
		case *dsl.Redirect:
			takesRoot = true
		case *dsl.Erase:
			takesRoot = takesRoot || s.Inst.Tree.Op == term.Name && s.Inst.Tree.Slot == s.Root
		default:
			return false
		}
	}
	return takesRoot || c.Part.Stage == nil
}

// onEveryCPU reports whether a line names an opcode that the target's generic CPU has.
func onEveryCPU(target *targets.Target, line *dsl.BuildLine) bool {
	op, isNamed := line.Opcode.Tree.Ref.(*targets.Opcode)
	cpu, err := target.Subtarget("", "")
	return isNamed && err == nil && cpu.Available(op)
}

// beats reports whether a decisive case succeeds wherever a later one would.
func beats(earlier, later *dsl.Case) bool {
	if when, other := earlier.Part.When, later.Part.When; when != nil && (other == nil || !when.Tree.Equal(other.Tree)) {
		return false
	}
	if later.Unchecked&^earlier.Unchecked != 0 || slices.ContainsFunc(later.Preserves, func(r mir.Reg) bool { return !slices.Contains(earlier.Preserves, r) }) {
		return false // the later one may fire where safety stops the earlier
	}
	parameters := matcher.Renaming{}
	for k := range earlier.Part.Definition.Params {
		parameters[k] = matcher.Image{Slot: k}
	}
	if earlier.Dispatch == nil {
		if later.Subject != dsl.NoSlot && later.Dispatch != nil && later.Dispatch.Lines[0].Commutes {
			delete(parameters, later.Subject) // its guards may see the commuted form
		}
		return implied(earlier, later, parameters)
	}
	cpu, err := later.Pos.File.Target.Subtarget("", "")
	if later.Dispatch == nil || err != nil {
		return false
	}
	for names := range matcher.Covers(cpu, earlier.Dispatch, later.Dispatch, parameters) {
		if implied(earlier, later, names) {
			return true
		}
	}
	return false
}
