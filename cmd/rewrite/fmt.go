package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["fmt"] = command{
		usage:    "[-w] [-check] RULES...",
		summary:  "Print rule files in the canonical layout. With -, read standard input.",
		examples: []string{"rewrite fmt mine.rules", "rewrite fmt -w rules", "rewrite fmt -check rules"},
		setup:    setupFmt,
	}
}

func setupFmt(flags *flag.FlagSet) func([]string) error {
	inPlace := flags.Bool("w", false, "write the result over each file")
	check := flags.Bool("check", false, "list the files that would change, and exit with 1 if there is one")
	return func(paths []string) error {
		if *inPlace && (*check || slices.Contains(paths, "-") || slices.Contains(paths, rewriter.Builtin)) {
			return errors.New("-w needs files, and does not go with -check")
		}
		files, err := readRuleFiles(paths)
		if err != nil {
			return err
		}
		var outputs output.Set
		defer outputs.Discard()
		var errs []error
		changed := false
		for _, file := range files {
			text, err := dsl.Format(file.Path, file.Text)
			differs := text != file.Text
			switch {
			case err != nil:
			case *check && differs:
				changed, err = true, put(&outputs, "-", fmt.Sprintln(file.Path))
			case *inPlace && differs:
				err = put(&outputs, file.Path, text)
			case !*check && !*inPlace:
				err = put(&outputs, "-", text)
			}
			errs = append(errs, err)
		}
		if err := errors.Join(errs...); err != nil {
			return err
		}
		if err := outputs.Commit(); err != nil || !changed {
			return err
		}
		return errFindings
	}
}

func readRuleFiles(paths []string) ([]*dsl.File, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a rule file, a directory of them, or - for standard input")
	}
	var loader rewriter.Loader
	for _, path := range paths {
		if path != "-" {
			loader.Add(path)
			continue
		}
		name, src, _ := openInput(path)
		text, err := io.ReadAll(src)
		if err != nil {
			return nil, err
		}
		loader.AddText(name, string(text))
	}
	return loader.Files()
}

func put(outputs *output.Set, path, text string) error {
	w, err := outputs.Open(path)
	if err == nil {
		_, err = io.WriteString(w, text)
	}
	return err
}
