//go:build wasip1

package sdk

import (
	"math"
	"unsafe"
)

// This file has the exports that every plugin shares. Those of the kinds are generated.

var (
	strategy any      // made by configure
	blocks   [][]byte // given to the host for good
	pinned   []any    // what the host reads after a call, kept from the garbage collector
)

//go:wasmexport manifest
func exportManifest() uint32 {
	if registered.make == nil {
		panic("the plugin must call sdk.Register from an init function")
	}
	return terminated(registered.manifest.JSON())
}

//go:wasmexport alloc
func exportAlloc(size uint32) uint32 {
	block := make([]byte, (size+15)&^15) // Go aligns a block of such a size
	blocks = append(blocks, block)
	return pin(block)
}

//go:wasmexport configure
func exportConfigure(at unsafe.Pointer) uint32 {
	r, values := newRecord(at), Values{}
	for _, p := range registered.manifest.Params {
		number := math.Float64frombits(getLong(r))
		start := getWord[uint32](r)
		values[p.Name] = Value{Number: number, Bytes: itemsAt[byte](start, getWord[int](r))}
	}
	var err error
	strategy, err = registered.make(values)
	return status(err)
}

// status returns 0 for success, or else the address of the error's message.
func status(err error) uint32 {
	if err == nil {
		return 0
	}
	return terminated(err.Error())
}

// terminated returns the address of a copy of text that ends in a zero byte.
func terminated(text string) uint32 { return pin(append([]byte(text), 0)) }
