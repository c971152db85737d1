package main

import (
	"math"
	"syscall"
)

// hasHugePages reports whether they can be asked for. Under a cap on address space, the blocks might not fit.
func hasHugePages() bool {
	for _, resource := range []int{syscall.RLIMIT_AS, syscall.RLIMIT_DATA} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) != nil || limit.Cur != math.MaxUint64 {
			return false
		}
	}
	return true
}

// askForHugePages spares most page faults, where the kernel gives huge pages only on request.
func askForHugePages(b *block) {
	_ = syscall.Madvise(b[:], syscall.MADV_HUGEPAGE) // small pages work too
}
