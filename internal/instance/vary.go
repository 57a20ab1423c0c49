package instance

import (
	"iter"
	"slices"

	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// variation changes a function at an instruction, and reports whether it could.
type variation func(b *builder, i *mir.Instr) bool

// Repeats are weights.
var variations = []variation{
	(*builder).changeImmediate, (*builder).changeImmediate, (*builder).changeImmediate, (*builder).changeImmediate,
	(*builder).changeFlags, (*builder).changeFlags, (*builder).changeOpcode, (*builder).changeOpcode,
	(*builder).changeSource, (*builder).changeSource, (*builder).swapSources, (*builder).changeWidth,
	(*builder).observeLater, (*builder).addUser, (*builder).adoptPhrase, (*builder).adoptPhrase,
}

// Vary makes one or two small changes to the first function of a text.
func (m *Maker) Vary(text string, cpu *targets.Subtarget) (varied string, ok bool) {
	f, err := Parse(text, m.set.Target)
	if err != nil || len(f.Blocks) == 0 {
		return "", false
	}
	b := m.newBuilder(cpu, f, m.chance(50))
	b.allocated = len(f.VRegs) <= 1
	for left, tries := 1+m.IntN(2), 0; left > 0 && tries < 40 && !b.failed; tries++ {
		i := pick(m, slices.Collect(f.Instrs()))
		if i == nil || i.Debug || i.Bundled || m.set.Target.Opcode(i.Op) == nil {
			continue
		}
		if b.block, b.next = i.Block, i; pick(m, variations)(b, i) {
			left--
		}
	}
	if !f.Changed() {
		return "", false
	}
	for i := range f.Instrs() {
		for k := range i.Ops {
			// A change may have made either flag false.
			if o := &i.Ops[k]; o.Kind == mir.Register {
				f.SetFlags(o, o.Flags&^(mir.Killed|mir.Dead))
			}
		}
	}
	return b.text()
}

func (b *builder) opcode(i *mir.Instr) *targets.Opcode { return b.set.Target.Opcode(i.Op) }

// choose picks one of the explicit operands for which a test holds, or gives -1.
func (b *builder) choose(i *mir.Instr, test func(o *mir.Operand) bool) int {
	var fitting []int
	for k := range i.Explicit() {
		if test(&i.Ops[k]) {
			fitting = append(fitting, k+1)
		}
	}
	return pick(b.Maker, fitting) - 1
}

func (b *builder) changeImmediate(i *mir.Instr) bool {
	k := b.choose(i, func(o *mir.Operand) bool { return o.IsInt() || o.Kind == mir.Other })
	if k < 0 || !b.set.Describes(i.Op) {
		return false
	}
	if mask := i.Ops[k].ShuffleMask(); mask != nil {
		mask[b.IntN(len(mask))] = int64(b.IntN(2*mir.TypeOf(b.shapeOf(i.Ops[1]).llt).Lanes+1)) + mir.UndefinedLane
		b.f.SetOperand(&i.Ops[k], mir.ShuffleMaskOperand(mask))
		return true
	}
	old, hasExamples := i.Ops[k], b.set.Examples.Operands[b.set.OperandName(b.opcode(i), k)] != nil
	if !old.IsInt() && !hasExamples {
		return false
	}
	o := b.immediate(b.opcode(i), k, b.shapeOf(i.Ops[0]))
	if !hasExamples && operandInfo(b.opcode(i), k).Default == nil && b.chance(35) {
		o.Imm = b.related(old.Imm, int64(max(old.Bits, 1)))
	}
	if old.Kind == mir.TypedInt {
		o = typedInt(o.Imm, int(old.Bits))
	}
	b.f.SetOperand(&i.Ops[k], o)
	return true
}

// related gives a number that stands in some relation to n, or to another constant of the function.
func (b *builder) related(n, width int64) int64 {
	others := []int64{n}
	for i := range b.f.Instrs() {
		for _, o := range i.Ops {
			if o.IsInt() {
				others = append(others, o.Imm)
			}
		}
	}
	other := pick(b.Maker, others)
	return pick(b.Maker, []int64{n + 1, n - 1, other, -other, ^other, other + 4, width - other, width - 1 - other, 1<<(other&63) - 1})
}

func (b *builder) changeFlags(i *mir.Instr) bool {
	found, err := program.Inspect(b.set, b.cpu, b.f)
	flags := i.Flags ^ found.Flags[i]&mir.InstrFlags(b.Uint32()|b.Uint32())
	if err != nil || flags == i.Flags {
		return false
	}
	changed := &mir.Instr{Op: i.Op, Flags: flags, NumDefs: i.NumDefs, NumExplicit: i.NumExplicit, Mem: i.Mem}
	for k := range i.Ops {
		changed.Ops = append(changed.Ops, i.Ops[k].Detached())
	}
	b.f.Insert(changed, i.Block, i)
	b.f.Remove(i)
	return true
}

// adoptPhrase puts in an opcode and a number that the rule names together, which separate changes would seldom do.
func (b *builder) adoptPhrase(i *mir.Instr) bool {
	if len(b.focus.numbers) == 0 || b.opcode(i).Is(targets.IsMoveImmediate) || !b.changeOpcodeTo(i, b.focus.opcodes) {
		return false
	}
	for j := range b.f.Instrs() {
		if op := b.opcode(j); op != nil && op.Is(targets.IsMoveImmediate) && j.NumExplicit == 2 && j.Ops[1].Kind == mir.Immediate && b.chance(80) {
			b.f.SetOperand(&j.Ops[1], mir.Operand{Kind: mir.Immediate, Imm: pick(b.Maker, b.focus.numbers)})
		}
	}
	return true
}

func (b *builder) changeOpcode(i *mir.Instr) bool {
	return b.changeOpcodeTo(i, pick(b.Maker, [][]*targets.Opcode{b.focus.opcodes, b.vocabulary.opcodes, b.Catalogue.opcodes}))
}

// encoding is what follows the family in an opcode's name.
func (b *builder) encoding(op *targets.Opcode) string {
	return op.Name.String()[len(b.set.Family(op.Name)):]
}

func (b *builder) changeOpcodeTo(i *mir.Instr, candidates []*targets.Opcode) bool {
	old := b.opcode(i)
	if i.NumDefs == 0 || old.Is(targets.IsTerminator) || old.Is(targets.IsVariadic) || i.Mem != "" {
		return false
	}
	keepsEncoding := b.chance(70)
	for range 30 {
		op := pick(b.Maker, candidates)
		if op == nil || op == old || keepsEncoding && b.encoding(op) != b.encoding(old) || !b.gives(op, b.shapeOf(i.Ops[0])) || i.NumDefs > 1 {
			continue
		}
		if len(b.f.Blocks) > 1 && slices.Contains(op.ImplicitDefs, b.set.Wave.Mask) {
			continue // it would turn on lanes that a branch has sent elsewhere
		}
		given := map[int]mir.Operand{0: i.Ops[0]}
		for k := 1; k < len(op.Operands); k++ {
			from := k
			if name := op.Operands[k].Name; name != 0 {
				from = old.OperandIndex(name)
			}
			if from > 0 && from < int(i.NumExplicit) && (i.Ops[from].Kind == mir.Register && b.takesRegister(op, k) || op.Operands[k].Name != 0) {
				given[k] = i.Ops[from]
			}
		}
		b.complete(op, given)
		b.f.Remove(i)
		return true
	}
	return false
}

func (b *builder) changeSource(i *mir.Instr) bool {
	k := b.choose(i, func(o *mir.Operand) bool { return o.IsUse() && b.shapeOf(*o) != shape{} })
	if k < 0 || b.opcode(i).Is(targets.IsTerminator) || len(b.opcode(i).ImplicitDefs) > 1 {
		return false // what steers control flow keeps its structure
	}
	if b.opcode(i).Is(targets.IsPHI) {
		if k+1 >= len(i.Ops) || i.Ops[k+1].Kind != mir.BlockRef {
			return false
		}
		b.atEnd(b.f.Blocks[i.Ops[k+1].Imm])
	}
	s := b.shapeOf(i.Ops[k])
	var earlier []mir.Operand
	for j := b.block.First; j != b.next; j = j.Next {
		if j.NumDefs > 0 && j.Ops[0].Reg != i.Ops[k].Reg && b.shapeOf(j.Ops[0]) == s {
			earlier = append(earlier, asUse(j.Ops[0]))
		}
	}
	if len(earlier) > 0 && b.chance(40) {
		b.f.SetOperand(&i.Ops[k], pick(b.Maker, earlier))
	} else {
		b.f.SetOperand(&i.Ops[k], b.source(s))
	}
	return true
}

func (b *builder) swapSources(i *mir.Instr) bool {
	j, k := b.choose(i, (*mir.Operand).IsUse), b.choose(i, (*mir.Operand).IsUse)
	if j == k || b.opcode(i).Is(targets.IsPHI) || len(b.opcode(i).ImplicitDefs) > 1 || b.shapeOf(i.Ops[j]) != b.shapeOf(i.Ops[k]) {
		return false
	}
	x, y := asUse(i.Ops[j]), asUse(i.Ops[k])
	b.f.SetOperand(&i.Ops[j], y)
	b.f.SetOperand(&i.Ops[k], x)
	return true
}

// changeWidth gives another width to every scalar and element that has that of an instruction's result.
func (b *builder) changeWidth(i *mir.Instr) bool {
	if i.NumDefs == 0 || b.shapeOf(i.Ops[0]).llt == 0 {
		return false
	}
	from, to := mir.TypeOf(b.shapeOf(i.Ops[0]).llt).Bits, pick(b.Maker, b.widths)
	if from <= 1 || from == to {
		return false
	}
	for r := 1; r < len(b.f.VRegs); r++ {
		if v := b.f.VRegs[r]; v.Type != 0 && mir.TypeOf(v.Type).Bits == from {
			t := mir.TypeOf(v.Type)
			t.Bits = to
			b.f.Retype(mir.Reg(r), v.Class, t.Sym())
		}
	}
	for j := range b.f.Instrs() {
		for k, o := range j.Ops {
			if o.Kind == mir.TypedInt && int(o.Bits) == from {
				b.f.SetOperand(&j.Ops[k], typedInt(o.Imm, to))
			}
		}
		b.failed = b.failed || j.Mem != "" // its size would be wrong
	}
	return true
}

// atEnd moves the builder to just before a block's terminators.
func (b *builder) atEnd(block *mir.Block) {
	b.block, b.next = block, nil
	for i := block.Last; i != nil && b.opcode(i) != nil && b.opcode(i).Is(targets.IsTerminator); i = i.Prev {
		b.next = i
	}
}

func (b *builder) observeLater(i *mir.Instr) bool {
	if b.opcode(i).Is(targets.IsTerminator) || !slices.ContainsFunc(i.Ops, func(o mir.Operand) bool { return o.IsDef() }) {
		return false
	}
	b.atEnd(i.Block)
	b.observe(i)
	return true
}

func (b *builder) addUser(i *mir.Instr) bool {
	if i.NumDefs == 0 || b.opcode(i).Is(targets.IsTerminator) {
		return false
	}
	b.atEnd(i.Block)
	b.user(i.Ops[0])
	return true
}

// AllConstants yields a function with every combination of values of its typed
// constants, if they have at most maxBits bits together.
func AllConstants(text string, target *targets.Target, maxBits int) iter.Seq[string] {
	return func(yield func(string) bool) {
		f, err := Parse(text, target)
		if err != nil {
			return
		}
		var constants []*mir.Operand
		total := 0
		for i := range f.Instrs() {
			for k := range i.Ops {
				if o := &i.Ops[k]; o.Kind == mir.TypedInt {
					constants, total = append(constants, o), total+int(o.Bits)
				}
			}
		}
		for n := int64(0); total > 0 && total <= maxBits && n < 1<<total; n++ {
			rest := n
			for _, o := range constants {
				f.SetOperand(o, typedInt(rest, int(o.Bits)))
				rest >>= o.Bits
			}
			if f.Commit(); !yield(string(f.AppendText(nil))) {
				return
			}
		}
	}
}
