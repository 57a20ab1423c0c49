package engine

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
)

// Miss is how far a case got, and what stopped it there.
type Miss struct {
	Case    *dsl.Case
	Pos     dsl.Pos // of the step, line or conjunct
	Reason  string
	Broken  dsl.Safety // the safety condition, if one stopped it
	Matched bool       // its first match succeeded
	Causes  []*Miss    // of the cases that the step called, nearest miss first

	// Of a rule's attempt only:
	Fired bool
	At    string // the instruction

	step, within int // the step's offset, and the progress in it
}

// Progress orders misses: the greater, the nearer. It is 0 for a root with another opcode.
func (m *Miss) Progress() int {
	if !m.Matched {
		return m.within
	}
	passed := 0
	for _, s := range m.Case.Steps {
		if s.Position().Offset < m.step {
			passed++
		}
	}
	return 1000*(1+100*passed/max(1, len(m.Case.Steps))) + m.within
}

// explainer collects misses while the instruction to explain is being tried.
type explainer struct {
	on     bool
	causes []*Miss // of the calls that failed in the current step
}

// failure is why a step failed. Its text is made only if someone asks.
type failure struct {
	broken dsl.Safety
	format string
	args   []any
}

func failf(format string, args ...any) *failure { return &failure{0, format, args} }

func (f *failure) String() string { return fmt.Sprintf(f.format, f.args...) }

// miss keeps why for a, if no other way of the case got further. It returns false.
func (m *Machine) miss(a *activation, why *Miss) bool {
	why.Case, why.Matched, why.step = a.Case, a.matched, cmp.Or(why.step, why.Pos.Offset)
	why.Causes = slices.SortedStableFunc(slices.Values(m.explain.causes), func(a, b *Miss) int { return b.Progress() - a.Progress() })
	m.explain.causes = nil
	if a.miss == nil || why.step > a.miss.step || why.step == a.miss.step && why.within > a.miss.within {
		a.miss = why
	}
	return false
}

func (m *Machine) missGuard(a *activation, guard *dsl.Where) bool {
	causes, before := m.explain.causes, m.mark()
	m.explain.on = false
	var values []string
	for _, term := range guard.Cond.Terms {
		if text := term.Node.String(); text != guard.Cond.Text {
			if value := text + " = " + m.valueOf(a.frame, term); !slices.Contains(values, value) {
				values = append(values, value)
			}
		}
	}
	m.rollback(before)
	m.explain.on, m.explain.causes = true, causes
	reason := "`" + strings.Join(strings.Fields(guard.Cond.Text), " ") + "` is false"
	if len(values) > 0 {
		reason += ", with " + strings.Join(values, ", ")
	}
	return m.miss(a, &Miss{Pos: guard.Pos, Reason: reason})
}

// valueOf evaluates a term that the guard itself may have skipped, and so may fault.
func (m *Machine) valueOf(f *dsl.Frame, term dsl.Term) (text string) {
	depth := m.Depth()
	defer func() {
		if cause := recover(); cause != nil {
			if _, ok := cause.(dsl.Fault); !ok {
				panic(cause)
			}
			m.Unwind(depth)
			text = "an error"
		}
	}()
	return m.Format(term.Eval(f))
}

func (e *explainer) outcome(a *activation, at string, fired bool) *Miss {
	miss := a.miss
	if fired || miss == nil {
		miss = &Miss{Case: a.Case, Pos: a.Pos, Matched: true, Fired: fired, step: a.End.Offset}
	}
	miss.At = at
	return miss
}
