package semantics

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets/mir"
)

// accessEntry is a load or a store. Its data is an operand, the name that a load gives formulas, or a store's value.
type accessEntry struct {
	operand, as           string
	store                 bool
	space, extend         string
	value, address, bytes *located
}

// oneOrMore gives the items of a list, or else n itself.
func oneOrMore(n *yaml.Node) []*yaml.Node {
	if n.Kind == yaml.SequenceNode {
		return n.Content
	}
	return []*yaml.Node{n}
}

// loadedNames lists what an entry's loads call their data.
func (l *loader) loadedNames(entry *yaml.Node) (names []string) {
	l.pairs(entry, func(key, value *yaml.Node) {
		for _, load := range oneOrMore(value) {
			if key.Value == "load" {
				l.pairs(load, func(key, name *yaml.Node) {
					if key.Value == "as" {
						names = append(names, l.word(name))
					}
				})
			}
		}
	})
	return names
}

func (l *loader) access(n *yaml.Node, store bool, names []string) *accessEntry {
	a := &accessEntry{store: store}
	known := keys{
		"data":    func(n *yaml.Node) { a.operand = l.word(n); l.mustName(n, names) },
		"space":   func(n *yaml.Node) { a.space = l.word(n) },
		"extend":  func(n *yaml.Node) { a.extend = l.oneOf(n, "zero", "sign") },
		"address": func(n *yaml.Node) { a.address = l.formula(n, names) },
		"bytes":   func(n *yaml.Node) { a.bytes = l.formula(n, names) },
	}
	if store {
		known["value"] = func(n *yaml.Node) { a.value = l.formula(n, names) }
	} else {
		known["as"] = func(n *yaml.Node) { a.as = l.word(n) }
	}
	l.record(n, known)
	if isOperand := a.operand != ""; isOperand == (a.as != "" || a.value != nil) || a.address == nil {
		l.fail(n, "an access needs an address, and one of data, as and value")
	} else if !isOperand && a.bytes == nil {
		l.fail(n, "an access without data needs bytes")
	}
	return a
}

// temporary adds a slot to m.
func (b *binder) temporary(m *Meaning) *term.Term {
	m.Temporaries++
	return formula.Slot(len(b.instr.Ops)+len(b.set.Registers)+m.Temporaries-1, 64)
}

// part makes a meaning that only accesses memory.
func (b *binder) part(a *Access) *Meaning {
	m := &Meaning{PerLane: b.entry.perLane, Word: 64, Access: a}
	for t := range a.Address.Term.All() {
		if t.Op == term.Name && !slices.Contains(m.Reads, t.Slot) {
			m.Reads = append(m.Reads, t.Slot)
		}
	}
	return m
}

// namedLoads puts the loads whose data formulas read before the rest of m.
func (b *binder) namedLoads(m *Meaning) {
	b.loaded = map[string]*term.Term{}
	for _, e := range b.entry.accesses {
		if e.as != "" {
			a, data := b.access(e), b.temporary(m)
			a.Slot, a.Extend, data.Width = data.Slot, "zero", 8*a.Bytes
			b.loaded[e.as], m.Before = data, append(m.Before, b.part(a))
			if e.extend == "sign" {
				b.loaded[e.as] = term.New(term.SignExtend, term.Int, data, term.IntLiteral(int64(data.Width)))
			}
		}
	}
}

// otherAccesses adds the accesses that follow the results. If there are several, or one stores a
// formula, m leaves their addresses and values in temporaries, since its results may overwrite the sources.
func (b *binder) otherAccesses(m *Meaning) {
	keep := func(t *term.Term) *term.Term {
		kept := b.temporary(m)
		m.Results = append(m.Results, Result{kept.Slot, formula.Compile(t)})
		return kept
	}
	for _, e := range b.entry.accesses {
		if e.as != "" {
			continue
		}
		a := b.access(e)
		if e.value != nil {
			a.Slot = keep(b.check(e.value, len(b.layers), nil)).Slot
		} else if a.Slot = b.slot(e.operand); a.Slot < 0 || a.Slot >= len(b.instr.Ops) || b.instr.Ops[a.Slot].Kind != mir.Register {
			b.unknown = true
			return
		} else if len(b.entry.accesses) == 1 {
			m.Access = a
			return
		}
		a.Address = formula.Compile(keep(a.Address.Term))
		m.After = append(m.After, b.part(a))
	}
}

// access gives all of an access but its slot.
func (b *binder) access(e *accessEntry) *Access {
	a := &Access{Store: e.store, Space: formula.Hash(e.space), Extend: e.extend}
	a.Address = formula.Compile(b.check(e.address, len(b.layers), nil))
	if e.bytes != nil {
		bytes, constant := formula.Constant(b.check(e.bytes, len(b.layers), nil))
		a.Bytes, b.unknown = int(min(bytes, 1<<12)), b.unknown || !constant
	}
	b.unknown = b.unknown || e.operand == "" && (a.Bytes == 0 || a.Bytes > 8)
	memory := b.instr.MemOperands()
	a.Invariant = len(memory) == 1 && memory[0].Invariant
	return a
}

// Parts returns m with the meanings before and after it, in the order that they run.
func (m *Meaning) Parts() []*Meaning { return slices.Concat(m.Before, []*Meaning{m}, m.After) }

// accesses reports whether a part of m loads or stores a slot.
func (m *Meaning) accesses(slot int) bool {
	return slices.ContainsFunc(m.Parts(), func(part *Meaning) bool { return part.Access != nil && part.Access.Slot == slot })
}
