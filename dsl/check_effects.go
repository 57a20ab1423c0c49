package dsl

import (
	"maps"
	"slices"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// effect checks a step that changes something.
func (c *caseChecker) effect(at At, s *syntax.Step) Step {
	switch {
	case s.Do != nil:
		return c.do(at, s.Do)
	case s.Replace != nil:
		return c.replace(at, s.Replace)
	case s.Insert != nil:
		return c.insert(at, s.Insert, Insert)
	case s.Ensure != nil:
		return c.insert(at, s.Ensure, Ensure)
	case s.Erase != nil:
		return &Erase{at, c.matched, c.expr(s.Erase.Span, Inst)}
	case s.Bundle != nil:
		return &Bundle{at, c.expr(s.Bundle.First.Span, Inst), c.expr(s.Bundle.Last.Span, Inst)}
	case s.Unbundle != nil:
		return &Unbundle{at, c.expr(s.Unbundle.Span, Inst)}
	case s.Set != nil:
		return c.assign(at, s.Set)
	case s.Var != nil:
		step := &Var{At: at, Spec: c.regSpec(&s.Var.Class)}
		if s.Var.Undefined != nil {
			step.Undefined = c.expr(s.Var.Undefined.Span, ListOf(Block))
		}
		step.Slot = c.bind(s.Var.Name, Variable)
		return step
	case s.Define != nil:
		return &Define{at, c.expr(s.Define.Variable.Span, Variable), c.operandExpr(&s.Define.Value, Reg), c.expr(s.Define.Block.Span, Block)}
	case s.New != nil && s.New.Class != nil && s.New.Name.Text != "":
		return c.newReg(s.New)
	case s.Retype != nil && s.Retype.Class != nil:
		return &Retype{at, c.operandExpr(s.Retype, Reg), c.regSpec(s.Retype.Class)}
	}
	c.errorf(at.Pos, "this needs a register and its class or type, as in %%t: CLASS")
	return nil
}

func (c *caseChecker) newReg(o *syntax.Operand) *NewReg {
	spec := c.regSpec(o.Class)
	if spec.NoClass && spec.Type == nil {
		c.errorf(c.at(o.Class.Offset), "a register with no class needs a type, as in _(s32)")
	}
	return &NewReg{At{c.at(o.Start)}, c.bind(o.Name, Reg), spec}
}

func (c *caseChecker) assign(at At, s *syntax.Assign) Step {
	name, args, isCall := syntax.SplitCall(c.file.Text, s.Place.Span)
	if !isCall {
		return &SetOperand{at, c.expr(s.Place.Span, Operand), c.operandValue('?', c.expr(s.Value.Span, Invalid))}
	}
	symbol := c.declared(name, "fact")
	if symbol == nil {
		return nil
	}
	if len(args) != 1 {
		c.errorf(at.Pos, "a fact is about one register")
		return nil
	}
	return &SetFact{at, symbol.Fact, c.expr(args[0], Reg), c.expr(s.Value.Span, symbol.Fact.Type)}
}

func (c *caseChecker) replace(at At, s *syntax.Replace) Step {
	if s.Reg != nil {
		step := &Redirect{At: at, Matched: c.matched, Reg: c.operandExpr(s.Reg, Reg)}
		if s.With != nil {
			step.With = c.operandExpr(s.With, Reg)
		}
		return step
	}
	if c.matched.Root == NoSlot {
		c.errorf(at.Pos, "there is no match above, so no root to replace")
	}
	step := &Build{At: at, Matched: c.matched, Mode: Replace}
	if s.At != nil {
		step.Place = c.expr(s.At.Span, Place)
	}
	return c.build(step, s.Lines)
}

func (c *caseChecker) insert(at At, s *syntax.Insert, mode BuildMode) Step {
	step := &Build{At: at, Matched: c.matched, Mode: mode, After: s.Side == "after"}
	if step.After {
		step.Place = c.expr(s.Place.Span, Inst)
	} else {
		step.Place = c.expr(s.Place.Span, Place)
	}
	c.build(step, s.Lines)
	if mode == Ensure && (len(step.Lines) != 1 || slices.ContainsFunc(step.Lines[0].Defs, func(o BuildOperand) bool { return o.New == nil })) {
		c.errorf(at.Pos, "ensure takes one line, whose results are new registers")
	} else if mode == Ensure && step.Lines[0].Lanewise {
		c.errorf(at.Pos, "ensure takes one instruction, and a lanewise line may make several")
	}
	return step
}

func (c *caseChecker) build(step *Build, lines []syntax.Line) Step {
	for k := range lines {
		line := &lines[k]
		for _, def := range line.Defs {
			slot, bound := c.visible[def.Name.Text]
			if inst, ok := c.defOf[slot]; bound && ok && step.Mode == Replace && inst != step.Root && !slices.Contains(step.Redefines, inst) {
				step.Redefines = append(step.Redefines, inst)
			}
		}
		step.Lines = append(step.Lines, c.buildLine(line))
	}
	if step.Mode == Replace {
		step.Neighbours = slices.Compact(slices.Sorted(maps.Values(c.defOf)))
	}
	return step
}

func (c *caseChecker) buildLine(line *syntax.Line) *BuildLine {
	out := &BuildLine{At: At{c.at(line.Start)}, Opcode: c.buildOpcode(line), Flags: line.Flags, ByName: line.ByName, Carry: NoSlot}
	var known []*targets.Opcode
	if v := out.Opcode.Literal(); v != nil && v.Kind == Opcode {
		known = append(known, Deref[targets.Opcode](*v))
	}
	if line.Exactly {
		c.errorf(out.Pos, "\"exactly\" is for patterns")
	} else if line.Either {
		c.errorf(out.Pos, "\"either\" is for patterns")
	}
	for _, name := range line.FlagsOf {
		out.FlagsOf = append(out.FlagsOf, c.instSlot(name))
	}
	if line.Carry != nil {
		out.Carry = c.instSlot(*line.Carry)
	}
	for k := range line.Uses {
		o := &line.Uses[k]
		for _, operand := range c.buildSources(o, known, line.Lanewise) {
			if o.Field != nil && slices.ContainsFunc(out.Uses, func(other BuildOperand) bool { return other.Field == operand.Field }) {
				c.errorf(c.at(o.Field.Offset), "operand %s is given twice", operand.Field)
			}
			if o.Flags&mir.Implicit != 0 {
				out.Implicit = append(out.Implicit, operand)
			} else {
				out.Uses = append(out.Uses, operand)
			}
		}
	}
	for k := range line.Defs {
		out.Defs = append(out.Defs, c.buildOperand(&line.Defs[k], true))
	}
	if line.Mem != nil {
		out.Mem = c.expr(line.Mem.Span, String)
	} else if text := c.text(line.MemText); text != "" {
		out.Mem = constantExpr(c.at(line.MemText.Start), text, StringValue(text))
	}
	if known != nil && !line.ByName && !slices.ContainsFunc(slices.Concat(out.Defs, out.Uses), func(o BuildOperand) bool { return o.Splice }) {
		c.checkCounts(out.Pos, known[0], len(out.Defs), len(out.Uses), false)
	}
	if out.Lanewise = line.Lanewise; line.Lanewise {
		c.checkLanewise(out.Pos, known)
		if len(out.Defs) != 1 || len(out.Uses) != 1 || out.Defs[0].Splice || out.Uses[0].New != nil || out.ByName {
			c.errorf(out.Pos, "a lanewise line has one result, and either one value or ...(LIST)")
		}
	}
	out.Inst = c.label(line)
	return out
}

// buildSources checks what stands between two commas right of the opcode.
func (c *caseChecker) buildSources(o *syntax.Operand, known []*targets.Opcode, lanewise bool) []BuildOperand {
	if members := c.members(o.Field, known); members != nil {
		return c.buildGroup(o, members)
	} else if lanewise && o.Sigil == '.' && o.Expr != nil {
		return []BuildOperand{c.laneValues(o)}
	}
	operand := c.buildOperand(o, o.Flags&mir.Def != 0)
	if o.Field != nil {
		operand.Field = c.field(*o.Field, known)
	}
	return []BuildOperand{operand}
}

func (c *caseChecker) buildOpcode(line *syntax.Line) *Expr {
	if line.Computed != nil {
		return c.expr(line.Computed.Span, Opcode)
	}
	name := line.Opcodes.Leaf
	pos := c.at(line.Opcodes.Offset())
	_, local := c.visible[name.Text]
	if s := c.lookup(c.file, name.Text); local || s != nil && s.Keyword == "const" || c.file.Target.Opcode(mir.Intern(name.Text)) != nil {
		return c.nameExpr(name, Opcode)
	}
	if c.opcodeSet(c.file, line.Opcodes) != noOpcodes {
		c.errorf(pos, "a new instruction has one opcode; label the matched line i and write (i.opcode), or look it up in a table")
	}
	return constantExpr(pos, name.Text, Value{})
}

func (c *caseChecker) buildOperand(o *syntax.Operand, isDef bool) BuildOperand {
	out := BuildOperand{Text: c.text(o.Span), Flags: o.Flags}
	pos := c.at(o.Start)
	_, bound := c.visible[o.Name.Text]
	switch {
	case o.Sigil == 0:
		out.Literal = c.literal(o)
	case o.Sigil == '_' || o.Sigil == '.' && o.Expr == nil:
		c.errorf(pos, "%s is for patterns; a new instruction needs every operand", out.Text)
	case o.Sigil == '.':
		out.Value, out.Splice = c.expr(o.Expr.Span, ListOf(Operand)), true
	case o.Expr != nil:
		out.Value = c.operandValue(o.Sigil, c.expr(o.Expr.Span, Invalid))
	case c.namesConstant(o):
		out.Value = c.operandValue(o.Sigil, c.nameExpr(o.Name, Invalid))
	case o.Class != nil && !bound:
		out.New = c.newReg(o)
	case o.Sigil == '%' && !bound && isDef && c.lookup(c.file, o.Name.Text) == nil:
		c.errorf(pos, "%%%s is not bound; a new register needs a class or type, as in %%%[1]s:like(%%x)", o.Name.Text)
		c.bind(o.Name, Invalid)
	default:
		out.Value = c.nameExpr(o.Name, sigilTypes[o.Sigil])
	}
	if o.Class != nil && out.New == nil {
		out.Stated = new(c.regSpec(o.Class))
	}
	if o.Sub != nil {
		out.Sub = c.subRegister(*o.Sub)
	}
	return out
}

func buildable(t Type, sigil byte) bool {
	return t.servesAs(sigilTypes[sigil]) || sigil != '%' && t == Float || sigil == '?' && t == Block
}
