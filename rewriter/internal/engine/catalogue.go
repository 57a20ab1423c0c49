package engine

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// catalogue has the cases that are for one subtarget, as automata, and counts how far each gets.
type catalogue struct {
	context  *dsl.Context
	config   *Config
	automata []*matcher.Automaton // by Definition.ID
	screens  []*screen            // likewise
	counts   []*Counts            // by Case.ID
	byCase   map[*dsl.Case]*Counts

	checked map[*dsl.Definition]bool
	// err is the fault of a shipped rule. Such a rule is checked when it is first offered, between two attempts.
	err error
}

func (cat *catalogue) automaton(def *dsl.Definition) *matcher.Automaton {
	if def.ID < len(cat.automata) && cat.automata[def.ID] != nil {
		return cat.automata[def.ID]
	}
	return cat.addAutomaton(def)
}

func (cat *catalogue) addAutomaton(def *dsl.Definition) *matcher.Automaton {
	a := cat.newAutomaton(def)
	if cat.config.Guards {
		a.OnDecided = cat.saw
	}
	cat.automata = container.Grown(cat.automata, def.ID+1)
	cat.automata[def.ID] = a
	return a
}

func (cat *catalogue) newAutomaton(def *dsl.Definition) *matcher.Automaton {
	parts := cat.parts(def)
	if def.Keyword != "rule" || cat.config.Lifting < matcher.Decided {
		return matcher.New(cat.context, cat.load(parts), cat.config.Lifting)
	}
	var roots []*dsl.PatternLine
	for _, outline := range cat.screen(def).outlines {
		roots = append(roots, outline.Root)
	}
	return matcher.NewLazy(cat.context, roots, func(order int) *dsl.Case {
		if cases := cat.load(parts[order : order+1]); len(cases) > 0 {
			return cases[0]
		}
		return nil
	}, cat.config.Lifting)
}

// parts returns those of def that are for this subtarget.
func (cat *catalogue) parts(def *dsl.Definition) []*dsl.Part {
	return slices.DeleteFunc(slices.Clone(def.Parts), func(p *dsl.Part) bool { return p.When != nil && !cat.context.Eval(p.When).True() })
}

// load returns the cases of parts that are not disabled, and starts to count them.
func (cat *catalogue) load(parts []*dsl.Part) (cases []*dsl.Case) {
	for _, part := range parts {
		for _, c := range cat.check(part) {
			if cat.config.Disabled == nil || !cat.config.Disabled(c) {
				cases = append(cases, c)
			}
			cat.counts = container.Grown(cat.counts, c.ID+1)
			cat.counts[c.ID] = &Counts{Guards: make([]Outcomes, len(c.Guards))}
			cat.byCase[c] = cat.counts[c.ID]
		}
	}
	return cases
}

// check returns the cases of a part, and checks all that they can call too, so that no attempt has to.
func (cat *catalogue) check(part *dsl.Part) []*dsl.Case {
	cases, err := part.Checked()
	if err != nil {
		cat.err = err
		return nil
	}
	for _, def := range part.Calls() {
		if !cat.checked[def] {
			cat.checked[def] = true
			for _, called := range cat.parts(def) {
				cat.check(called)
			}
		}
	}
	return cases
}

func (cat *catalogue) saw(c *dsl.Case, guard *dsl.Where, holds bool) {
	if seen := &cat.counts[c.ID].Guards[guard.Index]; holds {
		seen.True = true
	} else {
		seen.False = true
	}
}

func (cat *catalogue) screen(rules *dsl.Definition) *screen {
	cat.screens = container.Grown(cat.screens, rules.ID+1)
	if cat.screens[rules.ID] == nil {
		s := &screen{byOpcode: map[mir.Sym][]dsl.Outline{}}
		for _, part := range cat.parts(rules) {
			s.outlines = append(s.outlines, part.Outline())
		}
		cat.screens[rules.ID] = s
	}
	return cat.screens[rules.ID]
}
