// Package view is how a target's own Go code sees an instruction. Package
// targets implements it, and so can import that code.
package view

import "github.com/rewrite/rewrite/targets/mir"

// Instr is an instruction with what the tables say about it on one CPU. It has
// at least the explicit operands of its opcode.
type Instr interface {
	MIR() *mir.Instr
	// CPU names the CPU in a message.
	CPU() string
	Has(feature string) bool
	// Lacks reports whether a feature is off although a CPU or some feature was named.
	Lacks(feature string) bool
	// Is reports whether the opcode has a property.
	Is(property string) bool
	// Fact returns a number that the tables hold for the opcode on this CPU.
	Fact(name string) (int, bool)
	// NumOperands is the number of operands that the opcode describes.
	NumOperands() int
	// Index returns the position of a named operand, or -1.
	Index(name string) int
	// Slot describes operand k of the opcode.
	Slot(k int) *Slot
	// Register returns the file and width of operand k, where they are known.
	Register(k int) (file string, bits int)
	// In reports whether operand k is a register that is sure to lie in a class.
	In(k int, class mir.Sym) bool
	// Restrict holds operand k, if it is a register, to a class. A virtual one may be narrowed.
	Restrict(k int, class mir.Sym) error
	// Overlap reports whether two physical registers share a unit.
	Overlap(a, b mir.Reg) bool
	// Describe spells operand k for a message.
	Describe(k int) string
	// Run runs those checks that are for its opcode, up to the first error. A target has one such list.
	Run(checks []Check) error
}

// Slot describes an operand of an opcode.
type Slot struct {
	Name string // "operand N" if it has none
	// The target's words for what the operand can take, and for the type of its value.
	Role, Type string
	HasClass   bool // the opcode names a class for a register here
}

// Code is what a target knows about encodings beyond its tables.
type Code struct {
	// Check says why an instruction whose operands have the right kinds and
	// classes cannot be encoded. It may be nil.
	Check func(Instr) error
	// Ignores reports whether the encoder does not look at operand k, whose value
	// may then lie outside its range. It may be nil.
	Ignores func(i Instr, k int) bool
	Queries []Query
	// Memories numbers the memory that each address space lies in. One that is
	// missing may reach any.
	Memories map[int]int
	// LaneMask names the register that says which lanes a write reaches, in any
	// register file but ScalarFile. It is "" for a target that has no lanes.
	LaneMask, ScalarFile string
	// Restart repairs a file for llc to read back. It may be nil.
	Restart func(*Printed)
	// NoRestart, if set, says why llc cannot go on from this target's MIR.
	NoRestart string
}

// Check is a part of Code.Check, for the instructions that have a property.
type Check struct {
	Property string
	Run      func(Instr) error
}

// Printed is a MIR file in llc's own layout.
type Printed struct {
	IR         string // the first document
	Module     *mir.Module
	Functions  []PrintedFunction
	GlobalISel bool // it selects the instructions, and not SelectionDAG
}

// PrintedFunction is one document of a Printed.
type PrintedFunction struct {
	Function     *mir.Function // as it was read; its body is not parsed
	Text         string
	Unverifiable bool // llc's verifier is known to refuse it, although llc compiles it
}

// Query is a function for guards, of an instruction or of its operand k.
type Query struct {
	Name, Doc string
	OfInstr   func(Instr) (int64, bool)
	OfOperand func(i Instr, k int) bool
}
