package search

import (
	"cmp"
	"math"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// tracked holds the values that a search carries. Nil is math.MinInt64.
type tracked [dsl.MaxTracks]int64

// hit is an instruction that a search reached and whose opcode fits.
type hit struct {
	instr *mir.Instr
	length
	state tracked
}

// length is that of a path. Of two with the same distance, the one that passes fewer instructions is shorter.
type length struct{ distance, passed int64 }

func (l length) plus(more length) length {
	return length{l.distance + more.distance, l.passed + more.passed}
}

func (l length) compare(other length) int {
	if l.distance != other.distance {
		return cmp.Compare(l.distance, other.distance)
	}
	return cmp.Compare(l.passed, other.passed)
}

// path is a search's way into a block: it goes on at instr, which is nil if the block is empty.
type path struct {
	hit
	block *mir.Block
}

// walk is one search.
type walk struct {
	*Searches
	*dsl.Find
	frame *dsl.Frame
	site  *site
	limit int64
	start *mir.Instr // the first instruction passed, if it is in the starting block
	steps int

	recalls  bool // it uses what earlier walks offered
	farthest int  // the greatest rank of a block that it entered from another
	inexact  bool // it recalled lengths that an edit may have changed
}

// Search returns what a "find" step offers, nearest first. The caller gives that back with Done, after those of the searches within.
func (ss *Searches) Search(f *dsl.Frame, step *dsl.Find) []hit {
	ss.WatchAll()
	first := len(ss.hits)
	if site := ss.site(step); ss.occurs(site) {
		w := walk{Searches: ss, Find: step, frame: f, site: site, limit: math.MaxInt64}
		w.search()
	}
	return ss.hits[first:]
}

// Done ends the search that gave hits.
func (ss *Searches) Done(hits []hit) { ss.hits = ss.hits[:len(ss.hits)-len(hits)] }

// Bind gives a search's names their values at h. It reports whether the opcode alone shows that the pattern matches.
func (ss *Searches) Bind(f *dsl.Frame, step *dsl.Find, h *hit) bool {
	load(f, step, h)
	return ss.site(step).fit(h.instr.Op) == matches
}

// load gives the search's names their values at h.
func load(f *dsl.Frame, s *dsl.Find, h *hit) {
	f.Slots[s.Pattern.Lines[0].Inst] = dsl.InstValue(h.instr)
	if s.Distance != dsl.NoSlot {
		f.Slots[s.Distance] = dsl.IntValue(h.distance)
	}
	for k := range s.Tracks {
		track := &s.Tracks[k]
		f.Slots[track.Slot] = dsl.Value{}
		if h.state[k] != math.MinInt64 {
			f.Slots[track.Slot] = dsl.Value{Kind: track.Start.Type, Int: h.state[k]}
		}
	}
}

func pack(v dsl.Value) int64 {
	if v.IsNil() {
		return math.MinInt64
	}
	return v.Int
}

// search appends the hits to those of the searches that are running.
func (w *walk) search() {
	var from path
	if !w.origin(&from) {
		return
	}
	first := len(w.hits)
	if w.start = from.instr; !w.hasWindow() {
		w.walkFrom(from)
		return
	}
	if !w.recallWindow() {
		if w.walkFrom(from); w.Logged() != 0 {
			return // a weight left a note, and so must be computed each time
		}
		w.rememberWindow(w.hits[first:])
	}
	if len(w.hits) == first && !w.options.CountsMatches { // coverage counts each case that matches
		w.site.emptyFrom, w.site.emptyIn = w.start, w.version
	}
}

// walkFrom appends the hits in the order of nearestFirst.
func (w *walk) walkFrom(from path) {
	if w.Stateless && !w.Plain && len(w.Fn.Edits()) == 0 {
		w.walkRemembering(from)
	} else {
		w.walkAll(from)
	}
}

func (w *walk) walkAll(from path) {
	first := len(w.hits)
	w.farthest, w.inexact = math.MinInt, false
	if w.scan(&from, false) && !w.InBlock {
		w.spread(from)
		w.hits = append(w.hits[:first], nearestFirst(w.hits[first:])...)
	}
}

// traces changes whenever an expression reads more than its own instruction, or leaves a note.
// What such an expression gave cannot be remembered.
func (w *walk) traces() int { return w.Watches() + len(w.Notes) }

func (w *walk) origin(from *path) bool {
	var place dsl.Value
	if w.FromSlot != dsl.NoSlot {
		place = w.frame.Slots[w.FromSlot]
	} else {
		place = w.From.Eval(w.frame)
	}
	if w.Within != nil {
		w.limit = w.Within.Eval(w.frame).Int
	}
	if place.IsNil() || w.limit <= 0 {
		return false
	}
	for k, track := range w.Tracks {
		from.state[k] = pack(track.Start.Eval(w.frame))
	}
	from.block, from.instr = place.Place()
	switch {
	case !w.Forward && from.instr == nil:
		from.instr = from.block.Last
	case !w.Forward, from.instr != nil && from.instr == place.Instr():
		from.instr = w.step(from.instr)
	}
	return true
}

func (w *walk) step(i *mir.Instr) *mir.Instr {
	if w.Forward {
		return i.Next
	}
	return i.Prev
}

// spread goes on into other blocks, lightest path first, so that the first way into a block is the one that counts.
func (w *walk) spread(from path) {
	front := w.takeFrontier(len(w.Fn.Blocks))
	defer w.release(front)
	queue := &front.queue
	for p := from; ; {
		neighbours := p.block.Preds
		if w.Forward {
			neighbours = p.block.Succs
		}
		for _, b := range neighbours {
			if w.Spend(1); !front.passed(b, p.state) {
				queue.Push(path{hit{b.Last, p.length, p.state}, b})
			}
		}
		for passes := false; !passes; {
			if len(queue.Items) == 0 {
				return
			}
			if p = queue.Pop(); w.Forward {
				p.instr = p.block.First
			}
			if !front.passed(p.block, p.state) {
				front.pass(p.block, p.state)
				w.steps, w.farthest = w.steps+1, max(w.farthest, w.rank(p.block))
				passes = w.scan(&p, len(w.Tracks) == 0)
			}
		}
	}
}

// scan follows a path to its block's end, and reports whether it gets there.
func (w *walk) scan(p *path, endsAtStart bool) bool {
	site, plain := w.site, len(w.Until)+len(w.Tracks) == 0
	var end *mir.Instr
	if endsAtStart {
		end = w.start
	}
	recalls := w.recalls && len(site.reach) > 0
	i, steps := p.instr, 0
	for ; i != nil; i = w.step(i) {
		if i == end || recalls && w.recall(i, p.length) {
			break
		} else if i.Debug {
			continue
		}
		if steps++; site.fit(i.Op) != excluded {
			w.hits = append(w.hits, hit{i, p.length, p.state})
		}
		if !plain {
			if p.instr = i; !w.pass(&p.hit) {
				break
			}
		}
		p.distance += w.weight(i)
		if p.passed++; p.distance >= w.limit {
			break
		}
	}
	w.steps += steps
	w.Spend(steps)
	return i == nil
}

// pass takes a path's tracked values over one instruction, and reports whether it goes on.
func (w *walk) pass(h *hit) bool {
	if w.ends(h) {
		return false
	}
	for k, track := range w.Tracks {
		h.state[k] = pack(track.Next.Eval(w.frame))
	}
	return true
}

func (w *walk) ends(h *hit) bool {
	load(w.frame, w.Find, h)
	for _, until := range w.Until {
		if until.Eval(w.frame).True() {
			return true
		}
	}
	return false
}

// weight evaluates that of i.
func (w *walk) weight(i *mir.Instr) int64 {
	if w.Weight == nil {
		return 1
	}
	w.frame.Slots[w.Pattern.Lines[0].Inst] = dsl.InstValue(i)
	return min(max(0, w.Weight.Eval(w.frame).Int), math.MaxInt32-1)
}
