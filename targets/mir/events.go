package mir

// EventKind says what has happened to a function.
type EventKind uint8

// The kinds of event.
const (
	// Touched says that Instr has entered or left its block or had an operand set, by an edit or by its undoing.
	Touched EventKind = iota
	// Renumbered says that existing instructions have got a new Order. They stand in the same order as before.
	Renumbered
	// Committed says that Edits, which may be none, have become final.
	Committed
	// GraphChanged says that Block has other successors or live-in registers, or has been removed, by an edit or by its undoing.
	GraphChanged
)

// Event is news of a change.
type Event struct {
	Kind  EventKind
	Instr *Instr
	Block *Block
	Edits []Edit // valid only during the call
}

// Observe has a function called for each event from now on. It is the one way in which
// an index, a cache or an analysis learns of a change. The observer must not edit.
func (f *Function) Observe(observer func(Event)) { f.observers = append(f.observers, observer) }

// Watch has changed called for each instruction that is Touched.
//
// Deprecated: Use Observe, which tells of every kind of change.
func (f *Function) Watch(changed func(*Instr)) {
	f.Observe(func(e Event) {
		if e.Kind == Touched {
			changed(e.Instr)
		}
	})
}

func (f *Function) notify(e Event) {
	for _, observer := range f.observers {
		observer(e)
	}
}
