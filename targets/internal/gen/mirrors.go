package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// mirror says that opcodes compute the same with two operands swapped, if the condition at another is changed.
type mirror struct {
	selector `yaml:",inline"`
	Swap     [2]int
	At       int
	// Exchanged are pairs of conditions that become each other, and Kept those that stay. Both are spelt as in MIR.
	Exchanged [][2]string
	Kept      []string
}

// mirrored returns the field of an opcode's record that describes its mirrored form, or "".
func (g *generator) mirrored(op *opcode) (string, error) {
	at := slices.IndexFunc(g.facts.Mirrors, func(m mirror) bool { return m.picks(op) })
	if at < 0 {
		return "", nil
	}
	m := g.facts.Mirrors[at]
	if max(m.Swap[0], m.Swap[1], m.At) >= len(op.Operands) || op.Operands[m.Swap[0]].Class != op.Operands[m.Swap[1]].Class || g.commuted(op) != "" {
		return "", fmt.Errorf("%s cannot be mirrored as the facts say", op.Name)
	}
	conditions := map[string]string{}
	for _, pair := range m.Exchanged {
		conditions[pair[0]], conditions[pair[1]] = pair[1], pair[0]
	}
	for _, kept := range m.Kept {
		conditions[kept] = kept
	}
	if len(conditions) == 0 {
		m.At = -1
	}
	return strings.Join([]string{g.out.Share("mirror", fmt.Sprint(m.At), table.Pairs(conditions)), table.Swapped(len(op.Operands), m.Swap)}, " "), nil
}
