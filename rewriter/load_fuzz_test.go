package rewriter_test

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rules"
)

// loadSeeds are the examples of the language reference, and the shipped declarations one at a time.
func loadSeeds(f *testing.F) (seeds []string) {
	page, err := os.ReadFile("../docs/language.md")
	if err != nil {
		f.Fatal(err)
	}
	for _, example := range regexp.MustCompile("(?s)```rules\n(.*?)```").FindAllSubmatch(page, -1) {
		seeds = append(seeds, string(example[1]))
	}
	declaration, target := regexp.MustCompile(`(?ms)^(rule|action) .*?^}`), regexp.MustCompile(`(?m)^target .*\n`)
	err = fs.WalkDir(rules.Packs, ".", func(path string, _ fs.DirEntry, err error) error {
		if err == nil && strings.HasSuffix(path, ".rules") {
			text, _ := fs.ReadFile(rules.Packs, path)
			seeds = append(seeds, string(target.Find(text))+string(declaration.Find(text)))
		}
		return err
	})
	if err != nil {
		f.Fatal(err)
	}
	return seeds
}

// FuzzLoad holds that any text loads or gets errors that point into it.
func FuzzLoad(f *testing.F) {
	for _, seed := range loadSeeds(f) {
		f.Add(seed)
	}
	describedTarget := regexp.MustCompile(`target(\s|//.*)*["'\x60]`)
	f.Fuzz(func(t *testing.T, text string) {
		if describedTarget.MatchString(text) {
			t.Skip("it would read a file")
		}
		var loader rewriter.Loader
		loader.AddText("fuzz.rules", text)
		_, err := loader.Load()
		if err == nil {
			if _, err := dsl.Format("fuzz.rules", text); err != nil {
				t.Fatalf("it loads, but cannot be formatted: %v", err)
			}
			return
		}
		faults, ok := errors.AsType[dsl.Errors](err)
		if !ok {
			t.Fatalf("an error has no position: %v", err)
		}
		lines := strings.Split(text, "\n")
		for _, e := range faults {
			if e.File != "fuzz.rules" || e.Message == "" || e.Line < 1 || e.Line > len(lines) || e.Column < 1 || e.Column > len(lines[e.Line-1])+1 {
				t.Fatalf("an error points outside the text: %v", e)
			}
		}
	})
}
