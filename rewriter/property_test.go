package rewriter_test

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter"
)

var seeds = flag.Uint64("seeds", 400, "the number of random rule files to compare with the interpreter")

// transcript returns all that a run shows: each firing and warning, and then the output or the error.
func transcript(rules *rewriter.Rules, input string, interpret bool) (lines []string, _ *rewriter.Report) {
	options := rewriter.Options{CPU: "gfx900", Threads: 1, Interpret: interpret, Limit: new(300)}
	options.OnWarning = func(w *rewriter.Error) { lines = append(lines, w.Error()) }
	options.OnFiring = func(f rewriter.Firing) { lines = append(lines, fmt.Sprint(f)) }
	var out strings.Builder
	report, err := rules.Rewrite(&out, "in.mir", strings.NewReader(input), options)
	return append(lines, fmt.Sprint(err), out.String()), report
}

// constructs names the steps and clauses in steps.
func constructs(steps []dsl.Step, into map[string]bool) {
	for _, step := range steps {
		into[strings.TrimPrefix(fmt.Sprintf("%T", step), "*dsl.")] = true
		switch s := step.(type) {
		case *dsl.Each:
			into[fmt.Sprint("each of: ", s.Users)] = true
			constructs(s.Steps, into)
		case *dsl.Note:
			into[s.Kind] = true
		case *dsl.Build:
			into[strings.Fields(s.Pos.File.Text[s.Pos.Offset:])[0]] = true
		case *dsl.Find:
			for name, has := range map[string]bool{
				"before": !s.Forward, "after": s.Forward, "in block": s.InBlock, "within": s.Within != nil, "by": s.By != nil,
				"as": s.Distance != dsl.NoSlot, "track": len(s.Tracks) > 0, "until": len(s.Until) > 0, "unbounded": s.Stateless, "window": s.FromSlot != dsl.NoSlot,
			} {
				into[name] = into[name] || has
			}
		}
	}
}

// noteFired names all that the cases which fired are made of.
func noteFired(report *rewriter.Report, into map[string]bool) {
	for c, counts := range report.Cases {
		if counts.Fired == 0 {
			continue
		}
		constructs(c.Steps, into)
		stage := c.Part.Stage
		for name, has := range map[string]bool{
			"max": c.Part.Definition.Max, "preserves": len(c.Preserves) > 0, "unchecked": c.Unchecked != 0,
			"once": stage != nil && stage.Once, "repeating": stage != nil && !stage.Once, "bottom-up": stage != nil && stage.BottomUp,
		} {
			into[name] = into[name] || has
		}
	}
}

func TestRandomRulesDoWhatTheInterpreterDoes(t *testing.T) {
	fired := map[string]bool{}
	for seed := range *seeds {
		g := generator{rand.New(rand.NewPCG(seed, 1))}
		text, input := g.rules(), g.function()+g.function()
		if seed%4 == 0 {
			text, input = randomPrelude+g.race(), g.maze()
		}
		rules := loadText(t, text)
		plain, _ := transcript(rules, input, true)
		fast, report := transcript(rules, input, false)
		if !slices.Equal(plain, fast) {
			k := 0
			for plain[k] == fast[k] {
				k++
			}
			t.Fatalf("seed %d:\n%s\n%s\nthe interpreter gives\n%s\nand not\n%s", seed, text, input, plain[k], fast[k])
		}
		if failure := fast[len(fast)-2]; strings.HasSuffix(failure, "error: stop") {
			fired["error"] = true
		} else if failure != "<nil>" {
			t.Fatalf("seed %d: %s in\n%s\n%s", seed, failure, text, input)
		} else {
			noteFired(report, fired)
		}
	}
	maps.DeleteFunc(fired, func(_ string, has bool) bool { return !has })
	for _, name := range []string{
		"Pattern", "Where", "Let", "Find", "Pick", "Yield", "Do", "Redirect", "Erase", "NewReg", "Retype", "SetOperand", "SetFact", "Var", "Define", "Bundle", "Unbundle",
		"replace", "insert", "ensure", "each of: true", "each of: false", "because", "warn", "error", "preserves", "unchecked",
		"before", "after", "in block", "within", "by", "as", "track", "until", "unbounded", "window", "max", "once", "repeating", "bottom-up",
	} {
		if !fired[name] {
			t.Errorf("no rule with %q fired; these did: %q", name, slices.Sorted(maps.Keys(fired)))
		}
	}
}
