package mir

import (
	"fmt"
	"math"
	"strings"
)

// Classes of characters, as llc's lexer has them.
const (
	digitChar    = 1 << iota
	hexChar      // a digit or a to f, in either case
	letterChar   // a letter or "_"
	wordChar     // that or a digit
	registerChar // that, "-" or "$"
	nameChar     // that or "."
	spaceChar    // may start a blank or a comment
)

var charClasses = func() (classes [256]uint8) {
	add := func(chars string, class uint8) {
		for _, c := range []byte(chars) {
			classes[c] |= class
		}
	}
	add("0123456789", digitChar|hexChar|wordChar|registerChar|nameChar)
	add("abcdefABCDEF", hexChar)
	add("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_", letterChar|wordChar|registerChar|nameChar)
	add("-$", registerChar|nameChar)
	add(".", nameChar)
	add(" \t\r;/", spaceChar)
	return classes
}()

func is(c byte, class uint8) bool { return charClasses[c]&class != 0 }

func skipAll(text string, at int, class uint8) int {
	for at < len(text) && charClasses[text[at]]&class != 0 {
		at++
	}
	return at
}

// scanner walks the tokens of a body. Between calls it stands on a token or a
// line end. A syntax error is a panic with a *fault; see attempt.
type scanner struct {
	text string
	at   int
	end  int  // of the last token taken
	c    byte // text[at], or a newline at the end
	line int32
}

// moveTo takes all up to an offset, and then blanks and comments.
func (s *scanner) moveTo(at int) {
	s.end = at
	if at < len(s.text) && s.text[at] == ' ' {
		at++
	}
	if at < len(s.text) && !is(s.text[at], spaceChar) {
		s.at, s.c = at, s.text[at]
		return
	}
	s.skipSpace(at)
}

func (s *scanner) skipSpace(at int) {
	for {
		if at = skipBlanks(s.text, at); at == len(s.text) {
			s.at, s.c = at, '\n'
			return
		}
		switch {
		case s.text[at] == ';':
			at = lineEnd(s.text, at)
		case strings.HasPrefix(s.text[at:], "/*"):
			n := strings.Index(s.text[at+1:], "*/")
			if n < 0 {
				s.failAt(at, "the comment has no closing '*/'")
			}
			s.line += int32(strings.Count(s.text[at:at+1+n], "\n"))
			at += n + 3
		default:
			s.at, s.c = at, s.text[at]
			return
		}
	}
}

// skipLines moves to the next token on any line, and reports whether there is one.
func (s *scanner) skipLines() bool {
	for s.c == '\n' {
		if s.at == len(s.text) {
			return false
		}
		s.line++
		at := s.at + 1
		for at < len(s.text) && s.text[at] == ' ' {
			at++
		}
		if at < len(s.text) && !is(s.text[at], spaceChar) {
			s.at, s.c = at, s.text[at]
		} else {
			s.skipSpace(at)
		}
	}
	return true
}

func (s *scanner) failAt(at int, format string, args ...string) {
	values := make([]any, len(args))
	for k, arg := range args {
		values[k] = arg[:min(len(arg), 80)]
	}
	panic(&fault{at, fmt.Sprintf(format, values...)})
}

// expected fails at the current token.
func (s *scanner) expected(what string) { panic(&fault{s.at, "expected " + what}) }

func (s *scanner) startsWith(prefix string) bool { return strings.HasPrefix(s.text[s.at:], prefix) }

// peek returns the byte n after the current one.
func (s *scanner) peek(n int) byte {
	if s.at+n < len(s.text) {
		return s.text[s.at+n]
	}
	return '\n'
}

func (s *scanner) take(c byte) bool {
	if s.c != c {
		return false
	}
	s.moveTo(s.at + 1)
	return true
}

func (s *scanner) expect(c byte) {
	if !s.take(c) {
		s.expected("'" + string(c) + "'")
	}
}

// word returns the identifier that the scanner stands on, or "".
func (s *scanner) word() string {
	if !is(s.c, letterChar) {
		return ""
	}
	return s.text[s.at:skipAll(s.text, s.at+1, nameChar)]
}

// pass takes a token that word returned.
func (s *scanner) pass(word string) { s.moveTo(s.at + len(word)) }

func (s *scanner) takeWord(word string) bool {
	if s.c != word[0] || !s.startsWith(word) || is(s.peek(len(word)), nameChar) {
		return false
	}
	s.pass(word)
	return true
}

