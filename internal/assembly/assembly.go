// Package assembly applies rules to AMDGPU assembly and code objects.
//
// A Checker reports what the rules find, at the line or the symbol where it is, and writes their
// repairs into a text. It assembles a repaired text again, and gives it out only if that is the
// program which the rules made, with every branch and computed address leading where it did.
package assembly

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets/mir"
)

// Checker holds what all files of a run share.
type Checker struct {
	Tools *mc.Tools
	Rules func() (*rewriter.Rules, error) // called once LLVM has read the file, so they can load meanwhile
	// Options are as for machine IR. OnFiring and OnWarning get the places of the user's file.
	Options rewriter.Options
	Folders []string         // where .include looks, before the file's own folder
	Symbols map[string]int64 // defined before a text's first line
}

// Place is where an instruction stands.
type Place struct {
	File         string
	Line, Column int    // 0 in an object
	Expanded     string // the instruction, if it comes from a macro or repetition that is used at Line
	Written      int    // its line in the body of that, or 0

	CPU, Symbol string // in an object; the CPU only if the file holds more than that object
	Source      string // the file that an object's debug information names, with SourceLine
	SourceLine  int
}

func (p Place) String() string {
	if p.Symbol == "" {
		return fmt.Sprintf("%s:%d", p.File, p.Line)
	}
	text := p.File
	if p.CPU != "" {
		text += "(" + p.CPU + ")"
	}
	if text += ": " + p.Symbol; p.SourceLine > 0 {
		text += fmt.Sprintf(" (%s:%d)", p.Source, p.SourceLine)
	}
	return text
}

// Finding is a reason for which a rule fired, or one for which the file cannot be judged exactly.
type Finding struct {
	Place
	Rule, Message string
	IsDoubt       bool // no rule gave it, and Rule is the kind of the doubt

	at *lift.Instr
}

func (f Finding) String() string {
	return fmt.Sprintf("%v: %s: %s", f.Place, f.Rule, f.Text())
}

// Text returns the message and, where the line does not tell it, the instruction that it is about.
func (f Finding) Text() string {
	switch {
	case f.Written > 0:
		return fmt.Sprintf("%s, at `%s` from line %d", f.Message, f.Expanded, f.Written)
	case f.Expanded != "":
		return fmt.Sprintf("%s, at `%s`", f.Message, f.Expanded)
	}
	return f.Message
}

// Result is what was found in one file.
type Result struct {
	Findings  []Finding // in the order of the code
	Notes     []string  // warnings: the assembler's, and those of what was assumed or not followed
	Unchecked []string  // the kinds of wait that the code may need, and that no rule looks for; one may repeat
	Report    *rewriter.Report
}

func (r *Result) warn(at Place, message string) {
	r.Notes = append(r.Notes, fmt.Sprintf("%v: warning: %s", at, Finding{Place: at, Message: message}.Text()))
}

// quiet returns a checker for runs that the user does not see.
func (c *Checker) quiet() *Checker {
	quiet := *c
	quiet.Options.OnFiring, quiet.Options.OnWarning = nil, nil
	return &quiet
}

// repair is a lift.Repair with its instruction.
type repair struct {
	lift.Repair
	at *lift.Instr
}

// run applies the rules to a program, and adds to the result.
func (c *Checker) run(p *lift.Program, place func(*lift.Instr) Place, result *Result) (repairs []repair, complete bool, _ error) {
	rules, err := c.Rules()
	if err != nil {
		return nil, false, err
	}
	r := &reporter{Checker: c, place: place}
	for _, doubt := range p.Doubts {
		r.findings = append(r.findings, Finding{place(doubt.At), doubt.Kind, doubt.Message, true, doubt.At})
	}
	warned := map[Place]bool{}
	for _, gap := range p.Gaps() {
		if at := place(gap.At); !warned[at] {
			warned[at] = true
			result.warn(at, gap.Message)
		}
	}
	result.Unchecked = append(result.Unchecked, p.UncheckedWaits()...)
	options := c.Options
	options.Triple, options.CPU, options.Features, options.OnFiring, options.OnWarning = "", "", "", r.fired, r.warned
	session, err := rules.NewSession(options)
	if err != nil {
		return nil, false, err
	}
	units := p.Units()
	for _, unit := range units {
		if jump, refusal := unit.Tangle(); jump != nil {
			return nil, false, place(jump).Error(refusal)
		}
	}
	complete = true
	for document, err := range mir.NewReader("", bytes.NewReader(lift.Module(units))).Functions() {
		if err != nil {
			return nil, false, err
		}
		r.unit, units = units[0], units[1:]
		made, all, err := lift.Apply(session, document)
		if positioned, ok := errors.AsType[*rewriter.Error](err); ok {
			return nil, false, r.moved(positioned)
		} else if err != nil {
			return nil, false, err
		}
		for _, one := range made {
			repairs = append(repairs, repair{one, r.unit[one.Ordinal]})
		}
		if complete = complete && all; len(made) == 0 {
			document.Release()
		}
	}
	slices.SortStableFunc(r.findings, func(a, b Finding) int { return a.at.Index - b.at.Index })
	slices.SortStableFunc(repairs, func(a, b repair) int { return a.at.Index - b.at.Index })
	seen := map[string]bool{} // a repetition gives the same one many times
	for _, f := range r.findings {
		if text := f.String(); !seen[text] {
			seen[text], result.Findings = true, append(result.Findings, f)
		}
	}
	result.Report.Add(session.Report())
	return repairs, complete, nil
}

