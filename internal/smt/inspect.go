package smt

import "slices"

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

// Leaves lists what an expression reads: variables, and parts of variables.
func Leaves(root *Expr) (leaves []*Expr) {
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
	walk(root)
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
