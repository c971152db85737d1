package main

import "syscall"

const hasHugePages = true

// askForHugePages spares most page faults, where the kernel gives huge pages only on request.
func askForHugePages(b *block) {
	_ = syscall.Madvise(b[:], syscall.MADV_HUGEPAGE) // small pages work too
}
