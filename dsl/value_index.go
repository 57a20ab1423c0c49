package dsl

import (
	"sync"
	"unsafe"
)

// longListLen is the length from which a search of a list pays for an index.
const longListLen = 128

// longList is a list that gets an index when it is first searched, so that
// testing each element of one list against another is not quadratic.
type longList struct {
	elems   []Value
	indexed sync.Once
	index   map[Value]bool // by identity
}

// stored returns the elements of a list that ListValue made.
func (v Value) stored() ([]Value, bool) {
	if first, isShort := v.ref.(*Value); isShort {
		return unsafe.Slice(first, v.Int), true
	} else if long, isLong := v.ref.(*longList); isLong {
		return long.elems, true
	}
	return nil, false
}

// identity returns a Value that is == for just those that are Equal to v, if v's kind has one.
func (v Value) identity() (Value, bool) {
	switch v.Kind {
	case Int, Reg:
		return Value{Kind: v.Kind, Int: v.Int}, true
	case Inst, Block, Input:
		return Value{Kind: v.Kind, ref: v.ref}, true
	}
	return Value{}, false
}

// contains reports whether an element of the list v is Equal to wanted.
func (c *Context) contains(v, wanted Value) bool {
	if long, isLong := v.ref.(*longList); isLong && !c.Plain {
		if key, ok := wanted.identity(); ok {
			long.indexed.Do(long.buildIndex)
			return long.index[key]
		}
	}
	for elem := range v.All() {
		if wanted.Equal(elem) {
			return true
		}
	}
	return false
}

func (l *longList) buildIndex() {
	l.index = make(map[Value]bool, len(l.elems))
	for _, elem := range l.elems {
		if key, ok := elem.identity(); ok {
			l.index[key] = true
		}
	}
}
