package lsp

import (
	"context"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.lsp.dev/jsonrpc2"
	"go.lsp.dev/protocol"
	"go.lsp.dev/uri"
)

// editor is a client of a server in this process.
type editor struct {
	protocol.UnimplementedClient
	t         *testing.T
	server    protocol.Server
	dir       string
	version   int32
	published chan *protocol.PublishDiagnosticsParams
}

func (e *editor) PublishDiagnostics(_ context.Context, params *protocol.PublishDiagnosticsParams) error {
	e.published <- params
	return nil
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func start(t *testing.T, rules ...string) *editor {
	e := &editor{t: t, dir: t.TempDir(), published: make(chan *protocol.PublishDiagnosticsParams, 1000)}
	ours, theirs := net.Pipe()
	done := make(chan error)
	go func() { done <- Serve(context.Background(), theirs, rules) }()
	_, conn, server := protocol.NewClient(context.Background(), e, jsonrpc2.NewStream(ours))
	e.server = server
	must(server.Initialize(t.Context(), &protocol.InitializeParams{}))
	t.Cleanup(func() {
		e.check(server.Shutdown(context.Background()))
		e.check(server.Exit(context.Background()))
		e.check(<-done)
		conn.Close()
	})
	return e
}

func (e *editor) check(err error) {
	e.t.Helper()
	if err != nil {
		e.t.Fatal(err)
	}
}

func (e *editor) address(name string) uri.URI { return uri.File(filepath.Join(e.dir, name)) }

// open opens a text in which "‸" may mark the cursor, and returns that place.
func (e *editor) open(name, marked string) protocol.TextDocumentPositionParams {
	before, after, _ := strings.Cut(marked, "‸")
	e.version++
	item := protocol.TextDocumentItem{URI: e.address(name), Version: e.version, Text: before + after}
	e.check(e.server.DidOpen(e.t.Context(), &protocol.DidOpenTextDocumentParams{TextDocument: item}))
	return protocol.TextDocumentPositionParams{TextDocument: protocol.TextDocumentIdentifier{URI: item.URI}, Position: positionAt(before, len(before))}
}

func (e *editor) change(name, text string) {
	e.version++
	params := &protocol.DidChangeTextDocumentParams{ContentChanges: []protocol.TextDocumentContentChangeEvent{&protocol.TextDocumentContentChangeWholeDocument{Text: text}}}
	params.TextDocument.URI, params.TextDocument.Version = e.address(name), e.version
	e.check(e.server.DidChange(e.t.Context(), params))
}

// diagnostics waits for the next ones of a file.
func (e *editor) diagnostics(name string) []protocol.Diagnostic {
	for {
		if params := <-e.published; params.URI == e.address(name) {
			return params.Diagnostics
		}
	}
}

func TestDiagnosticsCountUTF16(t *testing.T) {
	e := start(t)
	e.open("a b.rules", "target generic\r\nconst a = \"é😀\" == missing\r\n")
	got := e.diagnostics("a b.rules")
	want := protocol.Range{Start: protocol.Position{Line: 1, Character: 19}, End: protocol.Position{Line: 1, Character: 26}}
	if len(got) != 1 || got[0].Range != want {
		t.Fatalf("got %+v", got)
	}
	e.change("a b.rules", "target generic\n")
	if got := e.diagnostics("a b.rules"); len(got) != 0 {
		t.Errorf("after the mend: %+v", got)
	}
}

func TestUnsavedSiblingsCount(t *testing.T) {
	e := start(t)
	e.check(os.WriteFile(filepath.Join(e.dir, "b.rules"), []byte("target amdgpu\nconst Limit = 1\n"), 0o666))
	e.open("a.rules", "target amdgpu\nfunc f(i) = waitStates(i) + Limit\n")
	if got := e.diagnostics("a.rules"); len(got) != 0 {
		t.Fatalf("with a sibling and the embedded packs: %+v", got)
	}
	e.open("b.rules", "target amdgpu\n")
	if got := e.diagnostics("a.rules"); len(got) != 1 {
		t.Errorf("once the sibling has lost the name: %+v", got)
	}
}

func TestRulePathsReplaceSiblings(t *testing.T) {
	elsewhere := t.TempDir()
	e := start(t, elsewhere)
	e.check(os.WriteFile(filepath.Join(elsewhere, "b.rules"), []byte("target generic\nconst Far = 1\n"), 0o666))
	e.check(os.WriteFile(filepath.Join(e.dir, "b.rules"), []byte("target generic\nconst Near = 1\n"), 0o666))
	e.open("a.rules", "target generic\nconst a = Far + Near\n")
	if got := e.diagnostics("a.rules"); len(got) != 1 || got[0].Range.Start.Character != 16 {
		t.Errorf("got %+v", got)
	}
}

func TestCompletion(t *testing.T) {
	e := start(t)
	for _, c := range []struct{ body, want, not string }{
		{"match %d = S_ANDN2_‸", "S_ANDN2_B32", "S_AND_B32"},
		{"match %d = s_andn2‸", "S_ANDN2_B64", "S_ANDN2_B64_gfx10"},
		{"match V_MOV_B32_dpp(‸", "row_mask", "src1"},
		{"match V_MOV_B32_dpp(old: %o,\n  ba‸", "bank_mask", "bank"},
		{"match VALU(sr‸", "src1", "sreg_32"},
		{"match i: _\n where pop‸", "popcount", "log2"},
		{"match i: _\n where popcount(pas‸", "passes", "popcount"},
		{"match i: _\n where waitSt‸", "waitStates", "within"},
		{"match i: _\n where i.‸", "block", "popcount"},
		{"match i: _\n where has(\"gfx10-p‸", "gfx10-plus", "gfx10"},
		{"match COPY $exe‸", "exec_lo", "vcc"},
		{"match %d:vgpr_‸", "vgpr_32", "sreg_32"},
		{"match COPY %x.sub‸", "sub0", "subreg"},
		{"match %dest = COPY %x\n where oneUse(de‸)", "dest", "x"},
		{"wh‸", "where", "match"},
	} {
		at := e.open("a.rules", "target amdgpu\nrule r {\n "+c.body+"\n}\n")
		list := must(e.server.Completion(t.Context(), &protocol.CompletionParams{TextDocumentPositionParams: at})).(*protocol.CompletionList)
		has := func(label string) bool {
			return slices.ContainsFunc(list.Items, func(item protocol.CompletionItem) bool { return item.Label == label })
		}
		if !has(c.want) || has(c.not) {
			t.Errorf("%q: has %s %v, has %s %v", c.body, c.want, has(c.want), c.not, has(c.not))
		}
	}
}

const sample = `target amdgpu
// How *wide* it is.
const Width = 32
func twice(n: int) = n + n
rule shrink {
  match i: %d = S_NOT_B32 %x
  where oneUse(x) && twice(Width) > waitStates(i) && i.block != nil
  erase i
}
test "t" {
  given S_NOP 0
  expect blocked shrink
}
phase gcn-dpp-combine
`

func TestHoverAndDefinition(t *testing.T) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	t.Setenv("HOME", t.TempDir())
	e := start(t)
	// declared is how the text goes on at the definition.
	for _, c := range []struct{ cursor, hover, declared string }{
		{"twice(Wi‸dth)", "const Width = 32\n\nHow *wide* it is.", "Width = 32"},
		{"n + ‸n", "n: int", "n: int"},
		{"oneUse(x‸)", "x: reg", "x\n"},
		{"one‸Use", "oneUse(", ""},
		{"S_NOT‸_B32", "src0", ""},
		{"i.bl‸ock", "inst.block: block", ""},
		{"‸erase", "erase INST", ""},
		{"blocked shr‸ink", "rule shrink", "shrink {"},
		{"wait‸States", "func waitStates(", "waitStates("},
		{"gcn-d‸pp", "phase gcn-dpp-combine", "gcn-dpp-combine {"},
	} {
		at := e.open("a.rules", strings.Replace(sample, strings.Replace(c.cursor, "‸", "", 1), c.cursor, 1))
		hover := must(e.server.Hover(t.Context(), &protocol.HoverParams{TextDocumentPositionParams: at}))
		if hover == nil || !strings.Contains(hover.Contents.(*protocol.MarkupContent).Value, c.hover) {
			t.Errorf("%s: the hover is %+v", c.cursor, hover)
		}
		place, found := must(e.server.Definition(t.Context(), &protocol.DefinitionParams{TextDocumentPositionParams: at})).(*protocol.Location)
		if found != (c.declared != "") {
			t.Errorf("%s: the definition is %+v", c.cursor, place)
		} else if found {
			text := sample
			if place.URI != at.TextDocument.URI {
				text = string(must(os.ReadFile(place.URI.FsPath())))
			}
			if rest := text[offsetAt(text, place.Range.Start):]; !strings.HasPrefix(rest, c.declared) {
				t.Errorf("%s: the definition is at %.30q", c.cursor, rest)
			}
		}
	}
}

