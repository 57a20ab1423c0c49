// Package programs builds real programs with rules inside clang, runs them natively or under qemu,
// and compares what they print with a build without rules.
//
// The rules in testdata keep every value by construction, and are applied after many passes.
// By default a few programs are tried. For a long run:
//
//	go test ./tests/programs -timeout 0 -csmith 300 -sources DIR
package programs
