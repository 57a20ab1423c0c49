// Package gpu tests the semantics of AMDGPU's opcodes against LLVM, and uses them on what clang makes.
// It has only tests, which skip without the LLVM 22 tools:
//
//	go test ./tests/gpu           each operation on one GPU
//	go test ./tests/gpu -all -v   each operation on every GPU, and the opcodes that this reaches
package gpu
