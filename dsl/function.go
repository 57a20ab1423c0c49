package dsl

import "strings"

// Dependence says what a Function's result can depend on, besides its arguments.
type Dependence uint8

// The less it depends on, the less often the driver has to ask again.
const (
	OnAnything  Dependence = iota // any part of the machine function
	OnWatched                     // its arguments' own operands, the graph of blocks, and what it passes to Host.Watch
	OnSubtarget                   // only the CPU and options
)

// Function is a built-in: a signature with its documentation and body.
type Function struct {
	Name     string
	Doc      string
	Params   []Param
	Result   Type
	Member   bool // written x.Name, with x as its only parameter
	Variadic bool // the last parameter repeats
	TakesNil bool // otherwise a nil argument that is no list gives nil, without a call
	Depends  Dependence
	Body     func(f *Frame, args []Value) Value
}

// Param is a parameter of a Function or Definition.
type Param struct {
	Name string
	Type Type
	// Names, if set, says what a literal string here must name: "feature", "flag", "operand" or "sub-register".
	Names string
}

// Signature writes f as documentation does: "log2(k: int): int" or "inst.block: block".
func (f *Function) Signature() string {
	if f.Member {
		return f.Params[0].Type.String() + "." + f.Name + ": " + f.Result.String()
	}
	params := formatParams(f.Params)
	if f.Variadic {
		params += "..."
	}
	return f.Name + "(" + params + "): " + f.Result.String()
}

func formatParams(params []Param) string {
	parts := make([]string, len(params))
	for k, p := range params {
		parts[k] = p.Name + ": " + p.Type.String()
	}
	return strings.Join(parts, ", ")
}
