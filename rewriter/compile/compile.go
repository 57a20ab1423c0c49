// Package compile turns LLVM IR into assembly or an object file, with rules
// running at their places in the pipeline of llc 22.
//
// It stops llc where a phase belongs, rewrites the MIR, repairs what llc cannot
// read back or would forget, and starts llc again. A phase that has the name of
// an LLVM pass runs in place of that pass, and any other after the pass that its
// "after" names. No shell is involved.
package compile

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Options adjust a compilation. The zero Options write assembly for the IR's own target.
type Options struct {
	// Triple, CPU and Features go to llc too. Phases, if set, are the only ones
	// to run; llc keeps the passes that the others would replace.
	rewriter.Options
	// Enable names phases to run beside the usual ones, such as those that are "auto never".
	Enable []string

	LLC      string   // the program; by default llc-22 or llc on PATH
	LLCFlags []string // for every run of it, such as -O3 or -global-isel
	Object   bool     // write an object file
	// Messages gets llc's warnings, if it is set.
	Messages io.Writer
	// SaveTemps, if set, is a directory that gets the MIR before and after each splice.
	SaveTemps string
}

// ownFlags are those of llc that a compilation sets.
var ownFlags = []string{"o", "x", "filetype", "run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after", "mtriple", "mcpu", "mattr"}

// Run compiles the IR or bitcode in src and writes the result to dst, which gets
// nothing if there is an error. name is the file's, for messages.
func Run(ctx context.Context, rules *rewriter.Rules, dst io.Writer, name string, src io.Reader, options Options) (*rewriter.Report, error) {
	c := &compilation{Options: options, rules: rules, name: name, changed: map[string]bool{}}
	input, err := readSource(name, src)
	if err != nil {
		return nil, err
	}
	if err := c.findLLC(ctx); err != nil {
		return nil, err
	}
	splices, err := c.plan(ctx, input)
	if err != nil {
		return nil, err
	}
	next := func(end string) (string, error) {
		return c.llcOutput(ctx, input.text, end, "-x", "ir", "--", input.argument)
	}
	for k, s := range splices {
		printed, err := next(s.stopFlag(c.passes))
		if err != nil {
			return nil, err
		}
		file := fmt.Sprintf("%s.%d.%s", filepath.Base(name), k+1, s.phases[0])
		rewritten, err := c.rewrite(file, printed, s.phases)
		if err != nil {
			return nil, err
		}
		next = func(end string) (string, error) { return c.restart(ctx, s, file, printed, rewritten, end) }
	}
	filetype := "-filetype=asm"
	if c.Object {
		filetype = "-filetype=obj"
	}
	out, err := next(filetype)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(dst, out)
	return &c.report, err
}

// compilation is one call of Run.
type compilation struct {
	Options
	rules   *rewriter.Rules
	name    string
	llc     llc
	target  *targets.Target
	passes  []string
	report  rewriter.Report
	changed map[string]bool // by function
}

func (c *compilation) findLLC(ctx context.Context) (err error) {
	for _, flag := range c.LLCFlags {
		if name, _, _ := strings.Cut(strings.TrimLeft(flag, "-"), "="); !strings.HasPrefix(flag, "-") {
			return fmt.Errorf("%q is not a flag for llc; join a value to its flag with =", flag)
		} else if slices.Contains(ownFlags, name) {
			return fmt.Errorf("llc's -%s is set by the compilation, and cannot be passed on", name)
		}
	}
	for _, flag := range []string{"-mtriple=" + c.Triple, "-mcpu=" + c.CPU, "-mattr=" + c.Features} {
		if !strings.HasSuffix(flag, "=") {
			c.llc.flags = append(c.llc.flags, flag)
		}
	}
	c.llc.flags = append(c.llc.flags, c.LLCFlags...)
	c.llc.path, err = findLLC(ctx, c.LLC)
	return err
}

