// Package compile turns LLVM IR into assembly or an object file, with rules
// running at their places in the pipeline of llc 22.
//
// llc runs once, with a plug-in that shows each function to the rules and applies
// their edits. The first compilation builds that plug-in into the user's cache. A
// declared phase that has the name of an LLVM pass runs in place of that pass, and
// any other after the pass that its "after" names. No shell is involved.
package compile

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/pipeline"
	"github.com/rewrite/rewrite/internal/plugin"
	"github.com/rewrite/rewrite/rewriter"
)

// Options adjust a compilation. The zero Options write assembly for the IR's own target.
type Options struct {
	// Triple, CPU and Features go to llc. Phases, if set, are the only ones
	// to run; llc keeps the passes that the others would replace.
	rewriter.Options
	// Enable names phases to run beside the usual ones, such as those that are "auto never".
	Enable []string

	LLC      string   // the program; by default llc-22 or llc on PATH
	LLCFlags []string // for it, such as -O3 or -global-isel
	// LLVMConfig is the program that says how to build the plug-in; by default llvm-config-22 or llvm-config on PATH.
	LLVMConfig string
	Object     bool // write an object file
	// Messages gets llc's warnings, if it is set, and the one that the plug-in cannot be built.
	Messages io.Writer
	// SaveTemps, if set, is a directory that gets the MIR before and after each stop.
	SaveTemps string
	// Resend has the plug-in make every instruction anew at each stop, which must change nothing. It is for testing that.
	Resend bool
}

// ownFlags are those of llc that a compilation sets.
var ownFlags = []string{"o", "x", "filetype", "run-pass", "passes", "start-before", "start-after", "stop-before", "stop-after", "mtriple", "mcpu", "mattr"}

// Run compiles the IR or bitcode in src and writes the result to dst, which gets
// nothing if there is an error. name is the file's, for messages.
//
// Where the plug-in cannot be built, Run warns, and stops and restarts llc instead. That can miscompile.
func Run(ctx context.Context, rules *rewriter.Rules, dst io.Writer, name string, src io.Reader, options Options) (*rewriter.Report, error) {
	return RunLoading(ctx, func() (*rewriter.Rules, error) { return rules, nil }, dst, name, src, options)
}

// RunLoading is Run for rules that are still being loaded. It calls wait for them once llc has started.
func RunLoading(ctx context.Context, wait func() (*rewriter.Rules, error), dst io.Writer, name string, src io.Reader, options Options) (*rewriter.Report, error) {
	if strings.HasSuffix(name, ".mir") {
		return nil, fmt.Errorf("%s is machine IR, and compile takes LLVM IR", name)
	}
	c := &compilation{Options: options, wait: wait, name: name}
	input, err := readSource(name, src)
	if err != nil {
		return nil, err
	}
	if err := c.findLLC(ctx); err != nil {
		return nil, err
	}
	out, report, err := c.run(ctx, input)
	if err != nil {
		return nil, err
	}
	_, err = io.WriteString(dst, out)
	return report, err
}

// compilation is one call of Run.
type compilation struct {
	Options
	wait func() (*rewriter.Rules, error)
	name string
	llc  llc
}

func (c *compilation) run(ctx context.Context, input source) (string, *rewriter.Report, error) {
	path, err := plugin.Build(ctx, c.LLVMConfig)
	if missing, ok := errors.AsType[*plugin.UnbuildableError](err); ok && ctx.Err() == nil {
		return c.runRestarting(ctx, input, missing)
	} else if err != nil {
		return "", nil, err
	}
	server := pipeline.NewServer(c.wait, *c.forPipeline())
	c.llc.serve = server.Serve
	out, messages, err := c.llc.run(ctx, input.text, "-load-pass-plugin="+path, c.filetype(), "-o", "-", "-x", "ir", "--", input.argument)
	report, modules, failure := server.Result()
	switch {
	case failure != nil:
		return "", nil, failure
	case err != nil:
		return "", nil, err
	case modules == 0:
		return "", nil, errors.New("with these flags llc does not call the plug-in, so no rule would run")
	}
	c.say(messages)
	return out, report, nil
}

func (c *compilation) runRestarting(ctx context.Context, input source, why error) (string, *rewriter.Report, error) {
	rules, err := c.wait()
	if err != nil {
		return "", nil, err
	}
	warning := fmt.Sprintf("stopping and restarting llc, which can miscompile even if no rule fires, and does not look into inline assembly; %v", why)
	if c.say("rewrite: warning: " + warning + "\n"); c.Messages == nil && c.OnWarning != nil {
		c.OnWarning(&rewriter.Error{File: c.name, Line: 1, Column: 1, Message: warning})
	}
	r := &restarts{compilation: c, rules: rules, changed: map[string]bool{}}
	out, err := r.run(ctx, input)
	return out, &r.report, err
}

func (c *compilation) say(messages string) {
	if c.Messages != nil && messages != "" {
		fmt.Fprint(c.Messages, messages)
	}
}

func (c *compilation) filetype() string {
	if c.Object {
		return "-filetype=obj"
	}
	return "-filetype=asm"
}

func (c *compilation) forPipeline() *pipeline.Options {
	return &pipeline.Options{Options: c.Options.Options, Enable: c.Enable, Name: c.name, SaveTemps: c.SaveTemps, Resend: c.Resend, LLVMConfig: c.LLVMConfig}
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
