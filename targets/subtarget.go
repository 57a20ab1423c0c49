package targets

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/rewrite/rewrite/targets/internal/table"
	"github.com/rewrite/rewrite/targets/mir"
)

// Subtarget is a CPU with its features.
type Subtarget struct {
	Target          *Target
	CPU             string
	UnknownFeatures []string // those of the attribute string that were ignored

	features map[string]bool
	named    bool   // a CPU or some feature is; until then no opcode needs an extension
	family   string // of encodings
	// model is the CPU whose opcodes and timings apply: CPU itself, unless that
	// names no hardware or the features moved it to another family.
	model         string
	modelFeatures []string
	modeClasses   map[string]mir.Sym
	renamed       map[mir.Reg]mir.Reg
	opcodes       cache[opcodeSupport]
	supports      memo[string, *opcodeSupport] // by record
}

// UnknownNameError reports a name that the target does not have.
type UnknownNameError struct {
	What, Name string
	Known      []string
}

func (e *UnknownNameError) Error() string { return fmt.Sprintf("unknown %s %q", e.What, e.Name) }

// Subtarget returns a CPU with the features that attrs, such as "+a,-b", gives
// it in llc. The CPU "" is llc's generic one. An unknown CPU is an
// *UnknownNameError, unless the target lists none.
//
// It has the opcodes of both the 32-bit and the 64-bit mode, unless the CPU or
// the features choose. SubtargetOn lets a triple choose.
func (t *Target) Subtarget(cpu, attrs string) (*Subtarget, error) {
	return t.SubtargetOn("", cpu, attrs)
}

// SubtargetOn is Subtarget with the features that a triple implies, such as
// X86's 64-bit mode.
func (t *Target) SubtargetOn(triple, cpu, attrs string) (*Subtarget, error) {
	implied := t.tripleFeatures(triple)
	s := t.subtargets.get([3]string{implied, cpu, attrs}, func() *Subtarget { return t.newSubtarget(implied, cpu, attrs) })
	if s == nil {
		return nil, &UnknownNameError{What: "CPU", Name: cpu, Known: t.CPUNames()}
	}
	return s, nil
}

func (t *Target) tripleFeatures(triple string) string {
	for _, name := range t.table.List("triple-features") {
		if record := t.table.Find("triple", name); matchesAny(record[1:], triple) {
			return record.Field(0)
		}
	}
	return ""
}

func (t *Target) newSubtarget(implied, cpu, attrs string) *Subtarget {
	name := cpu
	if cpu == "" {
		name = t.table.Find("list", "default-cpu").Field(0)
	}
	record := t.table.Find("cpu", name)
	if record == nil && cpu != "" && len(t.CPUNames()) > 0 {
		return nil
	}
	s := &Subtarget{Target: t, CPU: cpu, named: cpu != "" || attrs != "", features: map[string]bool{}, model: name, renamed: map[mir.Reg]mir.Reg{}}
	for _, feature := range record.Words(0) {
		s.features[feature] = true
	}
	s.family = s.first("family")
	own := s.family
	if !s.hasMode() {
		s.apply(implied)
	}
	refused := s.apply(attrs)
	s.derive(refused)
	if s.family = s.first("family"); s.family != "" && (s.family != own || record.Field(1) == "generic") {
		s.model = t.table.Find("family", s.family).Field(0)
	}
	s.modelFeatures = t.table.Find("cpu", s.model).Words(0)
	s.modeClasses = map[string]mir.Sym{}
	for index, class := range t.table.Find("mode", s.first("mode")).Pairs(0) {
		s.modeClasses[index] = mir.Intern(class)
	}
	for register := range t.table.Names("rename", "") {
		if rename := t.table.Find("rename", register); s.holds(rename[1:], nil) {
			s.renamed[physical(register)] = physical(rename[0])
		}
	}
	return s
}

// apply applies an attribute string, and returns the features whose last
// mention turned them off.
func (s *Subtarget) apply(attrs string) (refused map[string]bool) {
	words := strings.FieldsFunc(strings.ToLower(attrs), func(c rune) bool { return c == ',' || c == ' ' })
	exclusive := s.Target.table.List("exclusive")
	if slices.ContainsFunc(exclusive, func(feature string) bool { return slices.Contains(words, "+"+feature) }) {
		for _, feature := range exclusive {
			if !slices.Contains(words, "+"+feature) {
				s.disable(feature)
			}
		}
	}
	refused = map[string]bool{}
	for _, word := range words {
		feature, off := strings.CutPrefix(word, "-")
		feature = strings.TrimPrefix(feature, "+")
		switch {
		case s.Target.table.Find("feature", feature) != nil:
			if refused[feature] = off; off {
				s.disable(feature)
			} else {
				s.enable(feature)
			}
		case len(s.Target.FeatureNames()) > 0:
			s.UnknownFeatures = append(s.UnknownFeatures, feature)
		case off: // a target that lists no features takes any
			delete(s.features, feature)
		default:
			s.features[feature] = true
		}
	}
	return refused
}

// enable turns on a feature and all that it implies.
func (s *Subtarget) enable(feature string) {
	s.features[feature] = true
	for _, implied := range s.Target.table.Find("feature", feature).Words(0) {
		s.features[implied] = true
	}
}

