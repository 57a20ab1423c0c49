package main

import (
	"bufio"
	"errors"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/mirdiff"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/sarif"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/internal/assembly"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands[""] = command{
		usage:   "[flags] [FILE...]",
		summary: "Apply rewrite rules to LLVM machine IR, or to AMDGPU assembly and code objects. With no FILE, or with -, read standard input.",
		examples: []string{
			"rewrite -rules rules/amdgpu in.mir",
			"rewrite -mtriple=amdgcn -mcpu=gfx900 -run-pass=gcn-dpp-combine -stats -o out.mir in.mir",
			"rewrite -rules builtin -rules mine.rules -w *.mir",
			"rewrite -mcpu=gfx942 -check kernel.s",
		},
		setup: func(flags *flag.FlagSet) func([]string) error { return newApply(flags).run },
	}
}

// apply is the main job.
type apply struct {
	load    func() (*rewriter.Rules, error)
	cover   *coverageOutput
	options rewriter.Options
	llc     machineVerifier
	verify  func(run func() error) error

	code machineCode

	output, format                     string
	inPlace, check, diff, stats, trace bool
	version, timePasses                bool

	rules    *rewriter.Rules
	report   rewriter.Report
	findings []assembly.Finding // of -check
	log      *show.Printer
}

func newApply(flags *flag.FlagSet) *apply {
	a := &apply{load: rulesFlag(flags), log: show.To(os.Stderr)}
	a.options.AddFlags(flags)
	a.cover = coverageFlag(flags, &a.options)
	a.verify = verifyFlag(flags, &a.options)
	flags.StringVar(&a.output, "o", "-", "write the result to `FILE`")
	flags.BoolVar(&a.inPlace, "w", false, "write the result over each input")
	flags.BoolVar(&a.check, "check", false, "print each rewrite that would happen, write no code, and exit with 1 if there is one")
	flags.BoolVar(&a.diff, "diff", false, "print a unified diff instead of the result")
	a.llc.addFlags(flags)
	flags.BoolVar(&a.version, "version", false, "print the version")
	flags.BoolVar(&a.stats, "stats", false, "print the firings of each rule on standard error")
	flags.BoolVar(&a.timePasses, "time-passes", false, "print each phase's time, without reading and printing, on standard error")
	flags.BoolVar(&a.trace, "trace", false, "print each firing with its before and after on standard error")
	flags.BoolVar(&a.options.StripComments, "strip-comments", false, "drop comments, as llc does")
	flags.BoolVar(&a.options.Interpret, "interpret", false, "try every rule in turn, with no automaton or worklist")
	flags.IntVar(&a.options.Threads, "j", 0, "rewrite `N` functions at once (default: one per core)")
	limitFlag(flags, &a.options)
	flags.StringVar(&a.format, "format", "text", "the `format` of what -check finds: text, or sarif for code scanning")
	a.code.addFlags(flags)
	return a
}

func (a *apply) run(files []string) (err error) {
	if a.version {
		printVersion()
		return nil
	}
	if len(files) == 0 {
		files = []string{"-"}
	}
	if a.inPlace && (a.output != "-" || a.check || a.diff || slices.Contains(files, "-")) {
		return errors.New("-w needs files, and goes with none of -o, -check and -diff")
	} else if a.check && a.diff {
		return errors.New("-check and -diff do not go together")
	} else if a.format != "text" && a.format != "sarif" {
		return fmt.Errorf("unknown format %q (there are text and sarif)", a.format)
	} else if a.format != "text" && !a.check {
		return errors.New("-format is for -check")
	}
	a.code.tools.LLVMConfig = *a.code.llvmConfig
	defer a.code.tools.Close()
	a.load = sync.OnceValues(a.load)
	a.options.OnWarning, a.options.Trace = printWarning, a.trace
	if a.check || a.trace || a.options.Limit != nil {
		a.options.OnFiring = a.fired
	}
	outputs := output.Set{Disposable: !a.inPlace && !a.overwritesInput(files)}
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
	if err := a.cover.add(&outputs, a.rules, &a.report); err != nil {
		return err
	}
	if err := outputs.Commit(); err != nil {
		return err
	}
	if a.stats {
		a.log.Stats(&a.report)
	}
	for _, phase := range slices.Sorted(maps.Keys(a.report.Elapsed)) {
		if a.timePasses {
			fmt.Fprintf(os.Stderr, "%.4f s in %s\n", a.report.Elapsed[phase].Seconds(), phase)
		}
	}
	return a.printFindings()
}

