package show

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Opcode prints what a rule's author needs to know of an opcode: a pattern
// for it, its operands, its properties and its relatives. Classes are those of cpu.
func (p *Printer) Opcode(cpu *targets.Subtarget, op *targets.Opcode) {
	t := cpu.Target
	p.line(0, p.paint(strong, op.Name.String()), p.paint(plain, " (target "+t.Name+")"))
	p.line(1, Printable(pattern(op)))
	p.line(0)
	var rows strings.Builder
	table := tabwriter.NewWriter(&rows, 0, 0, 2, ' ', 0)
	for k := range op.Operands {
		fmt.Fprintf(table, "%d\t%s\t%s\n", k, operandName(op, k), strings.Join(operandFacts(cpu, op, k), ", "))
	}
	_ = table.Flush() // a Builder takes all
	for row := range strings.Lines(rows.String()) {
		p.line(1, Printable(strings.TrimSpace(row)))
	}
	if len(op.Operands) > 0 {
		p.line(0)
	}
	var properties, relatives []string
	for k, name := range t.PropertyNames() {
		if op.Is(targets.Property(k)) {
			properties = append(properties, name)
		}
	}
	for k, name := range t.RelationNames() {
		if related := op.Related(k); related != nil {
			relatives = append(relatives, name+"="+related.Name.String())
		}
	}
	p.fact("implicit-def", registerNames(cpu, op.ImplicitDefs))
	p.fact("implicit", registerNames(cpu, op.ImplicitUses))
	p.fact("properties", properties)
	if form, _ := cpu.Commuted(op); form != nil {
		p.fact("commutes to", []string{form.Name.String()})
	} else if op.Mirror() != nil {
		p.fact("commutes to", []string{op.Name.String(), "in a line that says either"})
	}
	for _, group := range t.OperandGroupNames() {
		if op.HasOperand(mir.Intern(group)) {
			p.fact(group, t.OperandGroup(group))
		}
	}
	p.fact("related", relatives)
	if needs := op.Needs(); needs != nil {
		p.fact("needs", []string{strings.Join(needs, ", or ")})
	} else {
		p.fact("CPUs", cpusWith(t, op))
	}
}

func (p *Printer) fact(name string, words []string) {
	if len(words) > 0 {
		p.line(1, p.paint(heading, fmt.Sprintf("%-13s", name)), Printable(strings.Join(words, " ")))
	}
}

func operandName(op *targets.Opcode, k int) string {
	if name := op.Operands[k].Name; name != 0 {
		return name.String()
	}
	return fmt.Sprint("op", k)
}

// pattern writes a line that matches op.
func pattern(op *targets.Opcode) string {
	var operands []string
	for k, o := range op.Operands {
		sigil := "?"
		if o.Kind == targets.RegisterOperand || o.TypeIndex >= 0 || k < op.NumDefs {
			sigil = "%"
		} else if o.Kind == targets.ImmediateOperand {
			sigil = "#"
		}
		operands = append(operands, sigil+operandName(op, k))
	}
	if op.Is(targets.IsVariadic) {
		operands = append(operands, "...")
	}
	line := strings.TrimSpace(op.Name.String() + " " + strings.Join(operands[op.NumDefs:], ", "))
	if op.NumDefs > 0 {
		return strings.Join(operands[:op.NumDefs], ", ") + " = " + line
	}
	return line
}

func operandFacts(cpu *targets.Subtarget, op *targets.Opcode, k int) (facts []string) {
	o := op.Operands[k]
	add := func(holds bool, fact string) {
		if holds {
			facts = append(facts, fact)
		}
	}
	add(k < op.NumDefs, "result")
	add(k >= op.NumDefs, o.Kind.String())
	if class := cpu.OperandClass(op, k); class != nil {
		add(true, "class "+class.Name.String())
	}
	add(o.TypeIndex >= 0, fmt.Sprint("type ", o.TypeIndex))
	add(o.Bits > 0, fmt.Sprint(o.Bits, " bits"))
	values := cpu.DescribeImmediates(op, k)
	add(values != "", values)
	add(o.IsFloat, "float")
	add(o.TiedTo >= 0, "tied to "+operandName(op, max(o.TiedTo, 0)))
	add(o.EarlyClobber, "early-clobber")
	add(o.Default != nil, fmt.Sprint("default ", *cmp.Or(o.Default, new(int64))))
	return facts
}

func registerNames(cpu *targets.Subtarget, registers []mir.Reg) (names []string) {
	for _, r := range registers {
		names = append(names, "$"+cpu.Target.Register(cpu.ImplicitRegister(r)).Name.String())
	}
	return names
}

// cpusWith lists the CPUs that have op, or those that lack it if they are fewer. It is nil if all have it.
func cpusWith(t *targets.Target, op *targets.Opcode) []string {
	var have, lack []string
	for _, name := range t.CPUNames() {
		if cpu, err := t.Subtarget(name, ""); err == nil && cpu.Available(op) {
			have = append(have, name)
		} else {
			lack = append(lack, name)
		}
	}
	switch {
	case len(lack) == 0:
		return nil
	case len(have) == 0:
		return []string{"none without -mattr"}
	case len(lack) < len(have):
		return slices.Insert(lack, 0, "all but")
	}
	return have
}
