package dsl

import (
	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// A target may give one name, such as "address", to a group of operands. Its value is the list of them.
// The normal form has no groups: a line that names one tests or builds each member by itself.

// members returns the operands that a name stands for, which each of the opcodes must have. It is nil if the name is no group.
func (c *caseChecker) members(name *syntax.Name, opcodes []*targets.Opcode) (members []mir.Sym) {
	if name == nil {
		return nil
	}
	for _, member := range c.file.Target.OperandGroup(name.Text) {
		members = append(members, mir.Intern(member))
	}
	for _, op := range opcodes {
		if members != nil && !op.HasOperand(mir.Intern(name.Text)) {
			c.errorf(c.at(name.Offset), "%s has no %s", op.Name, name.Text)
			break
		}
	}
	return members
}

// memberName is what a pattern binds for one operand of the group that it calls name. No rule can spell it.
func memberName(name, member string) string { return name + ":" + member }

// patternGroup adds "GROUP: ?name" to a line.
func (c *caseChecker) patternGroup(line *PatternLine, o *syntax.Operand, members []mir.Sym) {
	if o.Sigil == '_' {
		return
	} else if o.Sigil != '?' || o.Expr != nil || o.Sub != nil || o.Class != nil || o.Flags != 0 {
		c.errorf(c.at(o.Start), "%s is a group of operands, which a pattern binds as in %[1]s: ?name", o.Field.Text)
		return
	}
	if c.boundGroup(o.Name) == nil {
		c.checkName(c.at(o.Name.Offset), o.Name.Text)
		if slot, bound := c.visible[o.Name.Text]; bound {
			c.errorf(c.at(o.Start), "%s is already bound, as %v", o.Name.Text, c.names[slot].Type)
		}
	}
	for _, member := range members {
		each := *o
		each.Name.Text = memberName(o.Name.Text, member.String())
		c.patternOperand(line, &each, PatternOperand{Field: member})
	}
}

// boundGroup returns the list of operands that a pattern has bound to a name, or nil.
func (s *scope) boundGroup(name syntax.Name) *term.Term {
	var operands []*term.Term
	for _, group := range s.file.Target.OperandGroupNames() {
		for _, member := range s.file.Target.OperandGroup(group) {
			if slot, ok := s.slotOf(syntax.Name{Text: memberName(name.Text, member), Offset: name.Offset}); ok {
				operands = append(operands, &term.Term{Op: term.Name, Type: term.Type(Operand), Slot: slot})
			}
		}
		if operands != nil {
			return node(term.MakeList, ListOf(Operand), operands...)
		}
	}
	return nil
}

// groupOf checks "i.GROUP". It returns nil if name is no group.
func (c *exprChecker) groupOf(i *term.Term, name string) *term.Term {
	members := c.file.Target.OperandGroup(name)
	if len(members) == 0 || typeOf(i) != Inst {
		return nil
	}
	read := &Function{Name: name, Member: true, Params: []Param{{Name: "its receiver", Type: Inst}}, Result: ListOf(Operand), Depends: OnWatched}
	read.Body = func(f *Frame, args []Value) Value {
		operands := make([]Value, len(members))
		for k, member := range members {
			if operands[k] = f.namedOperand(args[0], mir.Intern(member)); operands[k].IsNil() {
				return Value{}
			}
		}
		return ListValue(operands)
	}
	return c.withSlots(named(term.CallBuiltin, read.Result, functionKey(name, true), read, i))
}

// buildGroup checks "GROUP: ?name" or "GROUP: ?(LIST)" in a line that builds.
func (c *caseChecker) buildGroup(o *syntax.Operand, members []mir.Sym) (operands []BuildOperand) {
	if o.Sigil != '?' || o.Sub != nil || o.Class != nil || o.Flags != 0 {
		c.errorf(c.at(o.Start), "%s is a group of operands, which is given as in %[1]s: ?name or %[1]s: ?(LIST)", o.Field.Text)
		return nil
	}
	list := c.operandExpr(o, ListOf(Operand))
	if list.Effects {
		c.errorf(list.Pos, "this builds instructions; name it with let first")
	}
	for k, member := range members {
		var element *term.Term
		if tree := list.Tree.Bare(); tree.Op != term.MakeList {
			size := node(term.Same, Bool, ofLists("len", Int, tree), literal(IntValue(int64(len(members)))))
			element = node(term.If, Operand, size, node(term.Index, Operand, tree, literal(IntValue(int64(k)))), literal(Value{}))
		} else if len(tree.Args) == len(members) {
			element = tree.Args[k]
		} else {
			c.errorf(list.Pos, "%s has %s, but this list has %d", o.Field.Text, plural(len(members), "operand"), len(tree.Args))
			return nil
		}
		value := (&exprChecker{scope: c.scope, start: list.Pos, text: list.Text}).finish(element, Invalid, "this")
		operands = append(operands, BuildOperand{Text: c.text(o.Span), Field: member, Value: value})
	}
	return operands
}
