package gpu

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/tests/internal/tool"
)

var ruleName = regexp.MustCompile(`(?m)^rule (\S+)`)

const llcFolds = "testdata/llc-dpp.rules"

func TestWrongRulesAreRefuted(t *testing.T) {
	for _, name := range []string{llcFolds, "testdata/modes.rules"} {
		tool.Run(t, "", tool.Rewrite, "test", name)
		checkVerdicts(t, name, "", "-effort=0.2")
	}
}

func TestWrongFoldsAreRefutedUnderProve(t *testing.T) {
	tool.Need(t, "z3")
	checkVerdicts(t, llcFolds, "wrong-", "-prove", "-effort=0.02", "-run=wrong-")
}

// checkVerdicts demands of a file's rules with some prefix that verify refutes those whose names start with "wrong-", and no others.
func checkVerdicts(t *testing.T, name, prefix string, flags ...string) {
	text, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	report, _, _ := tool.Try("", tool.Rewrite, slices.Concat([]string{"verify"}, flags, []string{name})...)
	for _, rule := range ruleName.FindAllStringSubmatch(string(text), -1) {
		_, verdict, found := strings.Cut(report, ": "+rule[1]+": ")
		if strings.HasPrefix(rule[1], prefix) && (!found || strings.HasPrefix(verdict, "refuted") != strings.HasPrefix(rule[1], "wrong-")) {
			t.Errorf("%s: %s has the wrong verdict:\n%s", name, rule[1], report)
		}
	}
}
