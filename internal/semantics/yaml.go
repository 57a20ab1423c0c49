package semantics

import (
	"maps"
	"slices"
	"strconv"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets/mir"
)

// keys has a reader for each key of a mapping.
type keys map[string]func(*yaml.Node)

func (l *loader) record(n *yaml.Node, known keys) {
	l.pairs(n, func(key, value *yaml.Node) {
		if read := known[key.Value]; read != nil {
			read(value)
		} else {
			l.fail(key, "%s", spell.Unknown("key", key.Value, maps.Keys(known)))
		}
	})
}

func (l *loader) pairs(n *yaml.Node, visit func(key, value *yaml.Node)) {
	if n.Kind != yaml.MappingNode {
		l.fail(n, "expected keys with values")
		return
	}
	for k := 0; k < len(n.Content); k += 2 {
		visit(n.Content[k], n.Content[k+1])
	}
}

func (l *loader) list(n *yaml.Node) []*yaml.Node {
	if n.Kind != yaml.SequenceNode {
		l.fail(n, "expected a list")
	}
	return n.Content
}

func (l *loader) word(n *yaml.Node) string {
	if n.Kind != yaml.ScalarNode || n.Value == "" {
		l.fail(n, "expected a name, a number or a formula")
	}
	return n.Value
}

func (l *loader) words(n *yaml.Node) (words []string) {
	for _, item := range l.list(n) {
		words = append(words, l.word(item))
	}
	return words
}

func (l *loader) oneOf(n *yaml.Node, choices ...string) string {
	if !slices.Contains(choices, l.word(n)) {
		l.fail(n, "expected one of %v", choices)
	}
	return n.Value
}

func (l *loader) number(n *yaml.Node, least, most int) int {
	value, err := strconv.Atoi(l.word(n))
	if err != nil || value < least || value > most {
		l.fail(n, "expected a number from %d to %d", least, most)
	}
	return value
}

func (l *loader) register(n *yaml.Node) mir.Reg {
	r := mir.Physical(mir.Intern(l.word(n)))
	if l.set.Target.Register(r) == nil {
		l.fail(n, "%s has no register $%s", l.set.Target.Name, n.Value)
	}
	return r
}

func (l *loader) registers(n *yaml.Node) (registers []mir.Reg) {
	for _, item := range l.list(n) {
		registers = append(registers, l.register(item))
	}
	return registers
}
