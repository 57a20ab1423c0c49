package dsl

// searchScope is the latest search of a case, for as long as nothing that follows it can have changed the function.
type searchScope struct {
	*Find
	first int // the slots from here on may differ from one of its offers to the next
}

// StartOffers says that the steps after a search are about to run for each of its offers, so that they may keep what
// is the same for all. It lasts until the frame's next search.
func (f *Frame) StartOffers(search *Find) {
	f.offering = search
	for _, slot := range search.invariants {
		f.Slots[slot] = Value{}
	}
}

// invariant checks a call. If its value is the same for all that the latest search offers, it is computed once.
func (c *exprChecker) invariant(check func() typed) typed {
	outer, first := c.varying, len(c.names)
	c.varying = first
	v := check()
	varies := c.varying < first
	c.varying = min(outer, c.varying)
	if varies || c.search == nil || v.t.invalid() {
		return v
	}
	slot, eval, whole, search := c.temp(v.t), v.eval, c.out, c.search.Find
	search.invariants = append(search.invariants, slot)
	return node(v.t, func(f *Frame) Value {
		if f.Slots[slot].IsNil() || f.offering != search || whole.opaque || f.Witness != nil {
			f.Slots[slot] = eval(f)
		}
		return f.Slots[slot]
	})
}

// noteOpaque ends the search's scope at a call that may change something, or leave a note.
func (c *exprChecker) noteOpaque() { c.out.opaque, c.search = true, nil }

// noteRead keeps track of the lowest slot read that may vary.
func (c *exprChecker) noteRead(slot int) {
	if c.search != nil && slot >= c.search.first {
		c.varying = min(c.varying, slot)
	}
}
