package semantics

import (
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Initial returns what turns the arbitrary contents of Set.Registers into those that a function can
// start with, such as the mode that its header states. Its slots are those registers.
func (s *Set) Initial(cpu *targets.Subtarget, f *mir.Function, lanes int) (*Meaning, error) {
	b := binder{set: s, cpu: cpu, instr: &mir.Instr{}, opcode: &targets.Opcode{}, function: f, word: 64, read: map[int]bool{}}
	b.Lanes = lanes
	m := &Meaning{Word: b.word}
	for _, r := range s.initial {
		m.Results = b.addResult(m.Results, r)
	}
	m.Reads = b.reads()
	return m, b.err
}

// header gives the text at a dotted path of the function's header, or "". Only an initial value has a function to ask.
func (b *binder) header(path string) *term.Term {
	if b.function == nil {
		b.unknown = true
		return formula.Text("")
	}
	text, _ := b.function.Header(strings.Split(path, ".")...)
	return formula.Text(text)
}
