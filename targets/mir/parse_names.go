package mir

import "strings"

// llc 22 prints the IR names of blocks and stack objects as they are, with any commas, spaces or quotes in them.
// Names mean nothing to a rule, so the reader only has to find where they end.

// labelEnd returns the offset after the colon of the label that starts at an offset, if its block has a name that is no
// single token. Otherwise it returns 0.
func labelEnd(text string, at int) int {
	dot := skipAll(text, at+len("bb."), digitChar)
	if dot == len(text) || text[dot] != '.' {
		return 0
	}
	line := strings.TrimRight(text[:lineEnd(text, at)], " \t\r")
	if end := skipAll(line, dot, nameChar); end == len(line) || end == len(line)-1 && line[end] == ':' {
		return 0
	}
	s := scanner{text: line}
	plain := attempt(func() {
		if s.at = dot; s.peek(1) == '"' {
			s.name(1)
		} else {
			s.name(0)
		}
		if s.c == '(' {
			s.group('(', ')')
		}
		s.expect(':')
	}) == nil
	switch {
	case plain && (s.c == '\n' || !strings.HasSuffix(line, ":") || s.takeWord("successors") || s.takeWord("liveins")):
		return 0
	case strings.HasSuffix(line, ":"):
		return len(line)
	}
	for end := dot; end < len(line); end++ {
		if line[end] == ':' && strings.HasPrefix(line[skipBlanks(line, end+1):], ";") {
			return end + 1
		}
	}
	return 0
}

// passName takes a token that goes on at an offset with an optional dot and name, plain or quoted.
func (s *scanner) passName(at int) {
	if strings.HasPrefix(s.text[at:], `."`) {
		at = s.closing(at + 1)
	} else if strings.HasPrefix(s.text[at:], ".") {
		at = skipAll(s.text, at, nameChar)
	}
	s.moveTo(at)
}

// passLabel takes the rest of the label that starts at an offset.
func (s *scanner) passLabel(start int) {
	if end := labelEnd(s.text, start); end != 0 {
		s.moveTo(end)
		return
	}
	if s.passName(skipAll(s.text, start+len("bb."), digitChar)); s.c == '(' {
		s.group('(', ')')
	}
	s.expect(':')
}
