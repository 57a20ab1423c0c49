package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/output"
	"github.com/rewrite/rewrite/rewriter/compile"
)

func init() {
	commands["compile"] = command{
		usage:   "[flags] FILE.ll",
		summary: "Compile LLVM IR with llc, running each phase at its place in the pipeline.",
		examples: []string{
			"rewrite compile -mcpu=gfx90a kernel.ll",
			"rewrite compile -mcpu=gfx90a -enable amdgpu-peephole -stats -filetype=obj -o kernel.o kernel.ll",
			"rewrite compile -rules builtin -rules mine.rules -O3 -relocation-model=pic kernel.ll",
		},
		setup:      setupCompile,
		otherFlags: "Xllc",
	}
}

func setupCompile(flags *flag.FlagSet) func([]string) error {
	in := newInLLVM(flags)
	options := compile.Options{Messages: os.Stderr}
	llcFlags(flags, &options)
	path := flags.String("o", "-", "write the result to `FILE`")
	return func(args []string) error {
		if len(args) != 1 {
			return errors.New("name one file of LLVM IR, or - for standard input; join the value of a flag of llc to it with =")
		}
		in.start()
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
		ctx, stop := interruptible()
		defer stop()
		return in.verify(func() error {
			options.Options, options.Enable, options.SaveTemps = in.options.Options, in.options.Enable, in.options.SaveTemps
			options.Resend, options.LLVMConfig = in.options.Resend, *in.llvmConfig
			if in.options.VerifyAll {
				options.LLCFlags = append(options.LLCFlags, "-verify-machineinstrs")
			}
			report, err := compile.RunLoading(ctx, in.load, dst, name, src, options)
			if err != nil {
				return err
			}
			return in.finish(&outputs, report)
		})
	}
}

// interruptible returns a context that the first signal cancels. A second one ends the program at once.
func interruptible() (context.Context, func()) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	return ctx, stop
}

func llcFlags(flags *flag.FlagSet, options *compile.Options) {
	pass := func(flag string) error {
		options.LLCFlags = append(options.LLCFlags, flag)
		return nil
	}
	flags.StringVar(&options.LLC, "llc", "", "the `PATH` of llc 22 (default: llc-22, then llc)")
	flags.Func("Xllc", "give llc this `FLAG`, as is done with any flag that is not listed here; may be repeated", pass)
	for level := range 4 {
		flags.BoolFunc(fmt.Sprint("O", level), "as in llc", func(string) error { return pass(fmt.Sprint("-O", level)) })
	}
	flags.BoolFunc("global-isel", "as in llc", func(value string) error { return pass("-global-isel=" + value) })
	for _, name := range strings.Fields("march relocation-model code-model target-abi float-abi frame-pointer") {
		flags.Func(name, "as in llc: `NAME`", func(value string) error { return pass("-" + name + "=" + value) })
	}
	flags.Func("filetype", "write `asm` (the default) or obj", func(kind string) error {
		if options.Object = kind == "obj"; !options.Object && kind != "asm" {
			return errors.New("write asm or obj")
		}
		return nil
	})
}
