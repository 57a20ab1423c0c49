package transaction

import (
	"iter"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/internal/code"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/rewriter/internal/worklist"
	"github.com/rewrite/rewrite/targets/mir"
)

// Transaction is what an attempt has done so far: the function's own journal of edits, and all that goes
// with them. Any part from a mark on can be undone, and nothing is final before Commit.
type Transaction struct {
	*code.Code
	Rule *dsl.Case  // being tried
	Root *mir.Instr // where

	facts    map[*dsl.Fact][]dsl.Value // by register
	warned   map[warning]bool
	worklist *worklist.Worklist

	factChanges []factChange
	Notes       []Note
	Ran         []*dsl.Case  // the cases of actions that succeeded
	CaseChecks  []Obligation // to be met when the current case ends
	RuleChecks  []Obligation // to be met when the rule ends

	CallersInner []*mir.Instr // of the cases that called the running action
	Waived       dsl.Safety   // by the running cases
	Preserved    []mir.Reg
	Refusal      string // the latest reason that a safety condition gave
}

// New returns an empty transaction. A fact that changes wakes the attempts of w that read it.
func New(c *code.Code, w *worklist.Worklist) *Transaction { return &Transaction{Code: c, worklist: w} }

// ForgetFacts is for the start of a phase.
func (t *Transaction) ForgetFacts() { t.facts = nil }

// ForgetWarnings is for the start of a function.
func (t *Transaction) ForgetWarnings() { t.warned = nil }

type warning struct {
	line int32
	text string
}

type factChange struct {
	fact *dsl.Fact
	reg  mir.Reg
	old  dsl.Value
}

// Note is what a "because", "warn" or "error" step has said.
type Note struct{ Kind, Text string }

// Savepoint is a point in a transaction to go back to.
type Savepoint struct {
	total int // of all lengths, none of which shrinks while the mark is of use
	lengths
}

type lengths struct{ edits, factChanges, Notes, Ran, CaseChecks, ruleChecks int32 }

// Logged returns the total that a mark would have now.
func (t *Transaction) Logged() int {
	return len(t.Fn.Edits()) + len(t.factChanges) + len(t.Notes) + len(t.Ran) + len(t.CaseChecks) + len(t.RuleChecks)
}

// Mark returns the present point.
func (t *Transaction) Mark() Savepoint {
	return Savepoint{t.Logged(), lengths{
		int32(len(t.Fn.Edits())), int32(len(t.factChanges)), int32(len(t.Notes)),
		int32(len(t.Ran)), int32(len(t.CaseChecks)), int32(len(t.RuleChecks)),
	}}
}

// Rollback undoes all since a point. The zero Savepoint is the start.
func (t *Transaction) Rollback(to Savepoint) {
	if t.Logged() != to.total {
		t.undo(&to)
	}
}

func (t *Transaction) undo(to *Savepoint) {
	t.Fn.Rollback(int(to.edits))
	for at := len(t.factChanges) - 1; at >= int(to.factChanges); at-- {
		change := t.factChanges[at]
		t.facts[change.fact][change.reg] = change.old
	}
	t.truncate(to.lengths)
}

func (t *Transaction) truncate(to lengths) {
	t.factChanges, t.Notes, t.Ran = t.factChanges[:to.factChanges], t.Notes[:to.Notes], t.Ran[:to.Ran]
	t.CaseChecks, t.RuleChecks = t.CaseChecks[:to.CaseChecks], t.RuleChecks[:to.ruleChecks]
}

// Commit makes all final.
func (t *Transaction) Commit() {
	t.Fn.Commit()
	for _, change := range t.factChanges {
		t.worklist.Touch(change.reg)
	}
	t.truncate(lengths{})
}

// Abandon undoes all, and forgets the cases that a fault has left running.
func (t *Transaction) Abandon() {
	t.Rollback(Savepoint{})
	t.CallersInner, t.Waived, t.Preserved = nil, 0, nil
}

// Warn reports whether a warning at the root is new in this function.
func (t *Transaction) Warn(text string) bool {
	w := warning{t.Root.Line, text}
	if t.warned[w] {
		return false
	} else if t.warned == nil {
		t.warned = map[warning]bool{}
	}
	t.warned[w] = true
	return true
}

// Fact returns what rules have recorded about a register.
func (t *Transaction) Fact(fact *dsl.Fact, r mir.Reg) dsl.Value {
	t.Watch(r)
	if values := t.facts[fact]; r.IsVirtual() && int(r) < len(values) {
		return values[r]
	}
	return dsl.Value{}
}

// SetFact records a fact about a virtual register.
func (t *Transaction) SetFact(fact *dsl.Fact, r mir.Reg, v dsl.Value) {
	if t.facts == nil {
		t.facts = map[*dsl.Fact][]dsl.Value{}
	}
	values := container.Grown(t.facts[fact], int(r)+1)
	t.facts[fact] = values
	if t.Watch(r); !values[r].Equal(v) {
		t.factChanges = append(t.factChanges, factChange{fact, r, values[r]})
		values[r] = v
	}
}

// HasNews reports whether committing would change or say anything.
func (t *Transaction) HasNews() bool { return t.Shows() || len(t.factChanges) > 0 }

// Shows reports whether committing would change the code, or give a new diagnostic.
func (t *Transaction) Shows() bool {
	for _, e := range t.Fn.Edits() {
		if e.Kind != mir.RegAdded {
			return true
		}
	}
	for _, n := range t.Notes {
		if n.Kind == "error" || n.Kind == "warn" && !t.warned[warning{t.Root.Line, n.Text}] {
			return true
		}
	}
	return false
}

// Added yields the new instructions that are still there.
func (t *Transaction) Added() iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		for _, e := range t.Fn.Edits() {
			if e.Kind == mir.Inserted && !e.Instr.Removed && !yield(e.Instr) {
				return
			}
		}
	}
}

// Removed yields the instructions that were there before the rule, and are not now.
func (t *Transaction) Removed() iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		firstNew := t.Fn.NumInstrs
		for _, e := range t.Fn.Edits() {
			if e.Kind == mir.Inserted {
				firstNew = min(firstNew, e.Instr.ID)
			} else if e.Kind == mir.Removed && e.Instr.ID < firstNew && !yield(e.Instr) {
				return
			}
		}
	}
}

// CopyFacts copies those of i's registers to its twin's. It fails for one that refers to a part of the function.
func (t *Transaction) CopyFacts(i *mir.Instr, other *Transaction, twin *mir.Instr) bool {
	for fact, values := range t.facts {
		for k := range i.Ops {
			if r := i.Ops[k].Reg; r.IsVirtual() && int(r) < len(values) && !values[r].IsNil() {
				if !slices.Contains(portable, fact.Type.Elem()) {
					return false
				}
				other.SetFact(fact, twin.Ops[k].Reg, values[r])
			}
		}
	}
	return true
}

// portable are the types whose values mean the same in every function.
var portable = []dsl.Type{dsl.Bool, dsl.Int, dsl.Float, dsl.String, dsl.Opcode, dsl.Class, dsl.LLT}
