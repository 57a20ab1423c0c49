package analysis

import (
	"iter"
	"math"
	"slices"

	"github.com/rewrite/rewrite/targets/mir"
)

// Way is the code that can run between an instruction and a place. It lasts
// until the next edit. A question about it takes time for the instructions that
// can answer it, and not for the length of the way.
type Way struct {
	a     *Function
	first stretch
	rest  []stretch
}

// stretch is a part of a block: from first, if that is not nil, to the last instruction with an Order below end.
type stretch struct {
	first *mir.Instr
	end   uint64
}

func upTo(first, next *mir.Instr) stretch {
	for first != nil && first.Removed {
		first = first.Next
	}
	if next == nil {
		return stretch{first, math.MaxUint64}
	}
	return stretch{first, next.Order}
}

// Way returns the way between i, which may have been removed, and the place
// before next in b, or b's end if next is nil. The place may be on either side of i.
func (a *Function) Way(i *mir.Instr, b *mir.Block, next *mir.Instr) Way {
	if i.Block == b {
		if next != nil && !i.Before(next) {
			return Way{a: a, first: upTo(next, i)}
		}
		return Way{a: a, first: upTo(i.Next, next)}
	}
	if !a.Dominates(b, i.Block) || a.Dominates(i.Block, b) {
		if w, connected := a.across(i.Block, i.Next, b, next); connected {
			return w
		}
	}
	w, _ := a.across(b, next, i.Block, i)
	return w
}

// across returns the way from first to the end of its block, and on to the place before next in b.
func (a *Function) across(from *mir.Block, first *mir.Instr, b *mir.Block, next *mir.Instr) (w Way, connected bool) {
	whole, connected := a.blocksBetween(from, b)
	if !connected {
		return Way{a: a}, false
	}
	w = Way{a, upTo(first, nil), make([]stretch, 0, len(whole)+1)}
	for _, inner := range whole {
		w.rest = append(w.rest, upTo(inner.First, nil))
	}
	if !slices.Contains(whole, b) {
		w.rest = append(w.rest, upTo(b.First, next))
	}
	return w, true
}

// blocksBetween returns the inner blocks of the paths from one block's end to
// another's start that do not pass the former, and whether there is such a path.
func (a *Function) blocksBetween(from, to *mir.Block) (inner []*mir.Block, connected bool) {
	leadsThere := &a.leading
	leadsThere.reset(len(a.f.Blocks))
	for work := []*mir.Block{to}; len(work) > 0; {
		for _, pred := range pop(&work).Preds {
			if pred == from {
				connected = true
			} else if leadsThere.add(a.node(pred)) {
				work = append(work, pred)
			}
		}
	}
	for work := []*mir.Block{from}; len(work) > 0; {
		for _, succ := range pop(&work).Succs {
			if leadsThere.remove(a.node(succ)) {
				inner, work = append(inner, succ), append(work, succ)
			}
		}
	}
	return inner, connected
}

// Repeats reports whether b can run more than once after one run of from.
func (a *Function) Repeats(from, b *mir.Block) bool {
	inner, _ := a.blocksBetween(from, b)
	return slices.Contains(inner, b)
}

// Between yields every instruction that can run after the last run of from and
// before the point in b that precedes next, or b's end if next is nil. Each
// comes once. If the point is in a loop that from is not in, next is among them.
func (a *Function) Between(from *mir.Instr, b *mir.Block, next *mir.Instr) iter.Seq[*mir.Instr] {
	return a.WayOnwards(from, b, next).All()
}

// WayOnwards returns the way of the instructions that Between yields.
func (a *Function) WayOnwards(from *mir.Instr, b *mir.Block, next *mir.Instr) Way {
	if from.Block == b && (next == nil || from.Order < next.Order) {
		return Way{a: a, first: upTo(from.Next, next)}
	}
	w, _ := a.across(from.Block, from.Next, b, next)
	return w
}

// All yields each instruction of the way once.
func (w Way) All() iter.Seq[*mir.Instr] {
	return func(yield func(*mir.Instr) bool) {
		for k := range len(w.rest) + 1 {
			s := w.stretch(k)
			for i := s.first; i != nil && i.Order < s.end; i = i.Next {
				if !yield(i) {
					return
				}
			}
		}
	}
}

func (w *Way) stretch(k int) stretch {
	if k == 0 {
		return w.first
	}
	return w.rest[k-1]
}

// Writer returns the first instruction on the way that counts and changes any
// part of r, or nil. With a nil function, all count.
func (w Way) Writer(r mir.Reg, counts func(*mir.Instr) bool) *mir.Instr {
	if w.a.target.Constant(r) {
		return nil
	}
	return w.find(topic{writing, r}, counts)
}

// Toucher is like Writer, for an instruction that reads or writes r.
func (w Way) Toucher(r mir.Reg, counts func(*mir.Instr) bool) *mir.Instr {
	return w.find(topic{touching, r}, counts)
}

// Obstacle is like Writer, for an instruction that is in Conflict with i.
func (w Way) Obstacle(i *mir.Instr, counts func(*mir.Instr) bool) *mir.Instr {
	about := topic{kind: ordering}
	if w.a.imposesOrder(i) {
		about.kind = ordered
	}
	return w.find(about, func(other *mir.Instr) bool { return (counts == nil || counts(other)) && w.a.Conflict(i, other) })
}

// Barrier is like Writer, for an instruction that may do anything, such as never to return.
func (w Way) Barrier(counts func(*mir.Instr) bool) *mir.Instr {
	return w.find(topic{kind: ordering}, func(other *mir.Instr) bool { return (counts == nil || counts(other)) && w.a.IsBarrier(other) })
}

// Splitter is like Writer, for an instruction through which the physical register r may not
// be kept alive: a later pass may turn it into blocks whose liveins lack r.
func (w Way) Splitter(r mir.Reg, counts func(*mir.Instr) bool) *mir.Instr {
	if !r.IsPhysical() || !w.a.f.IsSSA() || w.a.f.NoVRegs() || w.a.target.Reserved(r) {
		return nil
	}
	return w.find(topic{kind: splitting}, func(other *mir.Instr) bool {
		return (counts == nil || counts(other)) && !slices.Contains(w.a.target.Opcode(other.Op).ImplicitUses, r)
	})
}

// nearby is how many instructions of a stretch are looked at before an index is asked.
const nearby = 24

func (w *Way) find(about topic, counts func(*mir.Instr) bool) *mir.Instr {
	for k := range len(w.rest) + 1 {
		s := w.stretch(k)
		i := s.first
		for n := 0; n < nearby && i != nil && i.Order < s.end; i, n = i.Next, n+1 {
			if w.a.concerns(about, i) && (counts == nil || counts(i)) {
				return i
			}
		}
		if i == nil || i.Order >= s.end {
			continue
		}
		for other := range w.a.index(about, i.Block).from(i.Order) {
			if other.Order >= s.end {
				break
			} else if counts == nil || counts(other) {
				return other
			}
		}
	}
	return nil
}
