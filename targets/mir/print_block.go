package mir

import (
	"slices"
	"strings"
	"unsafe"
)

// blockPrinter walks a block's source and its instructions side by side.
type blockPrinter struct {
	*printer
	next     *Instr // the first instruction that has no text yet
	inBundle bool   // the text so far has an open brace
}

func (p *printer) block(b *Block) {
	if b.Removed {
		p.dropBlock(b)
		return
	}
	if !b.relisted && !p.touched(b) {
		return
	}
	p.lists(b)
	w := blockPrinter{printer: p, next: b.First}
	last, indent := int(b.listsEnd), ""
	for id := b.read.start; id < b.read.end; id++ {
		at := &p.places[id]
		if p.survives(id) {
			w.survivor(at)
		} else {
			w.removed(at, id+1 < b.read.end && !p.survives(id+1))
		}
		last = int(max(at.end, at.opener+1))
		if at.closer != 0 {
			w.closer(int(at.closer))
			last = int(at.closer) + 1
		}
	}
	if w.next == nil && !w.inBundle {
		return
	}
	if indent = indentAt(p.text, last); last == int(b.labelEnd) {
		indent = p.innerIndent(b)
	}
	lines := w.newLines("  ", func(*Instr) bool { return true })
	if w.inBundle {
		lines = append(lines, "}")
	}
	p.linesAfter(last, indent, lines)
}

// touched reports whether the text of b has to change.
func (p *printer) touched(b *Block) bool {
	id := b.read.start
	for i := b.First; i != nil; i, id = i.Next, id+1 {
		if i.ID != id || !p.WasRead(i) || i.edited || i.reannotated || p.respell[id] || i.Bundled != p.places[id].bundled {
			return true
		}
	}
	return id != b.read.end
}

// innerIndent returns the indentation for a line right under the label of b.
func (p *printer) innerIndent(b *Block) string {
	if len(p.places) == 0 {
		return indentAt(p.text, int(b.labelEnd)) + "  "
	}
	return indentAt(p.text, int(p.places[min(int(b.read.start), len(p.places)-1)].start))
}

// after returns a scanner on the token or line end that follows an offset.
func (p *printer) after(at int) scanner {
	s := scanner{text: p.text[:p.body.end]}
	s.moveTo(at)
	return s
}

// linesAfter adds lines below the token that ends at an offset.
func (p *printer) linesAfter(at int, indent string, lines []string) {
	ending, rest := endingAt(p.text, at), p.after(at)
	text := indent + strings.Join(lines, ending+indent)
	switch {
	case rest.c != '\n':
		p.write(ending, text, ending, indent)
		p.replace(at, at)
	case rest.at == len(rest.text):
		p.write(ending, text)
		p.replace(rest.at, rest.at)
	default:
		p.write(text, ending)
		p.replace(rest.at+1, rest.at+1)
	}
}

// linesBefore adds lines above the token at an offset.
func (p *printer) linesBefore(at int, indent string, lines []string) {
	for _, line := range lines {
		p.write(line, endingAt(p.text, at), indent)
	}
	p.replace(at, at)
}

// linesInstead puts lines in place of the tokens from start to end. The
// comments among and after those stay.
func (p *printer) linesInstead(start, end int, lines []string) {
	var comments []string
	commented := strings.Contains(p.text[start:lineEnd(p.text, end)], "/*")
	for s := p.after(start); commented; s.token() {
		if gap := strings.TrimSpace(s.text[s.end:s.at]); strings.HasPrefix(gap, "/*") {
			comments = append(comments, strings.Fields(gap)...)
			end = max(end, backOverBlanks(p.text, s.at))
		}
		if s.at >= end || s.c == '\n' {
			break
		}
	}
	newline := func() { p.write(endingAt(p.text, start), indentAt(p.text, start)) }
	for k, line := range lines {
		if k > 0 {
			newline()
		}
		p.write(line)
	}
	if len(comments) > 0 {
		if len(lines) > 0 {
			p.write(" ")
		}
		p.write("; ", strings.Join(comments, " "))
	}
	rest, next := p.after(end), skipBlanks(p.text, end)
	switch first := backOverBlanks(p.text, start); {
	case len(lines)+len(comments) > 0:
		if rest.c != '\n' {
			newline()
			end = next
		}
	case rest.c == '\n' && next >= rest.at && p.text[first-1] == '\n':
		start, end = first, nextLine(p.text, next)
	case next < rest.at || rest.c != '\n':
		end = next
	}
	p.replace(start, end)
}