// expectWord takes any identifier.
func (s *scanner) expectWord(what string) string {
	word := s.word()
	if word == "" {
		s.expected(what)
	}
	s.pass(word)
	return word
}

func (s *scanner) atInteger() bool {
	return is(s.c, digitChar) || s.c == '-' && is(s.peek(1), digitChar)
}

// digits reads a decimal number modulo 2^64.
func digits(text string, at int) (value uint64, end int, overflow bool) {
	for ; at < len(text) && text[at]-'0' < 10; at++ {
		digit := uint64(text[at] - '0')
		if value >= math.MaxUint64/10 && (value > math.MaxUint64/10 || digit > math.MaxUint64%10) {
			overflow = true
		}
		value = value*10 + digit
	}
	return value, at, overflow
}

// integer takes a decimal number, and reports whether it fits 64 bits with or
// without a sign.
func (s *scanner) integer(what string) (value int64, fits bool) {
	if !s.atInteger() {
		s.expected(what)
	}
	if s.c == '-' {
		magnitude, end, overflow := digits(s.text, s.at+1)
		s.moveTo(end)
		return -int64(magnitude), !overflow && magnitude <= 1<<63
	}
	magnitude, end, overflow := digits(s.text, s.at)
	s.moveTo(end)
	return int64(magnitude), !overflow
}

// index reads the 32-bit number at an offset in the current token.
func (s *scanner) index(at int) (value uint32, end int) {
	wide, end, overflow := digits(s.text, at)
	if overflow || wide > math.MaxUint32 {
		s.expected("32-bit integer (too large)")
	}
	return uint32(wide), end
}

// number takes a decimal or hexadecimal number whose value does not matter.
func (s *scanner) number(what string) {
	if s.startsWith("0x") || s.startsWith("0X") {
		s.moveTo(skipAll(s.text, s.at+2, hexChar))
		return
	}
	s.integer(what)
}

// closing returns the offset after the quoted text that opens at an offset.
func (s *scanner) closing(at int) int {
	for end := at + 1; ; end++ {
		if end == len(s.text) || s.text[end] == '\n' {
			s.failAt(backOverBlanks(s.text, end), "end of machine instruction reached before the closing '%s'", s.text[at:at+1])
		}
		if s.text[end] == s.text[at] {
			return end + 1
		}
	}
}

// name takes a token of prefix bytes and then a plain or quoted name.
func (s *scanner) name(prefix int) {
	if s.peek(prefix) == '"' {
		s.moveTo(s.closing(s.at + prefix))
		return
	}
	s.moveTo(skipAll(s.text, s.at+prefix, nameChar))
}

// token takes any one token of a line.
func (s *scanner) token() {
	switch {
	case s.c == '"' || s.c == '`':
		s.moveTo(s.closing(s.at))
	case is(s.c, nameChar):
		s.name(0)
	default:
		s.moveTo(s.at + 1)
	}
}

// group takes a bracket and all up to its partner, however deeply they nest.
func (s *scanner) group(opener, closer byte) {
	s.expect(opener)
	for depth := 1; depth > 0; s.token() {
		switch s.c {
		case opener:
			depth++
		case closer:
			depth--
		case '\n':
			s.expect(closer)
		}
	}
}

// offset takes the "+ 8" or "- 8" after an address, if there is one.
func (s *scanner) offset() int64 {
	sign := s.c
	if sign != '+' && (sign != '-' || s.atInteger()) {
		return 0
	}
	s.take(sign)
	start := s.at
	value, fits := s.integer("an integer literal after '" + string(sign) + "'")
	if !fits {
		s.failAt(start, "expected 64-bit integer (too large)")
	}
	if sign == '-' {
		return -value
	}
	return value
}

// metadata takes a metadata node.
func (s *scanner) metadata(what string) {
	switch {
	case s.c == '<':
		s.group('<', '>')
	case s.c != '!':
		s.expected(what)
	case is(s.peek(1), letterChar):
		start := s.at
		if s.name(1); s.c != '(' {
			s.failAt(start, "use of unknown metadata keyword '%s'", s.text[start:s.end])
		}
		s.group('(', ')')
	default:
		if s.take('!'); s.c == '{' {
			s.group('{', '}')
		} else {
			s.integer("metadata id after '!'")
		}
	}
}
