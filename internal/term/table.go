package term

import (
	"math"
	"math/bits"
)

// Meaning is a row of the table: an operator, or a function on numbers.
type Meaning struct {
	Name   string // as it is written; "" if only a checker makes it
	Params []Param
	Result Type
	// Eval gives the result, of which only the low x.Width bits count if it is an integer.
	Eval func(x Operands) int64
	// Refusal, if set, says why there is no result for some operands, and is "" for the others.
	Refusal func(x Operands) string
	// Doc describes a function that guards can call. They have no function that lacks one.
	Doc string
	// GuardsOnly says that formulas do not have the function.
	GuardsOnly bool
}

// Param is a parameter of a Meaning.
type Param struct {
	Name string
	Type Type
}

// Operands are what a Meaning is applied to. Integers have Width bits, from 1
// to 64, and are held sign-extended. Floats have 64 bits whatever Width is.
type Operands struct {
	Width      int64
	A, B, C, D int64
}

// Meaning returns op's row of the table, or nil if it has none.
func (op Op) Meaning() *Meaning {
	if int(op) >= len(table) || table[op].Eval == nil {
		return nil
	}
	return &table[op]
}

// Find returns the row of that name and number of operands, or Invalid. Of two, floats chooses one.
func Find(name string, operands int, floats bool) Op {
	found := Invalid
	for op := range table {
		if m := &table[op]; m.Name == name && len(m.Params) == operands && (found == Invalid || floats) {
			found = Op(op)
		}
	}
	return found
}

// Functions returns the operations that guards call by name.
func Functions() (ops []Op) {
	for op := range table {
		if table[op].Doc != "" {
			ops = append(ops, Op(op))
		}
	}
	return ops
}

var (
	one    = []Param{{"k", Int}}
	two    = []Param{{"a", Int}, {"b", Int}}
	sized  = []Param{{"k", Int}, {"bits", Int}}
	field  = []Param{{"k", Int}, {"low", Int}, {"bits", Int}, {"to", Int}}
	floats = []Param{{"a", Float}, {"b", Float}, {"c", Float}}
)

