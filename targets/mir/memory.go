package mir

import (
	"fmt"
	"math/bits"
	"slices"
	"strings"
)

// MemOperand is one memory operand.
type MemOperand struct {
	Load, Store, Volatile, Atomic, Invariant, NonTemporal, Dereferenceable bool

	Size      int64 // in bytes; -1 if it is unknown or depends on the target, as a pointer's does
	Align     int64
	AddrSpace int
	Base      string // such as "%ir.p" or "%stack.0"; "" if it is unknown
	Offset    int64
	Text      string // with its parentheses
}

// access is a memory operand with what only MergeMem needs.
type access struct {
	MemOperand
	flags     []string // the words before load or store
	metadata  []string // such as "!tbaa !3"
	baseAlign int64
}

// MemOperands decodes Mem. It returns nil if that is empty or malformed.
func (i *Instr) MemOperands() []MemOperand {
	var operands []MemOperand
	for _, a := range i.accesses() {
		operands = append(operands, a.MemOperand)
	}
	return operands
}

func (i *Instr) accesses() (all []access) {
	s := scanner{text: i.Mem}
	if i.Mem == "" || attempt(func() { s.moveTo(0); s.memOperands(&all) }) != nil {
		return nil
	}
	return all
}

// memOperands reads the list after "::" and returns its text. It adds each to
// all, unless that is nil.
func (s *scanner) memOperands(all *[]access) string {
	start, end := s.at, s.at
	for s.c != '\n' && s.c != '{' {
		a := s.access(all != nil)
		if end = s.end; all != nil {
			*all = append(*all, a)
		}
		if s.c != '\n' && s.c != '{' && !s.take(',') {
			s.expected("',' before the next machine memory operand")
		}
	}
	return s.text[start:end]
}

// access reads: "(" flag* operation ordering* size (preposition address)? ("," detail)* ")"
func (s *scanner) access(keepLists bool) (a access) {
	start := s.at
	s.expect('(')
	s.accessFlags(&a, keepLists)
	a.Load = s.takeWord("load")
	if a.Store = s.takeWord("store"); !a.Load && !a.Store {
		s.expected("'load' or 'store' memory operation")
	}
	if s.takeWord("syncscope") {
		s.group('(', ')')
	}
	s.accessSize(&a)
	if s.takeWord("from") || s.takeWord("into") || s.takeWord("on") {
		s.address(&a)
	}
	for s.take(',') {
		from := s.at
		switch {
		case s.takeWord("align") || s.takeWord("basealign"):
			name, value := s.text[from:s.end], s.at
			if !s.atInteger() {
				s.failAt(value, "expected an integer literal after '%s'", name)
			}
			if a.baseAlign, _ = s.integer(""); a.baseAlign <= 0 || a.baseAlign&(a.baseAlign-1) != 0 {
				s.failAt(value, "expected a power-of-2 literal after '%s'", name)
			}
		case s.takeWord("addrspace"):
			space, _ := s.integer("an integer literal after 'addrspace'")
			a.AddrSpace = int(space)
		case s.takeWord("!tbaa") || s.takeWord("!alias.scope") || s.takeWord("!noalias") || s.takeWord("!range") || s.takeWord("!noalias.addrspace"):
			if s.metadata("a metadata node"); keepLists {
				a.metadata = append(a.metadata, s.text[from:s.end])
			}
		default:
			s.expected("'align', 'addrspace', '!tbaa', '!alias.scope', '!noalias', '!range' or '!noalias.addrspace'")
		}
	}
	s.expect(')')
	known := a.baseAlign | a.Offset
	a.Align, a.Text = known&-known, s.text[start:s.end]
	return a
}

func (s *scanner) accessFlags(a *access, keepLists bool) {
	for {
		start, flag := s.at, new(bool)
		switch name := s.word(); {
		case name == "volatile":
			flag = &a.Volatile
		case name == "non-temporal":
			flag = &a.NonTemporal
		case name == "invariant":
			flag = &a.Invariant
		case name == "dereferenceable":
			flag = &a.Dereferenceable
		case s.c != '"':
			return
		}
		if *flag {
			s.failAt(start, "duplicate '%s' memory operand flag", s.word())
		}
		*flag = true
		if s.token(); keepLists {
			a.flags = append(a.flags, s.text[start:s.end])
		}
	}
}

