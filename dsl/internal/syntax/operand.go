package syntax

import (
	"slices"
	"strings"

	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/targets/mir"
)

// Operand is an operand of a Line.
type Operand struct {
	Span        // without its flags
	Field *Name // in the named form
	Flags mir.RegFlags
	// Sigil is '%', '#' or '?' with a Name or an Expr; '_'; '.' for "...", with
	// or without an Expr; or 0 for a literal, whose text is the Span.
	Sigil byte
	Name  Name
	Expr  *Expr
	Sub   *Name
	Class *Class
}

// Class is the class and type that follow a register.
type Class struct {
	Offset   int
	Name     *Name // "_" for none
	Like     *Operand
	Expr     *Expr
	Type     Span
	TypeExpr *Expr
}

var regFlags = map[string]mir.RegFlags{
	"implicit": mir.Implicit, "implicit-def": mir.Implicit | mir.Def, "dead": mir.Dead, "killed": mir.Killed,
	"undef": mir.Undef, "internal": mir.Internal, "early-clobber": mir.EarlyClobber, "renamable": mir.Renamable,
}

var literalPrefixes = []string{"bb", "stack", "fixed-stack", "subreg", "const", "jump-table", "ir", "ir-block"}

// Parse reads an operand that stands outside a line.
func (o *Operand) Parse(tokens *lexer.PeekingLexer) (err error) {
	*o, err = (&lineParser{PeekingLexer: tokens, last: tokens.Peek()}).operand()
	return err
}

// operand reads: flag* ("%" Word class? | ("#" | "?") (Word | "(" expr ")") | "_" | "..." ("(" expr ")")? | literal)
func (p *lineParser) operand() (o Operand, err error) {
	for regFlags[p.Peek().Value] != 0 {
		o.Flags |= regFlags[p.next().Value]
	}
	t := p.Peek()
	o.Start = t.Pos.Offset
	head, _, dotted := strings.Cut(p.second().Value, ".")
	switch {
	case t.EOF() || keywords[t.Value] || slices.Contains([]string{",", ")", "}", "=", "::"}, t.Value):
		return o, p.expected("an operand")
	case p.accept("_"):
		o.Sigil = '_'
	case p.accept("..."):
		if o.Sigil = '.'; p.touches("(") {
			o.Expr, err = p.bracketed()
		}
	case t.Value == "#" || t.Value == "?" || t.Value == "%" && !(dotted && slices.Contains(literalPrefixes, head)):
		o.Sigil = p.next().Value[0]
		err = p.named(&o)
	default:
		p.literal()
	}
	o.End = endOf(p.last)
	return o, err
}

// named reads what follows a sigil.
func (p *lineParser) named(o *Operand) (err error) {
	if p.touches("(") {
		o.Expr, err = p.bracketed()
	} else if t := p.Peek(); t.Type != Word || t.Pos.Offset != endOf(p.last) {
		return p.expected("a name directly after " + p.last.Value)
	} else {
		o.Name = nameOf(p.next())
		if name, sub, ok := strings.Cut(t.Value, "."); ok {
			o.Name.Text, o.Sub = name, &Name{sub, t.Pos.Offset + len(name) + 1}
		}
	}
	if err != nil || o.Sigil == '#' {
		return err
	}
	if p.accept(":") {
		o.Class = new(Class)
		return p.class(o.Class)
	}
	if p.touches("(") {
		o.Class = &Class{Offset: p.Peek().Pos.Offset}
		return p.lowLevelType(o.Class)
	}
	return nil
}

// literal skips the tokens of one literal operand.
func (p *lineParser) literal() {
	for depth, first := 0, true; !p.Peek().EOF(); first = false {
		t := p.Peek().Value
		if depth == 0 && !first && (t == "," || t == "=" || t == ")" || p.atEnd()) {
			return
		}
		if t == "(" {
			depth++
		} else if t == ")" {
			depth--
		}
		p.next()
	}
}

// Parse reads a class that follows no register.
func (c *Class) Parse(tokens *lexer.PeekingLexer) error {
	return (&lineParser{PeekingLexer: tokens, last: tokens.Peek()}).class(c)
}

// class reads: "like" "(" operand ")" | (Word | Word "()" | "(" expr ")") type?
func (p *lineParser) class(c *Class) (err error) {
	t := p.Peek()
	c.Offset = t.Pos.Offset
	switch {
	case t.Value == "(":
		if c.Expr, err = p.bracketed(); err != nil {
			return err
		}
	case t.Type != Word:
		return p.expected("a register class")
	case t.Value == "like" && p.second().Value == "(":
		p.next()
		p.next()
		like, err := p.operand()
		if c.Like = &like; err == nil && !p.accept(")") {
			return p.expected(`")"`)
		}
		return err
	default:
		c.Name = new(nameOf(p.next()))
		if p.touches("(") && p.second().Value == ")" {
			p.next()
			c.Name, c.Expr = nil, &Expr{Span: Span{c.Offset, endOf(p.next())}}
		}
	}
	if p.touches("(") {
		return p.lowLevelType(c)
	}
	return nil
}

// lowLevelType reads: "(" (type | "(" expr ")") ")"
func (p *lineParser) lowLevelType(c *Class) (err error) {
	p.next()
	if p.Peek().Value == "(" {
		c.TypeExpr, err = p.bracketed()
	} else {
		c.Type.Start = p.Peek().Pos.Offset
		p.literal()
		c.Type.End = endOf(p.last)
	}
	if err == nil && !p.accept(")") {
		return p.expected(`")"`)
	}
	return err
}
