// Package semantics reads the YAML files that say what a target's opcodes
// compute, and gives each instruction its Meaning.
//
// An instruction that no entry describes in full is never guessed at. It is an
// unknown function of its inputs or, if it may do more than compute, an effect.
package semantics

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// File is a file of semantics.
type File struct {
	Name string
	Text []byte
}

// Set is the semantics of one target. It is safe for concurrent use.
type Set struct {
	Target *targets.Target
	// Registers are the physical registers that formulas can name.
	Registers []mir.Reg
	// Zero are the registers that read as zero, whatever is written to them.
	Zero []mir.Reg
	// UnitBits is the width of each register unit, if they make up registers
	// from the low end. If it is 0, overlapping registers share their low bits.
	UnitBits int
	// Pointers has the width of each address space that is not 64 bits wide.
	Pointers  map[int]int
	Wave      Wave
	Arguments Arguments
	Examples  Examples

	texts [][]byte // of its files

	wholes    []whole
	parts     func() map[mir.Reg]Part
	widths    []classWidth
	suffixes  []string
	aliases   map[string][]string
	ignored   []string
	truncated []string // wide operands of which formulas see the low 64 bits
	initial   []field
	functions map[string]formula.Function
	valid     map[string]*located // what valid MIR can have in an operand, by its name
	layers    []*layer
	entries   []*entry // the first that fits counts

	byOpcode mir.SymTable[match]
	bound    struct {
		sync.RWMutex
		meanings map[shape]*Meaning
	}
}

// Examples are what instances of rules are made from.
type Examples struct {
	CPUs []string
	// Triple gives an operand its class where that depends on a mode which a CPU alone leaves open.
	Triple  string
	Classes []*targets.Class
	// Attributes are values of -mattr with which a CPU is another kind of CPU.
	Attributes []string
	// Operands has the values worth trying for an operand, by its name.
	Operands map[string][]mir.Operand
	// Functions are bodies for the first CPU, with the control flow that patterns cannot give.
	Functions []string
}

// Wave says how a target runs many lanes at once. The zero Wave has one lane.
type Wave struct {
	Mask      mir.Reg   // its bits turn the lanes on
	LaneMasks []mir.Reg // registers of which only a bit for each lane counts

	lanes            *located
	vectors, boolean *regexp.Regexp
}

// IsVector reports whether a class or a register file has a value in each lane.
func (w *Wave) IsVector(name string) bool { return w.vectors != nil && w.vectors.MatchString(name) }

// IsBoolean reports whether a class has one bit in each lane.
func (w *Wave) IsBoolean(class string) bool { return w.boolean != nil && w.boolean.MatchString(class) }

// Lanes returns the size of a wave.
func (s *Set) Lanes(cpu *targets.Subtarget) (int, error) {
	if s.Wave.lanes == nil {
		return 1, nil
	}
	n, err := s.constant(cpu, s.Wave.lanes)
	if err != nil {
		return 0, err
	}
	if n > 0 && n <= 64 && n&(n-1) == 0 {
		return int(n), nil
	}
	return 0, s.Wave.lanes.errorf("a wave has a power of two of lanes, up to 64")
}

// Load reads a target's shipped semantics and then the given files, whose
// entries and functions take precedence. Errors are *mir.Error.
func Load(target *targets.Target, own ...File) (*Set, error) {
	l := loader{trusts: len(own) == 0, set: &Set{
		Target: target, Pointers: map[int]int{}, Examples: Examples{Operands: map[string][]mir.Operand{}},
		aliases: map[string][]string{}, functions: map[string]formula.Function{}, valid: map[string]*located{},
	}}
	l.set.parts = sync.OnceValue(l.set.findParts)
	for name, text := range target.Semantics() {
		l.file(File{name, text}, false)
	}
	for _, file := range own {
		l.file(file, true)
	}
	l.checkNames()
	return l.set, l.err
}

