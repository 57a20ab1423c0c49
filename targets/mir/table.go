package mir

import (
	"math"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// table is the layout of a function's registers: list.
type table struct {
	first    int32 // the offset of the first entry, at its "-" if it has one; 0 if there is none
	flow     bool  // it is in square brackets
	anchored bool  // a class has a YAML anchor, so other entries may depend on it
}

// registerTable reads the registers: list, if there is one.
func (p *parser) registerTable() {
	f := p.f
	list := f.field("registers")
	if list == nil {
		return
	}
	if !p.plainTable(f.text[:list.end], int(list.value)) {
		clear(f.VRegs)
		f.VRegs, f.table = f.VRegs[:1], table{}
		p.numbered.reset(len(f.text))
		p.decodedTable(list)
	}
}

// noHints is what llc writes after the class of most registers.
const noHints = ", preferred-register: '', flags: [  ] "

// plainTable reads the list if it is laid out as llc does it.
func (p *parser) plainTable(text string, at int) bool {
	const idKey, classKey = "- { id: ", ", class: "
	at = skipYAMLSpace(text, at)
	if strings.HasPrefix(text[at:], "[]") {
		return skipYAMLSpace(text, at+2) == len(text)
	}
	if at < len(text) {
		p.f.table.first = int32(at)
	}
	var class word
	for at < len(text) {
		if !strings.HasPrefix(text[at:], idKey) {
			return false
		}
		at += len(idKey)
		number, idEnd, overflow := digits(text, at)
		if idEnd == at || overflow || number > math.MaxUint32 || !strings.HasPrefix(text[idEnd:], classKey) {
			return false
		}
		start := idEnd + len(classKey)
		end := start
		if strings.HasPrefix(text[start:], class.name) {
			end += len(class.name)
		}
		end = skipAll(text, end, nameChar)
		rest := len(noHints)
		if !strings.HasPrefix(text[end:], noHints+"}") {
			rest = hintsLength(text[end:])
		}
		if rest < 0 || !is(text[start], letterChar) {
			return false
		}
		if class.name != text[start:end] {
			class = *p.words.lookup(text[start:end])
		}
		p.list(uint32(number), text[at:idEnd], class.sym, span{int32(start), int32(end)})
		at = skipYAMLSpace(text, end+rest+1)
	}
	return true
}

// hintsLength returns the offset of the brace that ends an entry, or -1 if more than llc's own keys stand before it.
func hintsLength(text string) int {
	at := 0
	take := func(token string) bool {
		next := len(text) - len(strings.TrimLeft(text[at:], " \r\n"))
		found := strings.HasPrefix(text[next:], token)
		if found {
			at = next + len(token)
		}
		return found
	}
	for take(",") {
		switch {
		case take("preferred-register: '"):
			take("%")
			if at = skipAll(text, at, nameChar); !take("'") {
				return -1
			}
		case take("flags: ["):
			for take(""); at < len(text) && is(text[at], letterChar); take("") {
				if at = skipAll(text, at, nameChar); !take(",") {
					break
				}
			}
			if !take("]") {
				return -1
			}
		default:
			return -1
		}
	}
	if !take("}") {
		return -1
	}
	return at - 1
}

func (p *parser) decodedTable(list *field) {
	f := p.f
	node, whole := f.decode(list)
	if !whole || node.Kind != yaml.SequenceNode && node.Tag != "!!null" {
		p.failAt(int(list.start), "expected a YAML list after 'registers:'")
	}
	places := f.locator(list)
	for k, entry := range node.Content {
		start := places.offset(entry)
		if k == 0 {
			f.table = table{first: int32(start), flow: node.Style&yaml.FlowStyle != 0}
			if !f.table.flow {
				f.table.first = int32(skipYAMLSpace(f.text, int(list.value)))
			}
		}
		id, _ := scalar(child(entry, "id"))
		number, err := strconv.ParseUint(id, 0, 32)
		classNode := child(entry, "class")
		class, _ := scalar(classNode)
		if err != nil || class == "" || !is(class[0], letterChar) || skipAll(class, 0, nameChar) < len(class) {
			p.failAt(start, "expected a register with a number as its 'id' and a name as its 'class'")
		}
		f.table.anchored = f.table.anchored || classNode.Anchor != ""
		p.list(uint32(number), strconv.FormatUint(number, 10), Intern(class), places.word(classNode))
	}
}

var noClass = Intern("_")

func (p *parser) list(number uint32, name string, class Sym, at span) {
	if p.numbered.get(number) != 0 {
		p.failAt(int(at.start), "redefinition of virtual register '%%%s'", name)
	}
	if class == noClass {
		class = 0
	}
	v := &p.f.VRegs[p.addNumbered(number, name)]
	v.Class, v.readClass, v.listed = class, class, at
}

func (p *parser) addNumbered(number uint32, name string) Reg {
	r := p.addVReg(name)
	p.numbered.set(number, int32(r))
	p.f.nextNumber = max(p.f.nextNumber, int64(number)+1)
	return r
}

func (p *parser) addVReg(name string) Reg {
	r := len(p.f.VRegs)
	p.f.VRegs = append(p.f.VRegs, VReg{})
	p.f.VRegs[r].Name = name
	return Reg(r)
}
