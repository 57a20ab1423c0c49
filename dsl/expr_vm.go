package dsl

import (
	"errors"
	"fmt"
	"reflect"

	"github.com/expr-lang/expr"
	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
)

// plainTypes are the types that cross into expr's virtual machine.
var plainTypes = map[Type]reflect.Type{
	Bool: reflect.TypeFor[bool](), Int: reflect.TypeFor[int](), Float: reflect.TypeFor[float64](), String: reflect.TypeFor[string](),
	ListOf(Int): reflect.TypeFor[[]int](), ListOf(Float): reflect.TypeFor[[]float64](), ListOf(String): reflect.TypeFor[[]string](),
}

// inExprVM has expr check and run source, in which a0, a1, ... are args.
func (c *exprChecker) inExprVM(n ast.Node, source string, args []typed) typed {
	names, env := make([]string, len(args)), map[string]any{}
	for k, arg := range args {
		if arg.t == Operand {
			args[k] = convert(arg, Int)
		}
		if arg.t.invalid() {
			return invalid
		} else if plainTypes[args[k].t] == nil {
			return c.fail(n, "this takes numbers and strings, but not %v", arg.t)
		}
		names[k] = fmt.Sprint("a", k)
		env[names[k]] = reflect.Zero(plainTypes[args[k].t]).Interface()
	}
	program, err := expr.Compile(source, expr.Env(env))
	if err != nil {
		return c.fail(n, "%s", exprMessage(err))
	}
	for t, goType := range plainTypes {
		if goType != program.Node().Type() {
			continue
		}
		return node(t, func(f *Frame) Value {
			env := make(map[string]any, len(args))
			for k, arg := range args {
				v := arg.eval(f)
				if v.IsNil() {
					return v
				}
				env[names[k]] = toGo(v, arg.t).Interface()
			}
			result, err := expr.Run(program, env)
			if err != nil {
				Faultf("%s: %s", n, exprMessage(err))
			}
			v := fromGo(reflect.ValueOf(result))
			f.Spend(len(v.Text()))
			return v
		})
	}
	return c.fail(n, "this gives a value that is no bool, number or string, nor a list of them")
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
