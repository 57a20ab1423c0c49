package analysis

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// LiveBefore reports whether any part of r may be read before it is written,
// from the point in b that precedes next, or from b's end if next is nil.
//
// It goes by the code as it is now, and never by dead or killed flags. A block's
// liveins count as reads at its start, but need not be listed. A write to a
// constant register reaches nothing. Any other reserved one is always live, and
// once the frame is lowered, so is a callee-saved one that the prologue does not save.
func (a *Function) LiveBefore(r mir.Reg, b *mir.Block, next *mir.Instr) bool {
	switch {
	case r.IsPhysical() && a.target.Reserved(r):
		return !a.target.Constant(r)
	case r.IsPhysical():
		return a.dutyOf(r) == throughout || a.physicalLiveness(r, false).liveBefore(b, next)
	case r.IsVirtual() && a.f.VRegs[r].NumUses > 0:
		return a.virtualLiveness(r).liveBefore(b, next)
	}
	return false
}

// UsedBefore is LiveBefore for a physical register, without what only keeps LLVM's books: the liveins of blocks,
// and operands that name the whole of a register of which the instruction reads one part.
func (a *Function) UsedBefore(r mir.Reg, b *mir.Block, next *mir.Instr) bool {
	return a.LiveBefore(r, b, next) && (!r.IsPhysical() || a.dutyOf(r) == throughout || a.physicalLiveness(r, true).liveBefore(b, next))
}

// livenessKey names what is known of a physical register, for LiveBefore or for UsedBefore.
type livenessKey struct {
	reg  mir.Reg
	used bool
}

// liveness is what is known of one register. It learns about a block when a
// question first leads there.
type liveness struct {
	divided
	blocks map[*mir.Block]*blockLiveness
	// index returns a block's instructions that access the register, in order.
	index func(*mir.Block) []*mir.Instr
	// local means that no block reads a value from before its start.
	local bool
	// unlisted means that liveins are no reads.
	unlisted bool
	// unwound, if not nil, gives the parts that a successor gets from the unwinder, and not from the block.
	unwound func(b, succ *mir.Block) parts
}

type blockLiveness struct {
	accesses sequence
	// The block reads exposed before writing them, and lets passed through
	// untouched. If solved, in are live at its start; and if it passes anything,
	// its successors are solved too.
	exposed, passed, in parts
	solved              bool
}

func (l *liveness) block(b *mir.Block) *blockLiveness {
	if l.blocks[b] == nil {
		l.blocks[b] = &blockLiveness{accesses: newSequence(l.index(b))}
	}
	return l.blocks[b]
}

func byOrder(x, y *mir.Instr) int { return cmp.Compare(x.Order, y.Order) }

func (l *liveness) liveBefore(b *mir.Block, next *mir.Instr) bool {
	exposed, passed := parts(0), l.all
	if next != nil {
		exposed, passed = l.scan(&l.block(b).accesses, next.Order, true)
	}
	if exposed != 0 || passed == 0 || l.local {
		return exposed != 0
	}
	l.solve(b.Succs)
	return slices.ContainsFunc(b.Succs, func(s *mir.Block) bool { return l.flowing(b, s)&passed != 0 })
}

// flowing returns the parts that a solved successor needs from b.
func (l *liveness) flowing(b, succ *mir.Block) parts {
	if in := l.blocks[succ].in; in == 0 || l.unwound == nil {
		return in
	}
	return l.blocks[succ].in &^ l.unwound(b, succ)
}

// scan returns the parts that the instructions from an Order on read before writing
// them, and those that they leave alone. With anyRead it stops at the first such read.
// The members of a bundle all read before any of them writes.
func (l *liveness) scan(accesses *sequence, from uint64, anyRead bool) (exposed, passed parts) {
	passed = l.all
	var bundle *mir.Instr
	var written parts // by the bundle so far
	for i := range accesses.from(from) {
		if head := BundleHead(i); head != bundle {
			bundle, passed, written = head, passed&^written, 0
		}
		if passed == 0 || anyRead && exposed != 0 {
			break
		}
		acc := l.access(i)
		exposed |= passed & (acc.reads | acc.internal&^written)
		passed, written = passed&^exposed, written|acc.kills
	}
	return exposed, passed &^ written
}

// BundleHead returns the first instruction of the bundle that i is in, or else i.
func BundleHead(i *mir.Instr) *mir.Instr {
	for i.Bundled && i.Prev != nil {
		i = i.Prev
	}
	return i
}

