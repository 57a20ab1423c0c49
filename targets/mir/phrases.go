package mir

import (
	"math/bits"
	"strings"
)

// Machine code says the same few things again and again: "implicit $exec,", "killed $vgpr0,", ":sreg_64 =". The parser
// remembers what it made of such a phrase, and the next time takes it in one step. Only the grammar in the other
// files gives a phrase its meaning.

const (
	phraseWords = 6 // of eight bytes; a longer phrase is not remembered
	phraseBits  = 11
)

// phrase is some text with the byte that ends it, and its meaning.
type phrase struct {
	text  [phraseWords]uint64
	role  role
	kind  OperandKind
	flags RegFlags
	reg   Reg
	value int64 // an operand's Imm, an instruction flag, or a symbol
}

// role says where a phrase has been read.
type role uint8

const (
	unread role = iota
	asOperand
	asResult
	asClass
	asFlag
	asOpcode
	asDebugOpcode
)

type phraseCache [1 << phraseBits]phrase

const eachByte = 0x0101010101010101

// find returns the entry for the text from an offset to the next stop or line end, and the offset of that byte. A new
// entry is unread. There is none for a long phrase, or near the end of the text.
func (c *phraseCache) find(text string, at int, stop byte) (*phrase, int) {
	if at+8*phraseWords > len(text) {
		return nil, at
	}
	var words [phraseWords]uint64
	window, stops, hash := text[at:at+8*phraseWords], uint64(stop)*eachByte, uint64(0)
	for k := range phraseWords {
		word := load64(window[8*k : 8*k+8])
		a, b := word^stops, word^'\n'*eachByte
		found := ((a-eachByte)&^a | (b-eachByte)&^b) & (0x80 * eachByte)
		word &= found ^ (found - 1)
		words[k], hash = word, (hash^hash>>32^word)*0x9e3779b97f4a7c15
		if found == 0 {
			continue
		}
		slot, end := hash>>(64-phraseBits), at+8*k+bits.TrailingZeros64(found)/8
		if c[slot].holds(&words) {
			return &c[slot], end
		} else if c[slot^1].holds(&words) {
			return &c[slot^1], end
		}
		c[slot^1], c[slot] = c[slot], phrase{text: words}
		return &c[slot], end
	}
	return nil, at
}

func (p *phrase) holds(w *[phraseWords]uint64) bool {
	t := &p.text
	return (t[0]^w[0])|(t[1]^w[1])|(t[2]^w[2])|(t[3]^w[3])|(t[4]^w[4])|(t[5]^w[5]) == 0
}

// learn notes that the phrase is the operand o, unless that belongs to one function or points into the text.
func (p *phrase) learn(as role, o *Operand) {
	if (o.Kind == Immediate || o.Kind == Register && !o.Reg.IsVirtual()) && o.Tied == 0 && o.spelt == asRead {
		p.role, p.kind, p.flags, p.reg, p.value = as, o.Kind, o.Flags, o.Reg, o.Imm
	}
}

// knownOperands takes operands for as long as they are known phrases, digits or bare virtual registers, spaced as llc prints
// them. It returns the phrase that it stopped at, if that has an entry, and where it ends.
func (p *parser) knownOperands() (next *phrase, end int) {
	text, at := p.text, p.at
	for at+8*phraseWords < len(text) {
		if len(p.ops) == cap(p.ops) {
			p.moreOperands()
		}
		o, sigil, flags := &p.ops[:len(p.ops)+1][len(p.ops)], at, RegFlags(0)
		if strings.HasPrefix(text[at:], "killed %") {
			sigil, flags = at+len("killed "), Killed
		}
		if text[sigil] == '%' {
			var r Reg
			if r, end = p.knownVirtual(sigil); r == NoReg || text[end] != ',' && text[end] != '\n' {
				break
			}
			o.Kind, o.Flags, o.Reg, o.spelt = Register, flags, r, asRead
		} else if digit := text[at] - '0'; digit < 10 && text[at+1] == ',' {
			o.Kind, o.Imm, o.spelt, end = Immediate, int64(digit), asRead, at+1
		} else if next, end = p.phrases.find(text, at, ','); next != nil && next.role == asOperand {
			o.Kind, o.Flags, o.Reg, o.Imm, o.spelt = next.kind, next.flags, next.reg, next.value, asRead
		} else {
			break
		}
		p.ops, next = p.ops[:len(p.ops)+1], nil
		if text[end] == '\n' {
			p.at, p.end, p.c = end, end, '\n'
			return nil, end
		} else if text[end+1] != ' ' || end+2 == len(text) || is(text[end+2], spaceChar) {
			p.moveTo(end + 1)
			return nil, end
		}
		at = end + 2
		p.end = end + 1
	}
	p.at, p.c = at, text[at]
	return next, end
}

