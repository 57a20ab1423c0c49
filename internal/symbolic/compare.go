package symbolic

import (
	"slices"

	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets/mir"
)

// compare lists the ways in which the two runs could differ.
func (w *walk) compare(before, after *machine) {
	w.Assumed = append(w.Assumed, w.Not(before.trapped))
	w.differ(after.trapped)
	after.site = site{count: map[[2]int]int{}}
	for k := range min(len(before.events), len(after.events)) {
		w.compareEvents(before, after, k)
	}
	if before.cut || after.cut {
		return
	}
	w.differ(w.Bool(len(before.events) != len(after.events)))
	w.compareStores(before, before.stores, after.stores, len(before.events))
	for k := range before.Outputs {
		x, y := before.snapshot(&before.Outputs[k], before.get), after.snapshot(&after.Outputs[k], after.get)
		w.compareLanes(x, y, before.Outputs[k].Elements, w.Int(-1, before.Lanes), nil)
	}
	w.compareValues(w.True, before.defined(before.active), after.defined(after.active), 1, nil)
	w.compareLoads(before, after)
}

func (w *walk) differ(where *smt.Expr) {
	if !where.IsZero() {
		w.Differences = append(w.Differences, where)
	}
}

func (w *walk) compareEvents(before, after *machine, k int) {
	x, y := &before.events[k], &after.events[k]
	if family := before.Semantics.Family; family(x.step.Instr.Op) != family(y.step.Instr.Op) || len(x.operands) != len(y.operands) || x.step.Instr.Mem != y.step.Instr.Mem {
		w.gap(w.True, x.step.Instr.Op.String()+" has no semantics")
		return
	}
	w.compareStores(before, x.stores, y.stores, k)
	w.compareValues(w.True, before.defined(x.active), after.defined(y.active), 1, nil)
	for at := range x.operands {
		var demanded *smt.Expr
		if o := &x.step.Instr.Ops[at]; o.Kind == mir.Register && o.Reg.IsVirtual() {
			demanded = w.Demanded[before.Function.VRegs[o.Reg].Name]
		}
		if x.operands[at] != nil && y.operands[at] != nil {
			w.compareLanes(x.operands[at], y.operands[at], x.step.Places[at].Elements, x.active, demanded)
		}
	}
}

func (w *walk) compareLanes(x, y []value, elements int, on, demanded *smt.Expr) {
	if len(x) == 1 && len(y) == 1 {
		w.compareValues(w.True, x[0], y[0], elements, demanded)
		return
	}
	for lane := range on.Width {
		w.compareValues(w.Bit(on, lane), x[lane%len(x)], y[lane%len(y)], elements, demanded)
	}
}

// compareValues notes where y is none of the values that x allows. A vector is compared element by element
// and a lane mask lane by lane, and poison apart from bits, since solvers do much better with one question at a time.
func (w *walk) compareValues(where *smt.Expr, x, y value, elements int, demanded *smt.Expr) {
	b, width := values{w.Builder}, min(x.width(), y.width())
	x, y = b.part(x, 0, width), b.part(y, 0, width)
	counts := w.Not(x.poison)
	if demanded != nil {
		counts = w.And(counts, w.Resize(demanded, width))
	}
	step := width
	if lanes := w.Pair.Lanes; lanes > 1 && width == lanes && (x.bits.IsPieced() || y.bits.IsPieced()) {
		step = 1
	} else if elements > 1 && width%elements == 0 {
		step /= elements
	}
	for at := 0; at < width; at += step {
		x, y, counts := b.part(x, at, step), b.part(y, at, step), w.Extract(counts, at, step)
		fixed := w.And(counts, w.Not(x.free))
		w.Loose = w.Loose || !y.free.IsZero()
		if x.bits != y.bits {
			w.Compared[0], w.Compared[1] = append(w.Compared[0], x.bits), append(w.Compared[1], y.bits)
		}
		w.differ(w.And(where, w.DifferWithin(fixed, x.bits, y.bits)))
		w.differ(w.And(where, w.Or(w.Any(w.And(counts, y.poison)), w.Any(w.And(fixed, y.free)))))
	}
}

// compareStores looks at any one byte, for each lane.
func (w *walk) compareStores(m *machine, x, y []store, epoch int) {
	if slices.Equal(x, y) {
		return
	}
	type view struct {
		space uint64
		lane  int
	}
	seen, address := map[view]bool{}, w.Var("address", 64)
	for _, s := range slices.Concat(x, y) {
		if !seen[view{s.space, s.lane}] {
			seen[view{s.space, s.lane}] = true
			w.compareValues(w.True, m.byteAt(s.space, s.lane, address, epoch, x), m.byteAt(s.space, s.lane, address, epoch, y), 1, nil)
		}
	}
}

// compareLoads looks for a byte that only the rewritten function touches.
func (w *walk) compareLoads(before, after *machine) {
	for _, load := range after.loads {
		isNew := load.where
		for _, old := range before.loads {
			if old.space == load.space && (old.lane == load.lane || old.lane < 0 || load.lane < 0) {
				isNew = w.And(isNew, w.Not(w.And(old.where, w.Equal(old.address, load.address))))
			}
		}
		if !isNew.IsZero() {
			w.Strays = append(w.Strays, isNew)
		}
	}
}
