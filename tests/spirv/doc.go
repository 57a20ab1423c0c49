// Package spirv compares the spirv-postlegalizer phase with llc's pass on random shaders and kernels.
// llc keeps types in memory, so the reference is a run from IR that stops after the pass.
//
// The tests run a seeded slice. For more:
//
//	go test ./tests/spirv -v -programs 500 -seed 7
package spirv
