package shape

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// reading is one run through a rule. It repeats the choices of its recipe, and then takes the first of each.
type reading struct {
	*Reader
	*smt.Builder
	Recipe
	fragment
	// context answers what needs no more than the CPU, a constant or a register's type.
	context dsl.Context

	options     []int // how many there were at each choice
	typeChoices int
	given       []*smt.Expr
	variables   int
	calls       int
	madeInCalls int // instructions
	edits       int
	anyOptions  *bool
	asked       []*targets.Opcode // whether the CPU has them
	// guessed names a question that may have had any answer, and incomplete says why some firings are left out.
	guessed, incomplete string
}

// abandoned ends a reading on which the rule fails, and unreadable one that cannot go on.
type (
	abandoned  struct{}
	unreadable string
)

func giveUp(format string, args ...any) { panic(unreadable(fmt.Sprintf(format, args...))) }

// need abandons the reading unless something holds.
func need(holds bool) {
	if !holds {
		panic(abandoned{})
	}
}

// noHost is for questions that look at no instruction.
type noHost struct{ dsl.Host }

func (noHost) Watch(mir.Reg) {}
func (noHost) WatchAll()     {}

func (r *Reader) newReading(b *smt.Builder, recipe Recipe) *reading {
	f, _ := instance.Parse(instance.Document("", "bb.0:"), r.Set.Target) // it is a constant text
	return &reading{
		Reader: r, Builder: b, Recipe: recipe, fragment: fragment{registers: map[mir.Reg]*register{}},
		context: dsl.Context{Target: r.Set.Target, Subtarget: recipe.CPU.Subtarget, Host: noHost{}, Fn: f, Fuel: 1 << 20, Plain: true},
	}
}

// read reports whether the rule fires.
func (r *reading) read() (fires bool) {
	defer func() {
		switch cause := recover().(type) {
		case nil, abandoned, dsl.Fault:
		case unreadable:
			r.incomplete = string(cause)
		default:
			panic(cause)
		}
	}()
	for _, when := range append([]*dsl.Closed{r.Rule.Part.When}, r.Rule.Part.Stage.Phase.When...) {
		if when != nil {
			r.assume(r.truth(r.closed(when, nil)))
		}
	}
	r.guessed = "" // a phase's condition has no bearing on a difference
	a := &activation{Case: r.Rule, slots: make([]value, len(r.Rule.Names)), committed: true}
	if r.Rule.Dispatch == nil {
		giveUp("it has no pattern")
	}
	a.slots[r.Rule.Subject] = instValue(new(instr))
	need(r.enter(a))
	if r.edits == 0 {
		giveUp("it changes no instruction")
	}
	r.finish()
	return true
}

// choose picks one of a number of ways to go on.
func (r *reading) choose(ways int) int {
	need(ways > 0)
	if ways == 1 {
		return 0
	}
	if r.options = append(r.options, ways); len(r.choices) < len(r.options) {
		r.choices = append(r.choices, 0)
	}
	return r.choices[len(r.options)-1]
}

func pick[T any](r *reading, list []T) T { return list[r.choose(len(list))] }

// next gives the choices of the next reading, or nil.
func (r *reading) next() []int {
	for k, ways := range slices.Backward(r.options) {
		if r.choices[k]+1 < ways {
			return append(slices.Clone(r.choices[:k]), r.choices[k]+1)
		}
	}
	return nil
}

// progress estimates the share of all readings that have been made with this one.
func (r *reading) progress() float64 {
	share := 1.0
	for k, ways := range slices.Backward(r.options) {
		share = (float64(r.choices[k]) + share) / float64(ways)
	}
	return share
}

func (r *reading) variable(name string, width int) *smt.Expr {
	r.variables++
	return r.Var(fmt.Sprint(symbolic.ConstantPrefix, name, " ", r.variables), width)
}

func (r *reading) assume(condition *smt.Expr) {
	need(!condition.IsZero() && !slices.Contains(r.given, r.Not(condition)))
	if !condition.IsOnes() {
		r.given = append(r.given, condition)
	}
}

// branch takes a condition one way or the other.
func (r *reading) branch(condition *smt.Expr) bool {
	if condition.Value() != nil {
		return condition.IsOnes()
	}
	holds := r.choose(2) == 0
	r.assume(r.Equal(condition, r.Bool(holds)))
	return holds
}

