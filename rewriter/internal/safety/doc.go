// Package safety holds a transaction to the conditions that docs/safety.md describes.
//
// A Change is what one step is about to do. Its Place checks what must be known beforehand, makes
// the change and leaves obligations. A Judge checks those when a case or the rule ends. Both also
// make the repairs that need no decision, such as to kill flags, implicit operands and debug
// information. A failure leaves the undoing to the caller. No condition names a target's opcode.
package safety
