package mir

import (
	"errors"
	"math"
	"math/big"
	"strconv"
	"strings"
)

// ParseOperand reads one operand that is not a virtual register, such as
// `i32 8`, `undef $vgpr0` or `intpred(eq)`. A `%bb.N` gives a BlockRef whose
// Imm is N.
func ParseOperand(text string) (Operand, error) {
	p := newParser(text)
	defer p.free()
	var o Operand
	stopped := attempt(func() {
		if p.moveTo(0); !p.operand(&o) {
			p.expected("a machine operand")
		}
		if p.at < len(text) {
			p.expected("the end of the operand")
		}
		if o.Reg.IsVirtual() {
			p.failAt(0, "a virtual register is not a literal")
		}
	})
	if stopped != nil {
		return Operand{}, errors.New(stopped.message)
	}
	return o.Detached(), nil
}

// operand reads one into o. It returns false at an attribute of the instruction.
func (p *parser) operand(o *Operand) bool {
	switch start := p.at; {
	case p.c == '$' || p.c == '%' && (is(p.peek(1), digitChar) || p.literalPrefix() == ""):
		p.register(o, 0)
	case p.atInteger():
		value, fits := p.integer("")
		if !fits {
			p.failAt(start, "integer literal is too large to be an immediate operand")
		}
		o.Kind, o.Imm = Immediate, value
	case is(p.c, letterChar):
		return p.wordOperand(o)
	case p.c == '%':
		p.percentOperand(o)
	case p.c == '@' || p.c == '&':
		p.name(1)
		o.Text = p.text[start:p.end]
		if name := o.Text[1:]; name == "" {
			p.failAt(start, "expected a name after '%s'", o.Text)
		} else if len(name) > 2 && name[0] == '"' && is(name[1], letterChar) && skipAll(name, 1, nameChar) == len(name)-1 {
			o.Text = o.Text[:1] + name[1:len(name)-1]
		}
		p.addOffset(o)
	case p.c == '!' || p.c == '<':
		p.metadata("")
		o.Text = p.canonical(start)
		p.addOffset(o)
	default:
		p.expected("a machine operand")
	}
	return true
}

// literalPrefix returns how the current token starts, if it has a "%" and yet is no register.
func (s *scanner) literalPrefix() string {
	end := skipAll(s.text, s.at+1, registerChar)
	if end == len(s.text) || s.text[end] != '.' {
		return ""
	}
	switch prefix := s.text[s.at : end+1]; prefix {
	case "%bb.", "%subreg.", "%ir.", "%ir-block.":
		return prefix
	case "%stack.", "%fixed-stack.", "%const.", "%jump-table.":
		if is(s.peek(len(prefix)), digitChar) {
			return prefix
		}
	}
	return ""
}

// slot takes a numbered object such as "%stack.0.name", and returns it without the name.
func (s *scanner) slot(prefix string) string {
	start := s.at
	_, end := s.index(start + len(prefix))
	s.passName(end)
	return s.text[start:end]
}

func (p *parser) percentOperand(o *Operand) {
	switch start, prefix := p.at, p.literalPrefix(); prefix {
	case "%bb.":
		number := p.blockReference()
		o.Kind, o.Imm = BlockRef, int64(number)
		if f := p.f; f != nil {
			p.refs = append(p.refs, blockRef{number, int32(start), int32(len(f.Blocks) - 1), int32(len(f.places)), int32(len(p.ops) - 1)})
		}
	case "%subreg.":
		p.name(len(prefix))
		if o.Kind, o.Sub = SubRegIndex, p.words.lookup(unquoteIR(p.text[start+len(prefix):p.end])).sym; o.Sub == 0 {
			p.failAt(start, "expected a subregister index after '%s'", prefix)
		}
	case "%ir.", "%ir-block.":
		p.expected("a machine operand")
	default:
		o.Text = p.slot(prefix)
		p.addOffset(o)
	}
}

func (p *parser) addOffset(o *Operand) {
	if offset := p.offset(); offset != 0 {
		o.Text = string(appendOffset([]byte(o.Text), offset))
	}
}

