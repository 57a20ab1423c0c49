package main

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
)

// role names operands on a target for which LLVM's libraries have no names: the
// one of an operand type or, without a type, the last ones.
type role struct {
	selector `yaml:",inline"`
	Type     int
	As       []string
}

// giveRoles names every operand of op. Those that have no role are numbered as results and sources.
func (g *generator) giveRoles(op *opcode) error {
	for k := range op.Operands {
		op.operandNames[k] = g.addressPart(op, k)
	}
	for _, r := range g.facts.Roles {
		if !r.picks(op) {
			continue
		}
		at := len(op.Operands) - len(r.As)
		if r.Type != 0 {
			if at = slices.IndexFunc(op.Operands, func(o operand) bool { return o.Type == r.Type }); at < 0 {
				continue
			}
		} else if at < op.NumDefs {
			return fmt.Errorf("%s has too few sources for the roles %v", op.Name, r.As)
		}
		copy(op.operandNames[at:], r.As)
	}
	sources := 0
	for k, name := range op.operandNames {
		switch {
		case name != "":
		case k >= op.NumDefs:
			sources++
			op.operandNames[k] = "src" + strconv.Itoa(sources)
		case k == 0:
			op.operandNames[k] = "dst"
		default:
			op.operandNames[k] = "dst" + strconv.Itoa(k+1)
		}
	}
	return nil
}

// addOperandNames lists the names of operands and of their groups.
func (g *generator) addOperandNames() {
	names := slices.Concat(g.facts.OperandNames, slices.Collect(maps.Keys(g.facts.Groups)))
	for _, op := range g.llvm.Opcodes {
		names = append(names, op.operandNames...)
	}
	slices.Sort(names)
	g.out.List("operands", slices.DeleteFunc(slices.Compact(names), func(name string) bool { return name == "" }))
	for name, members := range g.facts.Groups {
		g.out.Add("group", name, members)
	}
	if g.facts.Roles != nil {
		g.out.List("names-by-role", []string{"true"})
	}
}
