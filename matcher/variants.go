package matcher

import (
	"maps"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// maxVariants bounds the variants of one case and opcode. The lines beyond it are left to Try.
const maxVariants = 32

// form is a way for an instruction to match a line: it is written with one
// opcode, and seen with another and its operands in another order.
type form struct {
	written mir.Sym
	seen    *targets.Opcode // nil if the target does not know it
	order   []uint8
}

// addForms adds the ways in which an instruction written with op can match line.
func (a *Automaton) addForms(forms []form, line *dsl.PatternLine, op mir.Sym) []form {
	known := a.context.Target.Opcode(op)
	if line.Opcodes == nil || line.Opcodes.Has(op) {
		forms = append(forms, form{op, known, nil})
	}
	if known != nil && line.Commutes && line.Either && known.Mirror() != nil && (line.Opcodes == nil || line.Opcodes.Has(op)) {
		forms = append(forms, form{op, known, known.Mirror().Order})
	} else if known != nil && line.Commutes {
		if seen, order := a.context.Subtarget.Commuted(known); seen != nil && (line.Opcodes == nil || line.Opcodes.Has(seen.Name)) {
			forms = append(forms, form{op, seen, order})
		}
	}
	return forms
}

// addVariants adds the ways in which a case can succeed for an opcode, which is 0 for no instruction.
func (a *Automaton) addVariants(variants []*variant, order int, op mir.Sym) []*variant {
	c := a.cases[order]
	var formBuffer [2]form
	var stepBuffer [16]dsl.Step
	forms, steps := append(formBuffer[:0], form{written: op, seen: a.context.Target.Opcode(op)}), c.Steps
	if a.lifting >= Patterns && c.Dispatch != nil {
		forms = a.addForms(forms[:0], c.Dispatch.Lines[0], op)
	}
	if a.lifting >= Decided {
		forms, steps = a.decide(c, forms, stepBuffer[:0])
	}
	if len(forms) == 0 {
		return variants
	}
	settled := a.lifting >= Patterns && c.Dispatch != nil && c.Dispatch.MatchesEvery(op)
	at := slices.IndexFunc(a.shared[order], func(known *Candidate) bool { return known.Settled == settled && slices.Equal(known.Steps, steps) })
	if at < 0 {
		at, a.shared[order] = len(a.shared[order]), append(a.shared[order], &Candidate{c, slices.Clone(steps), order, settled, a.constant(c, steps, settled)})
	}
	candidate := a.shared[order][at]
	if a.lifting == Nothing || c.Dispatch == nil || c.Dispatch.OpcodeOnly() {
		return append(variants, &variant{candidate: candidate})
	}
	for _, root := range forms {
		for _, p := range a.expand(c, root) {
			variants = append(variants, &variant{candidate, p.tests})
		}
	}
	return variants
}

// constant returns what a case yields, if a literal is all that is left of it.
func (a *Automaton) constant(c *dsl.Case, steps []dsl.Step, settled bool) *dsl.Value {
	if settled {
		steps = steps[1:]
	}
	if a.lifting < Decided || len(steps) != 1 || c.Part.Definition.Max {
		return nil
	} else if yield, ok := steps[0].(*dsl.Yield); ok {
		return yield.Value.Literal()
	}
	return nil
}

// decide evaluates the guards that the opcode and subtarget settle. It drops the
// forms for which one is false, and adds to steps all but those that are true.
func (a *Automaton) decide(c *dsl.Case, forms []form, steps []dsl.Step) ([]form, []dsl.Step) {
	subject := c.Subject
	for _, step := range c.Steps {
		if p, ok := step.(*dsl.Pattern); ok && p != c.Dispatch && p.Lines[0].Inst == subject {
			subject = dsl.NoSlot // it may be commuted from here on
		}
		if guard, ok := step.(*dsl.Where); ok && guard.Cond.KnownBy(subject) {
			before, faults := len(forms), false
			if forms = slices.DeleteFunc(forms, func(f form) bool { return a.refutes(c, guard, f, &faults) }); len(forms) == 0 {
				break
			} else if len(forms) == before && !faults {
				continue
			}
			subject = dsl.NoSlot // Try still offers the other form, so what depends on the form must stay
		}
		steps = append(steps, step)
	}
	return forms, steps
}

// refutes reports whether a guard is false for a form. One that faults is left for an attempt to report.
func (a *Automaton) refutes(c *dsl.Case, guard *dsl.Where, f form, faults *bool) (refuted bool) {
	*faults = a.context.Catch(func() { refuted = !a.holds(c, guard, f) }) != nil || *faults
	return refuted
}

func (a *Automaton) holds(c *dsl.Case, guard *dsl.Where, f form) bool {
	frame := a.context.Push(len(c.Names))
	if c.Subject != dsl.NoSlot {
		frame.Slots[c.Subject] = dsl.Pointer(dsl.Opcode, f.seen)
	}
	holds := guard.Cond.Eval(frame).True()
	a.context.Pop()
	if a.OnDecided != nil {
		a.OnDecided(c, guard, holds)
	}
	return holds
}

// partial is a variant under construction.
type partial struct {
	tests []Test
	where map[int]Probe // by slot: the first use that binds it
}

// expand follows a case's pattern from a form of its root through every form of its inner lines.
func (a *Automaton) expand(c *dsl.Case, root form) []partial {
	lines := c.Dispatch.Lines
	partials := []partial{a.extend(partial{where: map[int]Probe{}}, lines[0], root, nil)}
	for _, line := range lines[1:] {
		forms := a.innerForms(line)
		if len(forms) == 0 || len(partials)*len(forms) > maxVariants {
			continue
		}
		var next []partial
		for _, p := range partials {
			use, ok := p.where[line.Via]
			if !ok {
				next = append(next, p)
				continue
			}
			probe := a.probe(DefiningOpcode, use)
			for _, f := range forms {
				q := partial{append(slices.Clip(p.tests), Test{Probe: probe, Value: int64(f.written)}), maps.Clone(p.where)}
				next = append(next, a.extend(q, line, f, probe))
			}
		}
		partials = next
	}
	for _, step := range c.Steps {
		if guard, ok := step.(*dsl.Where); ok && guard.Cond.Equals != nil && a.lifting >= Constants {
			for k, p := range partials {
				if use, ok := p.where[guard.Cond.Equals.Slot]; ok {
					partials[k].tests = append(slices.Clip(p.tests), Test{Probe: a.probe(Integer, use), Value: guard.Cond.Equals.Value})
				}
			}
		}
	}
	return partials
}

// innerForms returns all ways to match a line that lists its opcodes, and none for another or for a lanewise one.
func (a *Automaton) innerForms(line *dsl.PatternLine) (forms []form) {
	if line.Opcodes == nil || line.Lanewise {
		return nil
	}
	var written []mir.Sym
	for _, op := range line.Opcodes.Listed() {
		written = append(written, op.Name)
		if known := a.context.Target.Opcode(op.Name); known != nil && known.Partner() != 0 {
			written = append(written, known.Partner())
		}
	}
	slices.Sort(written)
	for _, op := range slices.Compact(written) {
		forms = a.addForms(forms, line, op)
	}
	return forms
}

// extend adds the tests of one line, matched in form f at the instruction that parent leads to.
func (a *Automaton) extend(p partial, line *dsl.PatternLine, f form, parent *Probe) partial {
	for k := range line.Operands {
		o := &line.Operands[k]
		at := line.NumDefs + o.Index
		if o.Field != 0 && f.seen != nil {
			at = f.seen.OperandIndex(o.Field)
		}
		if o.IsDef || at < 0 || o.Field == 0 && line.NumDefs < 0 || o.Field != 0 && (f.seen == nil || at < f.seen.NumDefs) {
			continue
		}
		if f.order != nil && f.seen.Mirror() != nil && at == f.seen.Mirror().Condition {
			continue // the line sees another condition than is written
		}
		if at < len(f.order) {
			at = int(f.order[at])
		}
		use := Probe{Parent: parent, Index: at}
		switch {
		case o.Literal != nil && o.Literal.IsInt():
			p.tests = append(slices.Clip(p.tests), Test{a.probe(Integer, use), o.Literal.Imm, true})
		case o.Literal != nil && o.Literal.Kind == mir.Other:
			p.tests = append(slices.Clip(p.tests), Test{Probe: a.probe(Spelling, use), Value: int64(mir.Intern(o.Literal.Text))})
		case o.Literal != nil && o.Literal.Kind == mir.Register:
			p.tests = append(slices.Clip(p.tests), Test{Probe: a.probe(Register, use), Value: int64(o.Literal.Reg.Name())})
		case o.Binds && o.Sub == 0:
			p.where[o.Slot] = use
		}
	}
	return p
}

// probe returns the one Probe of that kind for an operand.
func (a *Automaton) probe(kind ProbeKind, operand Probe) *Probe {
	operand.Kind = kind
	if a.probes[operand] == nil {
		a.probes[operand] = &operand
	}
	return a.probes[operand]
}
