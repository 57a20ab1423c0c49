package analysis

import (
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// topic selects the instructions that can answer one kind of question.
type topic struct {
	kind topicKind
	reg  mir.Reg
}

type topicKind uint8

const (
	writing   topicKind = iota // reg
	touching                   // reading or writing reg
	ordering                   // those that even a load may conflict with
	ordered                    // those that anything may conflict with
	splitting                  // those that may become branches
)

func (a *Function) concerns(about topic, i *mir.Instr) bool {
	switch about.kind {
	case writing:
		return a.Writes(i, about.reg)
	case touching:
		return a.Writes(i, about.reg) || a.Reads(i, about.reg)
	case splitting:
		return a.is(i, targets.MaySplitBlock)
	case ordering:
		return a.imposesOrder(i)
	}
	return a.IsOrdered(i)
}

// blockIndex lists the instructions of one block that concern a topic.
type blockIndex struct {
	about topic
	sequence
}

// fewOperands is how many a virtual register may have for its own lists to serve as an index.
const fewOperands = 32

// index returns the instructions of b that concern a topic. What takes a walk
// over the block to find is kept, and follows the edits.
func (a *Function) index(about topic, b *mir.Block) *sequence {
	if r := about.reg; r.IsVirtual() {
		if v := &a.f.VRegs[r]; v.NumDefs <= fewOperands && (about.kind == writing || v.NumUses <= fewOperands) {
			return a.indexByOperands(about, b)
		}
	}
	if a.indexes == nil {
		a.indexes = make([][]*blockIndex, len(a.f.Blocks))
	}
	for _, known := range a.indexes[b.Index] {
		if known.about == about {
			return &known.sequence
		}
	}
	var instrs []*mir.Instr
	for i := b.First; i != nil; i = i.Next {
		if a.concerns(about, i) {
			instrs = append(instrs, i)
		}
	}
	made := &blockIndex{about, newSequence(instrs)}
	a.indexes[b.Index] = append(a.indexes[b.Index], made)
	return &made.sequence
}

func (a *Function) indexByOperands(about topic, b *mir.Block) *sequence {
	operands := slices.Collect(a.f.Defs(about.reg))
	if about.kind == touching {
		operands = slices.AppendSeq(operands, a.f.Uses(about.reg))
	}
	found := new(sequence)
	for _, o := range operands {
		if o.Parent.Block == b && a.concerns(about, o.Parent) {
			found.set(o.Parent, true)
		}
	}
	return found
}

func (a *Function) updateIndexes(i *mir.Instr) {
	for _, known := range a.indexes[i.Block.Index] {
		known.set(i, !i.Removed && a.concerns(known.about, i))
	}
}
