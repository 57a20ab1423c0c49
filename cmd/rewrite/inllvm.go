package main

import (
	"errors"
	"flag"
	"os"
	"sync"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/internal/pipeline"
	"github.com/rewrite/rewrite/rewriter"
)

// inLLVM is what the commands share that run rules inside LLVM: compile, cc and engine.
type inLLVM struct {
	options    pipeline.Options
	paths      *[]string
	llvmConfig *string
	stats      bool

	load   func() (*rewriter.Rules, error) // waits for the rules
	cover  *coverageOutput
	verify func(run func() error) error
}

func newInLLVM(flags *flag.FlagSet) *inLLVM {
	in := &inLLVM{paths: pathsFlag(flags), llvmConfig: llvmConfigFlag(flags)}
	in.load = sync.OnceValues(func() (*rewriter.Rules, error) { return loadOrBuiltin(*in.paths) })
	o := &in.options
	o.AddFlags(flags)
	o.OnWarning = printWarning
	in.cover, in.verify = coverageFlag(flags, &o.Options), verifyFlag(flags, &o.Options)
	limitFlag(flags, &o.Options)
	listFlag(flags, &o.Enable, "enable", "also run these `phases`, which do not run unasked")
	flags.BoolVar(&in.stats, "stats", false, "print the firings of each rule on standard error")
	flags.BoolVar(&o.Trace, "trace", false, "print each firing with its before and after on standard error")
	flags.StringVar(&o.SaveTemps, "save-temps", "", "keep the machine IR from before and after each phase in `DIR`")
	flags.BoolVar(&o.VerifyAll, "verify-machineinstrs", false, "have LLVM's verifier check what the shipped rules make too; it always checks yours")
	flags.BoolVar(&o.Resend, "resend", false, "test the plug-in: wherever a phase runs, make every instruction anew")
	return in
}

// start follows the parsing of flags. The rules load while LLVM starts.
func (in *inLLVM) start() {
	go in.load()
	in.options.LLVMConfig = *in.llvmConfig
	if in.options.Trace {
		in.options.OnFiring = show.To(os.Stderr).Firing
	}
}

// forBuild is start for a compiler that has its own command line. Errors are printed as they happen, ahead of the compiler's.
func (in *inLLVM) forBuild() error {
	if o := &in.options; o.Triple != "" || o.CPU != "" || o.Features != "" {
		return errors.New("the compiler knows the target; give it --target, -mcpu or -march, in place of -mtriple, -mcpu and -mattr")
	}
	in.options.WholeBuild, in.cover.shared, in.options.OnError = true, true, printError
	in.start()
	return nil
}

// finish adds the coverage to a command's outputs, commits them and prints the statistics.
func (in *inLLVM) finish(outputs *output.Set, report *rewriter.Report) error {
	rules, err := in.load()
	if err != nil {
		return err
	}
	if err := in.cover.add(outputs, rules, report); err != nil {
		return err
	}
	if in.stats {
		show.To(os.Stderr).Stats(report)
	}
	return outputs.Commit()
}

// report is finish for a command whose only output is the coverage.
func (in *inLLVM) report(server *pipeline.Server) error {
	outputs := output.Set{Disposable: true}
	defer outputs.Discard()
	report, _, _ := server.Result()
	return in.finish(&outputs, report)
}