func (a *apply) printFindings() (err error) {
	if a.format == "sarif" {
		err = writeWhole(a.output, func(w io.Writer) error { return sarif.WriteFindings(w, a.findings) })
	} else {
		var text strings.Builder
		for _, f := range a.findings {
			fmt.Fprintln(&text, printable(f.String()))
		}
		fmt.Print(text.String())
	}
	if a.check {
		a.code.noteUnchecked()
	}
	if err == nil && len(a.findings) > 0 {
		return errFindings
	}
	return err
}

// overwritesInput reports whether -o names an input, by any path.
func (a *apply) overwritesInput(files []string) bool {
	out, err := os.Stat(a.output)
	return err == nil && slices.ContainsFunc(files, func(path string) bool {
		in, err := os.Stat(path)
		if path == "-" {
			in, err = os.Stdin.Stat()
		}
		return err == nil && os.SameFile(in, out)
	})
}

func (a *apply) file(outputs *output.Set, path string) error {
	name, file, err := openInput(path)
	if err != nil {
		return err
	}
	defer file.Close()
	src, done := io.Reader(file), func() {}
	if !a.trace {
		src, done = show.Progress(file, name)
	}
	defer done()
	buffered := bufio.NewReader(src)
	if language := a.code.languageOf(name, buffered); language != machineIR {
		return a.machineCodeFile(outputs, path, name, language, buffered)
	}
	src = buffered
	before := new(strings.Builder)
	if a.diff {
		src = io.TeeReader(src, before)
	}
	var source *rewriter.Source
	var watch *inlineWatch
	if !a.code.inline {
		if a.check {
			watch = &inlineWatch{Reader: src}
			src = watch
		}
		source = rewriter.Open(name, src)
	}
	rewrite := func(dst io.Writer) (*rewriter.Report, error) {
		if source == nil {
			return a.rewriteLookingInside(dst, name, src)
		}
		return a.rules.RewriteSource(dst, source, a.options)
	}
	if a.rules, err = a.load(); err != nil {
		return err
	}
	dst := io.Discard
	if a.inPlace {
		dst, err = outputs.Open(path)
	} else if !a.check {
		dst, err = outputs.Open(a.output)
	}
	if err != nil {
		return err
	}
	var report *rewriter.Report
	if a.diff || a.llc.wanted {
		report, err = a.rewriteWhole(dst, name, rewrite, before)
	} else {
		report, err = rewrite(dst)
	}
	if err != nil {
		return err
	}
	watch.warn(name, report)
	if a.report.Add(report); a.inPlace && report.Changed == 0 && !a.options.StripComments {
		outputs.Drop(path)
	}
	return nil
}

// rewriteWhole keeps the result in memory, for the flags that need all of it. before fills with the input, for -diff.
func (a *apply) rewriteWhole(dst io.Writer, name string, rewrite func(io.Writer) (*rewriter.Report, error), before *strings.Builder) (*rewriter.Report, error) {
	var after strings.Builder
	report, err := rewrite(&after)
	if err == nil && a.llc.wanted {
		err = a.llc.check(name, after.String(), a.options, report)
	}
	if err != nil {
		return nil, err
	}
	return report, a.write(dst, name, before.String(), after.String())
}

// write gives dst a file's new text, or the difference from its old one.
func (a *apply) write(dst io.Writer, name, before, after string) error {
	if !a.diff {
		_, err := io.WriteString(dst, after)
		return err
	}
	diff, err := mirdiff.Unified(name, before, after)
	if err != nil {
		return err
	}
	screen := show.To(dst)
	if a.output == "-" {
		screen = show.To(os.Stdout)
	}
	return screen.Diff(dst, diff)
}

func (a *apply) fired(f rewriter.Firing) {
	if a.options.Limit != nil {
		*a.options.Limit-- // for the files that follow
	}
	if a.check && !f.FactsOnly {
		for _, reason := range f.Reasons {
			a.findings = append(a.findings, findingOf(f, reason))
		}
	}
	if a.trace {
		a.log.Firing(f)
	}
}
