package container

import "github.com/rewrite/rewrite/targets/mir"

// SymbolSet is a set that lists its members in the order of their coming.
type SymbolSet struct {
	has     []bool
	List    []mir.Sym
	Version int // counts the changes
}

// Add reports whether sym is new.
func (s *SymbolSet) Add(sym mir.Sym) bool {
	if int(sym) < len(s.has) && s.has[sym] {
		return false
	}
	s.has = Grown(s.has, int(sym)+1)
	s.has[sym], s.List = true, append(s.List, sym)
	s.Version++
	return true
}

// Clear empties the set.
func (s *SymbolSet) Clear() {
	for _, sym := range s.List {
		s.has[sym] = false
	}
	s.List = s.List[:0]
	s.Version++
}
