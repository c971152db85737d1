package main

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"

	"github.com/spf13/cobra"

	"github.com/postil/postil/host/cmd/postil/startup"
)

// ballast is up to 32 MiB that count as live heap but are never touched, and so take no
// memory. Without it the collector runs again and again while the heap is small, which
// makes a transfer of the bundled example a quarter slower. It comes in small blocks,
// since Go clears the whole of a block that starts on memory that has been used.
var ballast [8]*[4 << 20]byte

// What fitting allocates has few pointers, so collecting early lowers the peak of memory and
// costs little time. The collector's percentage is the highest up to largeHeap,
// and then falls with the square of the heap.
const (
	largeHeap                  = 512 << 20
	minGCPercent, maxGCPercent = 10, 50
)

// tuned lets the garbage collector be set up only once.
var tuned sync.Once

// setCollector lays that many blocks of ballast, and calls start to turn the collector on again.
// It does nothing if the user has tuned the collector: the ballast would count against GOMEMLIMIT.
func setCollector(blocks int, start func()) {
	if startup.UserTuned() {
		return
	}
	tuned.Do(func() {
		debug.SetGCPercent(-1)
		for i := range blocks {
			ballast[i] = new([4 << 20]byte)
		}
		start()
	})
}

// tuneHeap sets the garbage collector up for fitting and indexing.
func tuneHeap(*cobra.Command, []string) {
	setCollector(len(ballast), func() {
		debug.SetGCPercent(maxGCPercent)
		followHeap(maxGCPercent)
	})
}

// settleHeap gives any other command Go's usual percentage and a small ballast, once the
// collection that package startup put off has come. Any earlier, the ballast would set that off.
func settleHeap() {
	const blocks, usualPercent = 2, 100
	runtime.AddCleanup(new(*byte), func(percent int) {
		setCollector(blocks, func() { debug.SetGCPercent(percent) })
	}, usualPercent)
}

// followHeap suits the collector's percentage, which is now the given one, to the live heap after each collection.
func followHeap(percent int) {
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	share := largeHeap / float64(max(largeHeap, live[0].Value.Uint64()))
	next := max(minGCPercent, int(maxGCPercent*share*share))
	if next != percent {
		debug.SetGCPercent(next)
	}
	runtime.AddCleanup(new(*byte), followHeap, next)
}
