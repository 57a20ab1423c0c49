package matcher

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets/mir"
)

// Mismatch says where and why a pattern did not match.
type Mismatch struct {
	Pos      dsl.Pos
	Progress int // the tests that passed; 0 if the root has another opcode
	Entered  int // the lines whose instructions have the right opcode
	Reason   string
}

// Explain describes the failure of a Try with the same arguments.
func Explain(f *dsl.Frame, p *dsl.Pattern, root dsl.Value, choice Choice) Mismatch {
	at, _ := run(f, p, root, choice)
	line := p.Lines[at.line]
	m := Mismatch{Pos: line.Pos, Progress: max(0, int(at.failure)-int(wrongOpcode)) + at.operand}
	if m.Entered = at.line; at.failure > wrongOpcode {
		m.Entered++
	}
	for _, earlier := range p.Lines[:at.line] {
		m.Progress += int(wrongOperand) + len(earlier.Operands)
	}
	if at.failure == noInstruction {
		m.Reason = "the instruction to match is nil"
		if line.Via != dsl.NoSlot {
			m.Reason = fmt.Sprintf("no single definition of %s reaches its reader, so nothing matches `%s`", f.Format(f.Slots[line.Via]), line.Text)
		}
		return m
	}
	inst := f.Slots[line.Inst]
	if line.Lanewise {
		if inst = commonConstant(f.Context, inst); inst.IsNil() {
			m.Reason = fmt.Sprintf("%s is defined by %s, and not by one constant in every lane", f.Format(f.Slots[line.Via]), f.Format(f.Slots[line.Inst]))
			return m
		}
	}
	view := f.View(inst)
	subject := f.Format(inst)
	if inst.Commuted() {
		subject += ", commuted,"
	}
	switch at.failure {
	case wrongOpcode:
		m.Reason = fmt.Sprintf("%s is not %s", subject, line.Opcodes.Text)
		if line.Via != dsl.NoSlot {
			m.Reason = fmt.Sprintf("%s is defined by %s, not by %s", f.Format(f.Slots[line.Via]), strings.TrimSuffix(subject, ","), line.Opcodes.Text)
		}
	case missingFlags:
		m.Reason = fmt.Sprintf("%s lacks the flag %s", subject, flagNames(line.Flags&^view.Instr.Flags))
	case wrongCounts:
		m.Reason = fmt.Sprintf("%s has %d results and %d operands, which `%s` does not fit", subject,
			view.Instr.NumDefs, view.Instr.NumExplicit-view.Instr.NumDefs, line.Text)
	default:
		m.Reason = subject + " " + operandMismatch(f, &line.Operands[at.operand], &view)
		if o := &line.Operands[at.operand]; !inst.Commuted() && !commutes(f.Context, line, inst) && standsElsewhere(f, o, &view) {
			if !line.Either && view.Opcode != nil && view.Opcode.Mirror() != nil {
				m.Reason += "; with `either` before the opcode, its sources are also tried the other way round"
			} else {
				m.Reason += ", and it has no commuted form"
			}
		}
	}
	return m
}

// standsElsewhere reports whether the bound value that o wants is some other source of view.
func standsElsewhere(f *dsl.Frame, o *dsl.PatternOperand, view *dsl.View) bool {
	if o.Slot == dsl.NoSlot || o.Binds || position(o, view) < 0 {
		return false
	}
	for k := view.Instr.NumDefs; k < view.Instr.NumExplicit; k++ {
		if view.Operand(int(k)).Equal(f.Slots[o.Slot]) {
			return true
		}
	}
	return false
}

func flagNames(flags mir.InstrFlags) string {
	var names []string
	for _, name := range mir.InstrFlagNames {
		if flags&mir.InstrFlag(name) != 0 {
			names = append(names, name)
		}
	}
	return strings.Join(names, " and ")
}

func operandMismatch(f *dsl.Frame, o *dsl.PatternOperand, view *dsl.View) string {
	at := position(o, view)
	v := view.Operand(at)
	name := fmt.Sprint("operand ", at)
	if o.Field != 0 {
		name = o.Field.String()
	} else if view.Opcode != nil && at >= 0 && at < len(view.Opcode.Operands) && view.Opcode.Operands[at].Name != 0 {
		name = view.Opcode.Operands[at].Name.String()
	}
	if v.IsNil() {
		return "has no " + name
	}
	have, want := f.Format(v), o.Text
	if v.Kind == dsl.Reg && v.Reg().IsVirtual() {
		if reg := f.Fn.VRegs[v.Reg()]; o.Class != nil && reg.Class != 0 {
			have += ":" + reg.Class.String()
		} else if o.Type != nil && reg.Type != 0 {
			have += "(" + reg.Type.String() + ")"
		}
	}
	switch {
	case o.Kind == dsl.Reg && v.Kind != dsl.Reg:
		want += ", a register"
	case o.Kind == dsl.Int && v.Kind != dsl.Int:
		want += ", an integer"
	case o.Value != nil:
		want += ", which is " + f.Format(o.Value.Eval(f))
	case o.Slot != dsl.NoSlot && !o.Binds:
		want += ", which is " + f.Format(f.Slots[o.Slot])
	}
	return fmt.Sprintf("has %s as %s, where the pattern wants %s", have, name, want)
}
