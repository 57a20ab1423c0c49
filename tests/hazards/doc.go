// Package hazards compares the wait-state rules with llc-22 on random functions.
//
// Each group of CPUs has a list of instruction templates, from which the tests draw sequences and
// small graphs. A seeded slice runs by default, and more with
//
//	go test ./tests/hazards -v -functions 1000 -seed 7
//
// Without llc-22 the tests check only that a second run changes nothing.
package hazards
