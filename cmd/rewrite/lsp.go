package main

import (
	"context"
	"errors"
	"flag"
	"io"
	"os"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/lsp"
)

func init() {
	commands["lsp"] = command{
		usage:    "[-rules PATH]...",
		summary:  "Serve the Language Server Protocol for rule files, on standard input and output.",
		examples: []string{"rewrite lsp", "rewrite lsp -rules builtin -rules rules"},
		setup:    setupLSP,
	}
}

func setupLSP(flags *flag.FlagSet) func([]string) error {
	var rules []string
	flags.Func("rules", "check each file with the rules at this `PATH`; may be repeated (default: builtin and the file's directory)", func(path string) error {
		rules = append(rules, path)
		return nil
	})
	flags.Bool("stdio", true, "accepted, since some editors pass it")
	return func(args []string) error {
		if len(args) > 0 {
			return errors.New("lsp takes no file; the editor names them")
		}
		err := lsp.Serve(context.Background(), struct {
			io.Reader
			io.WriteCloser
		}{os.Stdin, os.Stdout}, rules)
		if errors.Is(err, lsp.ErrNoShutdown) {
			return exitStatus(1) // as the protocol asks
		}
		return err
	}
}
