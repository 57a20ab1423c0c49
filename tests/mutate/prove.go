package main

import (
	"maps"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

// load gives a mutant's rules, with or without their tests.
func load(original *dsl.Program, m mutant, withTests bool) (*rewriter.Rules, error) {
	var loader rewriter.Loader
	for _, file := range original.Files {
		text := m.apply(file)
		for _, t := range slices.Backward(original.Tests()) {
			if shift := 0; t.Pos.File == file && !withTests {
				if file == m.at.File && t.Pos.Offset > m.at.Offset {
					shift = len(m.to) - len(m.from)
				}
				text = text[:t.Pos.Offset+shift] + text[t.End.Offset+1+shift:]
			}
		}
		loader.AddText(file.Path, text)
	}
	return loader.Load()
}

// tryProving gives a mutant with no tests to the prover. The tester then looks hard at one that is proved,
// also with no tests, as those may hold MIR that is not valid, of which a proof says nothing.
// A mutant that can never fire is decided too, as it does no harm.
func tryProving(original *dsl.Program, m mutant, tester, prover *rewriter.Verifier, effort float64) (fate, error) {
	rules, err := load(original, m, false)
	if err != nil {
		return refused, nil
	}
	affected, result := slices.Sorted(maps.Keys(dependents(original, m.at))), proved
	verify := func(rules *rewriter.Rules, v *rewriter.Verifier, effort float64, names ...string) ([]rewriter.RuleVerdict, error) {
		return rules.Verify(v, rewriter.VerifyOptions{Effort: effort, Select: func(rule *dsl.Case) bool { return slices.Contains(names, rule.Name) }})
	}
	isRefuted := func(v rewriter.RuleVerdict) bool { return v.Verdict == rewriter.Refuted }
	isOpen := func(v rewriter.RuleVerdict) bool {
		return v.Verdict != rewriter.Proved && v.Verdict != rewriter.Refuted && v.Unproved != rewriter.Unmeetable
	}
	for _, name := range affected {
		verdicts, err := verify(rules, prover, quick, name)
		if slices.ContainsFunc(verdicts, isOpen) {
			verdicts, err = verify(rules, prover, 1, name)
		}
		if err != nil || slices.ContainsFunc(verdicts, isRefuted) {
			return refuted, err
		} else if slices.ContainsFunc(verdicts, isOpen) {
			result = survived
		}
	}
	if result == survived {
		return survived, nil
	}
	verdicts, err := verify(rules, tester, effort, affected...)
	if slices.ContainsFunc(verdicts, isRefuted) {
		return unsound, err
	}
	return proved, err
}

// quick is the effort of a first try, which decides most mutants.
const quick = 0.05
