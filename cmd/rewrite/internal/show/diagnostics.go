package show

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/fatih/color"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rewriter/lint"
)

// Error prints an error, or each of several, with its line and a caret where it has a position.
func (p *Printer) Error(err error) {
	if several, ok := err.(interface{ Unwrap() []error }); ok {
		for _, one := range several.Unwrap() {
			p.Error(one)
		}
	} else if positioned, ok := errors.AsType[*rewriter.Error](err); ok {
		p.at(bad, "error", positioned)
	} else {
		p.line(0, "rewrite: ", p.paint(bad, "error:"), " ", p.lines(err.Error()))
	}
}

// Warning prints a warning as Error does an error.
func (p *Printer) Warning(warning *rewriter.Error) { p.at(doubt, "warning", warning) }

// lines makes text of several lines safe to print.
func (p *Printer) lines(text string) string {
	lines := strings.Split(text, "\n")
	for k, line := range lines {
		lines[k] = Printable(line)
	}
	return strings.Join(lines, "\n")
}

// shownBytes bounds what is shown of a line on each side of the caret.
const shownBytes = 200

func (p *Printer) at(style color.Attribute, severity string, e *rewriter.Error) {
	p.line(0, p.paint(strong, fmt.Sprintf("%s:%d:%d:", e.File, e.Line, e.Column)), " ", p.paint(style, severity+":"), " ", p.lines(e.Message))
	if e.Source == "" {
		return
	}
	at := min(max(0, e.Column-1), len(e.Source))
	before, after := Printable(e.Source[max(0, at-shownBytes):at]), Printable(e.Source[at:min(len(e.Source), at+shownBytes)])
	indent := strings.Map(func(c rune) rune {
		if c == '\t' {
			return c
		}
		return ' '
	}, before)
	p.line(0, before, after)
	p.line(0, indent, p.paint(good, "^"))
}

// Findings prints those of rewrite check.
func (p *Printer) Findings(findings []lint.Finding) {
	for _, f := range findings {
		p.Warning(f.Pos.Error(f.Message))
		if f.Example != "" {
			p.line(1, "for example on")
			p.line(0, p.lines(f.Example))
		}
	}
}

// Firing prints a firing with its before and after.
func (p *Printer) Firing(f rewriter.Firing) {
	names := strings.Join(append([]string{f.Rule}, f.Cases...), ", ")
	p.line(0, p.paint(strong, fmt.Sprintf("%s:%d:", f.File, f.Line)), " ", p.paint(heading, names), ": ", Printable(strings.Join(f.Reasons, "; ")))
	p.changes(f.Changes)
}

// Stats lists the rules and the cases of actions and "max" functions that fired.
func (p *Printer) Stats(report *rewriter.Report) {
	p.line(0, fmt.Sprintf("%d of %d functions changed", report.Changed, report.Functions))
	for _, c := range slices.SortedFunc(maps.Keys(report.Cases), func(a, b *dsl.Case) int { return strings.Compare(a.Name, b.Name) }) {
		fired := report.Cases[c].Fired - report.Cases[c].FactsOnly
		if def := c.Part.Definition; fired > 0 && (def.Keyword != "func" || def.Max) {
			p.line(0, fmt.Sprintf("%8d %s", fired, c.Name))
		}
	}
}

// Test prints the outcome of a test, which is a word such as FAIL, and its failures.
func (p *Printer) Test(t *dsl.Test, outcome string, failures []string) {
	style := good
	if len(failures) > 0 {
		style = bad
	}
	p.line(0, p.paint(strong, t.Pos.String()+":"), " ", p.paint(style, outcome), fmt.Sprintf(" %q", t.Name))
	for line := range strings.Lines(strings.Join(failures, "\n")) {
		p.line(1, p.paint(diffStyle(line), strings.TrimRight(line, "\r\n")))
	}
}

// Diff writes a unified diff to w, which leads to p's stream. Only for a terminal is it more than a copy.
func (p *Printer) Diff(w io.Writer, diff string) error {
	if IsTerminal(p.w) {
		var text strings.Builder
		for line := range strings.Lines(diff) {
			text.WriteString(p.paint(diffStyle(line), strings.TrimRight(line, "\r\n")) + "\n")
		}
		diff = text.String()
	}
	_, err := io.WriteString(w, diff)
	return err
}
