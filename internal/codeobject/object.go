// Package codeobject reads AMDGPU code objects, linked or not, and finds those that a HIP bundle or a host program holds.
//
// All of an object lies in one space of addresses. In one that is not linked, each section gets a range of its own.
package codeobject

import (
	"bytes"
	"cmp"
	"debug/elf"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/internal/mc"
	"github.com/rewrite/rewrite/targets/amdgpu"
)

// Object is one ELF file of GPU code.
type Object struct {
	// Target has the features that the header and the kernels' descriptors agree on.
	Target   mc.Target
	Sections []*Section // those that hold code, by address
	// Relocations has, by the address of a field that is yet to be filled in, the address or distance that it stands for.
	Relocations map[int64]int64
	IsWholeFile bool // Find did not take it from a bundle

	file  *elf.File
	lines lineTable
}

// Section is a section of code.
type Section struct {
	Name    string
	Index   int
	Address int64
	Bytes   []byte
	Symbols []Symbol // by address
}

// End is the address after the section's last byte.
func (s *Section) End() int64 { return s.Address + int64(len(s.Bytes)) }

// Symbol is a named place in a section of code.
type Symbol struct {
	Name               string
	Address, Size      int64
	IsFunction, IsData bool
	IsKernel           bool
	Wave               string // the feature for the size of a kernel's waves, if its descriptor has that
}

// The features for the sizes of a wave.
const (
	Wave32 = "+wavefrontsize32"
	Wave64 = "+wavefrontsize64"
)

// Addresses that an object which is not linked has no section for.
const (
	Elsewhere   = 1 << 62 // of each symbol that is not defined
	offsetTable = 1 << 61 // of each entry in the global offset table
)

// IsElsewhere reports whether an address is that of a symbol which is not defined, with any offset.
func IsElsewhere(address int64) bool { return (address+1<<31)>>32 == Elsewhere>>32 }

// Parse reads a code object.
func Parse(contents []byte) (*Object, error) {
	file, err := elf.NewFile(bytes.NewReader(contents))
	if err != nil {
		return nil, err
	} else if file.Machine != elf.EM_AMDGPU || file.Class != elf.ELFCLASS64 {
		return nil, errors.New("this is no AMDGPU code object")
	}
	o := &Object{file: file, Relocations: map[int64]int64{}}
	if o.Target, err = target(file, contents); err != nil {
		return nil, err
	}
	for index, s := range file.Sections {
		if s.Flags&elf.SHF_EXECINSTR != 0 && s.Type == elf.SHT_PROGBITS && s.Size > 0 {
			code, err := s.Data()
			if err != nil {
				return nil, fmt.Errorf("section %s: %w", s.Name, err)
			}
			o.Sections = append(o.Sections, &Section{Name: s.Name, Index: index, Address: o.address(index), Bytes: code})
		}
	}
	if len(file.Sections) == 0 {
		return nil, errors.New("the code object has no section headers, so its code cannot be found")
	}
	slices.SortFunc(o.Sections, func(a, b *Section) int { return cmp.Compare(a.Address, b.Address) })
	symbols, err := file.Symbols()
	if errors.Is(err, elf.ErrNoSymbols) {
		symbols, err = file.DynamicSymbols()
	}
	if err != nil && !errors.Is(err, elf.ErrNoSymbols) {
		return nil, err
	}
	return o, cmp.Or(o.addSymbols(symbols), o.addRelocations(symbols))
}

// target reads the header.
func target(file *elf.File, contents []byte) (mc.Target, error) {
	const (
		flagsOffset, machineMask      = 48, 0xff
		hsa, pal, mesa                = 64, 65, 66
		firstWithSettings             = 2 // the ABI version of code object 4
		xnackShift, settingMask       = 8, 3
		settingOff, settingOn, xnack3 = 2, 3, 0x100
	)
	flags := file.ByteOrder.Uint32(contents[flagsOffset:])
	system := map[elf.OSABI]string{hsa: "amdhsa", pal: "amdpal", mesa: "mesa3d"}[file.OSABI]
	t := mc.Target{Triple: "amdgcn-amd-" + cmp.Or(system, "unknown"), CPU: amdgpu.MachineCode{}.CPU(int(flags & machineMask))}
	if t.CPU == "" && flags&machineMask != 0 {
		return t, fmt.Errorf("the code object is for a GPU that LLVM 22 does not know (number %#x)", flags&machineMask)
	}
	if file.OSABI == hsa && file.ABIVersion >= firstWithSettings {
		t.Features = map[uint32]string{settingOff: "-xnack", settingOn: "+xnack"}[flags>>xnackShift&settingMask]
	} else if flags&xnack3 == 0 {
		t.Features = "-xnack"
	}
	return t, nil
}

func (o *Object) isLinked() bool { return o.file.Type != elf.ET_REL }

// address returns that of a section.
func (o *Object) address(index int) int64 {
	if o.isLinked() {
		return int64(o.file.Sections[index].Addr)
	}
	return int64(index) << 32
}

func (o *Object) addressOf(s elf.Symbol) int64 {
	switch {
	case s.Section == elf.SHN_UNDEF || int(s.Section) >= len(o.file.Sections):
		return Elsewhere
	case o.isLinked():
		return int64(s.Value)
	}
	return o.address(int(s.Section)) + int64(s.Value)
}

