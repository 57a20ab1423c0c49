package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"os/exec"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// encodings returns the table that leads from AMDGPU's machine code to what rules know. Its records are
//
//	encoding NAME    the opcode that stands for it in machine IR; one with no record stands for itself
//	machine  NUMBER  the CPU that an ELF header's flags name so
func (g *generator) encodings() ([]byte, error) {
	var out table.Builder
	pseudos := map[string][]string{}
	for _, c := range g.llvm.CPUs {
		for pseudo, real := range c.Encodings {
			if real >= 0 && real != pseudo {
				name := g.llvm.Opcodes[real].Name
				pseudos[name] = append(pseudos[name], g.llvm.Opcodes[pseudo].Name)
			}
		}
		if strings.HasPrefix(c.Name, "gfx") {
			number, err := machineNumber(g.facts.Dump, c.Name)
			if err != nil {
				return nil, err
			}
			out.Add("machine", strconv.Itoa(number), c.Name)
		}
	}
	for _, op := range g.llvm.Opcodes {
		if op.is("isPseudo") {
			pseudos[op.Name] = []string{op.Name}
		}
	}
	for _, op := range g.llvm.Opcodes {
		if !op.is("isEncoding") {
			continue
		}
		for _, name := range twins(op.Name) {
			if len(pseudos[name]) > 0 {
				out.Add("encoding", op.Name, plainest(name, pseudos[name]))
				break
			}
		}
	}
	return []byte(out.Table()), nil
}

// variations lead from an encoding that only the assembler uses to one that llc does.
var variations = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`_w(32|64)(_gfx1\d)$`), "$2"}, // the spelling of VCC
	{regexp.MustCompile(`_dpp8_`), "_dpp_"},           // another way to choose lanes
	{regexp.MustCompile(`_format$`), ""},
	{regexp.MustCompile(`_ci$`), "_si"},
	{regexp.MustCompile(`_dpp_vi$`), "_dpp"},
	{regexp.MustCompile(`_(dpp|sdwa)_gfx10$`), "_e32_gfx10"},
}

// twins returns an encoding's name, and then those of ever less similar ones.
func twins(name string) []string {
	names := []string{name}
	for _, v := range variations {
		name = v.from.ReplaceAllString(name, v.to)
		names = append(names, name)
	}
	return names
}

// plainest chooses among the pseudos of one encoding, which differ only in what llc may do with them.
func plainest(encoding string, pseudos []string) string {
	shared := func(name string) int {
		n, a, b := 0, strings.Split(name, "_"), strings.Split(encoding, "_")
		for n < min(len(a), len(b)) && a[n] == b[n] {
			n++
		}
		return n
	}
	return slices.MinFunc(pseudos, func(a, b string) int {
		return cmp.Or(shared(b)-shared(a), len(a)-len(b), strings.Compare(a, b))
	})
}

// machineNumber reads a CPU's number from the header of an empty object.
func machineNumber(triple, cpu string) (int, error) {
	const flagsOffset, machineMask = 48, 0xff
	command := exec.Command("llvm-mc-22", "-triple="+triple, "-mcpu="+cpu, "-amdhsa-code-object-version=6", "-filetype=obj")
	object, err := command.Output()
	if err != nil {
		return 0, fmt.Errorf("%s: %w", command, err)
	}
	return int(binary.LittleEndian.Uint32(object[flagsOffset:]) & machineMask), nil
}
