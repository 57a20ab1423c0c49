// Package lint finds faults in rules that are well typed: names that nothing
// uses, rules that an earlier one always beats, and rules that never converge.
//
// It reports only what it can show, so it may miss a fault but raises no false alarm.
package lint

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

// Kind is a class of finding.
type Kind string

// The kinds.
const (
	Unused   Kind = "unused"
	Shadowed Kind = "shadowed"
	Cycle    Kind = "cycle"
)

// Finding is one fault.
type Finding struct {
	Kind    Kind
	Pos     dsl.Pos
	Message string
	Example string // for a Cycle, the function body that shows it
}

// Check returns the findings in the user's files or, if there are none, in the
// embedded packs, in the order of the text. rules must have loaded without error.
func Check(rules *rewriter.Rules) ([]Finding, error) {
	l := linter{Program: rules.Program()}
	if l.embedded = !slices.ContainsFunc(l.Files, func(f *dsl.File) bool { return !f.Embedded }); l.embedded {
		if err := l.CheckAll(); err != nil {
			return nil, err
		}
	}
	l.unusedSymbols()
	var definitions []*dsl.Definition
	for _, part := range l.Parts {
		if l.owns(part.Pos) {
			l.unusedNames(part)
			if !slices.Contains(definitions, part.Definition) {
				definitions = append(definitions, part.Definition)
			}
		}
	}
	for _, def := range definitions {
		l.shadowed(def)
	}
	err := l.cycles()
	slices.SortStableFunc(l.findings, func(a, b Finding) int {
		return cmp.Or(slices.Index(l.Files, a.Pos.File)-slices.Index(l.Files, b.Pos.File), a.Pos.Offset-b.Pos.Offset)
	})
	return l.findings, err
}

type linter struct {
	*dsl.Program
	embedded bool // those files are the ones to check
	findings []Finding
}

func (l *linter) owns(pos dsl.Pos) bool { return pos.File.Embedded == l.embedded }

func (l *linter) report(kind Kind, pos dsl.Pos, format string, args ...any) {
	l.findings = append(l.findings, Finding{Kind: kind, Pos: pos, Message: fmt.Sprintf(format, args...)})
}