// plan asks llc for the input's target and pipeline, and places the phases there.
func (c *compilation) plan(ctx context.Context, input source) ([]splice, error) {
	if strings.HasSuffix(c.name, ".mir") {
		return nil, fmt.Errorf("%s is machine IR, and compile takes LLVM IR", c.name)
	}
	printed, _, err := c.llc.run(ctx, input.text, "-stop-before="+firstPass, "-o", "-", "-x", "ir", "--", input.argument)
	if err != nil {
		return nil, err
	}
	module, err := mir.NewReader(c.name, strings.NewReader(printed)).Next()
	if err != nil {
		return nil, err
	}
	triple := cmp.Or(module.Module.Triple(), c.Triple)
	if c.passes, err = c.llc.passes(ctx, triple); err != nil {
		return nil, err
	}
	c.target = targets.ForTriple(triple)
	p := planner{passes: c.passes, options: &c.Options, isPass: func(name string) bool { return c.llc.hasPass(ctx, triple, name) }}
	p.phases = slices.DeleteFunc(slices.Clone(c.rules.Program().Phases), func(phase *dsl.Phase) bool {
		return phase.Target != targets.Generic() && !phase.Target.MatchesTriple(triple)
	})
	return p.plan()
}

// llcOutput runs a stretch of the pipeline. end says where it stops, or what it writes.
func (c *compilation) llcOutput(ctx context.Context, input, end string, args ...string) (string, error) {
	out, messages, err := c.llc.run(ctx, input, append([]string{end, "-o", "-"}, args...)...)
	if c.Messages != nil && messages != "" {
		fmt.Fprint(c.Messages, messages)
	}
	return out, err
}

// rewrite runs phases on what llc printed.
func (c *compilation) rewrite(file, printed string, phases []string) (string, error) {
	before := filepath.Join(c.SaveTemps, file+".before.mir")
	if err := c.save(before, printed); err != nil {
		return "", err
	}
	options := c.Options.Options
	options.Phases = phases
	fired := 0
	options.OnFiring = func(f rewriter.Firing) {
		if fired, c.changed[f.Function] = fired+1, true; c.OnFiring != nil {
			c.OnFiring(f)
		}
	}
	var out strings.Builder
	report, err := c.rules.Rewrite(&out, before, strings.NewReader(printed), options)
	if err != nil {
		return "", err
	}
	c.report.Add(report)
	if c.report.Functions, c.report.Changed = report.Functions, len(c.changed); c.Limit != nil {
		c.Limit = new(*c.Limit - fired)
	}
	return out.String(), c.save(filepath.Join(c.SaveTemps, file+".after.mir"), out.String())
}

func (c *compilation) save(path, text string) error {
	if c.SaveTemps == "" {
		return nil
	}
	if err := os.MkdirAll(c.SaveTemps, 0o777); err != nil {
		return err
	}
	return os.WriteFile(path, []byte(text), 0o666)
}

// restart has llc go on from a splice. llc verifies all that it reads, though not all
// that it prints would pass. So the verifier is kept off the functions that it
// refuses even as they were before the rules ran.
func (c *compilation) restart(ctx context.Context, s splice, file, printed, rewritten, end string) (string, error) {
	r := targets.Restart{GlobalISel: slices.Contains(c.passes, translator)}
	r.Selecting = r.GlobalISel && slices.Contains(c.passes[s.to:], selectionEnd)
	attempt := func(text, end string, args ...string) (string, error) {
		text, err := c.target.PrepareRestart(file, text, r)
		if err != nil {
			return "", err
		}
		return c.llcOutput(ctx, text, end, append(args, "-x", "mir")...)
	}
	out, err := attempt(rewritten, end, s.startFlag(c.passes))
	if refusedFunction(err) != "" {
		for {
			_, err := attempt(printed, "-run-pass=none")
			name := refusedFunction(err)
			if name == "" || slices.Contains(r.Unverified, name) {
				break
			}
			r.Unverified = append(r.Unverified, name)
		}
	}
	if len(r.Unverified) > 0 {
		out, err = attempt(rewritten, end, s.startFlag(c.passes))
	}
	if err != nil {
		return "", fmt.Errorf("llc cannot go on after %s (-save-temps keeps the machine IR): %w", strings.Join(s.phases, ", "), err)
	}
	return out, nil
}
