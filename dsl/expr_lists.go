package dsl

import (
	"cmp"
	"slices"

	"github.com/expr-lang/expr/ast"
)

type callChecker func(c *exprChecker, n ast.Node, name string, args []ast.Node) typed

// listFunction returns the checker of one of expr's functions that take lists of any type, or nil.
func listFunction(name string) callChecker {
	switch name {
	case "all", "any", "none", "one", "count", "find", "findIndex", "findLast", "filter":
		return (*exprChecker).selection
	case "map", "sum", "sortBy":
		return (*exprChecker).projection
	case "len", "first", "last", "uniq", "reverse", "flatten":
		return (*exprChecker).whole
	case "concat":
		return (*exprChecker).concat
	case "min", "max":
		return (*exprChecker).extreme
	}
	return nil
}

func (c *exprChecker) list(n ast.Node) typed {
	v := c.check(n)
	if !v.t.IsList() && !v.t.invalid() {
		return c.fail(n, "this must be a list, but it is %v", v.t)
	}
	return v
}

// overElements checks a list and the predicate that follows it, if any. The
// function that it returns applies the predicate to an element.
func (c *exprChecker) overElements(args []ast.Node, want Type) (list typed, t Type, of func(*Frame, Value) Value) {
	list = c.list(args[0])
	slot := c.temp(list.t.Elem())
	body := readSlot(slot, list.t.Elem())
	if len(args) > 1 {
		c.element = append(c.element, slot)
		inner := args[1]
		if predicate, ok := inner.(*ast.PredicateNode); ok {
			inner = predicate.Node
		}
		body = c.check(inner)
		c.element = c.element[:len(c.element)-1]
	}
	if want != Invalid {
		body = c.coerce(body, want, c.pos(args[len(args)-1]), "the value for each element")
	}
	return list, body.t, func(f *Frame, elem Value) Value {
		f.Spend(1)
		f.Slots[slot] = elem
		return body.eval(f)
	}
}

func (c *exprChecker) pointer(n *ast.PointerNode) typed {
	if len(c.element) == 0 || n.Name != "" {
		return c.fail(n, "rules have only the plain #; write a name without it")
	}
	slot := c.element[len(c.element)-1]
	c.noteRead(slot)
	return readSlot(slot, c.names[slot].Type)
}

// selection checks the functions that test each element.
func (c *exprChecker) selection(_ ast.Node, name string, args []ast.Node) typed {
	list, _, test := c.overElements(args, Bool)
	first := func(f *Frame, want bool) (elem Value, at int64) {
		for at, elem := range f.ElemsOf(list.eval(f)) {
			if test(f, elem).True() == want {
				return elem, int64(at)
			}
		}
		return Value{}, -1
	}
	kept := func(f *Frame) []Value {
		elems := f.ElemsOf(list.eval(f))
		passed := f.NewElems(len(elems))[:0]
		for _, elem := range elems {
			if test(f, elem).True() {
				passed = append(passed, elem)
			}
		}
		return passed
	}
	switch name {
	case "all", "any", "none":
		seek, ifFound := name != "all", name == "any"
		return node(Bool, func(f *Frame) Value {
			_, at := first(f, seek)
			return BoolValue(at >= 0 == ifFound)
		})
	case "find":
		return node(list.t.Elem(), func(f *Frame) Value {
			elem, _ := first(f, true)
			return elem
		})
	case "findIndex":
		return node(Int, func(f *Frame) Value {
			if _, at := first(f, true); at >= 0 {
				return IntValue(at)
			}
			return Value{}
		})
	case "findLast":
		return node(list.t.Elem(), func(f *Frame) Value { return elementAt(ListValue(kept(f)), -1) })
	case "one":
		return node(Bool, func(f *Frame) Value { return BoolValue(len(kept(f)) == 1) })
	case "count":
		return node(Int, func(f *Frame) Value { return IntValue(int64(len(kept(f)))) })
	}
	return node(list.t, func(f *Frame) Value { return ListValue(kept(f)) })
}

