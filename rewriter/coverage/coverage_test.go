package coverage

import (
	"bytes"
	"encoding/xml"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

func version1(t testing.TB) string {
	text, err := os.ReadFile("testdata/version1.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func written(t *testing.T, p *Profile, format string) string {
	t.Helper()
	var out strings.Builder
	if err := p.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

// Every release must read this file, which is never made anew.
func TestVersion1StaysReadable(t *testing.T) {
	withNewField := strings.Replace(version1(t), `"version": 1,`, `"version": 1, "later": [1],`, 1)
	p, err := Read(strings.NewReader("\uFEFF" + withNewField))
	if err != nil {
		t.Fatal(err)
	}
	if got, want := p.Totals(), (Totals{Cases: 2, Fired: 1, Guards: 2}); got != want || got.Percent() != 50 {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestDamageIsRefused(t *testing.T) {
	for _, c := range [][3]string{
		{`"version": 1`, `"version": 2`, "of version 2"},
		{`"version": 1`, `"version": "1"`, "no coverage file"},
		{`"files": [`, `"files": [null,`, "has no path"},
		{`"cases": [`, `"cases": [null,`, "has no name"},
		{`"line": 6`, `"line": 0`, "cannot be"},
		{`"endLine": 15`, `"endLine": 1500`, "cannot be"},
		{`"line": 11`, `"line": 16`, "cannot be"},
		{`"matched": 1`, `"matched": -1`, "cannot be"},
		{`least = 2`, `least = 3`, "its digest"},
		{`"path"`, `"builtin": true, "path"`, "another release"},
	} {
		_, err := Read(strings.NewReader(strings.Replace(version1(t), c[0], c[1], 1)))
		if err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("with %s: got %v, want an error with %q", c[1], err, c[2])
		}
	}
}

func TestRuleTextStaysText(t *testing.T) {
	var loader rewriter.Loader
	loader.AddText("a|`<b>\n.rules", "target generic\n// <script>\nrule r {\n  match %d = G_AND %x, %x\n  where attribute(\"</td>`]]>\") == nil\n  erase d.def\n}\n")
	rules, err := loader.Load()
	if err != nil {
		t.Fatal(err)
	}
	p := New(rules, new(rewriter.Report))
	if page := written(t, p, "html"); strings.Contains(page, "<script>") || strings.Contains(page, "<b>") || !strings.Contains(page, "&lt;/td&gt;`]]&gt;") {
		t.Errorf("the page does not escape the rules:\n%s", page)
	}
	if text := written(t, p, "markdown"); !strings.Contains(text, "| `` a\\|`<b>\uFFFD.rules `` |") {
		t.Errorf("the summary does not quote the path:\n%s", text)
	}
	if text := written(t, p, "lcov"); !strings.Contains(text, "SF:a|`<b>\uFFFD.rules\n") {
		t.Errorf("the path breaks its record:\n%s", text)
	}
	var parsed xmlCoverage
	if err := xml.Unmarshal([]byte(written(t, p, "cobertura")), &parsed); err != nil || parsed.Packages[0].Classes[0].Filename != "a|`<b>\n.rules" {
		t.Errorf("got %+v, %v", parsed, err)
	}
}

// FuzzRead holds that whatever is accepted can be written in every format, read again and merged with itself.
func FuzzRead(f *testing.F) {
	f.Add([]byte(version1(f)))
	f.Add([]byte(`{"version":1,"files":[{"path":"a","sha256":"` + digest("") + `","cases":[{"name":"r","line":1,"endLine":1,"fired":9223372036854775807,"guards":[{"line":1}]}]}]}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		p, err := Read(bytes.NewReader(data))
		if err != nil {
			return
		}
		for format := range writers {
			if err := p.Write(io.Discard, format); err != nil {
				t.Fatal(format, err)
			}
		}
		again, err := Read(strings.NewReader(written(t, p, "json")))
		if err == nil {
			err = again.Merge(p)
		}
		if err != nil || again.Totals() != p.Totals() {
			t.Fatalf("a profile does not merge with its copy: %v", err)
		}
	})
}
