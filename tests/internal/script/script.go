// Package script has the commands that the scripts of the end-to-end tests share.
package script

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// Commands are for testscript.Params.
var Commands = map[string]func(*testscript.TestScript, bool, []string){"rewrite": rewrite, "edit": edit}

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
