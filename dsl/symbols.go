package dsl

import (
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// resolve checks a symbol's declaration, once, and reports whether it is of use.
// It is false, too, while a constant, set or table is being resolved.
func (p *Program) resolve(s *Symbol) bool {
	if !s.resolved && !s.resolving {
		s.resolving = true
		if decl := p.parse(s.Pos.File, s.chunk); decl != nil {
			p.checkName(s.Pos, s.Name)
			p.define(s, decl)
		} else {
			s.Definition = nil
		}
		s.resolving, s.resolved = false, true
	}
	return s.Const != nil || s.Set != nil || s.Table != nil || s.Fact != nil || s.Definition != nil
}

// use resolves a symbol that the text at pos names.
func (p *Program) use(s *Symbol, pos Pos) bool {
	s.Uses = append(s.Uses, pos)
	ok := p.resolve(s)
	if !ok && s.resolving {
		p.errorf(pos, "%s is defined in terms of itself", s.Name)
	}
	return ok
}

func (p *Program) define(s *Symbol, decl *syntax.Decl) {
	file := s.Pos.File
	switch {
	case decl.Const != nil:
		s.Const = p.newConst(s.Name, p.closed(file, decl.Const.Value, Invalid, true))
	case decl.Option != nil:
		s.Const = p.newConst(s.Name, p.closed(file, decl.Option.Value, Invalid, true))
		s.Const.Option = true
		if t := s.Const.Value.Type; t != Bool && t != Int && t != String && !t.invalid() {
			p.errorf(s.Const.Value.Pos, "an option is a bool, an int or a string, but this is %v", t)
		}
	case decl.Set != nil:
		set := p.opcodeSet(file, &decl.Set.Opcodes)
		// Its answers are remembered, so that sets made of sets take no more time than their text.
		whole := &OpcodeSet{test: set.test}
		s.Set = &OpcodeSet{Text: s.Name, listed: set.listed, test: whole.Has}
	case decl.Table != nil:
		s.Table = p.table(file, decl.Table)
	case decl.Fact != nil:
		s.Fact = &Fact{s.Name, p.typeOf(file, decl.Fact.Type, Reg)}
	case decl.Action != nil:
		p.checkDefinition(s.Definition.Parts[0], decl.Action)
	default:
		p.checkDefinition(s.Definition.Parts[0], decl.Func)
	}
}

func (p *Program) newConst(name string, value *Closed) *Const {
	return &Const{Name: name, Value: value, id: next(&p.numConsts)}
}

// checkName refuses a name that an expression could not use.
func (p *Program) checkName(pos Pos, name string) {
	switch {
	case syntax.IsReserved(name):
		p.errorf(pos, "%q is a keyword, so it cannot be a name", name)
	case name == "" || !unicode.IsLetter(rune(name[0])):
		p.errorf(pos, "a name starts with a letter, and %q does not", name)
	case strings.ContainsAny(name, "-."):
		p.errorf(pos, "%q cannot be a name, as an expression would read it as two; use letters, digits and _", name)
	}
}

func (p *Program) typeOf(file *File, t *syntax.Type, absent Type) Type {
	switch {
	case t == nil:
		return absent
	case t.Elem != nil:
		return ListOf(p.typeOf(file, t.Elem, absent))
	}
	names := typeNames[Bool:Invalid]
	if at := slices.Index(names, t.Name.Text); at >= 0 {
		return Bool + Type(at)
	}
	p.errorf(Pos{file, t.Name.Offset}, "%s", spell.Unknown("type", t.Name.Text, slices.Values(names)))
	return Invalid
}

var noOpcodes = &OpcodeSet{test: func(mir.Sym) bool { return false }}

func (p *Program) opcodeSet(file *File, e *syntax.SetExpr) *OpcodeSet {
	if e.Op == 0 {
		return p.namedSet(Pos{file, e.Leaf.Offset}, e.Leaf.Text)
	}
	a, b := p.opcodeSet(file, e.Left), p.opcodeSet(file, e.Right)
	set := &OpcodeSet{Text: a.Text + string(e.Op) + b.Text}
	inA, inB := a.test, b.test
	switch e.Op {
	case '|':
		set.test = func(op mir.Sym) bool { return inA(op) || inB(op) }
		if a.listed != nil && b.listed != nil {
			set.listed = slices.Clone(a.listed)
			for _, op := range b.listed {
				if !slices.Contains(a.listed, op) {
					set.listed = append(set.listed, op)
				}
			}
		}
	case '&':
		set.test = func(op mir.Sym) bool { return inA(op) && inB(op) }
	default:
		set.test = func(op mir.Sym) bool { return inA(op) && !inB(op) }
	}
	return set
}

// namedSet resolves a glob, a declared set, an opcode or a property.
func (p *Program) namedSet(pos Pos, name string) *OpcodeSet {
	target := pos.File.Target
	if name == "_" {
		return &OpcodeSet{Text: name, test: func(mir.Sym) bool { return true }}
	}
	if prefix, _, isGlob := strings.Cut(name, "*"); isGlob {
		matches := func(op string) bool {
			ok, _ := path.Match(name, op)
			return ok
		}
		if (!pos.File.Embedded || p.checksEmbedded) && !anyOpcode(target, prefix, matches) {
			p.errorf(pos, "no opcode of target %s matches %s", target.Name, name)
		}
		return &OpcodeSet{Text: name, test: func(op mir.Sym) bool { return matches(op.String()) }}
	}
	if s := p.lookup(pos.File, name); s != nil && s.Keyword == "set" {
		if !p.use(s, pos) {
			return noOpcodes
		}
		return s.Set
	}
	if set := builtinSet(target, name); set != nil {
		return set
	}
	p.errorf(pos, "%s", p.unknownOpcode(pos.File, name))
	return noOpcodes
}

func anyOpcode(target *targets.Target, prefix string, matches func(string) bool) bool {
	for op := range target.OpcodeNames(prefix) {
		if matches(op) {
			return true
		}
	}
	return false
}

// builtinSet returns the set of one opcode or of a property, or nil.
func builtinSet(target *targets.Target, name string) *OpcodeSet {
	if op := target.Opcode(mir.Intern(name)); op != nil {
		return &OpcodeSet{Text: name, listed: []*targets.Opcode{op}, test: func(other mir.Sym) bool { return other == op.Name }}
	}
	if property, ok := target.Property(name); ok {
		return &OpcodeSet{Text: name, test: func(name mir.Sym) bool {
			op := target.Opcode(name)
			return op != nil && op.Is(property)
		}}
	}
	return nil
}

// maxSuggestions bounds the errors that get the slow search of all opcodes.
const maxSuggestions = 50

func (p *Program) unknownOpcode(file *File, name string) string {
	names := slices.Concat(p.symbolNames(file, "set", "const"), file.Target.PropertyNames())
	if len(p.faults) < maxSuggestions {
		for _, other := range targets.Names() {
			if file.Target == targets.Generic() && targets.Lookup(other).Opcode(mir.Intern(name)) != nil {
				return "unknown opcode " + strconv.Quote(name) + "; it needs \"target " + other + "\""
			}
		}
		names = slices.AppendSeq(names, file.Target.OpcodeNames(""))
	}
	return spell.Unknown("opcode", name, slices.Values(names))
}