// table has the rows on integers first, and then those on floats.
var table = [...]Meaning{
	Not:       {Name: "!", Params: []Param{{"a", Bool}}, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A == 0) }},
	Negate:    {Name: "-", Params: one, Result: Int, Eval: func(x Operands) int64 { return -x.A }},
	Add:       {Name: "+", Params: two, Result: Int, Eval: func(x Operands) int64 { return x.A + x.B }},
	Subtract:  {Name: "-", Params: two, Result: Int, Eval: func(x Operands) int64 { return x.A - x.B }},
	Multiply:  {Name: "*", Params: two, Result: Int, Eval: func(x Operands) int64 { return x.A * x.B }},
	Remainder: {Name: "%", Params: two, Result: Int, Eval: func(x Operands) int64 { return x.A % x.B }, Refusal: zeroModulus},

	Equal:          {Name: "==", Params: two, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A == x.B) }},
	NotEqual:       {Name: "!=", Params: two, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A != x.B) }},
	Less:           {Name: "<", Params: two, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A < x.B) }},
	LessOrEqual:    {Name: "<=", Params: two, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A <= x.B) }},
	Greater:        {Name: ">", Params: two, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A > x.B) }},
	GreaterOrEqual: {Name: ">=", Params: two, Result: Bool, Eval: func(x Operands) int64 { return bit(x.A >= x.B) }},

	PopCount: {Name: "popcount", Params: one, Result: Int, Doc: "The number of set bits, of 64.",
		Eval: func(x Operands) int64 { return int64(bits.OnesCount64(x.unsigned(x.A))) }},
	Log2: {Name: "log2", Params: one, Result: Int, Doc: "The position of the highest set bit; -1 for 0.", GuardsOnly: true,
		Eval: func(x Operands) int64 { return int64(bits.Len64(x.unsigned(x.A)) - 1) }},
	TrailingZeros: {Name: "ctz", Params: one, Result: Int, Doc: "The number of zeros below the lowest set bit; 64 for 0.",
		Eval: func(x Operands) int64 { return min(int64(bits.TrailingZeros64(uint64(x.A))), x.Width) }},
	Abs:    {Name: "abs", Params: one, Result: Int, Doc: "The magnitude.", Eval: func(x Operands) int64 { return max(x.A, -x.A) }},
	BitNot: {Name: "bitnot", Params: one, Result: Int, Doc: "Every bit inverted.", Eval: func(x Operands) int64 { return ^x.A }},
	BitAnd: {Name: "bitand", Params: two, Result: Int, Doc: "Bitwise AND.", Eval: func(x Operands) int64 { return x.A & x.B }},
	BitOr:  {Name: "bitor", Params: two, Result: Int, Doc: "Bitwise OR.", Eval: func(x Operands) int64 { return x.A | x.B }},
	BitXor: {Name: "bitxor", Params: two, Result: Int, Doc: "Bitwise XOR.", Eval: func(x Operands) int64 { return x.A ^ x.B }},
	ShiftLeft: {Name: "bitshl", Params: sized, Result: Int, Doc: "Shifted left; 0 from 64 bits on.",
		Eval: func(x Operands) int64 { return x.A << x.unsigned(x.B) }},
	ShiftRight: {Name: "bitshr", Params: sized, Result: Int, Doc: "Shifted right, keeping the sign.",
		Eval: func(x Operands) int64 { return x.A >> x.unsigned(x.B) }},
	UnsignedShiftRight: {Name: "bitushr", Params: sized, Result: Int, Doc: "Shifted right, filling with zeros.",
		Eval: func(x Operands) int64 { return int64(x.unsigned(x.A) >> x.unsigned(x.B)) }},
	Power: {Name: "pow", Params: two, Result: Int, Doc: "a to the power of b, wrapping.", GuardsOnly: true,
		Eval: power, Refusal: negativeExponent},
	Divide: {Name: "div", Params: two, Result: Int, Doc: "The quotient, rounded towards zero. Dividing by 0 is an error.",
		Eval: func(x Operands) int64 { return x.A / x.B }, Refusal: zeroDivisor},
	UnsignedDivide: {Name: "udiv", Params: two, Result: Int, Doc: "The quotient of unsigned numbers.",
		Eval: func(x Operands) int64 { return int64(x.unsigned(x.A) / x.unsigned(x.B)) }, Refusal: zeroDivisor},
	UnsignedRemainder: {Name: "urem", Params: two, Result: Int, Doc: "The remainder of unsigned numbers.",
		Eval: func(x Operands) int64 { return int64(x.unsigned(x.A) % x.unsigned(x.B)) }, Refusal: zeroDivisor},
	UnsignedLess: {Name: "ult", Params: two, Result: Bool, Doc: "a < b as unsigned numbers.",
		Eval: func(x Operands) int64 { return bit(uint64(x.A) < uint64(x.B)) }},
	UnsignedLessOrEqual: {Name: "ule", Params: two, Result: Bool, Doc: "a <= b as unsigned numbers.",
		Eval: func(x Operands) int64 { return bit(uint64(x.A) <= uint64(x.B)) }},
	SignExtend: {Name: "sext", Params: sized, Result: Int, Doc: "The low bits as a signed number.",
		Eval: func(x Operands) int64 { return Signed(x.A, x.B) }},
	ZeroExtend: {Name: "zext", Params: sized, Result: Int, Doc: "The low bits as an unsigned number.",
		Eval: func(x Operands) int64 { return x.A & mask(x.B) }},
	FitsSigned: {Name: "fitsSigned", Params: sized, Result: Bool, Doc: "Whether a signed field of that width holds k.", GuardsOnly: true,
		Eval: func(x Operands) int64 { return bit(x.B > 0 && Signed(x.A, x.B) == x.A) }},
	FitsUnsigned: {Name: "fitsUnsigned", Params: sized, Result: Bool, Doc: "Whether an unsigned field of that width holds k.", GuardsOnly: true,
		Eval: func(x Operands) int64 { return bit(x.unsigned(x.A&^mask(x.B)) == 0) }},
	Field: {Name: "field", Params: field[:3], Result: Int, Doc: "The unsigned field that starts at bit low.", GuardsOnly: true,
		Eval: func(x Operands) int64 { return x.A >> x.unsigned(x.B) & mask(x.C) }},
	WithField: {Name: "withField", Params: field, Result: Int, Doc: "k with that field replaced.", GuardsOnly: true,
		Eval: func(x Operands) int64 { return x.A&^(mask(x.C)<<x.unsigned(x.B)) | x.D&mask(x.C)<<x.unsigned(x.B) }},

	Min:                  {Name: "min", Params: two, Result: Int, Eval: func(x Operands) int64 { return min(x.A, x.B) }},
	Max:                  {Name: "max", Params: two, Result: Int, Eval: func(x Operands) int64 { return max(x.A, x.B) }},
	UnsignedMultiplyHigh: {Name: "umulh", Params: two, Result: Int, Eval: multiplyHigh},
	LeadingZeros:         {Name: "clz", Params: one, Result: Int, Eval: func(x Operands) int64 { return x.Width - int64(bits.Len64(x.unsigned(x.A))) }},
	BitReverse:           {Name: "bitreverse", Params: one, Result: Int, Eval: func(x Operands) int64 { return int64(bits.Reverse64(x.atTop(x.A))) }},
	ByteSwap:             {Name: "byteswap", Params: one, Result: Int, Eval: func(x Operands) int64 { return int64(bits.ReverseBytes64(x.atTop(x.A))) }},
	// The unsigned number a, but at least b and at most the width.
	ClampWidth: {Params: two, Result: Int, Eval: func(x Operands) int64 { return max(int64(min(x.unsigned(x.A), uint64(x.Width))), x.B) }},

	IntToFloat:  {Params: one, Result: Float, Eval: func(x Operands) int64 { return fromFloat(float64(x.A)) }},
	FloatToInt:  {Name: "int", Params: floats[:1], Result: Int, Eval: saturate},
	FloatNegate: floatFunction("-", func(a float64) float64 { return -a }),

	FloatAdd:      floatOperator("+", func(a, b float64) float64 { return a + b }),
	FloatSubtract: floatOperator("-", func(a, b float64) float64 { return a - b }),
	FloatMultiply: floatOperator("*", func(a, b float64) float64 { return a * b }),
	FloatDivide:   floatOperator("/", func(a, b float64) float64 { return a / b }),
	FloatMin:      floatOperator("min", math.Min),
	FloatMax:      floatOperator("max", math.Max),

	FloatEqual:          floatComparison("==", func(a, b float64) bool { return a == b }),
	FloatNotEqual:       floatComparison("!=", func(a, b float64) bool { return a != b }),
	FloatLess:           floatComparison("<", func(a, b float64) bool { return a < b }),
	FloatLessOrEqual:    floatComparison("<=", func(a, b float64) bool { return a <= b }),
	FloatGreater:        floatComparison(">", func(a, b float64) bool { return a > b }),
	FloatGreaterOrEqual: floatComparison(">=", func(a, b float64) bool { return a >= b }),

	FloatAbs:  floatFunction("abs", math.Abs),
	Floor:     floatFunction("floor", math.Floor),
	Ceil:      floatFunction("ceil", math.Ceil),
	Trunc:     floatFunction("trunc", math.Trunc),
	RoundEven: floatFunction("roundEven", math.RoundToEven),
	Sqrt:      floatFunction("sqrt", math.Sqrt),
	Exp2:      floatFunction("exp2", math.Exp2),
	FusedMultiplyAdd: {Name: "fma", Params: floats, Result: Float,
		Eval: func(x Operands) int64 { return fromFloat(math.FMA(toFloat(x.A), toFloat(x.B), toFloat(x.C))) }},
}
