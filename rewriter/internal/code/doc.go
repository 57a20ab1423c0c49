// Package code answers questions about the function that is being rewritten: which definition
// reaches an operand, who uses a register, what an opcode is.
//
// It never edits, its answers are true of the function as it is now, with uncommitted
// edits, and it tells the worklist what each answer depends on.
package code
