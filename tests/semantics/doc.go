// Package semantics holds the shipped semantics of RISC-V, AArch64 and X86 to the
// hardware or to qemu, and counts how much of real code they describe.
package semantics
