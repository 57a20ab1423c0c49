package dsl

import (
	"cmp"
	"slices"

	"github.com/rewrite/rewrite/internal/term"
)

// maxRange bounds the length of "a..b".
const maxRange = 1 << 16

func compileListOperator(t *term.Term) evaluator {
	args := operands(t.Args)
	switch t.Op {
	case term.Range:
		return func(f *Frame) Value { return integerRange(args[0].get(f), args[1].get(f)) }
	case term.Slice:
		return func(f *Frame) Value {
			elems := args[0].get(f).Elems()
			size := int64(len(elems))
			end := sliceBound(args[2].get(f), size, size)
			return ListValue(elems[min(sliceBound(args[1].get(f), size, 0), end):end])
		}
	case term.Index:
		return func(f *Frame) Value {
			if list, k := args[0].get(f), args[1].get(f); !k.IsNil() {
				return elementAt(list, k.Int)
			}
			return Value{}
		}
	case term.InList:
		return func(f *Frame) Value {
			wanted := args[0].get(f)
			return BoolValue(f.contains(args[1].get(f), wanted))
		}
	}
	build := func(f *Frame) Value {
		elems := make([]Value, len(args))
		for k := range args {
			elems[k] = args[k].get(f)
		}
		return ListValue(elems)
	}
	if slices.ContainsFunc(t.Args, isComputed) {
		return build
	}
	return constant(build(nil))
}

func compileOverElements(t *term.Term) evaluator {
	list, body, slot := operandOf(t.Args[0]), compile(t.Args[1]), t.Slot
	of := func(f *Frame, elem Value) Value {
		f.Spend(1)
		f.Slots[slot] = elem
		return body(f)
	}
	first := func(f *Frame, want bool) (elem, at Value) {
		for at, elem := range list.get(f).Elems() {
			if of(f, elem).True() == want {
				return elem, IntValue(int64(at))
			}
		}
		return Value{}, Value{}
	}
	kept := func(f *Frame) []Value {
		elems := list.get(f).Elems()
		passed := make([]Value, 0, len(elems))
		for _, elem := range elems {
			if of(f, elem).True() {
				passed = append(passed, elem)
			}
		}
		return passed
	}
	switch t.Text {
	case "all", "any", "none":
		seek, ifNone := t.Text != "all", t.Text != "any"
		return func(f *Frame) Value {
			_, at := first(f, seek)
			return BoolValue(at.IsNil() == ifNone)
		}
	case "find":
		return func(f *Frame) Value {
			elem, _ := first(f, true)
			return elem
		}
	case "findIndex":
		return func(f *Frame) Value {
			_, at := first(f, true)
			return at
		}
	case "findLast":
		return func(f *Frame) Value { return elementAt(ListValue(kept(f)), -1) }
	case "one":
		return func(f *Frame) Value { return BoolValue(len(kept(f)) == 1) }
	case "count":
		return func(f *Frame) Value { return IntValue(int64(len(kept(f)))) }
	case "filter":
		return func(f *Frame) Value { return ListValue(kept(f)) }
	case "sortBy":
		return func(f *Frame) Value {
			elems := slices.Clone(list.get(f).Elems())
			slices.SortStableFunc(elems, func(a, b Value) int { return cmp.Compare(of(f, a).Int, of(f, b).Int) })
			return ListValue(elems)
		}
	case "sum":
		return func(f *Frame) Value {
			var sum int64
			for _, elem := range list.get(f).Elems() {
				sum += of(f, elem).Int
			}
			return IntValue(sum)
		}
	}
	return func(f *Frame) Value { // map
		elems := list.get(f).Elems()
		mapped := make([]Value, len(elems))
		for k, elem := range elems {
			mapped[k] = of(f, elem)
		}
		return ListValue(mapped)
	}
}

// ofOneList has the functions of a whole list.
var ofOneList = map[string]func(Value) Value{
	"len":     func(list Value) Value { return IntValue(length(list)) },
	"first":   func(list Value) Value { return elementAt(list, 0) },
	"last":    func(list Value) Value { return elementAt(list, -1) },
	"flatten": func(list Value) Value { return ListValue(flatten(nil, list)) },
	"uniq":    uniq,
	"reverse": reverse,
}

func compileOfLists(t *term.Term) evaluator {
	lists := operands(t.Args)
	if op := ofOneList[t.Text]; op != nil {
		return func(f *Frame) Value { return op(lists[0].get(f)) }
	} else if t.Text == "concat" {
		return func(f *Frame) Value {
			var elems []Value
			for k := range lists {
				more := lists[k].get(f).Elems()
				f.Spend(len(more))
				elems = append(elems, more...)
			}
			return ListValue(elems)
		}
	}
	extreme := term.Find(t.Text, 2, false).Meaning() // min or max, which pass over nil
	return func(f *Frame) (best Value) {
		for k := range lists {
			for _, v := range lists[k].get(f).Elems() {
				if !v.IsNil() && best.IsNil() {
					best = IntValue(v.Int)
				} else if !v.IsNil() {
					best = calculate(extreme, best.Int, v.Int, 0, 0)
				}
			}
		}
		return best
	}
}

func integerRange(from, to Value) Value {
	if from.IsNil() || to.IsNil() {
		return Value{}
	} else if to.Int < from.Int {
		return ListValue(nil)
	} else if uint64(to.Int-from.Int) >= maxRange {
		Faultf("%d..%d has more than %d elements", from.Int, to.Int, maxRange)
	}
	elems := make([]Value, to.Int-from.Int+1)
	for k := range elems {
		elems[k] = IntValue(from.Int + int64(k))
	}
	return ListValue(elems)
}

// sliceBound brings an index into a list. A negative one counts from the end.
func sliceBound(v Value, size, ifNil int64) int64 {
	if v.IsNil() {
		return ifNil
	} else if v.Int < 0 {
		return max(0, v.Int+size)
	}
	return min(v.Int, size)
}

func reverse(list Value) Value {
	elems := slices.Clone(list.Elems())
	slices.Reverse(elems)
	return ListValue(elems)
}

// elementAt is nil outside the list. A negative k counts from the end.
func elementAt(list Value, k int64) Value {
	if k < 0 {
		k += length(list)
	}
	if elems, ok := list.stored(); ok && k >= 0 && k < int64(len(elems)) {
		return elems[k]
	}
	for elem := range list.All() {
		if k--; k == -1 {
			return elem
		}
	}
	return Value{}
}

func length(list Value) (n int64) {
	if elems, ok := list.stored(); ok {
		return int64(len(elems))
	}
	for range list.All() {
		n++
	}
	return n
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
