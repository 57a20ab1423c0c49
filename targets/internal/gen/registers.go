package main

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"github.com/rewrite/rewrite/targets/internal/table"
)

func (g *generator) addRegisters() {
	bits, fileOf := g.registerWidths(), map[string]string{}
	var files []string
	for _, file := range g.facts.Files {
		files = append(files, file.Name)
		for _, class := range g.llvm.Classes {
			if matches(file.Classes, class.Name) {
				for _, member := range class.Members {
					fileOf[member] = file.Name
				}
			}
		}
	}
	indices := g.numberRegisters(bits)
	tuples := map[string][]string{}
	constant := slices.Clone(g.facts.Constant)
	for _, r := range g.llvm.Registers {
		if r.Constant {
			constant = append(constant, r.Name)
		}
		shape, index := table.ShapeOf(r.Name)
		if number, ok := indices[r.Name]; ok {
			index = number
		} else if shape.Parts == 0 || !slices.Contains(files, shape.Stem) {
			index = -1
		} else if fileOf[r.Name] = shape.Stem; shape.Parts > 1 {
			tuples[shape.Stem] = append(tuples[shape.Stem], r.Name)
			continue
		}
		slices.Sort(r.Units)
		g.out.Add("register", r.Name, strconv.Itoa(bits[r.Name]), fileOf[r.Name], strconv.Itoa(index), table.Join(r.Units), table.Pairs(r.Subs))
	}
	for file, names := range tuples {
		g.out.Add("file", file, table.FormatSet(names))
	}
	for _, index := range g.llvm.Indices {
		g.out.Add("index", index.Name, strconv.Itoa(index.Offset), strconv.Itoa(index.Bits), fmt.Sprintf("%x", index.Lanes))
	}
	for name, preserved := range g.llvm.Masks {
		g.out.Add("mask", name, table.FormatSet(preserved))
	}
	g.addClasses(fileOf)
	g.out.List("files", files)
	g.out.List("banks", g.llvm.Banks)
	g.out.List("ambient", g.facts.Ambient)
	g.out.List("reserved", g.facts.Reserved)
	g.out.List("constant", constant)
	if g.facts.ClearsUpperBits {
		g.out.List("clears-upper-bits", []string{"true"})
	}
	g.out.List("keeps-upper-bits", g.facts.KeepsUpperBits)
	g.out.List("frame", g.facts.Frame)
	g.out.List("placeholders", g.facts.Placeholders)
}

// numberRegisters returns the index of each register of a numbered class, and adds the records that lead back to them.
func (g *generator) numberRegisters(bits map[string]int) map[string]int {
	encodings, indices := map[string]int{}, map[string]int{}
	for _, r := range g.llvm.Registers {
		encodings[r.Name] = r.Encoding
	}
	for _, file := range g.facts.Files {
		byWidth := map[int]map[string]string{}
		for _, name := range file.Numbered {
			for _, member := range g.membersOf(name) {
				if slices.Contains(file.Except, member) {
					continue
				}
				indices[member] = encodings[member]
				if byWidth[bits[member]] == nil {
					byWidth[bits[member]] = map[string]string{}
				}
				found, index := byWidth[bits[member]], strconv.Itoa(encodings[member])
				found[index] = cmp.Or(found[index], member)
			}
		}
		for width, found := range byWidth {
			g.out.Add("numbered", file.Name+":"+strconv.Itoa(width), table.Pairs(found))
		}
	}
	return indices
}

func (g *generator) membersOf(class string) []string {
	for _, c := range g.llvm.Classes {
		if c.Name == class {
			return c.Members
		}
	}
	return nil
}

// registerWidths gives a register the width of its widest class or, if it has
// none, of the index that selects it.
func (g *generator) registerWidths() map[string]int {
	bits, indexBits := map[string]int{}, map[string]int{}
	for _, class := range g.llvm.Classes {
		for _, member := range class.Members {
			bits[member] = max(bits[member], class.Bits)
		}
	}
	for _, index := range g.llvm.Indices {
		indexBits[index.Name] = index.Bits
	}
	for _, r := range g.llvm.Registers {
		for index, sub := range r.Subs {
			if bits[sub] == 0 {
				bits[sub] = max(indexBits[index], 0)
			}
		}
	}
	return bits
}

func (g *generator) addClasses(fileOf map[string]string) {
	var names []string
	for _, class := range g.llvm.Classes {
		names = append(names, class.Name)
		files := map[string]bool{}
		for _, member := range class.Members {
			files[fileOf[member]] = true
		}
		delete(files, "")
		file := ""
		if len(files) == 1 {
			file = slices.Collect(maps.Keys(files))[0]
		}
		g.out.Add("class", class.Name, strconv.Itoa(class.Bits), file, table.FormatSet(class.Members), table.Bitmap(class.Subclasses))
	}
	g.out.List("classes", names)
}
