package main

import (
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strings"
)

// An entry of an assembler's table in LLVM 22 starts with four numbers: its
// mnemonic, opcode, converter and set of predicates.
const (
	opcodeOffset     = 2
	predicatesOffset = 6
	bitsetSize       = 48
)

// assemblerLayout is what differs between the targets' tables.
type assemblerLayout struct {
	Source    string // the file of LLVM that defines them
	EntrySize int    `yaml:"entrySize"`
}

var matchTableSymbol = regexp.MustCompile(`^_ZL11MatchTable\d$`)

// requirements holds for each real opcode the sets of predicates under which the
// assembler takes it. No header declares them, so they are read from the
// dumper's symbols.
type requirements map[int][][]int

func readAssemblerTables(dumper string, layout assemblerLayout, numOpcodes int) (requirements, error) {
	file, err := elf.Open(dumper)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	symbols, err := file.Symbols()
	if err != nil {
		return nil, err
	}
	var entries, bitsets []byte
	source := ""
	for _, symbol := range symbols {
		if elf.ST_TYPE(symbol.Info) == elf.STT_FILE {
			source = symbol.Name
		}
		isBitsets := symbol.Name == "_ZL14FeatureBitsets"
		if !strings.HasPrefix(source, layout.Source) || !isBitsets && !matchTableSymbol.MatchString(symbol.Name) {
			continue
		}
		section, data := file.Sections[symbol.Section], make([]byte, symbol.Size)
		if _, err := section.ReadAt(data, int64(symbol.Value-section.Addr)); err != nil {
			return nil, err
		}
		if isBitsets {
			bitsets = data
		} else {
			entries = append(entries, data...)
		}
	}
	if len(entries) == 0 || len(entries)%layout.EntrySize != 0 || len(bitsets)%bitsetSize != 0 {
		return nil, errors.New("the assembler's tables are missing or have another layout")
	}
	all := requirements{}
	for entry := range slices.Chunk(entries, layout.EntrySize) {
		opcode := int(binary.LittleEndian.Uint16(entry[opcodeOffset:]))
		start := int(entry[predicatesOffset]) * bitsetSize
		if len(bitsets)/bitsetSize > math.MaxUint8 { // the number is as wide as it must be
			start = int(binary.LittleEndian.Uint16(entry[predicatesOffset:])) * bitsetSize
		}
		if opcode >= numOpcodes || start >= len(bitsets) {
			return nil, fmt.Errorf("the assembler's entry %x has another layout", entry)
		}
		var predicates []int
		for bit := range bitsetSize * 8 {
			if bitsets[start+bit/8]>>(bit%8)&1 != 0 {
				predicates = append(predicates, bit)
			}
		}
		all[opcode] = append(all[opcode], predicates)
	}
	return all, nil
}

// accept reports whether the assembler takes an opcode while the given sorted
// predicates hold. An opcode that it does not list needs none.
func (r requirements) accept(opcode int, holding []int) bool {
	fails := func(predicate int) bool {
		_, found := slices.BinarySearch(holding, predicate)
		return !found
	}
	return r[opcode] == nil || slices.ContainsFunc(r[opcode], func(set []int) bool { return !slices.ContainsFunc(set, fails) })
}
