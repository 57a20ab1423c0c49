package shape

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/internal/symbolic"
	"github.com/rewrite/rewrite/targets"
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

// Model gives a value to each variable of a shape's constants.
type Model func(variable *smt.Expr) *smt.Expr

// Variant is a way to write an instance, for when the engine does not fire on the plain one.
type Variant uint8

// The variants.
const (
	Plain         Variant = iota
	Quiet                 // no instruction raises an exception
	Uninterrupted         // nothing comes between the instructions
)

// Instance writes a function before and after the rule, with the constants of a model.
func (s *Shape) Instance(model Model, variant Variant) (before, after string) {
	r, header := s.reading, ""
	if state := r.Rule.Part.Stage.Phase.Requires.Has; state&dsl.Selected != 0 {
		header = "legalized: true\nselected: true\n"
	} else if state&dsl.Legalized != 0 {
		header = "legalized: true\n"
	}
	w := &writer{reading: r, model: model, variant: variant, images: map[*smt.Expr]*smt.Expr{}, made: map[string]*register{}}
	return instance.Document(header, "bb.0:\n"+r.text(w.version(true))), instance.Document(header, "bb.0:\n"+r.text(w.version(false)))
}

// writer puts a fragment between its inputs and a use of its results. With no model, the constants stay open.
type writer struct {
	*reading
	model   Model
	variant Variant
	images  map[*smt.Expr]*smt.Expr
	made    map[string]*register
	lines   []*instr
}

func (w *writer) valueOf(e *smt.Expr) int64 {
	for _, v := range smt.Variables(e) {
		w.images[v] = w.model(v)
	}
	if n := w.Substitute(e, w.images).Value(); n != nil {
		return int64(n.Uint64())
	}
	return 0
}

func (w *writer) add(opcode string, defs int, operands ...operand) {
	if defs > 0 {
		operands[0].Flags = mir.Def
	}
	explicit := len(slices.DeleteFunc(slices.Clone(operands), func(o operand) bool { return o.Flags&mir.Implicit != 0 }))
	w.lines = append(w.lines, &instr{opcode: w.opcode(opcode), defs: defs, explicit: explicit, operands: operands})
}

func (w *writer) version(isOriginal bool) []*instr {
	w.lines = nil
	for _, reg := range w.order {
		if reg.def == nil && !reg.isNew && w.standIn(reg.Reg) == reg.Reg {
			w.input(reg)
		}
	}
	var physical []mir.Reg
	for _, i := range w.code {
		if i.original != nil && !i.between {
			for _, o := range i.original.operands[:i.original.defs] {
				if o.Reg.IsPhysical() {
					physical = append(physical, o.Reg)
				}
			}
		}
		if isOriginal {
			i = i.original
		}
		if i != nil && !i.removed && !(i.between && w.variant == Uninterrupted) {
			w.lines = append(w.lines, w.settled(i))
		}
	}
	var seen []operand
	shown := w.shown()
	for _, reg := range slices.Backward(w.order) {
		if isShown := slices.Contains(shown, reg); w.model == nil && isShown {
			seen = append(seen, regOperand(reg.Reg, 0))
		} else if w.model != nil && (isShown || reg.others.Value() == nil && (isOriginal || reg.def == nil || !reg.def.removed)) {
			seen = append(seen, slices.Repeat([]operand{w.asDemanded(reg)}, int(w.valueOf(reg.others)))...)
		}
	}
	for _, reg := range slices.Concat(w.preserved, physical) {
		seen = append(seen, regOperand(w.CPU.ImplicitRegister(reg), mir.Implicit))
	}
	w.add("FAKE_USE", 0, seen...)
	return w.lines
}

// standIn gives the register that the model takes an input for.
func (w *writer) standIn(r mir.Reg) mir.Reg {
	if reg := w.registers[r]; reg != nil && w.model != nil {
		for _, other := range w.order {
			if same := cmp.Or(reg.twins[other], other.twins[reg]); same != nil && reg.def == nil && (other.def != nil || other.Reg < r) && w.valueOf(same) != 0 {
				return w.standIn(other.Reg)
			}
		}
	}
	return r
}

