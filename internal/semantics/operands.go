package semantics

import (
	"math"
	"math/big"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets/mir"
)

// name gives the value of a name in a formula, seen through the first depth layers.
func (b *binder) name(name string, depth int) *term.Term {
	if text, ok := b.captures[name]; ok {
		if n, err := strconv.ParseInt(text, 10, 64); err == nil {
			return term.IntLiteral(n)
		}
		return formula.Text(text)
	}
	if data := b.loaded[name]; data != nil {
		return data
	}
	switch name {
	case "lanes":
		return term.IntLiteral(int64(b.Lanes))
	case "hasSymbol":
		return term.BoolLiteral(slices.ContainsFunc(b.instr.Ops, func(o mir.Operand) bool { return o.Kind == mir.Other }))
	case "memoryBytes":
		return term.IntLiteral(memoryBytes(b.instr))
	}
	slot := b.slot(name)
	if slot < 0 && name == "memorySpace" {
		return term.IntLiteral(b.memorySpace())
	} else if slot < 0 && name == "wordBits" {
		return term.IntLiteral(int64(b.word))
	} else if slot < 0 {
		return term.New(term.Absent, term.Int)
	}
	for at, y := range slices.Backward(b.layers[:depth]) {
		for _, f := range y.read {
			if b.slot(f.name) == slot {
				return formula.Sized(b.check(f.formula, at, nil), b.width(slot))
			}
		}
	}
	b.read[slot] = true
	if b.width(slot) > b.word && slices.Contains(b.set.truncated, name) {
		return formula.Slot(slot, b.word)
	}
	b.unknown = b.unknown || b.width(slot) > b.word
	return b.operand(slot)
}

// memoryBytes gives the size of an instruction's one access, or 0.
func memoryBytes(i *mir.Instr) int64 {
	if memory := i.MemOperands(); len(memory) == 1 {
		return max(memory[0].Size, 0)
	}
	return 0
}

// memorySpace gives the address space of the instruction's one access, or -1.
func (b *binder) memorySpace() int64 {
	if memory := b.instr.MemOperands(); len(memory) == 1 && !b.Unordered {
		return int64(memory[0].AddrSpace)
	}
	return -1
}

// slot finds the operand or register of a name, or gives -1.
func (b *binder) slot(name string) int {
	if b.entry != nil {
		if at := slices.Index(b.entry.operands, name); at >= 0 && at < int(b.instr.NumExplicit) {
			return at
		}
	}
	for _, y := range b.layers {
		if at := slices.Index(y.operands, name); at >= 0 && at < int(b.instr.NumExplicit) {
			return at
		}
	}
	names := b.set.aliases[name]
	if names == nil {
		names = []string{name}
	}
	for _, name := range names {
		sym := mir.Intern(name)
		if at := slices.Index(b.set.Registers, mir.Physical(sym)); at >= 0 {
			return len(b.instr.Ops) + at
		}
		if at := b.opcode.OperandIndex(sym); sym != 0 && at >= 0 && at < int(b.instr.NumExplicit) {
			return at
		}
	}
	return -1
}

func (b *binder) nameOf(k int) string {
	for _, y := range b.layers {
		if k < len(y.operands) {
			return y.operands[k]
		}
	}
	if k < len(b.opcode.Operands) {
		return b.opcode.Operands[k].Name.String()
	}
	return ""
}

func (b *binder) width(slot int) int {
	if named := slot - len(b.instr.Ops); named >= 0 {
		r := b.set.Registers[named]
		if slices.Contains(b.set.Wave.LaneMasks, r) {
			return b.Lanes
		}
		return b.set.Target.Register(r).Bits
	}
	switch o := &b.instr.Ops[slot]; {
	case o.Kind == mir.Register:
		return b.Widths[slot]
	case o.Kind == mir.TypedInt:
		return int(o.Bits)
	case o.Kind == mir.Float:
		return mir.FloatFormatNamed(o.Sub.String()).Bits()
	case o.Kind == mir.Other && longInteger.MatchString(o.Text):
		bits, _ := strconv.Atoi(longInteger.FindStringSubmatch(o.Text)[1])
		return bits
	case slot < len(b.opcode.Operands):
		return b.opcode.Operands[slot].Bits
	}
	return 0
}

// longInteger is a typed integer that 64 bits cannot hold.
var longInteger = regexp.MustCompile(`^i([0-9]+) (-?[0-9]+)$`)

func (b *binder) isOpen(k int) bool { return b.Open>>k&1 != 0 }

// operand gives a slot's value, zero-extended if it has a width.
func (b *binder) operand(slot int) *term.Term {
	width := b.width(slot)
	if slot >= len(b.instr.Ops) || b.instr.Ops[slot].Kind == mir.Register {
		return formula.Slot(slot, width)
	}
	o := &b.instr.Ops[slot]
	t, format := term.IntLiteral(o.Imm), mir.FloatFormatNamed(o.Sub.String())
	switch {
	case b.isOpen(slot):
		t = formula.Slot(slot, 0)
	case o.Kind == mir.Float:
		t.Int = int64(format.Encode(math.Float64frombits(uint64(o.Imm))))
	case o.Kind == mir.SubRegIndex:
		return formula.Sized(formula.Text(o.Sub.String()), width)
	case longInteger.MatchString(o.Text) && o.Kind == mir.Other:
		n, _ := new(big.Int).SetString(longInteger.FindStringSubmatch(o.Text)[2], 10)
		half := func(at uint) *term.Term {
			return formula.ZeroExtended(term.IntLiteral(int64(new(big.Int).And(new(big.Int).Rsh(n, at), term.WideMask(64)).Uint64())), 64, b.word)
		}
		t = term.New(term.BitOr, term.Int, half(0), term.New(term.ShiftLeft, term.Int, half(64), term.IntLiteral(64)))
	case !o.IsInt() && o.Kind != mir.BlockRef:
		// A symbol stands for an aligned address that fits any operand.
		t.Int, t.Text, t.Width = int64(formula.Hash(o.Text)&0x7fff_f000), strings.Clone(o.Text), width
		return t
	}
	if width > 0 {
		t = formula.ZeroExtended(t, width, b.word)
	}
	if o.Kind == mir.Float && format == mir.FloatFormatOfWidth(width) {
		return formula.FloatOperand(t, width)
	}
	return t
}
