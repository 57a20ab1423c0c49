package main

import (
	"flag"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["test"] = command{
		usage:    "[flags] RULES...",
		summary:  "Run the tests in rule files.",
		examples: []string{"rewrite test rules", "rewrite test -run 'partial mask' rules/amdgpu", "rewrite test builtin mine.rules"},
		setup:    setupTest,
	}
}

func setupTest(flags *flag.FlagSet) func([]string) error {
	pattern := flags.String("run", "", "run only the tests whose name or file matches this regular `expression`")
	var options rewriter.Options
	cover := coverageFlag(flags, &options)
	return func(paths []string) error {
		selects, err := regexp.Compile(*pattern)
		if err != nil {
			return err
		}
		rules, err := loadArguments(paths)
		if err != nil {
			return err
		}
		tests, err := rules.Tests(slices.Equal(paths, []string{rewriter.Builtin}))
		if err != nil {
			return err
		}
		passed, failed := 0, 0
		var report rewriter.Report
		for _, t := range tests {
			if !selects.MatchString(t.Name) && !selects.MatchString(t.Pos.File.Path) {
				continue
			}
			result := rules.RunTest(t, options)
			report.Add(result.Report)
			if len(result.Failures) == 0 {
				passed++
				continue
			}
			failed++
			fmt.Printf("%v: FAIL %q\n  %s\n", t.Pos, t.Name, strings.ReplaceAll(strings.Join(result.Failures, "\n"), "\n", "\n  "))
		}
		var outputs output.Set
		defer outputs.Discard()
		if err := cover(&outputs, rules, &report); err != nil {
			return err
		}
		if err := outputs.Commit(); err != nil {
			return err
		}
		if fmt.Printf("%d passed, %d failed\n", passed, failed); failed > 0 {
			return errFindings
		}
		return nil
	}
}
