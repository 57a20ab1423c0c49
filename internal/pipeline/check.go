package pipeline

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
)

// holdsToTheEnd lists the passes from which on LLVM keeps something that no analysis declares.
var holdsToTheEnd = map[string]string{"aarch64-collect-loh": "the instructions that its hints to the linker name"}

// held says what LLVM keeps after a pass that an edit would make false, or returns "".
func (p *planner) held(index int) string {
	for _, pass := range p.Passes[:index+1] {
		if what := holdsToTheEnd[pass]; what != "" {
			return what
		}
	}
	return p.Held[index]
}

// countsWaits is the first pass that counts a GPU's instructions, to wait for memory and to keep hazards apart.
const countsWaits = "si-insert-waitcnts"

// warnOfWaits warns, once, when a phase of the user's has changed code in which LLVM has counted the waits.
// It is no error, since repairs for the hardware belong there.
func (s *stop) warnOfWaits() {
	own := slices.IndexFunc(s.Phases, func(p *dsl.Phase) bool { return !p.Pos.File.Embedded && !p.Required })
	if own < 0 || s.warned || s.options.OnWarning == nil || !slices.Contains(s.pipeline.Passes[:s.From], countsWaits) {
		return
	}
	s.warned = true
	s.options.OnWarning(at(s.Phases[own], "phase %s changes code after %s, and the engine does not keep the waits for memory and hazards true; "+
		"run it earlier, or mark it required if it is a repair that answers for them", s.Phases[own].Name, countsWaits))
}

// check refuses a stop at which a phase would leave LLVM with a wrong program.
func (p *planner) check(phase *dsl.Phase, s Stop) error {
	if why := targets.ForTriple(p.Triple).HiddenState(); why != "" {
		return fmt.Errorf("rules cannot run inside LLVM for %s: %s", p.Triple, why)
	}
	for k := s.From - 1; k < s.To; k++ {
		if held := p.held(k); held != "" {
			return at(phase, "phase %s cannot run after %s, where LLVM holds %s; the nearest good place is: after %s",
				phase.Name, p.Passes[k], held, p.nearestGood(k))
		}
	}
	if s.isLowering() {
		return p.checkDisabled(phase)
	}
	return nil
}

// nearestGood returns the pass nearest to an index that "after" can name, and after which LLVM holds nothing.
func (p *planner) nearestGood(index int) string {
	for distance := range p.Passes {
		for _, k := range []int{index + distance, index - distance} {
			if k >= max(p.firstMachinePass(), 0) && k < len(p.Passes) && p.held(k) == "" && slices.Index(p.Passes, p.Passes[k]) == k {
				return p.Passes[k]
			}
		}
	}
	return SelectionEnd
}

// checkDisabled refuses to switch off a required phase that stands in for a pass. Later passes crash
// on what a lowering of SSA form leaves, so no part of that may be off. Any other may lose single rules.
func (p *planner) checkDisabled(phase *dsl.Phase) error {
	var disabled []*dsl.Case
	for _, pattern := range p.options.Disable {
		cases, _ := p.rules.Cases(pattern) // a wrong pattern is reported with the other options
		disabled = append(disabled, cases...)
	}
	if disabled == nil {
		return nil
	}
	var names []string
	working := workingCases(phase)
	for _, c := range working {
		if slices.Contains(disabled, c) {
			names = append(names, c.Name)
		}
	}
	if names == nil {
		return nil
	}
	problem := at(phase, "-disable switches off %s, but phase %s does the work of LLVM's pass, and the code is wrong without it; "+
		"leave the phase out of -run-pass to have LLVM's pass instead", strings.Join(names[:min(len(names), 3)], ", "), phase.Name)
	if phase.Requires.Has&dsl.SSA != 0 || len(names) == len(working) {
		return problem
	}
	if p.options.OnWarning != nil {
		p.options.OnWarning(problem)
	}
	return nil
}

// workingCases returns the rules of a phase, and the cases of the actions that they run.
func workingCases(phase *dsl.Phase) (cases []*dsl.Case) {
	var definitions []*dsl.Definition
	for _, stage := range phase.Stages {
		definitions = append(definitions, &stage.Rules)
	}
	var walk func(steps []dsl.Step)
	walk = func(steps []dsl.Step) {
		for _, step := range steps {
			if each, ok := step.(*dsl.Each); ok {
				walk(each.Steps)
			} else if do, ok := step.(*dsl.Do); ok && !slices.Contains(definitions, do.Action) {
				definitions = append(definitions, do.Action)
			}
		}
	}
	for k := 0; k < len(definitions); k++ {
		for _, part := range definitions[k].Parts {
			for _, c := range part.Cases() {
				cases = append(cases, c)
				walk(c.Steps)
			}
		}
	}
	return cases
}
