// Package instance makes functions on which a rule is likely to fire: from the
// rule's patterns, and by small changes to functions on which it did or nearly did.
//
// It does not solve guards. It draws from the opcodes and numbers that the rule
// speaks of, and leaves it to the engine to say whether the rule fires. All that
// it makes is decided by the seed.
package instance

import (
	"io"
	"math/rand/v2"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Maker makes instances for one rule. It is not safe for concurrent use.
type Maker struct {
	*Catalogue
	*rand.Rand
	rule *dsl.Case
	vocabulary
	members map[*dsl.PatternLine][]*targets.Opcode
	moves   []*targets.Opcode // of an immediate to a register
}

// NewMaker prepares instances of a rule of a program.
func (c *Catalogue) NewMaker(program *dsl.Program, rule *dsl.Case, seed uint64) *Maker {
	return &Maker{
		Catalogue: c, rule: rule, vocabulary: c.vocabularyOf(Text(program, rule)),
		Rand: rand.New(rand.NewPCG(seed, formula.Hash(rule.Name))), members: map[*dsl.PatternLine][]*targets.Opcode{},
	}
}

// Document wraps header lines and a body as a function.
func Document(header, body string) string {
	return "---\nname: instance\n" + header + "body: |\n  " + strings.ReplaceAll(strings.TrimSpace(body), "\n", "\n  ") + "\n...\n"
}

// Read finds the first function of a text, and leaves its body unparsed.
func Read(text string) (*mir.Function, *mir.Module, error) {
	for document, err := range mir.NewReader("instance", strings.NewReader(text)).Functions() {
		if err != nil {
			return nil, nil, err
		}
		f, err := document.Function()
		return f, document.Module, err
	}
	return nil, nil, io.EOF
}

// Parse reads the first function of a text whole.
func Parse(text string, target *targets.Target) (*mir.Function, error) {
	f, _, err := Read(text)
	if err == nil {
		err = f.Parse(target)
	}
	return f, err
}

// Breadth is the number of places in which the rule, or what it uses, names opcodes.
func (m *Maker) Breadth() int { return len(m.phrases) }

// pick returns an element, or the zero value if there is none.
func pick[T any](m *Maker, list []T) (element T) {
	if len(list) > 0 {
		element = list[m.IntN(len(list))]
	}
	return element
}

func (m *Maker) chance(percent int) bool { return m.IntN(100) < percent }
