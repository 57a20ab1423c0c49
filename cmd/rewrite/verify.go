package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["verify"] = command{
		usage:    "[flags] RULES...",
		summary:  "Run code before and after each rule, and look for a difference.",
		examples: []string{"rewrite verify mine.rules", "rewrite verify -strict -semantics mine.yaml builtin mine.rules", "rewrite verify -run shift -effort 10 rules/generic"},
		setup:    setupVerify,
	}
}

func semanticsFlag(flags *flag.FlagSet, options *rewriter.Options) {
	flags.Func("semantics", "a YAML `FILE` that says what more opcodes compute, for verification and for known bits; may be repeated", func(file string) error {
		options.Semantics = append(options.Semantics, file)
		return nil
	})
}

// verifierFlags declares -semantics and -seed, and returns the function that makes their Verifier.
func verifierFlags(flags *flag.FlagSet, options *rewriter.Options) func() (*rewriter.Verifier, error) {
	semanticsFlag(flags, options)
	seed := flags.Uint64("seed", 0, "verify on the inputs that follow from `N`")
	return func() (*rewriter.Verifier, error) { return rewriter.NewVerifier(*seed, options.Semantics...) }
}

// verifyFlag declares -verify. It returns a wrapper for the rewrites with the options, which reports their verdicts.
func verifyFlag(flags *flag.FlagSet, options *rewriter.Options) func(run func() error) error {
	wanted := flags.Bool("verify", false, "run each changed function before and after, and exit with 1 if they differ")
	newVerifier := verifierFlags(flags, options)
	return func(run func() error) (err error) {
		if !*wanted {
			return run()
		}
		if options.Verifier, err = newVerifier(); err != nil {
			return err
		}
		count := tally{}
		options.OnVerdict = count.function
		if err = run(); errors.Is(err, rewriter.ErrRefuted) {
			err = errFindings
		} else if err != nil {
			return err
		}
		fmt.Fprintf(os.Stderr, "changed functions: %v\n", count)
		return err
	}
}

// maxEffort keeps a mistyped -effort from filling memory.
const maxEffort = 1000

func setupVerify(flags *flag.FlagSet) func([]string) error {
	newVerifier := verifierFlags(flags, new(rewriter.Options))
	strict := flags.Bool("strict", false, "exit with 1 for a rule that was not checked, too")
	pattern := flags.String("run", "", "verify only the rules whose name or file matches this regular `expression`")
	effort := flags.Float64("effort", 1, "generate this `many` times the usual number of instances")
	return func(paths []string) error {
		if !(*effort > 0 && *effort <= maxEffort) {
			return fmt.Errorf("-effort must be above 0 and at most %d", maxEffort)
		}
		selects, err := regexp.Compile(*pattern)
		if err != nil {
			return err
		}
		rules, err := loadArguments(paths)
		if err != nil {
			return err
		}
		verifier, err := newVerifier()
		if err != nil {
			return err
		}
		verdicts, err := rules.Verify(verifier, rewriter.VerifyOptions{
			WithBuiltin: slices.Equal(paths, []string{rewriter.Builtin}), Effort: *effort,
			Select: func(rule *dsl.Case) bool {
				return selects.MatchString(rule.Name) || selects.MatchString(rule.Pos.File.Path)
			},
		})
		if err != nil {
			return err
		} else if len(verdicts) == 0 {
			return errors.New("there is no rule to verify")
		}
		count := tally{}
		for _, v := range verdicts {
			count[v.Verdict]++
			fmt.Printf("%s:%d: %s: %s\n", v.Rule.Pos.File.Path, v.Rule.Pos.Line(), v.Rule.Name, describe(v))
		}
		if fmt.Printf("rules: %v\n", count); count[rewriter.Refuted] > 0 || *strict && count[rewriter.NotChecked] > 0 {
			return errFindings
		}
		return nil
	}
}

func describe(v rewriter.RuleVerdict) string {
	switch v.Verdict {
	case rewriter.Refuted:
		return "refuted" + indented(v.Explanation)
	case rewriter.NotChecked:
		return "not checked: " + v.Explanation
	}
	text := fmt.Sprintf("checked on %d instances", v.Checked)
	if v.Exhaustive > 0 {
		text += fmt.Sprintf(", %d of them on every input", v.Exhaustive)
	}
	if v.NotChecked > 0 {
		text += fmt.Sprintf("; %d more not checked (%s)", v.NotChecked, v.Explanation)
	}
	return text
}

func indented(lines string) (text string) {
	for line := range strings.SplitSeq(lines, "\n") {
		text += "\n  " + printable(line)
	}
	return text
}

// tally counts verdicts.
type tally map[rewriter.Verdict]int

func (t tally) String() string {
	return fmt.Sprintf("%d checked, %d not checked, %d refuted", t[rewriter.Checked], t[rewriter.NotChecked], t[rewriter.Refuted])
}

// function counts and reports the verdict of -verify on a function.
func (t tally) function(v rewriter.FunctionVerdict) {
	switch t[v.Verdict]++; v.Verdict {
	case rewriter.Refuted:
		fmt.Fprintf(os.Stderr, "%s:%d: %s: makes %s behave differently%s\n", v.File, v.Line, v.Rule, printable(v.Function), indented(v.Explanation))
	case rewriter.NotChecked:
		fmt.Fprintf(os.Stderr, "%s:%d: %s is not checked: %s\n", v.File, v.Line, printable(v.Function), v.Explanation)
	}
}
