package smt

import (
	"fmt"
	"math"
	"slices"
)

// Walk visits each expression below the roots once, after its arguments.
func Walk(visit func(*Expr), roots ...*Expr) {
	seen := map[*Expr]bool{}
	var walk func(e *Expr)
	walk = func(e *Expr) {
		if !seen[e] {
			seen[e] = true
			for _, arg := range e.Args {
				walk(arg)
			}
			visit(e)
		}
	}
	for _, root := range roots {
		walk(root)
	}
}

// Variables lists those of some expressions.
func Variables(roots ...*Expr) (variables []*Expr) {
	Walk(func(e *Expr) {
		if e.op == opVar {
			variables = append(variables, e)
		}
	}, roots...)
	return variables
}

// Leaves lists what some expressions read: variables, and parts of variables.
func Leaves(roots ...*Expr) (leaves []*Expr) {
	seen := map[*Expr]bool{}
	var walk func(e *Expr)
	walk = func(e *Expr) {
		if seen[e] {
			return
		} else if seen[e] = true; e.op == opVar || e.op == opExtract && e.Args[0].op == opVar {
			leaves = append(leaves, e)
			return
		}
		for _, arg := range e.Args {
			walk(arg)
		}
	}
	for _, root := range roots {
		walk(root)
	}
	return leaves
}

// Conjuncts takes conditions apart into those that must all hold. An equation of one width comes apart into its bits.
func (b *Builder) Conjuncts(width int, conditions ...*Expr) (all []*Expr) {
	for _, e := range conditions {
		switch {
		case e.op == opAnd:
			all = append(all, b.Conjuncts(width, e.Args...)...)
		case e.op == opNot && e.Args[0].op == opOr:
			all = append(all, b.Conjuncts(width, b.Not(e.Args[0].Args[0]), b.Not(e.Args[0].Args[1]))...)
		case e.op == opEqual && e.Args[0].Width == width:
			for at := range width {
				all = append(all, b.Equal(b.Bit(e.Args[0], at), b.Bit(e.Args[1], at)))
			}
		case !e.IsOnes():
			all = append(all, e)
		}
	}
	return all
}

// Shared gives a new variable for each large part that two lists of expressions have in common.
// What has no solution with those in their places has none at all.
func (b *Builder) Shared(these, those []*Expr) map[*Expr]*Expr {
	large, images := map[*Expr]bool{}, map[*Expr]*Expr{}
	Walk(func(e *Expr) { large[e] = e.weight == math.MaxUint8 }, these...)
	Walk(func(e *Expr) {
		if large[e] {
			images[e] = b.Var(fmt.Sprint("shared ", e.id), e.Width)
		}
	}, those...)
	return images
}

// Factors lists the variables, of those that pass a test, which alone make up an operand of hard arithmetic.
func Factors(root *Expr, test func(*Expr) bool) (factors []*Expr) {
	Walk(func(e *Expr) {
		if !e.isHard() {
			return
		}
		for _, arg := range e.Args {
			if v := Variables(arg); len(v) == 1 && test(v[0]) && !slices.Contains(factors, v[0]) {
				factors = append(factors, v[0])
			}
		}
	}, root)
	return factors
}

// Switches lists the leaves of one bit on which the operands of hard arithmetic depend.
func Switches(root *Expr) []*Expr {
	var hard []*Expr
	Walk(func(e *Expr) {
		if e.isHard() {
			hard = append(hard, e)
		}
	}, root)
	return slices.DeleteFunc(Leaves(hard...), func(leaf *Expr) bool { return leaf.Width > 1 })
}

// Amounts lists the variables, of those that pass a test, on which the amount of a shift depends, and gives the widest value that they shift.
func Amounts(root *Expr, test func(*Expr) bool) (variables []*Expr, width int) {
	Walk(func(e *Expr) {
		if e.op < opShiftLeft || e.op > opShiftSigned || e.Args[0].op == opConst {
			return
		}
		for _, v := range Variables(e.Args[1]) {
			if test(v) {
				if width = max(width, e.Width); !slices.Contains(variables, v) {
					variables = append(variables, v)
				}
			}
		}
	}, root)
	return variables, width
}
