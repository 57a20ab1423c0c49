package show

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

// Unless all are asked for, only this many misses are shown side by side.
const (
	nearestRules = 5
	nearestCases = 3
)

// Focus narrows an explanation.
type Focus struct {
	Rule string // a rule, action, function or case; "" for any
	All  bool
}

// names reports whether the focus is on the rule or case of that name.
func (f Focus) names(name string) bool {
	return name == f.Rule || slices.Contains(strings.Split(name, "/"), f.Rule)
}

func (f Focus) leadsTo(m *rewriter.Miss) bool {
	return f.names(m.Case.Name) || slices.ContainsFunc(m.Causes, f.leadsTo)
}

// pick returns the misses to show, and the number of others that are worth a look.
func (f Focus) pick(misses []*rewriter.Miss, most int) (shown []*rewriter.Miss, more int) {
	shown = slices.DeleteFunc(slices.Clone(misses), func(m *rewriter.Miss) bool { return f.Rule == "" && m.Foreign || f.Rule != "" && !f.leadsTo(m) })
	if unmatched := slices.IndexFunc(shown, func(m *rewriter.Miss) bool { return !m.Matched }); unmatched > 0 && most == nearestCases {
		most = min(most, unmatched)
	}
	if f.All || len(shown) <= most {
		return shown, 0
	}
	return shown[:most], len(shown) - most
}

// Explanation prints what the rules did with the instruction at a line of a file.
func (p *Printer) Explanation(file string, line int, e *rewriter.Explanation, focus Focus) {
	p.line(0, p.paint(strong, fmt.Sprintf("%s:%d: ", file, line)), p.paint(plain, e.Instruction))
	fired := false
	for _, f := range e.Firings {
		p.line(0)
		p.line(0, p.paint(good, f.Rule+" fired"), elsewhere(f.Line, line), p.paint(plain, through(f.Cases)+": "+strings.Join(f.Reasons, "; ")))
		p.changes(f.Changes)
		fired = fired || focus.Rule == "" || focus.names(f.Rule) || slices.ContainsFunc(f.Cases, focus.names)
	}
	misses := e.Misses
	if len(e.Firings) > 0 && !focus.All && focus.Rule == "" {
		misses = slices.DeleteFunc(slices.Clone(misses), func(m *rewriter.Miss) bool { return !m.Matched || m.Line != line })
	}
	misses, more := focus.pick(misses, nearestRules)
	for _, m := range misses {
		p.line(0)
		at := elsewhere(m.Line, line)
		if len(e.Firings) > 0 || at != "" {
			at += p.paint(plain, " on `"+m.Instruction+"`")
		}
		p.line(0, p.paint(bad, m.Case.Name+" did not fire"), at, ":")
		p.miss(1, "", m, focus)
	}
	p.more(0, more, "rule")
	untried, _ := Focus{focus.Rule, true}.pick(e.Untried, 0)
	if focus.All || focus.Rule != "" || len(e.Firings)+len(misses) == 0 {
		p.untried(untried)
	} else if len(e.Firings) == 0 {
		// A phase may hold many rules for other CPUs, which would bury the misses.
		own := slices.DeleteFunc(slices.Clone(untried), func(m *rewriter.Miss) bool { return m.Case.Part.When != nil && m.Pos == m.Case.Part.When.Pos })
		if p.untried(own); len(own) < len(untried) {
			p.line(0)
			p.line(0, p.paint(faint, fmt.Sprintf("Rules for other CPUs or options: %d; -all lists them", len(untried)-len(own))))
		}
	}
	switch {
	case fired || len(misses)+len(untried) > 0:
	case focus.Rule == "":
		p.line(0, "\nNo rule has a pattern for this opcode.")
	case len(e.Firings) > 0:
		p.line(0, "\n", p.paint(plain, focus.Rule), " was not tried: the above came first.")
	default:
		p.line(0, "\n", p.paint(plain, focus.Rule), " was not tried: no rule of the phases that ran got as far as it.")
	}
}

func elsewhere(at, line int) string {
	if at == line {
		return ""
	}
	return fmt.Sprintf(" at line %d", at)
}

