package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/sarif"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/lint"
)

func init() {
	commands["check"] = command{
		usage:   "[flags] RULES...",
		summary: "Find type errors, unused names, shadowed rules and rules that undo each other.",
		examples: []string{
			"rewrite check rules",
			"rewrite check builtin mine.rules",
			"rewrite check -format sarif -o check.sarif rules",
			"rewrite check -dot -run-pass=gcn-dpp-combine builtin | dot -Tsvg -o automaton.svg",
		},
		setup: setupCheck,
	}
}

func setupCheck(flags *flag.FlagSet) func([]string) error {
	format := flags.String("format", "text", "the `format` of the findings: text, or sarif for code scanning")
	path := flags.String("o", "-", "write the findings or the drawing to `FILE`")
	draw := flags.Bool("dot", false, "draw the phases' automata for Graphviz instead")
	phases := phasesFlag(flags, "with -dot, draw only these `phases`")
	return func(paths []string) error {
		if *format != "text" && *format != "sarif" {
			return fmt.Errorf("unknown format %q (there are text and sarif)", *format)
		}
		rules, err := loadArguments(paths)
		if err == nil && *draw {
			return writeWhole(*path, func(w io.Writer) error { return lint.Draw(w, rules, *phases) })
		}
		var findings []lint.Finding
		if err == nil {
			findings, err = lint.Check(rules)
		}
		faults, hasFaults := errors.AsType[dsl.Errors](err)
		switch {
		case *format == "sarif" && (err == nil || hasFaults):
			err = errors.Join(err, writeWhole(*path, func(w io.Writer) error { return sarif.Write(w, faults, findings) }))
		case err == nil && *path == "-":
			show.To(os.Stdout).Findings(findings)
		case err == nil:
			err = writeWhole(*path, func(w io.Writer) error {
				show.To(w).Findings(findings)
				return nil
			})
		}
		if err == nil && len(findings) > 0 {
			return errFindings
		}
		return err
	}
}
