package term

// Op is what a term does.
type Op uint8

// The operations. Below, a, b and c are a term's arguments.
const (
	Invalid Op = iota // an expression whose error has been reported

	// In every language. A condition holds if it is not zero.

	Literal
	Name // the value in Slot
	If   // b if a holds and otherwise c; only one of them is evaluated
	And  // b is evaluated only if a holds
	Or   // b is evaluated only if a does not hold

	// In the table, which says what they mean.

	Not
	Negate
	Add
	Subtract
	Multiply
	Remainder
	Equal
	NotEqual
	Less
	LessOrEqual
	Greater
	GreaterOrEqual
	PopCount
	Log2
	TrailingZeros
	Abs
	BitNot
	BitAnd
	BitOr
	BitXor
	ShiftLeft
	ShiftRight
	UnsignedShiftRight
	Power
	Divide
	UnsignedDivide
	UnsignedRemainder
	UnsignedLess
	UnsignedLessOrEqual
	SignExtend
	ZeroExtend
	FitsSigned
	FitsUnsigned
	Field
	WithField
	Min
	Max
	UnsignedMultiplyHigh
	LeadingZeros
	BitReverse
	ByteSwap
	ClampWidth
	IntToFloat
	FloatToInt
	FloatNegate
	FloatAdd
	FloatSubtract
	FloatMultiply
	FloatDivide
	FloatEqual
	FloatNotEqual
	FloatLess
	FloatLessOrEqual
	FloatGreater
	FloatGreaterOrEqual
	FloatMin
	FloatMax
	FloatAbs
	Floor
	Ceil
	Trunc
	RoundEven
	Sqrt
	Exp2
	FusedMultiplyAdd

	// In guards, where any value may be nil.

	Widen        // a, as a type that holds all of a's
	Convert      // a as another type, or nil if it is none; for a list, each element that is one
	Same         // "a == b", for values of any type
	Different    // "a != b"
	Default      // "a ?? b"
	Constant     // the constant or option Ref
	OpcodeOf     // the opcode of the instruction a
	NamedOperand // the operand of the instruction a that is called Text
	HasProperty  // whether the opcode a has the property Text
	Related      // the opcode to which the relation Text leads from a
	InSet        // whether the opcode a is in the set Ref
	InClass      // whether the register or class a lies within the class b
	Entry        // what the table Ref holds for a
	MakeList     // "[a, b, ...]"
	Range        // "a..b"
	Index        // "a[b]"
	Slice        // "a[b:c]"
	InList       // whether a is an element of b
	OfLists      // the function Text of lists, such as len or concat
	OverElements // the function Text, such as all or map, of the list a and of b for each element
	Element      // "#": the element of the innermost OverElements
	CallBuiltin  // the built-in Ref
	CallDeclared // the function Ref of a rule file
	CallLibrary  // one of expr's functions or operators on strings and floats
	Remembered   // a, which is the same for all that the search Ref offers

	// In formulas, where bits may be undefined or poison.

	Absent    // an operand that the instruction lacks, which reads as 0
	Undefined // any value
	Poison
	Freeze // a, with its poison bits undefined instead
	Loosen // a, with the bits that are set in b undefined
	Lane   // the number of the lane
	InLane // a in the lane b
	Decode // the float that the low Int bits of a stand for
	Encode // the float a, rounded to a format of Int bits
	Exact  // whether the operation at the top of the float a rounds nothing off
	// Unknown is the value where a formula gives no meaning, for some values of an operand that was left open.
	Unknown
	Digest // the function numbered Int, of which nothing else is known, of the arguments of the MakeList a
)
