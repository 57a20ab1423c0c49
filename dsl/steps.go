package dsl

import "github.com/rewrite/rewrite/targets/mir"

// Step is one step of a case: a pointer to one of the types that embed At.
type Step interface{ Position() Pos }

// At is where a step or line stands.
type At struct{ Pos Pos }

// Position returns where it stands.
func (a *At) Position() Pos { return a.Pos }

// NoSlot stands for a slot that is absent.
const NoSlot = -1

// Pattern is a match step. Its root comes first, and each other line follows
// one that reads its result.
type Pattern struct {
	At
	Lines []*PatternLine
}

// PatternLine matches one instruction and puts it in the slot Inst.
type PatternLine struct {
	At
	Text string
	Inst int
	// Via is the slot of the register whose definition this is. If it is NoSlot,
	// Inst holds the instruction already.
	Via      int
	Opcodes  *OpcodeSet // nil for any
	Flags    mir.InstrFlags
	Commutes bool
	Either   bool // it is also tried in the form that targets.Mirror describes
	// Lanewise says that it also matches a vector whose lanes all have one constant. Inst then holds
	// what defines the vector, and the slot Lane that constant, whose source the operands are about.
	Lanewise bool
	Lane     int
	NumDefs  int // -1 for any number
	NumUses  int // explicit ones; with Open, the least number
	Open     bool
	Operands []PatternOperand
}

// OpcodeOnly reports whether p tests nothing but its root's opcode.
func (p *Pattern) OpcodeOnly() bool {
	root := p.Lines[0]
	return len(p.Lines) == 1 && len(root.Operands) == 0 && root.Open && root.NumDefs < 0 && root.NumUses == 0 && root.Flags == 0 && root.Via == NoSlot
}

// MatchesEvery reports whether p matches every instruction that is written with the opcode op.
func (p *Pattern) MatchesEvery(op mir.Sym) bool {
	return p.OpcodeOnly() && (p.Lines[0].Opcodes == nil || p.Lines[0].Opcodes.Has(op))
}

// PatternOperand tests and binds one operand.
type PatternOperand struct {
	Text  string
	Field mir.Sym // its name, or 0 if it goes by Index
	IsDef bool
	Index int // among the definitions, or among the uses

	Kind    Type // Reg or Int, or Operand for any
	Slot    int
	Binds   bool // it fills Slot; otherwise it must equal it
	Sub     mir.Sym
	Class   *Expr
	Type    *Expr
	Literal *mir.Operand
	Value   *Expr
}

// Where is one conjunct of a guard.
type Where struct {
	At
	Index int // in Case.Guards
	Cond  *Expr
}

// Let fills a slot.
type Let struct {
	At
	Slot  int
	Value *Expr
}

// Pick tries each element of a list.
type Pick struct {
	At
	Slot int
	List *Expr
}

// MaxTracks is the most values that a search can carry.
const MaxTracks = 4

// Find searches the control-flow graph for Pattern, whose one line's Inst holds
// each instruction that is passed.
type Find struct {
	At
	ID       int // dense in the program
	Pattern  *Pattern
	From     *Expr
	Forward  bool
	InBlock  bool
	Within   *Expr
	Weight   *Expr       // of the instruction being passed; nil for 1
	By       *Definition // the function that Weight calls
	Distance int         // slot
	Tracks   []Track
	Until    []*Expr
	// Stateless is set if what the search can reach depends on nothing but where it starts.
	Stateless bool
	// FromSlot is the name from which it goes back, if only a constant Within ends it. Otherwise it is NoSlot.
	FromSlot int
	// AfterEdits is set if an earlier step of its case may have changed the function.
	AfterEdits bool

	// Deprecated: Compare FromSlot with NoSlot.
	Window bool
	// Deprecated: Use AfterEdits.
	Late bool

	invariants []int // slots; see Frame.StartOffers
}

// Track is a value that a search carries.
type Track struct {
	Slot        int
	Start, Next *Expr
}

// Matched says which instructions a case has matched when it comes to change something.
type Matched struct {
	Root   int   // the slot of the root, or NoSlot
	Inner  []int // slots of inner lines, readers before definitions
	Echoes []Echo
}

// Echo is a register name that two lines share, and which so must have one value at both.
type Echo struct{ Slot, First, Second int }

// BuildMode says how a Build step treats what is there.
type BuildMode uint8

// The modes, named after their steps.
const (
	Insert BuildMode = iota
	Replace
	Ensure
)

// Build makes instructions.
type Build struct {
	At
	Matched
	Mode       BuildMode
	Place      *Expr // nil for the root's
	After      bool  // after the instruction that Place gives
	Lines      []*BuildLine
	Redefines  []int // slots of the instructions, other than the root, whose results Lines define
	Neighbours []int // slots of all lines so far with named results, which a new tuple may take in
}

// BuildLine makes one instruction and puts it in the slot Inst.
type BuildLine struct {
	At
	Inst     int
	Opcode   *Expr
	Flags    mir.InstrFlags
	FlagsOf  []int
	ByName   bool
	Lanewise bool // the result may be a vector, and the source is for every lane or is a run with one for each
	Carry    int  // slot
	Defs     []BuildOperand
	Uses     []BuildOperand
	Implicit []BuildOperand
	Mem      *Expr
}

// BuildOperand makes one operand or, with Splice, a run of them.
type BuildOperand struct {
	Text    string
	Field   mir.Sym
	Flags   mir.RegFlags
	Literal *mir.Operand
	Value   *Expr
	Splice  bool
	Sub     mir.Sym
	New     *NewReg
	Stated  *RegSpec // what a bound register must be already
}

// RegSpec gives a class and a low-level type. Like excludes the others, which may each be nil.
type RegSpec struct {
	Like, Class, Type *Expr
	NoClass           bool // it says "_"
}

// NewReg makes a register.
type NewReg struct {
	At
	Slot int
	Spec RegSpec
}

// Retype changes a register's class or type.
type Retype struct {
	At
	Reg  *Expr
	Spec RegSpec
}

// Redirect sends the uses of Reg to With or, if that is nil, marks them undefined.
type Redirect struct {
	At
	Matched
	Reg, With *Expr
}

// Erase deletes an instruction.
type Erase struct {
	At
	Matched
	Inst *Expr
}

// Bundle makes one bundle of the instructions from First through Last.
type Bundle struct {
	At
	First, Last *Expr
}

// Unbundle dissolves the bundle that an instruction is part of.
type Unbundle struct {
	At
	Inst *Expr
}

// SetOperand changes an operand in place.
type SetOperand struct {
	At
	Operand, Value *Expr
}

// SetFact records a fact.
type SetFact struct {
	At
	Fact       *Fact
	Reg, Value *Expr
}

// Do runs an action.
type Do struct {
	At
	Inner  []int // as in Matched: the action changes things on behalf of the case
	Action *Definition
	Args   []*Expr
	Temps  int // the first of the slots that hold the arguments
}

// Each runs steps for every element of List or, with Users, every user of that register.
type Each struct {
	At
	Slot  int
	List  *Expr
	Users bool
	Steps []Step
}

// Var declares a variable.
type Var struct {
	At
	Slot      int
	Spec      RegSpec
	Undefined *Expr
}

// Define gives a variable its value at the end of a block.
type Define struct {
	At
	Variable, Value, Block *Expr
}

// Yield ends a function's case.
type Yield struct {
	At
	Value *Expr
}

// Note is a reason, warning or error.
type Note struct {
	At
	Kind  string // because, warn or error
	Parts []*Expr
}
