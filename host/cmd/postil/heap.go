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
var ballast [8]*block

// tuneHeap suits the heap to fitting. That memory has few pointers, so collecting
// at half of the usual growth costs little time.
func tuneHeap(*cobra.Command, []string) {
	if isTuned() {
		return
	}
	debug.SetGCPercent(-1)
	for i := range ballast {
		ballast[i] = new(block)
	}
	useHugePages(256 << 20)
	debug.SetGCPercent(50)
}

// isTuned reports whether the user has tuned the heap, which is then left alone:
// untouched blocks would count against GOMEMLIMIT.
func isTuned() bool { return os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" }

// useHugePages asks for huge pages for the heap's next so many bytes. Go cannot do
// that, so it asks for blocks of the heap, and frees them.
func useHugePages(size int) {
	if !hasHugePages() || isTuned() {
		return
	}
	defer debug.SetGCPercent(debug.SetGCPercent(-1))
	for range size / len(block{}) {
		askForHugePages(new(block))
	}
	runtime.GC()
}
