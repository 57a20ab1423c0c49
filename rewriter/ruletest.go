package rewriter

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/compare"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/rules"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Tests returns the tests of the rule files, in order. Those of the embedded packs count only if withBuiltin is set.
func (r *Rules) Tests(withBuiltin bool) ([]*dsl.Test, error) {
	if withBuiltin {
		if err := r.program.CheckAll(); err != nil {
			return nil, err
		}
	}
	return slices.DeleteFunc(r.program.Tests(), func(t *dsl.Test) bool { return t.Pos.File.Embedded && !withBuiltin }), nil
}

// TestResult is the outcome of a rule file's test.
type TestResult struct {
	Failures []string // empty if it passed
	Output   string   // the MIR that the rules gave; "" after an error
	Outdated bool     // it ran, and its "expect" is missing or is not Output
	Report   *Report
}

// RunTest runs one test. Of base, it uses Disable, Interpret, Semantics and the callbacks.
func (r *Rules) RunTest(t *dsl.Test, base Options) TestResult {
	result := TestResult{Report: new(Report)}
	if err := r.runTest(t, base, &result); err != nil {
		result.Failures = append(result.Failures, err.Error())
	}
	return result
}

func (r *Rules) runTest(t *dsl.Test, base Options, result *TestResult) error {
	options := Options{Disable: base.Disable, Interpret: base.Interpret, Semantics: base.Semantics, OnFiring: base.OnFiring, Trace: base.Trace, Guards: true, Threads: 1}
	var warnings []string
	options.OnWarning = func(e *Error) { warnings = append(warnings, e.Message) }
	run, err := r.testRun(t, options)
	if err != nil {
		return err
	}
	name, given, err := testInput(t, &t.Given)
	if err != nil {
		return err
	}
	var got []string
	var target *targets.Target
	run.inspect = func(_ *mir.Document, m *engine.Machine, _ *engine.Result) error {
		target = m.Target
		if err := m.Parse(); err != nil || !m.Fn.Changed() {
			return err
		}
		result.Failures = append(result.Failures, compare.FalseFlags(m.Fn, m.Target, m.Analyses())...)
		return nil
	}
	var output strings.Builder
	result.Report, err = run.stream(&output, Open(name, strings.NewReader(given)))
	if len(t.Errors) > 0 {
		return expectTexts("error", t.Errors, []string{fmt.Sprint(err)})
	} else if err != nil {
		return err
	}
	result.Output = output.String()
	if got, err = compare.Canonical("the result", result.Output, target); err != nil {
		return err
	}
	result.Outdated = true // also if what it expects cannot be read
	if t.Expect != nil {
		if name, given, err = testInput(t, t.Expect); err != nil {
			return err
		}
	}
	want, err := compare.Canonical(name, given, target)
	if err != nil {
		return err
	}
	differs := judge(t, want, got)
	result.Outdated = differs != nil
	return errors.Join(differs, blocked(t, result.Report), expectTexts("warning", t.Warnings, warnings))
}

// testRun prepares the run of a test: its flags, and the phase that it stands in.
func (r *Rules) testRun(t *dsl.Test, options Options) (*run, error) {
	flags := flag.NewFlagSet("flags", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	options.AddFlags(flags)
	if err := flags.Parse(t.Flags); err != nil {
		return nil, fmt.Errorf("flags: %w", err)
	} else if flags.NArg() > 0 {
		return nil, fmt.Errorf("flags: %q is no flag", flags.Arg(0))
	}
	run, err := r.newRun(options)
	if err != nil {
		return nil, err
	}
	if run.fallback = t.Pos.File.Target; len(options.Phases) == 0 {
		if t.Phase != nil {
			run.only = []*dsl.Phase{t.Phase}
		}
	}
	run.config.Lifting = min(run.config.Lifting, matcher.Patterns) // so that each guard is seen to block
	return run, nil
}

// testInput returns a test's body as a MIR file, laid out so that its lines have the numbers that they have in the rule file.
func testInput(t *dsl.Test, body *dsl.TestBody) (name, text string, err error) {
	if body.Path != "" {
		name = t.Pos.File.Beside(body.Path)
		if t.Pos.File.Embedded {
			bytes, err := rules.Packs.ReadFile(strings.TrimPrefix(filepath.ToSlash(name), builtinRoot+"/"))
			return name, string(bytes), err
		}
		bytes, err := os.ReadFile(name)
		return name, string(bytes), err
	}
	head := slices.Concat([]string{"name: test"}, t.Header, []string{"body: |2"})
	if !strings.HasPrefix(strings.TrimSpace(body.Text), "bb.") {
		head = append(head, "  bb.0:")
	}
	lines := strings.Split(body.Text, "\n")
	first := body.Pos.Line()
	if lines[0] == "" {
		lines, first = lines[1:], first+1
	}
	padding := strings.Repeat("\n", max(0, first-1-len(head)))
	return t.Pos.File.Path, padding + strings.Join(head, "\n") + "\n  " + strings.Join(lines, "\n  ") + "\n", nil
}

func judge(t *dsl.Test, want, got []string) error {
	switch {
	case t.Expect == nil && !t.Unchanged && len(t.Warnings) == 0:
		return errors.New(`it has no "expect"; rewrite test -update writes one`)
	case t.Expect == nil && !t.Unchanged, slices.Equal(want, got):
		return nil
	}
	diff := udiff.Unified("expected", "got", strings.Join(want, "\n")+"\n", strings.Join(got, "\n")+"\n")
	return errors.New("the result differs:\n" + strings.TrimSuffix(diff, "\n"))
}

func blocked(t *dsl.Test, report *Report) error {
	for _, name := range t.Blocked {
		var counts *Counts
		for c, candidate := range report.Cases {
			if (c.Name == name || strings.HasSuffix(c.Name, "/"+name)) && (counts == nil || candidate.Matched > counts.Matched) {
				counts = candidate
			}
		}
		if counts == nil {
			return fmt.Errorf("%s was never tried: it is no rule or case, or nothing got as far as it", name)
		} else if counts.Matched == 0 {
			return fmt.Errorf("%s was not blocked: its pattern did not match", name)
		}
	}
	return nil
}

func expectTexts(kind string, want, got []string) error {
	for _, text := range want {
		if !slices.ContainsFunc(got, func(message string) bool { return strings.Contains(message, text) }) {
			return fmt.Errorf("there is no %s that says %q, but there is %q", kind, text, got)
		}
	}
	return nil
}
