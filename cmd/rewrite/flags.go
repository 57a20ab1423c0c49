package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/rewriter"
)

// parseFlags lets flags follow the other arguments, as llc does. All after "--" are arguments.
// An unknown flag is an error, or becomes the value of the flag that others names.
func parseFlags(flags *flag.FlagSet, args []string, others string) (rest []string, _ error) {
	flags.SetOutput(io.Discard)
	for len(args) > 0 {
		err := flags.Parse(args)
		left := flags.Args()
		if err != nil && others != "" && strings.HasPrefix(err.Error(), unknownFlag) {
			args = append([]string{"-" + others, args[len(args)-len(left)-1]}, left...)
			continue
		} else if err != nil {
			return nil, usageError(flags, err)
		}
		if used := len(args) - len(left); len(left) == 0 || used > 0 && args[used-1] == "--" {
			return append(rest, left...), nil
		}
		rest, args = append(rest, left[0]), left[1:]
	}
	return rest, nil
}

const unknownFlag = "flag provided but not defined: "

func usageError(flags *flag.FlagSet, err error) error {
	if name, ok := strings.CutPrefix(err.Error(), unknownFlag); ok {
		var known []string
		flags.VisitAll(func(f *flag.Flag) { known = append(known, "-"+f.Name) })
		err = errors.New(spell.Unknown("flag", name, slices.Values(known)))
	}
	return fmt.Errorf("%w (see %s -help)", err, flags.Name())
}

// listFlag declares a flag that takes names between commas, and may be repeated.
func listFlag(flags *flag.FlagSet, into *[]string, name, usage string) {
	flags.Func(name, usage, func(text string) error {
		*into = append(*into, strings.FieldsFunc(text, func(c rune) bool { return c == ',' })...)
		return nil
	})
}

// phasesFlag declares -run-pass for a command that runs nothing.
func phasesFlag(flags *flag.FlagSet, usage string) *[]string {
	phases := new([]string)
	listFlag(flags, phases, "run-pass", usage)
	return phases
}

// pathsFlag declares -rules.
func pathsFlag(flags *flag.FlagSet) *[]string {
	paths := new([]string)
	flags.Func("rules", "a rule file, a directory of them, or builtin (the default); may be repeated: `PATH`", func(path string) error {
		*paths = append(*paths, path)
		return nil
	})
	return paths
}

// rulesFlag declares -rules, and returns the function that loads what it names.
func rulesFlag(flags *flag.FlagSet) func() (*rewriter.Rules, error) {
	paths := pathsFlag(flags)
	return func() (*rewriter.Rules, error) { return loadOrBuiltin(*paths) }
}

func loadOrBuiltin(paths []string) (*rewriter.Rules, error) {
	if len(paths) == 0 {
		return rewriter.Load(rewriter.Builtin)
	}
	return rewriter.Load(paths...)
}

// loadArguments loads the rules that a subcommand's arguments name.
func loadArguments(paths []string) (*rewriter.Rules, error) {
	if len(paths) == 0 {
		return nil, errors.New("name a rule file, a directory of them, or builtin")
	}
	return rewriter.Load(paths...)
}

// limitFlag declares -limit.
func limitFlag(flags *flag.FlagSet, options *rewriter.Options) {
	flags.Func("limit", "stop rewriting after `N` firings, for bisection", func(text string) error {
		n, err := strconv.ParseUint(text, 10, 31)
		options.Limit = new(int(n))
		return errors.Unwrap(err)
	})
}

// percentFlag declares a flag from 0 to 100, which may end in a percent sign.
func percentFlag(flags *flag.FlagSet, name, usage string) *float64 {
	percent := new(float64)
	flags.Func(name, usage, func(text string) (err error) {
		if *percent, err = strconv.ParseFloat(strings.TrimSuffix(text, "%"), 64); err != nil || !(*percent >= 0 && *percent <= 100) {
			return errors.New("write a number from 0 to 100")
		}
		return nil
	})
	return percent
}
