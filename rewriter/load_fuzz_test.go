package rewriter_test

import (
	"errors"
	"io/fs"
	"math/rand/v2"
	"os"
	"regexp"
	"runtime/debug"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rules"
)

// loadSeeds are the examples of the language reference, and the shipped declarations one at a time.
func loadSeeds(f testing.TB) (seeds []string) {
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
	f.Add("target generic\nrule r { match i: _ where true && && true }")
	f.Fuzz(checkLoad)
}

// TestLoadMutants edits whole tokens, which gets past the grammar far more often than editing bytes does.
func TestLoadMutants(t *testing.T) {
	token, comment := regexp.MustCompile(`\s*([\w$]+|"[^"]*"|[=!<>]=|&&|\|\||\?\?|\.+|\S)`), regexp.MustCompile(`(?ms)//[^\n]*|^test .*?^}`)
	var seeds [][]string
	for _, seed := range loadSeeds(t) {
		seeds = append(seeds, token.FindAllString(comment.ReplaceAllString(seed, ""), -1))
	}
	odd := strings.Fields(`nil [] [[1]] () _ ... # #index 1.5 "" -1 9223372036854775807 $exec $ ?. .. :: {} ?? in not let | true len() [nil] 1..3 ?: if`)
	random := rand.New(rand.NewPCG(5, 6))
	for range 2000 {
		tokens, other := slices.Clone(seeds[random.IntN(len(seeds))]), seeds[random.IntN(len(seeds))]
		for range 1 + random.IntN(2) {
			at, from := random.IntN(len(tokens)), random.IntN(len(other))
			news := [][]string{nil, {" " + odd[random.IntN(len(odd))]}, {tokens[random.IntN(len(tokens))]}, other[from:min(len(other), from+1+random.IntN(8))]}
			tokens = append(slices.Replace(tokens, at, min(len(tokens), at+random.IntN(3)), news[random.IntN(len(news))]...), "\n")
		}
		checkLoad(t, strings.Join(tokens, ""))
	}
}

var describedTarget = regexp.MustCompile(`target(\s|//.*)*["'\x60]`)

func checkLoad(t *testing.T, text string) {
	defer func() {
		if cause := recover(); cause != nil {
			t.Errorf("%q panics: %v\n%s", text, cause, debug.Stack())
		}
	}()
	if describedTarget.MatchString(text) {
		return // it would read a file
	}
	var loader rewriter.Loader
	loader.AddText("fuzz.rules", text)
	_, err := loader.Load()
	if err == nil {
		if _, err := dsl.Format("fuzz.rules", text); err != nil {
			t.Fatalf("%q loads, but cannot be formatted: %v", text, err)
		}
		return
	}
	faults, ok := errors.AsType[dsl.Errors](err)
	if !ok {
		t.Fatalf("an error in %q has no position: %v", text, err)
	}
	lines := strings.Split(text, "\n")
	for _, e := range faults {
		if e.File != "fuzz.rules" || e.Message == "" || e.Line < 1 || e.Line > len(lines) || e.Column < 1 || e.Column > len(lines[e.Line-1])+1 {
			t.Fatalf("an error points outside %q: %v", text, e)
		}
	}
}
