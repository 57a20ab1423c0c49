package mir

import "strconv"

// LLT is a low-level type. The zero LLT is no type.
type LLT struct {
	Bits      int // of a scalar or an element; 0 for a pointer
	Lanes     int // 0 if it is no vector
	Scalable  bool
	Pointer   bool
	AddrSpace int
}

var types SymTable[LLT]

// TypeOf returns the type that a symbol spells, or the zero LLT.
func TypeOf(llt Sym) LLT {
	if t := types.Load(llt); t != nil {
		return *t
	}
	var t LLT
	s := scanner{text: llt.String()}
	if attempt(func() { s.moveTo(0); t = s.llt() }) != nil || s.at < len(s.text) {
		t = LLT{}
	}
	return *types.Store(llt, &t)
}

// Sym returns the symbol of t in llc's spelling, or 0 for the zero LLT.
func (t LLT) Sym() Sym {
	if t == (LLT{}) {
		return 0
	}
	return Intern(string(t.append(nil)))
}

func (t LLT) append(out []byte) []byte {
	if t.Lanes > 0 {
		if out = append(out, '<'); t.Scalable {
			out = append(out, "vscale x "...)
		}
		out = append(strconv.AppendInt(out, int64(t.Lanes), 10), " x "...)
	}
	if t.Pointer {
		out = strconv.AppendInt(append(out, 'p'), int64(t.AddrSpace), 10)
	} else {
		out = strconv.AppendInt(append(out, 's'), int64(t.Bits), 10)
	}
	if t.Lanes > 0 {
		out = append(out, '>')
	}
	return out
}

// llt reads: element | "<" ("vscale" "x")? lanes "x" element ">"
func (s *scanner) llt() (t LLT) {
	start := s.at
	if !s.take('<') {
		if !s.element(&t) {
			s.expected("sN, pA, <M x sN>, <M x pA>, <vscale x M x sN>, or <vscale x M x pA> for GlobalISel type")
		}
		return t
	}
	t.Scalable = s.takeWord("vscale")
	if (!t.Scalable || s.takeWord("x")) && is(s.c, digitChar) {
		lanes, end := s.index(s.at)
		s.moveTo(end)
		if t.Lanes = int(lanes); lanes > 0 && s.takeWord("x") && s.element(&t) && s.take('>') {
			return t
		}
	}
	if t.Scalable {
		s.failAt(start, "expected <vscale x M x sN> or <vscale x M x pA> for vector type")
	}
	s.failAt(start, "expected <M x sN> or <M x pA> for vector type")
	return t
}

func (s *scanner) element(t *LLT) bool {
	if s.c != 's' && s.c != 'p' {
		return false
	}
	size, end := s.index(s.at + 1)
	if end == s.at+1 {
		s.expected("integers after 's'/'p' type character")
	}
	if t.Pointer = s.c == 'p'; t.Pointer {
		t.AddrSpace = int(size)
	} else {
		t.Bits = int(size)
	}
	s.moveTo(end)
	return true
}

// typeSym reads a type and returns its symbol.
func (p *parser) typeSym() Sym {
	start := p.at
	p.scratch = p.llt().append(p.scratch[:0])
	if source := p.text[start:p.end]; source == string(p.scratch) {
		return p.words.lookup(source).sym
	}
	return Intern(string(p.scratch))
}
