// Package shape reads a rule as a set of shapes: small functions before and after
// it, whose inputs, constants and flags are unknowns, with its guards as conditions on those.
//
// The reader runs the rule's steps on code that it makes up as they ask for it. What has few values, such
// as a CPU, an opcode, a type or a case, is a choice, and each sequence of choices that lets the rule
// succeed is a shape. A question that has no term may have any answer. So unless a Survey is Incomplete,
// its shapes take in every firing within its scope, and perhaps more that the engine would refuse.
package shape

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Reader reads one rule. It is safe for concurrent use.
type Reader struct {
	Set  *semantics.Set
	Rule *dsl.Case
	// Text, Numbers and Classes are what the rule and its declarations say.
	Text    string
	Numbers []int64
	Classes []*targets.Class

	members sync.Map // the opcodes of each *dsl.PatternLine
}

// Recipe is how to make one shape.
type Recipe struct {
	CPU *CPU
	// Opcodes names those of its instructions, and Bits is the width of its widest register.
	Opcodes string
	Bits    int

	breadth *breadth
	choices []int
	scope   *scope
}

// CPU is a subtarget with the flags that select it.
type CPU struct {
	*targets.Subtarget
	Attributes string

	setting func() *program.Setting // nil for a fault in the semantics, which shows when a shape runs
}

// Survey is the shapes of a rule.
type Survey struct {
	Recipes []Recipe
	// Incomplete says why they may not take in every firing, or is "".
	Incomplete string
	// EveryWidth says that Widen can add the other widths up to 128 bits.
	EveryWidth bool

	breadth *breadth
	isTyped bool
}

// The most shapes that a survey has, and how many sequences of choices it may try, in multiples of those that it may have for one CPU.
const (
	shapesInAll     = 12
	attemptsForEach = 60
	callsPerAttempt = 4 // that count as one more
)

// Survey finds the shapes at the greatest breadth that gives no more than a number of them for any one CPU.
func (r *Reader) Survey(most int) Survey {
	switch {
	case r.Rule.Unchecked != 0:
		return Survey{Incomplete: "it waives a safety condition"}
	case r.Rule.Part.Stage.Phase.Requires.Has&dsl.NoVRegs != 0:
		return Survey{Incomplete: "it works on physical registers"}
	}
	all := r.breadths()
	var wide Survey
	for _, b := range all[:len(all)-1] {
		var fits bool
		if wide, fits = r.surveyAt(b, most, shapesInAll*most); fits {
			return wide
		} else if wide.Incomplete != tooMany || !wide.isTyped {
			break // fewer types would not help
		}
	}
	last := all[len(all)-1]
	s, _ := r.surveyAt(last, 4*most, 2*shapesInAll*most)
	if len(s.Recipes) == 0 && s.isTyped { // the rule may be about vectors alone
		withVectors := *last
		withVectors.others = []mir.LLT{{Lanes: 2, Bits: 32}}
		s, _ = r.surveyAt(&withVectors, 4*most, 2*shapesInAll*most)
	}
	if wide.Incomplete != tooMany {
		s.Incomplete = wide.Incomplete
	}
	return s
}

const tooMany = "it has too many shapes"

// Widen gives the shapes at the widths that a survey with EveryWidth left out, if they are no more than a number.
func (r *Reader) Widen(s Survey, most int) []Recipe {
	b := &breadth{calls: s.breadth.calls, isLast: true}
	for bits := 1; bits <= maxBits; bits++ {
		if !slices.Contains(s.breadth.widths, bits) {
			b.widths = append(b.widths, bits)
		}
	}
	wide, fits := r.surveyAt(b, most, most)
	if !fits || wide.Incomplete != "" {
		return nil
	}
	return wide.Recipes
}

func (r *Reader) surveyAt(b *breadth, most, inAll int) (s Survey, fits bool) {
	builder, types := smt.NewBuilder(), 0
	var asked []*targets.Opcode
	var done []*CPU
	features := r.features()
	for _, cpu := range cpusOf(r.Set) {
		isAlike := func(other *CPU) bool {
			return !slices.ContainsFunc(features, func(f string) bool { return cpu.Has(f) != other.Has(f) }) &&
				!slices.ContainsFunc(asked, func(op *targets.Opcode) bool { return cpu.Available(op) != other.Available(op) })
		}
		if !strings.Contains(r.Text, "cpu(") && slices.ContainsFunc(done, isAlike) {
			continue
		}
		done = append(done, cpu)
		first := len(s.Recipes)
		for choices, attempts := []int{}, 0; choices != nil; {
			reading := r.newReading(builder, Recipe{CPU: cpu, breadth: b, choices: choices})
			if reading.read() {
				s.Recipes = append(s.Recipes, reading.recipe())
			}
			for _, op := range reading.asked {
				if !slices.Contains(asked, op) {
					asked = append(asked, op)
				}
			}
			types, attempts = max(types, reading.typeChoices), attempts+1+reading.calls/callsPerAttempt
			s.Incomplete, s.isTyped, choices = cmp.Or(s.Incomplete, reading.incomplete), types > 0, reading.next()
			count := len(s.Recipes) - first
			willBeTooMany := s.isTyped && count > most/4 && float64(count) > 3*float64(most)*reading.progress()
			if attempts > attemptsForEach*most || len(s.Recipes) > inAll || count > most || !b.isLast && (willBeTooMany || s.Incomplete != "") {
				s.Incomplete = cmp.Or(s.Incomplete, tooMany)
				return s, false
			}
			if s.Incomplete != "" && !s.isTyped && attempts > most {
				return s, false // they serve only to look for a counterexample
			}
		}
		if s.Incomplete != "" {
			break
		}
	}
	s.EveryWidth, s.breadth = types == 1, b
	return s, true
}

// features lists those that the rule or the semantics ask about.
func (r *Reader) features() []string {
	text := r.Text
	for _, when := range append([]*dsl.Closed{r.Rule.Part.When}, r.Rule.Part.Stage.Phase.When...) {
		if when != nil {
			text += when.Text
		}
	}
	return sorted(r.Set.Features(text))
}

var knownCPUs sync.Map

// cpusOf lists a target's CPUs, the examples first, and each also with the attributes of the examples.
func cpusOf(set *semantics.Set) []*CPU {
	list, _ := knownCPUs.LoadOrStore(set, sync.OnceValue(func() (cpus []*CPU) {
		names := slices.Concat(set.Examples.CPUs, set.Target.CPUNames())
		if len(names) == 0 {
			names = []string{""}
		}
		for _, attributes := range append([]string{""}, set.Examples.Attributes...) {
			for _, name := range names {
				if cpu, err := set.Target.Subtarget(name, attributes); err == nil {
					cpus = append(cpus, &CPU{cpu, attributes, sync.OnceValue(func() *program.Setting {
						setting, _ := program.NewSetting(set, cpu)
						return setting
					})})
				}
			}
		}
		return cpus
	}))
	return list.(func() []*CPU)()
}
