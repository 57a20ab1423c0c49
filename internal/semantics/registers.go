package semantics

import (
	"slices"

	"gopkg.in/yaml.v3"

	"github.com/rewrite/rewrite/dsl/spell"
	"github.com/rewrite/rewrite/internal/formula"
	"github.com/rewrite/rewrite/internal/term"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// whole is a class whose registers have narrower ones as their parts.
type whole struct {
	class *targets.Class
	// clearsFrom is the width of the narrowest low part whose writing clears the rest.
	clearsFrom int
}

// Part says where a physical register lies in a wider one.
type Part struct {
	Whole  mir.Reg
	Offset int
	// Clears says that a machine instruction which writes the part clears the rest.
	Clears bool
}

// classWidth is a class whose width depends on the CPU.
type classWidth struct {
	class *targets.Class
	bits  *located
}

// Arguments are the registers that the usual calling convention fills in order. The first of the integers also has the result.
type Arguments struct{ Integers, Floats []mir.Reg }

// Extension says that a register holds a number of so many bits, extended by its sign or by zeros. The zero Extension says nothing.
type Extension struct {
	Bits   int
	Signed bool
}

// meaning is that of a copy from such a register. It extends the number again, so that any input will do.
func (e Extension) meaning(width int) *Meaning {
	op := term.ZeroExtend
	if e.Signed {
		op = term.SignExtend
	}
	value := term.New(op, term.Int, formula.Slot(1, width), term.IntLiteral(int64(e.Bits)))
	return &Meaning{Word: 64, Reads: []int{1}, Results: []Result{{0, formula.Compile(value)}}}
}

func (l *loader) arguments(n *yaml.Node) {
	l.record(n, keys{
		"integers": func(n *yaml.Node) { l.set.Arguments.Integers = l.registers(n) },
		"floats":   func(n *yaml.Node) { l.set.Arguments.Floats = l.registers(n) },
	})
}

func (l *loader) class(n *yaml.Node) *targets.Class {
	class := l.set.Target.Class(mir.Intern(l.word(n)))
	if class == nil {
		l.fail(n, "%s", spell.Unknown("class", n.Value, slices.Values(l.set.Target.ClassNames())))
	}
	return class
}

// PartOf finds r in the registers of the classes that are listed as wholes.
func (s *Set) PartOf(r mir.Reg) (Part, bool) {
	if len(s.wholes) == 0 {
		return Part{}, false
	}
	p, ok := s.parts()[r]
	return p, ok
}

func (s *Set) findParts() map[mir.Reg]Part {
	parts, indices := map[mir.Reg]Part{}, s.Target.SubRegIndexNames()
	for name := range s.Target.RegisterNames() {
		r := mir.Physical(mir.Intern(name))
		at := slices.IndexFunc(s.wholes, func(w whole) bool { return w.class.Contains(r) })
		if at < 0 {
			continue
		}
		for _, index := range indices {
			offset, bits, _ := s.Target.SubRegIndex(mir.Intern(index))
			if part := s.Target.SubRegister(r, mir.Intern(index)); part != mir.NoReg && offset >= 0 {
				parts[part] = Part{r, offset, offset == 0 && bits >= s.wholes[at].clearsFrom}
			}
		}
	}
	return parts
}

// ClearsRest reports whether a machine instruction that writes the low bits of a register of a class clears the others.
func (s *Set) ClearsRest(class *targets.Class, bits int) bool {
	return class != nil && slices.ContainsFunc(s.wholes, func(w whole) bool { return bits >= w.clearsFrom && w.class.HasSubclass(class) })
}

// Restates reports whether operand k is an implicit definition that only names more of a register which i writes.
func (s *Set) Restates(i *mir.Instr, k int) bool {
	o := &i.Ops[k]
	if len(s.wholes) == 0 && s.UnitBits == 0 || !o.IsDef() || o.Flags&mir.Implicit == 0 {
		return false
	} else if op := s.Target.Opcode(i.Op); op != nil && slices.Contains(op.ImplicitDefs, o.Reg) {
		return false
	}
	return slices.ContainsFunc(i.Ops[:i.NumDefs], func(def mir.Operand) bool {
		return def.Reg == o.Reg || def.Reg.IsPhysical() && o.Reg.IsPhysical() && s.Target.Overlap(def.Reg, o.Reg)
	})
}

// Widths gives the classes whose width depends on the CPU. It holds for their subclasses and registers too.
func (s *Set) Widths(cpu *targets.Subtarget) (map[*targets.Class]int, error) {
	widths := map[*targets.Class]int{}
	for _, w := range s.widths {
		bits, err := s.constant(cpu, w.bits)
		if err != nil {
			return nil, err
		} else if bits == 0 || bits > uint64(w.class.Bits) {
			return nil, w.bits.errorf("%s has from 1 to %d bits", w.class.Name, w.class.Bits)
		} else if int(bits) != w.class.Bits {
			widths[w.class] = int(bits)
		}
	}
	return widths, nil
}

// ExampleClass gives the class that operand k of an opcode has in instances, or nil.
func (s *Set) ExampleClass(cpu *targets.Subtarget, op *targets.Opcode, k int) *targets.Class {
	class := cpu.OperandClass(op, k)
	if class == nil && s.Examples.Triple != "" {
		if inMode, err := s.Target.SubtargetOn(s.Examples.Triple, cpu.CPU, ""); err == nil {
			return inMode.OperandClass(op, k)
		}
	}
	return class
}

// constant gives the value of a formula that asks only about the CPU.
func (s *Set) constant(cpu *targets.Subtarget, f *located) (uint64, error) {
	b := binder{set: s, cpu: cpu, instr: &mir.Instr{}, opcode: &targets.Opcode{}, read: map[int]bool{}}
	n, _ := formula.Constant(b.check(f, 0, nil))
	return n, b.err
}
