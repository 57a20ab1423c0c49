package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/cmd/rewrite/internal/show"
	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

func init() {
	commands["opcode"] = command{
		usage:    "[flags] NAME",
		summary:  "Show an opcode's operand names, classes and properties; for a glob, list the opcodes.",
		examples: []string{"rewrite opcode V_MOV_B32_dpp", "rewrite opcode -mcpu=gfx90a V_ADD_F64_e64", "rewrite opcode -mtriple=aarch64 'ADDW*'"},
		setup:    setupOpcode,
	}
}

func setupOpcode(flags *flag.FlagSet) func([]string) error {
	triple := flags.String("mtriple", "", "look only in the target of this `triple`, or in the one that this YAML file describes")
	cpu := flags.String("mcpu", "", "show the classes and the commuted form on this `CPU`")
	features := flags.String("mattr", "", "with these `features`")
	return func(args []string) error {
		if len(args) != 1 {
			return errors.New("name one opcode, such as G_ADD, or a glob such as 'V_ADD_*'")
		}
		where, err := targetsOf(*triple)
		if err != nil {
			return err
		}
		if strings.Contains(args[0], "*") {
			return listOpcodes(where, args[0])
		}
		if at := slices.IndexFunc(where, func(t *targets.Target) bool { return slices.Contains(t.CPUNames(), *cpu) }); at >= 0 {
			where = where[at : at+1]
		}
		for _, t := range where {
			if op := t.Opcode(mir.Intern(args[0])); op != nil {
				subtarget, err := t.SubtargetOn(*triple, *cpu, *features)
				if err == nil {
					show.To(os.Stdout).Opcode(subtarget, op)
				}
				return err
			}
		}
		return errors.New(spell.Unknown("opcode", args[0], slices.Values(opcodeNames(where))))
	}
}

// targetsOf returns the target of a triple or of a description, or all with the generic one first.
func targetsOf(triple string) ([]*targets.Target, error) {
	if strings.HasSuffix(triple, ".yaml") || strings.HasSuffix(triple, ".yml") {
		text, err := os.ReadFile(triple)
		if err != nil {
			return nil, err
		}
		target, err := targets.Parse(triple, text)
		return []*targets.Target{target}, err
	}
	all := []*targets.Target{targets.ForTriple(triple)}
	for _, name := range targets.Names() {
		if t := targets.Lookup(name); name == triple {
			return []*targets.Target{t}, nil
		} else if triple == "" && t != all[0] {
			all = append(all, t)
		}
	}
	return all, nil
}

func opcodeNames(where []*targets.Target) (names []string) {
	for _, t := range where {
		names = slices.AppendSeq(names, t.OpcodeNames(""))
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func listOpcodes(where []*targets.Target, glob string) error {
	names := slices.DeleteFunc(opcodeNames(where), func(name string) bool { ok, _ := path.Match(glob, name); return !ok })
	if len(names) == 0 {
		return fmt.Errorf("no opcode matches %s", glob)
	}
	fmt.Println(strings.Join(names, "\n"))
	return nil
}
