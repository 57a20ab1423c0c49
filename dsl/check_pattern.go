package dsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// MaxPatternLines bounds the lines of one match step.
const MaxPatternLines = 32

func (c *caseChecker) pattern(at At, lines []syntax.Line) Step {
	if len(lines) > MaxPatternLines {
		c.errorf(at.Pos, "a pattern has at most %d lines", MaxPatternLines)
	}
	p := &Pattern{At: at}
	for k := len(lines) - 1; k >= 0; k-- {
		line, isRoot := &lines[k], k == len(lines)-1
		inst, via := NoSlot, NoSlot
		if line.Label != nil && isRoot {
			if _, bound := c.visible[line.Label.Text]; bound {
				inst = c.instSlot(*line.Label)
			}
		}
		if inst == NoSlot {
			if !isRoot || c.def.Keyword != "rule" || c.matched.Root != NoSlot {
				via = c.anchor(line, isRoot)
			}
			inst = c.label(line)
		}
		p.Lines = append(p.Lines, c.patternLine(line, inst, via))
		if isRoot && c.matched.Root == NoSlot {
			c.matched.Root = inst
		} else if via != NoSlot {
			c.matched.Inner = append(slices.Clip(c.matched.Inner), inst)
		}
		if checked := p.Lines[len(p.Lines)-1]; checked.Lanewise {
			c.matched.Inner = append(slices.Clip(c.matched.Inner), checked.Lane)
		}
	}
	return p
}

// label returns the slot of a line's instruction.
func (c *caseChecker) label(line *syntax.Line) int {
	if line.Label == nil {
		return c.temp(Inst)
	}
	return c.bind(*line.Label, Inst)
}

// instSlot returns the slot of a name that must be an instruction.
func (c *caseChecker) instSlot(name syntax.Name) int {
	c.nameExpr(name, Inst)
	slot, ok := c.visible[name.Text]
	if !ok {
		return c.temp(Inst)
	}
	return slot
}

// anchor returns the slot of the bound register that a line defines.
func (c *caseChecker) anchor(line *syntax.Line, isRoot bool) int {
	for _, def := range line.Defs {
		if slot, bound := c.visible[def.Name.Text]; bound && (def.Sigil == '%' || def.Sigil == '?') {
			return slot
		}
	}
	if isRoot {
		c.errorf(c.at(line.Start), "this match has nothing to start from: give it the label of a bound instruction, or a bound register as its result")
	} else {
		c.errorf(c.at(line.Start), "no later line reads a result of this one; use find for an instruction that no register joins")
	}
	return NoSlot
}

func (c *caseChecker) patternLine(line *syntax.Line, inst, via int) *PatternLine {
	out := &PatternLine{At: At{c.at(line.Start)}, Text: c.text(line.Span), Inst: inst, Via: via, Flags: line.Flags}
	if line.Computed != nil || line.Carry != nil || line.FlagsOf != nil || line.Mem != nil || line.MemText.End > 0 {
		c.errorf(out.Pos, "a computed opcode, \"..\", flags(...) and \"::\" are for building; in a pattern, label the line and use where")
	} else if line.Opcodes.Leaf.Text != "_" {
		out.Opcodes = c.opcodeSet(c.file, line.Opcodes)
	}
	var listed []*targets.Opcode
	if out.Opcodes != nil {
		listed = out.Opcodes.listed
	}
	bare := len(line.Defs)+len(line.Uses) == 0 && (line.Label != nil || listed == nil)
	defs, openDefs := withoutEllipsis(line.Defs)
	uses, openUses := withoutEllipsis(line.Uses)
	out.NumDefs, out.NumUses, out.Open = len(defs), len(uses), openUses || bare || line.ByName
	if openDefs || len(defs) == 0 && out.Open {
		out.NumDefs = -1
	}
	if line.ByName {
		out.NumUses = 0
	}
	for k := range defs {
		c.patternOperand(out, &defs[k], PatternOperand{IsDef: true, Index: k})
	}
	for k := range uses {
		if members := c.members(uses[k].Field, listed); members != nil {
			c.patternGroup(out, &uses[k], members)
			continue
		}
		operand := PatternOperand{Index: k}
		if uses[k].Field != nil {
			operand.Field = c.field(*uses[k].Field, listed)
		}
		c.patternOperand(out, &uses[k], operand)
	}
	out.Commutes = !line.Exactly && slices.ContainsFunc(out.Operands, func(o PatternOperand) bool { return !o.IsDef })
	for _, op := range listed {
		c.checkCounts(out.Pos, op, out.NumDefs, out.NumUses, out.Open)
	}
	if out.Either = line.Either; line.Either && line.Exactly {
		c.errorf(out.Pos, "\"either\" and \"exactly\" rule each other out")
	}
	if line.Lanewise {
		c.checkLanewise(out.Pos, listed)
		if out.Lanewise, out.Lane = true, c.temp(Inst); via == NoSlot {
			c.errorf(out.Pos, "a lanewise line matches the definition of a register that another line reads")
		}
	}
	return out
}

