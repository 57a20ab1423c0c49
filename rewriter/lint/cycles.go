package lint

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/matcher"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/targets"
)

// A rule is tried on instances of its pattern until it has fired on enough of them.
const (
	mostInstances = 400
	enoughFirings = 40
)

// cycles runs each rule's phase on functions made from the rule's pattern, and reports the runs that reach no fixpoint.
func (l *linter) cycles() error {
	benches := map[*targets.Target]*bench{}
	var reported []*dsl.Case
	for _, part := range l.Parts {
		if !l.owns(part.Pos) || part.Stage == nil || part.Stage.Once || slices.Contains(reported, part.Cases()[0]) {
			continue
		}
		target := part.Pos.File.Target
		if benches[target] == nil {
			b, err := newBench(target)
			if err != nil {
				return err
			}
			benches[target] = b
		}
		cycle, example := benches[target].search(l.Program, part.Cases()[0])
		first := slices.IndexFunc(cycle, func(c *dsl.Case) bool { return l.owns(c.Pos) && !slices.Contains(reported, c) })
		if first >= 0 {
			reported = append(reported, cycle...)
			l.findings = append(l.findings, Finding{Cycle, cycle[first].Pos, describeCycle(cycle[first], cycle), example})
		}
	}
	return nil
}

func describeCycle(first *dsl.Case, cycle []*dsl.Case) string {
	var others []string
	for _, c := range cycle {
		if c != first {
			others = append(others, fmt.Sprintf("%s (%v)", c.Name, c.Pos))
		}
	}
	if len(others) == 0 {
		return fmt.Sprintf("rule %s is a cycle by itself: it fires again on its own result, so no fixpoint is reached", first.Name)
	}
	return fmt.Sprintf("rules %s and %s form a cycle: they undo each other, so no fixpoint is reached", first.Name, strings.Join(others, " and "))
}

// bench runs rules of one target, with a machine for each of some typical CPUs.
type bench struct {
	catalogue *instance.Catalogue
	machines  []*engine.Machine
}

func newBench(target *targets.Target) (*bench, error) {
	set, err := semantics.Load(target)
	if err != nil {
		return nil, err
	}
	b, cpus := &bench{catalogue: instance.NewCatalogue(set)}, set.Examples.CPUs
	if len(cpus) == 0 {
		cpus = append([]string{""}, target.CPUNames()[:min(1, len(target.CPUNames()))]...)
	}
	for _, name := range cpus {
		cpu, err := target.Subtarget(name, "")
		if err != nil {
			return nil, err
		}
		b.machines = append(b.machines, engine.New(&engine.Config{Lifting: matcher.Constants, Firings: true}, cpu))
	}
	return b, nil
}

// search returns the rules of a cycle, in the order of the text, and the body of a function that shows it.
func (b *bench) search(program *dsl.Program, rule *dsl.Case) (cycle []*dsl.Case, example string) {
	maker, fired := b.catalogue.NewMaker(program, rule, 1), 0
	for try := 0; try < mostInstances && fired < enoughFirings && cycle == nil; try++ {
		m := b.machines[try%len(b.machines)]
		text, ok := maker.FromPattern(m.Subtarget, false)
		fn, module, err := instance.Read(text)
		if !ok || err != nil {
			continue
		}
		result := m.Begin(fn, module)
		_ = m.Run(rule.Part.Stage.Phase, true) // an instance that the phase refuses shows nothing
		if slices.ContainsFunc(result.Firings, func(f engine.Firing) bool { return f.Rule == rule }) {
			fired++
		}
		_, body, _ := strings.Cut(text, "bb.0:\n")
		cycle, example = result.Cycle, strings.TrimSuffix(body, "\n...\n")
	}
	slices.SortFunc(cycle, func(a, b *dsl.Case) int {
		return slices.Index(program.Parts, a.Part) - slices.Index(program.Parts, b.Part)
	})
	return cycle, example
}