// TestTyping asks at the end of a text as it grows, so mostly of one that does not parse.
func TestTyping(t *testing.T) {
	w := newWorkspace([]string{filepath.Join(t.TempDir(), "none")})
	for end := range len(sample) {
		w.set("untitled:one", 0, sample[:end])
		v := w.view("untitled:one")
		v.meaning(end)
		for _, item := range v.complete(end).Items {
			if edit := item.TextEdit.(*protocol.TextEdit); offsetAt(sample, edit.Range.End) != end {
				t.Fatalf("at %d, %s replaces %+v", end, item.Label, edit.Range)
			}
		}
		for _, d := range v.diagnostics() {
			if offsetAt(sample, d.Range.End) > end {
				t.Fatalf("at %d, a diagnostic is at %+v", end, d.Range)
			}
		}
	}
}

func TestFormatting(t *testing.T) {
	e := start(t)
	format := func(text string) []protocol.TextEdit {
		return must(e.server.Formatting(t.Context(), &protocol.DocumentFormattingParams{TextDocument: e.open("a.rules", text).TextDocument}))
	}
	want := []protocol.TextEdit{{Range: protocol.Range{End: protocol.Position{Line: 1, Character: 9}}, NewText: "target generic\nconst a = 1\n"}}
	if got := format("target  generic\nconst a=1"); !slices.Equal(got, want) {
		t.Errorf("got %+v", got)
	}
	if got := format("target  generic\nconst a=("); len(got) != 0 {
		t.Errorf("a text that does not parse got %+v", got)
	}
	if _, err := e.server.Hover(t.Context(), &protocol.HoverParams{}); err == nil {
		t.Error("a document that is not open had a hover")
	}
}

