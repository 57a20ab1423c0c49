package dsl

import "slices"

// Prepare does nothing.
//
// Deprecated: Load needs no preparation.
func Prepare() {}

// ReadAhead does nothing.
//
// Deprecated: A part is parsed when it is checked.
func ReadAhead([]*Part) {}

// Lasting returns v.
//
// Deprecated: Every Value lasts.
func (v Value) Lasting() Value { return v }

// listBuilder gives a Context its deprecated methods for lists.
type listBuilder struct {
	open []Value // the elements so far of the lists that have not ended, innermost last
}

// StartList begins a list, which AddElem fills and EndList ends. Other lists may be made meanwhile.
//
// Deprecated: Pass a slice to ListValue.
func (b *listBuilder) StartList() (start int) { return len(b.open) }

// AddElem adds to the innermost list that has not ended.
//
// Deprecated: Pass a slice to ListValue.
func (b *listBuilder) AddElem(v Value) { b.open = append(b.open, v) }

// EndList returns the list that began at start.
//
// Deprecated: Pass a slice to ListValue.
func (b *listBuilder) EndList(start int) Value {
	elems := slices.Clone(b.open[start:])
	b.open = b.open[:start]
	return ListValue(elems)
}

// NewElems returns room for n elements.
//
// Deprecated: Use make.
func (*listBuilder) NewElems(n int) []Value { return make([]Value, n) }

// ElemsOf returns the elements of a list.
//
// Deprecated: Use Value.Elems.
func (*listBuilder) ElemsOf(list Value) []Value { return list.Elems() }

// ReuseLists does nothing.
//
// Deprecated: The memory of lists is not reused.
func (*listBuilder) ReuseLists() {}
