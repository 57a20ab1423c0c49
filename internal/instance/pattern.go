package instance

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// patternBuilder makes instructions that the lines of a rule's patterns match.
type patternBuilder struct {
	*builder
	definer map[int]*dsl.PatternLine // by the slot of a register
	shapes  map[int]shape            // as the patterns demand them
	values  map[int]mir.Operand
	built   map[*dsl.PatternLine]*mir.Instr
}

// FromPattern makes a function from the rule's patterns, with its results
// visible. With narrow, generic values get a few bits only.
func (m *Maker) FromPattern(cpu *targets.Subtarget, narrow bool) (text string, ok bool) {
	state := m.rule.Part.Stage.Phase.Requires.Has
	header := ""
	if state&dsl.Legalized != 0 {
		header += "legalized: true\n"
	}
	if state&dsl.Selected != 0 {
		header += "selected: true\n"
	}
	f, err := Parse(Document(header, "bb.0:"), m.set.Target)
	if err != nil {
		return "", false
	}
	p := &patternBuilder{
		builder: m.newBuilder(cpu, f, narrow), definer: map[int]*dsl.PatternLine{}, shapes: map[int]shape{},
		values: map[int]mir.Operand{}, built: map[*dsl.PatternLine]*mir.Instr{},
	}
	p.allocated = state&dsl.NoVRegs != 0
	roots, visitsUsers := p.collect()
	for _, root := range roots {
		p.build(root, shape{})
	}
	for _, root := range roots {
		if i := p.built[root]; p.failed {
			break
		} else if visitsUsers && root == m.rule.Dispatch.Lines[0] && i.NumDefs > 0 {
			for range pick(m, []int{1, 1, 1, 2}) {
				p.user(i.Ops[0])
			}
		} else {
			p.observe(i)
		}
	}
	text, ok = p.text()
	return text, ok && len(roots) > 0
}

// collect notes the lines of the rule's patterns. It returns in order those whose results no line reads.
func (p *patternBuilder) collect() (roots []*dsl.PatternLine, visitsUsers bool) {
	if p.rule.Dispatch == nil {
		return nil, false
	}
	roots = append(roots, p.rule.Dispatch.Lines[0])
	for _, step := range p.rule.Steps {
		var pattern *dsl.Pattern
		switch s := step.(type) {
		case *dsl.Pattern:
			pattern = s
		case *dsl.Each:
			visitsUsers = visitsUsers || s.Users
		case *dsl.Find:
			if pattern = s.Pattern; s.Forward {
				roots = append(roots, pattern.Lines[0])
			} else {
				roots = slices.Insert(roots, 0, pattern.Lines[0])
			}
		}
		if pattern == nil {
			continue
		}
		for _, line := range pattern.Lines {
			for _, o := range line.Operands {
				if o.IsDef && o.Slot != dsl.NoSlot && p.definer[o.Slot] == nil {
					p.definer[o.Slot] = line
				}
				if s := p.demanded(o); s != (shape{}) {
					p.shapes[o.Slot] = s
				}
			}
		}
	}
	delete(p.shapes, dsl.NoSlot)
	return roots, visitsUsers
}

var plainType = regexp.MustCompile(`^(s[0-9]+|p[0-9]+|<[0-9]+ x [sp][0-9]+>)$`)

// demanded gives the class or type that an operand spells out.
func (p *patternBuilder) demanded(o dsl.PatternOperand) (s shape) {
	if o.Class != nil {
		s.class = p.set.Target.Class(mir.Intern(o.Class.Text))
	}
	if o.Type != nil && plainType.MatchString(o.Type.Text) {
		s.llt = mir.Intern(o.Type.Text)
	}
	return s
}

func (p *patternBuilder) opcodeFor(line *dsl.PatternLine) *targets.Opcode {
	members, ok := p.members[line]
	if !ok {
		if members = p.Catalogue.opcodes; line.Opcodes != nil && line.Opcodes.Listed() != nil {
			members = line.Opcodes.Listed()
		}
		members = slices.DeleteFunc(slices.Clone(members), func(op *targets.Opcode) bool { return !fits(line, op) })
		p.members[line] = members
	}
	for try := range 20 {
		op := pick(p.Maker, members)
		if spoken := pick(p.Maker, p.focus.opcodes); try == 0 && spoken != nil && len(members) > 20 && slices.Contains(members, spoken) {
			op = spoken
		}
		if op != nil && p.cpu.Available(op) {
			return op
		}
	}
	return nil
}

