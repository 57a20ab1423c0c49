// Package i1 compares the phase si-i1-copies with llc's pass on random
// control-flow graphs. It has only tests, which skip without llc-22:
//
//	go test ./tests/i1                   a seeded slice
//	go test ./tests/i1 -graphs 2500 -v   that many graphs in each wave size
package i1
