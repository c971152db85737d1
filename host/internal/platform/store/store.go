// Package store is the binary container of models and saved systems: named
// sections in one versioned, checksummed file, used in place without decoding.
//
// A file holds, in little-endian order and each padded to 64 bytes:
//
//	header     magic (8 bytes), format version (u32), length of the directory (u32),
//	           size of the file (u64), kind (40 bytes, padded with zeros)
//	directory  JSON: the name and size of each section
//	sections   in the order of the directory
//
// It ends with the CRC-32C of all that precedes. Arrays are written and viewed
// as they lie in memory, which presumes a little-endian CPU.
package store

import (
	"hash/crc32"
	"unsafe"
)

const (
	magic        = "\x89POSTIL\n"
	alignment    = 64
	headerSize   = 64
	checksumSize = 4
)

// Format says what a file holds.
type Format struct {
	Kind    string // as errors name it, such as "model"; at most 40 bytes
	Version uint32
	// Oldest is the first version that is still read, if that is not Version.
	Oldest uint32
}

type header struct {
	Magic     [8]byte
	Version   uint32
	Directory uint32
	Size      uint64
	Kind      [40]byte
}

type entry struct {
	Name string `json:"name"`
	Size int    `json:"size"`
}

func padding(size int) int { return -size & (alignment - 1) }

func checksum(sum uint32, data []byte) uint32 {
	return crc32.Update(sum, crc32.MakeTable(crc32.Castagnoli), data)
}

// view returns the memory of from as a slice of another type.
func view[To, From any](from []From) []To {
	var to To
	size := uintptr(len(from)) * unsafe.Sizeof(from[0])
	if size < unsafe.Sizeof(to) {
		return nil
	}
	return unsafe.Slice((*To)(unsafe.Pointer(&from[0])), size/unsafe.Sizeof(to))
}