// activation is one run of a case.
type activation struct {
	*dsl.Case
	slots []value
	// committed says that another reading covers the case's failure, so that this one takes it to succeed.
	committed bool
	result    value
}

func (r *reading) holds(a *activation, condition *smt.Expr) bool {
	if a.committed {
		r.assume(condition)
		return true
	}
	return r.branch(condition)
}

func (r *reading) enter(a *activation) bool {
	if a.Unchecked != 0 {
		giveUp("it waives a safety condition")
	}
	r.preserved = append(r.preserved, a.Preserves...)
	return r.run(a, a.Steps)
}

// run runs steps to their end. A step that can succeed in several ways runs the rest itself.
func (r *reading) run(a *activation, steps []dsl.Step) bool {
	for k, step := range steps {
		rest := func() bool { return r.run(a, steps[k+1:]) }
		switch s := step.(type) {
		case *dsl.Where:
			if !r.holds(a, r.truth(r.eval(a.slots, s.Cond.Tree))) {
				return false
			}
		case *dsl.Let:
			a.slots[s.Slot] = r.eval(a.slots, s.Value.Tree)
		case *dsl.Pattern:
			return r.match(a, s.Lines, rest)
		case *dsl.Pick:
			list := r.elements(r.known(a.slots, s.List))
			return r.either(a, len(list), func(k int) bool { a.slots[s.Slot] = list[k]; return rest() })
		case *dsl.Yield:
			a.result = r.eval(a.slots, s.Value.Tree)
			return true
		case *dsl.Note:
		case *dsl.Find:
			giveUp("it searches")
		case *dsl.Do:
			_, ok := r.cases(s.Action, r.evalAll(a.slots, trees(s.Args)))
			need(ok)
		case *dsl.Each:
			r.each(a, s)
		default:
			r.edit(a, step)
		}
	}
	return true
}

// either tries some ways in order. A case that is taken to succeed may do so in any of them.
func (r *reading) either(a *activation, ways int, try func(way int) bool) bool {
	if a.committed {
		need(try(r.choose(ways)))
		return true
	}
	for way := range ways {
		if try(way) {
			return true
		}
	}
	return false
}

// maxCalls bounds the actions and functions that one reading runs.
const maxCalls = 300

// cases runs those of an action or function until one succeeds.
func (r *reading) cases(def *dsl.Definition, args []value) (result value, ok bool) {
	if r.calls++; r.calls > maxCalls || def.Max {
		giveUp("%s is too much to follow", def.Name)
	}
	for _, part := range def.Parts {
		for _, c := range part.Cases() {
			a := &activation{Case: c, slots: make([]value, len(c.Names)), committed: slices.ContainsFunc(c.Steps, isEdit)}
			// A case that edits may fail for reasons that only the engine knows.
			if a.committed && r.choose(2) == 1 || part.When != nil && !r.holds(a, r.truth(r.closed(part.When, nil))) {
				continue
			}
			if copy(a.slots, args); r.enter(a) {
				return a.result, true
			}
			need(!a.committed)
		}
	}
	return value{}, false
}

func isEdit(step dsl.Step) bool {
	switch step.(type) {
	case *dsl.Where, *dsl.Let, *dsl.Pattern, *dsl.Pick, *dsl.Yield, *dsl.Note, *dsl.Find:
		return false
	}
	return true
}

// each runs its steps for every element of a list, or for one user. That one stands for
// all if its steps change nothing else that was there, since then each is rewritten by itself.
func (r *reading) each(a *activation, s *dsl.Each) {
	list := r.known(a.slots, s.List)
	elements := r.elements(list)
	if s.Users {
		if reg := r.registerOf(list); reg == nil || reg.readers > 0 {
			giveUp("it goes through the users of a register that its pattern reads")
		}
		elements = []value{instValue(new(instr))}
	}
	frozen := r.frozen
	for _, element := range elements {
		if a.slots[s.Slot] = element; s.Users {
			r.frozen = slices.Clone(r.code)
		}
		need(r.run(a, s.Steps))
	}
	r.frozen = frozen
}

func (r *reading) guess(what string) value {
	r.guessed = cmp.Or(r.guessed, what)
	return value{unknown: what}
}
