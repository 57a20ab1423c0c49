// Package assembly tests the search for hazards in assembly, inline assembly and code objects.
//
// The scripts in testdata run the command as kernel authors do. The other tests compare it with llc,
// on testdata/kernels.ll or on the files that -ir names.
package assembly
