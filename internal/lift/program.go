// Package lift turns AMDGPU machine code into machine IR that rules can read.
//
// Read finds the instructions of an object, and the ways between them. It follows a jump or
// a call through a register if the scalar instructions before it show the target. Whatever
// it cannot read or follow becomes a Doubt, and stands in the machine IR at its worst.
package lift

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/amdgpu"
)

var facts amdgpu.MachineCode

// Target is the one that all machine code here is for.
var Target = targets.Lookup("amdgpu")

// Program is the code of one object.
type Program struct {
	Object *codeobject.Object
	Instrs []*Instr // by address
	Doubts []Doubt  // by address
	// Skipped has the first address of each run of bytes that nothing leads to, and that is no code. It is empty for a text.
	Skipped []int64

	sections map[*codeobject.Section]*section
	stamp    int // of the latest search
}

// Doubt says why an instruction is taken at its worst.
type Doubt struct {
	At            *Instr
	Kind, Message string
}

// The kinds of doubt.
const (
	UnknownInstruction = "unknown-instruction"
	UnknownTarget      = "unknown-target"
)

// Instr is an instruction, or bytes that are run and are none.
type Instr struct {
	Index     int // in Program.Instrs
	Address   int64
	Size      int
	Inst      mc.Inst
	Statement *mc.Statement // that holds its first byte; nil in an object
	Succs     []*Instr
	// Anywhere says that it may also go to each Landing.
	Anywhere bool
	// Landing says that control can come here other than from the instruction before, or that a label stands here.
	Landing bool

	form      *form // nil if it is unknown
	routine   *routine
	preds     []*Instr
	call      *Instr // whose return address this is
	returns   bool   // it may go back to a caller outside the object
	leaves    bool   // it may go to a function outside the object
	stamp     int
	indexMode int64 // as facts.Indexed takes it
}

// End is the address after the instruction.
func (i *Instr) End() int64 { return i.Address + int64(i.Size) }

func (i *Instr) role() string {
	if i.form == nil {
		return ""
	}
	return i.form.role
}

// isCall reports whether the instruction leaves its return address in a register.
func (i *Instr) isCall() bool { return i.role() == "call" || i.role() == "call-register" }

// routine is the code from one function's symbol to the next.
type routine struct {
	codeobject.Symbol
	section *section
	*dialect
	unit *routine // for the union of those that control passes between
}

// section is what is known of one so far.
type section struct {
	*codeobject.Section
	routines   []*routine      // by address; the first starts the section
	statements []*mc.Statement // those that have bytes, by address
	alignments map[int64]int64 // from the start of each to its end
	labels     []int64
	instrs     []*Instr  // by word
	decoded    []decoded // by word
}

type decoded struct {
	address int64
	size    int // 0 if it has not been decoded
	inst    mc.Inst
}

func (s *section) word(address int64) int { return int(address-s.Address) / mc.WordSize }

// last returns the last element whose key is at most address, or nil.
func last[T any](list []*T, address int64, key func(*T) int64) *T {
	k, _ := slices.BinarySearchFunc(list, address+1, func(e *T, at int64) int { return cmp.Compare(key(e), at) })
	if k == 0 {
		return nil
	}
	return list[k-1]
}

func (s *section) routineAt(address int64) *routine {
	return last(s.routines, address, func(r *routine) int64 { return r.Address })
}

func (s *section) statementAt(address int64) *mc.Statement {
	return last(s.statements, address-s.Address, func(st *mc.Statement) int64 { return int64(st.Start) })
}

// StatementAt returns the one that holds the byte of code at an address, or nil.
func (p *Program) StatementAt(address int64) *mc.Statement {
	if s := p.sections[p.Object.SectionAt(address)]; s != nil {
		return s.statementAt(address)
	}
	return nil
}

// At returns the instruction that runs first from an address, or nil.
func (p *Program) At(address int64) *Instr {
	if s := p.sections[p.Object.SectionAt(address)]; s != nil {
		address = s.pastAlignment(address)
		if i := s.instrs[s.word(address)]; i != nil && i.Address == address {
			return i
		}
	}
	return nil
}

