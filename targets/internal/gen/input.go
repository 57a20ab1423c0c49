package main

import (
	"os"
	"path"
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/targets/internal/table"
)

// generator makes one target's table.
type generator struct {
	facts     facts
	llvm      dump
	assembler requirements
	out       table.Builder

	predicates map[int][][]string // for each of the assembler's, the alternatives under which it holds
	probed     probes

	familyOf map[string]string    // by CPU
	supports map[string][2]string // CPUs and features, by requirements
}

// facts is a target.yaml. That of AMDGPU explains the keys.
type facts struct {
	Dump                                     string   // the triple to give the dumper
	DefaultCPU                               string   `yaml:"defaultCPU"`
	GenericCPUs                              []string `yaml:"genericCPUs"`
	Triples, Ambient, Reserved, Placeholders []string
	Exclusive, Timed, Ordered, Defaults      []string
	Derived, Families, Modes, Renames        []condition
	Properties, Requires, Commutes           []selector
	NeedEncoding                             []selector `yaml:"needEncoding"`
	Swapped                                  [][2]string
	Flags                                    map[int][2]string
	OperandTypes                             map[int]string `yaml:"operandTypes"`
	OperandNames                             []string       `yaml:"operandNames"`
	Anchors                                  map[string]string
	Files                                    []struct {
		Name    string
		Classes []string
		// Numbered are the classes whose registers have their encoding as their index. Of two with one index and width, the first is found by them.
		Numbered []string
		Except   []string // registers of those classes that have no index
	}
	Roles           []role
	Groups          map[string]string // names of operands
	Mirrors         []mirror
	KeepsUpperBits  []string `yaml:"keepsUpperBits"`
	Constant, Frame []string
	PreserveAll     []string `yaml:"preserveAll"`
	Systems         []system
	LandingMarkers  map[string][]string `yaml:"landingMarkers"`
	Assembler       assemblerLayout
	Like            []struct{ Pattern, Is string }
	Needs           []selector
	AlsoWith        []selector `yaml:"alsoWith"`
	Fields          []field
	Probe           []string
	Immediates      []immediateRule
	Segments        string
	ModeFeatures    []string    `yaml:"modeFeatures"`
	TripleFeatures  []condition `yaml:"tripleFeatures"`
	Aliases         map[string]string
	ClearsUpperBits bool `yaml:"clearsUpperBits"`
	StandIns        []struct {
		Class, Opcode string
		Operand       int
	} `yaml:"standIns"`
}

func (f *facts) read(file string) error {
	source, err := os.Open(file)
	if err != nil {
		return err
	}
	defer source.Close()
	decoder := yaml.NewDecoder(source)
	decoder.KnownFields(true)
	return decoder.Decode(f)
}

type condition struct {
	Name, To string
	When     []string
}

// field names a value in some bits of TSFlags, for selectors alone.
type field struct {
	Name, Witness      string
	Shift, Bits, Value uint64
}

// selector picks the opcodes that meet all its given fields.
type selector struct {
	Name            string
	Opcodes, Except []string // globs
	With, Without   []string // properties or fields
	Operand         string
}

func (s selector) picks(op *opcode) bool {
	lacks := func(property string) bool { return !op.is(property) }
	return (s.Opcodes == nil || matches(s.Opcodes, op.Name)) && !matches(s.Except, op.Name) &&
		!slices.ContainsFunc(s.With, lacks) && !slices.ContainsFunc(s.Without, op.is) &&
		(s.Operand == "" || slices.Contains(op.operandNames, s.Operand))
}

func (op *opcode) in(selectors []selector) bool {
	return slices.ContainsFunc(selectors, func(s selector) bool { return s.picks(op) })
}

func matches(globs []string, name string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		ok, _ := path.Match(glob, name)
		return ok
	})
}

// dump is what dumper/dump.cpp prints. Opcodes and classes refer to each other by index.
type dump struct {
	Opcodes   []*opcode
	Registers []struct {
		Name     string
		Units    []int
		Subs     map[string]string
		Encoding int
		Constant bool
	}
	Classes []struct {
		Name       string
		Bits       int
		Members    []string
		Subclasses []int
	}
	Indices []struct {
		Name         string
		Offset, Bits int
		Lanes        uint64
	}
	Masks, Features map[string][]string
	Banks           []string
	CPUs            []cpu
	Aliases         map[string]string // of CPUs
	Modes           []map[int]int
}

type opcode struct {
	Name                          string
	NumDefs, Size                 int
	Shared                        bool
	Flags, Predicates, Defs, Uses []string
	TargetFlags                   uint64
	Operands                      []operand
	Related                       map[string]int

	Becomes int // the real opcode of a pseudo, or 0

	properties, fields, operandNames []string
}

func (op *opcode) is(property string) bool {
	return slices.Contains(op.properties, property) || slices.Contains(op.fields, property)
}

type operand struct {
	Type, Class, TiedTo, Name int
	ByMode, EarlyClobber      bool
}

type cpu struct {
	Name       string
	Features   []string
	Encodings  []int            // the real opcode of each pseudo, or -1
	Latencies  map[int][2]int   // with every immediate 0, and 2
	Predicates map[string][]int // the assembler's that hold, by the feature that was flipped
}
