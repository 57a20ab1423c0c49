package execute

import (
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/targets/mir"
)

// judge decides whether a difference refutes the rewrite. It does not if it may
// come from facts about an opcode that has no semantics, or about an address.
func (c *comparison) judge(t *trial, d *difference) Result {
	if op := c.unknownOpcode(d); op != 0 {
		return Result{Reason: fmt.Sprintf("%s has no semantics", op)}
	}
	if symbol := c.newSymbol(); symbol != "" {
		return Result{Reason: fmt.Sprintf("the value of %s is unknown", symbol)}
	}
	if name := c.retyped(); name != "" {
		return Result{Reason: fmt.Sprintf("%%%s gets a type of another size", name)}
	}
	return Result{Verdict: Refuted, Counterexample: c.explain(t, d)}
}

func (c *comparison) unknownOpcode(d *difference) mir.Sym {
	var accessChanged bool
	var opaqueLoad mir.Sym
	effects := map[string]int{}
	for v, m := range c.machines {
		for _, b := range m.Blocks {
			for _, st := range b.Steps {
				changed := c.Changed[st.Instr]
				if st.Opaque && c.Near[st.Instr] {
					return st.Instr.Op
				}
				if st.Effect && changed {
					effects[outline(m.Function, st.Instr)] += 1 - 2*v
				}
				if accessChanged = accessChanged || st.Access != nil && changed; st.ReadsMemory {
					opaqueLoad = st.Instr.Op
				}
			}
		}
	}
	for _, m := range c.machines {
		for i := range m.Function.Instrs() {
			if c.Changed[i] && effects[outline(m.Function, i)] != 0 {
				return i.Op
			}
		}
	}
	if accessChanged && opaqueLoad != 0 {
		return opaqueLoad
	}
	return d.unknown
}

// outline writes an instruction without its registers. An effect that keeps its
// outline has only been given other registers, whose values must be the same.
func outline(f *mir.Function, i *mir.Instr) string {
	text := i.Op.String()
	for k := range i.Ops {
		if text += ","; i.Ops[k].Kind != mir.Register {
			text += f.OperandString(&i.Ops[k])
		}
	}
	return text
}

// newSymbol finds a global or a frame object that only the rewritten function spells that way.
func (c *comparison) newSymbol() string {
	known := map[string]bool{}
	for _, m := range c.machines {
		for i := range m.Function.Instrs() {
			for _, o := range i.Ops {
				if o.Kind != mir.Other || !strings.ContainsAny(o.Text, "@%&") || known[o.Text] || i.Debug {
					continue
				} else if !m.isOriginal {
					return o.Text
				}
				known[o.Text] = true
			}
		}
	}
	return ""
}

// retyped finds a generic register whose size changes. A pass that deduces types
// does that to placeholders, whose size meant nothing.
func (c *comparison) retyped() string {
	sizes := map[string]int{}
	for _, m := range c.machines {
		for _, v := range m.Function.VRegs {
			if v.Type == 0 || v.NumDefs == 0 {
				continue
			} else if bits := c.ShapeOf(&v).Bits; m.isOriginal {
				sizes[v.Name] = bits
			} else if old, ok := sizes[v.Name]; ok && old != bits {
				return v.Name
			}
		}
	}
	return ""
}
