package main

import (
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/update"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["test"] = command{
		usage:   "[flags] RULES...",
		summary: "Run the tests in rule files.",
		examples: []string{
			"rewrite test -coverage c.json rules",
			"rewrite test -run 'partial mask' rules/amdgpu",
			"rewrite test -update builtin mine.rules",
		},
		setup: func(flags *flag.FlagSet) func([]string) error { return newTester(flags).run },
	}
}

// tester is the test subcommand.
type tester struct {
	cover           *coverageOutput
	options         rewriter.Options
	selects         *regexp.Regexp
	update, verbose bool
}

func newTester(flags *flag.FlagSet) *tester {
	t := new(tester)
	t.cover = coverageFlag(flags, &t.options)
	semanticsFlag(flags, &t.options)
	flags.Func("run", "run only the tests whose name or file matches this regular `expression`", func(text string) (err error) {
		t.selects, err = regexp.Compile(text)
		return err
	})
	listFlag(flags, &t.options.Disable, "disable", "skip these `rules` or cases, to see which tests depend on them")
	flags.BoolVar(&t.update, "update", false, `first write what the rules give into each "expect" that is missing or differs`)
	flags.BoolVar(&t.verbose, "v", false, "list the tests that pass too")
	return t
}

func (t *tester) load(paths []string) (*rewriter.Rules, []*dsl.Test, error) {
	rules, err := loadArguments(paths)
	for k := 0; err == nil && k < len(t.options.Disable); k++ {
		_, err = rules.Cases(t.options.Disable[k]) // refuses a misspelt name once, not in every test
	}
	if err != nil {
		return nil, nil, err
	}
	tests, err := rules.Tests(slices.Equal(paths, []string{rewriter.Builtin}))
	if err != nil || t.selects == nil {
		return rules, tests, err
	}
	tests = slices.DeleteFunc(tests, func(test *dsl.Test) bool {
		return !t.selects.MatchString(test.Name) && !t.selects.MatchString(test.Pos.File.Path)
	})
	if len(tests) == 0 {
		err = fmt.Errorf("no test's name or file matches %s", t.selects)
	}
	return rules, tests, err
}

func (t *tester) run(paths []string) error {
	out := show.To(os.Stdout)
	if t.update {
		if err := t.rewriteExpectations(out, paths); err != nil {
			return err
		}
	}
	rules, tests, err := t.load(paths)
	if err != nil {
		return err
	}
	var report rewriter.Report
	failed := 0
	for _, test := range tests {
		result := rules.RunTest(test, t.options)
		if report.Add(result.Report); len(result.Failures) > 0 {
			failed++
			out.Test(test, "FAIL", result.Failures)
		} else if t.verbose {
			out.Test(test, "ok", nil)
		}
	}
	var outputs output.Set
	defer outputs.Discard()
	if err := t.cover.add(&outputs, rules, &report); err != nil {
		return err
	}
	if err := outputs.Commit(); err != nil {
		return err
	}
	if fmt.Printf("%d passed, %d failed\n", len(tests)-failed, failed); failed > 0 {
		return errFindings
	}
	return nil
}

func (t *tester) rewriteExpectations(out *show.Printer, paths []string) error {
	rules, tests, err := t.load(paths)
	if err != nil {
		return err
	}
	var plan update.Plan
	var updated []*dsl.Test
	for _, test := range tests {
		if takes, err := plan.Add(test, rules.RunTest(test, t.options)); err != nil {
			return err
		} else if takes {
			updated = append(updated, test)
		}
	}
	files, err := plan.Files()
	if err == nil {
		err = writeFiles(files)
	}
	if err != nil {
		return err
	}
	for _, test := range updated {
		out.Test(test, "updated", nil)
	}
	return nil
}
