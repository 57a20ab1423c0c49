package targets

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/targets/internal/view"
	"github.com/rewrite/rewrite/targets/mir"
)

// Query is a fact about encodings that guards can call as Name(instruction) or
// Name(operand). Exactly one of the functions is set.
type Query struct {
	Name, Doc string
	OfInstr   func(s *Subtarget, i *mir.Instr) (value int64, ok bool)
	OfOperand func(s *Subtarget, o *mir.Operand) bool
}

// Queries lists the functions that the target brings to guards.
func (t *Target) Queries() []Query {
	var queries []Query
	for _, q := range t.code.Queries {
		query := Query{Name: q.Name, Doc: q.Doc}
		if q.OfInstr != nil {
			query.OfInstr = func(s *Subtarget, i *mir.Instr) (int64, bool) {
				if v := s.view(nil, i); v != nil {
					return q.OfInstr(v)
				}
				return 0, false
			}
		} else {
			query.OfOperand = func(s *Subtarget, o *mir.Operand) bool {
				v := s.view(nil, o.Parent)
				for k := 0; v != nil && k < v.NumOperands(); k++ {
					if &o.Parent.Ops[k] == o {
						return q.OfOperand(v, k)
					}
				}
				return false
			}
		}
		queries = append(queries, query)
	}
	return queries
}

// instrView implements view.Instr. Without a function it knows nothing of
// virtual registers.
type instrView struct {
	*Subtarget
	function *mir.Function
	instr    *mir.Instr
	opcode   *Opcode
	narrow   []Narrowing // what the checks so far need
}

// view returns nil unless i has a known opcode and all its operands.
func (s *Subtarget) view(f *mir.Function, i *mir.Instr) *instrView {
	if i == nil {
		return nil
	}
	op := s.Target.Opcode(i.Op)
	if op == nil || len(i.Ops) < len(op.Operands) {
		return nil
	}
	return &instrView{Subtarget: s, function: f, instr: i, opcode: op}
}

func (v *instrView) MIR() *mir.Instr           { return v.instr }
func (v *instrView) CPU() string               { return cmp.Or(v.Subtarget.CPU, "the generic CPU") }
func (v *instrView) NumOperands() int          { return len(v.opcode.Operands) }
func (v *instrView) Overlap(a, b mir.Reg) bool { return v.Target.Overlap(a, b) }

func (v *instrView) Lacks(feature string) bool { return v.named && !v.Has(feature) }

func (v *instrView) Is(property string) bool {
	return slices.Contains(v.opcode.propertyNames, property)
}

func (v *instrView) Fact(name string) (int, bool) {
	value, ok := v.support(v.opcode).facts[name]
	return value, ok
}

func (v *instrView) Index(name string) int {
	for k := range v.opcode.Operands {
		if v.opcode.Operands[k].slot.Name == name {
			return k
		}
	}
	return -1
}

func (v *instrView) Slot(k int) *view.Slot { return &v.opcode.Operands[k].slot }

func (v *instrView) Register(k int) (file string, bits int) {
	o := &v.instr.Ops[k]
	if o.Kind != mir.Register {
		return "", 0
	}
	if r := v.Target.Register(o.Reg); r != nil {
		file, bits = r.File, r.Bits
	} else if c := v.classOf(o.Reg); c != nil {
		file, bits = c.File, c.Bits
	}
	if index := v.Target.index(o.Sub); index != nil {
		bits = index.bits
	}
	return file, bits
}

// classOf returns the class of a virtual register, or nil.
func (v *instrView) classOf(r mir.Reg) *Class {
	if !r.IsVirtual() || v.function == nil {
		return nil
	}
	return v.Target.Class(v.function.VRegs[r].Class)
}

func (v *instrView) Describe(k int) string {
	o := &v.instr.Ops[k]
	text := v.function.OperandString(o)
	if c := v.classOf(o.Reg); c != nil {
		text += " (" + c.Name.String() + ")"
	}
	return text
}
