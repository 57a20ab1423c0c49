package mir

import "slices"

// InstrFlags are the words before an opcode, such as nsw: a bit for each of
// InstrFlagNames.
type InstrFlags uint32

// InstrFlagNames lists the instruction flags in the order that llc prints them.
var InstrFlagNames = []string{
	"frame-setup", "frame-destroy", "nnan", "ninf", "nsz", "arcp", "contract", "afn", "reassoc",
	"nuw", "nsw", "exact", "nofpexcept", "nomerge", "unpredictable", "noconvergent", "nneg",
	"disjoint", "nusw", "samesign", "inbounds",
}

// InstrFlag returns the flag of a name, or 0.
func InstrFlag(name string) InstrFlags {
	if at := slices.Index(InstrFlagNames, name); at >= 0 {
		return 1 << at
	}
	return 0
}

// FrameFlags mark the instructions of a prologue and of an epilogue.
const FrameFlags InstrFlags = 1<<0 | 1<<1

// Instr is one machine instruction. The members of a bundle follow its first
// instruction in the block's list, each marked Bundled.
type Instr struct {
	Op    Sym
	Flags InstrFlags
	// Ops are the operands in the order of the text. The first NumDefs stand
	// left of "=", and the first NumExplicit precede every implicit register.
	// As in llc, an implicit register written earlier moves behind them, except in inline assembly.
	Ops         []Operand
	NumDefs     int32
	NumExplicit int32

	Attrs    string // what stands between the operands and debug-location, such as "debug-instr-number 1"
	DebugLoc string // what follows "debug-location "
	Mem      string // what follows ":: "

	// Block, Prev and Next keep their last values when the instruction is removed.
	Block      *Block
	Prev, Next *Instr
	Order      uint64 // increases along the block
	ID         int32  // dense in the function, below Function.NumInstrs
	Line       int32  // in the file; a new instruction has the line it derives from

	Bundled bool // bundled with the instruction before it
	Debug   bool // a DBG_ instruction: its operands are no uses
	Removed bool

	edited      bool // an operand differs from the source text
	reannotated bool // Attrs does
}

// span is a range of bytes in a function's text.
type span struct{ start, end int32 }

// Explicit returns the operands that are not implicit registers.
func (i *Instr) Explicit() []Operand { return i.Ops[:i.NumExplicit] }

// Before reports whether i precedes j in the layout of the function.
func (i *Instr) Before(j *Instr) bool {
	if i.Block != j.Block {
		return i.Block.Index < j.Block.Index
	}
	return i.Order < j.Order
}

// Block is a basic block. Change its lists only through the Function.
type Block struct {
	Index        int // in Function.Blocks, which is layout order
	Number       int // the N of "bb.N"
	First, Last  *Instr
	Preds, Succs []*Block // as llc's parser orders them, without repeats
	LiveIns      []Reg
	Line         int32
	Removed      bool // it is empty, has no edges, and is not printed

	mentions   int32 // operands that name it
	relisted   bool  // an edit may have changed its lists
	labelStart int32
	labelEnd   int32 // the offset after the label's colon
	listsEnd   int32 // and after the last of label, successors: and liveins:
	read       span  // the IDs of the instructions that the source has here
	listsSuccs bool  // the source has a successors: line
}
