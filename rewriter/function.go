package rewriter

import (
	"fmt"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/builtin"
	"github.com/rewrite/rewrite/targets"
	"github.com/rewrite/rewrite/targets/mir"
)

// Type is the type of a parameter or result of a Function.
type Type = dsl.Type

// The types that a Function commonly takes and gives.
const (
	Bool   = dsl.Bool
	Int    = dsl.Int
	String = dsl.String
	Reg    = dsl.Reg
	Inst   = dsl.Inst
	Block  = dsl.Block
)

// Value is an argument or result of a Function. Read it by its field Int, or by
// True, Text, Reg, Instr or Block. The zero Value is nil.
type Value = dsl.Value

// BoolValue returns b as a Value.
func BoolValue(b bool) Value { return dsl.BoolValue(b) }

// IntValue returns n as a Value.
func IntValue(n int64) Value { return dsl.IntValue(n) }

// StringValue returns s as a Value.
func StringValue(s string) Value { return dsl.StringValue(s) }

// RegValue returns a whole register as a Value.
func RegValue(r mir.Reg) Value { return dsl.RegValue(r, 0) }

// InstValue returns i as a Value.
func InstValue(i *mir.Instr) Value { return dsl.InstValue(i) }

// BlockValue returns b as a Value.
func BlockValue(b *mir.Block) Value { return dsl.Pointer(dsl.Block, b) }

// Function is an analysis of your own that expressions can call.
type Function struct {
	Name   string
	Doc    string
	Params []Type
	Result Type
	// Body gets no nil argument: the result is then nil without a call. It runs on
	// several goroutines, and must not change the function. An error ends the run.
	Body func(c Call, args []Value) (Value, error)
}

// Call is where a Function is being evaluated.
type Call struct {
	Function  *mir.Function
	Subtarget *targets.Subtarget
	Analyses  *analysis.Function
}

// Register lets the rules call f.
func (l *Loader) Register(f Function) {
	if f.Name == "" || f.Body == nil {
		l.errs = append(l.errs, fmt.Errorf("the registered function %q needs a name and a body", f.Name))
	}
	out := &dsl.Function{Name: f.Name, Doc: f.Doc, Result: f.Result}
	for k, t := range f.Params {
		out.Params = append(out.Params, dsl.Param{Name: fmt.Sprint("argument ", k+1), Type: t})
	}
	out.Body = func(frame *dsl.Frame, args []Value) Value {
		v, err := f.Body(Call{frame.Fn, frame.Subtarget, frame.Host.(builtin.Host).Analyses()}, args)
		if err != nil {
			dsl.Faultf("%s: %v", f.Name, err)
		}
		if !v.IsNil() && v.Kind != f.Result && !f.Result.IsList() && f.Result != dsl.Operand {
			dsl.Faultf("%s gave %v, but its result is declared as %v", f.Name, v.Kind, f.Result)
		}
		return v
	}
	l.functions = append(l.functions, out)
}
