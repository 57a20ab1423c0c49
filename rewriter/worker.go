package rewriter

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/rewriter/internal/engine"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// worker rewrites functions on one goroutine.
type worker struct {
	*run
	machines map[*targets.Subtarget]*engine.Machine
	setups   map[[3]string]*setup // by triple, CPU and features
}

// setup is how the functions of one subtarget are rewritten.
type setup struct {
	machine  *engine.Machine
	triple   string
	phases   []*dsl.Phase
	warnings []string
}

func newWorker(r *run) *worker {
	return &worker{r, map[*targets.Subtarget]*engine.Machine{}, map[[3]string]*setup{}}
}

// addTo adds what w's machines have counted to a report.
func (w *worker) addTo(report *Report) {
	for _, m := range w.machines {
		report.Triple = cmp.Or(m.Triple, report.Triple, m.Target.Triple())
		for c, counts := range m.Counts {
			report.count(c, (*Counts)(counts))
		}
		for phase, elapsed := range m.Elapsed {
			report.time(phase.Name, elapsed)
		}
	}
}

func (w *worker) process(b *batch) {
	for _, document := range b.documents {
		start := len(b.text)
		if !document.IsFunction() {
			b.text = append(b.text, document.Text...)
		} else if err := w.function(b, document); err != nil {
			b.err = positioned(document, err)
			return
		}
		if w.options.StripComments {
			b.text = append(b.text[:start], mir.StripComments(string(b.text[start:]))...)
		}
		document.Release()
	}
}

func (w *worker) function(b *batch, document *mir.Document) error {
	fn, err := document.Function()
	if err == nil {
		err = w.apply(b, document, fn)
	}
	if err == nil {
		b.text = fn.AppendText(b.text)
	}
	return err
}

// apply runs the phases on a function, and leaves its callbacks and counts in b.
func (w *worker) apply(b *batch, document *mir.Document, fn *mir.Function) error {
	s, err := w.setup(document, fn)
	if err != nil {
		return err
	}
	s.machine.Triple = s.triple
	result, named, budget := s.machine.Begin(fn, document.Module), w.named(), w.budget()
	if len(s.phases) == 0 {
		err = fn.Parse(s.machine.Target)
	}
	for k := 0; k < len(s.phases) && err == nil; k++ {
		err = s.machine.Run(s.phases[k], named)
	}
	w.announce(b, document, strings.Clone(fn.Name), s, result)
	if err == nil && w.inspect != nil {
		err = w.inspect(document, s.machine, result)
	}
	if err == nil && w.options.Verifier != nil && fn.Changed() {
		err = w.verify(b, document, fn, s, budget)
	}
	if err != nil {
		return err
	}
	if b.functions++; fn.Changed() {
		b.changed++
	}
	return nil
}

// named reports whether the phases were asked for, and so must suit each function.
func (r *run) named() bool { return len(r.options.Phases) > 0 || r.only != nil }

// budget is the number of firings that are left.
func (r *run) budget() int {
	if r.config.Budget == nil {
		return math.MaxInt
	}
	return *r.config.Budget
}

// announce queues the callbacks for one function.
func (w *worker) announce(b *batch, document *mir.Document, function string, s *setup, result *engine.Result) {
	if warn := w.options.OnWarning; warn != nil {
		for _, message := range s.warnings {
			warning := document.ErrorAt(document.Line, message)
			b.events = append(b.events, func() {
				if !w.warned[message] {
					w.warned[message] = true
					warn(warning)
				}
			})
		}
		s.warnings = nil
		for _, d := range result.Warnings {
			warning := document.ErrorAt(d.Line, d.Message)
			b.events = append(b.events, func() { warn(warning) })
		}
	}
	file := document.File
	for _, f := range result.Firings {
		b.events = append(b.events, func() { w.options.OnFiring(firing(file, function, f)) })
	}
}

