// Package builtin has the functions and members that expressions can use, each
// with its signature, documentation and body. They answer questions about
// integers, instructions, registers and control flow, and know no target's opcode.
package builtin

import (
	"slices"
	"sync"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/rewriter/analysis"
	"github.com/rewrite/rewrite/rewriter/internal/bitflow"
	"github.com/rewrite/rewrite/targets/mir"
)

// Host is what the bodies need of the engine.
type Host interface {
	dsl.Host
	Analyses() *analysis.Function
	Module() *mir.Module
	// Declarations returns the instructions whose position does not matter, in layout order.
	Declarations() dsl.Value
	// Users returns the instructions that use a virtual register.
	Users(r mir.Reg) dsl.Value
	KnownBits(o *mir.Operand) bitflow.Bits
	DemandedBits(o *mir.Operand) uint64
}

// Topic is a group of built-ins, as the documentation lists them.
type Topic struct {
	Title     string
	Functions []*dsl.Function
}

// Topics returns all built-ins.
var Topics = sync.OnceValue(func() []Topic {
	return []Topic{
		{"Integers", dsl.IntegerFunctions()},
		{"The CPU and the function", machine()},
		{"Instructions and opcodes", instructions()},
		{"Registers and operands", registers()},
		{"Known and demanded bits", bits()},
		{"Classes and types", classes()},
		{"Vectors", vectors()},
		{"Memory", memory()},
		{"Blocks and places", blocks()},
		{"Control flow", flow()},
	}
})

// Functions returns the built-ins of all topics.
func Functions() (all []*dsl.Function) {
	for _, topic := range Topics() {
		all = slices.Concat(all, topic.Functions)
	}
	return all
}

type (
	value = dsl.Value
	frame = dsl.Frame
	body  = func(f *frame, a []value) value
)

const (
	pure    = dsl.OnSubtarget
	watched = dsl.OnWatched
	global  = dsl.OnAnything
)

func param(name string, t dsl.Type) dsl.Param { return dsl.Param{Name: name, Type: t} }

// naming is a string parameter that names something of the target, so that a literal is checked at load.
func naming(what string) dsl.Param { return dsl.Param{Name: "name", Type: dsl.String, Names: what} }

func function(name string, params []dsl.Param, result dsl.Type, depends dsl.Dependence, doc string, run body) *dsl.Function {
	return &dsl.Function{Name: name, Doc: doc, Params: params, Result: result, Depends: depends, Body: run}
}

func member(of dsl.Type, name string, result dsl.Type, depends dsl.Dependence, doc string, get func(f *frame, x value) value) *dsl.Function {
	f := function(name, []dsl.Param{param("its receiver", of)}, result, depends, doc, func(f *frame, a []value) value { return get(f, a[0]) })
	f.Member = true
	return f
}

func variadic(f *dsl.Function) *dsl.Function {
	f.Variadic = true
	return f
}

func takingNil(f *dsl.Function) *dsl.Function {
	f.TakesNil = true
	return f
}

func host(f *frame) Host { return f.Host.(Host) }

func analyses(f *frame) *analysis.Function { return host(f).Analyses() }

func integer[T int | int32 | int64](n T) value { return dsl.IntValue(int64(n)) }

// positive is nil for a size or count that is not known.
func positive[T int | int64](n T) value {
	if n <= 0 {
		return value{}
	}
	return integer(n)
}

func text(s string, present bool) value {
	if !present {
		return value{}
	}
	return dsl.StringValue(s)
}

func listOf[T any](kind dsl.Type, items []*T) value {
	elems := make([]value, len(items))
	for k, item := range items {
		elems[k] = dsl.Pointer(kind, item)
	}
	return dsl.ListValue(elems)
}
