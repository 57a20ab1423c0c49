package execute

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
)

// Counterexample is an input on which two versions differ.
type Counterexample struct {
	Inputs        []string // each "name = value"
	What          string   // the register, operand or memory that differs
	Lane          int      // -1 if the lanes share the value, or there is only one
	Before, After string
}

// String gives a line for each input, and one for the difference.
func (c *Counterexample) String() string {
	var text strings.Builder
	for _, input := range c.Inputs {
		fmt.Fprintf(&text, "input %s\n", input)
	}
	if text.WriteString(c.What); c.Lane >= 0 {
		fmt.Fprintf(&text, " in lane %d", c.Lane)
	}
	fmt.Fprintf(&text, ": %s before, %s after", c.Before, c.After)
	return text.String()
}

// maxLoadsShown limits the words of memory in a counterexample.
const maxLoadsShown = 8

func (c *comparison) explain(t *trial, d *difference) *Counterexample {
	e := &Counterexample{What: d.what, Lane: d.lane, Before: d.before, After: d.after}
	m := c.machines[0]
	m.reset(t)
	if c.Lanes > 1 {
		e.Inputs = append(e.Inputs, fmt.Sprintf("$%s = %#x", c.Semantics.Wave.Mask.Name(), t.active))
	} else {
		e.Lane = -1
	}
	for k, in := range c.Inputs {
		if p := &m.Inputs[k].Place; in.IsExposed && !slices.Contains(c.Semantics.Target.Ambient(), in.Reg) {
			e.Inputs = append(e.Inputs, fmt.Sprintf("$%s = %s", in.Reg.Name(), formatLanes(m.snapshot(p, m.get))))
		}
	}
	if st := m.Start(); st != nil {
		m.step(st)
		for _, r := range st.Results {
			e.Inputs = append(e.Inputs, fmt.Sprintf("$%s = %s", c.Semantics.Registers[r.Slot].Name(), formatLanes(m.snapshot(&st.Places[r.Slot], m.get))))
		}
	}
	var loads []string
	m.onLoad = func(a address, v value, perLane bool) {
		line := fmt.Sprintf("memory at %#x = %s", a.word, format(v, 8*wordBytes, false))
		if (a.lane == d.lane || d.lane < 0 || !perLane) && len(loads) < maxLoadsShown && !slices.Contains(loads, line) {
			loads = append(loads, line)
		}
	}
	m.execute(t, math.MaxInt, c.maxSteps)
	e.Inputs = append(e.Inputs, loads...)
	return e
}

// format writes a value, and with showUndefined the bits of it that do not count.
func format(v value, bits int, showUndefined bool) string {
	v = v.And(formula.Mask(bits))
	switch {
	case v.Poison == formula.Mask(bits):
		return "poison"
	case v.Poison != 0:
		return fmt.Sprintf("%#x (bits %#x poison)", v.Bits&^v.Poison, v.Poison)
	case v.Undefined == formula.Mask(bits) && showUndefined:
		return "undefined"
	case v.Undefined != 0 && showUndefined:
		return fmt.Sprintf("%#x (bits %#x undefined)", v.Bits&^v.Undefined, v.Undefined)
	case v.Undefined != 0:
		return fmt.Sprintf("%#x (from undefined bits)", v.Bits)
	}
	return fmt.Sprintf("%#x", v.Bits)
}

// formatLanes writes a register's parts from the low end, each as briefly as its lanes allow.
func formatLanes(s snapshot) string {
	var parts []string
	for part, lanes := range s.parts {
		same, counts := true, true
		texts := make([]string, len(lanes))
		for lane, v := range lanes {
			same, counts = same && v == lanes[0], counts && v.Bits == lanes[0].Bits+uint64(lane)
			texts[lane] = format(v, s.bits-64*part, false)
		}
		switch {
		case same:
			parts = append(parts, texts[0])
		case counts:
			parts = append(parts, texts[0]+" + lane")
		default:
			parts = append(parts, "["+strings.Join(texts, " ")+"]")
		}
	}
	return strings.Join(parts, ", ")
}
