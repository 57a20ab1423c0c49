package shape

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/instance"
	"github.com/rewrite/rewrite/internal/smt"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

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
