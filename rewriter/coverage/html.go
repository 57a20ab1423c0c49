package coverage

import (
	_ "embed"
	"fmt"
	"html/template"
	"io"
	"strings"
)

//go:embed page.html
var pageTemplate string

type page struct {
	Summary string
	Files   []pageFile
}

type pageFile struct {
	Path, Fired, Guards string
	Totals              Totals
	Missed              []*entry
	Lines               []pageLine
}

type pageLine struct {
	Number         int
	Text           string
	Class          string // fired, missed or partial, within a case; else comment or ""
	Matched, Fired string // on a case's first line
	Notes          []string
}

func (p *Profile) writeHTML(w io.Writer) error {
	t, err := template.New("page").Parse(pageTemplate)
	if err != nil {
		return err
	}
	data := page{Summary: totals(p.files...).sentence()}
	for _, f := range p.counted() {
		data.Files = append(data.Files, annotate(f))
	}
	return t.Execute(w, data)
}

func annotate(f *file) pageFile {
	t := totals(f)
	out := pageFile{Path: f.Path, Fired: share(t.Fired, t.Cases), Guards: share(t.BothWays, t.Guards), Totals: t}
	for k, text := range strings.Split(f.Text, "\n") {
		out.Lines = append(out.Lines, pageLine{Number: k + 1, Text: text})
		if strings.HasPrefix(strings.TrimSpace(text), "//") {
			out.Lines[k].Class = "comment"
		}
	}
	for _, e := range f.Cases {
		first, class := &out.Lines[e.Line-1], "fired"
		first.Matched, first.Fired = fmt.Sprint(e.Matched), fmt.Sprint(e.Fired)
		if e.Fired == 0 {
			class, first.Notes, out.Missed = "missed", append(first.Notes, e.problem()), append(out.Missed, e)
		}
		for k := e.Line - 1; k < e.EndLine; k++ {
			out.Lines[k].Class = class
		}
		for _, g := range e.Guards {
			if l := &out.Lines[g.Line-1]; g.problem() != "" && (e.Fired > 0 || g.False) {
				if l.Notes = append(l.Notes, g.Text+": "+g.problem()); e.Fired > 0 {
					l.Class = "partial"
				}
			}
		}
	}
	return out
}
