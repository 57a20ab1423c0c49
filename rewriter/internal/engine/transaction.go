package engine

import (
	"fmt"
	"regexp"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// transaction is what an attempt has done so far, besides the function's own journal of edits.
type transaction struct {
	factChanges []factChange
	notes       []note
	ran         []*dsl.Case  // the cases of actions that succeeded
	caseChecks  []obligation // to be met when the current case ends
	ruleChecks  []obligation // to be met when the rule ends

	callersInner []*mir.Instr // of the cases that called the running action
	waived       dsl.Safety   // by the running cases
	preserved    []mir.Reg
	refusal      string // the latest reason that a safety condition gave
}

type factChange struct {
	fact *dsl.Fact
	reg  mir.Reg
	old  dsl.Value
}

type note struct{ kind, text string }

// mark is a point in a transaction to go back to.
type mark struct {
	total int // of all lengths, none of which shrinks while the mark is of use
	lengths
}

type lengths struct{ edits, factChanges, notes, ran, caseChecks, ruleChecks int32 }

// logged returns the total that a mark would have now.
func (m *Machine) logged() int {
	return len(m.Fn.Edits()) + len(m.factChanges) + len(m.notes) + len(m.ran) + len(m.caseChecks) + len(m.ruleChecks)
}

func (m *Machine) mark() mark {
	return mark{m.logged(), lengths{
		int32(len(m.Fn.Edits())), int32(len(m.factChanges)), int32(len(m.notes)),
		int32(len(m.ran)), int32(len(m.caseChecks)), int32(len(m.ruleChecks)),
	}}
}

func (m *Machine) rollback(to mark) {
	if m.logged() != to.total {
		m.undo(&to)
	}
}

func (m *Machine) undo(to *mark) {
	m.Fn.Rollback(int(to.edits))
	for at := len(m.factChanges) - 1; at >= int(to.factChanges); at-- {
		change := m.factChanges[at]
		m.facts[change.fact][change.reg] = change.old
	}
	m.truncate(to.lengths)
}

func (t *transaction) truncate(to lengths) {
	t.factChanges, t.notes, t.ran = t.factChanges[:to.factChanges], t.notes[:to.notes], t.ran[:to.ran]
	t.caseChecks, t.ruleChecks = t.caseChecks[:to.caseChecks], t.ruleChecks[:to.ruleChecks]
}

func (t *transaction) clear() { t.truncate(lengths{}) }

func (m *Machine) setFact(fact *dsl.Fact, r mir.Reg, v dsl.Value) {
	if m.facts == nil {
		m.facts = map[*dsl.Fact][]dsl.Value{}
	}
	values := grown(m.facts[fact], int(r)+1)
	m.facts[fact] = values
	if m.Watch(r); !values[r].Equal(v) {
		m.factChanges = append(m.factChanges, factChange{fact, r, values[r]})
		values[r] = v.Lasting()
	}
}

// hasNews reports whether committing would change or say anything.
func (m *Machine) hasNews() bool { return m.shows() || len(m.factChanges) > 0 }

// shows reports whether committing would change the code, or give a new diagnostic.
func (m *Machine) shows() bool {
	for _, e := range m.Fn.Edits() {
		if e.Kind != mir.RegAdded {
			return true
		}
	}
	for _, n := range m.notes {
		if n.kind == "error" || n.kind == "warn" && !m.warned[Diagnostic{m.root.Line, n.text}] {
			return true
		}
	}
	return false
}

// count notes that the current rule and its cases have fired, if only to end the run with an error.
func (m *Machine) count() (factsOnly bool) {
	factsOnly = !m.shows()
	add := func(c *dsl.Case) {
		if m.counts[c.ID].Fired++; factsOnly {
			m.counts[c.ID].FactsOnly++
		}
	}
	add(m.rule)
	for _, c := range m.ran {
		add(c)
	}
	return factsOnly
}

// report counts and records the firing that is about to be committed.
func (m *Machine) report() {
	factsOnly := m.count()
	var reasons []string
	for _, n := range m.notes {
		if warning := (Diagnostic{m.root.Line, n.text}); n.kind == "because" {
			reasons = append(reasons, n.text)
		} else if !m.warned[warning] {
			if m.warned == nil {
				m.warned = map[Diagnostic]bool{}
			}
			m.warned[warning] = true
			m.result.Warnings = append(m.result.Warnings, warning)
		}
	}
	if !m.config.Firings {
		return
	}
	firing := Firing{Rule: m.rule, Cases: append([]*dsl.Case(nil), m.ran...), Line: m.root.Line, Reasons: reasons, FactsOnly: factsOnly}
	if m.config.Traces {
		firing.Changes = m.changes()
	}
	m.result.Firings = append(m.result.Firings, firing)
}

var useClass = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(%[\w.]+):\w+(\([^()]*\))?(,|$| )`) })

// withoutUseClasses drops the class and type that the printer gives a use whose definition has gone.
func withoutUseClasses(line string) string {
	uses := max(0, strings.Index(line, " = "))
	return line[:uses] + useClass().ReplaceAllString(line[uses:], "$1$3")
}

// changes lists the instructions that went, and then those that came. An edited one is in both.
func (m *Machine) changes() []string {
	var went, came []string
	before := map[*mir.Instr]*mir.Instr{} // nil for a new instruction
	var touched []*mir.Instr
	edits := m.Fn.Edits()
	for _, e := range edits {
		if _, seen := before[e.Instr]; e.Instr != nil && !seen {
			touched, before[e.Instr] = append(touched, e.Instr), nil
			if e.Kind != mir.Inserted {
				old := *e.Instr
				old.Ops = append([]mir.Operand(nil), old.Ops...)
				before[e.Instr] = &old
			}
		}
	}
	for at := len(edits) - 1; at >= 0; at-- {
		e := edits[at]
		if e.Kind == mir.Retyped {
			reg := m.Fn.VRegs[e.Reg]
			came = append(came, fmt.Sprintf("+ ; %s is now %s %s", m.name(e.Reg), reg.Class, reg.Type))
		} else if old := before[e.Instr]; e.Kind == mir.OperandSet && old != nil {
			for k := range old.Ops {
				if &e.Instr.Ops[k] == e.Operand {
					old.Ops[k] = e.Old
				}
			}
		}
	}
	for _, i := range touched {
		if before[i] != nil {
			went = append(went, "- "+withoutUseClasses(m.Fn.InstrString(before[i])))
		}
		if !i.Removed {
			came = append(came, "+ "+m.Fn.InstrString(i))
		}
	}
	for _, change := range m.factChanges {
		came = append(came, fmt.Sprintf("+ ; %s(%s) = %s", change.fact.Name, m.name(change.reg), m.Format(m.facts[change.fact][change.reg])))
	}
	return append(went, came...)
}
