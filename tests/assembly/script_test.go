package assembly

import (
	"flag"
	"os"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/rewrite/rewrite/tests/internal/script"
	"github.com/rewrite/rewrite/tests/internal/tool"
)

var update = flag.Bool("update", false, "write what the command prints into the scripts' files")

func TestMain(m *testing.M) { tool.Main(m) }

func needLLVM(t testing.TB) {
	tool.Need(t, "llvm-config-22", "llvm-mc-22", "llc-22", "clang-22", "ld.lld-22", "c++")
}

func TestScripts(t *testing.T) {
	needLLVM(t)
	cache, err := os.UserCacheDir()
	if err != nil {
		t.Fatal(err)
	}
	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update, Cmds: script.Commands,
		Setup: func(env *testscript.Env) error {
			env.Setenv("XDG_CACHE_HOME", cache)
			return nil
		},
	})
}
