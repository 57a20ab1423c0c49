// Package coverage records which rules fired and which guards held, merges
// such records, and writes reports.
//
// A Profile holds the text of the rules that it counts, so a report needs no
// checkout, and counts from two versions of a file are never added up.
package coverage

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
)

// Profile is the coverage of a set of rule files. The zero Profile is empty.
type Profile struct{ files []*file }

// file is one rule file with its counts.
type file struct {
	Path   string `json:"path"`   // relative, with slashes
	SHA256 string `json:"sha256"` // of the text
	// Builtin marks an embedded file that comes without Text, and with only the cases that a run tried.
	Builtin bool     `json:"builtin,omitempty"`
	Cases   []*entry `json:"cases"`
	Text    string   `json:"text,omitempty"` // with LF line ends

	embedded bool // it is no file on disk
}

// entry is a rule, or a case of an action or function.
type entry struct {
	Name    string  `json:"name"`
	Kind    string  `json:"kind"` // rule, action or func
	Line    int     `json:"line"`
	EndLine int     `json:"endLine"`
	Matched int64   `json:"matched"`
	Fired   int64   `json:"fired"`
	Guards  []guard `json:"guards,omitempty"`
}

// guard is one conjunct of a "where".
type guard struct {
	Line  int    `json:"line"`
	Text  string `json:"text"`
	True  bool   `json:"true"`
	False bool   `json:"false"`
}

// New returns the coverage in a report, which needs Options.Guards. It counts
// the user's files or, if there are none, the embedded packs of the targets that ran.
func New(rules *rewriter.Rules, report *rewriter.Report) *Profile {
	program := rules.Program()
	if slices.ContainsFunc(program.Files, func(f *dsl.File) bool { return !f.Embedded }) {
		return whole(program, report, false)
	}
	// Listing the cases that were not tried would mean checking every pack. Read does that.
	tried, ran := map[*dsl.File][]*entry{}, map[*targets.Target]bool{targets.Generic(): true, targets.ForTriple(report.Triple): true}
	for c, counts := range report.Cases {
		tried[c.Pos.File], ran[c.Pos.File.Target] = append(tried[c.Pos.File], newEntry(c, counts)), true
	}
	p := new(Profile)
	for _, source := range program.Files {
		if ran[source.Target] {
			f := newFile(source)
			f.Builtin, f.Text, f.Cases = true, "", append(f.Cases, tried[source]...)
			slices.SortFunc(f.Cases, compareEntries)
			p.files = append(p.files, f)
		}
	}
	return p
}

// whole lists every case of the embedded files, or of the others.
func whole(program *dsl.Program, report *rewriter.Report, embedded bool) *Profile {
	p, files := new(Profile), map[*dsl.File]*file{}
	for _, source := range program.Files {
		if source.Embedded == embedded {
			files[source] = newFile(source)
			p.files = append(p.files, files[source])
		}
	}
	for _, part := range program.Parts {
		if f := files[part.Pos.File]; f != nil {
			for _, c := range part.Cases() {
				f.Cases = append(f.Cases, newEntry(c, report.Cases[c]))
			}
		}
	}
	return p
}

func newFile(source *dsl.File) *file {
	path, text := source.Path, normalize(source.Text)
	if dir, err := os.Getwd(); err == nil && filepath.IsAbs(path) {
		if relative, err := filepath.Rel(dir, path); err == nil {
			path = relative
		}
	}
	return &file{Path: filepath.ToSlash(filepath.Clean(path)), SHA256: digest(text), Cases: []*entry{}, Text: text, embedded: source.Embedded}
}

// normalize makes checkouts of one file equal, and their text fit for JSON.
func normalize(text string) string {
	return strings.ToValidUTF8(strings.ReplaceAll(strings.TrimPrefix(text, "\uFEFF"), "\r\n", "\n"), "\uFFFD")
}

func digest(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

// newEntry takes nil counts for a case that was never tried.
func newEntry(c *dsl.Case, counts *rewriter.Counts) *entry {
	if counts == nil {
		counts = &rewriter.Counts{Guards: make([]rewriter.Outcomes, len(c.Guards))}
	}
	e := &entry{Name: c.Name, Kind: c.Part.Definition.Keyword, Line: c.Pos.Line(), EndLine: c.End.Line(), Matched: counts.Matched, Fired: counts.Fired}
	for k, where := range c.Guards {
		text := strings.Join(strings.Fields(where.Cond.Text), " ")
		e.Guards = append(e.Guards, guard{where.Pos.Line(), text, counts.Guards[k].True, counts.Guards[k].False})
	}
	return e
}

// Totals counts what a profile covers.
type Totals struct {
	Cases    int `json:"cases"` // rules, and cases of actions and functions
	Fired    int `json:"fired"`
	Guards   int `json:"guards"` // conjuncts
	BothWays int `json:"bothWays"`
}

// Percent returns the share of rules and cases that fired. It is 100 if there are none.
func (t Totals) Percent() float64 { return 100 * rate(t.Fired, t.Cases) }

func rate(part, all int) float64 {
	if all == 0 {
		return 1
	}
	return float64(part) / float64(all)
}

// Totals sums over all files.
func (p *Profile) Totals() Totals {
	// Only Read can meet a profile that cannot be completed, and it returns none.
	if complete, err := p.completed(); err == nil {
		p = complete
	}
	return totals(p.files...)
}

func totals(files ...*file) (t Totals) {
	for _, f := range files {
		for _, e := range f.Cases {
			t.Cases, t.Fired = t.Cases+1, t.Fired+count(e.Fired > 0)
			for _, g := range e.Guards {
				t.Guards, t.BothWays = t.Guards+1, t.BothWays+count(g.True && g.False)
			}
		}
	}
	return t
}

func count(b bool) int {
	if b {
		return 1
	}
	return 0
}
