package mir

import (
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"
	"testing/iotest"
)

func TestPiecesDoNotDependOnReads(t *testing.T) {
	for _, text := range append([]string{strings.Repeat(samples[0], 40)}, samples...) {
		docs, functions, err := readAll(iotest.OneByteReader(strings.NewReader(text)))
		if _, want := mustRead(t, text); err != nil || printAll(docs) != text || describe(functions) != describe(want) {
			t.Errorf("%.40q reads otherwise byte by byte: %v", text, err)
		}
	}
}

func TestReusedTextSparesWhatIsStillHeld(t *testing.T) {
	var text, got strings.Builder
	text.WriteString(samples[0])
	for n := range 3000 {
		fmt.Fprintf(&text, "---\nname: f%d\n%s%s", n, entry, strings.Repeat("    S_NOP 0\n", n%200))
	}
	reader := NewReader("in.mir", strings.NewReader(text.String()))
	reader.ReuseText = true
	var held []*Document
	var module *Module
	for d, err := reader.Next(); err == nil; d, err = reader.Next() {
		if module, held = d.Module, append(held, d); len(held) > 300 {
			got.WriteString(held[0].Text)
			held[0].Release()
			held = held[1:]
		}
	}
	if got.String()+printAll(held) != text.String() || module.CallingConv("f") != "amdgpu_kernel" {
		t.Error("text was overwritten while it was in use")
	}
}

func TestErrors(t *testing.T) {
	const start = "name: f\n" + entry
	for text, want := range map[string]string{
		"":                          "1:1: error: the file is empty",
		"\ufeff \n\n":               "1:1: error: the file is empty",
		"BC\xc0\xde5":               "1:1: error: this is LLVM bitcode",
		"\x7fELF":                   "1:1: error: this is an object file",
		"\xff\xfe-\x00":             "1:1: error: this is UTF-16",
		"define void @f() {\n}\n":   "1:1: error: this is LLVM IR",
		"\t.text\nf:\n":             "1:2: error: this is assembly",
		"---\nbody: |\n":            "2:1: error: missing required key 'name'",
		"name: f\nname: g\n":        "2:1: error: duplicated mapping key 'name'",
		start + "S_NOP 0\n":         "4:1: error: expected a key",
		start + "bb.1:\n":           "4:1: error: a basic block must be indented",
		start + "# c\n    X\n":      "4:1: error: a '#' comment ends the body",
		start + "    X %bb.1\n":     "4:7: error: use of undefined machine basic block #1",
		start + "  bb.0:\n":         "4:3: error: redefinition of machine basic block",
		start + "    X 1 2\n":       "4:9: error: expected ','",
		start + "    X {\n":         "5:1: error: expected '}'",
		start + "    }\n":           "4:5: error: extraneous closing brace",
		start + "    X /* c\n":      "4:7: error: the comment has no closing",
		start + "    X %0:a, %0:b":  "4:16: error: conflicting register classes",
		start + "    X %4294967296": "4:7: error: expected 32-bit integer",
		start + "    X !A" + strings.Repeat("(", 1<<20):           "4:1048585: error: expected ')'",
		"isSSA: true\n" + start + "    %0 = X\n    %0 = X\n":      "6:5: error: %0 is defined twice",
		"registers: [{id: 0, class: 0}]\n" + start:                "1:13: error: expected a register",
		"registers: [{id: 0}]\n" + start:                          "1:13: error: expected a register",
		"registers: " + strings.Repeat("[", 1<<16) + "\n" + start: "1:1: error: expected a YAML list",
	} {
		if _, _, err := readAll(strings.NewReader(text)); err == nil || !strings.HasPrefix(err.Error(), "in.mir:"+want) {
			t.Errorf("%.60q: got %v, want %s", text, err, want)
		}
	}
}

func TestDirectoryIsNamed(t *testing.T) {
	dir, err := os.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	defer dir.Close()
	if _, _, err := readAll(dir); err == nil || !strings.Contains(err.Error(), "is a directory") {
		t.Errorf("got %v", err)
	}
}

