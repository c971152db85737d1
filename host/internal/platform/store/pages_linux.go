package store

import "golang.org/x/sys/unix"

// useHugePages asks for pages of 2 MiB. Filling fresh memory otherwise spends most of its time in page faults.
func useHugePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) } // It is only a hint.
