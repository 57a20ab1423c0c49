// Package sarif writes the faults of rule files, and what -check finds, as SARIF 2.1.0, for code scanning.
//
// Its tests hold the output to the schema with go-sarif. The command does not
// link that, as its validator would bring an HTTP client into every start-up.
package sarif

import (
	"encoding/json"
	"io"
	"net/url"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rewriter/lint"
)

type (
	report struct {
		Schema  string `json:"$schema"`
		Version string `json:"version"`
		Runs    []run  `json:"runs"`
	}
	run struct {
		Tool struct {
			Driver driver `json:"driver"`
		} `json:"tool"`
		ColumnKind string   `json:"columnKind"`
		Results    []result `json:"results"`
	}
	driver struct {
		Name  string `json:"name"`
		Rules []rule `json:"rules"`
	}
	rule struct {
		ID          lint.Kind `json:"id"`
		Description message   `json:"shortDescription"`
	}
	message struct {
		Text string `json:"text"`
	}
	result struct {
		Rule      lint.Kind  `json:"ruleId"`
		Level     string     `json:"level"`
		Message   message    `json:"message"`
		Locations []location `json:"locations"`
	}
	location struct {
		Physical struct {
			Artifact struct {
				URI string `json:"uri"`
			} `json:"artifactLocation"`
			Region struct {
				Line   int `json:"startLine"`
				Column int `json:"startColumn"`
			} `json:"region"`
		} `json:"physicalLocation"`
	}
)

const invalid lint.Kind = "invalid"

// Write writes one run with the errors and the findings.
func Write(w io.Writer, errors dsl.Errors, findings []lint.Finding) error {
	r := newRun([]rule{
		{invalid, message{"The rule file has a syntax or type error."}},
		{lint.Unused, message{"A name is declared and never used."}},
		{lint.Shadowed, message{"An earlier rule or case takes all that this one matches."}},
		{lint.Cycle, message{"Rules undo each other, so no fixpoint is reached."}},
	})
	for _, e := range errors {
		r.Results = append(r.Results, newResult(invalid, "error", e))
	}
	for _, f := range findings {
		r.Results = append(r.Results, newResult(f.Kind, "warning", f.Pos.Error(f.Message)))
	}
	return r.write(w)
}

func newRun(rules []rule) run {
	r := run{ColumnKind: "unicodeCodePoints", Results: []result{}}
	r.Tool.Driver = driver{"rewrite", rules}
	return r
}

func (r run) write(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(report{"https://json.schemastore.org/sarif-2.1.0.json", "2.1.0", []run{r}})
}

// literal keeps a message's brackets from being read as a link, and its braces as a placeholder.
var literal = strings.NewReplacer(`[`, `\[`, `]`, `\]`, `{`, `{{`, `}`, `}}`)

func newResult(kind lint.Kind, level string, e *rewriter.Error) result {
	uri := url.URL{Path: filepath.ToSlash(filepath.Clean(e.File))}
	if filepath.IsAbs(e.File) {
		uri.Scheme = "file"
	}
	var at location
	at.Physical.Artifact.URI, at.Physical.Region.Line = uri.String(), max(e.Line, 1)
	at.Physical.Region.Column = 1 + utf8.RuneCountInString(e.Source[:min(max(e.Column-1, 0), len(e.Source))])
	return result{kind, level, message{literal.Replace(e.Message)}, []location{at}}
}