// entry describes some opcodes.
type entry struct {
	opcodes  func() *regexp.Regexp
	prefixes []string // one of which starts each opcode; a quick test
	operands []string // names by position
	move     Move
	effect   bool
	perLane  bool
	wide     bool // its formulas hold at any width of the word
	fields   []field
	onEntry  []field
	accesses []*accessEntry
}

// field is a formula for a result, or for one of the keys in conditions. A
// field with no name gives the first result.
type field struct {
	name    string
	formula *located
}

var conditions = []string{"poison", "trap", "jump", "valid"}

// layer is what an encoding does around any operation.
type layer struct {
	operands    []string // names by position
	when        *located
	read, write []field
	laneWise    bool
}

// match is the entry of an opcode, with what its pattern captured.
type match struct {
	entry    *entry // nil if there is none
	family   string
	captures map[string]string
}

func (s *Set) lookUp(op mir.Sym) *match {
	if m := s.byOpcode.Load(op); m != nil {
		return m
	}
	m := &match{family: s.Family(op), captures: map[string]string{}}
	for _, e := range s.entries {
		if !slices.ContainsFunc(e.prefixes, func(prefix string) bool { return strings.HasPrefix(op.String(), prefix) }) {
			continue
		}
		found := e.opcodes().FindStringSubmatch(op.String())
		if found == nil {
			found = e.opcodes().FindStringSubmatch(m.family)
		}
		if found != nil {
			m.entry = e
			for k, name := range e.opcodes().SubexpNames() {
				if name != "" && found[k] != "" {
					m.captures[name] = found[k]
				}
			}
			break
		}
	}
	return s.byOpcode.Store(op, m)
}

// Family returns an opcode's name without the suffixes that only pick an encoding.
func (s *Set) Family(op mir.Sym) string {
	name := op.String()
	for {
		at := slices.IndexFunc(s.suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
		if at < 0 {
			return name
		}
		name = strings.TrimSuffix(name, s.suffixes[at])
	}
}

// Describes reports whether an entry names the opcode.
func (s *Set) Describes(op mir.Sym) bool { return s.lookUp(op).entry != nil }

// DoesNothing reports whether an opcode is a no-operation.
func (s *Set) DoesNothing(op mir.Sym) bool {
	return s.Describes(op) && s.lookUp(op).entry.move == Nothing
}

// ActsOnEntry reports whether an opcode has results that take effect at the start of its block.
func (s *Set) ActsOnEntry(op mir.Sym) bool {
	return s.Describes(op) && len(s.lookUp(op).entry.onEntry) > 0
}

// OperandName returns what formulas call an opcode's operand, or "".
func (s *Set) OperandName(op *targets.Opcode, k int) string {
	if e := s.lookUp(op.Name).entry; e != nil && k < len(e.operands) {
		return e.operands[k]
	} else if k < len(op.Operands) {
		return op.Operands[k].Name.String()
	}
	return ""
}

var capture = regexp.MustCompile(`\\\{(\w+)(:[\w,]*)?\\\}`)

// pattern compiles globs separated by "|", in which {name} captures capitals or digits, and {name:A,B} one of a list.
func pattern(globs string) *regexp.Regexp {
	text := regexp.QuoteMeta(strings.Join(strings.Fields(strings.ToValidUTF8(globs, "")), ""))
	text = strings.NewReplacer(`\*`, `.*`, `\?`, `.`, `\|`, `|`).Replace(text)
	text = capture.ReplaceAllStringFunc(text, func(group string) string {
		name, choices, listed := strings.Cut(strings.Trim(group, `\{}`), ":")
		if !listed {
			choices = "[A-Z]+,[0-9]+"
		}
		return "(?P<" + name + ">" + strings.ReplaceAll(choices, ",", "|") + ")"
	})
	return regexp.MustCompile("^(?:" + text + ")$")
}

var patterns sync.Map

func matches(globs, name string) bool {
	compiled, ok := patterns.Load(globs)
	if !ok {
		compiled, _ = patterns.LoadOrStore(globs, pattern(globs))
	}
	return compiled.(*regexp.Regexp).MatchString(name)
}
