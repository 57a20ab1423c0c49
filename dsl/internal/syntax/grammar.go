package syntax

import "github.com/alecthomas/participle/v2/lexer"

// Decl is one declaration. Exactly one field is set.
type Decl struct {
	Target *Atom       `parser:"  'target' @@"`
	Phase  *Phase      `parser:"| 'phase' @@"`
	Option *Binding    `parser:"| 'option' @@"`
	Const  *Binding    `parser:"| 'const' @@"`
	Set    *Set        `parser:"| 'set' @@"`
	Table  *Table      `parser:"| 'table' @@"`
	Fact   *Fact       `parser:"| 'fact' @@"`
	Rule   *Case       `parser:"| 'rule' @@"`
	Action *Definition `parser:"| 'action' @@"`
	Func   *Definition `parser:"| 'func' ('max' (?! '('))? @@"`
	Test   *Test       `parser:"| 'test' @@"`
}

// Phase declares a phase or, without braces, puts the rest of the file in one.
type Phase struct {
	Name     Name      `parser:"@@"`
	Declares bool      `parser:"( @'{'"`
	Settings []Setting `parser:"  @@* '}' )?"`
	Stage    *Name     `parser:"('stage' @@)?"`
	Last     bool      `parser:"@'last'?"`
	When     *Expr     `parser:"('when' @@)?"`
}

// Setting is one line of a phase's declaration.
type Setting struct {
	Pos      lexer.Position
	Requires []State `parser:"  'requires' @@+"`
	Never    bool    `parser:"| 'auto' ( @'never'"`
	Auto     []State `parser:"         | @@+ )"`
	When     *Expr   `parser:"| 'when' @@"`
	After    *Name   `parser:"| 'after' @@"`
	Order    string  `parser:"| 'order' @('top-down' | 'bottom-up')"`
	Required bool    `parser:"| @'required'"`
	Stage    *Stage  `parser:"| 'stage' @@"`
}

// State is a state of compilation, or its negation.
type State struct {
	Not  bool   `parser:"@'!'?"`
	Name string `parser:"@('ssa' | 'no-vregs' | 'legalized' | 'selected') ','?"`
}

// Stage declares a stage.
type Stage struct {
	Name  Name     `parser:"@@"`
	Modes []string `parser:"@('once' | 'top-down' | 'bottom-up')*"`
}

// Binding names a value.
type Binding struct {
	Name  Name `parser:"@@ '='"`
	Value Expr `parser:"@@"`
}

// Set names a set of opcodes.
type Set struct {
	Name    Name    `parser:"@@ '='"`
	Opcodes SetExpr `parser:"@@"`
}

// Table maps keys to constants.
type Table struct {
	Name Name  `parser:"@@ '{'"`
	Rows []Row `parser:"@@* '}'"`
}

// Row is one entry of a Table. Integer and string keys are leaves of Keys.
type Row struct {
	Pos   lexer.Position
	Keys  SetExpr `parser:"@@ ':'"`
	Value Expr    `parser:"@@ ','?"`
}

// Fact declares a value per register.
type Fact struct {
	Name Name  `parser:"@@ '(' Word ')'"`
	Type *Type `parser:"(':' @@)?"`
}

// Type names a type.
type Type struct {
	Elem *Type `parser:"  '[' @@ ']'"`
	Name *Name `parser:"| @@"`
}

// Definition is an action or a function.
type Definition struct {
	Name   Name    `parser:"@@ '('"`
	Params []Param `parser:"(@@ (',' @@)*)? ')'"`
	Result *Type   `parser:"(':' @@)?"`
	Value  *Expr   `parser:"( '=' @@"`
	Cases  []Case  `parser:"| '{' ('case' @@)*"`
	Steps  []Step  `parser:"      @@* '}' )"`
}

// Param is a parameter of a Definition.
type Param struct {
	Name Name  `parser:"@@"`
	Type *Type `parser:"(':' @@)?"`
}

// Case is a rule, or a case of a Definition.
type Case struct {
	Name  Name   `parser:"@@ '{'"`
	Steps []Step `parser:"@@*"`
	Close Closer `parser:"@@"`
}

// Closer is a closing brace.
type Closer struct {
	Pos   lexer.Position
	Brace bool `parser:"@'}'"`
}

