package main

import (
	"runtime"
	"runtime/debug"
)

const (
	ballastBytes = 32 << 20
	startBytes   = 24 << 20 // what a run on a large file allocates before it reuses memory
)

// prepareHeap cuts the two costs that dominate a run of a tenth of a second: page
// faults and collections. The ballast that it returns is never touched, so it
// takes no memory, but while it lives it puts off the next collection.
func prepareHeap() (ballast []byte) {
	percent := debug.SetGCPercent(-1)
	block := make([]byte, startBytes)
	ballast = make([]byte, ballastBytes)
	preferHugePages(block)
	runtime.GC() // frees the block, for the heap to start in
	debug.SetGCPercent(percent)
	return ballast
}
