package main

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// LLVM's operand types that all targets share.
const (
	typeImmediate        = 1
	typeRegister         = 2
	typeFirstGeneric     = 6
	typeGenericImmediate = 12
	typeFirstOfTarget    = 13
)

// relationOrder puts the relations that rules use most first.
var relationOrder = []string{"e32", "e64", "dpp32", "dpp64", "sdwa", "reversed", "earlyClobber"}

func (g *generator) opcode(name string) *opcode {
	if at := slices.IndexFunc(g.llvm.Opcodes, func(op *opcode) bool { return op.Name == name }); at >= 0 {
		return g.llvm.Opcodes[at]
	}
	return &opcode{Name: name}
}

// addOpcodes adds either the opcodes that all targets share or the others.
func (g *generator) addOpcodes(shared bool) error {
	for _, op := range g.llvm.Opcodes {
		if err := g.name(op); err != nil {
			return err
		}
	}
	if err := g.checkWitnesses(); err != nil {
		return err
	}
	own, relations := map[string]bool{}, map[string]bool{}
	for number, op := range g.llvm.Opcodes {
		if op.Shared != shared {
			continue
		}
		related := map[string]string{}
		for relation, other := range op.Related {
			related[relation], relations[relation] = g.llvm.Opcodes[other].Name, true
		}
		for _, property := range op.properties {
			if !slices.Contains(table.CommonProperties, property) {
				own[property] = true
			}
		}
		operands := []string{strconv.Itoa(op.NumDefs)}
		for k := range op.Operands {
			operands = append(operands, g.operand(op, k)+g.immediate(number, k))
		}
		traits := g.out.Share("traits", strings.Join(op.properties, " "), strings.Join(op.Defs, " "), strings.Join(op.Uses, " "))
		mirrored, err := g.mirrored(op)
		if err != nil {
			return err
		}
		g.out.Add("opcode", op.Name, g.out.Share("operands", operands...), traits, g.support(number), table.Pairs(related), g.commuted(op), mirrored)
	}
	g.out.List("properties", slices.Sorted(maps.Keys(own)))
	g.out.List("relations", slices.DeleteFunc(slices.Clone(relationOrder), func(name string) bool { return !relations[name] }))
	g.addOperandNames()
	return nil
}

// name fills in the names of an opcode's operands and properties.
func (g *generator) name(op *opcode) error {
	op.operandNames = make([]string, len(op.Operands))
	for k, o := range op.Operands {
		if o.Name >= 0 && o.Name < len(g.facts.OperandNames) {
			op.operandNames[k] = g.facts.OperandNames[o.Name]
		}
	}
	op.properties = slices.Concat(op.Flags, op.Predicates)
	for bit := 0; bit < 64 && g.facts.Flags != nil; bit++ {
		if op.TargetFlags>>bit&1 == 0 {
			continue
		}
		flag, ok := g.facts.Flags[bit]
		if !ok {
			return fmt.Errorf("%s has bit %d of TSFlags, which has no name", op.Name, bit)
		}
		op.properties = append(op.properties, flag[0])
	}
	for _, f := range g.facts.Fields {
		if op.TargetFlags>>f.Shift&(1<<f.Bits-1) == f.Value {
			op.fields = append(op.fields, f.Name)
		}
	}
	if !op.is("DPP") { // LLVM's tests for the double-precision unit take that for granted
		op.properties = slices.DeleteFunc(op.properties, func(p string) bool { return strings.HasPrefix(p, "DPALU") })
	}
	for _, s := range g.facts.Properties {
		if s.picks(op) && !op.is(s.Name) {
			op.properties = append(op.properties, s.Name)
		}
	}
	if g.facts.Roles != nil && !op.Shared {
		return g.giveRoles(op)
	}
	return nil
}

