package instance

import (
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/semantics"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Catalogue has the opcodes of a target that have semantics.
type Catalogue struct {
	set     *semantics.Set
	opcodes []*targets.Opcode
}

// NewCatalogue lists the opcodes that instances can be made of.
func NewCatalogue(set *semantics.Set) *Catalogue {
	c := &Catalogue{set: set}
	for name := range set.Target.OpcodeNames("") {
		if sym := mir.Intern(name); set.Describes(sym) {
			if op := set.Target.Opcode(sym); !op.Is(targets.IsEncoding) {
				c.opcodes = append(c.opcodes, op)
			}
		}
	}
	return c
}

// phrase is the opcodes and numbers that stand together in a rule, as in the row of a table.
type phrase struct {
	opcodes []*targets.Opcode
	numbers []int64
}

// vocabulary is what a rule, and the declarations that it uses, speak of. Its
// guards are likely to turn on these.
type vocabulary struct {
	phrase
	phrases []phrase // those with an opcode
	classes []*targets.Class
}

var (
	token       = regexp.MustCompile(`-?\b(?:0x[0-9a-fA-F]+|[0-9]+)\b|[A-Za-z][\w*]*`)
	comment     = regexp.MustCompile(`//.*`)
	declaration = regexp.MustCompile(`\n[A-Za-z/]`)
)

// Text gives that of a rule and of the declarations that it uses, without comments.
func Text(program *dsl.Program, rule *dsl.Case) (all string) {
	declared := map[string][]dsl.Pos{}
	for _, symbol := range program.Symbols {
		declared[symbol.Name] = append(declared[symbol.Name], symbol.Pos)
	}
	for work := []dsl.Pos{rule.Pos}; len(work) > 0; work = work[1:] {
		text := work[0].File.Text[work[0].Offset:]
		if end := declaration.FindStringIndex(text); end != nil {
			text = text[:end[0]]
		}
		text = comment.ReplaceAllString(text, "")
		for _, word := range token.FindAllString(text, -1) {
			work = append(work, declared[word]...)
			delete(declared, word)
		}
		all += text + "\n"
	}
	return all
}

func (c *Catalogue) vocabularyOf(text string) (v vocabulary) {
	for _, words := range strings.FieldsFunc(text, func(r rune) bool { return r == '\n' || r == ',' }) {
		var p phrase
		for _, word := range token.FindAllString(words, -1) {
			if n, err := strconv.ParseInt(word, 0, 64); err == nil {
				p.numbers = append(p.numbers, n)
			} else if class := c.set.Target.Class(mir.Intern(word)); class != nil && !class.IsBank {
				v.classes = append(v.classes, class)
			} else {
				p.opcodes = append(p.opcodes, c.named(word)...)
			}
		}
		if v.numbers = append(v.numbers, p.numbers...); len(p.opcodes) > 0 {
			v.phrases, v.opcodes = append(v.phrases, p), append(v.opcodes, p.opcodes...)
		}
	}
	slices.Sort(v.numbers)
	v.numbers = slices.Compact(v.numbers)
	return v
}

// Mentions lists the numbers and the classes that the rule speaks of.
func (m *Maker) Mentions() ([]int64, []*targets.Class) { return m.numbers, m.classes }

// named gives the opcodes of a glob or a property.
func (c *Catalogue) named(word string) (opcodes []*targets.Opcode) {
	if word[0] > 'Z' {
		return nil
	}
	property, isProperty := c.set.Target.Property(word)
	for _, op := range c.opcodes {
		if ok, _ := path.Match(word, op.Name.String()); ok || isProperty && op.Is(property) {
			opcodes = append(opcodes, op)
		}
	}
	return opcodes
}
