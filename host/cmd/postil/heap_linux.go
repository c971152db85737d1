package main

import (
	"runtime"
	"syscall"
)

// askForHugePages has the kernel back the heap's next stretch with huge pages, where
// it gives them only on request. That spares most page faults. Go cannot ask for its
// heap, so this asks for one block of it, and frees the block untouched.
func askForHugePages() {
	_ = syscall.Madvise(make([]byte, 256<<20), syscall.MADV_HUGEPAGE) // small pages work too
	runtime.GC()
}
