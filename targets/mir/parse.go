package mir

import (
	"strconv"
	"strings"
	"sync"
)

// Dialect is what the reader has to know of a target: which opcodes never fall
// through, for the successors that the text leaves out.
type Dialect interface{ IsBarrier(op Sym) bool }

// parsed is what Parse keeps for the printer.
type parsed struct {
	arena      *arena // nil until the body is parsed
	failure    *Error
	dialect    Dialect
	scanned    string  // see scannedText
	places     []place // by the ID of each instruction that was read
	table      table
	readVRegs  Reg   // the first register that is new
	nextNumber int64 // above that of every register that was read
	isSSA      bool
	noVRegs    bool
}

// place is where the source has an instruction.
type place struct {
	instr *Instr
	span
	opener, closer int32 // the offsets of a "{" and a "}" after it, or 0
	bundled        bool
}

// parser reads one body. Its tables are used again for the next.
type parser struct {
	scanner
	words   *wordCache
	phrases *phraseCache
	f       *Function // nil if only syntax is wanted
	arena   *arena

	numbered numbering
	named    map[string]Reg
	labels   numbering
	refs     []blockRef
	liveIns  []Reg
	seen     []int32 // by block index, for successors
	ops      []Operand
	spans    []span // of ops, if f is nil
	scratch  []byte
}

// blockRef is a "%bb.N" that waits until all blocks are known.
type blockRef struct {
	number  uint32
	offset  int32
	block   int32 // the index of the block that holds it
	instr   int32 // -1 in a successors: list
	operand int32
}

var parsers = sync.Pool{New: func() any { return &parser{words: new(wordCache), phrases: new(phraseCache)} }}

func newParser(text string) *parser {
	p := parsers.Get().(*parser)
	p.scanner = scanner{text: text}
	return p
}

func (p *parser) free() {
	p.text, p.f, p.arena, p.named, p.ops, p.spans = "", nil, nil, nil, nil, p.spans[:0]
	parsers.Put(p)
}

// Parse fills Blocks and VRegs. A second call only repeats the first's result.
// An error is an *Error, and leaves the function unparsed. With a nil dialect,
// every block may fall through.
func (f *Function) Parse(d Dialect) error {
	if f.arena == nil && f.failure == nil {
		p := newParser(f.scannedText())
		defer p.free()
		f.dialect, f.scanned = d, p.text
		if stopped := attempt(func() { p.function(f) }); stopped != nil {
			clear(p.ops) // they lie in the arena, past what was taken
			f.release()
			f.failure = f.errorOf(stopped)
		}
	}
	if f.failure != nil {
		return f.failure
	}
	return nil
}

// IsSSA reports whether the function was in SSA form when it was parsed: its
// body was, and its header did not deny it.
func (f *Function) IsSSA() bool { return f.isSSA }

// NoVRegs reports whether the function had no virtual register when it was
// parsed, and its header did not deny that.
func (f *Function) NoVRegs() bool { return f.noVRegs }

func (p *parser) function(f *Function) {
	a := arenas.Get().(*arena)
	p.f, p.arena, f.arena = f, a, a
	body := f.text[f.body.start:f.body.end]
	lines := min(strings.Count(body, "\n")+1, len(body)/16)
	a.instrs.reserve(lines)
	a.operands.reserve(min(strings.Count(body, ",")+2*lines, len(body)/6))
	a.places.reserve(lines)
	listed := 0
	if table := f.field("registers"); table != nil {
		listed = int(table.end-table.value) / len(noHints)
	}
	a.vregs.reserve(max(lines, listed) + 1)
	f.places, f.VRegs = a.places, append(a.vregs, VReg{})
	p.numbered.reset(len(f.text))
	p.labels.reset(len(body))
	p.refs = p.refs[:0]

	p.refuseLoneReturn(int(f.body.start))
	p.registerTable()
	p.line = f.bodyLine
	p.moveTo(int(f.body.start))
	for p.skipLines() {
		if !p.startsWith("bb.") {
			p.expected("a basic block definition before instructions")
		}
		p.block()
	}
	p.connect()
	f.NumInstrs, f.readVRegs = int32(len(f.places)), Reg(len(f.VRegs))
	p.properties()
}

// block reads: label lists (instruction "{"? | "}")*
func (p *parser) block() {
	f, b := p.f, p.label()
	p.lists(b)
	b.read.start = int32(len(f.places))
	opener := 0
	for p.skipLines() && !(p.c == 'b' && p.startsWith("bb.")) {
		if p.c == '}' {
			if opener == 0 {
				p.failAt(p.at, "extraneous closing brace ('}')")
			}
			f.places[len(f.places)-1].closer, opener = int32(p.at), 0
			p.take('}')
			continue
		}
		i := &p.arena.instrs.take(1)[0]
		i.ID, i.Line, i.Bundled = int32(len(f.places)), p.line, opener != 0
		at := place{instr: i, span: span{start: int32(p.at)}, bundled: i.Bundled}
		p.ops = p.arena.operands[len(p.arena.operands):]
		p.instruction(i)
		at.end = int32(p.end)
		i.Ops = p.arena.operands.take(len(p.ops))
		f.appendRead(i, b)
		if p.c == '{' {
			if opener != 0 {
				p.failAt(p.at, "nested instruction bundles are not allowed")
			}
			opener, at.opener = p.at, int32(p.at)
			p.take('{')
		}
		f.places = append(f.places, at)
	}
	if opener != 0 {
		p.expected("'}'")
	}
	b.read.end = int32(len(f.places))
}

