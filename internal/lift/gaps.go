package lift

import (
	"slices"

	"github.com/rewrite/rewrite/internal/codeobject"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Gap is an instruction at or after which the registers in use need not be those that the machine IR names.
type Gap struct {
	At      *Instr
	Message string
}

// UnknownRegister is the kind of every gap. It is a warning and no finding, as no edit settles it.
const UnknownRegister = "unknown-register"

// Gaps lists them by address. A function may switch banks every few instructions, so only its first switch counts.
func (p *Program) Gaps() (gaps []Gap) {
	const newBanks = 0xff // the rest of the operand records the old ones
	var banked *routine
	for _, i := range p.Instrs {
		switch role := i.role(); {
		case role == "index-on":
			gaps = append(gaps, Gap{i, "M0 picks vector registers from here until indexing is turned off, so hazards on them may be missed"})
		case role == "relative":
			gaps = append(gaps, Gap{i, "M0 picks a register of this instruction, so hazards on it may be missed"})
		case role == "bank" && i.operand(0).Value&newBanks != 0 && banked != i.routine:
			banked = i.routine
			gaps = append(gaps, Gap{i, "this function's switches between banks of vector registers are not followed, so its findings may be wrong or missing"})
		}
	}
	return gaps
}

// UncheckedWaits names the kinds of wait that the program may need, and that are the work of llc's other passes.
func (p *Program) UncheckedWaits() (kinds []string) {
	if slices.ContainsFunc(p.Instrs, (*Instr).touchesMemory) {
		kinds = append(kinds, facts.Text("memory-waits"))
	}
	if len(p.Instrs) > 0 && p.Instrs[0].routine.Has("gfx12-insts") && !p.Instrs[0].routine.Has("gfx1250-insts") {
		kinds = append(kinds, facts.Text("scalar-waits"))
	}
	return kinds
}

func (i *Instr) touchesMemory() bool {
	return i.form != nil && (i.form.op.Is(targets.MayLoad) || i.form.op.Is(targets.MayStore))
}

// NamesWave32Mask reports whether an instruction names a lane mask in a way that would not assemble for wave64.
func (p *Program) NamesWave32Mask() bool {
	if len(p.Instrs) == 0 {
		return false
	}
	wide, err := Subtarget(p.Instrs[0].routine.target.With("-wavefrontsize32," + codeobject.Wave64))
	return err == nil && slices.ContainsFunc(p.Instrs, func(i *Instr) bool {
		for k := 0; i.form != nil && i.Statement != nil && i.Statement.Inst.Opcode != "" && k < len(i.form.from); k++ {
			if r := i.register(k); r != mir.NoReg && !Target.Constant(r) && i.routine.OperandClass(i.form.op, k) != wide.OperandClass(i.form.op, k) {
				return true
			}
		}
		return false
	})
}
