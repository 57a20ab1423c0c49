package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rewriter/coverage"
)

func init() {
	commands["cover"] = command{
		usage:   "[flags] FILE...",
		summary: "Merge coverage files, and report the rules that never fired.",
		examples: []string{
			"rewrite test -coverage c.json rules && rewrite cover -min 100 c.json",
			"rewrite cover -format html -o coverage.html job1.json job2.json",
			`rewrite cover -format markdown c.json >> "$GITHUB_STEP_SUMMARY"`,
		},
		setup: setupCover,
	}
}

func setupCover(flags *flag.FlagSet) func([]string) error {
	format := flags.String("format", "text", "the report's `format`: text, json, lcov, cobertura, html or markdown")
	path := flags.String("o", "-", "write the report to `FILE`")
	least := percentFlag(flags, "min", "exit with 1 unless this `percent` of the rules and cases fired")
	leastGuards := percentFlag(flags, "min-guards", "exit with 1 unless this `percent` of the guards were seen both true and false")
	return func(paths []string) error {
		if len(paths) == 0 {
			return errors.New("name a coverage file, as -coverage writes")
		}
		var merged coverage.Profile
		for _, path := range paths {
			if err := mergeCoverage(&merged, path); err != nil {
				return err
			}
		}
		if err := writeWhole(*path, func(w io.Writer) error { return merged.Write(w, *format) }); err != nil {
			return err
		}
		t := merged.Totals()
		return errors.Join(gate(t.Fired, t.Cases, *least, "rules and cases fired"), gate(t.BothWays, t.Guards, *leastGuards, "guards were seen both ways"))
	}
}

func mergeCoverage(into *coverage.Profile, path string) error {
	name, src, err := openInput(path)
	if err != nil {
		return err
	}
	defer src.Close()
	profile, err := coverage.Read(src)
	if err == nil {
		err = profile.CheckFresh()
	}
	if err == nil {
		err = into.Merge(profile)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	return nil
}

func gate(part, all int, percent float64, what string) error {
	if 100*float64(part) >= percent*float64(all) {
		return nil
	}
	fmt.Fprintf(os.Stderr, "rewrite: %d of %d %s, which is under %v%%\n", part, all, what, percent)
	return errFindings
}

// coverageFlag declares -coverage, and returns the function that adds that file, if any, to a command's outputs.
func coverageFlag(flags *flag.FlagSet, options *rewriter.Options) func(*output.Set, *rewriter.Rules, *rewriter.Report) error {
	var path string
	flags.Func("coverage", "write which rules fired and which guards held to `FILE`, for rewrite cover", func(text string) error {
		path, options.Guards = text, true
		return nil
	})
	return func(outputs *output.Set, rules *rewriter.Rules, report *rewriter.Report) error {
		if path == "" {
			return nil
		}
		w, err := outputs.Open(path)
		if err != nil {
			return err
		}
		return coverage.New(rules, report).Write(w, "json")
	}
}
