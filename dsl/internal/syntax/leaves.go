package syntax

import (
	"slices"
	"strconv"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Name is a word.
type Name struct {
	Text   string
	Offset int
}

// Parse reads: Word.
func (n *Name) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != Word {
		return participle.NextMatch
	}
	*n = nameOf(tokens.Next())
	return nil
}

func nameOf(token *lexer.Token) Name { return Name{token.Value, token.Pos.Offset} }

func endOf(token *lexer.Token) int { return token.Pos.Offset + len(token.Value) }

// Quoted is a string literal.
type Quoted struct {
	Text string // without quotes and escapes
	Span
}

// Parse reads: String.
func (q *Quoted) Parse(tokens *lexer.PeekingLexer) error {
	if tokens.Peek().Type != String {
		return participle.NextMatch
	}
	token := tokens.Next()
	text, err := strconv.Unquote(token.Value)
	if err != nil {
		return &Error{token.Pos.Offset, `write a string in double quotes, with \\ for a backslash`}
	}
	*q = Quoted{text, Span{token.Pos.Offset, endOf(token)}}
	return nil
}

// Atom is a word or a string.
type Atom struct {
	Word   *Name   `parser:"  @@"`
	String *Quoted `parser:"| @@"`
}

// MIR is the body of a test.
type MIR struct{ Span }

// Parse reads: Raw. A body may be empty.
func (m *MIR) Parse(tokens *lexer.PeekingLexer) error {
	token := tokens.Peek()
	if token.Type != Raw {
		return participle.NextMatch
	}
	m.Span = Span{token.Pos.Offset, endOf(tokens.Next())}
	return nil
}

// RestOfLine is the text up to the end of a line, a brace or a test's next keyword.
type RestOfLine struct{ Span }

// Parse reads one token or more.
func (r *RestOfLine) Parse(tokens *lexer.PeekingLexer) error {
	first := tokens.Peek()
	r.Span = Span{first.Pos.Offset, first.Pos.Offset}
	for t := first; !t.EOF() && t.Pos.Line == first.Pos.Line && !slices.Contains([]string{"}", "given", "expect"}, t.Value); t = tokens.Peek() {
		r.End = endOf(tokens.Next())
	}
	if r.End == r.Start {
		return participle.NextMatch
	}
	return nil
}

// Expr is the text of an expression.
type Expr struct {
	Span
	Conjuncts []Span // its parts between "&&", or the whole
}

// Parse finds the expression's end: the first token outside brackets that
// cannot go on from a complete operand.
func (e *Expr) Parse(tokens *lexer.PeekingLexer) error { return e.scan(tokens, false) }

// Anchor is an expression that the word "in" ends.
type Anchor struct{ Expr }

// Parse is like that of Expr.
func (a *Anchor) Parse(tokens *lexer.PeekingLexer) error { return a.scan(tokens, true) }

func (e *Expr) scan(tokens *lexer.PeekingLexer, endsAtIn bool) error {
	first := tokens.Peek()
	e.Span = Span{first.Pos.Offset, first.Pos.Offset}
	depth, questions, line, part := 0, 0, first.Pos.Line, e.Start
	complete, splits := false, true
	for t := first; !t.EOF(); t = tokens.Peek() {
		if depth == 0 {
			if complete && !continues(t, line, questions) || endsAtIn && t.Value == "in" || !complete && endsEarly(*tokens) {
				break
			}
			switch t.Value {
			case "?":
				questions++
				splits = false
			case ":":
				questions--
			case "||", "or", "|", "if":
				splits = false
			case "&&", "and":
				if !complete {
					return &Error{t.Pos.Offset, "expected an operand before " + t.Value}
				}
				e.Conjuncts, part = append(e.Conjuncts, Span{part, e.End}), -1
			}
		}
		if part < 0 && t.Value != "&&" && t.Value != "and" {
			part = t.Pos.Offset
		}
		switch t.Value {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			depth--
		}
		complete = t.Type != Punct && !slices.Contains(operatorWords, t.Value) || t.Value == ")" || t.Value == "]" || t.Value == "}"
		e.End, line = endOf(tokens.Next()), t.Pos.Line
	}
	if e.End == e.Start {
		return participle.NextMatch
	}
	if !complete {
		return &Error{e.End, "this expression ends in an operator"}
	}
	if e.Conjuncts = append(e.Conjuncts, Span{part, e.End}); !splits {
		e.Conjuncts = []Span{e.Span}
	}
	return nil
}

