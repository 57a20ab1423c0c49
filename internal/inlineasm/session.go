// Package inlineasm lets rules see the instructions inside AMDGPU's inline assembly.
//
// The rules run on a copy of the function in which each statement is spelt out, with the registers
// that it was given. What they do is then done to the function itself. A statement's text is
// never changed: padding that would fall inside goes around it, and what that cannot repair is a Fault.
package inlineasm

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets/mir"
)

// Phase is the name of the one that needs to see inside, and of the pass that it replaces.
const Phase = "post-RA-hazard-rec"

// Fault is something within a statement that is wrong or cannot be judged.
type Fault struct {
	Statement     *mir.Instr
	Row           int // the line of its text, from 0
	Rule, Message string
	IsDoubt       bool // no rule gave it, and Rule is the kind of the doubt
}

// Session is a rewriter.Session that looks inside.
type Session struct {
	*rewriter.Session
	// Preamble, if set, returns the module's own assembly, whose macros and symbols a statement may use.
	Preamble func() string
	OnFault  func(*mir.Document, Fault)

	tools   *mc.Tools
	options rewriter.Options
	alone   *rewriter.Session // for the statements without the code around them; it counts nothing
	earlier string            // the statements of other functions that define something

	inShadow bool
	firings  []rewriter.Firing
	warnings []*rewriter.Error
	inlined  rewriter.Report // what a session has counted for the copies, in place of their functions
}

// NewSession is as rewriter.Rules.NewSession.
func NewSession(rules *rewriter.Rules, tools *mc.Tools, options rewriter.Options, phases ...*dsl.Phase) (s *Session, err error) {
	s = &Session{tools: tools, options: options}
	options.OnFiring = func(f rewriter.Firing) {
		if s.inShadow {
			s.firings = append(s.firings, f)
		} else if s.options.OnFiring != nil {
			s.options.OnFiring(f)
		}
	}
	options.OnWarning = func(warning *rewriter.Error) {
		if s.inShadow {
			s.warnings = append(s.warnings, warning)
		} else if s.options.OnWarning != nil {
			s.options.OnWarning(warning)
		}
	}
	if s.Session, err = rules.NewSession(options, phases...); err != nil {
		return nil, err
	}
	options.Limit, options.Verifier = nil, nil
	s.alone, err = rules.NewSession(options, phases...)
	return s, err
}

// Rewrite applies the rules to a document's function in place, and returns that.
func (s *Session) Rewrite(document *mir.Document) (*mir.Function, error) {
	fn, err := document.Function()
	if err != nil {
		return nil, err
	}
	attributes := document.Module.Attributes(fn.Name)
	target := mc.Target{Triple: cmp.Or(s.options.Triple, document.Module.Triple()), CPU: cmp.Or(attributes["target-cpu"], s.options.CPU)}
	if !strings.Contains(document.Text, "INLINEASM") || !lift.Target.MatchesTriple(target.Triple) && !slices.Contains(lift.Target.CPUNames(), target.CPU) {
		return s.Session.Rewrite(document)
	}
	if !lift.Target.MatchesTriple(target.Triple) {
		target.Triple = lift.Target.Triple()
	}
	if err := fn.Parse(lift.Target); err != nil {
		return nil, err
	}
	f := &function{Session: s, document: document, Function: fn, statements: map[*mir.Instr]*statement{}, empty: map[*mir.Instr]bool{}, told: map[string]bool{}}
	if _, unknownCPU := lift.Subtarget(target); unknownCPU == nil && fn.NoVRegs() {
		if err := f.read(target.With(attributes["target-features"]).With(s.options.Features)); err != nil {
			return nil, err
		}
	}
	if len(f.statements)+len(f.empty) == 0 {
		return s.Session.Rewrite(document)
	}
	before := s.Session.Report()
	s.inShadow = true
	defer func() { s.inShadow = false }()
	err = f.repair()
	after := s.Session.Report()
	s.inlined.Functions, s.inlined.Changed = s.inlined.Functions+after.Functions-before.Functions-1, s.inlined.Changed+after.Changed-before.Changed
	if fn.Changed() {
		s.inlined.Changed--
	}
	return fn, err
}

// Report sums up the functions so far.
func (s *Session) Report() *rewriter.Report {
	report := s.Session.Report()
	report.Functions, report.Changed = report.Functions-s.inlined.Functions, report.Changed-s.inlined.Changed
	return report
}

// function is one that has inline assembly.
type function struct {
	*Session
	*mir.Function
	document   *mir.Document
	statements map[*mir.Instr]*statement
	empty      map[*mir.Instr]bool // the statements that have no code, and are not among the others
	told       map[string]bool     // so that a later round repeats nothing
}

func (f *function) isNew(words ...any) bool {
	key := fmt.Sprint(words...)
	defer func() { f.told[key] = true }()
	return !f.told[key]
}

func (f *function) fault(fault Fault) {
	if f.OnFault != nil && f.isNew(fault.Statement.ID, " ", fault.Row, fault.Rule, fault.Message) {
		f.OnFault(f.document, fault)
	}
}

// mostRounds is far above what it takes: each round moves padding out of statements, or gives up on an instruction in one.
const mostRounds = 100

// view says what a copy holds beside the instructions of the statements.
type view uint8

const (
	nothing    view = iota // so its hazards are the statements' own
	everything             // empty statements too, around which llc pads; rules that do the same keep its output
	onlyCode               // as the hardware has it, where an empty statement ends no clause
)

// repair first finds the faults that statements have alone, and then pads until the rules are content with all else.
func (f *function) repair() error {
	for _, v := range []view{nothing, everything, onlyCode} {
		for round, again := 0, v == everything || v == nothing && len(f.statements) > 0 || v == onlyCode && len(f.empty) > 0; again; round++ {
			if round == mostRounds {
				return f.document.ErrorAt(f.document.Line, "the repairs around inline assembly do not settle")
			}
			var err error
			if again, err = f.round(v); err != nil {
				return err
			}
		}
	}
	return nil
}

// round runs the rules on a new copy, and reports whether that must be done again.
func (f *function) round(v view) (again bool, _ error) {
	shadow, session, alone := f.shadow(v), f.Session.Session, v == nothing
	if alone {
		session = f.alone
	}
	document, err := shadow.document()
	if err != nil {
		return false, err
	}
	f.firings, f.warnings = nil, nil
	repairs, complete, err := lift.Apply(session, document)
	if positioned, ok := errors.AsType[*rewriter.Error](err); ok {
		return false, shadow.moved(positioned)
	} else if err != nil {
		return false, err
	} else if !complete {
		return false, f.document.ErrorAt(f.document.Line, "a rule changes the blocks or bundles of a function while its inline assembly is spelt out")
	}
	copied, _ := document.Function()
	r := &replay{shadow: shadow, copied: copied}
	if r.sort(repairs); !alone {
		r.apply(repairs)
		for _, warning := range f.warnings {
			if moved := shadow.moved(warning); f.options.OnWarning != nil && f.isNew(moved.Error()) {
				f.options.OnWarning(moved)
			}
		}
	}
	return r.again, nil
}
