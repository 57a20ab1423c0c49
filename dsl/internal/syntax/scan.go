// Package syntax turns rule text into trees. Split cuts a file into
// declarations, and Parse reads one of them, so an error costs one declaration
// and a run reads only those that it needs. Positions are byte offsets.
// Expressions and test bodies stay spans of text.
package syntax

import (
	"strings"

	"github.com/alecthomas/participle/v2/lexer"
)

// The kinds of token.
const (
	Word    lexer.TokenType = -2 - iota // a name or number; it may hold "-" and "." inside
	String                              // in any of expr's quotes
	Punct                               // an operator or bracket
	Raw                                 // the MIR of a test
	Comment                             // from "//" to the end of the line
)

// Span is a range of bytes in a file.
type Span struct{ Start, End int }

// Error is a fault at an offset.
type Error struct {
	Offset  int
	Message string
}

func (e *Error) Error() string { return e.Message }

// Scanner yields the tokens of a file from any declaration on. A token's
// Pos.Line changes with its line but does not count from the file's start.
type Scanner struct {
	Text     string
	Offset   int
	Comments bool // yield them too

	line    int
	inTest  bool
	wantRaw bool
	depth   int
}

var longOperators = []string{"...", "..", "::", "&&", "||", "==", "!=", "<=", ">=", "??", "?.", "**"}

// Next returns the next token. It never fails: a stray byte is a Punct.
func (s *Scanner) Next() (lexer.Token, error) {
	if s.wantRaw {
		s.wantRaw = false
		return s.take(Raw, rawEnd(s.Text, s.Offset)), nil
	}
	s.skipSpace()
	text, at := s.Text, s.Offset
	if at == len(text) {
		return s.take(lexer.EOF, at), nil
	}
	switch c := text[at]; {
	case isWordByte(c) || c == '$':
		return s.word(), nil
	case c == '"' || c == '\'' || c == '`':
		if end := stringEnd(text, at); end > 0 {
			return s.take(String, end), nil
		}
	case strings.HasPrefix(text[at:], "//"):
		return s.take(Comment, lineEnd(text, at)), nil
	case c == '{':
		s.depth++
	case c == '}':
		s.depth--
	}
	for _, op := range longOperators {
		if op[0] == text[at] && strings.HasPrefix(text[at:], op) {
			return s.take(Punct, at+len(op)), nil
		}
	}
	end := at + 1
	for text[at] >= 0xC0 && end < len(text) && text[end]&0xC0 == 0x80 {
		end++
	}
	return s.take(Punct, end), nil
}

func (s *Scanner) take(kind lexer.TokenType, end int) lexer.Token {
	token := lexer.Token{Type: kind, Value: s.Text[s.Offset:end], Pos: lexer.Position{Offset: s.Offset, Line: s.line}}
	s.Offset = end
	return token
}

func (s *Scanner) skipSpace() {
	for s.Offset < len(s.Text) {
		switch c := s.Text[s.Offset]; {
		case c == '\n':
			s.line++
		case c == ' ' || c == '\t' || c == '\r':
		case c == '/' && !s.Comments && strings.HasPrefix(s.Text[s.Offset:], "//"):
			s.Offset = lineEnd(s.Text, s.Offset)
			continue
		default:
			return
		}
		s.Offset++
	}
}

func (s *Scanner) word() lexer.Token {
	token := s.take(Word, wordEnd(s.Text, s.Offset+1))
	switch {
	case token.Value == "test":
		s.inTest, s.depth = true, 0
	case s.inTest && s.depth <= 0:
		s.inTest = false
	case s.inTest && (token.Value == "given" || token.Value == "expect"):
		switch firstWord(s.Text[s.Offset:]) {
		case "file", "unchanged", "blocked", "warning", "error":
		default:
			s.wantRaw = true
		}
	}
	return token
}

// rawEnd finds the end of a test's MIR: the last of it before a line that
// starts with a keyword, the word "expect", or a brace that no bundle opened.
func rawEnd(text string, at int) int {
	end, bundles := at, 0
	for at < len(text) {
		stop := lineEnd(text, at)
		line := text[at:stop]
		if word := firstWord(line); word == "expect" || word == "given" || word == "flags" || word == "header" || startsDeclaration(word) {
			break
		}
		if strings.ContainsAny(line, "{}") || strings.Contains(line, "expect") {
			code := line[:CodeEnd(line)]
			for k := 0; k < len(code); k++ {
				switch code[k] {
				case '"':
					k = max(k, stringEnd(code, k)-1)
				case '{':
					bundles++
				case '}':
					bundles--
				}
				if bundles < 0 || (code[k] == ' ' || code[k] == '\t') && strings.HasPrefix(code[k+1:], "expect") && firstWord(code[k:]) == "expect" {
					if before := strings.TrimRight(line[:k], " \t"); before != "" {
						end = at + len(before)
					}
					return end
				}
			}
		}
		if strings.TrimSpace(line) != "" {
			end = stop
		}
		at = stop + 1
	}
	return end
}

// CodeEnd returns where a comment, by ";" or "//", starts in a line of a test's MIR.
func CodeEnd(line string) int {
	for k := 0; k < len(line); k++ {
		if line[k] == '"' {
			k = max(k, stringEnd(line, k)-1)
		} else if line[k] == ';' || strings.HasPrefix(line[k:], "//") {
			return k
		}
	}
	return len(line)
}

func firstWord(text string) string {
	at := 0
	for at < len(text) && (text[at] == ' ' || text[at] == '\t') {
		at++
	}
	if at == len(text) || text[at] < 'a' || text[at] > 'z' {
		return ""
	}
	return text[at:wordEnd(text, at)]
}

func isWordByte(c byte) bool {
	return c|0x20 >= 'a' && c|0x20 <= 'z' || c >= '0' && c <= '9' || c == '_'
}

func wordEnd(text string, at int) int {
	for at < len(text) {
		c := text[at]
		joins := (c == '-' || c == '.') && at+1 < len(text) && isWordByte(text[at+1])
		if !isWordByte(c) && !joins {
			break
		}
		at++
	}
	return at
}

func lineEnd(text string, at int) int {
	if n := strings.IndexByte(text[at:], '\n'); n >= 0 {
		return at + n
	}
	return len(text)
}

// stringEnd returns the offset after the string at text[at], or 0 if its line ends first.
func stringEnd(text string, at int) int {
	for k := at + 1; k < len(text) && text[k] != '\n'; k++ {
		if text[k] == '\\' && text[at] != '`' {
			k++
		} else if text[k] == text[at] {
			return k + 1
		}
	}
	return 0
}
