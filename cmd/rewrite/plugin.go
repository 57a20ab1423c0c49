package main

import (
	"errors"
	"flag"
	"fmt"
	"os"

	"github.com/rewrite/rewrite/internal/pipeline"
	"github.com/rewrite/rewrite/internal/plugin"
)

func init() {
	commands["plugin"] = command{
		usage:    "[-llvm-config PATH]",
		summary:  "Build the LLVM plug-in if need be, and print its path.",
		examples: []string{`REWRITE_FLAGS="-rules mine.rules" clang-22 -fpass-plugin="$(rewrite plugin)" -O2 -c main.c`},
		setup:    setupPlugin,
	}
	commands["engine"] = command{
		usage:    "[flags]",
		summary:  "Serve the plug-in, which runs this with $REWRITE_FLAGS when there is no launcher.",
		examples: []string{`REWRITE_FLAGS="-rules mine.rules -stats" llc-22 -load-pass-plugin="$(rewrite plugin)" main.ll`},
		setup:    setupEngine,
	}
}

func llvmConfigFlag(flags *flag.FlagSet) *string {
	return flags.String("llvm-config", "", "the `PATH` of LLVM 22's llvm-config, for building the plug-in (default: llvm-config-22, then llvm-config)")
}

func setupPlugin(flags *flag.FlagSet) func([]string) error {
	llvmConfig := llvmConfigFlag(flags)
	return func(args []string) error {
		if len(args) > 0 {
			return errors.New("plugin takes no arguments")
		}
		ctx, stop := interruptible()
		defer stop()
		path, err := plugin.Build(ctx, *llvmConfig)
		if err != nil {
			return err
		}
		self, err := os.Executable()
		if err == nil {
			path, err = plugin.Beside(path, self)
		}
		if err == nil {
			fmt.Println(path)
		}
		return err
	}
}

func setupEngine(flags *flag.FlagSet) func([]string) error {
	in := newInLLVM(flags)
	return func(args []string) error {
		if len(args) > 0 {
			return fmt.Errorf("REWRITE_FLAGS takes only flags, and %q is none", args[0])
		} else if info, err := os.Stdin.Stat(); err != nil || info.Mode()&os.ModeSocket == 0 {
			return errors.New("only the plug-in runs this; see rewrite plugin -help")
		}
		if err := in.forBuild(); err != nil {
			return err
		}
		return in.verify(func() error {
			var server *pipeline.Server
			in.options.OnEnd = func() error { return in.report(server) }
			server = pipeline.NewServer(in.load, in.options)
			server.Serve(plugin.NewChannel(os.Stdin))
			return nil // the compiler reports the outcome
		})
	}
}
