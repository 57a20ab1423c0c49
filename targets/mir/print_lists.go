package mir

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// sourceList is what the source has under a block's label for one of successors: and liveins:.
type sourceList struct {
	lines []span
	items []string
}

func (p *printer) sourceLists(b *Block) (succs, liveIns sourceList) {
	again := newParser(p.scanned)
	defer again.free()
	for again.moveTo(int(b.labelEnd)); again.skipLines() && again.at < int(b.listsEnd); {
		list, start, item := &succs, again.at, func() { again.successor(b) }
		if !again.takeWord("successors") && again.takeWord("liveins") {
			list, item = &liveIns, again.liveIn
		}
		again.expect(':')
		for more := again.c != '\n'; more; more = again.take(',') {
			from := again.at
			item()
			list.items = append(list.items, again.text[from:again.end])
		}
		list.lines = append(list.lines, span{int32(start), int32(again.end)})
	}
	return succs, liveIns
}

// lists keeps the successors: and liveins: of b true.
func (p *printer) lists(b *Block) {
	var succs, liveIns sourceList
	if b.relisted {
		succs, liveIns = p.sourceLists(b)
	}
	if b.listsSuccs && b.relisted || !b.listsSuccs && !p.infersSuccs(b) {
		if items, same := successorItems(b, succs.items); !same || !b.listsSuccs {
			p.setList(b, succs, b.labelEnd, []string{strings.TrimSpace("successors: " + strings.Join(items, ", "))})
		}
	}
	if !b.relisted {
		return
	}
	if items := liveInItems(b, liveIns.items); len(items) == 0 && len(liveIns.items) > 0 {
		p.setList(b, liveIns, b.listsEnd, nil)
	} else if !slices.Equal(items, liveIns.items) {
		p.setList(b, liveIns, b.listsEnd, []string{"liveins: " + strings.Join(items, ", ")})
	}
}

// infersSuccs reports whether llc would find the successors of b without a list.
func (p *printer) infersSuccs(b *Block) bool {
	if p.seen == nil {
		p.seen = make([]int32, len(p.Blocks))
	}
	return slices.Equal(p.inferSuccs(nil, b, p.seen), b.Succs)
}

// setList puts lines in place of a list or, if the source has none, below an offset.
func (p *printer) setList(b *Block, old sourceList, below int32, lines []string) {
	if len(old.lines) == 0 {
		p.linesAfter(int(below), p.innerIndent(b), lines)
	}
	for _, line := range old.lines {
		p.linesInstead(int(line.start), int(line.end), lines)
		lines = nil
	}
}

// certain is the probability 1.
const certain = 1 << 31

// successorItems spells the successors of b, and reports whether they are those that were read.
func successorItems(b *Block, read []string) (items []string, same bool) {
	weights, spare := make([]uint64, len(b.Succs)), []uint64(nil)
	listed, total := make([]bool, len(b.Succs)), uint64(0)
	for _, item := range read {
		rest := strings.TrimPrefix(item, "%bb.")
		number, _ := strconv.Atoi(rest[:skipAll(rest, 0, digitChar)])
		var weight uint64
		if inner, weighted := strings.CutSuffix(rest, ")"); weighted {
			weight, _ = strconv.ParseUint(strings.TrimSpace(inner[strings.LastIndexByte(inner, '(')+1:]), 0, 32)
		}
		if at := slices.IndexFunc(b.Succs, func(succ *Block) bool { return succ.Number == number }); at >= 0 {
			weights[at], listed[at] = weights[at]+weight, true
		} else {
			spare = append(spare, weight)
		}
		total += weight
	}
	same = len(spare) == 0 && !slices.Contains(listed, false)
	sum := uint64(0)
	for k := range weights {
		if !listed[k] && len(spare) > 0 {
			weights[k], spare = spare[0], spare[1:]
		} else if !listed[k] && len(read) > 0 {
			weights[k] = total / uint64(len(read))
		}
		sum += weights[k]
	}
	for k, succ := range b.Succs {
		items = append(items, "%bb."+strconv.Itoa(succ.Number))
		if sum > 0 {
			items[k] += fmt.Sprintf("(0x%08x)", uint64(float64(weights[k])/float64(sum)*certain+0.5))
		}
	}
	return items, same
}

// liveInItems spells the live-in registers of b. Those that were read keep their lane masks.
func liveInItems(b *Block, read []string) (items []string) {
	var kept []Reg
	for _, item := range read {
		if r := Physical(Intern(item[1:skipAll(item, 1, registerChar)])); slices.Contains(b.LiveIns, r) {
			items, kept = append(items, item), append(kept, r)
		}
	}
	for _, r := range b.LiveIns {
		if !slices.Contains(kept, r) {
			items = append(items, "$"+r.Name().String())
		}
	}
	return items
}

// dropBlock takes the lines of a removed block out, and the empty ones after them.
func (p *printer) dropBlock(b *Block) {
	last := b.listsEnd
	if b.read.end > b.read.start {
		at := &p.places[b.read.end-1]
		last = max(at.end, at.closer+1)
	}
	end := p.after(int(last)).at
	for end < int(p.body.end) && p.text[end] == '\n' {
		end = skipBlanks(p.text[:p.body.end], end+1)
	}
	p.replace(backOverBlanks(p.text, int(b.labelStart)), backOverBlanks(p.text, end))
}
