package search

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// frontier is the state of a search that has left its first block.
type frontier struct {
	queue container.Heap[path]

	search int          // counts the searches that have used it
	first  []firstVisit // by block
	others map[visit]bool
}

// firstVisit is the state with which a search first entered a block. Most have no other.
type firstVisit struct {
	search int
	state  tracked
}

type visit struct {
	block *mir.Block
	state tracked
}

func (ss *Searches) takeFrontier(blocks int) *frontier {
	if len(ss.frontiers) == 0 {
		ss.release(new(frontier))
	}
	f := ss.frontiers[len(ss.frontiers)-1]
	ss.frontiers = ss.frontiers[:len(ss.frontiers)-1]
	f.queue = container.Heap[path]{Items: f.queue.Items[:0], Less: func(a, b *path) bool { return a.compare(b.length) < 0 }}
	f.search, f.first, f.others = f.search+1, container.Grown(f.first, blocks), nil
	return f
}

func (ss *Searches) release(f *frontier) { ss.frontiers = append(ss.frontiers, f) }

func (f *frontier) passed(b *mir.Block, state tracked) bool {
	first := &f.first[b.Index]
	return first.search == f.search && (first.state == state || f.others[visit{b, state}])
}

func (f *frontier) pass(b *mir.Block, state tracked) {
	if first := &f.first[b.Index]; first.search != f.search {
		*first = firstVisit{f.search, state}
	} else if f.others == nil {
		f.others = map[visit]bool{{b, state}: true}
	} else {
		f.others[visit{b, state}] = true
	}
}

// fewHits is the most that are compared pair by pair.
const fewHits = 24

// nearestFirst sorts hits by length, then by layout and then by state, and keeps the nearest of those with one
// instruction and state.
func nearestFirst(hits []hit) []hit {
	slices.SortFunc(hits, func(a, b hit) int {
		if order := a.compare(b.length); order != 0 {
			return order
		}
		return cmp.Or(cmp.Compare(a.instr.Block.Index, b.instr.Block.Index), cmp.Compare(a.instr.Order, b.instr.Order), slices.Compare(a.state[:], b.state[:]))
	})
	kept := hits[:0]
	var seen map[hit]bool
	if len(hits) > fewHits {
		seen = make(map[hit]bool, len(hits))
	}
	for _, h := range hits {
		if key := (hit{instr: h.instr, state: h.state}); seen != nil {
			if !seen[key] {
				seen[key], kept = true, append(kept, h)
			}
		} else if !slices.ContainsFunc(kept, func(k hit) bool { return k.instr == h.instr && k.state == h.state }) {
			kept = append(kept, h)
		}
	}
	return kept
}
