// Package mir reads, edits and prints LLVM 22 machine IR of any target.
//
// It is lossless: what no edit touched is printed byte for byte. It knows no
// target, so opcodes, registers and classes are interned names. Edits go
// through a Function, which journals them until Commit or Rollback.
package mir
