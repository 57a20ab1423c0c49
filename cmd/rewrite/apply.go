package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands[""] = command{
		usage:   "[flags] [FILE...]",
		summary: "Apply rewrite rules to LLVM machine IR. With no FILE, or with -, read standard input.",
		examples: []string{
			"rewrite -rules rules/amdgpu in.mir",
			"rewrite -mtriple=amdgcn -mcpu=gfx900 -run-pass=gcn-dpp-combine -stats -o out.mir in.mir",
			"rewrite -rules builtin -rules mine.rules -w *.mir",
		},
		setup: func(flags *flag.FlagSet) func([]string) error { return newApply(flags).run },
	}
}

// apply is the main job.
type apply struct {
	load    func() (*rewriter.Rules, error)
	cover   func(*output.Set, *rewriter.Rules, *rewriter.Report) error
	options rewriter.Options
	verify  func(run func() error) error

	output                       string
	inPlace, check, stats, trace bool
	timePasses                   bool

	rules    *rewriter.Rules
	report   rewriter.Report
	findings int
}

func newApply(flags *flag.FlagSet) *apply {
	a := &apply{load: rulesFlag(flags)}
	a.options.AddFlags(flags)
	a.cover = coverageFlag(flags, &a.options)
	a.verify = verifyFlag(flags, &a.options)
	flags.StringVar(&a.output, "o", "-", "write the result to `FILE`")
	flags.BoolVar(&a.inPlace, "w", false, "write the result over each input")
	flags.BoolVar(&a.check, "check", false, "print each rewrite that would happen, write no MIR, and exit with 1 if there is one")
	flags.BoolVar(&a.stats, "stats", false, "print the firings of each rule on standard error")
	flags.BoolVar(&a.timePasses, "time-passes", false, "print each phase's time, without reading and printing, on standard error")
	flags.BoolVar(&a.trace, "trace", false, "print each firing with its before and after on standard error")
	flags.BoolVar(&a.options.StripComments, "strip-comments", false, "drop comments, as llc does")
	flags.BoolVar(&a.options.Interpret, "interpret", false, "try every rule in turn, with no automaton or worklist")
	flags.IntVar(&a.options.Threads, "j", 0, "rewrite `N` functions at once (default: one per core)")
	flags.Func("limit", "stop after `N` firings, for bisection", func(text string) error {
		n, err := strconv.ParseUint(text, 10, 31)
		a.options.Limit = new(int(n))
		return errors.Unwrap(err)
	})
	flags.Func("x", "the input's `language`, which must be mir", func(language string) error {
		if language != "mir" {
			return errors.New("only mir is read; rewrite compile takes LLVM IR")
		}
		return nil
	})
	return a
}

func (a *apply) run(files []string) (err error) {
	if len(files) == 0 {
		files = []string{"-"}
	}
	if a.inPlace && (a.output != "-" || a.check || slices.Contains(files, "-")) {
		return errors.New("-w needs files, and goes with neither -o nor -check")
	}
	if a.rules, err = a.load(); err != nil {
		return err
	}
	a.options.OnWarning, a.options.Trace = printWarning, a.trace
	if a.check || a.trace || a.options.Limit != nil {
		a.options.OnFiring = a.fired
	}
	var outputs output.Set
	defer outputs.Discard()
	err = a.verify(func() error {
		for _, file := range files {
			if err := a.file(&outputs, file); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if err := a.cover(&outputs, a.rules, &a.report); err != nil {
		return err
	}
	if err := outputs.Commit(); err != nil {
		return err
	}
	if a.stats {
		printStats(&a.report)
	}
	for _, phase := range slices.Sorted(maps.Keys(a.report.Elapsed)) {
		if a.timePasses {
			fmt.Fprintf(os.Stderr, "%.4f s in %s\n", a.report.Elapsed[phase].Seconds(), phase)
		}
	}
	if a.findings > 0 {
		return errFindings
	}
	return nil
}

func (a *apply) file(outputs *output.Set, path string) (err error) {
	name, src, dst := "<stdin>", os.Stdin, io.Discard
	if path != "-" {
		if src, err = os.Open(path); err != nil {
			return err
		}
		defer src.Close()
		name = path
	}
	if a.inPlace {
		dst, err = outputs.Open(path)
	} else if !a.check {
		dst, err = outputs.Open(a.output)
	}
	if err != nil {
		return err
	}
	report, err := a.rules.Rewrite(dst, name, src, a.options)
	if err != nil {
		return err
	}
	if a.report.Add(report); a.inPlace && report.Changed == 0 && !a.options.StripComments {
		outputs.Drop(path)
	}
	return nil
}

func (a *apply) fired(f rewriter.Firing) {
	if a.options.Limit != nil {
		*a.options.Limit-- // for the files that follow
	}
	if a.check {
		a.findings++
		for _, reason := range f.Reasons {
			fmt.Printf("%s:%d: %s: %s\n", f.File, f.Line, f.Rule, reason)
		}
	}
	if a.trace {
		fmt.Fprintf(os.Stderr, "%s:%d: %s: %s\n", f.File, f.Line, strings.Join(append([]string{f.Rule}, f.Cases...), ", "), strings.Join(f.Reasons, "; "))
		for _, change := range f.Changes {
			fmt.Fprintln(os.Stderr, " ", change)
		}
	}
}

// printStats lists the rules and the cases of actions and "max" functions that fired.
func printStats(report *rewriter.Report) {
	fmt.Fprintf(os.Stderr, "%d of %d functions changed\n", report.Changed, report.Functions)
	for _, c := range slices.SortedFunc(maps.Keys(report.Cases), func(a, b *dsl.Case) int { return strings.Compare(a.Name, b.Name) }) {
		if def := c.Part.Definition; report.Cases[c].Fired > 0 && (def.Keyword != "func" || def.Max) {
			fmt.Fprintf(os.Stderr, "%8d %s\n", report.Cases[c].Fired, c.Name)
		}
	}
}
