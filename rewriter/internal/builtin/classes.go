package builtin

import (
	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// maxTypeSize is above the bits and the lanes of any low-level type.
const maxTypeSize = 1 << 16

// addressSpaces is how many LLVM has.
const addressSpaces = 1 << 24

func classes() []*dsl.Function {
	ofType := func(name string, result dsl.Type, doc string, get func(t mir.LLT) value) *dsl.Function {
		return member(dsl.LLT, name, result, pure, doc, func(_ *frame, t value) value { return get(mir.TypeOf(mir.Sym(t.Int))) })
	}
	return []*dsl.Function{
		member(dsl.Class, "name", dsl.String, pure, "The class as MIR spells it.", func(_ *frame, c value) value { return dsl.StringValue(c.Class().Name.String()) }),
		member(dsl.Class, "bits", dsl.Int, pure, "The width of its registers.", func(_ *frame, c value) value { return positive(c.Class().Bits) }),
		member(dsl.Class, "file", dsl.String, pure, "The register file of its registers; nil if it mixes them.", func(_ *frame, c value) value { return dsl.StringAt(&c.Class().File) }),
		function("allowsClass", []dsl.Param{param("r", dsl.Reg), param("c", dsl.Class)}, dsl.Bool, watched,
			"Whether every operand that names the whole of a virtual register would take it with that class.", allowsClass),
		ofType("bits", dsl.Int, "The width of a scalar or of a vector's element; nil for a pointer.", func(t mir.LLT) value { return positive(t.Bits) }),
		ofType("lanes", dsl.Int, "The number of elements; 0 if it is no vector.", func(t mir.LLT) value { return integer(t.Lanes) }),
		ofType("isVector", dsl.Bool, "Whether it is a vector.", func(t mir.LLT) value { return dsl.BoolValue(t.Lanes > 0) }),
		ofType("isPointer", dsl.Bool, "Whether it, or its element, is a pointer.", func(t mir.LLT) value { return dsl.BoolValue(t.Pointer) }),
		ofType("addrSpace", dsl.Int, "The address space of a pointer, or nil.", func(t mir.LLT) value {
			if !t.Pointer {
				return value{}
			}
			return integer(t.AddrSpace)
		}),
		ofType("element", dsl.LLT, "A vector's element, or the type itself.", func(t mir.LLT) value {
			t.Lanes, t.Scalable = 0, false
			return dsl.TypeValue(t.Sym())
		}),
		function("scalarType", []dsl.Param{param("bits", dsl.Int)}, dsl.LLT, pure, "The scalar of that width.", func(_ *frame, a []value) value {
			if a[0].Int <= 0 || a[0].Int >= maxTypeSize {
				return value{}
			}
			return dsl.TypeValue(mir.LLT{Bits: int(a[0].Int)}.Sym())
		}),
		function("pointerType", []dsl.Param{param("addrSpace", dsl.Int)}, dsl.LLT, pure, "The pointer into that address space.", func(_ *frame, a []value) value {
			if a[0].Int < 0 || a[0].Int >= addressSpaces {
				return value{}
			}
			return dsl.TypeValue(mir.LLT{Pointer: true, AddrSpace: int(a[0].Int)}.Sym())
		}),
		function("vectorType", []dsl.Param{param("lanes", dsl.Int), param("element", dsl.LLT)}, dsl.LLT, pure,
			"A vector of that many elements; the element itself for fewer than 2.", func(_ *frame, a []value) value {
				t := mir.TypeOf(mir.Sym(a[1].Int))
				if t.Lanes = int(a[0].Int); t.Lanes >= maxTypeSize {
					return value{}
				} else if t.Lanes < 2 {
					t.Lanes = 0
				}
				return dsl.TypeValue(t.Sym())
			}),
	}
}

func allowsClass(f *frame, a []value) value {
	r := a[0].Reg()
	if !r.IsVirtual() {
		return value{}
	}
	f.Host.Watch(r)
	allowed := true
	takes := func(o *mir.Operand) bool {
		needed := operandClass(f, o)
		allowed = allowed && (needed == nil || needed.HasSubclass(a[1].Class()))
		return allowed
	}
	f.Fn.Defs(r)(takes)
	f.Fn.Uses(r)(takes)
	return dsl.BoolValue(allowed)
}

// operandClass returns the class that o's opcode demands of its whole register, or nil.
func operandClass(f *frame, o *mir.Operand) *targets.Class {
	i, op := o.Parent, f.Target.Opcode(o.Parent.Op)
	if op == nil || o.Sub != 0 {
		return nil
	}
	for k := range min(len(op.Operands), int(i.NumExplicit)) {
		if &i.Ops[k] == o {
			return f.Subtarget.OperandClass(op, k)
		}
	}
	return nil
}