// newLines spells the new instructions that come next, for as long as they are
// wanted. Members of a bundle get more indentation. The lines last until the next call.
func (w *blockPrinter) newLines(memberIndent string, wanted func(*Instr) bool) (lines []string) {
	lines, w.spelt = w.lines[:0], w.spelt[:0]
	for ; w.next != nil && !w.WasRead(w.next) && wanted(w.next); w.next = w.next.Next {
		lines = w.closeBefore(w.next, lines)
		start := len(w.spelt)
		if w.inBundle {
			w.spelt = append(w.spelt, memberIndent...)
		}
		if w.spelt = w.appendInstr(w.spelt, w.next, w.declare); w.opens(w.next) {
			w.spelt = append(w.spelt, " {"...)
		}
		lines = append(lines, unsafe.String(&w.spelt[start], len(w.spelt)-start))
	}
	w.lines = lines
	return lines
}

// closeBefore adds a closing brace to lines if i is outside the open bundle.
func (w *blockPrinter) closeBefore(i *Instr, lines []string) []string {
	if w.inBundle && !i.Bundled {
		w.inBundle = false
		return append(lines, "}")
	}
	return lines
}

// opens reports whether i is the first of a bundle, and notes that it is open.
func (w *blockPrinter) opens(i *Instr) bool {
	opens := !w.inBundle && i.Next != nil && i.Next.Bundled
	w.inBundle = w.inBundle || opens
	return opens
}

// memberIndent returns what a member of a bundle needs beyond the indentation at a place.
func (at *place) memberIndent() string {
	if at.bundled {
		return ""
	}
	return "  "
}

func (w *blockPrinter) survivor(at *place) {
	i := at.instr
	if w.next != i || w.inBundle || at.bundled {
		w.linesBefore(int(at.start), w.outdent(at), w.closeBefore(i, w.newLines(at.memberIndent(), func(*Instr) bool { return true })))
	}
	if w.next = i.Next; i.Bundled && !at.bundled {
		w.write("  ")
		w.replace(int(at.start), int(at.start))
	}
	if i.reannotated {
		w.out = w.appendInstr(w.out, i, w.declare)
		w.replace(int(at.start), int(at.end))
	} else if i.edited || w.respell[i.ID] {
		w.operands(at)
	}
	switch opens, opener := w.opens(i), int(at.opener); {
	case opens && opener == 0:
		w.write(" {")
		w.replace(int(at.end), int(at.end))
	case !opens && opener != 0:
		if rest := w.after(opener + 1); rest.c != '\n' {
			w.write(endingAt(w.text, opener), indentAt(w.text, opener))
		}
		w.replace(backOverBlanks(w.text, opener), opener+1)
	}
}

// outdent moves an instruction that has left a bundle out, if it starts its line and has the room. It returns the indentation.
func (w *blockPrinter) outdent(at *place) string {
	start, i := int(at.start), at.instr
	indent := indentAt(w.text, start)
	if i.Bundled || !at.bundled || lineStart(w.text, start)+len(indent) != start || len(indent) < len(indentAt(w.text, int(i.Block.labelStart)))+4 {
		return indent
	}
	w.replace(start-2, start)
	return indent[2:]
}

// removed gives the place of a removed instruction to the new ones. If more
// removed ones follow, it leaves them those that derive from later lines.
func (w *blockPrinter) removed(at *place, more bool) {
	lines := w.newLines(at.memberIndent(), func(i *Instr) bool {
		return (!more || i.Line <= at.instr.Line) && (i.Bundled || !at.bundled || !w.inBundle)
	})
	w.linesInstead(int(at.start), int(max(at.end, at.opener+1)), lines)
}

// closer keeps the closing brace at an offset if a bundle still ends there.
func (w *blockPrinter) closer(at int) {
	w.linesBefore(at, indentAt(w.text, at), w.newLines("  ", func(i *Instr) bool { return i.Bundled }))
	if w.inBundle && (w.next == nil || !w.next.Bundled) {
		w.inBundle = false
	} else {
		w.linesInstead(at, at+1, nil)
	}
}

// operands spells anew those operands of an instruction that changed.
func (p *printer) operands(at *place) {
	again := newParser(p.scanned)
	defer again.free()
	p.reread = slices.Grow(p.reread, len(at.instr.Ops)+1)
	clear(p.reread[:len(at.instr.Ops)+1])
	again.ops = p.reread
	again.moveTo(int(at.start))
	again.instruction(new(Instr))
	for k := range at.instr.Ops {
		if o := &at.instr.Ops[k]; o.spelt == 0 || p.declare[o] {
			if is(p.text[again.spans[k].start-1], nameChar) {
				p.write(" ")
			}
			p.out = p.appendOperand(p.out, o, k < int(at.instr.NumDefs), p.declare[o])
			p.replace(int(again.spans[k].start), int(again.spans[k].end))
		}
	}
}
