package worklist

import (
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets/mir"
)

// Worklist says which instructions a repeating stage visits after its first
// sweep. An attempt tells it what it read; a change wakes the attempts that
// read what changed. It visits them in the order that plain sweeps would.
type Worklist struct {
	// Visiting is the instruction that rules are being tried at.
	Visiting   *mir.Instr
	Watches    int // how often an attempt has asked to be tried again
	fn         *mir.Function
	misordered bool // instructions have got a new Order since they were queued

	active   bool
	bottomUp bool
	linear   bool       // this sweep visits every instruction anyway
	rerouted bool       // the graph has changed in this sweep, so the next visits every instruction too
	ahead    *mir.Instr // the next that a plain sweep would visit; nil at the end

	queued   []bool // by instruction
	current  container.Heap[entry]
	next     []*mir.Instr
	volatile []*mir.Instr // to be tried again after any change
	heads    []int32      // by register: 1 + the index of its latest watcher
	watchers []watcher
}

type watcher struct {
	instr *mir.Instr
	next  int32
}

// entry has an instruction's position at the time that it was queued.
type entry struct {
	instr *mir.Instr
	block int
	order uint64
}

// Begin turns to a function, whose committed edits wake attempts from now on.
func (w *Worklist) Begin(fn *mir.Function) {
	w.fn = fn
	fn.Observe(func(e mir.Event) {
		if e.Kind == mir.Renumbered {
			w.misordered = true
		} else if e.Kind == mir.Committed {
			w.committed(e.Edits)
		}
	})
}

// StartStage prepares a first sweep, which visits every instruction. So do the later ones, unless selective is set.
func (w *Worklist) StartStage(selective, bottomUp bool) {
	*w = Worklist{
		fn: w.fn, Watches: w.Watches, active: selective, bottomUp: bottomUp, linear: true,
		queued: w.queued[:0], next: w.next[:0], volatile: w.volatile[:0], heads: w.heads[:0], watchers: w.watchers[:0],
		current: container.Heap[entry]{Items: w.current.Items[:0], Less: (*entry).before},
	}
	w.ahead = w.first(w.fn.Blocks)
}

// EndStage stops the keeping of what attempts read.
func (w *Worklist) EndStage() { w.active, w.ahead = false, nil }

// Next returns the instruction to visit, or nil at the end of a sweep.
func (w *Worklist) Next() *mir.Instr {
	i := w.ahead
	if !w.linear {
		i = w.pop()
	}
	if i != nil {
		w.ahead = w.after(i)
	}
	return i
}

func (w *Worklist) committed(edits []mir.Edit) {
	if w.ahead != nil && w.ahead.Removed {
		w.ahead = w.after(w.ahead)
	}
	if !w.active {
		return
	}
	if w.misordered {
		w.reorder()
	}
	w.wake(w.Visiting)
	for k := range edits {
		w.changed(&edits[k])
	}
}

func (e *entry) before(other *entry) bool {
	return e.block < other.block || e.block == other.block && e.order < other.order
}

func (w *Worklist) entry(i *mir.Instr) entry {
	if w.bottomUp {
		return entry{i, i.Block.Index, ^i.Order}
	}
	return entry{i, i.Block.Index, i.Order}
}

// Watch has the current attempt repeated when the class, a definition or a use of r changes.
func (w *Worklist) Watch(r mir.Reg) {
	w.Watches++
	if !w.active || !r.IsVirtual() {
		return
	}
	w.heads = container.Grown(w.heads, int(r)+1)
	if head := w.heads[r]; head == 0 || w.watchers[head-1].instr != w.Visiting {
		w.watchers = append(w.watchers, watcher{w.Visiting, head})
		w.heads[r] = int32(len(w.watchers))
	}
}

// WatchAll has the current attempt repeated after any change.
func (w *Worklist) WatchAll() {
	w.Watches++
	if w.active && (len(w.volatile) == 0 || w.volatile[len(w.volatile)-1] != w.Visiting) {
		w.volatile = append(w.volatile, w.Visiting)
	}
}

// wake queues i, for this sweep if that has yet to pass it.
func (w *Worklist) wake(i *mir.Instr) {
	w.queued = container.Grown(w.queued, int(i.ID)+1)
	if i.Removed || w.queued[i.ID] {
		return
	}
	at := w.entry(i)
	switch {
	case w.ahead == nil || at.before(new(w.entry(w.ahead))):
		w.next = append(w.next, i)
	case w.linear:
		return
	default:
		w.current.Push(at)
	}
	w.queued[i.ID] = true
}

// Touch wakes the attempts that read something of r.
func (w *Worklist) Touch(r mir.Reg) {
	if !r.IsVirtual() || int(r) >= len(w.heads) {
		return
	}
	for at := w.heads[r]; at != 0; at = w.watchers[at-1].next {
		w.wake(w.watchers[at-1].instr)
	}
	w.heads[r] = 0
}

// changed wakes what a committed edit can have enabled.
func (w *Worklist) changed(e *mir.Edit) {
	if e.Block != nil { // any attempt may have read the graph
		w.linear, w.rerouted = true, true
		return
	} else if e.Instr == nil {
		w.Touch(e.Reg)
		return
	}
	w.wake(e.Instr)
	if e.Kind == mir.OperandSet {
		w.Touch(e.Old.Reg)
	}
	for k := range e.Instr.Ops {
		w.Touch(e.Instr.Ops[k].Reg)
	}
}

// reorder queues the current sweep's instructions anew, after their Order changed.
func (w *Worklist) reorder() {
	stale := w.current.Items
	w.current.Items, w.misordered = nil, false
	for _, e := range stale {
		if !e.instr.Removed {
			w.current.Push(w.entry(e.instr))
		}
	}
}

// NextSweep starts another sweep.
func (w *Worklist) NextSweep() {
	if !w.active || w.rerouted {
		w.StartStage(w.active, w.bottomUp)
		return
	}
	w.linear, w.ahead = false, nil
	for _, i := range w.volatile {
		w.wake(i)
	}
	for _, i := range w.next {
		if !i.Removed {
			w.current.Push(w.entry(i))
		}
	}
	w.next, w.volatile = w.next[:0], w.volatile[:0]
}

// pop returns the current sweep's next instruction, or nil.
func (w *Worklist) pop() *mir.Instr {
	for len(w.current.Items) > 0 {
		if i := w.current.Pop().instr; !i.Removed {
			w.queued[i.ID] = false
			return i
		}
	}
	return nil
}

// first returns the instruction that a sweep visits first in blocks, or nil.
func (w *Worklist) first(blocks []*mir.Block) *mir.Instr {
	for _, b := range blocks {
		if w.bottomUp && b.Last != nil {
			return b.Last
		} else if b.First != nil {
			return b.First
		}
	}
	return nil
}

// after returns the instruction that a sweep visits after i, which may have been removed.
func (w *Worklist) after(i *mir.Instr) *mir.Instr {
	b := i.Block
	for {
		if w.bottomUp {
			i = i.Prev
		} else {
			i = i.Next
		}
		if i == nil {
			return w.first(w.fn.Blocks[b.Index+1:])
		} else if !i.Removed {
			return i
		}
	}
}
