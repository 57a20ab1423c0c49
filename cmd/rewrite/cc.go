package main

import (
	"context"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"syscall"

	"github.com/rewrite/rewrite/internal/clang"
	"github.com/rewrite/rewrite/internal/pipeline"
	"github.com/rewrite/rewrite/internal/plugin"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["cc"] = command{
		usage:   "[flags] -- COMPILER ARGS...",
		summary: "Run clang with the rules inside it.",
		examples: []string{
			"rewrite cc -rules mine.rules -stats -- clang-22 -O2 -c main.c",
			"rewrite cc -rules builtin -rules mine.rules -coverage cov/ -- clang++-22 -x hip --offload-arch=gfx942 -O3 -c kernel.hip",
			`make CC="rewrite cc -rules $PWD/mine.rules -- clang-22"`,
		},
		setup: setupCC,
	}
}

func setupCC(flags *flag.FlagSet) func([]string) error {
	in := newInLLVM(flags)
	return func(line []string) error {
		if len(line) == 0 {
			return errors.New("name the compiler and its arguments after --")
		}
		ctx, stop := interruptible()
		defer stop()
		command := clang.Parse(line)
		if command.MakesNoCode() || plugin.Building() {
			return exitOf(compiler(ctx, line).Run())
		}
		if err := errors.Join(in.forBuild(), command.Check(ctx)); err != nil {
			return err
		}
		path, err := plugin.Build(ctx, *in.llvmConfig)
		if err != nil {
			return err
		}
		inputs, err := in.inputs()
		if err != nil {
			return err
		}
		if line, err = command.Loading(ctx, path, inputs); err != nil {
			return err
		}
		return in.verify(func() error { return in.runCompiler(compiler(ctx, line)) })
	}
}

func (in *inLLVM) runCompiler(compiler *exec.Cmd) error {
	server := pipeline.NewServer(in.load, in.options)
	err := plugin.Run(compiler, server.Serve)
	switch _, modules, failure := server.Result(); {
	case errors.Is(failure, rewriter.ErrRefuted):
		return failure
	case failure != nil:
		return exitStatus(exitError)
	case err != nil || modules == 0:
		return exitOf(err)
	}
	return in.report(server)
}

func compiler(ctx context.Context, line []string) *exec.Cmd {
	command := exec.CommandContext(ctx, line[0], line[1:]...)
	command.Stdin, command.Stdout, command.Stderr = os.Stdin, os.Stdout, os.Stderr
	command.Env = append(os.Environ(), "CCACHE_DISABLE=1") // it would not know that the rules have changed
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGTERM) }
	return command
}

// exitOf passes on a compiler's exit status, or its signal as a shell would.
func exitOf(err error) error {
	exit, ok := errors.AsType[*exec.ExitError](err)
	if !ok {
		return err
	} else if status := exit.Sys().(syscall.WaitStatus); status.Signaled() {
		return exitStatus(128 + status.Signal())
	}
	return exitStatus(exit.ExitCode())
}

// inputs lists what the user's rules are read from. A directory is among them so that a new file in it
// rebuilds, unless the build runs there and so changes it each time.
func (in *inLLVM) inputs() (paths []string, _ error) {
	if !slices.ContainsFunc(*in.paths, func(path string) bool { return path != rewriter.Builtin }) {
		return nil, nil
	}
	rules, err := in.load()
	if err != nil {
		return nil, err
	}
	paths = slices.Clone(rules.Program().Descriptions)
	for _, file := range rules.Program().Files {
		if file.Embedded {
			continue
		}
		if paths = append(paths, file.Path); !slices.Contains(*in.paths, file.Path) {
			paths = append(paths, filepath.Dir(file.Path))
		}
	}
	for _, path := range *in.paths {
		if path != rewriter.Builtin {
			paths = append(paths, path)
		}
	}
	for k := range paths {
		paths[k], _ = filepath.Abs(paths[k])
	}
	here, _ := os.Getwd()
	slices.Sort(paths)
	return slices.DeleteFunc(slices.Compact(paths), func(path string) bool { return path == here }), nil
}
