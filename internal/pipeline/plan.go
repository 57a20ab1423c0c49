// Package pipeline runs rules inside LLVM's code generator.
//
// Plan says where among LLVM's passes each phase belongs. A Server answers the
// plug-in: it sends that plan, and then rewrites each function at each stop.
package pipeline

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
	Translator   = "irtranslator" // GlobalISel's first
	legalizer    = "legalizer"
	selector     = "instruction-select" // and its last
	SelectionEnd = "finalize-isel"
	verifier     = "machineverifier"
	copyLowering = "postrapseudos"
)

// Pipeline is what one code generator is about to run.
type Pipeline struct {
	Triple string
	Passes []string
	// Held says, by the index of a pass, what LLVM keeps after it that an edit would make false.
	Held map[int]string
	// IsPass reports whether LLVM has a pass of that name in any pipeline.
	IsPass func(name string) bool
}

// expansion returns the index of the pass that expands the target's pseudo instructions once copies are lowered, or else of that lowering.
func (p *Pipeline) expansion() int {
	lowering := slices.Index(p.Passes, copyLowering)
	return lowering + 1 + slices.IndexFunc(p.Passes[lowering+1:], func(pass string) bool { return strings.HasSuffix(pass, "-expand-pseudo") })
}

// Stop is a place for phases. The passes run up to index From, the phases run, and
// the passes go on at index To. The two are equal unless the phases replace a pass.
type Stop struct {
	From, To int
	Phases   []*dsl.Phase
}

// isLowering reports whether LLVM counts on the stop for work that its own pass would have done.
func (s *Stop) isLowering() bool {
	return s.To > s.From && slices.ContainsFunc(s.Phases, func(p *dsl.Phase) bool { return p.Required })
}

// planner places phases in a pipeline.
type planner struct {
	Pipeline
	rules   *rewriter.Rules
	phases  []*dsl.Phase // of the target, in the order that they run
	options *Options
}

// Plan returns the stops, in order.
func Plan(rules *rewriter.Rules, pipeline Pipeline, options *Options) ([]Stop, error) {
	p := planner{Pipeline: pipeline, rules: rules, options: options}
	p.phases = slices.DeleteFunc(slices.Clone(rules.Program().Phases), func(phase *dsl.Phase) bool {
		return phase.Target != targets.Generic() && !phase.Target.MatchesTriple(p.Triple)
	})
	chosen, err := p.chosen()
	if err != nil {
		return nil, err
	}
	var all []Stop
	for _, phase := range chosen {
		places, err := p.place(phase)
		if absent, ok := err.(notInPipeline); ok {
			err = p.skip(phase, absent)
		}
		for k := 0; k < len(places) && err == nil; k++ {
			err = p.check(phase, places[k])
		}
		if err != nil {
			return nil, err
		}
		all = append(all, places...)
	}
	slices.SortStableFunc(all, func(a, b Stop) int { return cmp.Or(a.From-b.From, a.To-b.To) })
	var stops []Stop
	for _, s := range all {
		if n := len(stops) - 1; n >= 0 && stops[n].From == s.From && stops[n].To == s.To {
			stops[n].Phases = append(stops[n].Phases, s.Phases...)
		} else {
			stops = append(stops, s)
		}
	}
	return stops, nil
}

// chosen returns the phases that the options ask for.
func (p *planner) chosen() ([]*dsl.Phase, error) {
	known := []string{"none"}
	for _, phase := range p.phases {
		known = append(known, phase.Name)
	}
	named := slices.Concat(p.options.Phases, p.options.Enable)
	for _, name := range named {
		if !slices.Contains(known, name) && !p.options.WholeBuild {
			return nil, fmt.Errorf("%s for this target", spell.Unknown("phase", name, slices.Values(known)))
		}
	}
	chosen := slices.DeleteFunc(slices.Clone(p.phases), func(phase *dsl.Phase) bool {
		return !p.isNamed(phase) && (phase.Never || len(p.options.Phases) > 0)
	})
	if len(p.options.Phases) > 0 {
		slices.SortStableFunc(chosen, func(a, b *dsl.Phase) int { return slices.Index(named, a.Name) - slices.Index(named, b.Name) })
	}
	return chosen, nil
}

func (p *planner) isNamed(phase *dsl.Phase) bool {
	return slices.Contains(p.options.Phases, phase.Name) || slices.Contains(p.options.Enable, phase.Name)
}

// notInPipeline names a pass that LLVM has, but does not run with these flags.
type notInPipeline string

func (n notInPipeline) Error() string { return "with these flags llc does not run " + string(n) }

// skip leaves out a phase that has no place: silently if it is a shipped one that no flag names.
// It is an error for one file that asked for the phase, and for a build that cannot do without it.
func (p *planner) skip(phase *dsl.Phase, why notInPipeline) error {
	problem, own := at(phase, "phase %s cannot run: %v", phase.Name, why), !phase.Pos.File.Embedded
	if p.options.WholeBuild && own && phase.Required || !p.options.WholeBuild && p.isNamed(phase) {
		return problem
	}
	if p.options.OnWarning != nil && (own || p.isNamed(phase)) {
		p.options.OnWarning(problem)
	}
	return nil
}

// place returns a stop for each time that a phase runs.
func (p *planner) place(phase *dsl.Phase) (places []Stop, _ error) {
	declared := phase.Pos.Offset > 0 // one that is named after its file replaces nothing
	for k, pass := range p.Passes {
		if pass == phase.Name && declared {
			places = append(places, Stop{k, k + 1, []*dsl.Phase{phase}})
		}
	}
	if len(places) == 0 {
		if declared && p.IsPass(phase.Name) {
			return nil, notInPipeline(phase.Name)
		}
		position, err := p.position(phase)
		if err != nil {
			return nil, err
		}
		places = []Stop{{position, position, []*dsl.Phase{phase}}}
	}
	if first := p.firstMachinePass(); places[0].From <= first {
		return nil, at(phase, "phase %s would run before there is machine IR; %s makes that", phase.Name, p.Passes[first])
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
		after = []string{SelectionEnd}
	case has&dsl.Legalized != 0:
		after = []string{legalizer}
	case lacks&dsl.Legalized != 0 || phase.Target == targets.Generic() && slices.Contains(p.Passes, Translator):
		after = []string{Translator}
	default:
		after = []string{SelectionEnd}
	}
	for _, name := range after {
		next := slices.Index(p.Passes, name) + 1
		if other := slices.IndexFunc(p.phases, func(q *dsl.Phase) bool { return q.Name == name }); next == 0 && other >= 0 {
			places, err := p.place(p.phases[other]) // Load has refused circles
			if err != nil {
				return 0, err
			}
			next = places[0].To
		} else if next == 0 && p.IsPass(name) {
			return 0, notInPipeline(name)
		} else if next == 0 {
			return 0, at(phase, "phase %s comes after the %s", phase.Name, spell.Unknown("pass", name, slices.Values(p.Passes)))
		}
		position = max(position, next)
	}
	// Under -verify-machineinstrs, the verifier that follows a pass keeps that pass's analyses alive.
	if p.Held[position-1] != "" && p.Passes[position] == verifier && p.Held[position] == "" {
		position++
	}
	return position, nil
}

// firstMachinePass returns the index of the pass that turns IR into machine IR, or -1.
func (p *planner) firstMachinePass() int {
	return slices.IndexFunc(p.Passes, func(pass string) bool {
		return pass == Translator || strings.HasSuffix(pass, "-isel")
	})
}

func at(phase *dsl.Phase, format string, values ...any) *rewriter.Error {
	return phase.Pos.Error(fmt.Sprintf(format, values...))
}
