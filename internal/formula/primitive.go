package formula

import (
	"fmt"
	"math"
	"slices"
)

// special has the functions that work on terms rather than on values.
var special = map[string]struct {
	arguments int
	compile   func(t []Term) (Term, error)
}{
	"present": {1, func(t []Term) (Term, error) { return Bool(!t[0].Absent), nil }},
	"width":   {1, func(t []Term) (Term, error) { return Int(int64(t[0].Width)), nil }},
	"float":   {1, func(t []Term) (Term, error) { return asFloat(t[0]), nil }},
	"int":     {1, func(t []Term) (Term, error) { return unary(saturate, asFloat(t[0])), nil }},
	"fma": {3, func(t []Term) (Term, error) {
		return fusedMultiplyAdd(asFloat(t[0]), asFloat(t[1]), asFloat(t[2])), nil
	}},
	"decode": {2, func(t []Term) (Term, error) {
		width, err := floatWidth(t[1])
		if err != nil {
			return Term{}, err
		}
		return decoded(t[0], width), nil
	}},
	"encode": {2, func(t []Term) (Term, error) {
		width, err := floatWidth(t[1])
		encoded, _ := Encoded(asFloat(t[0]), width)
		return encoded, err
	}},
	"inLane": {2, func(t []Term) (Term, error) { return inLane(t[0], t[1]), nil }},
}

func floatWidth(t Term) (int, error) {
	if t.Constant {
		if width := int(t.Eval(nil).Bits); fractionBits[width] != 0 {
			return width, nil
		}
	}
	return 0, ErrUnknown
}

// inLane gives the value that a term has in another lane.
func inLane(t, lane Term) Term {
	return Term{IsFloat: t.IsFloat, Eval: func(e *Env) Value {
		n, own := lane.Eval(e), e.Lane
		e.Lane = int(n.Bits % 64)
		v := t.Eval(e)
		e.Lane = own
		return Value{v.Bits, v.Undefined | spread(n.Undefined), v.Poison | spread(n.Poison)}
	}}
}

// isPrimitive reports whether a function with so many arguments is built in.
func isPrimitive(name string, arguments int) bool {
	s, ok := special[name]
	return ok && s.arguments == arguments ||
		arguments == 1 && (integerUnary[name] != nil || floatUnary[name] != nil) ||
		arguments == 2 && (integerBinary[name] != nil || floatBinary[name] != nil)
}

func primitive(name string, t []Term) (Term, error) {
	if !isPrimitive(name, len(t)) {
		return Term{}, fmt.Errorf("no function or operator %s takes %d arguments", name, len(t))
	}
	if s, ok := special[name]; ok {
		return s.compile(t)
	}
	floats := slices.ContainsFunc(t, func(t Term) bool { return t.IsFloat })
	switch {
	case (name == "==" || name == "!=") && t[0].Text != "" && t[1].Text != "":
		return Bool((t[0].Text == t[1].Text) == (name == "==")), nil
	case !floats && len(t) == 1 && integerUnary[name] != nil:
		return unary(integerUnary[name], t[0]), nil
	case !floats && len(t) == 2 && integerBinary[name] != nil:
		return binary(integerBinary[name], t[0], t[1]), nil
	case floats && len(t) == 1 && floatUnary[name] != nil:
		f := floatUnary[name]
		return floating(unary(func(a Value) Value { return from(math.Float64bits(f(a.float())), a) }, t[0])), nil
	case floats && len(t) == 2 && floatBinary[name] != nil:
		f := floatBinary[name]
		return floating(binary(func(a, b Value) Value {
			return from(math.Float64bits(f(a.float(), b.float())), both(a, b))
		}, asFloat(t[0]), asFloat(t[1]))), nil
	case floats && len(t) == 2 && floatCompare[name] != nil:
		f := floatCompare[name]
		return binary(func(a, b Value) Value {
			return Value{bit(f(a.float(), b.float())), bit(a.Undefined|b.Undefined != 0), spread(a.Poison | b.Poison)}
		}, asFloat(t[0]), asFloat(t[1])), nil
	case floats:
		return Term{}, fmt.Errorf("%s takes integers, not floats", name)
	}
	return Term{}, fmt.Errorf("%s takes floats: use decode or float", name)
}
