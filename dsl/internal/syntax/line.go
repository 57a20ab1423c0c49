package syntax

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets/mir"
)

// Line is an instruction to match or to build. Like all MIR it is read by hand.
type Line struct {
	Span
	Label    *Name
	Defs     []Operand
	Flags    mir.InstrFlags
	FlagsOf  []Name
	Exactly  bool
	Either   bool
	Lanewise bool
	Opcodes  *SetExpr
	Computed *Expr // in place of Opcodes
	ByName   bool  // the operands stand in brackets
	Carry    *Name // "..i"
	Uses     []Operand
	Mem      *Expr
	MemText  Span // memory operands as MIR spells them
}

// lineParser reads the tokens of one line.
type lineParser struct {
	*lexer.PeekingLexer
	last *lexer.Token
}

func (p *lineParser) next() *lexer.Token {
	p.last = p.Next()
	return p.last
}

func (p *lineParser) accept(value string) bool {
	if p.Peek().Value != value {
		return false
	}
	p.next()
	return true
}

// touches reports whether the next token is value, with no space before it.
func (p *lineParser) touches(value string) bool {
	return p.Peek().Value == value && p.Peek().Pos.Offset == endOf(p.last)
}

func (p *lineParser) second() *lexer.Token {
	ahead := *p.PeekingLexer
	ahead.Next()
	return ahead.Peek()
}

func (p *lineParser) expected(what string) error {
	t := p.Peek()
	if t.EOF() || p.last != nil && t.Pos.Line != p.last.Pos.Line {
		return &Error{endOf(p.last), "expected " + what}
	}
	return &Error{t.Pos.Offset, fmt.Sprintf("expected %s, found %q", what, t.Value)}
}

// atEnd reports whether the instruction cannot go on with the next token.
func (p *lineParser) atEnd() bool {
	t := p.Peek()
	switch t.Value {
	case "}", "before", "after", "with", "in", "::":
		return true
	}
	return t.EOF() || t.Pos.Line != p.last.Pos.Line || keywords[t.Value]
}

// delegate runs the parser of another node and keeps p.last true.
func (p *lineParser) delegate(what string, parse func(*lexer.PeekingLexer) error) error {
	from := p.RawCursor()
	if err := parse(p.PeekingLexer); err == participle.NextMatch {
		return p.expected(what)
	} else if err != nil {
		return err
	}
	read := p.Range(from, p.RawCursor())
	p.last = &read[len(read)-1]
	return nil
}

// bracketed reads: "(" expr ")".
func (p *lineParser) bracketed() (*Expr, error) {
	p.next()
	e := new(Expr)
	if err := p.delegate("an expression", e.Parse); err != nil {
		return nil, err
	}
	if !p.accept(")") {
		return nil, p.expected(`")"`)
	}
	return e, nil
}

// Parse reads: (Word ":")? (operands "=")? flags opcode (operands | "(" named ")")? ("::" memory)?
func (l *Line) Parse(tokens *lexer.PeekingLexer) error {
	p := &lineParser{PeekingLexer: tokens}
	first := p.Peek()
	labelled := first.Type == Word && p.second().Value == ":"
	if first.EOF() || first.Value == "}" || keywords[first.Value] && !labelled || startsStep(first, p.second()) {
		return participle.NextMatch
	}
	l.Start = first.Pos.Offset
	if labelled {
		l.Label = new(nameOf(p.next()))
		p.next()
	} else if isMisspeltKeyword(first) {
		return &Error{l.Start, spell.Unknown("keyword", first.Value, slices.Values(StepKeywords))}
	}
	for _, part := range []func(*lineParser) error{l.results, l.flags, l.opcode, l.operands, l.memory} {
		if err := part(p); err != nil {
			return err
		}
	}
	if !p.atEnd() {
		return p.expected(`"," or the end of the line`)
	}
	l.End = endOf(p.last)
	return nil
}

// startsStep reports whether a word that is no keyword, and so may name a set of opcodes, starts a step here.
// It does if a name follows, which no operand is.
func startsStep(word, next *lexer.Token) bool {
	return (word.Value == "bundle" || word.Value == "unbundle") && next.Type == Word && next.Pos.Line == word.Pos.Line &&
		unicode.IsLetter(rune(next.Value[0])) && regFlags[next.Value] == 0 && !keywords[next.Value] && next.Value != "before" && next.Value != "after"
}