// reporter moves what rules say about the current unit to the user's file.
type reporter struct {
	*Checker
	place    func(*lift.Instr) Place
	unit     lift.Unit
	findings []Finding
}

func (r *reporter) reword(message string, here Place) string {
	return lift.Reword(message, len(r.unit), func(ordinal int) string {
		there := r.place(r.unit[ordinal])
		words := cmp.Or(there.Symbol, fmt.Sprint("line ", there.Line))
		if there.File != here.File {
			words += " of " + there.File
		}
		if there.Written > 0 {
			words += fmt.Sprintf(" (from line %d)", there.Written)
		}
		return words
	})
}

func (r *reporter) fired(f rewriter.Firing) {
	at := r.unit[lift.Ordinal(f.Line)]
	here := r.place(at)
	f.File, f.Line, f.Reasons = strings.TrimSuffix(here.String(), fmt.Sprint(":", here.Line)), here.Line, slices.Clone(f.Reasons)
	for k := range f.Reasons {
		if f.Reasons[k] = r.reword(f.Reasons[k], here); !f.FactsOnly {
			r.findings = append(r.findings, Finding{here, f.Rule, f.Reasons[k], false, at})
		}
	}
	if r.Options.OnFiring != nil {
		r.Options.OnFiring(f)
	}
}

func (r *reporter) warned(warning *rewriter.Error) {
	if r.Options.OnWarning != nil {
		r.Options.OnWarning(r.moved(warning))
	}
}

func (r *reporter) moved(e *rewriter.Error) *rewriter.Error {
	if e.File != "" { // it is about a rule file
		return e
	}
	here := r.place(r.unit[lift.Ordinal(e.Line)])
	return here.Error(r.reword(e.Message, here))
}

// Error returns a message at the place.
func (p Place) Error(message string) *rewriter.Error {
	if p.Symbol != "" {
		message = p.Symbol + ": " + message
	}
	return &rewriter.Error{File: p.File, Line: max(p.Line, 1), Column: max(p.Column, 1), Message: message}
}

// CheckObjects checks a code object, or each that a bundle or a host's program holds.
func (c *Checker) CheckObjects(name string, contents []byte) (*Result, error) {
	objects, err := codeobject.Find(c.Tools, contents)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	} else if len(objects) == 0 {
		return nil, fmt.Errorf("%s: this object file holds no code for AMDGPU, and is not MIR", name)
	}
	var cpus []string
	result := &Result{Report: new(rewriter.Report)}
	for _, object := range objects {
		target := object.Target.With(c.Options.Features)
		if target.CPU = cmp.Or(target.CPU, c.Options.CPU); c.Options.CPU != "" && target.CPU != c.Options.CPU {
			cpus = append(cpus, target.CPU)
		} else if err := c.checkObject(name, object, target, result); err != nil {
			return nil, err
		}
	}
	if len(cpus) == len(objects) {
		return nil, fmt.Errorf("%s: its code is for %s, not for %s", name, strings.Join(slices.Compact(cpus), " and "), c.Options.CPU)
	}
	return result, nil
}

func (c *Checker) checkObject(name string, object *codeobject.Object, target mc.Target, result *Result) error {
	subtarget, err := lift.Subtarget(target)
	if err != nil {
		return err
	} else if target.CPU == "" {
		return fmt.Errorf("%s: the code object names no CPU; give -mcpu", name)
	} else if !subtarget.Has("gfx8-plus") {
		return fmt.Errorf("%s: LLVM cannot disassemble code for %s; check its assembly", name, target.CPU)
	}
	p, err := lift.Read(c.Tools, object, target, nil)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	at := func(address int64) Place {
		place := Place{File: name, Symbol: object.Name(address)}
		if place.Source, place.SourceLine = object.Source(address); !object.IsWholeFile {
			place.CPU = target.CPU
		}
		return place
	}
	for _, address := range p.Skipped {
		result.warn(at(address), "nothing leads here and no code follows, so the bytes are taken for data")
	}
	if len(p.Instrs) == 0 {
		result.Notes = append(result.Notes, name+": warning: a code object has no instructions")
		return nil
	}
	place, earlier := func(i *lift.Instr) Place { return at(i.Address) }, len(result.Findings)
	if _, _, err = c.run(p, place, result); err != nil || !leavesWaveOpen(target, subtarget) {
		return err
	}
	wide, err := lift.Read(c.Tools, object, target.With(codeobject.Wave64), nil)
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	} else if len(wide.Doubts) > len(p.Doubts) { // it has words that are instructions only in wave32
		return nil
	}
	return c.compareWaves(result.Findings[earlier:], wide, place, result)
}
