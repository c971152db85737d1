package main

import (
	"os"
	"runtime/debug"

	"github.com/spf13/cobra"
)

// ballast is never touched, so it takes no memory. The collector counts it,
// and so does not run again and again while the heap is small.
var ballast []byte //nolint:unused // being there is its use

// tuneHeap suits the heap to fitting, unless GOGC is set. That memory has few
// pointers, so collecting at half of the usual growth costs little time.
func tuneHeap(*cobra.Command, []string) {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(50)
		ballast = make([]byte, 64<<20)
		askForHugePages()
	}
}
