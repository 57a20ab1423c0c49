package compile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
)

// The passes that every pipeline of its kind has.
const (
	firstPass    = "pre-isel-intrinsic-lowering"
	translator   = "irtranslator" // GlobalISel's first
	legalizer    = "legalizer"
	selectionEnd = "finalize-isel"
)

// splice is a stop of llc. Its passes run up to index from, the phases run, and
// llc goes on at index to. The two are equal unless the phases replace passes.
type splice struct {
	from, to int
	phases   []string
}

// planner places phases in a pipeline.
type planner struct {
	passes  []string
	phases  []*dsl.Phase // of the target, in the order that they run
	isPass  func(name string) bool
	options *Options
}

// plan returns the stops, in order.
func (p *planner) plan() ([]splice, error) {
	chosen, err := p.chosen()
	if err != nil {
		return nil, err
	}
	var splices []splice
	for _, phase := range chosen {
		places, err := p.place(phase)
		if absent, ok := err.(notInPipeline); ok {
			err = p.skip(phase, absent)
		}
		if err != nil {
			return nil, err
		}
		splices = append(splices, places...)
	}
	slices.SortStableFunc(splices, func(a, b splice) int { return cmp.Or(a.from-b.from, a.to-b.to) })
	var merged []splice
	for _, s := range splices {
		if len(merged) == 0 || merged[len(merged)-1].to < s.from {
			merged = append(merged, s)
		} else if last := &merged[len(merged)-1]; s.to > last.to || !slices.Contains(last.phases, s.phases[0]) {
			last.to, last.phases = s.to, append(last.phases, s.phases...)
		}
	}
	return merged, nil
}

// chosen returns the phases that the options ask for.
func (p *planner) chosen() ([]*dsl.Phase, error) {
	known := []string{"none"}
	for _, phase := range p.phases {
		known = append(known, phase.Name)
	}
	for _, name := range slices.Concat(p.options.Phases, p.options.Enable) {
		if !slices.Contains(known, name) {
			return nil, fmt.Errorf("%s for this target", spell.Unknown("phase", name, slices.Values(known)))
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(p.phases), func(phase *dsl.Phase) bool {
		return !p.isNamed(phase) && (phase.Never || len(p.options.Phases) > 0)
	})
	if named := slices.Concat(p.options.Phases, p.options.Enable); len(p.options.Phases) > 0 {
		slices.SortStableFunc(chosen, func(a, b *dsl.Phase) int { return slices.Index(named, a.Name) - slices.Index(named, b.Name) })
	}
	return chosen, nil
}

func (p *planner) isNamed(phase *dsl.Phase) bool {
	return slices.Contains(p.options.Phases, phase.Name) || slices.Contains(p.options.Enable, phase.Name)
}

// notInPipeline names a pass that llc has, but does not run with these flags.
type notInPipeline string

func (n notInPipeline) Error() string { return "with these flags llc does not run " + string(n) }

// skip leaves out a phase that has no place: silently if it is a shipped one, and never if it was asked for.
func (p *planner) skip(phase *dsl.Phase, why notInPipeline) error {
	problem := at(phase, "phase %s cannot run: %v", phase.Name, why)
	if p.isNamed(phase) {
		return problem
	}
	if p.options.OnWarning != nil && !phase.Pos.File.Embedded {
		p.options.OnWarning(problem)
	}
	return nil
}

// place returns a splice for each time that a phase runs.
func (p *planner) place(phase *dsl.Phase) (places []splice, _ error) {
	for k, pass := range p.passes {
		if pass == phase.Name {
			places = append(places, splice{k, k + 1, []string{phase.Name}})
		}
	}
	if len(places) == 0 {
		if p.isPass(phase.Name) {
			return nil, notInPipeline(phase.Name)
		}
		position, err := p.position(phase)
		if err != nil {
			return nil, err
		}
		places = []splice{{position, position, []string{phase.Name}}}
	}
	if first := p.firstMachinePass(); places[0].from <= first {
		return nil, at(phase, "phase %s would run before there is machine IR; %s makes that", phase.Name, p.passes[first])
	}
	return places, nil
}

// position returns the index of the pass that follows a phase which replaces none.
func (p *planner) position(phase *dsl.Phase) (position int, _ error) {
	after, has, lacks := phase.After, phase.Requires.Has|phase.Auto.Has, phase.Requires.Lacks|phase.Auto.Lacks
	switch {
	case len(after) > 0:
	case has&dsl.NoVRegs != 0 || lacks&dsl.SSA != 0:
		return 0, at(phase, "phase %s needs a place in llc's pipeline; add a line such as: after postrapseudos", phase.Name)
	case has&dsl.Selected != 0:
		after = []string{selectionEnd}
	case has&dsl.Legalized != 0:
		after = []string{legalizer}
	case lacks&dsl.Legalized != 0 || phase.Target == targets.Generic() && slices.Contains(p.passes, translator):
		after = []string{translator}
	default:
		after = []string{selectionEnd}
	}
	for _, name := range after {
		next := slices.Index(p.passes, name) + 1
		if other := slices.IndexFunc(p.phases, func(q *dsl.Phase) bool { return q.Name == name }); next == 0 && other >= 0 {
			places, err := p.place(p.phases[other]) // Load has refused circles
			if err != nil {
				return 0, err
			}
			next = places[0].to
		} else if next == 0 && p.isPass(name) {
			return 0, notInPipeline(name)
		} else if next == 0 {
			return 0, at(phase, "phase %s comes after the %s", phase.Name, spell.Unknown("pass", name, slices.Values(p.passes)))
		}
		position = max(position, next)
	}
	return position, nil
}

// firstMachinePass returns the index of the pass that turns IR into machine IR, or -1.
func (p *planner) firstMachinePass() int {
	return slices.IndexFunc(p.passes, func(pass string) bool {
		return pass == translator || strings.HasSuffix(pass, "-isel")
	})
}

func at(phase *dsl.Phase, format string, values ...any) *rewriter.Error {
	return phase.Pos.Error(fmt.Sprintf(format, values...))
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
