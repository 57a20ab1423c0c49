package shape

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets/mir"
)

// Shape is a rule's work on one kind of code. It is not safe for concurrent use.
type Shape struct {
	symbolic.Problem
	// Guessed names a question that it lets have any answer, or is "".
	Guessed string
	// Interrupted says that other code comes between the instructions that are matched.
	Interrupted bool

	reading *reading
}

// Make makes a shape, and prepares its problem.
func (r *Reader) Make(recipe Recipe) (*Shape, error) {
	reading := r.newReading(smt.NewBuilder(), recipe)
	if !reading.read() {
		return nil, errors.New("internal error: a rule reads differently the second time")
	}
	s := &Shape{reading: reading, Guessed: reading.guessed, Problem: symbolic.Problem{
		Builder: reading.Builder, Given: reading.given, Facts: reading.facts, Preferred: reading.And(reading.small...),
		Constants: map[*mir.Operand]*smt.Expr{}, Flags: map[*mir.Instr]*smt.Expr{}, Demanded: map[string]*smt.Expr{},
	}}
	for _, i := range reading.code {
		s.Interrupted = s.Interrupted || i.between
		s.Narrows = s.Narrows || i.between && r.Set.Target.Overlap(i.operands[0].Reg, r.Set.Wave.Mask)
	}
	for _, reg := range reading.shown() {
		s.Demanded[name(reg.Reg)] = s.SignExtend(s.Any(reg.others), maxBits*maxLanes)
		if demanded := reg.bits["demandedBits"]; demanded != nil {
			s.Demanded[name(reg.Reg)] = s.And(demanded, s.Resize(s.Demanded[name(reg.Reg)], demanded.Width))
		}
	}
	var err error
	w := &writer{reading: reading}
	if s.Before, err = s.parse(w.version(true)); err != nil {
		return nil, err
	} else if s.After, err = s.parse(w.version(false)); err != nil {
		return nil, err
	}
	return s, s.Prepare(r.Set, recipe.CPU.Subtarget)
}

// parse gives a version as a function, and notes what is open in it.
func (s *Shape) parse(code []*instr) (*mir.Function, error) {
	r := s.reading
	f, err := instance.Parse(instance.Document("", "bb.0:\n"+r.text(code)), r.Set.Target)
	if err != nil {
		return nil, fmt.Errorf("internal error: a shape cannot be read back: %w", err)
	}
	for k, parsed := range slices.Collect(f.Instrs()) {
		i := code[k]
		for at, o := range i.operands[:i.explicit] {
			if o.open != nil {
				s.Constants[&parsed.Ops[at]] = o.open
			}
		}
		if i.open != nil {
			s.Flags[parsed] = s.Or(s.And(i.open, s.Int(int64(i.telling), 32)), s.Int(int64(i.flags), 32))
		}
	}
	return f, nil
}

// name is that of a register in the text of a shape.
func name(r mir.Reg) string { return fmt.Sprint(int(r) - 1) }

func (r *reading) asMIR(i *instr) *mir.Instr {
	made := &mir.Instr{Op: i.opcode.Name, Flags: i.flags, NumDefs: int32(i.defs), NumExplicit: int32(i.explicit), Mem: i.mem}
	for _, o := range i.operands[:i.explicit] {
		made.Ops = append(made.Ops, o.Detached())
	}
	for k, regs := range [][]mir.Reg{i.opcode.ImplicitDefs, i.opcode.ImplicitUses} {
		for _, reg := range regs {
			made.Ops = append(made.Ops, regOperand(r.CPU.ImplicitRegister(reg), mir.Implicit|[]mir.RegFlags{mir.Def, 0}[k]).Operand)
		}
	}
	for _, o := range i.operands[i.explicit:] {
		made.Ops = append(made.Ops, o.Detached())
	}
	return made
}

func (r *reading) text(code []*instr) string {
	f := r.context.Fn
	for reg := 1; reg < len(f.VRegs); reg++ {
		f.VRegs[reg].Name, f.VRegs[reg].NumDefs = name(mir.Reg(reg)), 1 // so that its uses do not state its type
	}
	var text strings.Builder
	for _, i := range code {
		text.WriteString("  " + f.InstrString(r.asMIR(i)) + "\n")
	}
	return text.String()
}

// shown lists the results that other code may read after the rule as it did before, the root's last.
func (r *reading) shown() (regs []*register) {
	for _, reg := range slices.Backward(r.order) {
		defines := func(i *instr) bool {
			return !i.removed && slices.ContainsFunc(i.operands, func(o operand) bool { return o.IsDef() && o.Reg == reg.Reg })
		}
		if reg.def != nil && reg.def.matters && slices.ContainsFunc(r.code, defines) {
			regs = append(regs, reg)
		}
	}
	return regs
}
