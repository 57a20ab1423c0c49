package semantics

import (
	"encoding/binary"
	"strings"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Move is a way to move bits between registers of any width.
type Move uint8

// The moves.
const (
	Nothing  Move = iota + 1
	Undefine      // the results are undefined
	Copy
	Sequence   // pairs of a register and the sub-register that it fills
	Insert     // a register, and one that replaces a sub-register of it
	Repack     // the sources' bits, end to end, are the results' bits
	GetElement // a vector and an index
	SetElement // a vector, an element and an index
	Shuffle    // two vectors and a mask that picks from them
)

// Meaning is what one instruction does. Its terms read slots: one for each of
// the instruction's operands, then one for each of Set.Registers, then one for
// the digest of Digested or else the Temporaries. Open flags are in FlagsSlot.
type Meaning struct {
	Move Move
	// Effect says that the instruction acts on the world in an unknown way.
	Effect bool
	// Opaque says that the results are an unknown function of the inputs.
	Opaque bool
	// PerLane says that only active lanes take part. A result in a register
	// that all lanes share is then a lane mask.
	PerLane bool

	// Malformed says that no valid MIR holds the instruction, as with an extension to a narrower type.
	Malformed bool
	// Flags are those that its formulas ask about.
	Flags mir.InstrFlags
	// Word is the width at which its terms compute: 64, or formula.WideWord.
	Word int
	// Valid and Modelled are conditions on what was left open. Unless all of the first hold
	// no valid MIR has the instruction, and unless all of the second hold it may do anything else.
	Valid, Modelled []*term.Term

	Reads   []int
	Results []Result
	// OnEntry are results that take effect at the start of the block.
	OnEntry []Result
	// Where Poison holds all results are poison. Where Trap holds the behaviour
	// is undefined. If Jump holds control goes to the block operand. Each may be nil.
	Poison, Trap, Jump *formula.Code
	Access             *Access

	// Before are the loads whose data its terms read, and After its other accesses if it is not one plain load or
	// store. Each has only an Access, on the same slots, among which are so many Temporaries of 64 bits.
	Before, After []*Meaning
	Temporaries   int

	// Digested are the slots of an opaque instruction that no term reads by itself.
	Digested []int
	// ReadsMemory says that the digest must also cover the state of memory.
	ReadsMemory bool
}

// Result is the new value of a slot.
type Result struct {
	Slot  int
	Value formula.Code
}

// Access is a load or a store.
type Access struct {
	Slot      int // of the data
	Store     bool
	Space     uint64
	Address   formula.Code
	Bytes     int
	Extend    string // what fills the rest of a loaded register: "zero", "sign" or "" for undefined bits
	Invariant bool
}

// Instance is an instruction, with what its function knows about it.
type Instance struct {
	Instr *mir.Instr
	Flags mir.InstrFlags // those that count
	// Widths has the bits of each register operand, or of one element of a vector.
	Widths []int
	Lanes  int
	// Unordered asks for the values alone, so that a volatile or atomic access is no Effect.
	Unordered bool
	// Extension is what a copy may count on of its source.
	Extension Extension
	// Open has a bit for each constant operand whose value is to be read from its slot: an
	// integer with its sign, or the bits of a float. OpenFlags are flags that are read from theirs.
	Open      uint64
	OpenFlags mir.InstrFlags
}

// FlagsSlot is the slot that has the flags of an instruction.
const FlagsSlot = -1

// Licences are the flags that let a result be computed in another way, and so be rounded differently.
// Reorderings are those of them that allow more than fusing.
var (
	Reorderings = mir.InstrFlag("reassoc") | mir.InstrFlag("arcp") | mir.InstrFlag("afn")
	Licences    = Reorderings | mir.InstrFlag("contract")
)

// shape holds all that a meaning depends on.
type shape struct {
	cpu      *targets.Subtarget
	op       mir.Sym
	flags    [2]mir.InstrFlags
	mem      string
	operands string
	// unordered is 1 + memoryBytes if that is all that counts of mem.
	unordered int64
	extension Extension
}

// maxBound limits the meanings that are remembered.
const maxBound = 1 << 15

// Meaning returns what an instruction does on a CPU. An error is a fault in a formula.
func (s *Set) Meaning(cpu *targets.Subtarget, in Instance) (*Meaning, error) {
	key := shape{cpu, in.Instr.Op, [2]mir.InstrFlags{in.Flags, in.OpenFlags}, in.Instr.Mem, s.operandShapes(in), 0, in.Extension}
	if in.Unordered {
		key.mem, key.unordered = "", 1+memoryBytes(in.Instr)
	}
	s.bound.RLock()
	m := s.bound.meanings[key]
	s.bound.RUnlock()
	if m != nil {
		return m, nil
	}
	m, err := s.bind(cpu, in)
	if err != nil {
		return nil, err
	}
	s.bound.Lock()
	defer s.bound.Unlock()
	if s.bound.meanings == nil || len(s.bound.meanings) >= maxBound {
		s.bound.meanings = map[shape]*Meaning{}
	}
	key.mem = strings.Clone(key.mem) // the function's text may be reused
	s.bound.meanings[key] = m
	return m, nil
}

func (s *Set) operandShapes(in Instance) string {
	var text []byte
	for k := range in.Instr.Ops {
		o := &in.Instr.Ops[k]
		text = append(text, byte(o.Kind), byte(o.Flags&(mir.Def|mir.Implicit)), byte(in.Open>>k&1))
		switch {
		case in.Open>>k&1 != 0:
			text = binary.AppendVarint(text, int64(o.Bits)<<32|int64(o.Sub))
		case o.Kind == mir.Register:
			text = binary.AppendVarint(text, int64(in.Widths[k]))
			if s.Restates(in.Instr, k) {
				text = binary.AppendVarint(text, 1)
			} else if o.Flags&mir.Implicit != 0 {
				text = binary.AppendVarint(text, int64(min(o.Reg, 0)))
			}
		case o.Kind == mir.Other || o.Kind == mir.RegMask:
			text = append(append(text, o.Text...), 0)
		default:
			text = binary.AppendVarint(binary.AppendVarint(text, o.Imm), int64(o.Bits)<<32|int64(o.Sub))
		}
	}
	return string(text)
}
