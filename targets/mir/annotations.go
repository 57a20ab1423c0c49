package mir

import (
	"fmt"
	"iter"
	"strconv"
	"strings"
)

// The annotations that Instr.Attrs can hold.
const (
	PreSymbol          = "pre-instr-symbol"
	PostSymbol         = "post-instr-symbol"
	HeapAllocMarker    = "heap-alloc-marker"
	PCSections         = "pcsections"
	MMRA               = "mmra"
	CFIType            = "cfi-type"
	DeactivationSymbol = "deactivation-symbol"
	DebugInstrNumber   = "debug-instr-number"
)

// attrOrder is the only order in which llc reads annotations.
var attrOrder = []string{PreSymbol, PostSymbol, HeapAllocMarker, PCSections, MMRA, CFIType, DeactivationSymbol, DebugInstrNumber}

// Annotations yields the name and the value of each annotation in Attrs.
func (i *Instr) Annotations() iter.Seq2[string, string] {
	return func(yield func(name, value string) bool) {
		if i.Attrs == "" {
			return
		}
		var pairs [][2]string
		attempt(func() {
			s := scanner{text: i.Attrs}
			for s.moveTo(0); s.c != '\n'; s.take(',') {
				name := s.expectWord("an annotation")
				start := s.at
				s.annotationValue(name)
				pairs = append(pairs, [2]string{name, s.text[start:s.end]})
			}
		})
		for _, pair := range pairs {
			if !yield(pair[0], pair[1]) {
				return
			}
		}
	}
}

func (s *scanner) annotationValue(name string) {
	switch name {
	case CFIType, DebugInstrNumber:
		s.integer("an integer")
	case DeactivationSymbol:
		s.name(1)
	default:
		s.metadata("a symbol or a metadata node")
	}
}

// Attr returns the value of an annotation, or "".
func (i *Instr) Attr(name string) string {
	if strings.Contains(i.Attrs, name) {
		for have, value := range i.Annotations() {
			if have == name {
				return value
			}
		}
	}
	return ""
}

// AttrsWith returns what Attrs would be with one annotation set.
func (i *Instr) AttrsWith(name, value string) string {
	var parts []string
	for _, each := range attrOrder {
		if each == name {
			parts = append(parts, name+" "+value)
		} else if have := i.Attr(each); have != "" {
			parts = append(parts, each+" "+have)
		}
	}
	return strings.Join(parts, ", ")
}

// SetAttrs gives an instruction in a block new annotations.
func (f *Function) SetAttrs(i *Instr, attrs string) {
	f.journal = append(f.journal, Edit{Kind: Annotated, Instr: i, Old: Operand{Text: i.Attrs}, wasEdited: i.reannotated})
	i.Attrs, i.reannotated = attrs, true
}

// Substitution says that the value which debug instructions know as an operand
// of one numbered instruction is now that of an operand of another.
type Substitution struct{ SrcInst, SrcOp, DstInst, DstOp int }

// Substitute adds an entry to the header's debugValueSubstitutions.
func (f *Function) Substitute(s Substitution) {
	f.substitutions = append(f.substitutions, s)
	f.journal = append(f.journal, Edit{Kind: Substituted})
}

// Substitutions returns those that edits have added.
func (f *Function) Substitutions() []Substitution { return f.substitutions }

const substitutionsKey = "debugValueSubstitutions"

// NewInstrNumber returns a debug-instr-number above all that the function has or
// refers to. It gives the same one until a substitution is added.
func (f *Function) NewInstrNumber() int {
	if f.readInstrNumber == 0 {
		f.readInstrNumber = 1 + f.highestReadNumber()
	}
	return f.readInstrNumber + len(f.substitutions)
}

var opDebugPHI = Intern("DBG_PHI")

func (f *Function) highestReadNumber() (highest int) {
	for _, before := range []string{DebugInstrNumber, "dbg-instr-ref(", "srcinst:", "dstinst:", "debugInstrNumberingCount:"} {
		for _, rest := range strings.Split(f.text, before)[1:] {
			start := skipBlanks(rest, 0)
			number, _ := strconv.Atoi(rest[start:skipAll(rest, start, digitChar)])
			highest = max(highest, number)
		}
	}
	for k := range f.places {
		if i := f.places[k].instr; i.Op == opDebugPHI && len(i.Ops) > 1 {
			highest = max(highest, int(i.Ops[1].Imm))
		}
	}
	return highest
}

// addSubstitutions writes the new substitutions after those that were read.
func (p *printer) addSubstitutions() {
	if len(p.substitutions) == 0 {
		return
	}
	var entries []string
	list := p.field(substitutionsKey)
	if list != nil {
		if node, _ := p.decode(list); node != nil {
			for _, entry := range node.Content {
				var fields []string
				for k := 0; k+1 < len(entry.Content); k += 2 {
					fields = append(fields, entry.Content[k].Value+": "+entry.Content[k+1].Value)
				}
				entries = append(entries, "{ "+strings.Join(fields, ", ")+" }")
			}
		}
	}
	for _, s := range p.substitutions {
		entries = append(entries, fmt.Sprintf("{ srcinst: %d, srcop: %d, dstinst: %d, dstop: %d, subreg: 0 }", s.SrcInst, s.SrcOp, s.DstInst, s.DstOp))
	}
	at := int(p.field("body").start)
	newline := endingAt(p.text, at) + indentAt(p.text, at)
	text := newline + "  - " + strings.Join(entries, newline+"  - ")
	if list == nil {
		p.write(substitutionsKey, ":", text, newline)
		p.replace(at, at)
	} else {
		p.write(text)
		p.replace(int(list.value), p.contentEnd(list))
	}
}

// SetOrigin records that a new call takes the place of an old one, so that what
// the header says of that call site goes to it.
func (f *Function) SetOrigin(call, old *Instr) {
	if !f.WasRead(old) {
		old = f.origins[old]
	}
	if f.origins == nil {
		f.origins = map[*Instr]*Instr{}
	}
	f.origins[call] = old
}

// Origin returns the call that was read and whose place a new one has taken, or nil.
func (f *Function) Origin(call *Instr) *Instr { return f.origins[call] }