// fits reports whether a line can match an opcode that a block of its own can hold.
func fits(line *dsl.PatternLine, op *targets.Opcode) bool {
	uses := len(op.Operands) - op.NumDefs
	return (line.Opcodes == nil || line.Opcodes.Has(op.Name)) &&
		!op.Is(targets.IsVariadic) && !op.Is(targets.IsTerminator) && !op.Is(targets.IsPHI) &&
		(line.NumDefs < 0 || line.NumDefs == op.NumDefs) && (uses == line.NumUses || line.Open && uses > line.NumUses) &&
		!slices.ContainsFunc(line.Operands, func(o dsl.PatternOperand) bool { return o.Field != 0 && op.OperandIndex(o.Field) < 0 })
}

// build inserts a line's instruction, after those that it reads. wanted is what its reader makes of its result.
func (p *patternBuilder) build(line *dsl.PatternLine, wanted shape) {
	if _, started := p.built[line]; started {
		return
	}
	p.built[line] = nil
	op := p.opcodeFor(line)
	if op == nil {
		p.failed = true
		return
	}
	types, stated := typing{}, map[int]dsl.PatternOperand{}
	if wanted.llt != 0 {
		types[operandInfo(op, 0).TypeIndex] = wanted.llt
	}
	for _, o := range line.Operands {
		k := o.Index
		if o.Field != 0 {
			k = op.OperandIndex(o.Field)
		} else if !o.IsDef {
			k += op.NumDefs
		}
		stated[k] = o
		if llt := cmp.Or(p.shapeOf(p.values[o.Slot]).llt, p.shapes[o.Slot].llt); llt != 0 {
			types[operandInfo(op, k).TypeIndex] = llt
		}
	}
	if op.Is(targets.IsCopy) && p.rule.Pos.File.Target == targets.Generic() && types[-1] == 0 {
		types[-1] = p.scalar()
	}
	operands := make([]mir.Operand, len(op.Operands))
	for k := range operands {
		o, isStated := stated[k]
		if !isStated {
			o = dsl.PatternOperand{Kind: dsl.Operand, Slot: dsl.NoSlot, IsDef: k < op.NumDefs}
		}
		if k > 0 {
			wanted = shape{}
		}
		operands[k] = p.operandFor(o, op, k, types, operands[0], wanted)
		if o.Slot != dsl.NoSlot {
			p.values[o.Slot] = operands[k]
		}
		operands[k].Sub = cmp.Or(o.Sub, operands[k].Sub)
	}
	p.built[line] = p.insert(op.Name, line.Flags, op.NumDefs, operands...)
}

func (p *patternBuilder) operandFor(o dsl.PatternOperand, op *targets.Opcode, k int, types typing, result mir.Operand, wanted shape) mir.Operand {
	if demanded, ok := p.shapes[o.Slot]; ok {
		wanted = demanded
	}
	known, isKnown := p.values[o.Slot]
	if o.Literal != nil {
		known, isKnown = *o.Literal, true
	}
	switch {
	case isKnown && known.IsInt() && op.Name == opConstant:
		return typedInt(known.Imm, mir.TypeOf(types[0]).Bits)
	case isKnown && known.Kind == mir.TypedInt:
		return mir.Operand{Kind: mir.Immediate, Imm: known.Imm}
	case isKnown:
		return known
	case o.IsDef:
		return p.register(p.shapeFor(op, k, types, wanted))
	case p.definer[o.Slot] != nil:
		if op.Is(targets.IsCopy) && wanted == (shape{}) {
			wanted = p.shapeOf(result)
		} else if operandInfo(op, k).TypeIndex >= 0 {
			wanted = p.shapeFor(op, k, types, wanted)
		} else if wanted.class == nil {
			wanted.class = p.operandClass(op, k)
		}
		p.build(p.definer[o.Slot], wanted)
		return p.values[o.Slot]
	case o.Kind == dsl.Int || o.Value != nil && o.Value.Type == dsl.Int:
		return p.immediate(op, k, p.shapeOf(result))
	case o.Sub != 0:
		return p.source(shape{class: p.within()})
	case o.Kind == dsl.Reg && (wanted != shape{} || !op.Is(targets.IsCopy)):
		return p.source(p.shapeFor(op, k, types, wanted))
	}
	return p.operand(op, k, types, result)
}
