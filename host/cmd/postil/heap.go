package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// ballast is 32 MiB that count as live heap but are never touched, and so take no
// memory. Without it the collector runs again and again while the heap is small, which
// makes a transfer of the bundled example a quarter slower. It comes in small blocks,
// since Go clears the whole of a block that starts on memory that has been used.
var ballast [8]*[4 << 20]byte

// fittingGCPercent is half of Go's default. What fitting allocates has few pointers,
// so collecting early lowers the peak of memory and costs little time.
const fittingGCPercent = 50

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
	debug.SetGCPercent(fittingGCPercent)
}
