package mir

import (
	"iter"
	"strings"
)

// Opcodes yields the opcode and line of each instruction of the text, without
// parsing operands. It yields 0 for a line that it cannot make out.
func (f *Function) Opcodes() iter.Seq2[Sym, int32] {
	return func(yield func(Sym, int32) bool) {
		p := newParser(f.scannedText())
		defer p.free()
		scan := opcodeScan{parser: p, brace: -1, star: -1}
		p.line = f.bodyLine
		for from, done := int(f.body.start), false; !done; {
			// After a fault the scan starts again on the next line.
			stopped := attempt(func() { p.moveTo(from); scan.run(yield) })
			if done = stopped == nil || !yield(0, p.line); !done {
				from = lineEnd(p.text, stopped.offset)
				done = strings.HasPrefix(p.text[stopped.offset:], "/*")
			}
		}
	}
}

// opcodeScan jumps over operands, except on a line where a brace may start
// another instruction or a comment may hide one.
type opcodeScan struct {
	*parser
	brace, star int // where the next "{" and "*" are
}

func (s *opcodeScan) run(yield func(Sym, int32) bool) {
	for s.skipLines() {
		if s.take('}') {
			continue
		}
		if s.c == 'b' && s.startsWith("bb.") {
			s.passLabel(s.at)
			continue
		}
		line, end := s.line, lineEnd(s.text, s.at)
		if s.takeWord("successors") || s.takeWord("liveins") {
			s.skipTo('\n', end)
			continue
		}
		op := s.opcode(end)
		s.skipTo('{', end)
		if s.take('{'); !yield(op, line) {
			return
		}
	}
}

func (s *opcodeScan) opcode(end int) Sym {
	for defs := false; ; {
		if 'A' <= s.c && s.c <= 'Z' {
			if known, after := s.phrases.find(s.text, s.at, ' '); known != nil && (known.role >= asOpcode || s.learnWord(known, s.text[s.at:after])) {
				return Sym(known.value)
			}
		}
		name := s.word()
		if name != "" && name != "_" {
			w := s.words.lookup(name)
			if w.instrFlag != 0 {
				s.pass(name)
				continue
			}
			if w.regFlag == 0 {
				return w.sym
			}
		}
		if defs {
			return 0
		}
		if s.skipTo('=', end); !s.take('=') {
			return 0
		}
		defs = true
	}
}

// skipTo moves to the next token c, or to the line's end.
func (s *opcodeScan) skipTo(c byte, end int) {
	if s.brace < s.at {
		s.brace = s.find('{')
	}
	if s.star < s.at {
		s.star = s.find('*')
	}
	if s.at > end || s.brace < end || s.star < end {
		for s.c != c && s.c != '\n' {
			// A brace within an operand opens no bundle.
			switch metadata := s.take('!'); {
			case metadata && s.c == '{':
				s.group('{', '}')
			case s.c == '(':
				s.group('(', ')')
			case !metadata:
				s.token()
			}
		}
		return
	}
	if c == '=' {
		if n := strings.IndexByte(s.text[s.at:end], c); n >= 0 {
			end = s.at + n
		}
	}
	s.moveTo(end)
}

func (s *opcodeScan) find(c byte) int {
	if n := strings.IndexByte(s.text[s.at:], c); n >= 0 {
		return s.at + n
	}
	return len(s.text)
}
