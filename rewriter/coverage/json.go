package coverage

import (
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/rewriter"
)

// version changes only when an earlier reader would misread a file.
const version = 1

// document is a coverage file. Its totals are for other programs; Read counts for itself.
type document struct {
	Version int     `json:"version"`
	Totals  *Totals `json:"totals,omitempty"` // absent while cases are left out
	Files   []*file `json:"files"`
}

func (p *Profile) writeJSON(w io.Writer) error {
	d := document{Version: version, Files: append([]*file{}, p.files...)}
	if !slices.ContainsFunc(p.files, func(f *file) bool { return f.Builtin }) {
		d.Totals = new(totals(p.files...))
	}
	encoder := json.NewEncoder(w)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	return encoder.Encode(d)
}

// Read reads what Write wrote in the format "json". It skips fields that it does not know.
func Read(r io.Reader) (*Profile, error) {
	text, err := io.ReadAll(r)
	if err != nil {
		return nil, err
	}
	var d document
	err = json.Unmarshal([]byte(strings.TrimPrefix(string(text), "\uFEFF")), &d)
	switch {
	case d.Version > version:
		return nil, fmt.Errorf("it is a coverage file of version %d, and this program reads version %d", d.Version, version)
	case err != nil:
		return nil, fmt.Errorf("it is no coverage file: %w", err)
	case d.Version < 1 || d.Files == nil:
		return nil, errors.New(`it is no coverage file: it lacks "version" or "files"`)
	}
	return (&Profile{d.Files}).completed()
}

// validate establishes what the reports rely on.
func (f *file) validate() error {
	if digest(f.Text) != f.SHA256 {
		return fmt.Errorf("it is damaged: the text of %q does not have its digest", f.Path)
	}
	lines := 1 + strings.Count(f.Text, "\n")
	for _, e := range f.Cases {
		if e == nil || e.Name == "" {
			return fmt.Errorf("it is damaged: a case of %q has no name", f.Path)
		}
		outside := func(g guard) bool { return g.Line < e.Line || g.Line > e.EndLine }
		if e.Line < 1 || e.EndLine < e.Line || e.EndLine > lines || e.Matched < 0 || e.Fired < 0 || slices.ContainsFunc(e.Guards, outside) {
			return fmt.Errorf("it is damaged: %q in %q has a line or a count that cannot be", e.Name, f.Path)
		}
	}
	return nil
}

// retired has the records, with no counts, of embedded files as earlier releases had them.
// Their coverage files have only the digests.
//
//go:embed retired.json
var retired []byte

// packs lists the embedded packs with no counts, and then the retired files.
var packs = sync.OnceValues(func() (*Profile, error) {
	rules, err := rewriter.Load(rewriter.Builtin)
	if err == nil {
		err = rules.Program().CheckAll()
	}
	if err != nil {
		return nil, err
	}
	var earlier []*file
	err = json.Unmarshal(retired, &earlier)
	return &Profile{append(whole(rules.Program(), new(rewriter.Report), true).files, earlier...)}, err
})

// complete gives the record of an embedded file its text and its untried cases.
func complete(f file) (*file, error) {
	all, err := packs()
	if err != nil {
		return nil, err
	}
	at := slices.IndexFunc(all.files, func(own *file) bool { return own.Path == f.Path && own.SHA256 == f.SHA256 })
	if at < 0 {
		return nil, fmt.Errorf("it was made from other rule text: the built-in %s is that of another release, later than this one or modified", f.Path)
	}
	f.Builtin, f.Text, f.embedded = false, all.files[at].Text, true
	f.Cases = slices.Concat(all.files[at].Cases, f.Cases)
	return &f, nil
}

// completed returns a valid copy of p, with its embedded files complete and its cases in order.
func (p *Profile) completed() (_ *Profile, err error) {
	out := new(Profile)
	for _, f := range p.files {
		if f == nil || f.Path == "" {
			return nil, errors.New("it is damaged: a file has no path")
		}
		if f.Builtin {
			if f, err = complete(*f); err != nil {
				return nil, err
			}
		}
		if err := f.validate(); err != nil {
			return nil, err
		}
		if err := out.Merge(&Profile{[]*file{f}}); err != nil {
			return nil, err
		}
	}
	return out, nil
}