func (w *writer) settled(i *instr) *instr {
	if w.model == nil {
		return i
	}
	i = new(*i)
	if i.operands = slices.Clone(i.operands); i.open != nil {
		i.flags |= mir.InstrFlags(w.valueOf(i.open)) & i.telling
	}
	if w.variant == Quiet && i.opcode.Is(targets.MayRaiseFPException) {
		i.flags |= mir.InstrFlag("nofpexcept")
	}
	for k := range i.operands {
		switch o := &i.operands[k]; {
		case o.IsUse():
			o.Reg = w.standIn(o.Reg)
		case o.open != nil && o.Kind == mir.Float:
			o.Imm = int64(math.Float64bits(mir.FloatFormatNamed(o.Sub.String()).Decode(uint64(w.valueOf(o.open)))))
		case o.open != nil:
			o.Imm = w.valueOf(o.open)
		}
	}
	return i
}

// input copies a register from a physical one. In generic code it then gets the bits that the model takes to be known.
func (w *writer) input(reg *register) {
	source := w.sourceOf(reg)
	type narrowing struct {
		opcode string
		by     int64
	}
	var steps []narrowing
	if t := w.typeOf(reg.Reg); w.model != nil && t.Bits > 0 {
		if count := reg.bits["signBits"]; count != nil && w.valueOf(count) > 1 {
			steps = append(steps, narrowing{"G_SEXT_INREG", int64(t.Bits) + 1 - w.valueOf(count)})
		}
		if zeros := reg.bits["knownZeros"]; zeros != nil && w.valueOf(zeros) != 0 {
			steps = append(steps, narrowing{"G_AND", ^w.valueOf(zeros)})
		}
		if ones := reg.bits["knownOnes"]; ones != nil && w.valueOf(ones) != 0 {
			steps = append(steps, narrowing{"G_OR", w.valueOf(ones)})
		}
	}
	stage := func(k int) operand {
		if k == len(steps) {
			return regOperand(reg.Reg, 0)
		}
		return w.like(reg, fmt.Sprint("stage", k))
	}
	w.add("COPY", 1, stage(0), regOperand(source, 0))
	for k, step := range steps {
		by := operand{Operand: mir.Operand{Kind: mir.Immediate, Imm: step.by}}
		if step.opcode != "G_SEXT_INREG" {
			by = w.constantLike(reg, step.opcode, step.by)
		}
		w.add(step.opcode, 1, stage(k+1), stage(k), by)
	}
}

// firstSpare is the index from which registers are unlikely to have a role of their own.
const firstSpare = 5

// sourceOf gives the physical register that an input comes in, which is the same in every instance.
func (r *reading) sourceOf(reg *register) mir.Reg {
	if reg.source != mir.NoReg {
		return reg.source
	}
	reg.source = mir.Physical(mir.Intern("in" + name(reg.Reg)))
	class, target := r.classOf(reg.Reg), r.Set.Target
	for index := 0; class != nil && index < 128; index++ {
		spare := target.RegisterAt(class.File, (firstSpare+index)%128, class.Bits)
		isTaken := func(other *register) bool { return other.source != mir.NoReg && target.Overlap(other.source, spare) }
		isNamed := func(i *instr) bool {
			return r.reads(i, spare) || r.writes(i, spare) || i.original != nil && (r.reads(i.original, spare) || r.writes(i.original, spare))
		}
		if spare != mir.NoReg && class.Contains(spare) && !target.Reserved(spare) && !slices.ContainsFunc(r.order, isTaken) && !slices.ContainsFunc(r.code, isNamed) {
			reg.source = spare
			break
		}
	}
	return reg.source
}

// asDemanded gives a register with only the bits that the model takes to be demanded.
func (w *writer) asDemanded(reg *register) operand {
	demanded := reg.bits["demandedBits"]
	if w.model == nil || demanded == nil || w.typeOf(reg.Reg).Bits == 0 {
		return regOperand(reg.Reg, 0)
	}
	w.add("G_AND", 1, w.like(reg, "demanded"), regOperand(reg.Reg, 0), w.constantLike(reg, "demand", w.valueOf(demanded)))
	return w.like(reg, "demanded")
}

// like gives a further register of the same type, which is the same one in both versions.
func (w *writer) like(reg *register, role string) operand {
	key := role + name(reg.Reg)
	if w.made[key] == nil {
		w.made[key] = &register{Reg: w.context.Fn.NewVReg(0, w.context.Fn.VRegs[reg.Reg].Type)}
	}
	return regOperand(w.made[key].Reg, 0)
}

func (w *writer) constantLike(reg *register, role string, n int64) operand {
	bits := w.typeOf(reg.Reg).Bits
	w.add("G_CONSTANT", 1, w.like(reg, role), operand{Operand: mir.Operand{Kind: mir.TypedInt, Bits: uint16(bits), Imm: dsl.SignExtend(n, bits)}})
	return w.like(reg, role)
}
