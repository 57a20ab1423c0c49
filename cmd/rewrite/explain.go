package main

import (
	"errors"
	"flag"
	"os"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["explain"] = command{
		usage:   "[flags] FILE:LINE",
		summary: "Say why each rule did or did not fire on the instruction at a line.",
		examples: []string{
			"rewrite explain in.mir:42",
			"rewrite explain -mcpu=gfx900 -run-pass=gcn-dpp-combine in.mir:42",
			"rewrite explain -rules mine.rules -rule and-of-not in.mir:42",
		},
		setup: setupExplain,
	}
}

func setupExplain(flags *flag.FlagSet) func([]string) error {
	load, options, focus := rulesFlag(flags), rewriter.Options{OnWarning: printWarning}, show.Focus{}
	options.AddFlags(flags)
	semanticsFlag(flags, &options)
	flags.StringVar(&focus.Rule, "rule", "", "explain only the rule or case of this `NAME`, even if its opcode is another")
	flags.BoolVar(&focus.All, "all", false, "show every miss, not only the nearest")
	return func(args []string) error {
		path, line, ok := fileAndLine(args)
		if !ok {
			return errors.New("name one instruction as FILE:LINE, such as in.mir:42")
		}
		rules, err := load()
		if err == nil && focus.Rule != "" {
			_, err = rules.Cases(focus.Rule)
		}
		if err != nil {
			return err
		}
		name, src, err := openInput(path)
		if err != nil {
			return err
		}
		defer src.Close()
		explanation, err := rules.Explain(name, src, line, options)
		if err != nil {
			return err
		}
		show.To(os.Stdout).Explanation(name, line, explanation, focus)
		return explanation.Err
	}
}

// fileAndLine takes FILE:LINE, also with the column and colon that follow it in a message.
func fileAndLine(args []string) (path string, line int, ok bool) {
	if len(args) != 1 {
		return "", 0, false
	}
	path = strings.TrimSuffix(args[0], ":")
	for range 2 {
		at := strings.LastIndexByte(path, ':')
		n, err := strconv.ParseUint(path[at+1:], 10, 31)
		if at < 0 || err != nil {
			break
		}
		path, line = path[:at], int(n)
	}
	return path, line, line > 0
}
