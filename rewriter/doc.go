// Package rewriter applies rule files to LLVM machine IR.
//
// Load reads rules, and Rules.Rewrite applies them to a MIR file. A Loader adds
// rules from memory and functions of your own for guards to call. Rules are safe
// for concurrent use, and the output is the same for any number of threads.
//
// This package and those below it are the stable API.
package rewriter
