package verify

import (
	"cmp"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/execute"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/shape"
	"github.com/rewrite/rewrite/targets"
)

// The size of a search at the default effort.
const (
	leastInstances     = 150
	instancesPerPhrase = 25 // a rule that speaks of many opcodes gets more
	mostInstances      = 2500
	triesPerInstance   = 8
	weakInstanceCost   = 7 // an instance that can show little counts as this many more
	drawnShapes        = 60
	leastPerKind       = 4
	narrowConstantBits = 8   // constants that have no more bits together take every value
	narrowTries        = 600 // functions that are made so
)

// search looks for an instance on which one rule is wrong.
type search struct {
	*bench
	Finding
	job        *Job
	model      *targetModel
	maker      *instance.Maker
	reader     *shape.Reader
	setups     []*Setup
	wanted     int // instances drawn at random
	spent      int // of those
	isDrawing  bool
	whyVacuous string // why the first instance that could show nothing could not

	// parents are the functions to vary: the rule's tests, and one or two of each kind on which it fired.
	parents       []parent
	kinds         map[string]int
	seen          map[Subject]bool
	refutedOthers map[*dsl.Case]*Refutation // other rules that this search found wrong

	// samples are for a prover. The first so many are tests.
	samples     []sample
	tested      int
	firedOnAny  bool
	hasFired    atomic.Bool // on an instance of a shape
	shapeSetups sync.Map
}

type parent struct {
	Subject
	malformed int // a test may have such instructions, but a variation must add none
}

func (b *bench) newSearch(job *Job, rule *dsl.Case) *search {
	phase := rule.Part.Stage.Phase
	s := &search{
		bench: b, Finding: Finding{Rule: rule}, job: job, model: b.modelOf(phase.Target),
		kinds: map[string]int{}, seen: map[Subject]bool{}, refutedOthers: map[*dsl.Case]*Refutation{},
	}
	s.maker = s.model.catalogue().NewMaker(job.Program, rule, b.Seed)
	s.reader = &shape.Reader{Set: s.model.set, Rule: rule, Text: instance.Text(job.Program, rule)}
	s.reader.Numbers, s.reader.Classes = s.maker.Mentions()
	cpus := s.model.set.Examples.CPUs
	if len(cpus) == 0 {
		cpus = []string{""}
	}
	for _, cpu := range cpus {
		if setup, err := newSetup(phase, cpu, &Setup{Engine: job.Engine}); err == nil {
			s.setups = append(s.setups, setup)
		}
	}
	return s
}

func (s *search) run(tests []trial) error {
	for k := range tests {
		t := &tests[k]
		if t.fired(s.Rule) {
			s.record(t)
		}
		if t.CPU.Target == s.model.set.Target && (t.fired(s.Rule) || s.standsUnderRule(s.job.Tests[k].Test)) {
			s.parents = append(s.parents, parent{t.Subject, s.malformed(t.Subject)})
			if !slices.Contains(s.setups, t.Setup) {
				s.setups = append(s.setups, t.Setup)
			}
		}
	}
	s.tested = len(s.samples)
	wanted := int(s.job.Effort * float64(min(leastInstances+instancesPerPhrase*s.maker.Breadth(), mostInstances)))
	if s.model.set.Target == targets.Generic() {
		if err := s.exhaust(); err != nil {
			return err
		}
	}
	if err := s.drawShapes(); err != nil {
		return err
	}
	s.wanted, s.isDrawing = wanted, true
	clear(s.kinds)
	s.spent = 0
	for try := 0; try < triesPerInstance*wanted && s.spent < wanted && s.Refutation == nil; try++ {
		if err := s.draw(try > triesPerInstance*wanted/2 && s.Checked == 0); err != nil {
			return err
		}
	}
	if s.Checked == 0 && s.NotChecked == 0 {
		s.Reason = cmp.Or(s.whyVacuous, "it fired on no test and on no generated instance")
	}
	return nil
}

// standsUnderRule reports whether a test follows the rule in its file, with no other rule between.
func (s *search) standsUnderRule(t *dsl.Test) bool {
	if t == nil || t.Pos.File != s.Rule.Pos.File || t.Pos.Offset < s.Rule.Pos.Offset {
		return t != nil && slices.Contains(t.Blocked, s.Rule.Name)
	}
	return !strings.Contains(t.Pos.File.Text[s.Rule.End.Offset:t.Pos.Offset], "\nrule ")
}

// exhaust gives every value to the constants of narrow instances.
func (s *search) exhaust() error {
	budget := int(s.job.Effort * narrowTries)
	for ; budget > 0 && s.Refutation == nil && len(s.setups) > 0; budget -= 4 {
		text, ok := s.maker.FromPattern(s.setups[0].CPU, true)
		if !ok || s.malformed(Subject{Setup: s.setups[0], Text: text}) > 0 {
			continue
		}
		for text := range instance.AllConstants(text, s.model.set.Target, narrowConstantBits) {
			budget--
			if err := s.attempt(Subject{Setup: s.setups[0], Text: text}, 0); err != nil || s.Refutation != nil {
				return err
			}
		}
	}
	return nil
}

