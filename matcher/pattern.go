// Package matcher matches the patterns of the normal form against instructions.
//
// Try is the plain interpreter of one pattern. An Automaton joins the patterns
// of many cases and tells, for an instruction, which are worth trying. Its
// contract: it keeps the cases' order and leaves out only those that cannot
// succeed, so the result is that of trying each in turn.
//
// The package serves rewriter, whose API is the stable one.
package matcher

import (
	"math/bits"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Choice has a bit for each line of a pattern that is taken commuted. The first choice is 0.
type Choice uint32

// Try matches p in one way and fills the slots that it binds. root is the
// instruction for a root line that no register leads to. The next choice is 0
// when none is left.
func Try(f *dsl.Frame, p *dsl.Pattern, root dsl.Value, choice Choice) (ok bool, next Choice) {
	if p.OpcodeOnly() && root.Kind == dsl.Inst && !root.Commuted() {
		f.Slots[p.Lines[0].Inst] = root
		return p.MatchesEvery(root.Instr().Op), 0
	}
	stop, next := run(f, p, root, choice)
	return stop.line == len(p.Lines), next
}

// failure says which test of a line failed.
type failure uint8

const (
	passed failure = iota
	noInstruction
	wrongOpcode
	missingFlags
	wrongCounts
	wrongOperand
)

// stop is how far a match got.
type stop struct {
	line, operand int
	failure       failure
}

func run(f *dsl.Frame, p *dsl.Pattern, root dsl.Value, choice Choice) (at stop, next Choice) {
	var open Choice // the lines reached that have a commuted form still to try
	for ; at.line < len(p.Lines); at.line++ {
		line, inst := p.Lines[at.line], root
		if line.Via != dsl.NoSlot {
			inst = definer(f.Context, f.Slots[line.Via])
		}
		if inst.IsNil() {
			at.failure = noInstruction
			break
		}
		if bit := Choice(1) << at.line; choice&bit != 0 {
			inst.Int ^= 1
		} else if line.Commutes && commutes(f.Context, line, inst) {
			open |= bit
		}
		f.Slots[line.Inst] = inst
		if at.failure, at.operand = matchLine(f, line, inst); at.failure != passed {
			break
		}
	}
	if open == 0 {
		return at, 0
	}
	last := Choice(1) << (bits.Len32(uint32(open)) - 1)
	return at, choice&(last-1) | last
}

func definer(c *dsl.Context, reg dsl.Value) dsl.Value {
	if reg.Kind == dsl.Reg {
		if def := c.Host.Definition(reg); def != nil {
			return dsl.InstValue(def.Parent)
		}
	}
	return dsl.Value{}
}

// commutes reports whether inst has another form in which line may see it.
func commutes(c *dsl.Context, line *dsl.PatternLine, inst dsl.Value) bool {
	op := c.Target.Opcode(inst.Instr().Op)
	if op != nil && op.Mirror() != nil {
		return line.Either && op.Mirror().Fits(inst.Instr())
	} else if op != nil {
		op, _ = c.Subtarget.Commuted(op)
	}
	return op != nil
}

// Admits reports whether an instruction with this opcode could match line, as written or commuted.
func Admits(c *dsl.Context, line *dsl.PatternLine, op mir.Sym) bool {
	if line.Opcodes == nil || line.Opcodes.Has(op) {
		return true
	}
	if known := c.Target.Opcode(op); known != nil && line.Commutes {
		commuted, _ := c.Subtarget.Commuted(known)
		return commuted != nil && line.Opcodes.Has(commuted.Name)
	}
	return false
}

func matchLine(f *dsl.Frame, line *dsl.PatternLine, inst dsl.Value) (_ failure, operand int) {
	tested := inst
	if line.Lanewise {
		if tested = commonConstant(f.Context, inst); tested.IsNil() {
			return wrongOpcode, 0
		}
		f.Slots[line.Lane] = tested
	}
	view := f.View(tested)
	i := view.Instr
	defs, uses := int(i.NumDefs), int(i.NumExplicit-i.NumDefs)
	switch {
	case line.Opcodes != nil && !line.Opcodes.Has(view.Name):
		return wrongOpcode, 0
	case i.Flags&line.Flags != line.Flags:
		return missingFlags, 0
	case line.NumDefs >= 0 && defs != line.NumDefs, uses < line.NumUses, uses > line.NumUses && !line.Open:
		return wrongCounts, 0
	}
	for k := range line.Operands {
		o := &line.Operands[k]
		at := position(o, &view)
		v := view.Operand(at)
		if line.Lanewise && o.IsDef {
			v = dsl.OperandValue(&inst.Instr().Ops[0], 0)
		}
		if v.IsNil() || !matchOperand(f, o, v, &view, at) {
			return wrongOperand, k
		}
	}
	return passed, 0
}

// commonConstant returns the constant that all lanes of inst's result have, or nil.
func commonConstant(c *dsl.Context, inst dsl.Value) dsl.Value {
	lanes := c.LaneConstants(inst.Instr())
	if lanes == nil || slices.ContainsFunc(lanes, func(lane *mir.Instr) bool { return !lane.Ops[1].Same(&lanes[0].Ops[1]) }) {
		return dsl.Value{}
	}
	return dsl.InstValue(lanes[0])
}

// position returns the index among view's operands that o is about, or -1.
func position(o *dsl.PatternOperand, view *dsl.View) int {
	switch defs := int(view.Instr.NumDefs); {
	case o.Field != 0:
		return view.Index(o.Field)
	case !o.IsDef:
		return defs + o.Index
	case o.Index < defs:
		return o.Index
	}
	return -1
}

func matchOperand(f *dsl.Frame, o *dsl.PatternOperand, v dsl.Value, view *dsl.View, at int) bool {
	if o.Kind != dsl.Operand && (v.Kind != o.Kind || v.Kind == dsl.Reg && v.Reg() == mir.NoReg) {
		return false
	}
	if o.Sub != 0 {
		if v.Kind != dsl.Reg || v.Sub() != o.Sub {
			return false
		}
		v = dsl.RegValue(v.Reg(), 0).ReadFrom(v.Source())
	}
	if o.Class != nil {
		if class := o.Class.Eval(f).Class(); class == nil || !f.InClass(v, class) {
			return false
		}
	}
	if o.Type != nil && !o.Type.Eval(f).Equal(dsl.TypeValue(f.TypeOf(v))) {
		return false
	}
	switch {
	case o.Literal != nil && o.Literal.IsInt():
		sameType := o.Literal.Kind == mir.Immediate || o.Literal.Bits == v.Source().Bits
		return v.Kind == dsl.Int && sameType && dsl.SignExtend(o.Literal.Imm, view.Width(at)) == v.Int
	case o.Literal != nil && o.Literal.Kind == mir.BlockRef:
		return v.Source().Kind == mir.BlockRef && int64(f.Fn.Blocks[v.Source().Imm].Number) == o.Literal.Imm
	case o.Literal != nil:
		return o.Literal.Same(v.Source())
	case o.Value != nil:
		want := o.Value.Eval(f)
		if want.Kind == dsl.Float {
			format := f.FloatFormatOf(v)
			have := f.FloatOf(v)
			return !have.IsNil() && have.Equal(dsl.FloatValue(format.Round(want.Float())))
		}
		want.Int = wrapIfInt(want, view.Width(at))
		return v.Equal(want)
	case o.Binds:
		f.Slots[o.Slot] = v
		return true
	}
	bound := &f.Slots[o.Slot]
	if !v.Equal(*bound) {
		return false
	}
	// A register that an instruction both writes and reads leads on to the definition that it reads.
	if earlier := bound.Source(); earlier != nil && earlier.IsDef() && earlier.Parent == view.Instr && !o.IsDef {
		*bound = v
	}
	return true
}

func wrapIfInt(v dsl.Value, width int) int64 {
	if v.Kind == dsl.Int {
		return dsl.SignExtend(v.Int, width)
	}
	return v.Int
}
