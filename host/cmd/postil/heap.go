package main

import (
	"os"
	"runtime"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// block is a stretch of the heap that is never touched, and so takes no memory. It
// is small, since Go clears all of one that starts on memory that has been used.
type block [4 << 20]byte

// ballast counts as live, so the collector does not run again and again on a small heap.
var ballast [16]*block

// tuneHeap suits the heap to fitting, unless the user has tuned it: the ballast would
// count against GOMEMLIMIT. That memory has few pointers, so collecting at half of
// the usual growth costs little time.
func tuneHeap(*cobra.Command, []string) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	debug.SetGCPercent(-1)
	for i := range ballast {
		ballast[i] = new(block)
	}
	// Go cannot ask for huge pages for its heap, so this asks for the next 256 MiB of it, and frees them.
	for range 64 {
		askForHugePages(new(block))
	}
	runtime.GC()
	debug.SetGCPercent(50)
}
