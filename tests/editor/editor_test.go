package editor

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

func TestMain(m *testing.M) { tool.Main(m) }

const (
	untidy = "target amdgpu\nrule andn2 {\nmatch\n%n=S_NOT_B32 %y\n%d=S_AND_B32 %x,%n\nwhere oneUse(n)&&Enabled\nreplace %d=S_ANDN2_B32 %x,%y\n}\n"
	tidy   = `target amdgpu
rule andn2 {
  match
    %n = S_NOT_B32 %y
    %d = S_AND_B32 %x, %n
  where oneUse(n) && Enabled
  replace %d = S_ANDN2_B32 %x, %y
}
`
)

func write(t *testing.T, dir, name, text string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func wantFile(t *testing.T, path, want string) {
	t.Helper()
	if got, err := os.ReadFile(path); string(got) != want {
		t.Errorf("%s has %q (%v), want %q", path, got, err, want)
	}
}

func status(err error) int {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	return 0
}

func TestFmt(t *testing.T) {
	if got := tool.Run(t, "\uFEFF"+strings.ReplaceAll(untidy, "\n", "\r\n"), tool.Rewrite, "fmt", "-"); got != tidy {
		t.Errorf("standard input became %q", got)
	}
	dir := t.TempDir()
	path := write(t, dir, "a.rules", untidy)
	write(t, dir, "b.rules", tidy)
	if out, _, err := tool.Try("", tool.Rewrite, "fmt", "-check", dir); out != path+"\n" || status(err) != 1 {
		t.Errorf("-check printed %q with %v", out, err)
	}

	broken := write(t, dir, "c.rules", "target generic\nrule r {\n")
	if _, messages, err := tool.Try("", tool.Rewrite, "fmt", "-w", dir); !strings.HasPrefix(messages, broken+":2:8: error: ") || status(err) != 2 {
		t.Errorf("a file that does not parse gave %v", err)
	}
	wantFile(t, path, untidy)

	write(t, dir, "c.rules", "")
	tool.Run(t, "", tool.Rewrite, "fmt", "-w", dir)
	wantFile(t, path, tidy)
	tool.Run(t, "", tool.Rewrite, "fmt", "-check", dir)
}

func TestNeovim(t *testing.T) {
	tool.Need(t, "nvim")
	dir := t.TempDir()
	if err := os.Symlink(tool.Rewrite, filepath.Join(dir, "rewrite")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	for _, kind := range []string{"CACHE", "CONFIG", "DATA", "STATE"} {
		t.Setenv("XDG_"+kind+"_HOME", filepath.Join(dir, kind))
	}
	write(t, dir, "shared.rules", "target amdgpu\n\nconst Enabled = true\n")
	path := write(t, dir, "mine.rules", strings.Replace(untidy, "S_ANDN2_B32", "S_ANDN2_B33", 1))
	got := tool.Run(t, "", "nvim", "--headless", "-n", "-i", "NONE", "-u", "../../docs/editors/rewrite.lua", "-c", "luafile testdata/session.lua", path)
	for _, want := range []string{`diagnostic 7 12 unknown opcode "S_ANDN2_B33"`, "completion S_ANDN2_B32\n", "hover oneUse(", "definition shared.rules 3\n"} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
	wantFile(t, path, tidy)
}

func TestGrammarHasEveryKeyword(t *testing.T) {
	text, err := os.ReadFile("../../docs/editors/rewrite.tmLanguage.json")
	if err != nil || !json.Valid(text) {
		t.Fatalf("the grammar is no JSON: %v", err)
	}
	words := mir.InstrFlagNames
	for keyword := range dsl.Keywords() {
		words = append(words[:len(words):len(words)], keyword)
	}
	for _, word := range words {
		if !regexp.MustCompile(`[(:|]` + word + `[|()]`).Match(text) {
			t.Errorf("the grammar lacks %s", word)
		}
	}
}
