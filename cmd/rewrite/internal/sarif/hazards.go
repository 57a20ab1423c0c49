package sarif

import (
	"io"
	"slices"

	"github.com/rewrite/rewrite/internal/assembly"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rewriter/lint"
)

// WriteFindings writes one run with what -check has found. One in an object stands at its source line, if that is known.
func WriteFindings(w io.Writer, findings []assembly.Finding) error {
	r := newRun([]rule{})
	for _, f := range findings {
		kind, level, description := lint.Kind(f.Rule), "error", "The rule "+f.Rule+" would change this code."
		if f.IsDoubt {
			level, description = "warning", "The code cannot be judged exactly, and is taken at its worst."
		}
		if !slices.ContainsFunc(r.Tool.Driver.Rules, func(known rule) bool { return known.ID == kind }) {
			r.Tool.Driver.Rules = append(r.Tool.Driver.Rules, rule{kind, message{description}})
		}
		at := &rewriter.Error{File: f.File, Line: f.Line, Message: f.Text()}
		if f.Symbol != "" {
			at.Message = f.Place.String() + ": " + at.Message
		}
		if f.SourceLine > 0 {
			at.File, at.Line = f.Source, f.SourceLine
		}
		result := newResult(kind, level, at)
		result.Locations[0].Physical.Region.Column = max(f.Column, 1)
		r.Results = append(r.Results, result)
	}
	return r.write(w)
}
