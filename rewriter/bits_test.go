package rewriter_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

func TestBitsFollowFromTheUsersSemantics(t *testing.T) {
	var l rewriter.Loader
	l.AddText("r.rules", "target riscv\nrule r {\n  match %d = ADDIW %x, 0\n  where signBits(x) > 32\n  replace %d with %x\n}\n")
	rules, err := l.Load()
	if err != nil {
		t.Fatal(err)
	}
	own := filepath.Join(t.TempDir(), "own.yaml")
	if err := os.WriteFile(own, []byte("target: riscv\nperWave:\n  TH_EXTU(d, a, top, low): field(a, low, top - low + 1)\n"), 0o666); err != nil {
		t.Fatal(err)
	}
	const function = "name: f\nbody: |\n  bb.0:\n    %0:gpr = TH_EXTU $x10, 20, 5\n    %1:gpr = ADDIW %0, 0\n    $x10 = COPY %1\n"
	for want, files := range [][]string{nil, {own}} {
		report, err := rules.Rewrite(new(strings.Builder), "f.mir", strings.NewReader(function), rewriter.Options{Triple: "riscv64", Semantics: files})
		if err != nil || report.Changed != want {
			t.Errorf("with %q: %+v, %v", files, report, err)
		}
	}
}
