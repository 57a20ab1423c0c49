package engine

import (
	"fmt"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Run applies a phase to the current function. One that was named must suit
// the function's state; any other is skipped if it does not. The function is
// parsed only if a rule may match in it. An error is a *Diagnostic or a *mir.Error.
func (m *Machine) Run(phase *dsl.Phase, named bool) error {
	m.runner.Rule = nil
	m.runner.ForgetFacts()
	m.runner.searches.Forget()
	return m.guarded(func() error {
		suits, err := m.suits(phase, named)
		if err != nil || !suits {
			return err
		}
		for _, stage := range phase.Stages {
			if err := m.runStage(stage); err != nil {
				return err
			}
		}
		return nil
	})
}

func (m *Machine) suits(phase *dsl.Phase, named bool) (bool, error) {
	if !named && phase.Never {
		return false, nil
	}
	meets, err := m.meets(phase.Requires)
	if err == nil && meets && !named {
		meets, err = m.meets(phase.Auto)
	}
	if err == nil && !meets && named {
		err = &Diagnostic{m.Fn.Line, fmt.Sprintf("phase %s requires a function that is %v, and %s is not", phase.Name, phase.Requires, m.Fn.Name)}
	}
	if err != nil || !meets {
		return false, err
	}
	return !slices.ContainsFunc(phase.When, func(when *dsl.Closed) bool { return !m.Eval(when).True() }), nil
}

// Skips says why Run would skip a phase, or returns "".
func (m *Machine) Skips(phase *dsl.Phase, named bool) (why string, _ error) {
	err := m.guarded(func() error {
		suits, err := m.suits(phase, named)
		if err != nil || suits {
			return err
		}
		required, _ := m.meets(phase.Requires)
		auto, _ := m.meets(phase.Auto)
		switch {
		case !required:
			why = fmt.Sprintf("it requires a function that is %v", phase.Requires)
		case !named && phase.Never:
			why = "it runs only when -run-pass names it"
		case !named && !auto:
			why = fmt.Sprintf("unless -run-pass names it, it runs only on a function that is %v", phase.Auto)
		default:
			why = m.Excludes(phase.When...)
		}
		return nil
	})
	return why, err
}

// Excludes words the first of these conditions that is false, or returns "". It skips nil.
func (m *Machine) Excludes(conditions ...*dsl.Closed) string {
	for _, when := range conditions {
		if when != nil && !m.Eval(when).True() {
			defer m.Pop()
			return m.runner.testimony(m.Push(when.Slots), when.Expr).falseBecause()
		}
	}
	return ""
}

var stateKeys = []struct {
	state dsl.State
	key   string
	body  func(*mir.Function) bool // tells the state if the header does not
}{
	{dsl.Legalized, "legalized", nil},
	{dsl.Selected, "selected", nil},
	{dsl.NoVRegs, "noVRegs", (*mir.Function).NoVRegs},
	{dsl.SSA, "isSSA", (*mir.Function).IsSSA},
}

// meets tests the function's state, and parses it only for what the header leaves open.
func (m *Machine) meets(c dsl.Condition) (bool, error) {
	for _, s := range stateKeys {
		if (c.Has|c.Lacks)&s.state == 0 {
			continue
		}
		value, present := m.Fn.Property(s.key)
		if !present && s.body != nil {
			if err := m.Parse(); err != nil {
				return false, err
			}
			value = s.body(m.Fn)
		}
		if value != (c.Has&s.state != 0) {
			return false, nil
		}
	}
	return true, nil
}

func (m *Machine) unknown(op mir.Sym) bool {
	return m.Target != targets.Generic() && m.Target.Opcode(op) == nil && m.Target == targets.Lookup(m.Target.Name)
}

// Parse reads the current function whole, and holds it to the target's opcodes.
func (m *Machine) Parse() error {
	if m.parsed {
		return nil
	}
	if err := m.Code.Parse(); err != nil {
		return err
	}
	for i := range m.Fn.Instrs() {
		if message := m.malformed(i); message != "" {
			return &Diagnostic{i.Line, message}
		}
	}
	if m.parsed = true; m.config.ExplainLine != 0 {
		m.runner.findExplained()
	}
	return nil
}

// malformed says what is wrong with an instruction that a rule might misread.
func (m *Machine) malformed(i *mir.Instr) string {
	op := m.Target.Opcode(i.Op)
	if op == nil {
		if m.unknown(i.Op) {
			return spell.Unknown("opcode", i.Op.String(), m.Target.OpcodeNames("")) + " (the target is " + m.Target.Name + ")"
		}
		return ""
	}
	count, want := int(i.NumExplicit), len(op.Operands)
	if count == want || op.Is(targets.IsVariadic) || op.Is(targets.IsCall) {
		return ""
	}
	if count > want && !slices.ContainsFunc(i.Ops[want:count], func(o mir.Operand) bool { return o.Kind == mir.Register || o.IsInt() }) {
		return ""
	}
	return fmt.Sprintf("%s has %d explicit operands, results included, but this instruction has %d", i.Op, want, count)
}
