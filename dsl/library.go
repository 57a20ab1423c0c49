package dsl

import (
	"cmp"
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/builtin"
	"github.com/expr-lang/expr/checker"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/vm/runtime"

	"github.com/rewrite/rewrite/internal/term"
)

// plainTypes are the types that expr's functions take and give.
var plainTypes = map[Type]reflect.Type{
	Bool: reflect.TypeFor[bool](), Int: reflect.TypeFor[int](), Float: reflect.TypeFor[float64](), String: reflect.TypeFor[string](),
	ListOf(Int): reflect.TypeFor[[]int](), ListOf(Float): reflect.TypeFor[[]float64](), ListOf(String): reflect.TypeFor[[]string](),
}

// libraryCall is a use of one of expr's functions or operators, which are not typed for Go.
type libraryCall struct {
	node ast.Node
	run  func(args ...any) (any, error)
}

func operator[T, R any](op func(a, b T) R) func(...any) (any, error) {
	return func(args ...any) (any, error) { return op(args[0].(T), args[1].(T)), nil }
}

// libraryFunction returns the operator or function of that name, or nil.
func libraryFunction(name string) func(...any) (any, error) {
	switch name {
	case "+":
		return func(args ...any) (any, error) {
			a, b := args[0].(string), args[1].(string)
			return a + b, checkSize(uint(min(len(a), len(b))))
		}
	case "<":
		return operator(runtime.Less)
	case "<=":
		return operator(runtime.LessOrEqual)
	case ">":
		return operator(runtime.More)
	case ">=":
		return operator(runtime.MoreOrEqual)
	case "^", "**":
		return operator(runtime.Exponent)
	case "contains":
		return operator(strings.Contains)
	case "startsWith":
		return operator(strings.HasPrefix)
	case "endsWith":
		return operator(strings.HasSuffix)
	case "matches":
		return func(args ...any) (any, error) { return regexp.MatchString(args[1].(string), args[0].(string)) }
	}
	switch f := builtin.Builtins[builtin.Index[name]]; {
	case f.Name != name:
		return nil
	case f.Fast != nil:
		return func(args ...any) (any, error) { return f.Fast(args[0]), nil }
	case f.Safe != nil:
		return func(args ...any) (any, error) {
			result, size, err := f.Safe(conf.DefaultMemoryBudget, args...)
			return result, cmp.Or(err, checkSize(size))
		}
	default:
		return f.Func
	}
}

// checkSize refuses a call that makes a string or list grow by too much.
func checkSize(growth uint) error {
	if growth >= conf.DefaultMemoryBudget {
		return errors.New("memory budget exceeded")
	}
	return nil
}

// library has expr check the use of one of its functions or, if infix, operators.
func (c *exprChecker) library(n ast.Node, name string, args []*term.Term, infix bool) *term.Term {
	names, env := make([]string, len(args)), map[string]any{}
	for k, arg := range args {
		if typeOf(arg) == Operand {
			args[k] = convert(arg, Int)
		} else if isInvalid(arg) {
			return invalid
		} else if plainTypes[typeOf(arg)] == nil {
			return c.fail(n, "this takes numbers and strings, but not %v", typeOf(arg))
		}
		names[k] = fmt.Sprint("a", k)
		env[names[k]] = reflect.Zero(plainTypes[typeOf(args[k])]).Interface()
	}
	source := name + "(" + strings.Join(names, ", ") + ")"
	if infix {
		source = "a0 " + name + " a1"
	}
	tree, err := checker.ParseCheck(source, conf.New(env))
	if err != nil {
		return c.fail(n, "%s", exprMessage(err))
	}
	for t, goType := range plainTypes {
		if run := libraryFunction(name); goType == tree.Node.Type() && run != nil {
			return named(term.CallLibrary, t, name, &libraryCall{n, run}, args...)
		}
	}
	return c.fail(n, "this gives a value that is no bool, number or string, nor a list of them")
}

func compileLibrary(t *term.Term) evaluator {
	call, args := t.Ref.(*libraryCall), operands(t.Args)
	return func(f *Frame) Value {
		values := make([]any, len(args))
		for k := range args {
			v := args[k].get(f)
			if v.IsNil() {
				return v
			}
			values[k] = toGo(v, typeOf(t.Args[k])).Interface()
		}
		v := call.with(values)
		f.Spend(len(v.Text()))
		return v
	}
}

// with runs the call. expr's functions report some errors by panicking, and others by returning them.
func (call *libraryCall) with(args []any) Value {
	defer func() {
		if cause := recover(); cause != nil {
			Faultf("%s: %v", call.node, cause)
		}
	}()
	result, err := call.run(args...)
	if err != nil {
		panic(err)
	}
	return fromGo(reflect.ValueOf(result))
}

func exprMessage(err error) string {
	if located, ok := errors.AsType[*file.Error](err); ok {
		return located.Message
	}
	return err.Error()
}

func toGo(v Value, t Type) reflect.Value {
	switch t {
	case Bool:
		return reflect.ValueOf(v.True())
	case Int:
		return reflect.ValueOf(int(v.Int))
	case Float:
		return reflect.ValueOf(v.Float())
	case String:
		return reflect.ValueOf(v.Text())
	}
	list := reflect.Zero(plainTypes[t])
	for elem := range v.All() {
		list = reflect.Append(list, toGo(elem, t.Elem()))
	}
	return list
}

func fromGo(v reflect.Value) Value {
	switch v.Kind() {
	case reflect.Interface:
		return fromGo(v.Elem())
	case reflect.Bool:
		return BoolValue(v.Bool())
	case reflect.Int, reflect.Int64:
		return IntValue(v.Int())
	case reflect.Float64:
		return FloatValue(v.Float())
	case reflect.String:
		return StringValue(v.String())
	case reflect.Slice:
		elems := make([]Value, v.Len())
		for k := range elems {
			elems[k] = fromGo(v.Index(k))
		}
		return ListValue(elems)
	}
	return Value{}
}
