// Package mirdiff makes the unified diff of a MIR file and its rewritten form.
//
// Rewriting keeps a file's documents and their order, so each is compared with
// its own counterpart, and the work grows with what changed.
package mirdiff

import (
	"strings"

	"github.com/aymanbagabas/go-udiff"
)

const documentStart = "\n---"

// Unified returns the diff, which is empty if nothing differs.
func Unified(name, before, after string) (string, error) {
	old, rewritten := documents(before), documents(after)
	if len(old) != len(rewritten) {
		old, rewritten = []string{before}, []string{after}
	}
	var edits []udiff.Edit
	offset := 0
	for k, document := range old {
		if document != rewritten[k] {
			for _, e := range udiff.Lines(document, rewritten[k]) {
				edits = append(edits, udiff.Edit{Start: offset + e.Start, End: offset + e.End, New: e.New})
			}
		}
		offset += len(document)
	}
	return udiff.ToUnified(name, name, before, edits, udiff.DefaultContextLines)
}

// documents cuts text at the start of each line that opens one.
func documents(text string) (parts []string) {
	for {
		at := strings.Index(text, documentStart)
		if at < 0 {
			return append(parts, text)
		}
		parts, text = append(parts, text[:at+1]), text[at+1:]
	}
}