// checkWitnesses fails if LLVM's numbers no longer mean what the facts say.
func (g *generator) checkWitnesses() error {
	for bit, flag := range g.facts.Flags {
		if !g.opcode(flag[1]).is(flag[0]) {
			return fmt.Errorf("%s lacks bit %d of TSFlags, %s", flag[1], bit, flag[0])
		}
	}
	for _, f := range g.facts.Fields {
		if !g.opcode(f.Witness).is(f.Name) {
			return fmt.Errorf("%s lacks the field %s of TSFlags", f.Witness, f.Name)
		}
	}
	for _, s := range g.facts.Needs {
		if !slices.ContainsFunc(g.llvm.Opcodes, s.picks) {
			return fmt.Errorf("no opcode needs %s", s.Name)
		}
		for feature := range strings.FieldsSeq(strings.ReplaceAll(s.Name, "|", " ")) {
			if _, known := g.llvm.Features[feature]; !known && feature != discontinued {
				return fmt.Errorf("%s is no feature", feature)
			}
		}
	}
	for name, want := range g.facts.Anchors {
		if have := strings.Join(g.opcode(name).operandNames, " "); have != want {
			return fmt.Errorf("%s has the operands %q, not %q", name, have, want)
		}
	}
	for _, c := range g.llvm.CPUs {
		if g.facts.Families != nil && g.familyOf[c.Name] == "" {
			return fmt.Errorf("%s is in no family", c.Name)
		}
	}
	return nil
}

// valueType splits an encoding such as source-v2f16 into lanes, letters and bits.
var valueType = regexp.MustCompile(`-(v2)?([a-z]+)(\d+)`)

func (g *generator) operand(op *opcode, k int) string {
	o, encoding := op.Operands[k], g.facts.OperandTypes[op.Operands[k].Type]
	words := []string{"any"}
	add := func(when bool, word string) {
		if when {
			words = append(words, word)
		}
	}
	isGeneric := typeFirstGeneric <= o.Type && o.Type < typeGenericImmediate
	switch {
	case o.Type == typeRegister || isGeneric:
		words[0] = "register"
	case encoding != "" && o.Class >= 0:
		words[0] = "register-or-immediate"
	case o.Type == typeImmediate || o.Type == typeGenericImmediate || o.Type >= typeFirstOfTarget && o.Class < 0:
		words[0] = "immediate"
	}
	add(op.operandNames[k] != "", "name="+op.operandNames[k])
	add(isGeneric, "type="+strconv.Itoa(o.Type-typeFirstGeneric))
	if m := valueType.FindStringSubmatch(encoding); m != nil {
		bits := m[3]
		if m[1] != "" {
			bits = "32" // two halves, or one value for both words
		}
		words = append(words, "encoding="+encoding, "bits="+bits)
		add(m[2] != "i", "float")
	}
	if o.Class >= 0 && !o.ByMode {
		words = append(words, "class="+g.llvm.Classes[o.Class].Name)
	}
	add(o.ByMode && g.llvm.Modes != nil, "by-mode="+strconv.Itoa(o.Class))
	part := g.addressPart(op, k)
	add(part == "base" || part == "index", "encoding="+part)
	add(o.Type != typeRegister && g.isSegment(o), "encoding=segment")
	add(o.TiedTo >= 0, "tied="+strconv.Itoa(o.TiedTo))
	add(o.EarlyClobber, "early-clobber")
	add(matches(g.facts.Defaults, op.operandNames[k]), "default=0")
	return strings.Join(words, " ")
}

// commuted returns the opcode and operand order with the sources swapped, or "".
func (g *generator) commuted(op *opcode) string {
	if !op.in(g.facts.Commutes) || op.is("isEncoding") {
		return ""
	}
	form := op
	if other, ok := op.Related["reversed"]; ok {
		form = g.llvm.Opcodes[other]
	} else if matches(g.facts.Ordered, op.Name) {
		return ""
	}
	if !slices.Equal(form.operandNames, op.operandNames) {
		return ""
	}
	swaps := [][2]int{{op.NumDefs, op.NumDefs + 1}}
	if g.facts.Swapped != nil {
		swaps = nil
		for n, pair := range g.facts.Swapped {
			a, b := slices.Index(op.operandNames, pair[0]), slices.Index(op.operandNames, pair[1])
			if a >= 0 && b >= 0 {
				swaps = append(swaps, [2]int{a, b})
			} else if n == 0 || a != b {
				return ""
			}
		}
	}
	for _, swap := range swaps {
		if swap[1] >= len(op.Operands) || g.facts.Swapped == nil && op.Operands[swap[0]].Class != op.Operands[swap[1]].Class {
			return ""
		}
	}
	return form.Name + " " + table.Swapped(len(op.Operands), swaps...)
}