func appendOffset(out []byte, offset int64) []byte {
	switch {
	case offset > 0:
		return strconv.AppendInt(append(out, " + "...), offset, 10)
	case offset < 0:
		return strconv.AppendUint(append(out, " - "...), uint64(-offset), 10)
	}
	return out
}

// wordOperand reads an operand that starts with an identifier.
func (p *parser) wordOperand(o *Operand) bool {
	start, name := p.at, p.word()
	if flag := p.words.lookup(name).regFlag; flag != 0 || name == "_" {
		if flag != 0 {
			p.pass(name)
		}
		p.register(o, flag)
		return true
	}
	if isAttribute(name) {
		return false
	}
	if strings.HasPrefix(name, "bb.") {
		p.failAt(start, "basic block definition should be located at the start of the line")
	}
	p.pass(name)
	if bits, end, _ := digits(name, 1); name[0] == 'i' && end > 1 && end == len(name) {
		p.typedInt(o, start, bits)
		return true
	}
	switch name {
	case "half", "bfloat", "float", "double", "x86_fp80", "fp128", "ppc_fp128":
		p.float(o, start, name)
	case "target-flags":
		p.flagged(o, start)
	default:
		if shape, ok := cfiShapes[name]; ok {
			p.cfi(shape)
		} else if p.c == '(' || name == "shufflemask" {
			p.arguments(name)
			if name == "CustomRegMask" {
				o.Kind = RegMask
			}
		} else {
			o.Kind = RegMask
		}
		o.Text = p.canonical(start)
		p.addOffset(o)
	}
	return true
}

func (p *parser) typedInt(o *Operand, start int, bits uint64) {
	var value int64
	fits := true
	if bits == 0 {
		p.failAt(start, "an integer type has at least one bit")
	}
	if p.takeWord("true") {
		value = 1
	} else if !p.takeWord("false") {
		at := p.at
		value, _ = p.integer("an integer literal")
		if bits > 64 {
			value, fits = wideInt(p.text[at:], bits)
		}
	}
	if !fits || bits > math.MaxUint16 {
		o.Text = p.canonical(start)
		return
	}
	spare := 64 - min(bits, 64)
	o.Kind, o.Bits, o.Imm = TypedInt, uint16(bits), value<<spare>>spare
}

// wideInt returns the number that text starts with, sign-extended from a width
// over 64 bits, and whether an int64 holds that.
func wideInt(text string, bits uint64) (int64, bool) {
	_, end, _ := digits(text, 1)
	if bits > math.MaxUint16 || uint64(end) > bits {
		return 0, false
	}
	n, _ := new(big.Int).SetString(text[:end], 10)
	modulus := new(big.Int).Lsh(big.NewInt(1), uint(bits))
	if n.Mod(n, modulus).Bit(int(bits)-1) == 1 {
		n.Sub(n, modulus)
	}
	return n.Int64(), n.IsInt64()
}

func (p *parser) float(o *Operand, start int, typeName string) {
	end := p.at
	for end < len(p.text) && (is(p.text[end], nameChar) || p.text[end] == '+') {
		end++
	}
	literal := p.text[p.at:end]
	if !p.atInteger() {
		p.expected("a floating point literal")
	}
	if strings.Contains(typeName, "fp") {
		p.moveTo(end)
		o.Text = p.canonical(start)
		return
	}
	bits, ok := floatBits(literal)
	if !ok {
		p.expected("a floating point literal")
	}
	p.moveTo(end)
	o.Kind, o.Sub, o.Imm = Float, p.words.lookup(typeName).sym, int64(bits)
}

// flagged reads the rest of: "target-flags" "(" name ("," name)* ")" operand
func (p *parser) flagged(o *Operand, start int) {
	p.expect('(')
	for more := true; more; more = p.take(',') {
		if p.c == '<' { // llc prints a flag that has no name, though it cannot read it
			p.group('<', '>')
		} else {
			p.expectWord("the name of the target flag")
		}
	}
	p.expect(')')
	flags, inner := p.canonical(start), p.at
	if p.word() == "target-flags" || !p.operand(o) {
		p.expected("a machine operand")
	}
	if o.Kind == Register {
		p.failAt(inner, "register operands can't have target flags")
	}
	if o.Text == "" {
		o.Text = p.canonical(inner)
	}
	*o = Operand{spelt: o.spelt, Text: flags + " " + o.Text}
}

