// Package dsl turns rule text into one checked normal form.
//
// Load splits files into declarations, parses them, resolves names against
// their targets and checks every expression against the signatures that it is
// handed. It reports all errors at once. In the resulting Program each name is a
// slot of a Frame, each pattern is a list of lines with the root first, and each
// expression is a tree of terms that can be evaluated. A Program is safe for concurrent use.
//
// An expression goes through four steps: check_expr.go makes its tree, expr.go reads
// its effects, hoist.go moves invariants out, and compile.go makes its closure.
//
// The package serves matcher and rewriter. Programs should use rewriter, whose
// API is the stable one.
package dsl
