package main

import (
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
)

func (g *generator) addCPUs() {
	for feature, implied := range g.llvm.Features {
		g.out.Add("feature", strings.ToLower(feature), table.Closure(implied, g.llvm.Features))
	}
	for _, c := range g.llvm.CPUs {
		mark := ""
		if slices.Contains(g.facts.GenericCPUs, c.Name) {
			mark = "generic"
		}
		g.out.Add("cpu", c.Name, table.Closure(c.Features, g.llvm.Features), mark)
	}
	for _, aliases := range []map[string]string{g.llvm.Aliases, g.facts.Aliases} {
		for alias, name := range aliases {
			g.out.Add("cpu", alias, table.Closure(g.cpu(name).Features, g.llvm.Features))
		}
	}
	g.out.List("mode-features", g.facts.ModeFeatures)
	g.out.List("triples", g.facts.Triples)
	g.out.List("default-cpu", strings.Fields(g.facts.DefaultCPU))
	g.out.List("exclusive", g.facts.Exclusive)
	g.out.List("derived", g.addConditions("condition", g.facts.Derived, nil))
	to := func(c condition) string { return c.To }
	g.addConditions("rename", g.facts.Renames, to)
	g.out.List("triple-features", g.addConditions("triple", g.facts.TripleFeatures, to))
	g.out.List("family", g.addConditions("family", g.facts.Families, to))
	g.out.List("mode", g.addConditions("mode", g.facts.Modes, g.modeClasses))
	for _, s := range g.facts.StandIns {
		g.out.Add("stand-in", s.Class, strconv.Itoa(g.opcode(s.Opcode).Operands[s.Operand].Class))
	}

	g.familyOf = map[string]string{}
	for _, family := range g.facts.Families {
		for _, c := range g.llvm.CPUs {
			if slices.Equal(c.Encodings, g.cpu(family.To).Encodings) {
				g.familyOf[c.Name] = family.Name
			}
		}
	}
}

func (g *generator) cpu(name string) *cpu {
	return &g.llvm.CPUs[slices.IndexFunc(g.llvm.CPUs, func(c cpu) bool { return c.Name == name })]
}

// addConditions adds a record for each, after its value if it has one, and returns their names.
func (g *generator) addConditions(kind string, conditions []condition, value func(condition) string) (names []string) {
	for _, c := range conditions {
		fields := c.When
		if value != nil {
			fields = append([]string{value(c)}, fields...)
		}
		g.out.Add(kind, c.Name, fields...)
		names = append(names, c.Name)
	}
	return names
}

func (g *generator) modeClasses(mode condition) string {
	classes := map[string]string{}
	for index, class := range g.llvm.Modes[table.Number(mode.Name)] {
		if class >= 0 {
			classes[strconv.Itoa(index)] = g.llvm.Classes[class].Name
		}
	}
	return table.Pairs(classes)
}