// disable turns off a feature and all that imply it.
func (s *Subtarget) disable(feature string) {
	if !s.features[feature] {
		return // then so are those that imply it
	}
	delete(s.features, feature)
	maps.DeleteFunc(s.features, func(other string, _ bool) bool {
		return slices.Contains(s.Target.table.Find("feature", other).Words(0), feature)
	})
}

func (s *Subtarget) derive(refused map[string]bool) {
	for _, feature := range s.Target.table.List("derived") {
		if s.holds(s.Target.table.Find("condition", feature), refused) {
			s.features[feature] = true
		}
	}
}

// holds reports whether all the words of some alternative are true. A word is a
// feature, "-feature" for one that was refused, or either after "!".
func (s *Subtarget) holds(alternatives []string, refused map[string]bool) bool {
	fails := func(word string) bool {
		word, negated := strings.CutPrefix(word, "!")
		if feature, ok := strings.CutPrefix(word, "-"); ok {
			return refused[feature] == negated
		}
		return s.features[word] == negated
	}
	return slices.ContainsFunc(alternatives, func(words string) bool { return !slices.ContainsFunc(strings.Fields(words), fails) })
}

// first returns the first family or mode that has no condition or whose condition holds.
func (s *Subtarget) first(kind string) string {
	for _, name := range s.Target.table.List(kind) {
		if alternatives := s.Target.table.Find(kind, name)[1:]; len(alternatives) == 0 || s.holds(alternatives, nil) {
			return name
		}
	}
	return ""
}

// Has reports whether a feature is on.
func (s *Subtarget) Has(feature string) bool { return s.features[feature] }

// ImplicitRegister returns the register that llc prints for one of an opcode's
// implicit registers.
func (s *Subtarget) ImplicitRegister(r mir.Reg) mir.Reg {
	if renamed, ok := s.renamed[r]; ok {
		return renamed
	}
	return r
}

// opcodeSupport is what a subtarget makes of a support record.
type opcodeSupport struct {
	encodes, available bool
	facts              map[string]int
}

func (s *Subtarget) support(op *Opcode) *opcodeSupport {
	return s.opcodes.get(op.Name, func(mir.Sym) *opcodeSupport {
		return s.supports.get(op.support, func() *opcodeSupport { return s.decodeSupport(op.support) })
	})
}

func (s *Subtarget) decodeSupport(name string) *opcodeSupport {
	record := s.Target.table.Find("support", name)
	support := &opcodeSupport{encodes: admits(record, 0, s.family), facts: map[string]int{}}
	support.available = support.encodes && s.provides(record) && s.meets(s.Target.needs(record))
	for key, value := range record.Pairs(3) {
		if fact, only, limited := strings.Cut(key, "@"); !limited || only == s.model || only == s.family {
			support.facts[fact] = table.Number(value)
		}
	}
	return support
}

// admits reports whether a field is empty, which stands for all, or has a word.
func admits(record table.Record, field int, word string) bool {
	return record.Field(field) == "" || slices.Contains(record.Words(field), word)
}

// provides reports whether a support record covers s: the features that it
// needs are on, and it lists the CPU or one of them was added by hand.
func (s *Subtarget) provides(record table.Record) bool {
	added := false
	for _, feature := range record.Words(2) {
		builtIn := slices.Contains(s.modelFeatures, feature)
		if standIn := s.model != s.CPU; !s.features[feature] && !(standIn && builtIn) {
			return false
		}
		added = added || !builtIn
	}
	return added || admits(record, 1, s.model)
}

// hasMode reports whether it is known if the code is for 32 or 64 bits.
func (s *Subtarget) hasMode() bool {
	return slices.ContainsFunc(s.Target.table.List("mode-features"), s.Has)
}

// meets reports whether an opcode's needs hold. An unknown mode may be any.
func (s *Subtarget) meets(needs []string) bool {
	if needs == nil || !s.named || s.holds(needs, nil) {
		return true
	}
	return !s.hasMode() && slices.ContainsFunc(s.Target.table.List("mode-features"), func(mode string) bool {
		inMode := Subtarget{features: maps.Clone(s.features)}
		inMode.features[mode] = true
		return inMode.holds(needs, nil)
	})
}

// Encodes reports whether the CPU's family of encodings has an opcode, which is
// what LLVM's passes ask.
func (s *Subtarget) Encodes(op *Opcode) bool { return s.support(op).encodes }

// Available reports whether the CPU really has an opcode: its family encodes
// it, and the features that it needs are on.
func (s *Subtarget) Available(op *Opcode) bool { return s.support(op).available }

// OperandClass returns the class of an explicit operand, or nil.
func (s *Subtarget) OperandClass(op *Opcode, index int) *Class {
	if index < 0 || index >= len(op.Operands) {
		return nil
	}
	info := &op.Operands[index]
	if info.byMode != "" {
		return s.Target.Class(s.modeClasses[info.byMode])
	}
	return s.Target.Class(info.class)
}

// Commuted returns the form that computes the same as op with two sources
// swapped, or nil. Its operand k is operand order[k] of op.
func (s *Subtarget) Commuted(op *Opcode) (form *Opcode, order []uint8) {
	if op.commuted == 0 {
		return nil, nil
	}
	if form = op.target.Opcode(op.commuted); form != op && !s.Encodes(form) {
		return nil, nil
	}
	return form, op.order
}
