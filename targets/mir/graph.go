package mir

import (
	"slices"
	"strconv"
	"strings"
)

// blockLists is what an edit of a block has replaced.
type blockLists struct {
	succs   []*Block
	liveIns []Reg
	removed bool
}

func (f *Function) journalBlock(kind EditKind, b *Block) {
	f.journal = append(f.journal, Edit{Kind: kind, Block: b, lists: &blockLists{b.Succs, b.LiveIns, b.Removed}})
	b.relisted = true
}

// SetSuccs gives b a new list of successors, without repeats, and keeps Preds true. In print, an edge
// that stays keeps its probability, and the new ones take those of the ones that went, in order.
func (f *Function) SetSuccs(b *Block, succs []*Block) {
	f.journalBlock(EdgesSet, b)
	f.setSuccs(b, succs)
}

func (f *Function) setSuccs(b *Block, succs []*Block) {
	place := func(succ *Block) (int, bool) {
		return slices.BinarySearchFunc(succ.Preds, b.Index, func(pred *Block, index int) int { return pred.Index - index })
	}
	for _, succ := range b.Succs {
		if at, listed := place(succ); listed && !slices.Contains(succs, succ) {
			succ.Preds = slices.Concat(succ.Preds[:at], succ.Preds[at+1:])
		}
	}
	for _, succ := range succs {
		if at, listed := place(succ); !listed {
			succ.Preds = slices.Concat(succ.Preds[:at], []*Block{b}, succ.Preds[at:])
		}
	}
	b.Succs = succs
	f.notify(Event{Kind: GraphChanged, Block: b})
}

// SetLiveIns gives b a new list of live-in registers.
func (f *Function) SetLiveIns(b *Block, regs []Reg) {
	f.journalBlock(LiveInsSet, b)
	b.LiveIns = regs
	f.notify(Event{Kind: GraphChanged, Block: b})
}

// RemoveBlock empties b, cuts the edges that leave it, and marks it Removed. The caller sees to the edges that enter it.
func (f *Function) RemoveBlock(b *Block) {
	for b.First != nil {
		f.Remove(b.First)
	}
	f.journalBlock(EdgesSet, b)
	b.Removed, b.LiveIns = true, nil
	f.setSuccs(b, nil)
}

func (f *Function) restoreBlock(b *Block, old *blockLists) {
	b.Removed, b.LiveIns = old.removed, old.liveIns
	f.setSuccs(b, old.succs)
}

// BlockAfter returns the block that b would fall into, or nil.
func (f *Function) BlockAfter(b *Block) *Block {
	for _, next := range f.Blocks[b.Index+1:] {
		if !next.Removed {
			return next
		}
	}
	return nil
}

// mention counts an operand that names a block.
func (f *Function) mention(o *Operand, by int32) {
	if o.Kind == BlockRef && uint64(o.Imm) < uint64(len(f.Blocks)) {
		f.Blocks[o.Imm].mentions += by
	}
}

// IsNamed reports whether an operand names b, or the header does, as in a jump table.
func (f *Function) IsNamed(b *Block) bool {
	return b.mentions > 0 || slices.ContainsFunc(f.fields, func(field field) bool { return f.HeaderNames(field.key, b) })
}

type headerMention struct {
	key    string
	number int
}

// HeaderNames reports whether the value of a top-level key names b.
func (f *Function) HeaderNames(key string, b *Block) bool {
	if f.namedInHeader == nil {
		f.namedInHeader = map[headerMention]bool{}
		for _, field := range f.fields {
			if field.key == "body" {
				continue
			}
			for _, rest := range strings.Split(f.text[field.value:field.end], "%bb.")[1:] {
				if number, err := strconv.Atoi(rest[:skipAll(rest, 0, digitChar)]); err == nil {
					f.namedInHeader[headerMention{field.key, number}] = true
				}
			}
		}
	}
	return f.namedInHeader[headerMention{key, b.Number}]
}

// SetBundled joins i to the instruction before it, or parts it from that.
func (f *Function) SetBundled(i *Instr, bundled bool) {
	if i.Bundled != bundled {
		f.journal = append(f.journal, Edit{Kind: Rebundled, Instr: i})
		f.flipBundled(i)
	}
}

func (f *Function) flipBundled(i *Instr) {
	i.Bundled = !i.Bundled
	f.notify(Event{Kind: Touched, Instr: i})
}

// blockPositions returns, by Index, how many blocks that are not Removed precede each.
func (f *Function) blockPositions() []int {
	positions, count := make([]int, len(f.Blocks)), 0
	for k, b := range f.Blocks {
		if positions[k] = count; !b.Removed {
			count++
		}
	}
	return positions
}
