package gpu

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var ruleName = regexp.MustCompile(`(?m)^rule (\S+)`)

// verify must refute each rule of a file whose name starts with "wrong-", and no other.
func TestWrongRulesAreRefuted(t *testing.T) {
	for _, name := range []string{"testdata/llc-dpp.rules", "testdata/modes.rules"} {
		text, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		tool.Run(t, "", tool.Rewrite, "test", name)
		report, _, _ := tool.Try("", tool.Rewrite, "verify", "-effort=0.2", name)
		for _, rule := range ruleName.FindAllStringSubmatch(string(text), -1) {
			_, verdict, found := strings.Cut(report, ": "+rule[1]+": ")
			if !found || strings.HasPrefix(verdict, "refuted") != strings.HasPrefix(rule[1], "wrong-") {
				t.Errorf("%s: %s has the wrong verdict:\n%s", name, rule[1], report)
			}
		}
	}
}
