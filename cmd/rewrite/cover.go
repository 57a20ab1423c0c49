package main

import (
	"crypto/rand"
	"errors"
	"flag"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/rewriter/coverage"
)

func init() {
	commands["cover"] = command{
		usage:   "[flags] FILE|DIR...",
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
		paths, err := coverageFiles(paths)
		if err != nil {
			return err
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

// coverageFiles puts the coverage files of each directory in its place.
func coverageFiles(paths []string) (files []string, _ error) {
	for _, path := range paths {
		if !isDirectory(path) {
			files = append(files, path)
			continue
		}
		names, _ := fs.Glob(os.DirFS(path), "*.json")
		if len(names) == 0 {
			return nil, fmt.Errorf("%s has no coverage file; nothing was compiled with -coverage, or under LTO linked with it", path)
		}
		for _, name := range names {
			files = append(files, filepath.Join(path, name))
		}
	}
	return files, nil
}

func isDirectory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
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

// coverageOutput is where -coverage writes, if anywhere.
type coverageOutput struct {
	path string
	// shared says that many runs have this flag, so a path with no extension is a directory even if it is new.
	shared bool
}

func coverageFlag(flags *flag.FlagSet, options *rewriter.Options) *coverageOutput {
	c := new(coverageOutput)
	flags.Func("coverage", "write which rules fired and which guards held to `PATH`, for rewrite cover; in a directory, each run writes a file of its own", func(path string) error {
		c.path, options.Guards = path, true
		return nil
	})
	return c
}

// add adds the coverage file to a command's outputs.
func (c *coverageOutput) add(outputs *output.Set, rules *rewriter.Rules, report *rewriter.Report) error {
	path := c.path
	if path == "" {
		return nil
	}
	if _, err := os.Stat(path); isDirectory(path) || strings.HasSuffix(path, "/") || c.shared && err != nil && filepath.Ext(path) == "" && path != "-" {
		if err := os.MkdirAll(path, 0o777); err != nil {
			return err
		}
		path = filepath.Join(path, strings.ToLower(rand.Text())+".json")
	}
	w, err := outputs.Open(path)
	if err != nil {
		return err
	}
	return coverage.New(rules, report).Write(w, "json")
}
