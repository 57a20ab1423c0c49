package rewriter_test

import (
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/rewriter"
)

var fuzzedCPUs = []string{"gfx900", "gfx90a", "gfx942", "gfx1010", "gfx1100", "gfx1250"}

// FuzzDriver runs the shipped rules on mutated functions. Bad input gets an error
// with a position; for any other, the output can be read and equals the interpreter's.
func FuzzDriver(f *testing.F) {
	rules := loadText(f, rewriter.Builtin)
	tests, err := rules.Tests(true)
	if err != nil {
		f.Fatal(err)
	}
	for k, test := range tests {
		if body := test.Given.Text; k%8 == 0 && !strings.Contains(body, "bb.0") {
			f.Add("name: f\nbody: |\n  bb.0:\n  "+body+"\n", uint8(k/8))
		} else if k%8 == 0 {
			f.Add("name: f\nbody: |"+body+"\n", uint8(k/8))
		}
	}
	outside, _ := filepath.Glob("../../shared/corpus/[rs][ea]*/*.mir")
	for k, path := range outside {
		if text, err := os.ReadFile(path); err == nil {
			f.Add(string(text), uint8(k))
		}
	}
	f.Fuzz(func(t *testing.T, input string, cpu uint8) {
		options := rewriter.Options{Triple: "amdgcn", CPU: fuzzedCPUs[int(cpu)%len(fuzzedCPUs)], Threads: 1}
		if strings.Contains(input, "OpType") {
			options.Triple, options.CPU = "spirv64", ""
		}
		var out, plain strings.Builder
		_, err := rules.Rewrite(&out, "in.mir", strings.NewReader(input), options)
		if _, positioned := errors.AsType[*rewriter.Error](err); err != nil && !positioned {
			t.Fatalf("no position: %v", err)
		} else if err != nil {
			return
		}
		options.Interpret = true
		_, plainErr := rules.Rewrite(&plain, "in.mir", strings.NewReader(input), options)
		if plainErr != nil && !strings.Contains(plainErr.Error(), "rule") {
			return // it parses functions that no rule matches in
		} else if plainErr != nil {
			t.Fatalf("only the interpreter fails: %v", plainErr)
		} else if plain.String() != out.String() {
			t.Fatalf("the interpreter gives\n%s\nand not\n%s", &plain, &out)
		}
		options.Phases = []string{"none"}
		_, before := rules.Rewrite(io.Discard, "in.mir", strings.NewReader(input), options)
		if _, err := rules.Rewrite(io.Discard, "out.mir", strings.NewReader(out.String()), options); err != nil && before == nil {
			t.Fatalf("%v in\n%s", err, &out)
		}
	})
}
