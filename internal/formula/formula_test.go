package formula

import (
	"math"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/rewrite/rewrite/internal/term"
)

// compiled compiles text with a, b and c in the first slots.
func compiled(text string, functions map[string]Function) (Code, error) {
	f, err := Parse(text)
	if err != nil {
		return Code{}, err
	}
	t, err := f.Check(Scope{Functions: functions, Name: func(name string) *term.Term { return Slot(int(name[0]-'a'), 64) }})
	return Compile(t), err
}

func evaluate(t *testing.T, text string, values ...Value) Value {
	t.Helper()
	code, err := compiled(text, nil)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	var e Env
	for _, v := range values {
		e.Slots = append(e.Slots, []Value{v})
	}
	return code.Eval(&e)
}

func TestDefinedBitsDoNotDependOnUndefinedOnes(t *testing.T) {
	formulas := []string{"a ? b : c", "a && b", "a || b", "decode(a, 16) < decode(b, 16)", "encode(decode(a, 16) + 1.0, 16)", "freeze(a)", "loosen(a, b)"}
	for op := term.Not; op < term.IntToFloat; op++ {
		switch m := op.Meaning(); {
		case m.GuardsOnly || m.Name == "":
		case len(m.Params) == 1:
			formulas = append(formulas, m.Name+"(a)")
		case m.Name[0] >= 'a' && m.Name[0] <= 'z':
			formulas = append(formulas, m.Name+"(a, b)")
		default:
			formulas = append(formulas, "a "+m.Name+" b")
		}
	}
	r := rand.New(rand.NewPCG(1, 2))
	sparse := func() uint64 { return r.Uint64() & r.Uint64() & r.Uint64() >> r.UintN(70) }
	for _, text := range formulas {
		code, err := compiled(text, nil)
		if err != nil {
			t.Fatal(err)
		}
		for range 3000 {
			var one, other Env
			for range 3 {
				v := Value{Bits: uint64(int64(r.Uint64()) >> r.UintN(64)), Undefined: sparse()}
				one.Slots = append(one.Slots, []Value{v})
				other.Slots = append(other.Slots, []Value{{Bits: v.Bits ^ v.Undefined&r.Uint64()}})
			}
			if v, w := code.Eval(&one), code.Eval(&other); (v.Bits^w.Bits)&^v.Undefined != 0 {
				t.Fatalf("%s of %x is %x, but of %x it is %x", text, one.Slots, v, other.Slots, w)
			}
		}
	}
}

func TestWhatStaysDefined(t *testing.T) {
	unknown, poison := Value{Bits: 5, Undefined: all}, Value{Poison: all}
	for _, c := range []struct {
		text    string
		a, want Value
	}{
		{"bitand(a, 0xf0)", unknown, Value{Undefined: 0xf0}},
		{"bitor(a, -2)", unknown, Value{Bits: all, Undefined: 1}},
		{"zext(a * 4, 4)", unknown, Value{Bits: 4, Undefined: 0xc}},
		{"ult(zext(a, 3), 8)", unknown, Value{Bits: 1}},
		{"a ? 6 : 7", unknown, Value{Bits: 6, Undefined: 1}},
		{"bitand(a, 0)", poison, poison},
		{"lane == 0 ? 3 : a", poison, Value{Bits: 3}},
		{"freeze(a)", poison, Value{Bits: all, Undefined: all}},
		{"let x = a + 1; x * x", Value{Bits: 2}, Value{Bits: 9}},
	} {
		if got := evaluate(t, c.text, c.a); got != c.want {
			t.Errorf("%s: got %x, want %x", c.text, got, c.want)
		}
	}
}

func TestHalfFloats(t *testing.T) {
	for bits := range uint64(1 << 16) {
		f := Decode(bits, 16)
		if got := Encode(f, 16); !math.IsNaN(f) && got != (Value{Bits: bits}) {
			t.Fatalf("%#x decodes to %v, which encodes to %x", bits, f, got)
		}
	}
	for f, want := range map[float64]uint64{1: 0x3c00, -2: 0xc000, 65519: 0x7bff, 65520: 0x7c00, 2049: 0x6800, 2051: 0x6802, 0x1p-25: 0, 0x1.8p-24: 2} {
		if got := Encode(f, 16).Bits; got != want {
			t.Errorf("%v encodes to %#x, want %#x", f, got, want)
		}
	}
}

func TestBadFormulas(t *testing.T) {
	loop, _ := Parse("again(x) + 1")
	for text, want := range map[string]string{
		"a +":            "unexpected token",
		"a / b":          "takes floats",
		"bitand(a, 1.0)": "takes integers",
		"a ** b":         "no function or operator **",
		"[a]":            "cannot hold",
		"again(a)":       "calls itself",
		"decode(a, 8)":   ErrUnknown.Error(),
	} {
		if _, err := compiled(text, map[string]Function{"again": {[]string{"x"}, loop}}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}
