package mir

import (
	"strings"
	"sync"
	"sync/atomic"
)

// Sym is an interned name: an opcode, a physical register, a class, a
// sub-register index or a low-level type. Symbols are dense and shared by the
// whole process. The zero Sym is the empty name.
type Sym uint32

var symbols struct {
	sync.RWMutex
	byName map[string]Sym
	names  SymTable[string]
}

// Intern returns the symbol of name. It does not keep name's memory alive.
func Intern(name string) Sym {
	if name == "" {
		return 0
	}
	symbols.RLock()
	sym, ok := symbols.byName[name]
	symbols.RUnlock()
	if ok {
		return sym
	}
	symbols.Lock()
	defer symbols.Unlock()
	if sym, ok := symbols.byName[name]; ok {
		return sym
	}
	if symbols.byName == nil {
		symbols.byName = make(map[string]Sym, 1024)
	}
	owned := strings.Clone(name)
	sym = Sym(len(symbols.byName) + 1)
	symbols.byName[owned] = sym
	symbols.names.Store(sym, &owned)
	return sym
}

func (s Sym) String() string {
	if s == 0 {
		return ""
	}
	return *symbols.names.Load(s)
}

// SymTable maps symbols to pointers. It is safe for concurrent use, a Load
// takes no lock, and the zero value is empty.
type SymTable[T any] struct {
	writing sync.Mutex
	slots   atomic.Pointer[[]atomic.Pointer[T]]
}

// Load returns what was stored for sym, or nil.
func (t *SymTable[T]) Load(sym Sym) *T {
	if slots := t.slots.Load(); slots != nil && uint(sym) < uint(len(*slots)) {
		return (*slots)[sym].Load()
	}
	return nil
}

// Store records value for sym unless it has one, and returns the one it has now.
func (t *SymTable[T]) Store(sym Sym, value *T) *T {
	t.writing.Lock()
	defer t.writing.Unlock()
	if old := t.Load(sym); old != nil {
		return old
	}
	var slots []atomic.Pointer[T]
	if current := t.slots.Load(); current != nil {
		slots = *current
	}
	if int(sym) >= len(slots) {
		grown := make([]atomic.Pointer[T], 2*int(sym)+256)
		for i := range slots {
			grown[i].Store(slots[i].Load())
		}
		slots = grown
		t.slots.Store(&grown)
	}
	slots[sym].Store(value)
	return value
}
