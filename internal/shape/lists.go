package shape

import (
	"slices"

	"github.com/rewrite/rewrite/dsl"
	"github.com/rewrite/rewrite/internal/term"
)

// elements takes nil for an empty list, and any other single value for a list of itself.
func (r *reading) elements(v value) []value {
	if v.Kind == dsl.List || v.IsNil() && v.unknown == "" {
		return v.list
	}
	return []value{v}
}

func (r *reading) inRange(v, from, to value) value {
	if v.unknown+from.unknown+to.unknown != "" {
		return value{unknown: v.unknown + from.unknown + to.unknown}
	} else if v.Kind != dsl.Int || from.IsNil() || to.IsNil() {
		return r.boolValue(r.False)
	}
	return r.boolValue(r.Not(r.Or(r.Less(r.integer(v), r.integer(from)), r.Less(r.integer(to), r.integer(v)))))
}

func (r *reading) onLists(t *term.Term, args []value) value {
	if t.Op == term.MakeList {
		return listValue(args)
	}
	list := r.elements(args[0])
	switch {
	case t.Op == term.InList:
		found := r.False
		for _, element := range r.elements(args[1]) {
			found = r.Or(found, r.equal(args[0], element))
		}
		return r.boolValue(found)
	case t.Op == term.Index:
		return r.elementAt(list, args[1])
	case t.Text == "len":
		return plain(dsl.IntValue(int64(len(list))))
	case t.Text == "first":
		return r.elementAt(list, plain(dsl.IntValue(0)))
	case t.Text == "last":
		return r.elementAt(list, plain(dsl.IntValue(-1)))
	case t.Text == "concat" || t.Text == "min" || t.Text == "max":
		list = nil
		for _, arg := range args {
			list = append(list, r.elements(arg)...)
		}
		if t.Text == "concat" {
			return listValue(list)
		}
		return r.fold(term.Find(t.Text, 2, false), value{}, list)
	}
	concrete := make([]dsl.Value, len(args))
	for k, arg := range args {
		var ok bool
		if concrete[k], ok = arg.concrete(); !ok || slices.ContainsFunc(list, func(v value) bool { return v.Kind == dsl.Reg }) {
			return r.guess("a function of lists")
		}
	}
	return plain(r.context.Apply(t, concrete...))
}

// fold applies a row of the table along a list, and passes over nil.
func (r *reading) fold(op term.Op, result value, list []value) value {
	for _, v := range list {
		if v.unknown != "" {
			return v
		} else if result.IsNil() {
			result = v
		} else if !v.IsNil() {
			result = r.calculate(op, []value{result, v})
		}
	}
	return result
}

// elementAt is nil outside the list. A negative index counts from the end.
func (r *reading) elementAt(list []value, index value) value {
	for k := -len(list); k < len(list) && !index.IsNil(); k++ {
		if r.branch(r.equal(index, plain(dsl.IntValue(int64(k))))) {
			return list[(k+len(list))%len(list)]
		}
	}
	return value{}
}

// maxElements bounds the lists that are read element by element, which is done again on every path.
const maxElements = 16

func (r *reading) overElements(slots []value, t *term.Term) value {
	whole := r.eval(slots, t.Args[0])
	if whole.unknown != "" {
		return whole
	}
	list := r.elements(whole)
	if len(list) > maxElements {
		return r.guess(t.Text)
	}
	results := make([]value, len(list))
	for k, element := range list {
		slots[t.Slot] = element
		results[k] = r.eval(slots, t.Args[1])
	}
	switch t.Text {
	case "map":
		return listValue(results)
	case "sum":
		return r.fold(term.Add, plain(dsl.IntValue(0)), results)
	case "sortBy":
		return r.guess(t.Text)
	}
	all, some, count := r.True, r.False, r.Int(0, 64)
	var kept, places []value
	for k, result := range results {
		holds := r.truth(result)
		all, some, count = r.And(all, holds), r.Or(some, holds), r.Add(count, r.Resize(holds, 64))
		if (t.Text == "filter" || len(t.Text) >= 4 && t.Text[:4] == "find") && r.branch(holds) {
			kept, places = append(kept, list[k]), append(places, plain(dsl.IntValue(int64(k))))
		}
	}
	first := plain(dsl.IntValue(0))
	answers := map[string]value{
		"all": r.boolValue(all), "any": r.boolValue(some), "none": r.boolValue(r.Not(some)), "count": r.intValue(count),
		"one": r.boolValue(r.Equal(count, r.Int(1, 64))), "filter": listValue(kept), "find": r.elementAt(kept, first),
		"findIndex": r.elementAt(places, first), "findLast": r.elementAt(kept, plain(dsl.IntValue(-1))),
	}
	if answer, ok := answers[t.Text]; ok {
		return answer
	}
	return r.guess(t.Text)
}
