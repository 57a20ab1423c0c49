package dsl

import (
	"strings"

	"github.com/rewrite/rewrite/internal/term"
)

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

	op term.Op // if the function is a row of the table
}

// IntegerFunctions returns the built-ins on integers.
func IntegerFunctions() (all []*Function) {
	for _, op := range term.Functions() {
		m := op.Meaning()
		f := &Function{Name: m.Name, Doc: m.Doc, Result: Type(m.Result), Depends: OnSubtarget, op: op}
		for _, p := range m.Params {
			f.Params = append(f.Params, Param{Name: p.Name, Type: Type(p.Type)})
		}
		f.Body = func(_ *Frame, args []Value) Value {
			var x [4]Value
			copy(x[:], args)
			return calculate(m, x[0].Int, x[1].Int, x[2].Int, x[3].Int)
		}
		all = append(all, f)
	}
	return all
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
