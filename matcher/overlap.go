package matcher

import (
	"iter"
	"maps"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Image is what a name of one pattern stands for in another: a slot, a literal
// or, with neither, an operand that the other leaves without a name.
type Image struct {
	Slot    int
	Literal *mir.Operand
}

// Renaming gives the Image of each slot that a pattern fills.
type Renaming map[int]Image

// Covers yields the ways in which general matches whatever specific matches, both
// starting at one instruction. given has the names that are bound before, such as
// parameters. It may miss a way, but never yields a false one. Commuted forms are those of cpu.
func Covers(cpu *targets.Subtarget, general, specific *dsl.Pattern, given Renaming) iter.Seq[Renaming] {
	return func(yield func(Renaming) bool) {
		o := overlap{cpu, general, specific}
		start := Renaming{}
		maps.Copy(start, given)
		o.from(0, start, yield)
	}
}

type overlap struct {
	cpu               *targets.Subtarget
	general, specific *dsl.Pattern
}

// from goes through the general pattern's lines, and reports whether to look for more ways.
func (o overlap) from(k int, names Renaming, yield func(Renaming) bool) bool {
	if k == len(o.general.Lines) {
		return yield(names)
	}
	line, other := o.general.Lines[k], o.specific.Lines[0]
	if k > 0 {
		via, known := names[line.Via]
		at := slices.IndexFunc(o.specific.Lines, func(l *dsl.PatternLine) bool { return l.Via == via.Slot })
		if !known || via.Slot == dsl.NoSlot || at < 0 {
			return true
		}
		other = o.specific.Lines[at]
	}
	for _, commuted := range []bool{false, true} {
		if more := maps.Clone(names); o.line(line, other, commuted, more) && !o.from(k+1, more, yield) {
			return false
		}
	}
	return true
}

// opcodes yields those that a line names.
func (o overlap) opcodes(line *dsl.PatternLine) iter.Seq[*targets.Opcode] {
	if listed := line.Opcodes.Listed(); listed != nil {
		return slices.Values(listed)
	}
	return func(yield func(*targets.Opcode) bool) {
		for name := range o.cpu.Target.OpcodeNames("") {
			if op := mir.Intern(name); line.Opcodes.Has(op) && !yield(o.cpu.Target.Opcode(op)) {
				return
			}
		}
	}
}

// line reports whether general, as written or commuted, takes all that specific does, and adds its names.
func (o overlap) line(general, specific *dsl.PatternLine, commuted bool, names Renaming) bool {
	if general.Flags&^specific.Flags != 0 || commuted && !general.Commutes ||
		specific.Lanewise && !general.Lanewise || specific.Either && !general.Either && len(general.Operands) > 0 {
		return false
	}
	if names[general.Inst] = (Image{Slot: specific.Inst}); commuted || general.Commutes != specific.Commutes || general.Either != specific.Either {
		delete(names, general.Inst) // the two may see it in different forms
	}
	if specific.Opcodes == nil {
		return general.Opcodes == nil && !commuted && (general.Commutes || !specific.Commutes || len(general.Operands) == 0) &&
			counts(general, specific, nil) && operands(general, specific, nil, nil, nil, names)
	}
	seen := false
	for op := range o.opcodes(specific) {
		form, order := o.cpu.Commuted(op)
		if form != nil && specific.Commutes && !general.Commutes && (len(general.Operands) > 0 || general.Opcodes != nil && !general.Opcodes.Has(form.Name)) {
			return false // only specific is tried the other way round
		}
		if !commuted {
			form, order = op, nil
		}
		if form == nil || general.Opcodes != nil && !general.Opcodes.Has(form.Name) ||
			!counts(general, specific, op) || !operands(general, specific, form, op, order, names) {
			return false
		}
		seen = true
	}
	return seen
}

// counts reports whether the numbers of operands that specific allows suit general. op may be nil.
func counts(general, specific *dsl.PatternLine, op *targets.Opcode) bool {
	defs, uses, open := specific.NumDefs, specific.NumUses, specific.Open
	if op != nil && !op.Is(targets.IsVariadic) && !op.Is(targets.IsCall) {
		defs, uses, open = op.NumDefs, len(op.Operands)-op.NumDefs, false
	}
	return (general.NumDefs < 0 || general.NumDefs == defs) && (general.Open && uses >= general.NumUses || !open && uses == general.NumUses)
}

// place names an operand of a line: by index where its opcode allows, so that "src0:" and a position agree.
type place struct {
	field mir.Sym
	isDef bool
	index int
}

func placeOf(o *dsl.PatternOperand, op *targets.Opcode, order []uint8) place {
	if op == nil || op.Is(targets.IsVariadic) && o.Field == 0 {
		if o.Field != 0 {
			return place{field: o.Field}
		}
		return place{isDef: o.IsDef, index: o.Index}
	}
	at := o.Index
	if o.Field != 0 {
		at = op.OperandIndex(o.Field)
	} else if !o.IsDef {
		at += op.NumDefs
	}
	if at >= 0 && at < len(order) {
		at = int(order[at])
	}
	return place{index: at}
}

// operands compares each operand that general tests, seeing form, with the one that specific has in its place in op.
func operands(general, specific *dsl.PatternLine, form, op *targets.Opcode, order []uint8, names Renaming) bool {
	if op != nil && op.Is(targets.IsVariadic) && order != nil {
		return false
	}
	for k := range general.Operands {
		want := &general.Operands[k]
		where := placeOf(want, form, order)
		have := &dsl.PatternOperand{Kind: dsl.Operand, Slot: dsl.NoSlot}
		if at := slices.IndexFunc(specific.Operands, func(o dsl.PatternOperand) bool { return placeOf(&o, op, nil) == where }); at >= 0 {
			have = &specific.Operands[at]
		} else if where.index < 0 || where.field != 0 {
			return false
		} else if want.IsDef {
			have.Kind = dsl.Reg
		}
		if !operand(want, have, names) {
			return false
		}
	}
	return true
}

func operand(want, have *dsl.PatternOperand, names Renaming) bool {
	kind, image := have.Kind, Image{have.Slot, have.Literal}
	if have.Literal != nil && have.Literal.IsInt() {
		kind = dsl.Int
	} else if have.Literal != nil && have.Literal.Kind == mir.Register && have.Literal.Reg != mir.NoReg {
		kind = dsl.Reg
	}
	if want.Sub != have.Sub {
		image = Image{Slot: dsl.NoSlot} // one has the whole register, and the other a part
	}
	switch {
	case want.Kind != dsl.Operand && want.Kind != kind, want.Sub != 0 && want.Sub != have.Sub:
		return false
	case want.Value != nil, !sameConstant(want.Class, have.Class), !sameConstant(want.Type, have.Type):
		return false
	case want.Literal != nil:
		return have.Literal != nil && sameLiteral(want.Literal, have.Literal)
	case want.Slot == dsl.NoSlot:
		return true
	}
	earlier, bound := names[want.Slot]
	switch {
	case !bound:
		names[want.Slot] = image
		return want.Binds
	case earlier.Literal != nil && image.Literal != nil:
		return earlier.Literal.Same(image.Literal)
	}
	return earlier == image && (want.Binds || image.Slot != dsl.NoSlot)
}

// sameLiteral lets a plain integer stand for a typed one, as it does in a pattern.
func sameLiteral(want, have *mir.Operand) bool {
	return want.Same(have) || want.Kind == mir.Immediate && have.IsInt() && want.Imm == have.Imm
}

// sameConstant reports whether a class or type is not asked for, or is the one that the other pattern names.
func sameConstant(want, have *dsl.Expr) bool {
	return want == nil || have != nil && want.Tree.Equal(have.Tree) && want.KnownBy(dsl.NoSlot) && have.KnownBy(dsl.NoSlot)
}
