package program

import (
	"iter"
	"strconv"
	"strings"
)

// Picks gives the mask of a shuffle, with -1 for an element that is left open.
func (st *Step) Picks() (picks []int) {
	list := strings.TrimSuffix(strings.TrimPrefix(st.Instr.Ops[3].Text, "shufflemask("), ")")
	for word := range strings.SplitSeq(list, ",") {
		n, err := strconv.Atoi(strings.TrimSpace(word))
		if err != nil {
			n = -1
		}
		picks = append(picks, n)
	}
	return picks
}

// Picked gives the element of a shuffle's sources that has a number, or false if there is none.
func (st *Step) Picked(n int) (Place, bool) {
	count := max(st.Places[1].Elements, 1)
	if n < 0 || n >= 2*count {
		return Place{}, false
	}
	return st.View(1+n/count, n%count), true
}

// View gives what formulas see of a slot.
func (st *Step) View(slot, element int) Place {
	p := st.Places[slot]
	if p.Elements > 0 && !st.Opaque {
		return p.Part(element*p.ElementBits(), p.ElementBits())
	}
	return p
}

// Repacked yields the pieces of a step's results, each with the piece of a source that fills it.
func (st *Step) Repacked() iter.Seq2[Place, Place] {
	return func(yield func(to, from Place) bool) {
		results, sources := st.Places[:st.Instr.NumDefs], st.Places[st.Instr.NumDefs:st.Instr.NumExplicit]
		var to, from Place
		for {
			if to.Bits == 0 && len(results) > 0 {
				to, results = results[0], results[1:]
			}
			if from.Bits == 0 && len(sources) > 0 {
				from, sources = sources[0], sources[1:]
			}
			bits := min(to.Bits, from.Bits)
			if bits == 0 || !yield(to.Part(0, bits), from.Part(0, bits)) {
				return
			}
			to, from = to.Part(bits, to.Bits), from.Part(bits, from.Bits)
		}
	}
}
