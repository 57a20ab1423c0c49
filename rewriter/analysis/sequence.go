package analysis

import (
	"cmp"
	"iter"
	"slices"
	"sort"

	"github.com/rewrite/rewrite/targets/mir"
)

// sequence holds some instructions of one block, in order. They lie in short
// runs, so that an edit of a long block moves few of them.
type sequence struct{ runs [][]*mir.Instr }

const runLength = 128

func newSequence(instrs []*mir.Instr) sequence {
	return sequence{slices.Collect(slices.Chunk(instrs, runLength))}
}

// search finds the first instruction whose Order is not below order. Beyond all
// of them is the end of the last run.
func (s *sequence) search(order uint64) (run, at int, found bool) {
	run = sort.Search(len(s.runs)-1, func(k int) bool { return s.runs[k][len(s.runs[k])-1].Order >= order })
	at, found = slices.BinarySearchFunc(s.runs[run], order, func(i *mir.Instr, order uint64) int { return cmp.Compare(i.Order, order) })
	return run, at, found
}

// from yields the instructions whose Order is not below order.
func (s *sequence) from(order uint64) iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		if len(s.runs) == 0 {
			return
		}
		for run, at, _ := s.search(order); run < len(s.runs); run, at = run+1, 0 {
			for _, i := range s.runs[run][at:] {
				if !yield(i) {
					return
				}
			}
		}
	}
}

// set adds i or takes it out, and reports whether it was there.
func (s *sequence) set(i *mir.Instr, belongs bool) (listed bool) {
	if len(s.runs) == 0 {
		if belongs {
			s.runs = append(s.runs, []*mir.Instr{i})
		}
		return false
	}
	k, at, listed := s.search(i.Order)
	switch run := s.runs[k]; {
	case belongs == listed:
	case listed && len(run) == 1:
		s.runs = slices.Delete(s.runs, k, k+1)
	case listed:
		s.runs[k] = slices.Delete(run, at, at+1)
	case len(run) < 2*runLength:
		s.runs[k] = slices.Insert(run, at, i)
	default:
		run = slices.Insert(run, at, i)
		s.runs = slices.Replace(s.runs, k, k+1, run[:runLength:runLength], run[runLength:])
	}
	return listed
}
