package dsl

import (
	"slices"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// scope holds the names of the case or declaration that is being checked.
type scope struct {
	*Program
	file    *File
	names   []Name
	visible map[string]int
	effects bool // something in it builds instructions
	search  *searchScope
	calls   []*Definition
}

func (p *Program) newScope(file *File) *scope {
	return &scope{Program: p, file: file, visible: map[string]int{}}
}

func (s *scope) at(offset int) Pos { return Pos{s.file, offset} }

func (s *scope) text(span syntax.Span) string { return s.file.Text[span.Start:span.End] }

// addNew appends the elements that list lacks.
func addNew[T comparable](list []T, elems ...T) []T {
	for _, elem := range elems {
		if !slices.Contains(list, elem) {
			list = append(list, elem)
		}
	}
	return list
}

// temp returns a slot that has no name.
func (s *scope) temp(t Type) int {
	s.names = append(s.names, Name{Type: t})
	return len(s.names) - 1
}

// bind returns the slot of a new name.
func (s *scope) bind(name syntax.Name, t Type) int {
	pos := s.at(name.Offset)
	s.checkName(pos, name.Text)
	if earlier, ok := s.visible[name.Text]; ok {
		s.errorf(pos, "%s is already bound, as %v, at line %d", name.Text, s.names[earlier].Type, s.names[earlier].Pos.Line())
	}
	if s.boundGroup(name) != nil {
		s.errorf(pos, "%s is already bound, as a group of operands", name.Text)
	}
	s.visible[name.Text] = len(s.names)
	s.names = append(s.names, Name{Text: name.Text, Type: t, Pos: pos})
	return len(s.names) - 1
}

// slotOf looks a name up and records the use.
func (s *scope) slotOf(name syntax.Name) (int, bool) {
	slot, ok := s.visible[name.Text]
	if ok {
		s.names[slot].Uses = append(s.names[slot].Uses, s.at(name.Offset))
	}
	return slot, ok
}

// closed checks an expression that sees no local names. A constant one may depend only on the subtarget.
func (p *Program) closed(file *File, e syntax.Expr, want Type, isConstant bool) *Closed {
	s := p.newScope(file)
	checked := s.expr(e.Span, want)
	if checked.Effects || isConstant && checked.Impure {
		p.errorf(checked.Pos, "this may depend on the CPU and on options, but not on the function being rewritten")
	}
	return &Closed{checked, len(s.names)}
}

// described reports whether the file's target knows its own registers, classes and features.
func (s *scope) described() bool { return s.file.Target != targets.Generic() }

// physical resolves "$name".
func (s *scope) physical(name syntax.Name) mir.Reg {
	if name.Text == "$noreg" {
		return mir.NoReg
	}
	r := mir.Physical(mir.Intern(name.Text[1:]))
	if name.Text[0] != '$' || r == mir.NoReg {
		s.errorf(s.at(name.Offset), "expected a physical register, such as $name")
	} else if target := s.file.Target; s.described() && target.Register(r) == nil {
		s.errorf(s.at(name.Offset), "%s", spell.Unknown("register", name.Text[1:], target.RegisterNames()))
	}
	return r
}

// checkNamed refuses a name that the target does not have. what is as in Param.Names.
func (s *scope) checkNamed(pos Pos, what, name string) {
	if s.file.Embedded && !s.checksEmbedded {
		return
	}
	var known []string
	switch target := s.file.Target; what {
	case "flag":
		known = mir.InstrFlagNames
	case "operand":
		known = target.OperandNames()
	case "feature":
		if known = target.FeatureNames(); !s.described() {
			return
		}
	case "sub-register":
		if _, _, ok := target.SubRegIndex(mir.Intern(name)); ok || !s.described() {
			return
		}
		known = target.SubRegIndexNames()
	}
	if !slices.Contains(known, name) {
		s.errorf(pos, "%s", spell.Unknown(what, name, slices.Values(known)))
	}
}
