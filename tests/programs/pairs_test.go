package programs

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

// The cookbook's load pairing passes its tests, puts pairs into an object file, and leaves programs printing what they did.
func TestCookbookPairsLoads(t *testing.T) {
	tool.Need(t, "llvm-objdump-22")
	dir := scratch(t)
	page, err := os.ReadFile("../../docs/cookbook.md")
	block := regexp.MustCompile("(?s)```rules file=pairs.rules\n(.*?)```").FindSubmatch(page)
	if err != nil || block == nil {
		t.Fatal("the cookbook has no pairs.rules: ", err)
	}
	rules, object := filepath.Join(dir, "pairs.rules"), filepath.Join(dir, "pairs.o")
	if err := os.WriteFile(rules, block[1], 0o666); err != nil {
		t.Fatal(err)
	}
	tool.Run(t, "", tool.Rewrite, "test", rules)

	b := build{machines[1], dir, "testdata/pairs/fields.c", []string{"-O2", "-fno-slp-vectorize", "-mllvm", "-aarch64-enable-ldst-opt=false"}}
	pairs := func(flags ...string) int {
		tool.Run(t, "", tool.Rewrite, slices.Concat([]string{"cc"}, flags, []string{"--", "clang-22", "--target=" + b.triple, "-c", "-o", object, b.source}, b.flags)...)
		return strings.Count(tool.Run(t, "", "llvm-objdump-22", "-d", object), "\tldp\t")
	}
	if added := pairs("-rules", rules) - pairs("-run-pass=none"); added != 3 {
		t.Errorf("the rules add %d pairs, and should add 3", added)
	}
	files := []string{b.source}
	if *sources != "" {
		more, _ := filepath.Glob(filepath.Join(*sources, "*.c*"))
		files = append(files, more...)
	}
	for _, b.source = range files {
		want, _, err := b.try("plain", time.Minute)
		if err != nil || want == "" {
			t.Fatalf("without rules %s prints %q (%v)", b.source, want, err)
		}
		b.compare(t, want, "pairs", "-rules", rules)
	}
}
