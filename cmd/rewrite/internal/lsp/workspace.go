package lsp

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

// document is a file that the editor has open.
type document struct {
	path    string // absolute; the URI itself if it names no file
	text    string
	version int32
}

// workspace holds the open documents, and what has been loaded since the last change.
type workspace struct {
	rules  []string
	open   map[uri.URI]document
	loaded []*loaded
}

// loaded is a set of files that has been checked.
type loaded struct {
	program *dsl.Program
	errors  dsl.Errors
	unread  error // of the paths given for rules
}

// view is a document in its program.
type view struct {
	*loaded
	file *dsl.File
}

func newWorkspace(rules []string) *workspace {
	return &workspace{rules: rules, open: map[uri.URI]document{}}
}

func (w *workspace) set(address uri.URI, version int32, text string) {
	path := address.String()
	if address.IsFile() {
		path = filepath.Clean(address.FsPath())
	}
	w.open[address] = document{path, text, version}
	w.forget()
}

func (w *workspace) close(address uri.URI) {
	delete(w.open, address)
	w.forget()
}

func (w *workspace) forget() { w.loaded = nil }

// view returns nil for a document that is not open.
func (w *workspace) view(address uri.URI) *view {
	d, ok := w.open[address]
	if !ok {
		return nil
	}
	for k := 0; ; k++ {
		if k == len(w.loaded) {
			w.loaded = append(w.loaded, w.load(d))
		}
		files := w.loaded[k].program.Files
		if at := slices.IndexFunc(files, func(f *dsl.File) bool { return f.Path == d.path }); at >= 0 {
			return &view{w.loaded[k], files[at]}
		}
	}
}

// load checks a document with the files that it would run with.
func (w *workspace) load(d document) *loaded {
	var loader rewriter.Loader
	result := new(loaded)
	paths := w.rules
	if len(paths) == 0 {
		paths = append([]string{rewriter.Builtin}, w.siblings(d.path)...)
	}
	for _, path := range paths {
		if path == rewriter.Builtin {
			loader.Add(path)
			continue
		}
		path, _ = filepath.Abs(path)
		if open, ok := w.opened(path); ok {
			loader.AddText(path, open.text)
			continue
		}
		var reader rewriter.Loader
		reader.Add(path)
		files, err := reader.Files()
		result.unread = errors.Join(result.unread, err)
		for _, file := range files {
			if open, ok := w.opened(file.Path); ok {
				file.Text = open.text
			}
			loader.AddText(file.Path, file.Text)
		}
	}
	loader.AddText(d.path, d.text)
	rules, err := loader.Load()
	result.program = rules.Program()
	result.errors, _ = errors.AsType[dsl.Errors](err)
	return result
}

func (w *workspace) opened(path string) (document, bool) {
	for _, d := range w.open {
		if d.path == path {
			return d, true
		}
	}
	return document{}, false
}

// siblings lists the rule files of a file's directory, saved or not, in name order.
func (w *workspace) siblings(path string) (paths []string) {
	if !filepath.IsAbs(path) {
		return nil
	}
	dir := filepath.Dir(path)
	entries, _ := os.ReadDir(dir) // a new file's directory may not exist yet
	for _, entry := range entries {
		if !entry.IsDir() && !strings.HasPrefix(entry.Name(), ".") {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	for _, d := range w.open {
		if filepath.Dir(d.path) == dir {
			paths = append(paths, d.path)
		}
	}
	slices.Sort(paths)
	return slices.DeleteFunc(paths, func(path string) bool { return !strings.HasSuffix(path, ".rules") })
}

// address returns where an editor finds a file. An embedded one is copied to the user's cache, read-only.
func (w *workspace) address(file *dsl.File) (uri.URI, error) {
	if !file.Embedded {
		for address, d := range w.open {
			if d.path == file.Path {
				return address, nil
			}
		}
		return uri.File(file.Path), nil
	}
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(cache, "rewrite", fmt.Sprintf("%.6x", sha256.Sum256([]byte(file.Text))), file.Path)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return "", err
	}
	return uri.File(path), renameio.WriteFile(path, []byte(file.Text), 0o444)
}

func (v *view) diagnostics() []protocol.Diagnostic {
	found := []protocol.Diagnostic{}
	add := func(offset int, message string) {
		found = append(found, protocol.Diagnostic{
			Range: wordRange(v.file.Text, offset), Severity: protocol.DiagnosticSeverityError,
			Source: protocol.NewOptional("rewrite"), Message: protocol.String(message),
		})
	}
	if v.unread != nil {
		add(0, v.unread.Error())
	}
	for _, e := range v.errors {
		if e.File == v.file.Path {
			add(lineStart(v.file.Text, e.Line-1)+e.Column-1, e.Message)
		} else if !strings.HasSuffix(e.File, ".rules") && strings.Contains(v.file.Text, filepath.Base(e.File)) {
			add(strings.Index(v.file.Text, filepath.Base(e.File)), e.Error()) // in the description of its target
		}
	}
	return found
}
