package main

import (
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// immediateRule states values where LLVM cannot be asked. It is for those
// operands without a class that meet all its given fields.
type immediateRule struct {
	selector `yaml:",inline"`
	Type     int    // LLVM's operand type
	At       *int   // the operand's index; -1 is the last
	Values   string // a table.Values, or nothing for any
}

// runs is a set of numbers as the dumper prints it.
type runs [][3]int64

func (r runs) String() string {
	var values table.Values
	for _, run := range r {
		values = append(values, table.Span{First: run[0], Last: run[1], Step: run[2]})
	}
	if len(r) == 1 && r[0][0] == math.MinInt64 && r[0][1] == math.MaxInt64 {
		return ""
	}
	return values.Field()
}

// probes is what the dumper found out about immediates.
type probes struct {
	encoded            map[int]map[int]runs // by opcode and operand
	verified, narrower map[int]runs         // by operand type
}

// probeImmediates asks the question that the facts name. After "verified" come
// a second triple to ask about, and the feature that tells it from the first.
func (g *generator) probeImmediates(dumper string) error {
	switch {
	case len(g.facts.Probe) == 0:
		return nil
	case g.facts.Probe[0] == "encoded":
		return ask(dumper, &g.probed.encoded, g.facts.Dump, "encoded")
	}
	types := map[string]bool{}
	for _, op := range g.llvm.Opcodes {
		for _, o := range op.Operands {
			if o.Type >= typeFirstOfTarget {
				types[strconv.Itoa(o.Type)] = true
			}
		}
	}
	for _, rule := range g.facts.Immediates {
		delete(types, strconv.Itoa(rule.Type))
	}
	question := append([]string{"verified"}, slices.Sorted(maps.Keys(types))...)
	if err := ask(dumper, &g.probed.verified, append([]string{g.facts.Dump}, question...)...); err != nil {
		return err
	}
	return ask(dumper, &g.probed.narrower, append([]string{g.facts.Probe[1]}, question...)...)
}

// immediate adds the record of the values that operand k of an opcode can take,
// and returns the word that names it, after a blank. It is "" if any will do.
func (g *generator) immediate(number, k int) string {
	values := g.values(number, k)
	if values == "" {
		return ""
	}
	fields, operandType := []string{values}, g.llvm.Opcodes[number].Operands[k].Type
	if narrower := g.probed.narrower[operandType].String(); narrower != g.probed.verified[operandType].String() {
		fields = append(fields, g.facts.Probe[2], narrower)
	}
	return " values=" + g.out.Share("values", fields...)
}

func (g *generator) values(number, k int) string {
	op := g.llvm.Opcodes[number]
	o := op.Operands[k]
	switch g.addressPart(op, k) {
	case "scale":
		return "1:2 4:8:4"
	case "disp":
		return table.Values{{First: math.MinInt32, Last: math.MaxInt32, Step: 1}}.Field()
	}
	for _, rule := range g.facts.Immediates {
		if o.Class < 0 && !op.Shared && (rule.Type == 0 || rule.Type == o.Type) &&
			(rule.At == nil || *rule.At == k || *rule.At == k-len(op.Operands)) && rule.picks(op) {
			return rule.Values
		}
	}
	if found, ok := g.probed.verified[o.Type]; ok {
		return found.String()
	} else if found, ok := g.probed.encoded[number][k]; ok || op.Becomes == 0 || o.Class >= 0 {
		return found.String()
	}
	// A pseudo's last immediates are those of its real opcode.
	own, real := immediatesOf(op), immediatesOf(g.llvm.Opcodes[op.Becomes])
	if at := slices.Index(own, k) + len(real) - len(own); at >= 0 {
		return g.values(op.Becomes, real[at])
	}
	return ""
}

func immediatesOf(op *opcode) (indices []int) {
	for k, o := range op.Operands {
		if o.Class < 0 {
			indices = append(indices, k)
		}
	}
	return indices
}

var addressParts = []string{"base", "scale", "index", "disp", "segment"}

// addressPart says which part of an X86 address operand k is, or returns "".
func (g *generator) addressPart(op *opcode, k int) string {
	for start := max(0, k-len(addressParts)+1); start <= k && start+len(addressParts) <= len(op.Operands); start++ {
		o := op.Operands[start:]
		if o[0].Class >= 0 && o[1].Class < 0 && o[2].Class >= 0 && o[3].Class < 0 && g.isSegment(o[4]) {
			return addressParts[k-start]
		}
	}
	return ""
}

func (g *generator) isSegment(o operand) bool {
	return o.Class >= 0 && !o.ByMode && g.llvm.Classes[o.Class].Name == g.facts.Segments
}
