package mir

import (
	"slices"
	"strconv"
	"strings"

	"gopkg.in/yaml.v3"
)

// updateTable keeps registers: true. A table that lists registers gets the new
// ones too.
func (p *printer) updateTable() {
	var added []*VReg
	var quoted map[string]bool
	for r := Reg(1); int(r) < len(p.VRegs); r++ {
		switch v := &p.VRegs[r]; {
		case v.listed.end != 0:
			if v.Class != v.readClass || p.table.anchored {
				p.write(v.className())
				p.replace(int(v.listed.start), int(v.listed.end))
			}
		case r >= p.readVRegs:
			if v.Name != "" && p.table.first != 0 {
				added = append(added, v)
			}
		case !v.mentioned() && is(v.Name[0], digitChar):
			// Only the table can give a class to a register that only the header names.
			if quoted == nil {
				quoted = p.headerRegisters()
			}
			if quoted[v.Name] {
				added = append(added, v)
			}
		}
	}
	if len(added) > 0 {
		p.addEntries(added)
	}
}

// headerRegisters returns the numbers that follow a "%" outside the body.
func (p *printer) headerRegisters() map[string]bool {
	numbers := map[string]bool{}
	for _, f := range p.fields {
		if f.key != "body" {
			for _, rest := range strings.Split(p.text[f.value:f.end], "'%")[1:] {
				numbers[rest[:skipAll(rest, 0, digitChar)]] = true
			}
			for _, rest := range strings.Split(p.text[f.value:f.end], `"%`)[1:] {
				numbers[rest[:skipAll(rest, 0, digitChar)]] = true
			}
		}
	}
	return numbers
}

func (p *printer) addEntries(added []*VReg) {
	list, first := p.field("registers"), int(p.table.first)
	entries := func(before, more, after string) {
		for _, v := range added {
			p.write(before, "{ id: ", v.Name, ", class: ", v.className(), more, " }", after)
		}
	}
	switch {
	case list == nil:
		at := int(p.field("body").start)
		newline := endingAt(p.text, at) + indentAt(p.text, at)
		p.write("registers:")
		entries(newline+"  - ", "", "")
		p.write(newline)
		p.replace(at, at)
	case first == 0:
		at := int(list.value)
		entries(endingAt(p.text, at)+indentAt(p.text, at)+"  - ", "", "")
		p.replace(at, p.contentEnd(list))
	case p.table.flow:
		entries("", "", ", ")
		p.replace(first, first)
	default:
		more := strings.TrimSpace(noHints)
		if !strings.Contains(p.text[first:lineEnd(p.text, first)], more) {
			more = ""
		}
		at := p.contentEnd(list)
		entries(endingAt(p.text, at)+indentAt(p.text, first)+"- ", more, "")
		p.replace(at, at)
	}
}

// contentEnd returns the end of a field's last line that is not blank or a comment.
func (p *printer) contentEnd(f *field) int {
	for end := int(f.end); ; {
		start := max(lineStart(p.text, end), int(f.start))
		if skipYAMLSpace(p.text[:end], start) < end {
			return backOverBlanks(p.text, end)
		}
		end = start - 1
	}
}

// updateProperties withdraws the claims that edits have made false.
func (p *printer) updateProperties() {
	p.withdraw("isSSA", func() bool { return p.isSSA && !p.hasSSAForm() })
	p.withdraw("noVRegs", func() bool { return p.mentionsVRegs(p.readVRegs) })
	p.withdraw("noPhis", func() bool {
		for i := range p.Instrs() {
			if i.isPHI() {
				return true
			}
		}
		return false
	})
}

func (p *printer) withdraw(key string, outdated func() bool) {
	if claimed, _ := p.Property(key); !claimed || !outdated() {
		return
	}
	f := p.field(key)
	if node, _ := p.decode(f); node != nil {
		at := p.locator(f).word(node)
		p.write("false")
		p.replace(int(at.start), int(at.end))
	}
}

// updatePositions keeps a list true whose entries name a call by bb and offset.
func (p *printer) updatePositions(key string) {
	f := p.field(key)
	if f == nil || !strings.Contains(p.text[f.value:f.end], "offset") {
		return
	}
	list, whole := p.decode(f)
	if !whole {
		return
	}
	offsets, positions := p.callOffsets(), p.blockPositions()
	var moved []*yaml.Node
	var places []span
	locate, count := p.locator(f), len(list.Content)
	list.Content = slices.DeleteFunc(list.Content, func(entry *yaml.Node) bool {
		block, offset := natural(child(entry, "bb")), natural(child(entry, "offset"))
		if block < 0 || block >= len(p.Blocks) || offset < 0 {
			return false
		}
		read := p.Blocks[block].read
		if offset >= int(read.end-read.start) {
			return false
		}
		now := offsets[int(read.start)+offset]
		for _, node := range [...]struct {
			*yaml.Node
			now int
		}{{child(entry, "bb"), positions[block]}, {child(entry, "offset"), now}} {
			if now >= 0 && node.now != natural(node.Node) {
				moved, places = append(moved, node.Node), append(places, locate.word(node.Node))
				*node.Node = yaml.Node{Kind: yaml.ScalarNode, Value: strconv.Itoa(node.now)}
			}
		}
		return now < 0
	})
	if len(list.Content) == count {
		for k, node := range moved {
			p.write(node.Value)
			p.replace(int(places[k].start), int(places[k].end))
		}
	} else if text, err := encode(list); err == nil {
		newline := endingAt(p.text, int(f.start)) + indentAt(p.text, int(f.start)) + "  "
		p.write(newline, strings.ReplaceAll(strings.TrimSpace(text), "\n", newline))
		p.replace(int(f.value), p.contentEnd(f))
	}
}

// natural returns the value of a node, or -1 if it is no natural number.
func natural(node *yaml.Node) int {
	text, _ := scalar(node)
	if value, err := strconv.ParseUint(text, 0, 31); err == nil {
		return int(value)
	}
	return -1
}

// callOffsets returns, by the ID of each instruction that was read, its offset
// in its block now. A removed one has that of the call whose origin it is or
// that derives from its line, or else -1.
func (p *printer) callOffsets() []int {
	offsets := make([]int, len(p.places))
	for _, b := range p.Blocks {
		heirs := map[int32][]int{}
		var instrs []*Instr
		for i := b.First; i != nil; i = i.Next {
			if p.WasRead(i) {
				offsets[i.ID] = len(instrs)
			} else if origin := p.origins[i]; origin != nil {
				heirs[origin.Line] = append(heirs[origin.Line], len(instrs))
			} else {
				heirs[i.Line] = append(heirs[i.Line], len(instrs))
			}
			instrs = append(instrs, i)
		}
		for id := b.read.start; id < b.read.end; id++ {
			if p.survives(id) {
				continue
			}
			old := p.places[id].instr
			offsets[id] = -1
			for _, offset := range heirs[old.Line] {
				if i := instrs[offset]; i.Op == old.Op || p.origins[i] == old || slices.ContainsFunc(i.Ops, func(o Operand) bool { return o.Kind == RegMask }) {
					offsets[id] = offset
				}
			}
		}
	}
	return offsets
}
