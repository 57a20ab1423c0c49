package dsl

import (
	"sync/atomic"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// OpcodeSet is a set of opcodes, which it tells by name and property.
type OpcodeSet struct {
	Text string

	listed []*targets.Opcode // nil unless it is a plain list
	test   func(mir.Sym) bool
	known  atomic.Pointer[[]atomic.Uint32] // what test has answered: two bits for each symbol
}

// The bits of an answer, and how many answers a word holds.
const (
	asked          = 1
	member         = 2
	answersPerWord = 16
)

// Listed returns the opcodes of a set that names each of them, or nil.
func (s *OpcodeSet) Listed() []*targets.Opcode { return s.listed }

// Has reports whether the opcode is in s.
func (s *OpcodeSet) Has(op mir.Sym) bool {
	if known := s.known.Load(); known != nil && int(op/answersPerWord) < len(*known) {
		if answer := (*known)[op/answersPerWord].Load() >> (op % answersPerWord * 2); answer&asked != 0 {
			return answer&member != 0
		}
	}
	return s.learn(op)
}

// learn may lose the answer of another goroutine, which then asks again.
func (s *OpcodeSet) learn(op mir.Sym) bool {
	known, word := s.known.Load(), int(op/answersPerWord)
	if known == nil || word >= len(*known) {
		longer := make([]atomic.Uint32, 2*word+64)
		for k := 0; known != nil && k < len(*known); k++ {
			longer[k].Store((*known)[k].Load())
		}
		known = &longer
		s.known.Store(known)
	}
	answer := uint32(asked)
	if s.test(op) {
		answer |= member
	}
	(*known)[word].Or(answer << (op % answersPerWord * 2))
	return answer&member != 0
}
