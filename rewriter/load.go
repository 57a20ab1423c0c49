package rewriter

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unsafe"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/rules"
	"github.com/rewrite/rewrite/targets/mir"
)

// Builtin is the path of the packs that are embedded in the program.
const Builtin = "builtin"

// builtinRoot starts the paths of embedded files, which so are those of the repository.
const builtinRoot = "rules"

// Error is a fault at a position in a rule file or in MIR. Errors from this
// package wrap one or several where they have positions.
type Error = mir.Error

// Rules is a checked set of rule files.
type Rules struct {
	program       *dsl.Program
	hasRegistered bool // there are functions of the user's, which may keep the text that they are shown
}

// Load reads and checks rules. A path is a file, a directory that is searched
// recursively in name order for .rules files, or Builtin.
func Load(paths ...string) (*Rules, error) {
	var l Loader
	for _, path := range paths {
		l.Add(path)
	}
	return l.Load()
}

// Program returns the normal form of the rules, for tools that inspect them.
func (r *Rules) Program() *dsl.Program { return r.program }

// Loader gathers rule files and functions. The zero Loader has neither.
type Loader struct {
	files     []*dsl.File
	seen      map[string]bool
	functions []*dsl.Function
	errs      []error
}

// Add adds the files at a path, as Load takes it. A file that was added before is skipped.
func (l *Loader) Add(path string) {
	if path == Builtin {
		l.addTree(rules.Packs, builtinRoot, true)
	} else if info, err := os.Stat(path); err != nil {
		l.errs = append(l.errs, err)
	} else if !info.IsDir() {
		l.addFile(path, false, func() ([]byte, error) { return os.ReadFile(path) })
	} else if l.addTree(os.DirFS(path), path, false) == 0 {
		l.errs = append(l.errs, fmt.Errorf("%s has no .rules file", path))
	}
}

// AddText adds a rule file that is in memory. Its name gives its phase's, and appears in errors.
func (l *Loader) AddText(name, text string) {
	l.addFile(name, false, func() ([]byte, error) { return []byte(text), nil })
}

func (l *Loader) addTree(tree fs.FS, root string, embedded bool) (found int) {
	err := fs.WalkDir(tree, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		if hidden := strings.HasPrefix(entry.Name(), "."); hidden && entry.IsDir() {
			return fs.SkipDir
		} else if !hidden && !entry.IsDir() && strings.HasSuffix(name, ".rules") {
			found++
			l.addFile(filepath.Join(root, name), embedded, func() ([]byte, error) { return fs.ReadFile(tree, name) })
		}
		return nil
	})
	if err != nil {
		l.errs = append(l.errs, fmt.Errorf("%s: %w", root, err))
	}
	return found
}

// addFile takes over the bytes that read returns.
func (l *Loader) addFile(path string, embedded bool, read func() ([]byte, error)) {
	key := path
	if !embedded {
		key, _ = filepath.Abs(path)
	}
	if l.seen[key] {
		return
	}
	if l.seen == nil {
		l.seen = map[string]bool{}
	}
	l.seen[key] = true
	text, err := read()
	if err != nil {
		l.errs = append(l.errs, err)
	}
	l.files = append(l.files, &dsl.File{Path: path, Text: unsafe.String(unsafe.SliceData(text), len(text)), Embedded: embedded})
}

// Files returns copies of the files that have been added, unchecked, or the errors in reading them.
func (l *Loader) Files() ([]*dsl.File, error) {
	if len(l.errs) > 0 {
		return nil, errors.Join(l.errs...)
	}
	files := make([]*dsl.File, len(l.files))
	for k, file := range l.files {
		files[k] = new(*file)
	}
	return files, nil
}

// Load checks what has been added, and reports all errors together. With errors
// in the rules it also returns as much of them as it could make out, which is
// for inspection only.
func (l *Loader) Load() (*Rules, error) {
	files, err := l.Files()
	if err != nil {
		return nil, err
	}
	// A registered function hides a built-in of its name, also one that a later release adds.
	shipped := slices.DeleteFunc(builtin.Functions(), func(f *dsl.Function) bool {
		return !f.Member && slices.ContainsFunc(l.functions, func(own *dsl.Function) bool { return own.Name == f.Name })
	})
	program, err := dsl.Load(files, append(shipped, l.functions...))
	return &Rules{program, len(l.functions) > 0}, err
}