func TestErrorAt(t *testing.T) {
	docs, _ := mustRead(t, "name: e\n---\r\nname: f\r\nbody: |\r\n  bb.0:\r\n")
	if got, want := *docs[1].ErrorAt(5, "m"), (Error{"in.mir", 5, 3, "m", "  bb.0:"}); got != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestModule(t *testing.T) {
	docs, _ := mustRead(t, samples[0])
	m := docs[1].Module
	if m.Triple() != "amdgcn-amd-amdhsa" || m.CallingConv("f") != "amdgpu_kernel" || m.CallingConv("g h") != "" || m.Attributes("missing") != nil {
		t.Errorf("got %q, %q, %q", m.Triple(), m.CallingConv("f"), m.CallingConv("g h"))
	}
	want := Attributes{"optnone": "", "memory": "none", "target-cpu": "gfx900"}
	if got := m.Attributes("f"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
	want["nounwind"], want["x"] = "", "y"
	if got := m.Attributes("g h"); !maps.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestHeader(t *testing.T) {
	_, functions := mustRead(t, samples[0])
	f := functions[0]
	for path, want := range map[string]string{
		"name": "f", "frameInfo hasCalls": "true", "frameInfo nested key": "a b", "frameInfo": "", "frameInfo key": "", "name x": "", "x": "",
	} {
		if got, ok := f.Header(strings.Fields(path)...); got != want || ok != (want != "") {
			t.Errorf("%s: got %q, %v, want %q", path, got, ok, want)
		}
	}
	for word, want := range map[string]bool{"vgpr_32": true, "COPY": true, "$scc": true, "COP": false, "hasCalls": false} {
		if f.Mentions(word) != want {
			t.Errorf("Mentions(%q) is not %v", word, want)
		}
	}
}

func TestAliasesAreNotExpanded(t *testing.T) {
	text := "name: f\ninfo:\n  k0: &k0 [x]\n"
	for n := 1; n < 64; n++ {
		text += fmt.Sprintf("  k%d: &k%[1]d [*k%d, *k%[2]d]\n", n, n-1)
	}
	_, functions := mustRead(t, text+"  last: \"v\"\n")
	if got, _ := functions[0].Header("info", "last"); got != "v" {
		t.Errorf("got %q", got)
	}
}

func TestProperties(t *testing.T) {
	for text, want := range map[string][2]bool{
		entry:                                    {true, true},
		"isSSA: false\nnoVRegs: false\n" + entry: {false, false},
		entry + "    %0 = X\n":                   {true, false},
		entry + "    %0 = X implicit-def %0\n":   {false, false},
		entry + "    undef %0.sub0 = X\n":        {false, false},
	} {
		_, functions := mustRead(t, "name: f\n"+text)
		if got := [2]bool{functions[0].IsSSA(), functions[0].NoVRegs()}; got != want {
			t.Errorf("%q: got SSA and no registers %v, want %v", text, got, want)
		}
	}
}

func TestInferredSuccessors(t *testing.T) {
	_, functions := mustRead(t, "name: f\n"+entry+`    BRANCH_IF %bb.9
  bb.5:
    %0 = PHI %1, %bb.0
    BUNDLE {
      S_ENDPGM
    }
    DBG_VALUE
  bb.9:
    S_BRANCH %bb.5, %bb.5
`)
	var got string
	for _, b := range functions[0].Blocks {
		for _, succ := range b.Succs {
			got += fmt.Sprintf("%d>%d ", b.Number, succ.Number)
		}
		for _, pred := range b.Preds {
			got += fmt.Sprintf("%d<%d ", b.Number, pred.Number)
		}
	}
	if want := "0>9 0>5 5<0 5<9 9>5 9<0 "; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestStripComments(t *testing.T) {
	got := StripComments("# a\n--- # b\nname: 'it''s #1' # c\nbody: | # d\n  ; e\n    bb.0: ; f\r\n  X &\"; g\", 1 /* ; */ ; h\n# i\n...\n")
	if want := "---\nname: 'it''s #1'\nbody: |\n  bb.0:\r\n  X &\"; g\", 1 /* ; */\n...\n"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