func TestLifeCycle(t *testing.T) {
	type step struct {
		method string
		code   jsonrpc2.Code // 0 for success
	}
	for name, c := range map[string]struct {
		steps []step
		end   error
	}{
		"whole": {[]step{
			{"textDocument/hover", -32002}, {"initialize", 0}, {"initialize", -32600}, {"no/such", -32601}, {"$/nothing", -32601},
			{"textDocument/references", -32601}, {"shutdown", 0}, {"textDocument/hover", -32600}, {"shutdown", -32600},
		}, nil},
		"no shutdown": {[]step{{"initialize", 0}}, ErrNoShutdown},
		"only exit":   {nil, ErrNoShutdown},
	} {
		ours, theirs := net.Pipe()
		done := make(chan error)
		go func() { done <- Serve(t.Context(), theirs, nil) }()
		conn := jsonrpc2.NewConn(jsonrpc2.NewStream(ours))
		conn.Go(t.Context(), jsonrpc2.MethodNotFoundHandler)
		for _, s := range c.steps {
			_, err := conn.Call(t.Context(), s.method, struct{}{}, nil)
			if refusal, refused := errors.AsType[*jsonrpc2.Error](err); refused != (s.code != 0) || refused && refusal.Code != s.code {
				t.Errorf("%s: %s gives %#v, and not the code %d", name, s.method, err, s.code)
			}
		}
		if err := errors.Join(conn.Notify(t.Context(), "exit", nil), <-done); !errors.Is(err, c.end) {
			t.Errorf("%s: it ends with %v", name, err)
		}
		conn.Close()
	}
}
