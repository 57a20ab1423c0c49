package mir

import (
	"slices"
	"strconv"
)

var opPHI, opGenericPHI, opPseudoProbe = Intern("PHI"), Intern("G_PHI"), Intern("PSEUDO_PROBE")

func (i *Instr) isPHI() bool { return i.Op == opPHI || i.Op == opGenericPHI }

// connect resolves the references to blocks and builds the control-flow graph.
func (p *parser) connect() {
	f := p.f
	for k := range p.refs {
		ref := &p.refs[k]
		index := p.labels.get(ref.number) - 1
		if index < 0 {
			p.failAt(int(ref.offset), "use of undefined machine basic block #%s", strconv.Itoa(int(ref.number)))
		}
		if ref.instr < 0 {
			ref.operand = index
		} else if o := &f.places[ref.instr].instr.Ops[ref.operand]; o.Kind == BlockRef {
			o.Imm = int64(index)
			f.mention(o, 1)
		} else {
			f.Blocks[index].mentions++ // for good, since the operand is mere text
		}
	}

	p.seen = slices.Grow(p.seen[:0], len(f.Blocks))[:len(f.Blocks)]
	clear(p.seen)
	var succs []*Block
	refs := p.refs
	for _, b := range f.Blocks {
		succs = succs[:0]
		namesBlocks := len(refs) > 0 && int(refs[0].block) == b.Index
		for ; len(refs) > 0 && int(refs[0].block) == b.Index; refs = refs[1:] {
			if refs[0].instr < 0 {
				succs = addOnce(succs, f.Blocks[refs[0].operand], b, p.seen)
			}
		}
		if !b.listsSuccs && namesBlocks {
			succs = f.inferSuccs(succs, b, p.seen)
		} else if !b.listsSuccs {
			succs = f.addFallThrough(succs, b, p.seen)
		}
		b.Succs = p.arena.edges.take(len(succs))
		copy(b.Succs, succs)
	}

	counts := p.seen
	clear(counts)
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			counts[succ.Index]++
		}
	}
	for _, b := range f.Blocks {
		b.Preds = p.arena.edges.take(int(counts[b.Index]))[:0]
	}
	for _, b := range f.Blocks {
		for _, succ := range b.Succs {
			succ.Preds = append(succ.Preds, b)
		}
	}
}

// addOnce adds succ to the successors of b unless seen says that it is there.
func addOnce(succs []*Block, succ, b *Block, seen []int32) []*Block {
	if seen[succ.Index] == int32(b.Index+1) {
		return succs
	}
	seen[succ.Index] = int32(b.Index + 1)
	return append(succs, succ)
}

// inferSuccs appends the successors that llc gives b if the text lists none:
// the blocks that it names outside PHIs and bundles, then the one it falls into.
func (f *Function) inferSuccs(succs []*Block, b *Block, seen []int32) []*Block {
	for i := b.First; i != nil; i = i.Next {
		if i.Bundled {
			continue
		}
		for k := range i.Ops {
			if o := &i.Ops[k]; o.Kind == BlockRef && !i.isPHI() {
				succs = addOnce(succs, f.Blocks[o.Imm], b, seen)
			}
		}
	}
	return f.addFallThrough(succs, b, seen)
}

// addFallThrough appends the block after b, if b falls into it.
func (f *Function) addFallThrough(succs []*Block, b *Block, seen []int32) []*Block {
	last := b.Last
	for last != nil && (last.Bundled || last.Debug || last.Op == opPseudoProbe) {
		last = last.Prev
	}
	for i := last; i != nil && (i == last || i.Bundled) && f.dialect != nil; i = i.Next {
		if f.dialect.IsBarrier(i.Op) {
			return succs
		}
	}
	if next := f.BlockAfter(b); next != nil {
		succs = addOnce(succs, next, b, seen)
	}
	return succs
}
