package dsl

import (
	"strings"
	"sync"

	"github.com/rewrite/rewrite/dsl/internal/syntax"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Program is a set of rule files in normal form.
type Program struct {
	Files []*File
	// Descriptions are the paths of the YAML files that describe users' targets.
	Descriptions []string
	Phases       []*Phase // in the order that they run unasked
	Symbols      []*Symbol
	Parts        []*Part // of all rules, actions and functions, in the order of the text

	checking       sync.Mutex // held while a declaration is checked after Load
	checksEmbedded bool       // embedded files are being checked whole, and so are not trusted
	functions      map[string][]*Function
	symbols        map[scopedName]*Symbol
	tests          []pendingTest
	faults         []fault
	numConsts      int
	numCases       int
	numDefinitions int
	numFinds       int
}

// Symbol is a named declaration. After it is resolved, one of its last fields is set.
type Symbol struct {
	Name    string
	Keyword string // option, const, set, table, fact, action or func
	Pos     Pos
	Uses    []Pos // in the declarations checked so far

	Const      *Const
	Set        *OpcodeSet
	Table      *Table
	Fact       *Fact
	Definition *Definition

	chunk     syntax.Chunk
	resolving bool
	resolved  bool
}

// State is a set of the properties that tell a function's stage of compilation.
type State uint8

// The properties.
const (
	SSA State = 1 << iota
	NoVRegs
	Legalized
	Selected
)

var stateNames = []string{"ssa", "no-vregs", "legalized", "selected"}

// Condition is a demand on a State.
type Condition struct{ Has, Lacks State }

func (c Condition) String() string {
	var words []string
	for bit, name := range stateNames {
		if c.Has&(1<<bit) != 0 {
			words = append(words, name)
		} else if c.Lacks&(1<<bit) != 0 {
			words = append(words, "!"+name)
		}
	}
	return strings.Join(words, " ")
}

// Phase is a pass: stages of rules, and when they run.
type Phase struct {
	Name     string
	Pos      Pos
	Target   *targets.Target
	Requires Condition
	Auto     Condition
	Never    bool // it runs only when named
	Required bool
	When     []*Closed
	After    []string
	Stages   []*Stage
}

// Stage is a list of rules that are applied together.
type Stage struct {
	Name     string
	Phase    *Phase
	Once     bool
	BottomUp bool
	Rules    Definition

	numLast int // how many of the rules, at the end, are marked "last"
}

// Definition is a list of cases: the rules of a stage, an action or a function.
type Definition struct {
	ID      int // dense in the program
	Name    string
	Keyword string // rule, action or func
	Max     bool
	Params  []Param
	Result  Type
	Parts   []*Part

	expression *Closed // the value of "func f() = ..."
	effects    bool    // a case may change the function
}

// Signature writes the head of an action or function.
func (d *Definition) Signature() string {
	head := d.Keyword + " " + d.Name + "(" + formatParams(d.Params) + ")"
	if d.Keyword == "func" {
		head += ": " + d.Result.String()
	}
	return head
}

// Part is one declaration of a Definition: a rule, or a group of cases.
type Part struct {
	Pos        Pos
	Definition *Definition
	Stage      *Stage  // of a rule
	When       *Closed // of its part of the file; nil for always

	program *Program
	chunk   syntax.Chunk
	symbol  *Symbol
	checked bool
	cases   []*Case
	calls   []*Definition

	expressionNames []Name // of "func f() = ..."
}

// Checked returns the cases of p. For an embedded file it first checks them.
func (p *Part) Checked() ([]*Case, error) {
	p.program.checking.Lock()
	defer p.program.checking.Unlock()
	p.program.checkPart(p)
	if len(p.program.faults) > 0 {
		return nil, p.program.errors()
	}
	return p.cases, nil
}

// Cases is Checked, but panics with a Fault in place of an error.
func (p *Part) Cases() []*Case {
	cases, err := p.Checked()
	if err != nil {
		Faultf("%v", err)
	}
	return cases
}

// Calls returns the actions and functions that a checked part calls itself. Their own
// parts may not be checked yet, while all else that it uses is. A function of one
// expression is among them; its part has no cases, but may have calls.
func (p *Part) Calls() []*Definition { return p.calls }

// Safety is a set of safety conditions.
type Safety uint8

// The safety conditions.
const (
	Motion Safety = 1 << iota
	Liveness
	Encoding
	Structure
)

// SafetyNames names the conditions, by bit.
var SafetyNames = []string{"motion", "liveness", "encoding", "structure"}

// Case is a rule, or a case of an action or function.
type Case struct {
	ID       int    // dense in the program, in the order of checking
	Name     string // a rule's name, or "action/case"
	Pos, End Pos
	Part     *Part
	Steps    []Step
	Finds    []*Find  // those of Steps, but for nested ones
	Guards   []*Where // those of Steps, nested ones included, by Where.Index

	// Names has an entry for each slot of the case's frame. Parameters come
	// first. The slots without a name hold temporaries and unlabelled lines.
	Names []Name
	// Dispatch is the first step, if that matches the instruction that a rule is
	// tried at or a parameter. Subject is the slot of that instruction.
	Dispatch *Pattern
	Subject  int

	Preserves []mir.Reg
	Unchecked Safety
}

// Name is a slot of a frame.
type Name struct {
	Text string
	Type Type
	Pos  Pos
	Uses []Pos
}

// Const is a constant or option: a value per subtarget.
type Const struct {
	Name   string
	Option bool
	Value  *Closed
	id     int
}

// Fact is a value per register that rules derive.
type Fact struct {
	Name string
	Type Type
}

// Test is an input with what the rules must make of it.
type Test struct {
	Name     string
	Pos, End Pos
	Phase    *Phase // that it stands in; nil if that has no rules
	Flags    []string
	Header   []string
	Given    TestBody
	Expect   *TestBody
	// ExpectSpan covers the "expect" that gives MIR, "unchanged" or "blocked". It is empty, at End, if there is none.
	ExpectSpan [2]int
	Unchanged  bool
	Blocked    []string
	Warnings   []string
	Errors     []string
}

// TestBody is a function body, or the path of a file of MIR.
type TestBody struct {
	Pos  Pos
	Text string // with "//" comments cut
	Path string // as written, relative to the rule file
}
