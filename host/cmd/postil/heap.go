package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"

	"github.com/spf13/cobra"
)

// ballast is 32 MiB that count as live heap but are never touched, and so take no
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

// tuneHeap sets the garbage collector up for fitting, unless the user has tuned it:
// the ballast would count against GOMEMLIMIT.
func tuneHeap(*cobra.Command, []string) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	for i := range ballast {
		ballast[i] = new([4 << 20]byte)
	}
	debug.SetGCPercent(maxGCPercent)
	followHeap(maxGCPercent)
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
