package targets

import (
	"embed"
	"io/fs"
	"iter"
)

//go:embed */semantics*.yaml
var semantics embed.FS

// Semantics yields the name and the text of each shipped file that says what
// t's opcodes compute, the generic ones first. docs/verify.md has the format.
func (t *Target) Semantics() iter.Seq2[string, []byte] {
	return func(yield func(string, []byte) bool) {
		names, _ := fs.Glob(semantics, generic.Name+"/*")
		if t != generic && Lookup(t.Name) == t {
			own, _ := fs.Glob(semantics, t.Name+"/*")
			names = append(names, own...)
		}
		for _, name := range names {
			text, _ := semantics.ReadFile(name) // an embedded file that was just listed
			if !yield("targets/"+name, text) {
				return
			}
		}
	}
}
