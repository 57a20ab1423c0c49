package mir

import (
	"slices"
	"strings"
)

// instruction reads one into i, and its operands into p.ops, which is empty
// and zeroed:
//
//	(register ("," register)* "=")? flag* opcode operands attributes ("::" memory)?
func (p *parser) instruction(i *Instr) {
	p.results()
	i.NumDefs = int32(len(p.ops))
	for p.knownOpcode(i); i.Op == 0; {
		name := p.word()
		if name == "" || !p.isFlagOrOpcode(name) {
			p.expected("a machine instruction")
		}
		w := p.words.lookup(name)
		if p.pass(name); w.instrFlag == 0 {
			i.Op, i.Debug = w.sym, w.debug
		}
		i.Flags |= w.instrFlag
	}
	p.operands(i)
	p.explicitFirst(i)
	if p.c == ':' {
		p.moveTo(p.at + 2)
		i.Mem = p.memOperands(nil)
	}
}

func (p *parser) isFlagOrOpcode(name string) bool {
	return p.words.lookup(name).regFlag == 0 && name != "_" && !strings.HasPrefix(name, "bb.")
}

// results reads the registers before the "=", if there are any.
func (p *parser) results() {
	if 'A' <= p.c && p.c <= 'Z' {
		return
	}
	var next *phrase
	var end int
	if p.f != nil {
		var taken bool
		if taken, next, end = p.knownResult(); taken {
			return
		}
	}
	if name := p.word(); p.c != '%' && p.c != '$' && name != "_" && (name == "" || p.words.lookup(name).regFlag == 0) {
		return
	}
	for more := true; more; more = p.take(',') {
		start := p.at
		p.register(p.addOperand(), Def)
		p.noteSpan(start)
	}
	if next != nil && len(p.ops) == 1 && p.at == end && p.c == '=' {
		p.learnResult(next, &p.ops[0])
	}
	p.expect('=')
}

// operands reads those after the opcode, and then the attributes.
func (p *parser) operands(i *Instr) {
	for !p.atOperandsEnd() {
		var next *phrase
		var end int
		if p.f != nil {
			if next, end = p.knownOperands(); p.atOperandsEnd() {
				return
			}
		}
		start, o := p.at, p.addOperand()
		if !p.operand(o) {
			o.spelt, p.ops = 0, p.ops[:len(p.ops)-1]
			p.attributes(i)
			return
		}
		if p.noteSpan(start); next != nil && p.end == end {
			next.learn(asOperand, o)
		}
		if !p.take(',') && !p.atOperandsEnd() {
			p.expected("',' before the next machine operand")
		}
	}
}

// explicitFirst moves the explicit operands ahead of the implicit registers,
// as llc does wherever those are written, and counts them. Inline assembly
// keeps its order.
func (p *parser) explicitFirst(i *Instr) {
	results := int(i.NumDefs)
	i.NumExplicit = 0
	for k := range p.ops {
		switch {
		case p.ops[k].Flags&Implicit == 0:
			for at := k; at > int(i.NumExplicit); at-- {
				slices.Reverse(p.ops[at-1 : at+1])
				if p.f == nil {
					slices.Reverse(p.spans[at-1 : at+1])
				}
			}
			i.NumExplicit++
		case k < results:
			i.NumDefs--
		case i.Op == inlineAsm || i.Op == inlineAsmBranch:
			return
		}
	}
}

var inlineAsm, inlineAsmBranch = Intern("INLINEASM"), Intern("INLINEASM_BR")

func (p *parser) atOperandsEnd() bool {
	return p.c == '\n' || p.c == '{' || p.c == ':' && p.peek(1) == ':'
}

func (p *parser) addOperand() *Operand {
	n := len(p.ops)
	if n == cap(p.ops) {
		p.moreOperands()
	}
	p.ops = p.ops[:n+1]
	p.ops[n].spelt = asRead
	return &p.ops[n]
}

// moreOperands moves the operands of the current instruction to a new slab.
func (p *parser) moreOperands() {
	var more slab[Operand]
	more.reserve(2*len(p.ops) + 16)
	if p.arena != nil {
		more.reserve(min(2*cap(p.arena.operands), maxDoubled))
		p.arena.operands = more
	}
	p.ops = append(more, p.ops...)
}

func (p *parser) noteSpan(start int) {
	if p.f == nil {
		p.spans = append(p.spans, span{int32(start), int32(p.end)})
	}
}

func isAttribute(word string) bool {
	switch word {
	case "pre-instr-symbol", "post-instr-symbol", "heap-alloc-marker", "pcsections", "mmra", "cfi-type",
		"deactivation-symbol", "debug-instr-number", "debug-location":
		return true
	}
	return false
}

