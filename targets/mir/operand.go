package mir

// Reg is a register: NoReg, a virtual register (positive, an index into
// Function.VRegs) or a physical one (the negated symbol of its name).
type Reg int32

// NoReg is $noreg.
const NoReg Reg = 0

// Physical returns the physical register of a name without its "$".
func Physical(name Sym) Reg { return -Reg(name) }

// IsVirtual reports whether r is a virtual register.
func (r Reg) IsVirtual() bool { return r > 0 }

// IsPhysical reports whether r is a physical register other than NoReg.
func (r Reg) IsPhysical() bool { return r < 0 }

// Name returns the name of a physical register.
func (r Reg) Name() Sym { return Sym(-r) }

// OperandKind says which fields of an Operand hold its value.
type OperandKind uint8

// The kinds of operand.
const (
	Other       OperandKind = iota // Text alone: globals, predicates, metadata, integers that 64 bits cannot hold, ...
	Register                       // Reg, Sub and Flags
	Immediate                      // Imm
	TypedInt                       // "i32 8": Imm sign-extended from Bits
	Float                          // "float 1.0": Imm has the bits of the value as a float64, Sub the type's name
	BlockRef                       // "%bb.1": Imm is an index into Function.Blocks
	SubRegIndex                    // "%subreg.sub0": Sub
	RegMask                        // a call's clobbers: Text
)

// RegFlags are the flags of a register operand.
type RegFlags uint16

// The flags, named as MIR spells them.
const (
	Def RegFlags = 1 << iota
	Implicit
	Dead
	Killed
	Undef
	Internal
	EarlyClobber
	DebugUse
	Renamable
)

// Operand is one operand of an instruction. Once the instruction is in a
// block, change it only through Function.SetOperand.
type Operand struct {
	Kind  OperandKind
	Tied  uint8 // 1 + N for a use printed with "(tied-def N)"
	Flags RegFlags
	Reg   Reg
	Sub   Sym
	Bits  uint16
	spelt spelling
	Imm   int64
	// Text is the canonical spelling of an Other or a RegMask. The reader leaves
	// it empty for the remaining kinds.
	Text   string
	Parent *Instr

	// The chain of a virtual register's definitions, or of its uses. The head's
	// prev is the tail.
	prev, next *Operand
}

// spelling says what the source text holds of an operand. It is zero for one
// that is new or was set.
type spelling uint8

const (
	asRead spelling = 1 << iota
	withClass
	withType
)

// IsDef reports whether o writes a register.
func (o *Operand) IsDef() bool { return o.Kind == Register && o.Flags&Def != 0 }

// IsUse reports whether o is a register operand that is not a definition.
func (o *Operand) IsUse() bool { return o.Kind == Register && o.Flags&Def == 0 }

// IsInt reports whether Imm holds o's integer value.
func (o *Operand) IsInt() bool { return o.Kind == Immediate || o.Kind == TypedInt }

// Same reports whether two operands of one function name the same thing.
// Register flags do not count.
func (o *Operand) Same(p *Operand) bool {
	if o.Kind != p.Kind {
		return false
	}
	if o.Kind == Other || o.Kind == RegMask {
		return o.Text == p.Text
	}
	return o.Reg == p.Reg && o.Sub == p.Sub && o.Imm == p.Imm && o.Bits == p.Bits
}

// Detached returns a copy of o that belongs to no instruction.
func (o *Operand) Detached() Operand {
	detached := *o
	detached.Parent, detached.prev, detached.next, detached.spelt = nil, nil, nil, 0
	return detached
}
