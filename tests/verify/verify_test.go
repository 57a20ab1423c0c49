package verify

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

func TestMain(m *testing.M) { tool.Main(m) }

const (
	unsound = "../../rewriter/testdata/unsound/mul-to-shl.rules"

	opaqueRule = "target generic\nrule twice {\n  match %d = G_FSIN %x\n  replace %d = G_FCOS %x\n}\n"
	function   = "name: f\nbody: |\n  bb.0:\n    %0:_(s32) = COPY $r0\n    %1:_(s32) = G_CONSTANT i32 FACTOR\n    %2:_(s32) = G_MUL %0, %1\n    %3:_(s32) = G_FSIN %2\n    $r0 = COPY %2\n"
)

func TestReportsAndExitStatus(t *testing.T) {
	write := func(name, text string) string {
		path := filepath.Join(t.TempDir(), name)
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
		return path
	}
	opaque, misspelt := write("opaque.rules", opaqueRule), write("own.yaml", "perWave:\n  G_FSIN(d, a): b\n")
	for _, c := range []struct {
		args           []string
		factor         string
		status         int
		stdout, stderr string
	}{
		{[]string{"verify", unsound}, "", 1, "mul-to-shl.rules:4: mul-to-shl: refuted\n", ""},
		{[]string{"verify", opaque}, "", 0, "twice: not checked: G_FSIN has no semantics\nrules: 0 checked, 1 not checked", ""},
		{[]string{"verify", "-strict", opaque}, "", 1, "not checked", ""},
		{[]string{"verify", "-run", "nothing", opaque}, "", 2, "", "no rule to verify"},
		{[]string{"verify", "-semantics", misspelt, opaque}, "", 2, "", "own.yaml:2:17: error: unknown name"},
		{[]string{"-verify", "-rules", unsound}, "8", 0, "G_SHL", "1 checked, 0 not checked, 0 refuted"},
		{[]string{"-verify", "-rules", unsound}, "6", 1, "", "<stdin>:6: mul-to-shl: makes f behave differently"},
		{[]string{"-verify", "-rules", opaque}, "6", 0, "G_FCOS", "f is not checked: G_FSIN has no semantics"},
	} {
		stdout, stderr, err := tool.Try(strings.Replace(function, "FACTOR", c.factor, 1), tool.Rewrite, c.args...)
		status := 0
		if exit, ok := errors.AsType[*exec.ExitError](err); ok {
			status = exit.ExitCode()
		}
		if status != c.status || !strings.Contains(stdout, c.stdout) || c.stdout == "" && stdout != "" || !strings.Contains(stderr, c.stderr) {
			t.Errorf("%v: exit status %d, want %d with %q and %q:\n%s%s", c.args, status, c.status, c.stdout, c.stderr, stdout, stderr)
		}
	}
}

// The rules that change what code computes must all be checked. The others must not be refuted.
func TestShippedRules(t *testing.T) {
	if testing.Short() {
		t.Skip("takes some seconds")
	}
	stdout, _, err := tool.Try("", tool.Rewrite, "verify", "-effort=0.2", "../../rules")
	if err != nil {
		t.Fatalf("%v\n%s", err, stdout)
	}
	for line := range strings.Lines(filepath.ToSlash(stdout)) {
		changesValues := !strings.Contains(line, "it changes no instruction") && !strings.Contains(line, "/hazards/") && !strings.Contains(line, "/spirv/")
		if changesValues && strings.Contains(line, ": not checked: ") {
			t.Error(line)
		}
	}
}
