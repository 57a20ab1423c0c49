// Package mir reads, edits and prints LLVM 22 machine IR of any target.
//
// It is lossless: what no edit touched is printed byte for byte. It knows no
// target, so opcodes, registers and classes are interned names. Edits go
// through a Function, which journals them until Commit or Rollback.
//
// A Reader cuts a file into Documents. Each step after that is optional and
// dearer than the last: Document.Function finds the header's keys,
// Function.Opcodes scans the body, and Function.Parse builds blocks and
// instructions. Function.AppendText prints at any point. Different documents
// may be used by different goroutines.
//
// A document may have 1 GiB, or 4 MiB if it is a YAML flow mapping or its body
// is not a literal block scalar. Lines and brackets have no limit of their own.
package mir
