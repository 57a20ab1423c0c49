// Package cli_test runs the command as its users do. Each script in testdata
// starts in a folder with its own files and those of common.txt.
package cli_test

import (
	"flag"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/rewrite/rewrite/tests/internal/script"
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
		Cmds: script.Commands,
	})
}