func (s *scanner) global() {
	if s.c != '@' {
		s.expected("a global value")
	}
	s.name(1)
}

// arguments reads the parenthesis after a word such as intpred.
func (p *parser) arguments(name string) {
	switch name {
	case "shufflemask":
		if !p.take('(') {
			p.expected("syntax shufflemask(<integer or undef>, ...)")
		}
		for more := true; more; more = p.take(',') {
			if !p.takeWord("undef") {
				p.integer("integer constant")
			}
		}
	case "blockaddress":
		p.take('(')
		p.global()
		if p.expect(','); !p.startsWith("%ir-block.") {
			p.expected("an IR block reference")
		}
		p.name(len("%ir-block."))
	case "target-index":
		p.take('(')
		p.expectWord("the name of the target index")
	case "intpred", "floatpred":
		p.take('(')
		p.expectWord("a predicate")
	default:
		p.group('(', ')')
		return
	}
	p.expect(')')
}

// cfiShapes gives the arguments of each call-frame directive: r for a register,
// n for a number, and * for any more numbers.
var cfiShapes = map[string]string{
	"same_value": "r", "offset": "rn", "rel_offset": "rn", "def_cfa_register": "r", "def_cfa_offset": "n",
	"adjust_cfa_offset": "n", "def_cfa": "rn", "llvm_def_aspace_cfa": "rnn", "remember_state": "",
	"restore": "r", "restore_state": "", "undefined": "r", "register": "rr", "window_save": "",
	"negate_ra_sign_state": "", "negate_ra_sign_state_with_pc": "", "escape": "n*",
}

func (p *parser) cfi(shape string) {
	if p.c == '<' { // a label, which llc prints but cannot read
		p.group('<', '>')
	}
	for k, argument := range shape {
		if argument == '*' {
			for p.c == ',' && is(p.peek(skipBlanks(p.text, p.at+1)-p.at), digitChar) {
				p.take(',')
				p.number("a hexadecimal literal")
			}
			return
		}
		if k > 0 {
			p.expect(',')
		}
		if argument == 'n' {
			p.number("a cfi offset")
		} else if p.c == '$' {
			p.physical()
		} else {
			p.expected("a cfi register")
		}
	}
}

// canonical returns the tokens taken since start, spaced as llc spaces them.
func (p *parser) canonical(start int) string {
	source := p.text[start:p.end]
	if !strings.ContainsAny(source, " \t\r,/:") {
		return source
	}
	out, s := p.scratch[:0], scanner{text: source}
	for s.moveTo(0); s.at < len(source); {
		if len(out) > 0 {
			last := out[len(out)-1]
			if last == ',' || last == ':' || s.at > s.end && last != '(' && last != '!' && !strings.Contains("(),:", string(s.c)) {
				out = append(out, ' ')
			}
		}
		from := s.at
		s.token()
		out = append(out, source[from:s.end]...)
	}
	if p.scratch = out; string(out) == source {
		return source
	}
	return string(out)
}

// floatBits returns the bits, as a float64, of a literal of at most that width.
func floatBits(literal string) (uint64, bool) {
	hex, isHex := strings.CutPrefix(literal, "0x")
	if !isHex {
		value, err := strconv.ParseFloat(literal, 64)
		return math.Float64bits(value), err == nil || errors.Is(err, strconv.ErrRange)
	}
	for _, format := range shortFloats {
		if rest, ok := strings.CutPrefix(hex, format.letter); ok {
			bits, err := strconv.ParseUint(rest, 16, 16)
			return format.widen(bits), err == nil
		}
	}
	bits, err := strconv.ParseUint(hex, 16, 64)
	return bits, err == nil
}
