package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

func init() {
	commands["verify"] = command{
		usage:    "[flags] RULES...",
		summary:  "Look for an input on which a rule changes a result, or prove that there is none.",
		examples: []string{"rewrite verify mine.rules", "rewrite verify -prove mine.rules", "rewrite verify -strict -semantics mine.yaml builtin mine.rules", "rewrite verify -run shift -effort 10 rules/generic"},
		setup:    setupVerify,
	}
}

func semanticsFlag(flags *flag.FlagSet, options *rewriter.Options) {
	flags.Func("semantics", "a YAML `FILE` that says what more opcodes compute, for verification and for known bits; may be repeated", func(file string) error {
		options.Semantics = append(options.Semantics, file)
		return nil
	})
}

// verification holds the flags that verify and -verify share.
type verification struct {
	options *rewriter.Options
	seed    uint64
	prove   bool
	solver  rewriter.SolverOptions
}

func verificationFlags(flags *flag.FlagSet, options *rewriter.Options) *verification {
	v := &verification{options: options}
	semanticsFlag(flags, options)
	flags.Uint64Var(&v.seed, "seed", 0, "verify on the inputs that follow from `N`")
	flags.BoolVar(&v.prove, "prove", false, "verify for every input, with an SMT solver")
	flags.StringVar(&v.solver.Command, "solver", "z3", "the `COMMAND` of the solver for -prove")
	flags.DurationVar(&v.solver.Limit, "solver-timeout", rewriter.DefaultLimit, "the `TIME` that the solver has for each query")
	return v
}

// with runs some work with the Verifier that the flags ask for.
func (v *verification) with(work func(*rewriter.Verifier) error) error {
	verifier, err := rewriter.NewVerifier(v.seed, v.options.Semantics...)
	if err != nil {
		return err
	} else if !v.prove {
		return work(verifier)
	} else if v.solver.Limit <= 0 {
		return errors.New("-solver-timeout must be above 0")
	}
	var done func()
	v.solver.Progress, done = show.Work("proofs")
	stop, err := verifier.UseSolver(v.solver)
	if err != nil {
		return err
	}
	defer stop()
	defer done()
	return work(verifier)
}

// verifyFlag declares -verify. It returns a wrapper for the rewrites with the options, which reports their verdicts.
func verifyFlag(flags *flag.FlagSet, options *rewriter.Options) func(run func() error) error {
	wanted := flags.Bool("verify", false, "run each changed function before and after, and exit with 1 if they differ")
	v := verificationFlags(flags, options)
	return func(run func() error) error {
		if !*wanted && !v.prove {
			return run()
		}
		count := tally{proves: v.prove}
		options.OnVerdict = count.function
		err := v.with(func(verifier *rewriter.Verifier) error {
			options.Verifier = verifier
			return run()
		})
		if errors.Is(err, rewriter.ErrRefuted) {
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
	verification := verificationFlags(flags, new(rewriter.Options))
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
		var verdicts []rewriter.RuleVerdict
		err = verification.with(func(verifier *rewriter.Verifier) (err error) {
			verdicts, err = rules.Verify(verifier, rewriter.VerifyOptions{
				WithBuiltin: slices.Equal(paths, []string{rewriter.Builtin}), Effort: *effort,
				Select: func(rule *dsl.Case) bool {
					return selects.MatchString(rule.Name) || selects.MatchString(rule.Pos.File.Path)
				},
			})
			return err
		})
		if err != nil {
			return err
		} else if len(verdicts) == 0 {
			return errors.New("there is no rule to verify")
		}
		count := tally{proves: verification.prove}
		for _, v := range verdicts {
			count.of[v.Verdict]++
			fmt.Printf("%s:%d: %s: %s\n", v.Rule.Pos.File.Path, v.Rule.Pos.Line(), v.Rule.Name, describe(v))
		}
		if fmt.Printf("rules: %v\n", count); count.of[rewriter.Refuted] > 0 || *strict && count.of[rewriter.NotChecked] > 0 {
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
		if v.Unproved != "" && v.Unproved != v.Explanation {
			return "not checked: " + v.Explanation + "; no proof: " + v.Unproved
		}
		return "not checked: " + v.Explanation
	case rewriter.Proved:
		return strings.TrimSuffix("proved for every input and constant, "+v.Scope, ", ")
	}
	text := fmt.Sprintf("checked on %d instances", v.Checked)
	if v.Exhaustive > 0 {
		text += fmt.Sprintf(", %d of them on every input", v.Exhaustive)
	}
	if v.NotChecked > 0 {
		text += fmt.Sprintf("; %d more not checked (%s)", v.NotChecked, v.Explanation)
	}
	if v.ProvedInstances > 0 {
		text += fmt.Sprintf("; the solver shows %d of them right for every input", v.ProvedInstances)
	}
	if v.BoundedInstances > 0 {
		text += fmt.Sprintf("; it shows %d right for up to %d rounds of a loop", v.BoundedInstances, rewriter.LoopRounds)
	}
	if v.OpenInstances > 0 {
		text += fmt.Sprintf("; it leaves %d open (%s)", v.OpenInstances, v.WhyOpen)
	}
	if v.Unproved != "" {
		text += "; no proof of the rule itself: " + v.Unproved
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
type tally struct {
	of     [rewriter.Proved + 1]int
	proves bool
}

func (t tally) String() (text string) {
	if t.proves {
		text = fmt.Sprintf("%d proved, ", t.of[rewriter.Proved])
	}
	return text + fmt.Sprintf("%d checked, %d not checked, %d refuted", t.of[rewriter.Checked], t.of[rewriter.NotChecked], t.of[rewriter.Refuted])
}

// function counts and reports the verdict of -verify on a function.
func (t *tally) function(v rewriter.FunctionVerdict) {
	switch t.of[v.Verdict]++; v.Verdict {
	case rewriter.Refuted:
		fmt.Fprintf(os.Stderr, "%s:%d: %s: makes %s behave differently%s\n", v.File, v.Line, v.Rule, printable(v.Function), indented(v.Explanation))
	case rewriter.NotChecked:
		fmt.Fprintf(os.Stderr, "%s:%d: %s is not checked: %s\n", v.File, v.Line, printable(v.Function), strings.TrimSpace(indented(v.Explanation)))
	case rewriter.Checked:
		if v.Unproved != "" {
			fmt.Fprintf(os.Stderr, "%s:%d: %s is checked, with no proof: %s\n", v.File, v.Line, printable(v.Function), printable(v.Unproved))
		}
	}
}
