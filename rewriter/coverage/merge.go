package coverage

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"path"
	"slices"
	"strings"
)

// Merge adds the counts of other to p. It refuses a profile that was made from
// other text of one of p's files, and then leaves p incomplete. Files with the same
// name and text are one, even if the runs stood in different directories.
func (p *Profile) Merge(other *Profile) error {
	for _, f := range other.files {
		at := slices.IndexFunc(p.files, func(own *file) bool { return own.SHA256 == f.SHA256 && path.Base(own.Path) == path.Base(f.Path) })
		if at < 0 {
			if slices.ContainsFunc(p.files, func(own *file) bool { return own.Path == f.Path }) {
				return fmt.Errorf("it was made from other rule text: %s differs from that of an earlier coverage file", f.Path)
			}
			added := *f
			added.Cases = []*entry{}
			at, p.files = len(p.files), append(p.files, &added)
		}
		if err := p.files[at].add(f); err != nil {
			return err
		}
	}
	return nil
}

// add adds the counts of another record of the same text.
func (f *file) add(other *file) error {
	if f.Builtin && !other.Builtin {
		f.Builtin, f.Text = false, other.Text
	}
	for _, e := range other.Cases {
		at, found := slices.BinarySearchFunc(f.Cases, e, compareEntries)
		if !found {
			added := *e
			added.Guards = slices.Clone(e.Guards)
			f.Cases = slices.Insert(f.Cases, at, &added)
			continue
		}
		own := f.Cases[at]
		if len(own.Guards) != len(e.Guards) {
			return fmt.Errorf("it has %d guards for %s, where an earlier coverage file has %d", len(e.Guards), e.Name, len(own.Guards))
		}
		own.Matched, own.Fired = saturatingAdd(own.Matched, e.Matched), saturatingAdd(own.Fired, e.Fired)
		for k, g := range e.Guards {
			own.Guards[k].True, own.Guards[k].False = own.Guards[k].True || g.True, own.Guards[k].False || g.False
		}
	}
	return nil
}

func compareEntries(a, b *entry) int { return cmp.Or(a.Line-b.Line, strings.Compare(a.Name, b.Name)) }

func saturatingAdd(a, b int64) int64 { return a + min(b, math.MaxInt64-a) }

// CheckFresh refuses a profile if one of its rule files is on disk, seen from
// the working directory, with other text. A file that is not there is no error.
func (p *Profile) CheckFresh() error {
	for _, f := range p.files {
		if info, err := os.Stat(f.Path); f.embedded || err != nil || !info.Mode().IsRegular() {
			continue
		}
		if text, err := os.ReadFile(f.Path); err == nil && digest(normalize(string(text))) != f.SHA256 {
			return fmt.Errorf("it was made from other rule text: %s has changed since", f.Path)
		}
	}
	return nil
}
