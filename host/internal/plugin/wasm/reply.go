package wasm

import (
	"fmt"
	"math"
	"reflect"

	"github.com/postil/postil/sdk"
)

// reply reads what the guest has filled in, in order, and keeps the first error.
type reply struct {
	from  *instance
	words []uint32
	texts uint64 // the bytes of text read so far
	err   error
}

// MaxTexts is the most bytes in all the labels or names of one result. They may share
// the guest's memory, so its cap does not bound their copies.
const MaxTexts = 256 << 20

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

func getWord(r *reply) uint32 { return r.next() }

func getFloat(r *reply) float32 { return math.Float32frombits(r.next()) }

func getText(r *reply, what string) string {
	size, at := uint64(r.next()), r.next()
	r.texts += size
	if size == 0 || r.err != nil {
		return ""
	}
	var text []byte
	text, r.err = r.from.view(what, at, size)
	if r.err == nil && r.texts > MaxTexts {
		r.err = fmt.Errorf("the texts of its result pass %d MiB", MaxTexts>>20)
		return ""
	}
	return string(text)
}

// getRecords returns a list of structs that hold texts, each of which get decodes from so many words.
func getRecords[T any](r *reply, what string, size int, get func(*reply, *T)) []T {
	words := copyOut[uint32](r, what, uint64(r.next())*uint64(size))
	items, rest := make([]T, len(words)/size), r.words
	r.words = words
	for i := range items {
		get(r, &items[i])
	}
	r.words = rest
	return items
}