// Step is one step of a body. Exactly one field after Pos is set.
type Step struct {
	Pos       lexer.Position
	Where     *Expr      `parser:"  'where' @@"`
	Match     []Line     `parser:"| 'match' @@+"`
	Yield     *Expr      `parser:"| 'yield' @@"`
	Let       *Binding   `parser:"| 'let' @@"`
	Find      *Find      `parser:"| 'find' @@"`
	Note      *Note      `parser:"| @@"`
	Replace   *Replace   `parser:"| 'replace' @@"`
	Insert    *Insert    `parser:"| 'insert' @@"`
	Ensure    *Insert    `parser:"| 'ensure' @@"`
	Erase     *Expr      `parser:"| 'erase' @@"`
	Bundle    *Run       `parser:"| 'bundle' @@"`
	Unbundle  *Expr      `parser:"| 'unbundle' @@"`
	New       *Operand   `parser:"| 'new' @@"`
	Retype    *Operand   `parser:"| 'retype' @@"`
	Set       *Assign    `parser:"| 'set' @@"`
	Do        *Expr      `parser:"| 'do' @@"`
	Each      *Each      `parser:"| 'each' @@"`
	Var       *Var       `parser:"| 'var' @@"`
	Define    *Define    `parser:"| 'define' @@"`
	Preserves []Name     `parser:"| 'preserves' @@ (',' @@)*"`
	Unchecked *Unchecked `parser:"| 'unchecked' @@"`
}

// Find searches for an instruction, or picks from a list.
type Find struct {
	Pick      *Pick   `parser:"  @@"`
	Line      *Line   `parser:"| @@"`
	Direction string  `parser:"  @('before' | 'after')"`
	From      *Anchor `parser:"  @@"`
	InBlock   bool    `parser:"  @('in' 'block')?"`
	Within    *Expr   `parser:"  ('within' @@)?"`
	By        *Name   `parser:"  ('by' @@)?"`
	As        *Name   `parser:"  ('as' @@)?"`
	Tracks    []Track `parser:"  ('track' @@)*"`
	Until     []Expr  `parser:"  ('until' @@)*"`
}

// Pick is "NAME in LIST".
type Pick struct {
	Name Name `parser:"(?= Word 'in') @@ 'in'"`
	List Expr `parser:"@@"`
}

// Track is a value carried along a search.
type Track struct {
	Name  Name `parser:"@@ '='"`
	Start Expr `parser:"@@ 'then'"`
	Next  Expr `parser:"@@"`
}

// Note is a text with values in it.
type Note struct {
	Kind string `parser:"@('because' | 'warn' | 'error')"`
	Text Quoted `parser:"@@"`
}

// Replace replaces the root, or the uses of a register.
type Replace struct {
	Reg   *Operand `parser:"  (?= '%' Word 'with') @@ 'with'"`
	Undef bool     `parser:"  ( @'undef'"`
	With  *Operand `parser:"  | @@ )"`
	At    *Expr    `parser:"| ('at' @@ ':'?)?"`
	Lines []Line   `parser:"  @@+"`
}

// Insert builds lines at a place.
type Insert struct {
	Side  string `parser:"@('before' | 'after' | 'at')"`
	Place Expr   `parser:"@@ ':'?"`
	Lines []Line `parser:"@@+"`
}

// Run is the instructions from one to another.
type Run struct {
	First Expr `parser:"@@ 'through'"`
	Last  Expr `parser:"@@"`
}

// Assign sets a fact or an operand.
type Assign struct {
	Place Expr `parser:"@@ '='"`
	Value Expr `parser:"@@"`
}

// Each repeats steps over the users of a register, or over a list.
type Each struct {
	Name  Name     `parser:"@@"`
	Of    *Operand `parser:"( 'of' @@"`
	In    *Expr    `parser:"| 'in' @@ )"`
	Do    *Expr    `parser:"( 'do' @@"`
	Steps []Step   `parser:"| '{' @@* '}' )"`
}

// Var declares a variable.
type Var struct {
	Name      Name  `parser:"@@ ':'"`
	Class     Class `parser:"@@"`
	Undefined *Expr `parser:"('undefined' 'at' @@)?"`
}

// Define gives a variable its value at the end of a block.
type Define struct {
	Variable Anchor  `parser:"@@ '='"`
	Value    Operand `parser:"@@ 'in'"`
	Block    Expr    `parser:"@@"`
}

// Unchecked waives a safety condition.
type Unchecked struct {
	Condition Name   `parser:"@@"`
	Reason    Quoted `parser:"@@"`
}

// Test is an input and what rules must make of it.
type Test struct {
	Name  Quoted     `parser:"@@ '{'"`
	Lines []TestLine `parser:"@@*"`
	Close Closer     `parser:"@@"`
}

// TestLine is one line of a Test.
type TestLine struct {
	Pos       lexer.Position
	Flags     *RestOfLine `parser:"  'flags' @@"`
	Header    *Quoted     `parser:"| 'header' @@"`
	Given     *Body       `parser:"| 'given' @@"`
	Unchanged bool        `parser:"| 'expect' ( @'unchanged'"`
	Blocked   *RestOfLine `parser:"           | 'blocked' @@"`
	Warning   *Quoted     `parser:"           | 'warning' @@"`
	Error     *Quoted     `parser:"           | 'error' @@"`
	Expect    *Body       `parser:"           | @@ )"`
}

// Body is the MIR of a test, or the name of a file that has it.
type Body struct {
	File *Quoted `parser:"  'file' @@"`
	MIR  *MIR    `parser:"| @@"`
}
