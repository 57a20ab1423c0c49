package mir

import "sync"

// slab hands out zeroed values from a few large allocations.
type slab[T any] []T

// reserve makes sure that n more values fit.
func (s *slab[T]) reserve(n int) {
	if cap(*s)-len(*s) < n {
		*s = make([]T, 0, max(n, min(2*cap(*s), maxDoubled), 4))
	}
}

// maxDoubled is the size up to which a slab grows ahead of need.
const maxDoubled = 1 << 14

func (s *slab[T]) take(n int) []T {
	if cap(*s)-len(*s) < n {
		s.reserve(n)
	}
	start := len(*s)
	*s = (*s)[:start+n]
	return (*s)[start : start+n : start+n]
}

func (s *slab[T]) reset() {
	clear(*s)
	*s = (*s)[:0]
}

// arena is the memory of one parsed function, which the next can use again.
type arena struct {
	instrs   slab[Instr]
	operands slab[Operand]
	blocks   slab[Block]
	edges    slab[*Block]
	liveIns  slab[Reg]
	vregs    slab[VReg]
	places   slab[place]
}

var arenas = sync.Pool{New: func() any { return new(arena) }}

func (f *Function) release() {
	a := f.arena
	if a == nil {
		return
	}
	a.instrs.reset()
	a.operands.reset()
	a.blocks.reset()
	a.edges.reset()
	a.liveIns.reset()
	a.vregs, a.places = f.VRegs, f.places
	a.vregs.reset()
	a.places.reset()
	*f = Function{Name: f.Name, Line: f.Line, Module: f.Module, header: f.header}
	arenas.Put(a)
}
