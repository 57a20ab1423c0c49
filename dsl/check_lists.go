package dsl

import (
	"github.com/expr-lang/expr/ast"

	"github.com/rewrite/rewrite/internal/term"
)

// maxListDepth bounds lists of lists, whose size could double at each level.
const maxListDepth = 4

type callChecker func(c *exprChecker, n ast.Node, name string, args []ast.Node) *term.Term

// listFunction returns the checker of one of expr's functions that take lists of any type, or nil.
func listFunction(name string) callChecker {
	switch name {
	case "all", "any", "none", "one", "count", "find", "findIndex", "findLast", "filter", "map", "sum", "sortBy":
		return (*exprChecker).overElements
	case "len", "first", "last", "uniq", "reverse", "flatten":
		return (*exprChecker).whole
	case "concat":
		return (*exprChecker).concat
	case "min", "max":
		return (*exprChecker).extreme
	}
	return nil
}

func (c *exprChecker) list(n ast.Node) *term.Term {
	t := c.Check(n)
	if !typeOf(t).IsList() && !isInvalid(t) {
		return c.fail(n, "this must be a list, but it is %v", typeOf(t))
	}
	return t
}

// index checks a position in a list. One that is left out is nil.
func (c *exprChecker) index(n ast.Node) *term.Term {
	if n == nil {
		return literal(Value{})
	}
	return c.as(n, Int, "an index")
}

func (c *exprChecker) array(n *ast.ArrayNode) *term.Term {
	elems, elem := make([]*term.Term, len(n.Nodes)), Nil
	for k, child := range n.Nodes {
		elems[k] = c.Check(child)
		t, ok := join(elem, typeOf(elems[k]))
		if !ok {
			return c.fail(child, "this element is %v, but those before it are %v", typeOf(elems[k]), elem)
		}
		elem = t
	}
	if elem >= maxListDepth*List {
		return c.fail(n, "lists nest at most %d deep", maxListDepth)
	}
	for k := range elems {
		elems[k] = convert(elems[k], elem)
	}
	return node(term.MakeList, ListOf(elem), elems...)
}

// overElements checks a function of a list and of the predicate that follows it, which is "#" if there is none.
func (c *exprChecker) overElements(n ast.Node, name string, args []ast.Node) *term.Term {
	list := c.list(args[0])
	elem := typeOf(list).Elem()
	body := &term.Term{Op: term.Element, Type: term.Type(elem), Slot: c.temp(elem)}
	slot, last := body.Slot, args[min(1, len(args)-1)]
	if outer, inner := c.element, last; len(args) > 1 {
		if predicate, ok := inner.(*ast.PredicateNode); ok {
			inner = predicate.Node
		}
		c.element = body
		body = c.Check(inner)
		c.element = outer
	}
	each, result := Bool, Bool
	switch name {
	case "count", "findIndex":
		result = Int
	case "find", "findLast":
		result = elem
	case "filter":
		result = typeOf(list)
	case "sum":
		each, result = Int, Int
	case "sortBy":
		each, result = Int, typeOf(list)
	case "map":
		each, result = typeOf(body), ListOf(typeOf(body))
	}
	body = c.coerce(body, each, c.pos(last), "the value for each element")
	if len(args) > 2 && (name == "sortBy" || name == "sum" || name == "map") {
		return c.fail(n, "sortBy sorts upwards; negate the key for the other order")
	}
	return &term.Term{Op: term.OverElements, Type: term.Type(result), Args: []*term.Term{list, body}, Text: name, Slot: slot}
}

func ofLists(name string, result Type, lists ...*term.Term) *term.Term {
	return &term.Term{Op: term.OfLists, Type: term.Type(result), Args: lists, Text: name}
}

// whole checks the functions of one list.
func (c *exprChecker) whole(n ast.Node, name string, args []ast.Node) *term.Term {
	if len(args) != 1 {
		return c.fail(n, "%s takes one list", name)
	}
	list := c.Check(args[0])
	result := typeOf(list)
	switch {
	case name == "len" && result == String:
		return c.library(n, name, []*term.Term{list}, false)
	case !result.IsList() && !result.invalid():
		return c.fail(args[0], "%s takes a list, but this is %v", name, result)
	case name == "len":
		result = Int
	case name == "first" || name == "last":
		result = result.Elem()
	case name == "flatten":
		result = ListOf(result % List)
	}
	return ofLists(name, result, list)
}

func (c *exprChecker) concat(_ ast.Node, name string, args []ast.Node) *term.Term {
	lists, t := make([]*term.Term, len(args)), List
	for k, arg := range args {
		lists[k] = c.Check(arg)
		joined, ok := join(t, ListOf(typeOf(lists[k]).Elem()))
		if !ok {
			return c.fail(arg, "this is %v, but those before it are %v", typeOf(lists[k]), t)
		}
		t = joined
	}
	for k := range lists {
		lists[k] = convert(lists[k], t)
	}
	return ofLists(name, t, lists...)
}

// extreme checks min and max, of integers and lists of them.
func (c *exprChecker) extreme(_ ast.Node, name string, args []ast.Node) *term.Term {
	lists := make([]*term.Term, len(args))
	for k, arg := range args {
		lists[k] = c.as(arg, ListOf(Int), "an argument of "+name)
	}
	return ofLists(name, Int, lists...)
}