// projection checks the functions that compute a value from each element.
func (c *exprChecker) projection(n ast.Node, name string, args []ast.Node) typed {
	want := Int
	if name == "map" {
		want = Invalid
	}
	list, t, of := c.overElements(args[:min(2, len(args))], want)
	switch {
	case len(args) > 2:
		return c.fail(n, "sortBy sorts upwards; negate the key for the other order")
	case name == "sortBy":
		return node(list.t, func(f *Frame) Value {
			elems := f.ElemsOf(list.eval(f))
			elems = append(f.NewElems(len(elems))[:0], elems...)
			slices.SortStableFunc(elems, func(a, b Value) int { return cmp.Compare(of(f, a).Int, of(f, b).Int) })
			return ListValue(elems)
		})
	case name == "sum":
		return node(Int, func(f *Frame) Value {
			var sum int64
			for _, elem := range f.ElemsOf(list.eval(f)) {
				sum += of(f, elem).Int
			}
			return IntValue(sum)
		})
	}
	return node(ListOf(t), func(f *Frame) Value {
		elems := f.ElemsOf(list.eval(f))
		mapped := f.NewElems(len(elems))
		for k, elem := range elems {
			mapped[k] = of(f, elem)
		}
		return ListValue(mapped)
	})
}

// whole checks the functions of one list.
func (c *exprChecker) whole(n ast.Node, name string, args []ast.Node) typed {
	if len(args) != 1 {
		return c.fail(n, "%s takes one list", name)
	}
	list := c.check(args[0])
	if name == "len" && list.t == String {
		return c.inExprVM(n, "len(a0)", []typed{list})
	} else if !list.t.IsList() && !list.t.invalid() {
		return c.fail(args[0], "%s takes a list, but this is %v", name, list.t)
	}
	of := func(t Type, op func(Value) Value) typed {
		return node(t, func(f *Frame) Value { return op(list.eval(f)) })
	}
	switch name {
	case "len":
		return of(Int, func(v Value) Value { return IntValue(length(v)) })
	case "first":
		return of(list.t.Elem(), func(v Value) Value { return elementAt(v, 0) })
	case "last":
		return of(list.t.Elem(), func(v Value) Value { return elementAt(v, -1) })
	case "flatten":
		return of(ListOf(list.t%List), func(v Value) Value { return ListValue(flatten(nil, v)) })
	case "uniq":
		return of(list.t, uniq)
	}
	return of(list.t, func(v Value) Value {
		elems := slices.Clone(v.Elems())
		slices.Reverse(elems)
		return ListValue(elems)
	})
}

func flatten(into []Value, v Value) []Value {
	for elem := range v.All() {
		if elem.Kind == List {
			into = flatten(into, elem)
		} else if !elem.IsNil() {
			into = append(into, elem)
		}
	}
	return into
}

func uniq(list Value) Value {
	var elems []Value
	seen := map[Value][]Value{}
	for elem := range list.All() {
		key := Value{Kind: elem.Kind}
		switch elem.Kind {
		case Int, Reg:
			key.Int = elem.Int
		case Inst, Block, Opcode:
			key.ref = elem.ref
		}
		if !slices.ContainsFunc(seen[key], elem.Equal) {
			seen[key], elems = append(seen[key], elem), append(elems, elem)
		}
	}
	return ListValue(elems)
}

func (c *exprChecker) concat(_ ast.Node, _ string, args []ast.Node) typed {
	lists, t := make([]typed, len(args)), List
	for k, arg := range args {
		lists[k] = c.check(arg)
		joined, ok := join(t, ListOf(lists[k].t.Elem()))
		if !ok {
			return c.fail(arg, "this is %v, but those before it are %v", lists[k].t, t)
		}
		t = joined
	}
	for k := range lists {
		lists[k] = convert(lists[k], t)
	}
	return node(t, func(f *Frame) Value {
		start := f.StartList()
		for k := range lists {
			elems := f.ElemsOf(lists[k].eval(f))
			f.Spend(len(elems))
			for _, elem := range elems {
				f.AddElem(elem)
			}
		}
		return f.EndList(start)
	})
}

// extreme checks min and max, of integers and lists of them. They pass over nil.
func (c *exprChecker) extreme(_ ast.Node, name string, args []ast.Node) typed {
	lists := make([]typed, len(args))
	for k, arg := range args {
		lists[k] = c.as(arg, ListOf(Int), "an argument of "+name)
	}
	greatest := name == "max"
	return node(Int, func(f *Frame) (best Value) {
		for k := range lists {
			for _, v := range f.ElemsOf(lists[k].eval(f)) {
				if !v.IsNil() && (best.IsNil() || v.Int > best.Int == greatest) {
					best = IntValue(v.Int)
				}
			}
		}
		return best
	})
}
