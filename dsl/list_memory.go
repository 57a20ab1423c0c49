package dsl

import "slices"

// listChunk is the most elements that a Context allocates ahead of need.
const listChunk = 1 << 14

// listMemory holds the lists that expressions make, nearly all of which die with their attempt.
type listMemory struct {
	open []Value // the elements so far of the lists that are being made, innermost last
	room []Value // its capacity is for finished lists
}

// StartList begins a list, which AddElem fills and EndList ends. Other lists may be made meanwhile.
func (m *listMemory) StartList() (start int) { return len(m.open) }

// AddElem adds to the innermost list that has not ended.
func (m *listMemory) AddElem(v Value) { m.open = append(m.open, v) }

// EndList returns the list that began at start. It lasts until ReuseLists.
func (m *listMemory) EndList(start int) Value {
	elems := m.NewElems(len(m.open) - start)
	for k := range elems {
		elems[k] = m.open[start+k]
	}
	m.open = m.open[:start]
	return ListValue(elems)
}

// NewElems returns room for n elements, which hold stale values. It lasts until ReuseLists.
func (m *listMemory) NewElems(n int) []Value {
	if n > listChunk {
		return make([]Value, n)
	} else if cap(m.room)-len(m.room) < n {
		m.room = make([]Value, 0, min(2*cap(m.room)+2*n, listChunk))
	}
	start := len(m.room)
	m.room = m.room[:start+n]
	return m.room[start : start+n : start+n]
}

// ElemsOf is Value.Elems, but the result may last only until ReuseLists.
func (m *listMemory) ElemsOf(list Value) []Value {
	if elems, ok := list.stored(); ok {
		return elems
	}
	ops, ok := list.Operands()
	if !ok {
		if list.IsNil() {
			return nil
		}
		return append(m.NewElems(1)[:0], list)
	}
	elems := m.NewElems(len(ops))[:0]
	for k := range ops {
		if o := &ops[k]; RegisterFilter(list.Int).Selects(o) {
			elems = append(elems, RegValue(o.Reg, o.Sub).ReadFrom(o))
		}
	}
	return elems
}

// ReuseLists lets new lists overwrite those that have been made. No expression may be running.
func (m *listMemory) ReuseLists() { m.open, m.room = m.open[:0], m.room[:0] }

// Lasting returns a Value equal to v that ReuseLists does not affect.
func (v Value) Lasting() Value {
	elems, ok := v.stored()
	if !ok {
		return v
	}
	elems = slices.Clone(elems)
	for k, elem := range elems {
		elems[k] = elem.Lasting()
	}
	return ListValue(elems)
}
