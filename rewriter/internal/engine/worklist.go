package engine

import "github.com/rewrite/rewrite/targets/mir"

// worklist says which instructions a repeating stage visits after its first
// sweep. An attempt tells it what it read; a change wakes the attempts that
// read what changed. It visits them in the order that plain sweeps would.
type worklist struct {
	active   bool
	bottomUp bool
	linear   bool       // this sweep visits every instruction anyway
	ahead    *mir.Instr // the next that a plain sweep would visit; nil at the end

	queued   []bool // by instruction
	current  heap[entry]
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

func (w *worklist) reset(active, bottomUp bool) {
	*w = worklist{
		active: active, bottomUp: bottomUp, linear: true,
		queued: w.queued[:0], next: w.next[:0], volatile: w.volatile[:0], heads: w.heads[:0], watchers: w.watchers[:0],
		current: heap[entry]{w.current.items[:0], (*entry).before},
	}
}

func (e *entry) before(other *entry) bool {
	return e.block < other.block || e.block == other.block && e.order < other.order
}

func (w *worklist) entry(i *mir.Instr) entry {
	if w.bottomUp {
		return entry{i, i.Block.Index, ^i.Order}
	}
	return entry{i, i.Block.Index, i.Order}
}

// Watch implements dsl.Host.
func (m *Machine) Watch(r mir.Reg) {
	m.watches++
	w := &m.worklist
	if !w.active || !r.IsVirtual() {
		return
	}
	w.heads = grown(w.heads, int(r)+1)
	if head := w.heads[r]; head == 0 || w.watchers[head-1].instr != m.root {
		w.watchers = append(w.watchers, watcher{m.root, head})
		w.heads[r] = int32(len(w.watchers))
	}
}

// WatchAll implements dsl.Host.
func (m *Machine) WatchAll() {
	m.watches++
	if w := &m.worklist; w.active && (len(w.volatile) == 0 || w.volatile[len(w.volatile)-1] != m.root) {
		w.volatile = append(w.volatile, m.root)
	}
}

// wake queues i, for this sweep if that has yet to pass it.
func (w *worklist) wake(i *mir.Instr) {
	w.queued = grown(w.queued, int(i.ID)+1)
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
		w.current.push(at)
	}
	w.queued[i.ID] = true
}

// touch wakes the attempts that read something of r.
func (w *worklist) touch(r mir.Reg) {
	if !r.IsVirtual() || int(r) >= len(w.heads) {
		return
	}
	for at := w.heads[r]; at != 0; at = w.watchers[at-1].next {
		w.wake(w.watchers[at-1].instr)
	}
	w.heads[r] = 0
}

// changed wakes what a committed edit can have enabled.
func (w *worklist) changed(e *mir.Edit) {
	if e.Instr == nil {
		w.touch(e.Reg)
		return
	}
	w.wake(e.Instr)
	if e.Kind == mir.OperandSet {
		w.touch(e.Old.Reg)
	}
	for k := range e.Instr.Ops {
		w.touch(e.Instr.Ops[k].Reg)
	}
}

// reorder queues the current sweep's instructions anew, after their Order changed.
func (w *worklist) reorder() {
	stale := w.current.items
	w.current.items = nil
	for _, e := range stale {
		if !e.instr.Removed {
			w.current.push(w.entry(e.instr))
		}
	}
}

// startSweep makes the next sweep the current one.
func (w *worklist) startSweep() {
	w.linear, w.ahead = false, nil
	for _, i := range w.volatile {
		w.wake(i)
	}
	for _, i := range w.next {
		if !i.Removed {
			w.current.push(w.entry(i))
		}
	}
	w.next, w.volatile = w.next[:0], w.volatile[:0]
}

// pop returns the current sweep's next instruction, or nil.
func (w *worklist) pop() *mir.Instr {
	for len(w.current.items) > 0 {
		if i := w.current.pop().instr; !i.Removed {
			w.queued[i.ID] = false
			return i
		}
	}
	return nil
}

// first returns the instruction that a sweep visits first in blocks, or nil.
func (w *worklist) first(blocks []*mir.Block) *mir.Instr {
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
func (w *worklist) after(fn *mir.Function, i *mir.Instr) *mir.Instr {
	b := i.Block
	for {
		if w.bottomUp {
			i = i.Prev
		} else {
			i = i.Next
		}
		if i == nil {
			return w.first(fn.Blocks[b.Index+1:])
		} else if !i.Removed {
			return i
		}
	}
}
