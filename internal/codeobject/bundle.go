package codeobject

import (
	"bytes"
	"debug/elf"
	"encoding/binary"
	"errors"
	"fmt"
	"strings"

	"github.com/rewrite/rewrite/internal/mc"
)

// The first bytes of the files that can hold code.
const (
	bundleMagic     = "__CLANG_OFFLOAD_BUNDLE__"
	compressedMagic = "CCOB"
	packageMagic    = "\x10\xff\x10\xad" // of LLVM's offload binary
	bitcodeMagic    = "BC\xc0\xde"
)

// HeadSize is enough of a file's start for CanHold.
const HeadSize = len(bundleMagic)

// CanHold reports whether a file with this start is of a kind in which Find looks.
func CanHold(head []byte) bool {
	return starts(head, elf.ELFMAG) || starts(head, bundleMagic) || starts(head, compressedMagic) || starts(head, packageMagic)
}

func starts(contents []byte, magic string) bool { return bytes.HasPrefix(contents, []byte(magic)) }

// Find returns the code objects in a file: itself, or those of a bundle, of which a host's ELF file may hold several.
// It is an error if some code for AMDGPU is only bitcode.
func Find(tools *mc.Tools, contents []byte) ([]*Object, error) {
	f := finder{tools: tools}
	err := f.file(contents, 0)
	return f.objects, err
}

type finder struct {
	tools   *mc.Tools
	objects []*Object
}

var errCut = errors.New("the bundle is cut short or damaged")

// deepest bounds how many containers may lie within each other.
const deepest = 8

func (f *finder) file(contents []byte, depth int) error {
	if depth > deepest {
		return errCut
	} else if starts(contents, elf.ELFMAG) {
		return f.elf(contents, depth)
	}
	for len(contents) > 0 {
		var size uint64
		var err error
		switch {
		case starts(contents, bundleMagic):
			size, err = f.bundle(contents, depth)
		case starts(contents, compressedMagic):
			size, err = f.compressed(contents, depth)
		case starts(contents, packageMagic):
			size, err = f.packaged(contents, depth)
		case starts(contents, bitcodeMagic):
			err = errors.New("the GPU's code is still LLVM bitcode, as -fgpu-rdc and -flto leave it; check the linked program")
		default:
			err = errors.New("this is neither a code object nor a bundle of them")
		}
		if err != nil {
			return err
		}
		contents = bytes.TrimLeft(contents[size:], "\x00") // a linker aligns each
	}
	return nil
}

func (f *finder) elf(contents []byte, depth int) error {
	file, err := elf.NewFile(bytes.NewReader(contents))
	if err != nil {
		return fmt.Errorf("the ELF file is cut short or damaged: %w", err)
	} else if file.Machine == elf.EM_AMDGPU {
		object, err := Parse(contents)
		if err == nil {
			object.IsWholeFile, f.objects = depth == 0, append(f.objects, object)
		}
		return err
	}
	for _, s := range file.Sections {
		if s.Name == ".hip_fatbin" || s.Name == ".llvm.offloading" || strings.HasPrefix(s.Name, bundleMagic) && isForGPU(s.Name) {
			held, err := s.Data()
			if err == nil {
				err = f.file(held, depth+1)
			}
			if err != nil {
				return fmt.Errorf("section %s: %w", s.Name, err)
			}
		}
	}
	return nil
}

func isForGPU(description string) bool { return strings.Contains(description, "amdgcn") }

// fields reads numbers and ranges from a container, and remembers if one lay outside it.
type fields struct {
	contents []byte
	end      uint64 // of all that was read
	err      error
}

func (r *fields) bytes(offset, size uint64) []byte {
	if total := uint64(len(r.contents)); offset > total || size > total-offset {
		r.err = errCut
		return nil
	}
	r.end = max(r.end, offset+size)
	return r.contents[offset : offset+size]
}

func (r *fields) number(offset, size uint64) uint64 {
	var word [8]byte
	copy(word[:], r.bytes(offset, size))
	return binary.LittleEndian.Uint64(word[:])
}

// bundle reads a count, and for each entry its offset, its size and its name. It returns the size of the whole.
func (f *finder) bundle(contents []byte, depth int) (uint64, error) {
	r, at := fields{contents: contents}, uint64(len(bundleMagic))+8
	for count := r.number(at-8, 8); count > 0 && r.err == nil; count-- {
		entry, name := r.bytes(r.number(at, 8), r.number(at+8, 8)), r.bytes(at+24, r.number(at+16, 8))
		if at += 24 + uint64(len(name)); r.err == nil && isForGPU(string(name)) {
			r.err = f.file(entry, depth+1)
		}
	}
	return r.end, r.err
}

// compressed reads a version, a method, the two sizes, a hash and a bundle. Version 1 lacks its own size, and version 3 has wider ones.
func (f *finder) compressed(contents []byte, depth int) (uint64, error) {
	const largest = 1 << 30
	r := fields{contents: contents}
	version, isZstd, at, width, total := r.number(4, 2), r.number(6, 2) == 1, uint64(8), uint64(4), uint64(len(contents))
	if version > 3 {
		return 0, fmt.Errorf("the bundle is compressed in version %d of the format, which LLVM 22 does not know", version)
	} else if version == 3 {
		width = 8
	}
	if version > 1 {
		total, at = r.number(at, width), at+width
	}
	size, body := r.number(at, width), r.bytes(at+width+8, total-(at+width+8))
	if r.err != nil {
		return 0, r.err
	} else if size > largest {
		return 0, errors.New("the bundle is larger than the limit of 1 GiB")
	}
	bundle, err := f.tools.Expand(isZstd, int(size), body)
	if err != nil {
		return 0, fmt.Errorf("%w: %w", errCut, err)
	}
	return total, f.file(bundle, depth+1)
}

// packaged reads a header that has the size of the whole and the offset of an entry. That has the range of the image, which follows the strings that describe it.
func (f *finder) packaged(contents []byte, depth int) (uint64, error) {
	r := fields{contents: contents}
	r.bytes(0, r.number(8, 8))
	entry := r.number(16, 8)
	start := r.number(entry+24, 8)
	if image := r.bytes(start, r.number(entry+32, 8)); r.err == nil && isForGPU(string(contents[:start])) {
		r.err = f.file(image, depth+1)
	}
	return r.end, r.err
}