func withoutEllipsis(operands []syntax.Operand) ([]syntax.Operand, bool) {
	if n := len(operands); n > 0 && operands[n-1].Sigil == '.' && operands[n-1].Expr == nil {
		return operands[:n-1], true
	}
	return operands, false
}

// field resolves the name of an operand, which each of the opcodes must have.
func (c *caseChecker) field(name syntax.Name, opcodes []*targets.Opcode) mir.Sym {
	field := mir.Intern(name.Text)
	for _, op := range opcodes {
		if op.OperandIndex(field) < 0 {
			c.errorf(c.at(name.Offset), "%s", spell.Unknown("operand of "+op.Name.String(), name.Text, slices.Values(operandNames(op.Operands))))
			return field
		}
	}
	c.checkNamed(c.at(name.Offset), "operand", name.Text)
	return field
}

func operandNames(operands []targets.OperandInfo) (names []string) {
	for _, o := range operands {
		if o.Name != 0 {
			names = append(names, o.Name.String())
		}
	}
	return names
}

// checkCounts holds a line to its opcode's numbers of operands. defs is negative
// for any number, and with open there may be more uses.
func (c *caseChecker) checkCounts(pos Pos, op *targets.Opcode, defs, uses int, open bool) {
	wantUses := len(op.Operands) - op.NumDefs
	if op.Is(targets.IsVariadic) || op.Is(targets.IsCall) {
		if defs >= 0 && defs < op.NumDefs {
			c.errorf(pos, "%s has at least %s, but this line has %d", op.Name, plural(op.NumDefs, "result"), defs)
		}
		return
	}
	if defs >= 0 && defs != op.NumDefs {
		c.errorf(pos, "%s has %s, but this line has %d", op.Name, plural(op.NumDefs, "result"), defs)
	} else if uses > wantUses || uses < wantUses && !open {
		hint := ""
		if names := operandNames(op.Operands[op.NumDefs:]); names != nil {
			hint = " (" + strings.Join(names, ", ") + ")"
		}
		c.errorf(pos, "%s takes %s%s, but this line has %d", op.Name, plural(wantUses, "operand"), hint, uses)
	}
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

var sigilTypes = map[byte]Type{'%': Reg, '#': Int, '?': Operand}

func (c *caseChecker) patternOperand(line *PatternLine, o *syntax.Operand, out PatternOperand) {
	out.Text, out.Kind, out.Slot = c.text(o.Span), Operand, NoSlot
	pos := c.at(o.Start)
	if o.Flags != 0 {
		c.errorf(pos, "a pattern has no implicit operands and no operand flags; label the line and use where")
	}
	switch {
	case o.Sigil == '_':
		return
	case o.Sigil == '.':
		c.errorf(pos, "in a pattern, \"...\" stands alone at the end; use find NAME in i.operands to try each operand")
	case o.Sigil == 0:
		out.Literal = c.literal(o)
	case o.Expr != nil:
		out.Value = c.operandValue(o.Sigil, c.expr(o.Expr.Span, Invalid))
	case c.namesConstant(o):
		out.Value = c.operandValue(o.Sigil, c.nameExpr(o.Name, Invalid))
	default:
		out.Kind = sigilTypes[o.Sigil]
		c.bindOperand(line, o, &out)
	}
	if o.Sub != nil {
		out.Sub = c.subRegister(*o.Sub)
	}
	if o.Class != nil {
		spec := c.regSpec(o.Class)
		if out.Kind, out.Class, out.Type = Reg, spec.Class, spec.Type; spec.Like != nil {
			c.errorf(c.at(o.Class.Offset), "like(...) is for new registers; in a pattern, compare .class and .type in a where")
		}
	}
	line.Operands = append(line.Operands, out)
}

// namesConstant reports whether o is "#NAME" or "?NAME" of a constant or option, which it then stands for.
func (c *caseChecker) namesConstant(o *syntax.Operand) bool {
	_, bound := c.visible[o.Name.Text]
	s := c.lookup(c.file, o.Name.Text)
	return !bound && o.Sigil != '%' && s != nil && (s.Keyword == "const" || s.Keyword == "option")
}

// operandValue holds e to the types that a sigil stands for.
func (c *caseChecker) operandValue(sigil byte, e *Expr) *Expr {
	if !buildable(e.Type, sigil) {
		c.errorf(e.Pos, "this must be %v, but it is %v", sigilTypes[sigil], e.Type)
	}
	return e
}

func (c *caseChecker) bindOperand(line *PatternLine, o *syntax.Operand, out *PatternOperand) {
	slot, bound := c.slotOf(o.Name)
	if !bound {
		slot, out.Binds = c.bind(o.Name, out.Kind), true
	} else if t := c.names[slot].Type; !t.servesAs(out.Kind) {
		c.errorf(c.at(o.Start), "%s is already bound, as %v", o.Name.Text, t)
	}
	if out.Slot = slot; out.IsDef {
		c.defOf[slot] = line.Inst
		return
	}
	if first, ok := c.lineOf[slot]; !ok {
		c.lineOf[slot] = line.Inst
	} else if first != line.Inst {
		c.matched.Echoes = append(slices.Clip(c.matched.Echoes), Echo{slot, first, line.Inst})
	}
}

func (c *caseChecker) subRegister(name syntax.Name) mir.Sym {
	c.checkNamed(c.at(name.Offset), "sub-register", name.Text)
	return mir.Intern(name.Text)
}

func (c *caseChecker) regSpec(class *syntax.Class) (spec RegSpec) {
	switch {
	case class.Like != nil:
		spec.Like = c.operandExpr(class.Like, Reg)
	case class.Expr != nil:
		spec.Class = c.expr(class.Expr.Span, Class)
	case class.Name == nil:
	case class.Name.Text == "_":
		spec.NoClass = true
	default:
		name := *class.Name
		if _, local := c.visible[name.Text]; local || c.lookup(c.file, name.Text) != nil || c.file.Target.Class(mir.Intern(name.Text)) != nil {
			spec.Class = c.nameExpr(name, Class)
		} else {
			c.errorf(c.at(name.Offset), "%s", spell.Unknown("register class", name.Text, slices.Values(c.file.Target.ClassNames())))
		}
	}
	if class.TypeExpr != nil {
		spec.Type = c.expr(class.TypeExpr.Span, LLT)
	} else if text := c.text(class.Type); text != "" {
		llt := mir.TypeOf(mir.Intern(text)).Sym()
		if llt == 0 {
			c.errorf(c.at(class.Type.Start), "%q is no low-level type, such as s32, p1 or <4 x s16>", text)
		}
		spec.Type = constantExpr(c.at(class.Type.Start), text, TypeValue(llt))
	}
	return spec
}

// operandExpr checks an operand that stands outside a line, as an expression.
func (c *caseChecker) operandExpr(o *syntax.Operand, want Type) *Expr {
	var e *Expr
	switch {
	case o.Expr != nil:
		e = c.expr(o.Expr.Span, want)
	case o.Name.Text != "":
		e = c.nameExpr(o.Name, want)
	default:
		e = c.expr(o.Span, want)
	}
	if o.Sub != nil {
		whole, sub := e.Eval, c.subRegister(*o.Sub)
		e.Eval = func(f *Frame) Value { return f.SubRegister(whole(f), sub) }
	}
	return e
}
