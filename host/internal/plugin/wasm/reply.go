package wasm

import (
	"fmt"
	"reflect"

	"github.com/postil/postil/sdk"
)

// reply reads what the guest has filled in, in order, and keeps the first error.
type reply struct {
	from  *instance
	words []uint32
	err   error
}

func (r *reply) next() uint32 {
	word := r.words[0]
	r.words = r.words[1:]
	return word
}

// copyOut returns count items from the address in the next word.
func copyOut[T any](r *reply, what string, count uint64) []T {
	at := r.next()
	if count == 0 || r.err != nil {
		return nil
	}
	memory, err := r.from.view(fmt.Sprintf("%d values of %s", count, what), at, count*uint64(reflect.TypeFor[T]().Size()))
	if err != nil {
		r.err = err
		return nil
	}
	items := make([]T, count)
	copy(bytesOf(items), memory)
	return items
}

func getList[T any](r *reply, what string) []T { return copyOut[T](r, what, uint64(r.next())) }

func getMatrix(r *reply, what string) sdk.Matrix {
	rows, m := uint64(r.next()), sdk.Matrix{Width: int(r.next())}
	if rows == 0 {
		r.words = r.words[3:]
		return sdk.Matrix{}
	}
	var entries uint64
	m.Offsets = copyOut[uint32](r, what, rows+1)
	if r.err == nil {
		entries = uint64(m.Offsets[rows])
	}
	m.Columns = copyOut[uint32](r, what, entries)
	m.Values = copyOut[float32](r, what, entries)
	return m
}