// solve finds what is live at the start of the blocks, and of those that this depends on.
func (l *liveness) solve(blocks []*mir.Block) {
	var changed []*mir.Block
	for work := slices.Clone(blocks); len(work) > 0; {
		b := pop(&work)
		state := l.block(b)
		if state.solved {
			continue
		}
		state.exposed, state.passed = l.scan(&state.accesses, 0, false)
		if listed := l.named(b.LiveIns); !l.unlisted {
			state.exposed, state.passed = state.exposed|listed, state.passed&^listed
		}
		state.in, state.solved = state.exposed, true
		if state.passed != 0 {
			changed, work = append(changed, b), append(work, b.Succs...)
		}
	}
	for len(changed) > 0 {
		b := pop(&changed)
		state := l.blocks[b]
		if state == nil || !state.solved || state.passed == 0 {
			continue
		}
		before := state.in
		for _, s := range b.Succs {
			state.in |= l.flowing(b, s) & state.passed
		}
		if state.in != before {
			changed = append(changed, b.Preds...)
		}
	}
}

// update takes note that i was inserted, removed or changed.
func (l *liveness) update(i *mir.Instr) {
	state := l.blocks[i.Block]
	if state == nil {
		return
	}
	belongs := !i.Removed && l.access(i) != (access{})
	if listed := state.accesses.set(i, belongs); !belongs && !listed && (i.Next == nil || !i.Next.Bundled) {
		return
	}
	if !state.solved {
		return
	}
	state.solved = false
	for work := slices.Clone(i.Block.Preds); len(work) > 0; {
		b := pop(&work)
		if state := l.blocks[b]; state != nil && state.solved && state.passed != 0 {
			state.solved, work = false, append(work, b.Preds...)
		}
	}
}

// physicalLiveness returns what is known of r. That is kept, and follows the edits.
func (a *Function) physicalLiveness(r mir.Reg, used bool) *liveness {
	if l := a.live[livenessKey{r, used}]; l != nil {
		return l
	}
	l := &liveness{divided: dividePhysical(a.target, r), blocks: map[*mir.Block]*blockLiveness{}}
	if l.mayKeep = a.MayKeep; used {
		l.unlisted, l.ignores = true, a.onlyNamesMore
	}
	if a.hasSideEntries() {
		l.unwound = func(b, succ *mir.Block) parts {
			if !a.IsLandingPad(succ) {
				return 0
			} else if exit := a.SideExit(b); exit != nil && a.is(exit, targets.IsCall) {
				return l.access(exit).kills
			}
			return 0
		}
	}
	if a.dutyOf(r) == givenBack || a.hasSideEntries() {
		l.unseen = func(i *mir.Instr) (read parts) {
			if a.handsOver(i, r) {
				for _, succ := range i.Block.Succs {
					if a.IsSideEntry(succ) {
						read |= l.named(succ.LiveIns)
					}
				}
			} else if a.GivesBack(i, r) {
				read = l.named(a.frame().saved)
			}
			return read
		}
	}
	l.index = func(b *mir.Block) (accesses []*mir.Instr) {
		for i := b.First; i != nil; i = i.Next {
			if l.access(i) != (access{}) {
				accesses = append(accesses, i)
			}
		}
		return accesses
	}
	if a.live == nil {
		a.live = map[livenessKey]*liveness{}
	}
	a.live[livenessKey{r, used}] = l
	a.following = append(a.following, l)
	return l
}

// virtualLiveness starts afresh from r's lists of definitions and uses.
func (a *Function) virtualLiveness(r mir.Reg) *liveness {
	operands := slices.AppendSeq(slices.Collect(a.f.Defs(r)), a.f.Uses(r))
	accesses := map[*mir.Block][]*mir.Instr{}
	for _, o := range operands {
		accesses[o.Parent.Block] = append(accesses[o.Parent.Block], o.Parent)
	}
	l := &liveness{
		divided: divideVirtual(a.target, r, a.target.Class(a.f.VRegs[r].Class), operands),
		blocks:  map[*mir.Block]*blockLiveness{},
		index:   func(b *mir.Block) []*mir.Instr { return accesses[b] },
		local:   true,
	}
	for b, list := range accesses {
		slices.SortFunc(list, byOrder)
		accesses[b] = slices.Compact(list)
		if exposed, _ := l.scan(&l.block(b).accesses, 0, true); exposed != 0 {
			l.local = false
		}
	}
	return l
}