// setup finds a function's subtarget. As in llc, its own attributes come before the options.
func (w *worker) setup(document *mir.Document, fn *mir.Function) (*setup, error) {
	attributes := document.Module.Attributes(fn.Name)
	triple, cpu := cmp.Or(w.options.Triple, document.Module.Triple()), cmp.Or(attributes["target-cpu"], w.options.CPU)
	features := strings.Trim(attributes["target-features"]+","+w.options.Features, ",")
	key := [3]string{triple, cpu, features}
	if s := w.setups[key]; s != nil {
		return s, nil
	}
	s, err := w.newSetup(triple, cpu, features)
	if unknown, ok := errors.AsType[*targets.UnknownNameError](err); ok {
		err = errors.New(spell.Unknown(unknown.What, unknown.Name, slices.Values(unknown.Known)))
	}
	if err != nil {
		return nil, document.ErrorAt(document.Line, err.Error())
	}
	w.setups[[3]string{strings.Clone(triple), strings.Clone(cpu), strings.Clone(features)}] = s
	return s, nil
}

func (w *worker) newSetup(triple, cpu, features string) (*setup, error) {
	target, s := w.target(triple, cpu), &setup{triple: strings.Clone(triple)}
	subtarget, err := target.SubtargetOn(triple, cpu, features)
	if err != nil {
		return nil, err
	}
	if s.phases, err = w.phases(target); err != nil {
		return nil, err
	}
	if w.machines[subtarget] == nil {
		w.machines[subtarget] = engine.New(w.config, subtarget)
	}
	s.machine = w.machines[subtarget]
	if slices.Contains(w.options.Phases, "none") {
		return s, nil
	}
	specific := func(p *dsl.Phase) bool { return p.Target != targets.Generic() }
	if cpu == "" && len(target.CPUNames()) > 0 && target.Ambient() != nil && slices.ContainsFunc(s.phases, specific) {
		s.warnings = append(s.warnings, "no CPU is named, so the generic one is assumed; give -mcpu")
	}
	if triple == "" && target == targets.Generic() && slices.ContainsFunc(w.program.Phases, specific) {
		s.warnings = append(s.warnings, "no target is named, so only generic rules apply; give -mtriple")
	}
	if triple != "" && len(s.phases) == 0 && len(w.program.Phases) > 0 {
		s.warnings = append(s.warnings, fmt.Sprintf("no rule applies: the rules are for %s, and this is %s", w.program.Phases[0].Target.Name, triple))
	}
	for _, name := range subtarget.UnknownFeatures {
		s.warnings = append(s.warnings, spell.Unknown("feature", name, slices.Values(target.FeatureNames()))+" (ignored)")
	}
	return s, nil
}

// target goes by the triple, then by the user's rules, and then by the CPU or the phases that are named.
func (w *worker) target(triple, cpu string) *targets.Target {
	var own []*targets.Target
	for _, file := range w.program.Files {
		if t := file.Target; !file.Embedded && t != targets.Generic() && !slices.Contains(own, t) {
			own = append(own, t)
		}
	}
	if triple != "" {
		if at := slices.IndexFunc(own, func(t *targets.Target) bool { return t.MatchesTriple(triple) }); at >= 0 {
			return own[at]
		}
		if t := targets.ForTriple(triple); t != targets.Generic() || len(own) != 1 || own[0] == targets.Lookup(own[0].Name) {
			return t
		}
	}
	if w.fallback != nil {
		return w.fallback
	}
	if len(own) == 1 {
		return own[0]
	}
	for _, p := range w.program.Phases {
		if p.Target != targets.Generic() && (slices.Contains(w.options.Phases, p.Name) || cpu != "" && slices.Contains(p.Target.CPUNames(), cpu)) {
			return p.Target
		}
	}
	return targets.Generic()
}

// phases returns those to try on a target's functions, in order.
func (w *worker) phases(target *targets.Target) ([]*dsl.Phase, error) {
	if w.only != nil {
		return w.only, nil
	}
	all := slices.DeleteFunc(slices.Clone(w.program.Phases), func(p *dsl.Phase) bool { return p.Target != target && p.Target != targets.Generic() })
	if len(w.options.Phases) == 0 {
		return all, nil
	}
	var named []*dsl.Phase
	for _, name := range w.options.Phases {
		found := slices.DeleteFunc(slices.Clone(all), func(p *dsl.Phase) bool { return p.Name != name })
		if len(found) == 0 && name != "none" {
			return nil, fmt.Errorf("phase %s is not for this file's target, %s", name, target.Name)
		}
		named = append(named, found...)
	}
	return named, nil
}