// SectionAt returns the section of code that holds an address, or nil.
func (o *Object) SectionAt(address int64) *Section {
	k, _ := slices.BinarySearchFunc(o.Sections, address, func(s *Section, at int64) int { return cmp.Compare(s.End()-1, at) })
	if k < len(o.Sections) && o.Sections[k].Address <= address {
		return o.Sections[k]
	}
	return nil
}

// InOffsetTable reports whether an address is that of an entry that the loader fills in.
func (o *Object) InOffsetTable(address int64) bool {
	if table := o.file.Section(".got"); o.isLinked() {
		return table != nil && uint64(address)-table.Addr < table.Size
	}
	return (address+1<<31)>>32 == offsetTable>>32
}

func (o *Object) addSymbols(symbols []elf.Symbol) error {
	const (
		descriptorSuffix            = ".kd"
		propertiesOffset, wave32Bit = 56, 1 << 10
		oldKernel, oldHeaderSize    = elf.STT_LOOS, 256 // its descriptor precedes its code
	)
	waves, all := map[string]string{}, ""
	for _, s := range symbols {
		name, isDescriptor := strings.CutSuffix(s.Name, descriptorSuffix)
		if !isDescriptor || o.addressOf(s) == Elsewhere {
			continue
		}
		var properties [2]byte
		if holder := o.file.Sections[s.Section]; holder.ReaderAt == nil {
			return fmt.Errorf("descriptor %s is compressed", s.Name)
		} else if _, err := holder.ReadAt(properties[:], o.addressOf(s)-o.address(int(s.Section))+propertiesOffset); err != nil {
			return fmt.Errorf("descriptor %s: %w", s.Name, err)
		}
		if waves[name] = Wave64; o.file.ByteOrder.Uint16(properties[:])&wave32Bit != 0 {
			waves[name] = Wave32
		}
		if !strings.Contains(all, waves[name]) {
			all += waves[name]
		}
	}
	if all == Wave32 || all == Wave64 {
		o.Target = o.Target.With(all)
	}
	for _, s := range symbols {
		section, kind := o.SectionAt(o.addressOf(s)), elf.ST_TYPE(s.Info)
		if section == nil || s.Name == "" || kind == elf.STT_SECTION {
			continue
		}
		symbol := Symbol{Name: s.Name, Address: o.addressOf(s), Size: int64(s.Size), IsData: kind == elf.STT_OBJECT, Wave: waves[s.Name]}
		if kind == oldKernel {
			section.Symbols = append(section.Symbols, Symbol{Name: s.Name, Address: symbol.Address, Size: oldHeaderSize, IsData: true})
			symbol.Address += oldHeaderSize
		}
		symbol.IsKernel = symbol.Wave != "" || kind == oldKernel
		symbol.IsFunction = symbol.IsKernel || kind == elf.STT_FUNC
		section.Symbols = append(section.Symbols, symbol)
	}
	for _, section := range o.Sections {
		slices.SortStableFunc(section.Symbols, func(a, b Symbol) int { return cmp.Compare(a.Address, b.Address) })
	}
	return nil
}

// addRelocations covers the code and the line table of an object that is not linked.
func (o *Object) addRelocations(symbols []elf.Symbol) error {
	const (
		entrySize                                    = 24
		abs32Lo, abs32Hi, abs64, abs32, rel16        = 1, 2, 3, 6, 14
		throughTable, throughTableLo, throughTableHi = 7, 8, 9
	)
	for _, s := range o.file.Sections {
		if o.isLinked() || s.Type != elf.SHT_RELA || int(s.Info) >= len(o.file.Sections) {
			continue
		}
		entries, err := s.Data()
		if err != nil {
			return fmt.Errorf("section %s: %w", s.Name, err)
		}
		for order := o.file.ByteOrder; len(entries) >= entrySize; entries = entries[entrySize:] {
			at, info := o.address(int(s.Info))+int64(order.Uint64(entries)), order.Uint64(entries[8:])
			symbol, addend := int64(Elsewhere), int64(order.Uint64(entries[16:]))
			if index := int(elf.R_SYM64(info)) - 1; index >= 0 && index < len(symbols) {
				symbol = o.addressOf(symbols[index])
			}
			switch elf.R_TYPE64(info) {
			case abs32Lo, abs32Hi, abs64, abs32, rel16:
				o.Relocations[at] = symbol + addend
			case throughTable, throughTableLo, throughTableHi:
				o.Relocations[at] = offsetTable + addend - at
			default:
				o.Relocations[at] = symbol + addend - at
			}
		}
	}
	return nil
}

// Name returns an address of code as a symbol and an offset. It prefers the function that holds the address.
func (o *Object) Name(address int64) string {
	section := o.SectionAt(address)
	best := Symbol{Name: section.Name, Address: section.Address}
	for _, s := range section.Symbols {
		if s.Address <= address && (s.IsFunction || !best.IsFunction || best.Size > 0 && address >= best.Address+best.Size) {
			best = s
		}
	}
	return fmt.Sprintf("%s+%#x", best.Name, address-best.Address)
}
