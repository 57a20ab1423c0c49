// Package layout_test holds the engine to its layering.
package layout_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// sources calls visit for each Go file below a top-level folder, tests aside.
func sources(t *testing.T, folder string, visit func(path string, file *ast.File)) {
	err := filepath.WalkDir(filepath.Join("../..", folder), func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err == nil {
			visit(strings.TrimPrefix(filepath.ToSlash(path), "../../"), file)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

// layers are the folders, each of which may import only those before it. A package belongs to the longest that holds it.
var layers = []string{
	"targets/mir", "targets", "rules", "dsl/spell", "internal/term", "dsl", "matcher",
	"internal/formula", "internal/semantics", "internal/program", "internal/execute", "internal/instance",
	"internal/smt", "internal/symbolic", "internal/prove", "internal/shape", "internal/window", "internal/verify",
	"rewriter", "internal/plugin", "internal/mc", "internal/codeobject", "internal/lift", "internal/assembly", "internal/inlineasm",
	"internal/clang", "internal/pipeline", "rewriter/compile", "cmd",
}

// layerOf returns the index of a package's layer, or -1.
func layerOf(folder string) int {
	for ; folder != "."; folder = path.Dir(folder) {
		if level := slices.Index(layers, folder); level >= 0 {
			return level
		}
	}
	return -1
}

func TestImportsPointOneWay(t *testing.T) {
	for _, top := range []string{"targets", "dsl", "matcher", "internal", "rewriter", "cmd"} {
		sources(t, top, func(name string, file *ast.File) {
			level := layerOf(path.Dir(name))
			if level < 0 {
				t.Errorf("%s is in no layer", name)
			}
			for _, spec := range file.Imports {
				own, ok := strings.CutPrefix(strings.Trim(spec.Path.Value, `"`), "github.com/rewrite/rewrite/")
				if ok && layerOf(own) > level {
					t.Errorf("%s imports %s", name, own)
				}
			}
		})
	}
}

// The words that could be a target's: a register with its sigil, or a name with a capital, digit or underscore inside.
var candidate = regexp.MustCompile(`\$[a-z]\w*|\b[A-Za-z]+[A-Z0-9_]\w{2,}`)

func TestTheEngineNamesNothingOfATarget(t *testing.T) {
	owner := func(word string) string {
		sym := mir.Intern(strings.TrimPrefix(word, "$"))
		for _, name := range targets.Names() {
			target := targets.Lookup(name)
			if target.Opcode(sym) != nil && targets.Generic().Opcode(sym) == nil || target.Class(sym) != nil || word[0] == '$' && target.Register(mir.Physical(sym)) != nil {
				return name
			}
		}
		return ""
	}
	for _, word := range []string{"S_NOP", "$exec", "vgpr_32", "OpTypeInt"} {
		if candidate.FindString(word) != word || owner(word) == "" {
			t.Errorf("the test would overlook %s", word)
		}
	}
	for _, folder := range []string{"dsl", "matcher", "internal", "rewriter"} {
		sources(t, folder, func(path string, file *ast.File) {
			for node := range ast.Preorder(file) {
				if literal, ok := node.(*ast.BasicLit); ok {
					for _, word := range candidate.FindAllString(literal.Value, -1) {
						if target := owner(word); target != "" {
							t.Errorf("%s names %s of %s", path, word, target)
						}
					}
				}
			}
		})
	}
}
