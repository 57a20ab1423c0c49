// Package clauses holds the phase si-insert-hard-clauses to llc's pass, on random runs of memory instructions.
// For a long run:
//
//	go test ./tests/clauses -functions 5000
package clauses