func isMisspeltKeyword(t *lexer.Token) bool {
	return t.Type == Word && t.Value == strings.ToLower(t.Value) && mir.InstrFlag(t.Value) == 0 && regFlags[t.Value] == 0 &&
		t.Value != "flags" && spell.Nearest(t.Value, slices.Values(StepKeywords)) != ""
}

func (l *Line) results(p *lineParser) (err error) {
	t, after := p.Peek(), p.second().Value
	if t.Value != "%" && t.Value != "?" && t.Value != "#" && t.Value != "..." && regFlags[t.Value] == 0 && after != "=" && after != "," {
		return nil
	}
	if l.Defs, err = p.operandList(); err == nil && !p.accept("=") {
		return p.expected(`"="`)
	}
	return err
}

func (l *Line) flags(p *lineParser) error {
	for {
		switch t := p.Peek(); {
		case mir.InstrFlag(t.Value) != 0:
			l.Flags |= mir.InstrFlag(p.next().Value)
		case p.accept("exactly"):
			l.Exactly = true
		case t.Value == "either" && p.qualifiesOpcode():
			l.Either = p.accept("either")
		case t.Value == "lanewise" && p.qualifiesOpcode():
			l.Lanewise = p.accept("lanewise")
		case t.Value == "flags" && p.second().Value == "(":
			p.next()
			for more := p.accept("("); more; more = p.accept(",") {
				if p.Peek().Type != Word {
					return p.expected("the name of an instruction")
				}
				l.FlagsOf = append(l.FlagsOf, nameOf(p.next()))
			}
			if !p.accept(")") {
				return p.expected(`")"`)
			}
		default:
			return nil
		}
	}
}

// qualifiesOpcode reports whether the next word, which is no keyword and so may name a set, stands before the opcode or its flags.
func (p *lineParser) qualifiesOpcode() bool {
	next := p.second()
	return next.Type == Word && next.Pos.Line == p.Peek().Pos.Line &&
		(unicode.IsUpper(rune(next.Value[0])) || mir.InstrFlag(next.Value) != 0 || next.Value == "exactly")
}

func (l *Line) opcode(p *lineParser) (err error) {
	if p.Peek().Value == "(" {
		l.Computed, err = p.bracketed()
		return err
	}
	if !startsGlob(p.Peek()) || keywords[p.Peek().Value] {
		return p.expected("an opcode")
	}
	l.Opcodes = new(SetExpr)
	return p.delegate("an opcode", func(tokens *lexer.PeekingLexer) error { return l.Opcodes.scan(tokens, false) })
}

func (l *Line) operands(p *lineParser) (err error) {
	if !p.touches("(") {
		if !p.atEnd() {
			l.Uses, err = p.operandList()
		}
		return err
	}
	l.ByName = true
	for p.next(); !p.accept(")"); {
		if p.accept("..") {
			if p.Peek().Type != Word || l.Carry != nil {
				return p.expected("the name of one instruction after ..")
			}
			l.Carry = new(nameOf(p.next()))
		} else {
			var field *Name
			if p.Peek().Type == Word && p.second().Value == ":" {
				field = new(nameOf(p.next()))
				p.next()
			} else if regFlags[p.Peek().Value]&mir.Implicit == 0 {
				return p.expected("NAME: OPERAND")
			}
			operand, err := p.operand()
			if err != nil {
				return err
			}
			operand.Field = field
			l.Uses = append(l.Uses, operand)
		}
		if !p.accept(",") && p.Peek().Value != ")" {
			return p.expected(`"," or ")"`)
		}
	}
	return nil
}

func (l *Line) memory(p *lineParser) error {
	if !p.accept("::") {
		return nil
	}
	if p.Peek().Value != "(" {
		l.Mem = new(Expr)
		return p.delegate("memory operands", l.Mem.Parse)
	}
	l.MemText.Start = p.Peek().Pos.Offset
	for more := true; more; more = p.accept(",") {
		p.literal()
	}
	l.MemText.End = endOf(p.last)
	return nil
}

func (p *lineParser) operandList() (list []Operand, err error) {
	for more := true; more; more = p.accept(",") {
		operand, err := p.operand()
		if err != nil {
			return nil, err
		}
		list = append(list, operand)
	}
	return list, nil
}
