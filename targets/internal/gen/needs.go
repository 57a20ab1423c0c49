package main

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// discontinued is what the opcodes of an extension need once LLVM has no feature for it.
const discontinued = "discontinued"

// linkPseudos gives the pseudos that the facts name the opcode that they are like.
func (g *generator) linkPseudos() error {
	numbers := map[string]int{}
	for number, op := range g.llvm.Opcodes {
		numbers[op.Name] = number
	}
	for _, like := range g.facts.Like {
		pattern, err := regexp.Compile("^(?:" + like.Pattern + ")$")
		if err != nil {
			return err
		}
		used := false
		for _, op := range g.llvm.Opcodes {
			if op.Becomes == 0 && pattern.MatchString(op.Name) {
				op.Becomes = numbers[pattern.ReplaceAllString(op.Name, like.Is)]
				used = used || op.Becomes != 0
			}
		}
		if !used {
			return fmt.Errorf("no %s is like %s", like.Pattern, like.Is)
		}
	}
	return nil
}

func (g *generator) learnPredicates(dumper string) error {
	if g.assembler == nil || g.facts.Families != nil {
		return nil
	}
	return ask(dumper, &g.predicates, g.facts.Dump, "predicates")
}

// formula holds if all the features of one of its alternatives do.
type formula [][]string

var always = formula{nil}

func (a formula) and(b formula) (both formula) {
	for _, x := range a {
		for _, y := range b {
			both = append(both, slices.Concat(x, y))
		}
	}
	return both
}

// needs adds the support record of an opcode that features alone decide, and
// returns its name. It is "" for an opcode that needs none.
func (g *generator) needs(number int) string {
	op := g.llvm.Opcodes[number]
	if op.Shared {
		return ""
	}
	all := g.needsOf(number)
	if op.Becomes != 0 {
		all = all.and(g.needsOf(op.Becomes))
	}
	for _, s := range g.facts.AlsoWith {
		if s.picks(op) {
			all = append(all, []string{s.Name})
		}
	}
	alternatives := g.simplify(all)
	if alternatives[0] == "" {
		return ""
	}
	return g.out.Share("support", "", "", "", "", g.out.Share("needs", alternatives...))
}

// needsOf joins what the assembler and the facts ask of one opcode.
func (g *generator) needsOf(number int) (all formula) {
	for _, predicates := range g.assembler[number] {
		spelling := always
		for _, p := range predicates {
			spelling = spelling.and(g.predicates[p])
		}
		all = append(all, spelling...)
	}
	if all == nil {
		all = always
	}
	for _, s := range g.facts.Needs {
		if s.picks(g.llvm.Opcodes[number]) {
			var listed formula
			for alternative := range strings.SplitSeq(s.Name, "|") {
				listed = append(listed, strings.Fields(alternative))
			}
			all = all.and(listed)
		}
	}
	return all
}

// simplify writes the alternatives in order, less the features that others
// imply and the alternatives that ask for more than another.
func (g *generator) simplify(all formula) (alternatives []string) {
	for _, words := range all {
		kept := slices.DeleteFunc(slices.Clone(words), func(word string) bool {
			return slices.ContainsFunc(words, func(other string) bool { return other != word && g.implies(other, word) })
		})
		alternatives = append(alternatives, strings.ToLower(wordSet(kept)))
	}
	slices.Sort(alternatives)
	alternatives = slices.Compact(alternatives)
	return slices.DeleteFunc(slices.Clone(alternatives), func(strict string) bool {
		lacks := func(word string) bool { return !slices.Contains(strings.Fields(strict), word) }
		return slices.ContainsFunc(alternatives, func(lax string) bool { return lax != strict && !slices.ContainsFunc(strings.Fields(lax), lacks) })
	})
}

func (g *generator) implies(feature, implied string) bool {
	return feature == implied || slices.ContainsFunc(g.llvm.Features[feature], func(next string) bool { return g.implies(next, implied) })
}