// continues reports whether t can follow a complete operand that ended on line.
func continues(t *lexer.Token, line, questions int) bool {
	switch t.Value {
	case "&&", "||", "??", "+", "and", "or":
		return true
	case ":":
		return questions > 0
	case ",", "=", "{", "}", ")", "]", "::":
		return false
	}
	if t.Pos.Line != line {
		return false
	}
	return t.Type == Punct || slices.Contains(operatorWords, t.Value)
}

// endsEarly reports whether the next token cannot begin an operand.
func endsEarly(tokens lexer.PeekingLexer) bool {
	t := tokens.Next()
	if t.Type == Punct {
		return t.Value == "}" || t.Value == ")" || t.Value == "]" || t.Value == "{"
	}
	return keywords[t.Value] && tokens.Peek().Value != "("
}

// SetExpr is a set of opcodes: a leaf, or two sets joined by "|", "&" or "-".
type SetExpr struct {
	Leaf        Name // a name or glob; in a table also an integer or a quoted string
	Op          byte
	Left, Right *SetExpr
}

// maxSetTerms bounds the depth of a SetExpr.
const maxSetTerms = 10000

// Parse reads: term (("|" | "&" | "-") term)*, from left to right.
func (s *SetExpr) Parse(tokens *lexer.PeekingLexer) error { return s.scan(tokens, true) }

func (s *SetExpr) scan(tokens *lexer.PeekingLexer, subtracts bool) error {
	if err := s.term(tokens); err != nil {
		return err
	}
	for terms := 1; ; terms++ {
		ahead := *tokens
		op := ahead.Next()
		if op.Value != "|" && op.Value != "&" && op.Value != "-" || !subtracts && op.Value != "|" && !startsGlob(ahead.Peek()) {
			return nil
		}
		if !subtracts && op.Value != "|" && ahead.Peek().Pos.Offset == endOf(op) {
			return nil // a negative operand, or an external symbol
		}
		*tokens = ahead
		left, right := *s, new(SetExpr)
		if err := right.term(tokens); err != nil || terms > maxSetTerms {
			return &Error{endOf(op), "expected an opcode, a glob or a set after " + op.Value}
		}
		*s = SetExpr{Op: op.Value[0], Left: &left, Right: right}
	}
}

func startsGlob(t *lexer.Token) bool { return t.Type == Word || t.Value == "*" || t.Value == "**" }

// term reads: "(" set ")" | String | "-"? (Word | "*")+, the last without spaces.
func (s *SetExpr) term(tokens *lexer.PeekingLexer) error {
	t := tokens.Peek()
	switch {
	case t.Value == "(":
		tokens.Next()
		if err := s.Parse(tokens); err != nil || tokens.Next().Value != ")" {
			return &Error{t.Pos.Offset, "expected a set of opcodes in these brackets"}
		}
		return nil
	case t.Type != String && t.Value != "-" && !startsGlob(t):
		return participle.NextMatch
	}
	s.Leaf = nameOf(tokens.Next())
	for t = tokens.Peek(); startsGlob(t) && t.Pos.Offset == s.Leaf.Offset+len(s.Leaf.Text); t = tokens.Peek() {
		s.Leaf.Text += tokens.Next().Value
	}
	return nil
}

// Offset returns where s starts.
func (s *SetExpr) Offset() int {
	for s.Left != nil {
		s = s.Left
	}
	return s.Leaf.Offset
}
