package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

const (
	startBytes = 30 << 20 // what a run on a large file allocates before it reuses memory
	largeHeap  = 64 << 20 // only a huge function, most of which stays alive, makes one
	goMinHeap  = 4 << 20  // the least heap that Go collects, for each 100 percent of growth
)

// prepareHeap cuts the two costs that dominate a run of a tenth of a second: page faults and collections.
// Huge pages pay only if MIR is to be streamed.
func prepareHeap(streams bool) {
	if os.Getenv("GOGC") != "" {
		return
	}
	if streams {
		debug.SetGCPercent(-1)
		preferHugePages(make([]byte, startBytes))
		runtime.GC() // frees that block, for the heap to start in
	}
	pace(0)
}

// pace sets how far the heap may grow, and does so again after each collection.
func pace(live uint64) {
	percent := uint64(200)
	if live < largeHeap {
		percent = max(100, 100*startBytes/max(2*live, goMinHeap))
	}
	debug.SetGCPercent(int(percent))
	runtime.AddCleanup(new(*int), func(struct{}) {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		pace(sample[0].Value.Uint64())
	}, struct{}{})
}
