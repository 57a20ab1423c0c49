package main

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
)

// switches are the features that choose between spellings, not between CPUs. An
// opcode that the assembler takes with one of them flipped is available.
var switches = []string{"real-true16", "wavefrontsize32", "wavefrontsize64"}

// nobody stands in a list that would otherwise be empty, which means all.
const nobody = "none"

// encoding returns the real opcode that a CPU's family has for an opcode, or -1.
func (c *cpu) encoding(number int) int {
	if number < len(c.Encodings) {
		return c.Encodings[number]
	}
	return number
}

// support adds the record that says where an opcode exists, and returns its name.
func (g *generator) support(number int) string {
	if g.facts.Families == nil {
		return g.needs(number)
	}
	op := g.llvm.Opcodes[number]
	var families, facts []string
	key, size := "", 0
	for _, family := range g.facts.Families {
		real := g.cpu(family.To).encoding(number)
		if real < 0 {
			key += "-"
			continue
		}
		families, key = append(families, family.Name), key+fmt.Sprint(g.assembler[real])
		if own := g.llvm.Opcodes[real].Size; size == 0 && own != 0 {
			size, facts = own, append(facts, fmt.Sprint("size=", own))
		} else if own != size {
			facts = append(facts, fmt.Sprintf("size@%s=%d", family.Name, own))
		}
	}
	if len(families) == 0 && op.Size != 0 {
		facts = append(facts, fmt.Sprint("size=", op.Size))
	}
	if g.supports == nil {
		g.supports = map[string][2]string{}
	}
	where, known := g.supports[key]
	if !known {
		where = g.cpusAndFeatures(number)
		g.supports[key] = where
	}
	cpus, features := where[0], strings.Fields(where[1])
	if op.is("isPseudo") && g.llvm.CPUs[0].encoding(number) == number && op.in(g.facts.NeedEncoding) {
		cpus = nobody
	}
	for _, s := range g.facts.Requires {
		if s.picks(op) {
			features = append(features, s.Name)
		}
	}
	facts = append(facts, g.passes(number, strings.Fields(cpus))...)
	return g.out.Share("support", list(families, len(g.facts.Families)), cpus, strings.Join(features, " "), strings.Join(facts, " "))
}

// list writes some of a total of names as a field.
func list(names []string, total int) string {
	if len(names) == total {
		return ""
	}
	return cmp.Or(strings.Join(names, " "), nobody)
}

// cpusAndFeatures lists those CPUs of the encoding families whose assembler
// takes an opcode, and the features that they all have and some would miss.
func (g *generator) cpusAndFeatures(number int) [2]string {
	var cpus, common []string
	missed := map[string]bool{}
	total, first := 0, true
	for _, c := range g.llvm.CPUs {
		real := c.encoding(number)
		if real < 0 || slices.Contains(g.facts.GenericCPUs, c.Name) {
			continue
		}
		total++
		acceptedWith := func(flipped string) bool { return g.assembler.accept(real, c.Predicates[flipped]) }
		if !acceptedWith("") && !slices.ContainsFunc(switches, acceptedWith) {
			continue
		}
		if cpus = append(cpus, c.Name); first {
			common, first = slices.Clone(c.Features), false
		}
		common = slices.DeleteFunc(common, func(feature string) bool { return !slices.Contains(c.Features, feature) })
		for _, feature := range common {
			missed[feature] = missed[feature] || acceptedWith("") && !acceptedWith(feature)
		}
	}
	needed := slices.DeleteFunc(common, func(feature string) bool { return !missed[feature] || slices.Contains(switches, feature) })
	return [2]string{list(cpus, total), strings.Join(needed, " ")}
}

// passes returns the facts about a matrix opcode's latency.
func (g *generator) passes(number int, cpus []string) (facts []string) {
	for _, c := range g.llvm.CPUs {
		latency, ok := c.Latencies[number]
		available := c.encoding(number) >= 0 && (len(cpus) == 0 || slices.Contains(cpus, c.Name))
		if !ok || !available && !slices.ContainsFunc(c.Features, func(f string) bool { return slices.Contains(g.facts.Timed, f) }) {
			continue
		}
		facts = append(facts, fmt.Sprintf("passes@%s=%d", c.Name, latency[0]))
		if latency[1] != latency[0] {
			facts = append(facts, fmt.Sprintf("narrowPasses@%s=%d", c.Name, latency[1]))
		}
	}
	return facts
}