// Read returns the program of an object. The statements are those of its text, if that is at hand.
// A kernel's descriptor overrides the size of a wave in the target.
func Read(tools *mc.Tools, object *codeobject.Object, target mc.Target, statements []mc.Statement) (*Program, error) {
	r := &reader{Program: &Program{Object: object, sections: map[*codeobject.Section]*section{}}, tools: tools, isText: statements != nil}
	byIndex, dialects := map[int]*section{}, map[string]*dialect{}
	for _, from := range object.Sections {
		s := &section{Section: from, alignments: map[int64]int64{}}
		s.instrs = make([]*Instr, s.word(s.End())+1)
		r.sections[from], byIndex[from.Index] = s, s
		for _, symbol := range slices.Concat([]codeobject.Symbol{{Name: s.Name, Address: s.Address}}, s.Symbols) {
			if s.labels = append(s.labels, symbol.Address); !symbol.IsFunction && len(s.routines) > 0 {
				continue
			}
			if dialects[symbol.Wave] == nil {
				var err error
				if dialects[symbol.Wave], err = newDialect(target.With(symbol.Wave)); err != nil {
					return nil, err
				}
			}
			s.routines = append(s.routines, &routine{Symbol: symbol, section: s, dialect: dialects[symbol.Wave]})
		}
	}
	for k := range statements {
		if s := byIndex[statements[k].Section]; s != nil {
			s.add(&statements[k])
		}
	}
	for _, s := range r.sections {
		slices.SortStableFunc(s.statements, func(a, b *mc.Statement) int { return a.Start - b.Start })
		slices.Sort(s.labels)
	}
	if r.explore(); r.err != nil {
		return nil, r.err
	}
	r.finish()
	return r.Program, nil
}

func (s *section) add(st *mc.Statement) {
	if st.Kind == mc.Label {
		s.labels = append(s.labels, s.Address+int64(st.Start))
	} else if st.End > st.Start {
		if s.statements = append(s.statements, st); st.Kind == mc.Alignment {
			s.alignments[s.Address+int64(st.Start)] = s.Address + int64(st.End)
		}
	}
}

// finish lists the instructions and the doubts.
func (r *reader) finish() {
	for _, from := range r.Object.Sections {
		s := r.sections[from]
		for _, i := range s.instrs {
			if i != nil {
				i.Index, r.Instrs = len(r.Instrs), append(r.Instrs, i)
			}
		}
		for _, label := range s.labels {
			if i := r.At(label); i != nil {
				i.Landing = true
			}
		}
	}
	landings := "every instruction"
	if r.isText {
		landings = "every label"
	}
	for k, i := range r.Instrs {
		if k == 0 || len(i.preds) != 1 || i.preds[0] != r.Instrs[k-1] || i.call != nil {
			i.Landing = true
		}
		if i.role() == "index-on" {
			i.startIndexing()
		}
		if i.form == nil {
			r.Doubts = append(r.Doubts, Doubt{i, UnknownInstruction, i.whyUnknown() + ", so it is taken to conflict with all around it"})
		} else if i.Anywhere {
			r.Doubts = append(r.Doubts, Doubt{i, UnknownTarget, "the target of this jump is unknown, so it is taken to reach " + landings})
		}
	}
}

// startIndexing gives the mode that i turns on to all that run in it.
func (i *Instr) startIndexing() {
	mode := i.operand(len(i.form.from) - 1).Value
	for work := slices.Clone(i.Succs); len(work) > 0; work = work[1:] {
		if next := work[0]; next.indexMode|mode != next.indexMode && next.role() != "index-off" && next.role() != "index-on" {
			next.indexMode, work = next.indexMode|mode, append(work, next.Succs...)
		}
	}
}

func (i *Instr) whyUnknown() string {
	if i.Inst.Opcode != "" {
		return fmt.Sprintf("this form of %s cannot be mapped to an opcode that rules know", i.Inst.Opcode)
	}
	s := i.routine.section
	code := slices.Clone(s.Bytes[i.Address-s.Address:][:min(i.Size, mc.WordSize)])
	slices.Reverse(code)
	return fmt.Sprintf("LLVM cannot decode %#x as an instruction of %s", code, i.routine.target.CPU)
}
