// Package generic checks the generic-combine phase against real code generators: programs compiled
// through it must compute what they compute without it, and its output must pass llc's verifier.
//
// The tests run a seeded slice. For more:
//
//	go test ./tests/generic -v -functions 2000 -seed 7 -ir LIBRARY.ll
package generic
