package semantics

import (
	"cmp"
	"errors"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// binder checks formulas for one instruction.
type binder struct {
	set    *Set
	cpu    *targets.Subtarget
	instr  *mir.Instr
	opcode *targets.Opcode
	Instance
	match
	layers []*layer // those that apply
	word   int
	// function is set only for initial values, since the meaning of an instruction is shared by all functions.
	function *mir.Function
	// modelled has what the open operands must meet for those layers to apply.
	modelled []*term.Term

	loaded  map[string]*term.Term // what formulas call the data of loads
	read    map[int]bool          // the slots that the terms so far depend on
	unknown bool                  // a formula turned the instruction down
	asked   mir.InstrFlags
	err     error
}

func (s *Set) bind(cpu *targets.Subtarget, in Instance) (*Meaning, error) {
	b := &binder{set: s, cpu: cpu, instr: in.Instr, opcode: s.Target.Opcode(in.Instr.Op), Instance: in, match: *s.lookUp(in.Instr.Op), word: 64}
	switch e := b.entry; {
	case b.opcode == nil || e != nil && e.effect || !in.Unordered && isOrdered(b.instr):
		return &Meaning{Effect: true}, nil
	case int(b.instr.NumExplicit) < len(b.opcode.Operands) && !b.opcode.Is(targets.IsVariadic):
		return &Meaning{Effect: true}, nil
	case e != nil && e.move != 0 && int(b.instr.NumExplicit) < leastOperands[e.move]:
		return &Meaning{Effect: true}, nil
	case e != nil && e.move == Copy && in.Extension.Bits > 0 && in.Widths[0] == in.Widths[1]:
		return in.Extension.meaning(in.Widths[1]), nil
	case e != nil && e.move != 0:
		return &Meaning{Move: e.move}, nil
	}
	b.read = map[int]bool{}
	for _, y := range s.layers {
		if b.holds(y.when, 0, &b.modelled) {
			b.layers = append(b.layers, y)
		}
	}
	if b.entry != nil {
		if b.entry.wide && b.entry.accesses == nil && slices.ContainsFunc(in.Widths, func(bits int) bool { return bits > 64 }) {
			b.word = formula.WideWord
		}
		if m := b.described(); !b.unknown {
			return m, b.err
		} else if m.Malformed {
			return &Meaning{Effect: true, Malformed: true}, b.err
		}
	}
	if m := b.opaque(); m != nil && !b.unknown {
		return m, b.err
	}
	return &Meaning{Effect: true}, b.err
}

var leastOperands = map[Move]int{Undefine: 1, Copy: 2, Insert: 4, GetElement: 3, SetElement: 4, Shuffle: 4}

func isOrdered(i *mir.Instr) bool {
	return slices.ContainsFunc(i.MemOperands(), func(m mir.MemOperand) bool { return m.Volatile || m.Atomic })
}

// described gives the meaning that the entry states.
func (b *binder) described() *Meaning {
	b.read, b.unknown = map[int]bool{}, false
	m := &Meaning{PerLane: b.entry.perLane, Word: b.word, Modelled: slices.Clone(b.modelled), Valid: b.validOperands()}
	b.namedLoads(m)
	for _, f := range b.entry.fields {
		if f.name == "valid" {
			m.Malformed = !b.holds(f.formula, len(b.layers), &m.Valid)
		} else if at := slices.Index(conditions, f.name); at >= 0 {
			t := b.check(f.formula, len(b.layers), nil)
			if t.Op != term.Literal || t.Int != 0 || f.name == "jump" {
				if b.word == formula.WideWord {
					t = term.New(term.NotEqual, term.Bool, t, term.IntLiteral(0)) // so that its low half tells
				}
				*[]**formula.Code{&m.Poison, &m.Trap, &m.Jump}[at] = new(formula.CompileAt(t, b.word))
			}
		} else {
			m.Results = b.addResult(m.Results, f)
		}
	}
	for _, f := range b.entry.onEntry {
		m.OnEntry = b.addResult(m.OnEntry, f)
	}
	b.otherAccesses(m)
	for _, slot := range b.definitions() {
		given := func(r Result) bool { return r.Slot == slot }
		if !slices.ContainsFunc(m.Results, given) && !slices.ContainsFunc(m.OnEntry, given) && !m.accesses(slot) {
			m.Results = append(m.Results, Result{slot, formula.Compile(term.New(term.Undefined, term.Int))})
		}
	}
	// A control that no formula looked at may change the operation, and so may a
	// source that they had no name for.
	for k := range b.instr.Explicit() {
		o, isNameless := &b.instr.Ops[k], b.nameOf(k) == "" && k >= len(b.entry.operands)
		if !b.read[k] && b.isControl(k) && b.isOpen(k) {
			m.Modelled = append(m.Modelled, term.New(term.Not, term.Bool, b.operand(k)))
		} else if !b.read[k] && (b.isControl(k) && o.Imm != 0 || o.IsUse() && isNameless) {
			b.unknown = true
		}
	}
	m.Reads, m.Flags = b.reads(), b.asked
	for _, load := range m.Before {
		m.Reads = append(m.Reads, load.Access.Slot)
	}
	return m
}

func (b *binder) addResult(results []Result, f field) []Result {
	slot := b.slot(f.name)
	if f.name == "" && b.instr.NumDefs > 0 {
		slot = 0
	}
	if slot < 0 || slot < len(b.instr.Ops) && !b.instr.Ops[slot].IsDef() {
		b.unknown = b.unknown || f.name == ""
		return results // this encoding has no such result
	}
	b.unknown = b.unknown || b.width(slot) > b.word
	return append(results, Result{slot, formula.CompileAt(b.written(slot, b.check(f.formula, len(b.layers), nil)), b.word)})
}

// written passes a result out through the layers.
func (b *binder) written(slot int, value *term.Term) *term.Term {
	encoded := func(t *term.Term) *term.Term {
		t, ok := formula.Encoded(t, b.width(slot))
		b.unknown = b.unknown || !ok
		return t
	}
	for depth, y := range slices.Backward(b.layers) {
		for _, f := range y.write {
			if b.slot(f.name) == slot {
				value = b.check(f.formula, depth, formula.Sized(encoded(value), b.width(slot)))
			}
		}
	}
	return encoded(value)
}

// opaque makes the results an unknown function of the inputs, if they are one.
func (b *binder) opaque() *Meaning {
	properties := []targets.Property{targets.HasSideEffects, targets.MayStore, targets.IsCall, targets.IsTerminator, targets.IsReturn, targets.IsBranch}
	if slices.ContainsFunc(properties, b.opcode.Is) {
		return nil
	}
	b.read, b.loaded, b.unknown, b.word = map[int]bool{}, nil, false, 64
	mask := b.set.Wave.Mask
	acrossLanes := b.opcode.Is(targets.IsConvergent) && !slices.ContainsFunc(b.layers, func(y *layer) bool { return y.laneWise })
	m := &Meaning{Opaque: true, Word: b.word, Modelled: b.modelled, Valid: b.validOperands(), ReadsMemory: b.opcode.Is(targets.MayLoad)}
	m.PerLane = !acrossLanes && slices.Contains(b.opcode.ImplicitUses, mask)
	list := term.New(term.MakeList, term.Nil) // of the inputs, which depend on what the layers read for the results
	for ordinal, slot := range b.definitions() {
		result := &term.Term{Op: term.Digest, Type: term.Int, Args: []*term.Term{list}, Int: int64(formula.Hash(b.family + strconv.Itoa(ordinal)))}
		m.Results = append(m.Results, Result{slot, formula.Code{Term: b.written(slot, result)}})
	}
	inputs := []*term.Term{formula.Slot(len(b.instr.Ops)+len(b.set.Registers), 64)}
	// What a layer has read is accounted for, so every encoding has the same inputs.
	sources := map[int]*term.Term{}
	for k := range b.instr.Explicit() {
		name, o := b.nameOf(k), &b.instr.Ops[k]
		if slices.Contains(b.set.ignored, name) && !acrossLanes {
			sources[k] = nil
		} else if !acrossLanes && name != "" && !o.IsDef() && !b.isControl(k) && b.width(k) <= 64 && (!b.read[k] || b.isLayered(name)) {
			sources[k] = b.name(name, len(b.layers))
		}
	}
	for k := range b.instr.Ops {
		source, isSource := sources[k]
		switch o := &b.instr.Ops[k]; {
		case source != nil:
			inputs = append(inputs, source)
		case isSource || o.IsDef() || b.read[k]:
		case o.Kind == mir.Register:
			if !m.PerLane || !b.set.Target.Overlap(o.Reg, mask) || o.Flags&mir.Implicit == 0 {
				m.Digested = append(m.Digested, k)
			}
		case !b.isControl(k):
			inputs = append(inputs, b.operand(k))
		case o.Imm != 0 || b.isOpen(k):
			inputs = append(inputs, formula.Text(b.nameOf(k)), b.operand(k))
		}
	}
	list.Args, m.Reads = inputs, b.reads()
	for k, r := range m.Results {
		m.Results[k].Value = formula.Compile(r.Value.Term)
	}
	return m
}

func (b *binder) isLayered(name string) bool {
	return slices.ContainsFunc(b.layers, func(y *layer) bool {
		return slices.ContainsFunc(y.read, func(f field) bool { return f.name == name })
	})
}

// definitions lists the slots that the instruction writes.
func (b *binder) definitions() (slots []int) {
	for k := range b.instr.Ops {
		if o := &b.instr.Ops[k]; o.IsDef() && !b.set.Restates(b.instr, k) {
			named := slices.IndexFunc(b.set.Registers, func(r mir.Reg) bool { return b.set.Target.Overlap(r, o.Reg) })
			if named >= 0 && o.Flags&mir.Implicit != 0 {
				slots = append(slots, len(b.instr.Ops)+named)
			} else {
				slots = append(slots, k)
			}
		}
	}
	return slots
}

func (b *binder) reads() (slots []int) {
	for slot := range len(b.instr.Ops) + len(b.set.Registers) {
		if b.read[slot] && (slot >= len(b.instr.Ops) || b.instr.Ops[slot].Kind == mir.Register) {
			slots = append(slots, slot)
		}
	}
	return slots
}

// isControl reports whether an operand is a named immediate that may matter.
func (b *binder) isControl(k int) bool {
	if k >= len(b.opcode.Operands) || b.instr.Ops[k].Kind != mir.Immediate {
		return false
	}
	info := b.opcode.Operands[k]
	return info.Kind != targets.RegisterOrImmediate && info.Name != 0 && !slices.Contains(b.set.ignored, info.Name.String())
}

// questions are the functions of a string that check answers.
var questions = []string{"has", "is", "flag", "header"}

// holds reports whether the instruction alone makes a formula true. If that turns on what
// was left open, it takes the formula to be true, and adds it to a list.
func (b *binder) holds(f *located, depth int, provided *[]*term.Term) bool {
	t := b.check(f, depth, nil)
	bits, constant := formula.Constant(t)
	if !constant && b.Open != 0 {
		*provided = append(*provided, t)
		return true
	}
	return bits != 0
}

// validOperands gives the limits on the open operands. Looking at an operand for that does not count as reading it.
func (b *binder) validOperands() (limits []*term.Term) {
	read := b.read
	b.read = map[int]bool{}
	for k := range b.instr.Explicit() {
		if f := b.set.valid[b.nameOf(k)]; f != nil && b.isOpen(k) {
			limits = append(limits, b.check(f, 0, nil))
		}
	}
	b.read = read
	return limits
}

// check gives a formula's term, with its operands read through the first depth layers.
func (b *binder) check(f *located, depth int, result *term.Term) *term.Term {
	t, err := f.Check(formula.Scope{
		Functions: b.set.functions,
		Name: func(name string) *term.Term {
			if name == "result" && result != nil {
				return result
			}
			return b.name(name, depth)
		},
		Word: b.word,
		Open: b.Open != 0,
		Questions: map[string]func(string) *term.Term{
			"has":    func(feature string) *term.Term { return term.BoolLiteral(b.cpu.Has(feature)) },
			"header": b.header,
			"flag": func(name string) *term.Term {
				flag := mir.InstrFlag(name)
				if b.asked |= flag; b.OpenFlags&flag != 0 {
					flags := formula.Slot(FlagsSlot, 32)
					return term.New(term.NotEqual, term.Bool, term.New(term.BitAnd, term.Int, flags, term.IntLiteral(int64(flag))), term.IntLiteral(0))
				}
				return term.BoolLiteral(b.Flags&flag != 0)
			},
			"is": func(what string) *term.Term {
				if property, ok := b.set.Target.Property(what); ok {
					return term.BoolLiteral(b.opcode.Is(property))
				}
				return term.BoolLiteral(matches(what, b.family))
			},
		},
	})
	if err == nil {
		return t
	}
	if b.unknown = true; !errors.Is(err, formula.ErrUnknown) {
		b.err = cmp.Or(b.err, f.errorf("for %s: %v", b.instr.Op, err))
	}
	return term.IntLiteral(0)
}
