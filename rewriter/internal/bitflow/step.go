package bitflow

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/program"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/rewriter/internal/container"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// step is an instruction as the analysis last saw it.
type step struct {
	*transfer // nil if it has no semantics, or only forwards
	// forwards says that its result is one of its sources, all of one width.
	forwards bool
	operands []operand
}

type operand struct {
	part
	reg   mir.Reg
	isDef bool
}

// readsNothing reports whether the analysis cannot see through the instruction.
func (st *step) readsNothing() bool { return st.transfer == nil && !st.forwards }

// isLaneMask reports whether a result gets one bit from each lane.
func (st *step) isLaneMask(slot int) bool {
	return st.perLane && !st.isThread && st.operands[slot].kind != program.Vector
}

func (a *Analysis) isPHI(i *mir.Instr) bool {
	return a.setting.Is(i, targets.IsPHI) && i.NumDefs == 1 && i.Ops[0].Reg.IsVirtual()
}

func (a *Analysis) step(i *mir.Instr) *step {
	if a.steps = container.Grown(a.steps, int(i.ID)+1); a.steps[i.ID] != nil {
		return a.steps[i.ID]
	}
	st, fits, isWide := &step{operands: make([]operand, len(i.Ops))}, true, false
	a.steps[i.ID] = st
	for k := range i.Ops {
		if o := &i.Ops[k]; o.Kind == mir.Register && o.Reg != mir.NoReg {
			st.operands[k] = operand{a.part(o), o.Reg, o.IsDef()}
			if p := st.operands[k].part; o.Flags&mir.Implicit == 0 {
				fits, isWide = fits && p.bits > 0 && !p.isVectorType, isWide || p.bits > 64
			}
		}
	}
	if !fits || isWide && a.isPHI(i) {
		return st
	} else if a.isPHI(i) {
		closesLoop := func(o mir.Operand) bool { return o.Kind == mir.BlockRef && int(o.Imm) >= i.Block.Index }
		st.forwards = st.hasOneWidth(i) && !(a.acyclic && slices.ContainsFunc(i.Ops, closesLoop))
		return st
	}
	switch m := a.meaning(i, st); {
	case m.Effect || isWide && !m.Opaque:
	case m.Move == semantics.Copy:
		st.forwards = i.NumDefs == 1 && i.NumExplicit == 2 && i.Ops[1].IsUse() && st.hasOneWidth(i)
	case m.Move != 0:
		st.transfer = a.moved(i, st, m.Move)
	default:
		st.transfer = a.transferOf(m, st, a.setting.Is(i, targets.IsGeneric))
	}
	return st
}

func (st *step) hasOneWidth(i *mir.Instr) bool {
	return !slices.ContainsFunc(st.operands[:i.NumExplicit], func(o operand) bool { return o.bits != 0 && o.bits != st.operands[0].bits })
}

// meaning gives what an instruction computes wherever its symbols come to lie.
func (a *Analysis) meaning(i *mir.Instr, st *step) *semantics.Meaning {
	in := semantics.Instance{Instr: i, Flags: i.Flags, Lanes: a.setting.WaveSize, Widths: make([]int, len(i.Ops)), Unordered: true, Extension: a.setting.Extension(a.f, i)}
	for k := range i.Ops {
		if in.Widths[k] = st.operands[k].bits; isInexact(&i.Ops[k]) {
			if in.Instr == i {
				in.Instr = new(*i)
				in.Instr.Ops = slices.Clone(i.Ops)
			}
			in.Instr.Ops[k], in.Widths[k] = mir.Operand{Kind: mir.Register}, 64
		}
	}
	m, err := a.setting.Semantics.Meaning(a.cpu, in)
	if err != nil {
		a.err = cmp.Or(a.err, err)
		return &semantics.Meaning{Effect: true}
	}
	return m
}

// isInexact reports whether an operand stands for bits that it does not hold: an address, or the payload of a NaN.
func isInexact(o *mir.Operand) bool {
	return o.Kind == mir.Float && math.IsNaN(math.Float64frombits(uint64(o.Imm))) ||
		o.Kind == mir.BlockRef || o.Kind == mir.Other && !strings.HasPrefix(o.Text, "intpred(") && !strings.HasPrefix(o.Text, "floatpred(")
}

// moved gives the transfer of an instruction that puts registers together or takes them apart, or nil.
func (a *Analysis) moved(i *mir.Instr, st *step, move semantics.Move) *transfer {
	operands, defs := st.operands[:i.NumExplicit], int(i.NumDefs)
	whole := term.New(term.Undefined, term.Int)
	put := func(slot, offset int) {
		bits := operands[slot].bits
		rest := term.New(term.BitAnd, term.Int, whole, term.IntLiteral(^int64(formula.Mask(bits)<<offset)))
		whole = term.New(term.BitOr, term.Int, rest, apply(term.ShiftLeft, formula.Slot(slot, bits), offset))
	}
	switch move {
	case semantics.Sequence, semantics.Insert:
		if move == semantics.Insert {
			put(1, 0)
		}
		for k := 2; k < len(operands); k++ {
			if o := &i.Ops[k]; o.Kind == mir.SubRegIndex {
				offset, bits, ok := a.cpu.Target.SubRegIndex(o.Sub)
				if !ok || offset < 0 || bits != operands[k-1].bits {
					return nil
				}
				put(k-1, offset)
			}
		}
	case semantics.Repack:
		for k, offset := defs, 0; k < len(operands); k, offset = k+1, offset+operands[k].bits {
			put(k, offset)
		}
	default:
		return nil
	}
	c := newCompiler()
	c.perLane, c.isThread = true, true
	for k, offset := 0, 0; k < defs; k, offset = k+1, offset+operands[k].bits {
		if offset+operands[k].bits > 64 {
			return nil
		}
		c.results = append(c.results, binding{k, c.node(apply(term.UnsignedShiftRight, whole, offset))})
	}
	return c.finish()
}

// assumesTooMuch reports whether i takes the upper bits of a register to be clear, although its source is no result
// of a machine instruction. LLVM's selectors write that where the upper bits do not matter.
func (a *Analysis) assumesTooMuch(i *mir.Instr) bool {
	return a.setting.Is(i, targets.AssumesUpperBits) && slices.ContainsFunc(i.Explicit(), func(o mir.Operand) bool {
		return o.IsUse() && (!a.tracks(o.Reg) || o.Sub != 0 || targets.Generic().Opcode(a.f.Def(o.Reg).Parent.Op) != nil)
	})
}

func (a *Analysis) hasLooseMask() bool {
	if a.setting.Semantics.Wave.Mask != mir.NoReg {
		for i := range a.f.Instrs() {
			if a.loosensMask(i) {
				return true
			}
		}
	}
	return false
}

// loosensMask reports whether i may turn on lanes that a definition above it did not reach.
// Structured control flow, which sets the mask in passing at either end of a block, does not.
func (a *Analysis) loosensMask(i *mir.Instr) bool {
	mask := a.setting.Semantics.Wave.Mask
	return mask != mir.NoReg && slices.ContainsFunc(i.Ops, func(o mir.Operand) bool {
		return o.IsDef() && a.setting.Overlap(o.Reg, mask) &&
			(o.Flags&mir.Implicit == 0 || !a.setting.Is(i, targets.IsTerminator) && !a.setting.Semantics.ActsOnEntry(i.Op))
	})
}
