package mir

import (
	"math"
	"testing"
)

var operandSpellings = []struct {
	text    string
	kind    OperandKind
	printed string
}{
	{"-7", Immediate, "-7"},
	{"18446744073709551615", Immediate, "-1"},
	{"i8 255", TypedInt, "i8 -1"},
	{"i1 1", TypedInt, "i1 true"},
	{"i128  1", TypedInt, "i128 1"},
	{"i128 340282366920938463463374607431768211455", TypedInt, "i128 -1"},
	{"i128 -9223372036854775808", TypedInt, "i128 -9223372036854775808"},
	{"i128  9223372036854775808", Other, "i128 9223372036854775808"},
	{"float 1.0", Float, "float 1.000000e+00"},
	{"float 0x3FB99999A0000000", Float, "float 0x3FB99999A0000000"},
	{"double 0x7FF0000000000000", Float, "double 0x7FF0000000000000"},
	{"half 1.0", Float, "half 0xH3C00"},
	{"bfloat 0.25", Float, "bfloat 0xR3E80"},
	{"undef $vgpr0", Register, "$vgpr0"},
	{"_", Register, "$noreg"},
	{"%bb.3.name", BlockRef, "%bb.3"},
	{"%subreg.sub0", SubRegIndex, "%subreg.sub0"},
	{"%stack.0.name", Other, "%stack.0"},
	{"intpred ( eq )", Other, "intpred(eq)"},
	{"shufflemask(1 ,undef)", Other, "shufflemask(1, undef)"},
	{`target-flags( a,b )@"g"+4`, Other, "target-flags(a, b) @g + 4"},
	{"target-flags(<unknown target flag>) @g", Other, "target-flags(<unknown target flag>) @g"},
	{"def_cfa <mcsymbol >$r30, 8", Other, "def_cfa <mcsymbol >$r30, 8"},
	{"csr_64", RegMask, "csr_64"},
}

func TestParseOperand(t *testing.T) {
	for _, c := range operandSpellings {
		o, err := ParseOperand(c.text)
		if got := new(Function).OperandString(&o); err != nil || o.Kind != c.kind || got != c.printed {
			t.Errorf("%s: got %s of kind %d, %v", c.text, got, o.Kind, err)
		}
	}
	for _, text := range []string{"", "%0", "%x", "1 2", "i32", "float x", "intpred(", "debug-location !1"} {
		if _, err := ParseOperand(text); err == nil {
			t.Errorf("%q is accepted", text)
		}
	}
}

func TestShortFloatsKeepTheirBits(t *testing.T) {
	for _, format := range shortFloats {
		for bits := range uint64(1 << 16) {
			if got := format.narrow(format.widen(bits)); got != bits {
				t.Fatalf("%s %#x comes back as %#x", format.name, bits, got)
			}
		}
	}
	if o, _ := ParseOperand("half 0xHC100"); math.Float64frombits(uint64(o.Imm)) != -2.5 {
		t.Errorf("got %#x", o.Imm)
	}
}

func TestTypes(t *testing.T) {
	for text, want := range map[string]LLT{
		"s32":               {Bits: 32},
		"p0":                {Pointer: true},
		"<2 x p3>":          {Lanes: 2, Pointer: true, AddrSpace: 3},
		"<vscale x 4 x s8>": {Bits: 8, Lanes: 4, Scalable: true},
		"":                  {},
	} {
		if got := TypeOf(Intern(text)); got != want || got.Sym().String() != text {
			t.Errorf("%s: got %+v, spelt %s", text, got, got.Sym())
		}
	}
	_, functions := mustRead(t, "name: f\n"+entry+"    %0:_(< 2  x s16 >) = X\n")
	if got := functions[0].VRegs[1].Type; got != Intern("<2 x s16>") {
		t.Errorf("got %s", got)
	}
}

func TestMemOperands(t *testing.T) {
	const first, second = "(volatile load (<2 x s32>) from %ir.p + 4, basealign 16, addrspace 1)", `(load store syncscope("a") seq_cst monotonic unknown-size)`
	got := (&Instr{Mem: first + ", " + second}).MemOperands()
	want := [2]MemOperand{
		{Load: true, Volatile: true, Size: 8, Align: 4, AddrSpace: 1, Base: "%ir.p", Offset: 4, Text: first},
		{Load: true, Store: true, Atomic: true, Size: -1, Align: 1, Text: second},
	}
	if len(got) != 2 || [2]MemOperand(got) != want {
		t.Errorf("got %+v, want %+v", got, want)
	}
}

func TestMergeMem(t *testing.T) {
	for _, c := range [][3]string{
		{"(invariant load (s32) from %ir.p, !tbaa !1, !noalias !2, addrspace 1)", "(load (s32) from %ir.q, !tbaa !1, !noalias !2, addrspace 1)",
			"(load (s64) from %ir.p, align 4, !noalias !2, addrspace 1)"},
		{"(store (s32) into %stack.0, align 8)", "(volatile store (s32) into %stack.1)", "(volatile store (s64))"},
		{"(load (s32))", "", ""},
		{"(load (s32))", "(store (s32))", ""},
		{"(load (s32))", "(load acquire (s32))", ""},
	} {
		if got := MergeMem(&Instr{Mem: c[0]}, &Instr{Mem: c[1]}); got != c[2] {
			t.Errorf("%s and %s: got %s, want %s", c[0], c[1], got, c[2])
		}
	}
}
