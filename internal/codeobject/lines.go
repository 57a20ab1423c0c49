package codeobject

import (
	"cmp"
	"debug/dwarf"
	"slices"
	"strings"
)

// lineTable is the debug information's rows, by address. One with no line ends a run of code.
type lineTable struct {
	rows []lineRow
	read bool
}

type lineRow struct {
	address int64
	file    string
	line    int
}

// Source returns the place in the source that an address of code came from. The line is 0 if the object does not say.
func (o *Object) Source(address int64) (file string, line int) {
	if !o.lines.read {
		o.lines = lineTable{o.readLines(), true}
	}
	rows := o.lines.rows
	k, _ := slices.BinarySearchFunc(rows, address+1, func(r lineRow, at int64) int { return cmp.Compare(r.address, at) })
	if k == 0 {
		return "", 0
	}
	return rows[k-1].file, rows[k-1].line
}

// readLines returns what it can: a finding has its symbol and offset in any case.
func (o *Object) readLines() (rows []lineRow) {
	sections := o.debugSections()
	data, err := dwarf.New(sections["abbrev"], nil, nil, sections["info"], sections["line"], nil, sections["ranges"], sections["str"])
	if err != nil {
		return nil
	}
	for _, name := range []string{"addr", "line_str", "str_offsets", "rnglists"} {
		_ = data.AddSection(".debug_"+name, sections[name])
	}
	for units := data.Reader(); ; units.SkipChildren() {
		unit, err := units.Next()
		if unit == nil || err != nil {
			break
		}
		lines, _ := data.LineReader(unit)
		for entry := (dwarf.LineEntry{}); lines != nil && lines.Next(&entry) == nil; {
			if row := (lineRow{address: int64(entry.Address)}); entry.EndSequence || entry.File == nil {
				rows = append(rows, row)
			} else {
				rows = append(rows, lineRow{row.address, entry.File.Name, entry.Line})
			}
		}
	}
	// Where one run ends and the next starts, the start counts.
	slices.SortStableFunc(rows, func(a, b lineRow) int {
		return cmp.Or(cmp.Compare(a.address, b.address), min(a.line, 1)-min(b.line, 1))
	})
	return rows
}

// debugSections returns their contents, with the relocations that package elf cannot apply for this machine.
func (o *Object) debugSections() map[string][]byte {
	byName, byIndex := map[string][]byte{}, map[int64][]byte{}
	for index, s := range o.file.Sections {
		if name, ok := strings.CutPrefix(s.Name, ".debug_"); ok {
			byName[name], _ = s.Data()
			byIndex[int64(index)] = byName[name]
		}
	}
	for at, value := range o.Relocations {
		field := byIndex[at>>32]
		field = field[min(int(uint32(at)), len(field)):]
		if _, isOffset := byIndex[value>>32]; isOffset && len(field) >= 4 {
			o.file.ByteOrder.PutUint32(field, uint32(value))
		} else if !isOffset && len(field) >= 8 {
			o.file.ByteOrder.PutUint64(field, uint64(value))
		}
	}
	return byName
}
