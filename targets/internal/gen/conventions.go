package main

import (
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// system is a group of triples that share their calling conventions.
type system struct {
	Dump    string   // the triple to ask about
	Triples []string // globs; none stands for all
	// Machines are CPUs, each with features after a blank. A register counts as
	// preserved if one of them preserves it.
	Machines []string
	Also     []string // preserved under every convention, although LLVM's lists may lack them
}

func (g *generator) addConventions(dumper string) error {
	var names []string
	for _, s := range g.facts.Systems {
		preserved := map[string][]string{}
		for _, machine := range s.Machines {
			cpu, features, _ := strings.Cut(machine, " ")
			var answer map[string][]string
			if err := ask(dumper, &answer, s.Dump, "conventions", cpu, features); err != nil {
				return err
			}
			for convention, registers := range answer {
				preserved[convention] = slices.Concat(preserved[convention], registers, s.Also)
			}
		}
		lists := map[string]string{}
		for _, convention := range slices.Sorted(maps.Keys(preserved)) {
			// Most bare numbers name no convention, and the target treats them as C.
			registers, isNumber := wordSet(preserved[convention]), strings.TrimRight(convention, "0123456789") == "cc"
			if !isNumber || registers != wordSet(preserved[""]) {
				lists[table.Convention(convention)] = g.out.Share("saved", registers)
			}
		}
		g.out.Add("system", s.Dump, strings.Join(s.Triples, " "), table.Pairs(lists))
		names = append(names, s.Dump)
	}
	g.out.List("systems", names)
	g.out.List("preserve-all", g.facts.PreserveAll)
	for opcode, operands := range g.facts.LandingMarkers {
		g.out.Add("landing", opcode, strings.Join(operands, " "))
	}
	return nil
}

// wordSet writes words as a field, in order and each once.
func wordSet(words []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(words))), " ")
}
