package inlineasm

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/lift"
	"github.com/rewrite/rewrite/rewriter"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// shadow is a copy of a function with its statements spelt out.
type shadow struct {
	*function
	alone   bool
	items   []item // its instructions, in order
	pieces  []*piece
	starts  map[*node][]*piece // where control goes for a node that starts a block
	nextNew int                // the number of the next block that the function does not have
}

// item is an instruction of the function, one of a statement, or a stand-in for that.
type item struct {
	own     *mir.Instr
	node    *node
	standIn bool
}

// piece is a block of the copy.
type piece struct {
	number   int
	first    int // of items
	toNodes  []*node
	toBlocks []*mir.Block
	anywhere bool
}

// shadow lays the copy out. If it holds the statements alone, no way leads into one or out of it but their own branches.
func (f *function) shadow(v view) *shadow {
	alone := v == nothing
	s := &shadow{function: f, alone: alone, starts: map[*node][]*piece{}}
	for _, b := range f.Blocks {
		s.nextNew = max(s.nextNew, b.Number+1)
	}
	for _, b := range f.Blocks {
		current := s.open(b.Number)
		for i := b.First; i != nil; i = i.Next {
			if st := f.statements[i]; st != nil && alone {
				current = s.spellOut(st, s.openNew(nil))
			} else if st != nil {
				current = s.spellOut(st, current)
			} else if !alone && (v == everything || !f.empty[i]) {
				s.items = append(s.items, item{own: i})
			}
		}
		if !alone {
			current.toBlocks = b.Succs
		}
	}
	return s
}

func (s *shadow) open(number int) *piece {
	s.pieces = append(s.pieces, &piece{number: number, first: len(s.items)})
	return s.pieces[len(s.pieces)-1]
}

func (s *shadow) openNew(start *node) *piece {
	s.nextNew++
	p := s.open(s.nextNew - 1)
	s.starts[start] = append(s.starts[start], p)
	return p
}

// spellOut adds a statement to a block, and returns the block in which the function goes on.
//
// Rules pad a faulty instruction in the copy, but that padding will not be there. So a second way leads round it,
// through an instruction that takes as long and does nothing, and the shorter way counts for all others.
func (s *shadow) spellOut(st *statement, current *piece) *piece {
	parted := false // current has its successors
	for k, n := range slices.Concat(st.nodes, []*node{st.exit}) {
		if parted || n.isGoal || n.faulty {
			if !parted {
				current.toNodes = []*node{n}
			}
			current = s.openNew(n)
		}
		if n == st.exit {
			break
		}
		s.items = append(s.items, item{node: n})
		if parted = n.faulty || n.anywhere || len(n.succs) != 1 || n.succs[0] != st.after(k) || n.isTerminator(); parted {
			current.toNodes, current.anywhere = n.succs, n.anywhere
		}
		if n.faulty {
			current = s.openNew(n)
			current.toNodes, s.items = n.succs, append(s.items, item{node: n, standIn: true})
		}
	}
	return current
}

func (n *node) isTerminator() bool {
	return n.instr != nil && n.instr.Opcode() != nil && n.instr.Opcode().Is(targets.IsTerminator)
}

// document returns the copy as machine IR. All but its body is the function's.
func (s *shadow) document() (*mir.Document, error) {
	text := fmt.Appendf(nil, "---\nname: '%s'\nisSSA: false\nnoVRegs: true\ntracksRegLiveness: false\nbody: |\n", strings.ReplaceAll(s.Name, "'", "''"))
	for k, p := range s.pieces {
		end := len(s.items)
		if k+1 < len(s.pieces) {
			end = s.pieces[k+1].first
		}
		text = lift.AppendLabel(text, p.number, s.successors(p))
		for _, it := range s.items[p.first:end] {
			text = append(s.appendItem(append(text, "    "...), it), '\n')
		}
	}
	document, err := mir.NewReader(s.function.document.File, bytes.NewReader(text)).Next()
	if err == nil {
		document.Module = s.function.document.Module
		document.MoreHeader = func(path []string) (string, bool) { return s.Header(path...) }
	}
	return document, err
}

func (s *shadow) successors(p *piece) (numbers []int) {
	for _, b := range p.toBlocks {
		numbers = append(numbers, b.Number)
	}
	for _, n := range p.toNodes {
		for _, to := range s.starts[n] {
			numbers = append(numbers, to.number)
		}
	}
	for k := 0; p.anywhere && k < len(s.pieces); k++ {
		numbers = append(numbers, s.pieces[k].number)
	}
	return numbers
}

func (s *shadow) appendItem(text []byte, it item) []byte {
	switch {
	case it.own != nil:
		text = append(text, s.InstrString(it.own)...)
		if continues := it.own.Next != nil && it.own.Next.Bundled; continues && !it.own.Bundled {
			return append(text, " {"...)
		} else if !continues && it.own.Bundled {
			return append(text, "\n    }"...)
		}
		return text
	case it.standIn && it.node.instr != nil:
		return append(text, it.node.instr.StandIn()...)
	case it.standIn:
		return append(text, facts.Text("slot")...)
	case it.node.instr == nil:
		return append(text, facts.Text("unknown")...)
	}
	return it.node.instr.AppendText(text)
}

// at returns the item that a line in a rule's message stands for.
func (s *shadow) at(line int) item { return s.items[min(lift.Ordinal(line), len(s.items)-1)] }

// holder returns the instruction of the function that is or holds the item.
func (it item) holder() *mir.Instr {
	if it.own != nil {
		return it.own
	}
	return it.node.in.Instr
}

// reword names the instructions in a message about an item. It reports whether one lies outside that item's statement.
func (s *shadow) reword(message string, about item) (_ string, outside bool) {
	message = lift.Reword(message, len(s.items), func(ordinal int) string {
		it := s.items[ordinal]
		line := fmt.Sprint("line ", it.holder().Line)
		if outside = outside || it.holder() != about.holder(); it.own != nil || it.node.instr == nil {
			return line
		}
		if it.holder() == about.holder() {
			return s.quote(it.node)
		}
		return s.quote(it.node) + " on " + line
	})
	return message, outside
}

func (s *shadow) quote(n *node) string {
	if n.instr != nil && n.instr.Opcode() != nil {
		if spelt, err := n.instr.Print(s.tools); err == nil {
			return "`" + spelt + "`"
		}
	}
	return "an unknown instruction"
}

// moved returns a rule's warning or error at the line of the function.
func (s *shadow) moved(e *rewriter.Error) *rewriter.Error {
	if e.File != s.function.document.File || len(s.items) == 0 {
		return e
	}
	message, _ := s.reword(e.Message, s.at(e.Line))
	return s.function.document.ErrorAt(s.at(e.Line).holder().Line, message)
}
