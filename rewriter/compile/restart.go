package compile

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/pipeline"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// firstPass starts every pipeline.
const firstPass = "pre-isel-intrinsic-lowering"

// restarts is a compilation without the plug-in. It stops llc where a phase belongs, rewrites the MIR,
// repairs what it knows llc to misread, and starts llc again. MIR does not hold all that llc knows,
// so the result can be wrong.
type restarts struct {
	*compilation
	rules   *rewriter.Rules
	target  *targets.Target
	passes  []string
	report  rewriter.Report
	changed map[string]bool // by function
}

// splice is a stop of llc, which joins those of the plan that no pass separates.
type splice struct {
	from, to int
	phases   []string
}

func (c *restarts) run(ctx context.Context, input source) (string, error) {
	splices, err := c.plan(ctx, input)
	if err != nil {
		return "", err
	}
	next := func(end string) (string, error) {
		return c.llcOutput(ctx, input.text, end, "-x", "ir", "--", input.argument)
	}
	for k, s := range splices {
		printed, err := next(s.stopFlag(c.passes))
		if err != nil {
			return "", err
		}
		file := fmt.Sprintf("%s.%d.%s", filepath.Base(c.name), k+1, s.phases[0])
		rewritten, err := c.rewrite(file, printed, s.phases)
		if err != nil {
			return "", err
		}
		next = func(end string) (string, error) { return c.restart(ctx, s, file, printed, rewritten, end) }
	}
	return next(c.filetype())
}

// plan asks llc for the input's target and pipeline, and places the phases there.
func (c *restarts) plan(ctx context.Context, input source) ([]splice, error) {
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
	isPass := func(name string) bool { return c.llc.hasPass(ctx, triple, name) }
	stops, err := pipeline.Plan(c.rules, pipeline.Pipeline{Triple: triple, Passes: c.passes, IsPass: isPass}, c.forPipeline())
	var splices []splice
	for _, stop := range stops {
		if len(splices) == 0 || splices[len(splices)-1].to < stop.From {
			splices = append(splices, splice{from: stop.From})
		}
		last := &splices[len(splices)-1]
		for _, phase := range stop.Phases {
			if stop.To > last.to || !slices.Contains(last.phases, phase.Name) {
				last.to, last.phases = stop.To, append(last.phases, phase.Name)
			}
		}
	}
	return splices, err
}

// llcOutput runs a stretch of the pipeline. end says where it stops, or what it writes.
func (c *restarts) llcOutput(ctx context.Context, input, end string, args ...string) (string, error) {
	out, messages, err := c.llc.run(ctx, input, append([]string{end, "-o", "-"}, args...)...)
	c.say(messages)
	return out, err
}

// rewrite runs phases on what llc printed.
func (c *restarts) rewrite(file, printed string, phases []string) (string, error) {
	before := filepath.Join(c.SaveTemps, file+".before.mir")
	if err := c.save(before, printed); err != nil {
		return "", err
	}
	options := c.Options.Options
	options.Phases = phases
	fired := 0
	options.OnFiring = func(f rewriter.Firing) {
		if !f.FactsOnly {
			c.changed[f.Function] = true
		}
		if fired++; c.OnFiring != nil {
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

func (c *restarts) save(path, text string) error {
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
func (c *restarts) restart(ctx context.Context, s splice, file, printed, rewritten, end string) (string, error) {
	r := targets.Restart{GlobalISel: slices.Contains(c.passes, pipeline.Translator)}
	r.Selecting = r.GlobalISel && slices.Contains(c.passes[s.to:], pipeline.SelectionEnd)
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

// instance names the pass at an index as llc's -start and -stop flags do.
func instance(passes []string, index int) string {
	earlier := 0
	for _, pass := range passes[:index] {
		if pass == passes[index] {
			earlier++
		}
	}
	if earlier == 0 {
		return passes[index]
	}
	return fmt.Sprintf("%s,%d", passes[index], earlier)
}

// stopFlag ends a run of llc at the splice. It names the pass that a phase named, since the others may be analyses.
func (s splice) stopFlag(passes []string) string {
	if s.to > s.from && s.phases[0] == passes[s.from] {
		return "-stop-before=" + instance(passes, s.from)
	}
	return "-stop-after=" + instance(passes, s.from-1)
}

func (s splice) startFlag(passes []string) string { return "-start-after=" + instance(passes, s.to-1) }
