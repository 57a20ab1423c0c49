package lift

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/internal/mc"
)

// adopt visits the runs of bytes that no known edge leads to, if they are code, and reports whether one was.
// In a text they are data directives, which are believed unless a jump may go anywhere.
func (r *reader) adopt() (adopted bool) {
	anywhere := slices.ContainsFunc(r.computed, func(i *Instr) bool { return i.Anywhere })
	r.Skipped = nil
	for _, from := range r.Object.Sections {
		s := r.sections[from]
		for at := s.Address; at < s.End() && r.err == nil; {
			if i := s.instrs[s.word(at)]; i != nil {
				at = max(i.End(), at+1)
				continue
			} else if past := s.pastData(s.pastAlignment(at)); past > at {
				at = past
				continue
			}
			end := s.endOfRun(at)
			mustRun := r.isText && s.leadsIntoCode(end)
			if r.isText && !anywhere && !mustRun {
				at = end
			} else if at = r.pastFiller(s, at, end); at < end && (mustRun || r.looksLikeCode(s, at)) {
				adopted = r.visitIn(s, at) != nil || adopted
				r.drain()
				at++
			} else if at < end {
				if !r.isText {
					r.Skipped = append(r.Skipped, at)
				}
				at = end
			}
		}
	}
	return adopted
}

// pastData skips what symbols declare to be data.
func (s *section) pastData(address int64) int64 {
	k, _ := slices.BinarySearchFunc(s.Symbols, address, func(e codeobject.Symbol, at int64) int { return cmp.Compare(e.Address, at) })
	for ; k < len(s.Symbols) && s.Symbols[k].Address <= address; k++ {
		if s.Symbols[k].IsData {
			address = max(address, s.Symbols[k].Address+max(s.Symbols[k].Size, mc.WordSize))
		}
	}
	return address
}

// endOfRun returns the address of the next label or known instruction.
func (s *section) endOfRun(address int64) int64 {
	end := s.End()
	if k, _ := slices.BinarySearch(s.labels, address+1); k < len(s.labels) {
		end = min(end, s.labels[k])
	}
	for at := address + mc.WordSize; at < end; at += mc.WordSize {
		if i := s.instrs[s.word(at)]; i != nil {
			return i.Address
		}
	}
	return end
}

// leadsIntoCode reports whether data ends at an instruction that can be reached only through it.
func (s *section) leadsIntoCode(end int64) bool {
	i := s.instrs[s.word(end)]
	return i != nil && !s.isLabel(end) && len(i.preds) == 0 && i.call == nil
}

func (r *reader) pastFiller(s *section, address, end int64) int64 {
	for ; address < end; address += mc.WordSize {
		word := s.Bytes[address-s.Address : min(address+mc.WordSize, end)-s.Address]
		if slices.ContainsFunc(word, func(b byte) bool { return b != 0 }) {
			if role := r.fetch(s, address).role(); role != "filler" && role != "stop" {
				return address
			}
		}
	}
	return end
}

// looksLikeCode reports whether instructions lead from an address to one that ends the way, or into a known function's middle.
func (r *reader) looksLikeCode(s *section, address int64) bool {
	for address < s.End() {
		if known := s.instrs[s.word(address)]; known != nil {
			return known.Address == address && known.routine.Address != address
		}
		i := r.fetch(s, address)
		if role := i.role(); i.form == nil {
			return false
		} else if role == "stop" || role == "goto" || role == "jump" || role == "jump-by" {
			return true
		}
		address = i.End()
	}
	return false
}