// knownVirtual returns the numbered register at an offset, if it has been read before, and where it ends.
// There must be ten more bytes of text.
func (p *parser) knownVirtual(at int) (Reg, int) {
	digits, number, n := p.text[at+1:at+10], uint32(0), 0
	for ; n < 8 && digits[n]-'0' < 10; n++ {
		number = number*10 + uint32(digits[n]-'0')
	}
	if n == 0 || uint64(number) >= uint64(len(p.numbered.dense)) {
		return NoReg, at
	}
	return Reg(p.numbered.dense[number]), at + 1 + n
}

// knownResult takes an only result with its "=", if it is a known phrase or a listed register with its class. If not, it
// returns the phrase that it stopped at, and the offset of the "=" that should end it.
func (p *parser) knownResult() (taken bool, next *phrase, end int) {
	at, r := p.at, NoReg
	if at+8*phraseWords > len(p.text) {
		return false, nil, at
	} else if p.c == '%' {
		if r, at = p.knownVirtual(at); r == NoReg {
			return false, nil, at
		}
	}
	switch next, end = p.phrases.find(p.text, at, '='); {
	case next == nil:
		return false, nil, end
	case next.role == asResult && r == NoReg:
		o := p.addOperand()
		o.Kind, o.Flags, o.Reg = Register, next.flags, next.reg
	case next.role == asClass && r != NoReg && p.f.VRegs[r].Class == Sym(next.value):
		o := p.addOperand()
		o.Kind, o.Flags, o.Reg, o.spelt = Register, Def, r, asRead|withClass
	default:
		return false, next, end
	}
	p.moveTo(end + 1)
	return true, nil, end
}

// learnResult notes the meaning of the phrase that knownResult stopped at.
func (p *parser) learnResult(next *phrase, o *Operand) {
	if byte(next.text[0]) != ':' {
		next.learn(asResult, o)
	} else if class := p.f.VRegs[o.Reg].Class; o.spelt == asRead|withClass && class != 0 {
		next.role, next.value = asClass, int64(class)
	}
}

// knownOpcode takes the flags and the opcode of i, for as long as they are known phrases.
func (p *parser) knownOpcode(i *Instr) {
	for i.Op == 0 {
		word, end := p.phrases.find(p.text, p.at, ' ')
		if word == nil || word.role < asFlag && !p.learnWord(word, p.text[p.at:end]) {
			return
		}
		if word.role == asFlag {
			i.Flags |= InstrFlags(word.value)
		} else {
			i.Op, i.Debug = Sym(word.value), word.role == asDebugOpcode
		}
		p.moveTo(end)
	}
}

// learnWord reports whether a phrase is an instruction's flag or opcode, and notes which.
func (p *parser) learnWord(into *phrase, text string) bool {
	if text == "" || p.word() != text || !p.isFlagOrOpcode(text) {
		return false
	}
	w := p.words.lookup(text)
	if into.role, into.value = asOpcode, int64(w.sym); w.instrFlag != 0 {
		into.role, into.value = asFlag, int64(w.instrFlag)
	} else if w.debug {
		into.role = asDebugOpcode
	}
	return true
}