// drawShapes tries instances of some of the rule's shapes, with constants that lie at the edges of its guards.
func (s *search) drawShapes() error {
	recipes := s.reader.Survey(drawnShapes).Recipes
	for left := int(s.job.Effort * drawnShapes); left > 0 && len(recipes) > 0 && s.Refutation == nil; left-- {
		recipe := recipes[s.maker.IntN(len(recipes))]
		made, err := s.reader.Make(recipe)
		if err != nil {
			return err
		}
		for _, model := range made.Draw(s.maker.Rand, s.maker.Number) {
			text, _ := made.Instance(model, shape.Variant(s.maker.IntN(2)))
			if err := s.attempt(Subject{Setup: s.setupFor(recipe.CPU, false), Text: text}, 0); err != nil {
				return err
			}
		}
	}
	return nil
}

// draw makes and tries one function. With anyCPU it looks beyond the usual CPUs.
func (s *search) draw(anyCPU bool) error {
	if len(s.parents) > 0 && s.maker.IntN(5) < 3 {
		p := s.parents[s.maker.IntN(len(s.parents))]
		var ok bool
		if p.Text, ok = s.maker.Vary(p.Text, p.CPU); ok {
			return s.attempt(p.Subject, p.malformed)
		}
		return nil
	}
	if cpus := s.model.set.Target.CPUNames(); anyCPU && len(cpus) > len(s.setups) {
		if setup, err := newSetup(s.Rule.Part.Stage.Phase, cpus[s.maker.IntN(len(cpus))], &Setup{Engine: s.job.Engine}); err == nil {
			s.setups = append(s.setups, setup)
		}
	}
	if len(s.setups) == 0 {
		return nil
	}
	setup := s.setups[s.maker.IntN(len(s.setups))]
	if text, ok := s.maker.FromPattern(setup.CPU, s.maker.IntN(2) == 0); ok {
		return s.attempt(Subject{Setup: setup, Text: text}, 0)
	}
	return nil
}

func (s *search) malformed(subject Subject) int {
	f, err := instance.Parse(subject.Text, subject.CPU.Target)
	if err != nil {
		return math.MaxInt32
	}
	found, _ := program.Inspect(s.model.set, subject.CPU, f) // running it reports a fault of the semantics
	return found.Malformed
}

func (s *search) attempt(subject Subject, mayBeMalformed int) error {
	if s.seen[subject] {
		return nil
	}
	s.seen[subject] = true
	t := trial{Subject: subject}
	after, firings, err := s.rewrite(subject, maxFirings, false)
	if t.firings = firings; err != nil || !t.fired(s.Rule) {
		return nil
	}
	// A kind that is easy to hit must not use up the search.
	kind := t.kind(after)
	if s.isDrawing && s.kinds[kind] >= max(leastPerKind, s.wanted/(len(s.kinds)+1)) {
		return nil
	}
	malformed := s.malformed(subject)
	if malformed > mayBeMalformed {
		return nil
	}
	if err := s.decide(&t, after, instanceEffort(subject.Text)); err != nil {
		return err
	}
	s.record(&t)
	if s.spent++; t.outcome.Inert || s.NotChecked > s.Checked {
		s.spent += weakInstanceCost
	}
	if s.kinds[kind]++; s.kinds[kind] <= 2 && t.outcome.Verdict == execute.Checked && strings.Count(subject.Text, "\n") < maxParentLines {
		s.parents = append(s.parents, parent{subject, malformed})
	}
	return nil
}

// maxParentLines keeps variations of variations from growing without end.
const maxParentLines = 60

// kind names the rules and cases that fired, and the opcodes that they took away.
func (t *trial) kind(after string) string {
	var names []string
	for _, word := range strings.Fields(t.Text) {
		if unicode.IsUpper(rune(word[0])) && strings.Count(t.Text, word) > strings.Count(after, word) {
			names = append(names, word)
		}
	}
	for _, f := range t.firings {
		names = append(names, f.Rule.Name)
		for _, c := range f.Cases {
			names = append(names, c.Name)
		}
	}
	slices.Sort(names)
	return strings.Join(slices.Compact(names), " ")
}

func (s *search) record(t *trial) {
	if s.firedOnAny = true; s.Prover != nil && t.outcome.Verdict == execute.Checked && !t.outcome.Inert {
		s.samples = append(s.samples, sample{Subject: t.Subject, after: t.after, isFirst: s.kinds[t.kind(t.after)] == 0})
	}
	switch o := t.outcome; {
	case o.Verdict == execute.Checked:
		if s.Checked++; o.Exhaustive {
			s.Exhaustive++
		}
	case o.Vacuous:
		s.whyVacuous = cmp.Or(s.whyVacuous, o.Reason)
	case o.Verdict == execute.NotChecked:
		s.NotChecked, s.Reason = s.NotChecked+1, cmp.Or(s.Reason, o.Reason)
	case o.Culprit.Rule == s.Rule:
		if s.Refutation == nil || len(t.Text) < len(s.Refutation.Text) {
			s.Refutation = &Refutation{t.Subject, o}
		}
	default:
		s.refutedOthers[o.Culprit.Rule] = cmp.Or(s.refutedOthers[o.Culprit.Rule], &Refutation{t.Subject, o})
		s.NotChecked, s.Reason = s.NotChecked+1, cmp.Or(s.Reason, o.Culprit.Rule.Name+" is refuted on the same function")
	}
}