// accessSize reads the orderings and the size.
func (s *scanner) accessSize(a *access) {
	for is(s.c, letterChar) && !s.startsWith("unknown-size") {
		switch name := s.word(); name {
		case "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst":
			a.Atomic = true
			s.pass(name)
		default:
			s.expected("an atomic scope, ordering or a size specification")
		}
	}
	a.Size, a.baseAlign = -1, 1
	if s.take('(') {
		if t := s.llt(); !t.Pointer && !t.Scalable {
			a.Size = (int64(t.Bits)*int64(max(t.Lanes, 1)) + 7) / 8
		}
		s.expect(')')
	} else if !s.takeWord("unknown-size") {
		a.Size, _ = s.integer("memory LLT, the size integer literal or 'unknown-size' after memory operation")
	}
	if a.Size > 0 {
		a.baseAlign = 1 << bits.Len64(uint64(a.Size-1))
	}
}

func (s *scanner) address(a *access) {
	start := s.at
	switch name := s.word(); {
	case s.c == '%':
		switch prefix := s.literalPrefix(); prefix {
		case "%ir.":
			s.name(len(prefix))
		case "%stack.", "%fixed-stack.":
			a.Base = s.slot(prefix)
		default:
			s.expected("an IR value reference")
		}
	case s.c == '@':
		s.name(1)
	case s.c == '`' || name == "stack" || name == "got" || name == "jump-table" || name == "constant-pool" || name == "unknown-address":
		s.token()
	case name == "call-entry" || name == "custom":
		if s.pass(name); s.c == '@' || s.c == '&' {
			s.name(1)
		} else {
			s.name(0)
		}
	default:
		s.expected("an IR value reference")
	}
	if base := s.text[start:s.end]; a.Base == "" && base != "unknown-address" {
		a.Base = base
	}
	a.Offset = s.offset()
}

// MergeMem returns the Mem of one access that covers a's bytes and then b's,
// keeping only what holds for both. It returns "", which claims nothing, unless
// each has one memory operand, of known size and not atomic.
func MergeMem(a, b *Instr) string {
	as, bs := a.accesses(), b.accesses()
	if len(as) != 1 || len(bs) != 1 {
		return ""
	}
	x, y := as[0], bs[0]
	if x.Load != y.Load || x.Store != y.Store || x.Load == x.Store || x.Atomic || y.Atomic || x.Size <= 0 || y.Size <= 0 {
		return ""
	}
	out := []byte("(")
	if x.Volatile || y.Volatile {
		out = append(out, "volatile "...)
	}
	for _, flag := range x.flags {
		if flag != "volatile" && slices.Contains(y.flags, flag) {
			out = append(append(out, flag...), ' ')
		}
	}
	operation, preposition := "load", " from "
	if x.Store {
		operation, preposition = "store", " into "
	}
	size := x.Size + y.Size
	out = fmt.Appendf(out, "%s (s%d)", operation, 8*size)
	// Another IR pointer may lead to the same object, but another slot cannot.
	if x.Base != "" && (x.Base == y.Base || strings.HasPrefix(x.Base, "%ir.")) {
		out = appendOffset(append(append(out, preposition...), x.Base...), x.Offset)
	}
	if x.Align != size {
		out = fmt.Appendf(out, ", align %d", x.Align)
	}
	for _, node := range x.metadata {
		// A range or a type describes a value of the old size.
		if slices.Contains(y.metadata, node) && !hasAnyPrefix(node, "!range", "!tbaa") {
			out = append(append(out, ", "...), node...)
		}
	}
	if x.AddrSpace == y.AddrSpace && x.AddrSpace != 0 {
		out = fmt.Appendf(out, ", addrspace %d", x.AddrSpace)
	}
	return string(append(out, ')'))
}