func through(cases []string) string {
	if len(cases) == 0 {
		return ""
	}
	var distinct []string
	for _, c := range cases {
		if !slices.Contains(distinct, c) {
			distinct = append(distinct, c)
		}
	}
	return " (" + strings.Join(distinct, ", ") + ")"
}

func (p *Printer) changes(lines []string) {
	for _, change := range lines {
		p.line(1, p.paint(diffStyle(change), change))
	}
}

func (p *Printer) more(depth, count int, noun string) {
	if count > 1 {
		noun += "s"
	}
	if count > 0 {
		p.line(depth, p.paint(faint, fmt.Sprintf("%d more %s got less far; -all shows every one", count, noun)))
	}
}

// miss prints the step that failed: the comment above it, which says why it is there, and then what went wrong.
// caller names the case whose step led here, if that has no line of its own.
func (p *Printer) miss(depth int, caller string, m *rewriter.Miss, focus Focus) {
	if focus.names(m.Case.Name) {
		focus.Rule = ""
	}
	causes, more := focus.pick(m.Causes, nearestCases)
	comment := commentAbove(m.Pos, m.Case)
	if len(causes) == 1 && comment == "" && !strings.Contains(causes[0].Case.Name, "/") && len(m.Details) == 0 {
		// This step only passes on the failure of a call with one case.
		if strings.Contains(m.Case.Name, "/") {
			caller += m.Case.Name + " > "
		}
		p.miss(depth, caller, causes[0], focus)
		return
	}
	name, reason := "", m.Reason
	if m.Case.Part.Stage == nil {
		name = caller + m.Case.Name + ": "
	}
	if m.Safety != "" {
		reason = "unsafe (" + m.Safety + "): " + reason
	}
	where := p.paint(faint, fmt.Sprintf("  [%v]", m.Pos))
	if comment == "" {
		p.line(depth, p.paint(heading, name), p.paint(plain, reason), where)
	} else {
		p.line(depth, p.paint(heading, name), p.paint(strong, comment), where)
		p.line(depth+1, p.paint(plain, reason))
	}
	for _, detail := range m.Details {
		p.line(depth+1, p.paint(plain, detail))
	}
	for _, cause := range causes {
		p.miss(depth+1, "", cause, focus)
	}
	p.more(depth+1, more, "case")
}

// commentAbove returns the comment above the step that pos is in, also if pos is on a later line of a guard.
func commentAbove(pos dsl.Pos, c *dsl.Case) string {
	for ; pos.Line() > c.Pos.Line() && pos != c.End; pos.Offset-- {
		if comment := pos.Doc(); comment != "" {
			return prose(opening(pos, c) + " " + comment)
		}
		pos.Offset = strings.LastIndexByte(pos.File.Text[:pos.Offset], '\n') + 1
		if !strings.HasSuffix(strings.TrimSpace(pos.File.Text[:pos.Offset]), "&&") {
			break
		}
	}
	return ""
}

// opening returns the start of a sentence that runs on from the comment of the step before pos's line, or "".
func opening(pos dsl.Pos, c *dsl.Case) string {
	for _, step := range slices.Backward(c.Steps) {
		if before := step.Position(); before.Line() < pos.Line() {
			if comment := before.Doc(); strings.HasSuffix(comment, ",") {
				return opening(before, c) + " " + comment
			}
			break
		}
	}
	return ""
}

// untried prints rules that had no chance, once for each reason.
func (p *Printer) untried(misses []*rewriter.Miss) {
	for k := 0; k < len(misses); {
		first, names := misses[k], []string{}
		for ; k < len(misses) && misses[k].Reason == first.Reason; k++ {
			names = append(names, misses[k].Case.Name)
		}
		if len(names) > nearestCases {
			names = append(names[:nearestCases-1], fmt.Sprintf("%d more", len(names)-nearestCases+1))
		}
		p.line(0)
		p.line(0, p.paint(doubt, "Not tried: "+strings.Join(names, ", ")))
		p.line(1, p.paint(plain, first.Reason), p.paint(faint, fmt.Sprintf("  [%v]", first.Pos)))
	}
}
