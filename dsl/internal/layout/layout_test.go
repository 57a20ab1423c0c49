package layout

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/alecthomas/participle/v2/lexer"
	"github.com/aymanbagabas/go-udiff"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/rules"
)

// cases returns the inputs of testdata/layout.txtar, each followed by its canonical form.
func cases(t testing.TB) []txtar.File {
	archive, err := txtar.ParseFile("testdata/layout.txtar")
	if err != nil {
		t.Fatal(err)
	}
	return archive.Files
}

func TestLayout(t *testing.T) {
	files := cases(t)
	for k := 0; k < len(files); k += 2 {
		input, want := string(files[k].Data), string(files[k+1].Data)
		for _, text := range []string{input, strings.ReplaceAll(input, "\n", "\r\n"), strings.TrimSuffix(input, "\n")} {
			if got, errs := Format(text); errs != nil || got != want {
				t.Errorf("%s: %v\n%s", files[k].Name, errs, udiff.Unified("want", "got", want, got))
			}
			checkFaithful(t, text)
		}
	}
}

func TestRefusesEachBadDeclaration(t *testing.T) {
	text := "target generic\nrule a { where }\nconst fine = 1\nconst b = (\n"
	got, errs := Format(text)
	if got != "" || len(errs) != 2 || text[errs[0].Offset] != '}' || text[errs[1].Offset] != '(' {
		t.Errorf("got %q with %v", got, errs)
	}
}

func TestStrayByteDoesNotJoinABracket(t *testing.T) {
	if !checkFaithful(t, "const a = f( \xb9)") {
		t.Error("it does not parse")
	}
}

// TestScrambled changes the white space of real rules at random. What still parses must keep its meaning.
func TestScrambled(t *testing.T) {
	random, parsed := rand.New(rand.NewPCG(1, 2)), 0
	gaps := []string{"", " ", "   ", "\t", "\n", "\n\n\n", "\r\n", " // note\n", "\n// note\n"}
	boundary := regexp.MustCompile(`\s+|\b|[(),:]`)
	pieces := declarations(t)
	for range 3000 {
		text := boundary.ReplaceAllStringFunc(pieces[random.IntN(len(pieces))], func(old string) string {
			if random.IntN(25) > 0 {
				return old
			}
			return strings.TrimSpace(old) + gaps[random.IntN(len(gaps))]
		})
		if checkFaithful(t, text) {
			parsed++
		}
	}
	if parsed < 500 {
		t.Errorf("only %d scrambled declarations parsed", parsed)
	}
}

// TestIndentationIsCanonical holds that the result does not depend on how a file was indented.
func TestIndentationIsCanonical(t *testing.T) {
	random, margin := rand.New(rand.NewPCG(3, 4)), regexp.MustCompile(`(?m)^[ \t]*`)
	for _, text := range declarations(t) {
		want, _ := Format(text)
		got, _ := Format(margin.ReplaceAllStringFunc(text, func(string) string { return strings.Repeat(" ", random.IntN(5)) }))
		if got != want {
			t.Fatal(udiff.Unified("want", "got", want, got))
		}
	}
}

func FuzzFormat(f *testing.F) {
	for _, file := range cases(f) {
		f.Add(string(file.Data))
	}
	f.Fuzz(func(t *testing.T, text string) { checkFaithful(t, text) })
}

// declarations returns those of the shipped rules, of the language reference and of the cases. Only each file's first test is among them.
func declarations(t *testing.T) (pieces []string) {
	var texts []string
	for _, file := range cases(t) {
		texts = append(texts, string(file.Data))
	}
	page, err := os.ReadFile("../../../docs/language.md")
	if err != nil {
		t.Fatal(err)
	}
	for _, example := range regexp.MustCompile("(?s)```rules\n(.*?)```").FindAllSubmatch(page, -1) {
		texts = append(texts, string(example[1]))
	}
	_ = fs.WalkDir(rules.Packs, ".", func(path string, _ fs.DirEntry, _ error) error {
		if text, _ := fs.ReadFile(rules.Packs, path); strings.HasSuffix(path, ".rules") {
			texts = append(texts, string(text))
		}
		return nil
	})
	for _, text := range texts {
		tested := false
		for _, chunk := range syntax.Split(text) {
			if chunk.Keyword != "test" || !tested {
				pieces = append(pieces, text[chunk.Start:chunk.End])
			}
			tested = tested || chunk.Keyword == "test"
		}
	}
	return pieces
}

// checkFaithful holds Format to its contract on one text, and reports whether that parses.
func checkFaithful(t *testing.T, text string) bool {
	t.Helper()
	got, errs := Format(text)
	if errs != nil {
		return false
	}
	if again, errs := Format(got); errs != nil || again != got {
		t.Fatalf("%q is not formatted at once: %v\n%s", text, errs, udiff.Unified("once", "twice", got, again))
	}
	blanks := strings.NewReplacer(" ", "", "\t", "", "\r", "", "\n", "")
	if blanks.Replace(got) != blanks.Replace(text) {
		t.Fatalf("more than white space changed from %q to %q", text, got)
	}
	if before, after := trees(text), trees(got); before != after {
		t.Fatalf("the meaning changed from %q to %q\n%s", text, got, udiff.Unified("before", "after", before, after))
	}
	return true
}

// trees spells what a text parses to, without positions.
func trees(text string) string {
	var out strings.Builder
	for _, chunk := range syntax.Split(text) {
		decl, _ := syntax.Parse(text, chunk)
		spell(&out, text, reflect.ValueOf(decl))
	}
	return out.String()
}

func spell(out *strings.Builder, text string, node reflect.Value) {
	words := func(s syntax.Span) string { return strings.Join(strings.Fields(text[s.Start:s.End]), " ") }
	switch n := node.Interface().(type) {
	case lexer.Position, syntax.Span:
		return
	case syntax.Expr:
		for _, span := range append(n.Conjuncts, n.Span) {
			fmt.Fprintln(out, exprTree(text[span.Start:span.End]))
		}
	case syntax.MIR:
		for k, line := range strings.Split(text[n.Start:n.End], "\n") {
			if code := strings.Fields(line[:syntax.CodeEnd(line)]); len(code) > 0 {
				fmt.Fprintln(out, k == 0, code)
			}
		}
	case syntax.RestOfLine:
		fmt.Fprintln(out, words(n.Span))
	case syntax.Line:
		fmt.Fprintln(out, words(n.MemText))
	case syntax.Class:
		fmt.Fprintln(out, words(n.Type))
	case syntax.Operand:
		if n.Sigil == 0 {
			fmt.Fprintln(out, words(n.Span))
		}
	}
	switch node.Kind() {
	case reflect.Pointer:
		if !node.IsNil() {
			spell(out, text, node.Elem())
		}
	case reflect.Slice:
		for k := range node.Len() {
			spell(out, text, node.Index(k))
		}
	case reflect.Struct:
		for k := range node.NumField() {
			if name := node.Type().Field(k).Name; name != "Offset" {
				fmt.Fprint(out, name, " ")
				spell(out, text, node.Field(k))
			}
		}
	default:
		fmt.Fprintln(out, node.Interface())
	}
}

// exprTree is an expression as expr's own parser reads it.
func exprTree(text string) string {
	tree, err := parser.Parse(text)
	if err != nil {
		return "unreadable"
	}
	return ast.Dump(tree.Node)
}