// appendRead is attach for an instruction that was just read, which nothing watches yet.
func (f *Function) appendRead(i *Instr, b *Block) {
	if i.Block, i.Prev, i.Order = b, b.Last, orderGap; b.Last == nil {
		b.First = i
	} else {
		b.Last.Next, i.Order = i, b.Last.Order+orderGap
	}
	b.Last = i
	for k := range i.Ops {
		o := &i.Ops[k]
		if o.Parent = i; o.Reg.IsVirtual() {
			f.link(o)
		}
	}
}

// blockNumber reads the number of "bb.N" or "%bb.N", and where it ends.
func (p *parser) blockNumber(prefix string) (number uint32, end int) {
	if !is(p.peek(len(prefix)), digitChar) {
		p.failAt(p.at+len(prefix), "expected a number after '%s'", prefix)
	}
	return p.index(p.at + len(prefix))
}

// blockReference takes "%bb.N" and the name after it.
func (p *parser) blockReference() uint32 {
	number, end := p.blockNumber("%bb.")
	p.passName(end)
	return number
}

// label reads: "bb." number ("." name)? ("(" attributes ")")? ":"
func (p *parser) label() *Block {
	b, start := &p.arena.blocks.take(1)[0], p.at
	b.Index, b.Line, b.labelStart = len(p.f.Blocks), p.line, int32(start)
	number, _ := p.blockNumber("bb.")
	if p.labels.get(number) != 0 {
		p.failAt(start, "redefinition of machine basic block with id #%s", strconv.Itoa(int(number)))
	}
	p.labels.set(number, int32(b.Index+1))
	p.passLabel(start)
	b.Number, b.labelEnd, b.listsEnd = int(number), int32(p.end), int32(p.end)
	p.f.Blocks = append(p.f.Blocks, b)
	return b
}

// lists reads any number of successors: and liveins: lines.
func (p *parser) lists(b *Block) {
	p.liveIns = p.liveIns[:0]
	for p.skipLines() {
		successors := p.takeWord("successors")
		if !successors && !p.takeWord("liveins") {
			break
		}
		p.expect(':')
		b.listsSuccs = b.listsSuccs || successors
		for more := p.c != '\n'; more; more = p.take(',') {
			if successors {
				p.successor(b)
			} else {
				p.liveIn()
			}
		}
		if p.c != '\n' {
			p.expected("line break at the end of a list")
		}
		b.listsEnd = int32(p.end)
	}
	if len(p.liveIns) > 0 {
		b.LiveIns = p.arena.liveIns.take(len(p.liveIns))
		copy(b.LiveIns, p.liveIns)
	}
}

func (p *parser) successor(b *Block) {
	if !p.startsWith("%bb.") {
		p.expected("a machine basic block reference")
	}
	offset := int32(p.at)
	p.refs = append(p.refs, blockRef{number: p.blockReference(), offset: offset, block: int32(b.Index), instr: -1})
	if p.take('(') {
		p.number("an integer literal after '('")
		p.expect(')')
	}
}

func (p *parser) liveIn() {
	if p.c != '$' {
		p.expected("a named register")
	}
	known, end := p.phrases.find(p.text, p.at, ',')
	if known != nil && known.role == asOperand && known.reg != NoReg {
		p.liveIns = append(p.liveIns, known.reg)
		p.moveTo(end)
		return
	}
	r := p.physical()
	if r != NoReg {
		p.liveIns = append(p.liveIns, r)
	}
	if known != nil && p.end == end {
		known.learn(asOperand, &Operand{Kind: Register, Reg: r, spelt: asRead})
	}
	if p.take(':') {
		p.number("a lane mask")
	}
}

// properties settles IsSSA and NoVRegs.
func (p *parser) properties() {
	f := p.f
	claimed, stated := f.Property("isSSA")
	f.isSSA = (claimed || !stated) && f.hasSSAForm()
	if claimed && !f.isSSA {
		for r := range f.VRegs {
			if v := &f.VRegs[r]; v.NumDefs > 1 {
				p.failAt(int(f.places[v.defs.next.Parent.ID].start), "%%%s is defined twice, but the function has 'isSSA: true'", v.Name)
			}
		}
	}
	claimed, stated = f.Property("noVRegs")
	f.noVRegs = len(f.VRegs) == 1 && !stated || claimed && !f.mentionsVRegs(1)
}

func (f *Function) hasSSAForm() bool {
	for r := range f.VRegs {
		if v := &f.VRegs[r]; v.NumDefs > 1 || v.NumDefs == 1 && v.defs.Sub != 0 {
			return false
		}
	}
	return true
}

// mentionsVRegs reports whether an operand names a register from first onwards.
func (f *Function) mentionsVRegs(first Reg) bool {
	for r := int(first); r < len(f.VRegs); r++ {
		if f.VRegs[r].mentioned() {
			return true
		}
	}
	return false
}

func (v *VReg) mentioned() bool { return v.defs != nil || v.uses != nil }

// refuseLoneReturn refuses a carriage return before the last token of a line. YAML
// takes it for a line end, so llc would read other lines than there seem to be.
func (p *parser) refuseLoneReturn(at int) {
	for {
		n := strings.IndexByte(p.text[at:], '\r')
		if n < 0 {
			return
		}
		at += n
		next := skipBlanks(p.text, at)
		if next < len(p.text) && p.text[next] != '\n' {
			p.failAt(at, "a carriage return stands within this line")
		}
		at = next
	}
}