// attributes reads what follows the operands, up to the memory operands.
func (p *parser) attributes(i *Instr) {
	for start := p.at; !p.atOperandsEnd(); p.take(',') {
		name := p.word()
		if !isAttribute(name) || i.DebugLoc != "" {
			p.expected("the end of the machine instruction")
		}
		p.pass(name)
		value := p.at
		switch name {
		case "debug-location":
			p.metadata("a metadata node after 'debug-location'")
			i.DebugLoc = p.text[value:p.end]
			continue
		case "cfi-type", "debug-instr-number":
			p.integer("an integer literal after '" + name + "'")
		case "deactivation-symbol":
			p.global()
		default:
			p.metadata("a symbol or a metadata node")
		}
		i.Attrs = p.text[start:p.end]
	}
}

// register reads: flag* name ("." subregister)? (":" class)? ("(" (type | tie) ")")?
func (p *parser) register(o *Operand, flags RegFlags) {
	for p.c != '%' && p.c != '$' {
		name := p.word()
		if name == "_" {
			break
		}
		flag := p.words.lookup(name).regFlag
		if flag == 0 {
			p.expected("a register after register flags")
		}
		if flags|flag == flags {
			p.failAt(p.at, "duplicate '%s' register flag", name)
		}
		flags |= flag
		p.pass(name)
	}
	o.Kind, o.Flags = Register, flags
	switch p.c {
	case '%':
		o.Reg = p.virtual()
	case '$':
		o.Reg = p.physical()
	default:
		p.take('_')
	}
	if p.c != ',' && p.c != '\n' {
		p.registerSuffixes(o)
	}
	if flags&(Def|Killed) == Def|Killed {
		p.failAt(p.at, "cannot have a killed def operand")
	}
	if flags&(Def|Dead) == Dead {
		p.failAt(p.at, "cannot have a dead use operand")
	}
}

func (p *parser) physical() Reg {
	name := p.text[p.at+1 : skipAll(p.text, p.at+1, registerChar)]
	if name == "" {
		p.expected("the name of a register after '$'")
	}
	p.moveTo(p.at + 1 + len(name))
	if name == "noreg" {
		return NoReg
	}
	return Physical(p.words.lookup(name).sym)
}

// virtual takes a virtual register. Without a function, they are all the first.
func (p *parser) virtual() Reg {
	start, r := p.at+1, Reg(1)
	if is(p.peek(1), digitChar) {
		number, end := p.index(start)
		if p.f != nil {
			if r = Reg(p.numbered.get(number)); r == 0 {
				r = p.addNumbered(number, p.text[start:end])
			}
		}
		p.moveTo(end)
		return r
	}
	name := p.text[start:skipAll(p.text, start, registerChar)]
	if name == "" || p.literalPrefix() != "" {
		p.expected("a register")
	}
	if p.f != nil {
		if r = p.named[name]; r == 0 {
			if p.named == nil {
				p.named = make(map[string]Reg, min(strings.Count(p.text[start:], "="), cap(p.f.places)))
			}
			r = p.addVReg(name)
			p.named[name] = r
		}
	}
	p.moveTo(start + len(name))
	return r
}

func (p *parser) registerSuffixes(o *Operand) {
	if p.take('.') {
		o.Sub = p.words.lookup(p.expectWord("a subregister index after '.'")).sym
		if !o.Reg.IsVirtual() {
			p.failAt(p.at, "subregister index expects a virtual register")
		}
	}
	if p.c == ':' && p.peek(1) != ':' {
		if !o.Reg.IsVirtual() {
			p.failAt(p.at, "register class specification expects a virtual register")
		}
		p.take(':')
		start := p.at
		class := p.class(o.Reg)
		if o.spelt |= withClass; p.f != nil && class != noClass {
			v := &p.f.VRegs[o.Reg]
			if v.Class != 0 && v.Class != class {
				p.failAt(start, "conflicting register classes, previously: %s", v.Class.String())
			}
			v.Class, v.readClass = class, class
		}
	}
	if !p.take('(') {
		return
	}
	switch start := p.at; {
	case o.Flags&Def == 0 && p.takeWord("tied-def"):
		index, _ := p.integer("an integer literal after 'tied-def'")
		o.Tied = uint8(min(uint64(index), maxTied) + 1)
	case !o.Reg.IsVirtual() && o.Flags&Def != 0:
		p.failAt(start, "unexpected type on physical register")
	default:
		llt := p.typeSym()
		if o.spelt |= withType; p.f != nil && o.Reg.IsVirtual() {
			v := &p.f.VRegs[o.Reg]
			if v.Type != 0 && v.Type != llt {
				p.failAt(start, "inconsistent type for generic virtual register")
			}
			v.Type, v.readType = llt, llt
		}
	}
	p.expect(')')
}

// class takes the name of a class or bank. That is mostly the one r has already.
func (p *parser) class(r Reg) Sym {
	if p.f != nil {
		if known := p.f.VRegs[r].Class; known != 0 && p.takeWord(known.String()) {
			return known
		}
	}
	return p.words.lookup(p.expectWord("a register class or register bank name")).sym
}

// maxTied is the highest operand index that Operand.Tied can hold.
const maxTied = 254
