package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/targets/mir"
)

// screen tells from the outlines of a stage's rules whether a function is worth parsing, and the rules worth loading.
type screen struct {
	outlines []dsl.Outline
	byOpcode map[mir.Sym][]dsl.Outline
}

// mayMatch is false if no rule of the stage can match in the function. An
// opcode that the target does not know counts as a match, so that it is reported.
func (m *Machine) mayMatch(stage *dsl.Stage) bool {
	if m.config.Lifting < matcher.Decided || m.config.ExplainLine != 0 {
		return true
	}
	s, possible := m.runner.screen(&stage.Rules), m.hasClasses
	if !slices.ContainsFunc(s.outlines, possible) {
		return false
	}
	admitted := func(op mir.Sym) bool {
		outlines, known := s.byOpcode[op]
		if !known {
			outlines = slices.DeleteFunc(slices.Clone(s.outlines), func(o dsl.Outline) bool { return !matcher.Admits(&m.Context, o.Root, op) })
			s.byOpcode[op] = slices.Clone(outlines)
		}
		return op == 0 || m.unknown(op) || slices.ContainsFunc(outlines, possible)
	}
	seen := &m.Opcodes
	if m.parsed {
		return slices.ContainsFunc(seen.List, admitted)
	}
	seen.Clear()
	for op := range m.Fn.Opcodes() {
		if seen.Add(op) && admitted(op) {
			return true
		}
	}
	return false
}

// hasClasses reports whether the function may have all the classes of an outline.
func (m *Machine) hasClasses(o dsl.Outline) bool {
	return !slices.ContainsFunc(o.Classes, func(class string) bool { return !m.mayHaveClass(class) })
}

// mayHaveClass goes by the function's text until a rule has changed it.
func (m *Machine) mayHaveClass(class string) bool {
	if known, asked := m.mentions[class]; asked {
		return known
	} else if m.mentions == nil {
		m.mentions = map[string]bool{}
	}
	if sym := mir.Intern(class); m.Fn.Changed() {
		m.mentions[class] = slices.ContainsFunc(m.Fn.VRegs, func(v mir.VReg) bool { return v.Class == sym })
	} else {
		m.mentions[class] = m.Fn.Mentions(class)
	}
	return m.mentions[class]
}
