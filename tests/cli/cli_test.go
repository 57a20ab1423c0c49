// Package cli_test runs the command as its users do. Each script in testdata
// starts in a folder with its own files and those of common.txt.
package cli_test

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var update = flag.Bool("update", false, "write what the command prints into the scripts' files")

func TestMain(m *testing.M) { tool.Main(m) }

func TestScripts(t *testing.T) {
	common, err := txtar.ParseFile("common.txt")
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("REWRITE", tool.Rewrite)
			return txtar.Write(common, env.WorkDir)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"rewrite": rewrite, "edit": edit},
	})
}

// rewrite runs the command. A first argument such as "=2" is the exit status to expect in place of 0.
func rewrite(ts *testscript.TestScript, negated bool, args []string) {
	want, got := 0, 0
	if len(args) > 0 && strings.HasPrefix(args[0], "=") {
		want, _ = strconv.Atoi(args[0][1:])
		args = args[1:]
	}
	err := ts.Exec(tool.Rewrite, args...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	if ts.Check(err); got != want || negated {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

// edit takes FILE OLD NEW, and replaces every OLD. \n and \r stand for line ends, and \uFEFF for a byte order mark.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	unescape := strings.NewReplacer(`\n`, "\n", `\r`, "\r", `\uFEFF`, "\uFEFF")
	text, old := ts.ReadFile(args[0]), unescape.Replace(args[1])
	if !strings.Contains(text, old) {
		ts.Fatalf("%s has no %q", args[0], old)
	}
	ts.Check(os.WriteFile(filepath.Clean(ts.MkAbs(args[0])), []byte(strings.ReplaceAll(text, old, unescape.Replace(args[2]))), 0o666))
}
