package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strconv"
	"strings"
	"syscall"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/rewriter/compile"
)

func init() {
	commands["compile"] = command{
		usage:   "[flags] FILE.ll",
		summary: "Compile LLVM IR with llc, running each phase at its place in the pipeline.",
		examples: []string{
			"rewrite compile -mcpu=gfx90a kernel.ll",
			"rewrite compile -mcpu=gfx90a -enable amdgpu-peephole -stats -filetype=obj -o kernel.o kernel.ll",
			"rewrite compile -rules builtin -rules mine.rules -O3 -Xllc -amdgpu-sdwa-peephole=0 kernel.ll",
		},
		setup: setupCompile,
	}
}

func setupCompile(flags *flag.FlagSet) func([]string) error {
	options := compile.Options{Messages: os.Stderr}
	options.OnWarning = printWarning
	load, cover := rulesFlag(flags), coverageFlag(flags, &options.Options)
	compileFlags(flags, &options)
	path := flags.String("o", "-", "write the result to `FILE`")
	stats := flags.Bool("stats", false, "print the firings of each rule on standard error")
	return func(args []string) error {
		if len(args) != 1 {
			return errors.New("name one file of LLVM IR, or - for standard input")
		}
		rules, err := load()
		if err != nil {
			return err
		}
		name, src, err := openInput(args[0])
		if err != nil {
			return err
		}
		defer src.Close()
		var outputs output.Set
		defer outputs.Discard()
		dst, err := outputs.Open(*path)
		if err != nil {
			return err
		}
		ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
		defer stop()
		context.AfterFunc(ctx, stop) // a second signal ends the program at once
		report, err := compile.Run(ctx, rules, dst, name, src, options)
		if err != nil {
			return err
		}
		if err := cover(&outputs, rules, report); err != nil {
			return err
		}
		if *stats {
			show.To(os.Stderr).Stats(report)
		}
		return outputs.Commit()
	}
}

func compileFlags(flags *flag.FlagSet, options *compile.Options) {
	options.AddFlags(flags)
	pass := func(flag string) error {
		options.LLCFlags = append(options.LLCFlags, flag)
		return nil
	}
	flags.StringVar(&options.LLC, "llc", "", "the `PATH` of llc 22 (default: llc-22, then llc)")
	flags.Func("Xllc", "give every run of llc this `FLAG`; may be repeated", pass)
	for level := range 4 {
		flags.BoolFunc(fmt.Sprint("O", level), "as in llc", func(string) error { return pass(fmt.Sprint("-O", level)) })
	}
	flags.BoolFunc("global-isel", "as in llc", func(value string) error { return pass("-global-isel=" + value) })
	flags.Func("filetype", "write `asm` (the default) or obj", func(kind string) error {
		if options.Object = kind == "obj"; !options.Object && kind != "asm" {
			return errors.New("write asm or obj")
		}
		return nil
	})
	flags.Func("enable", "also run these `phases`, which do not run unasked", func(names string) error {
		options.Enable = append(options.Enable, strings.Split(names, ",")...)
		return nil
	})
	flags.Func("limit", "stop rewriting after `N` firings, for bisection", func(text string) error {
		n, err := strconv.ParseUint(text, 10, 31)
		options.Limit = new(int(n))
		return errors.Unwrap(err)
	})
	flags.StringVar(&options.SaveTemps, "save-temps", "", "keep the machine IR from before and after each phase in `DIR`")
}
