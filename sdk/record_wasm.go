//go:build wasip1

package sdk

import (
	"errors"
	"math"
	"unsafe"
)

// record is a cursor in the 32-bit words of a call's argument. The get functions
// decode the arguments in order, and the put functions then encode the result.
type record struct {
	at  unsafe.Pointer
	err error // why the result could not be encoded
}

// newRecord starts a call. By now the host has copied the last call's result.
func newRecord(at unsafe.Pointer) *record {
	pinned = nil
	return &record{at: at}
}

func (r *record) next() *uint32 {
	word := (*uint32)(r.at)
	r.at = unsafe.Add(r.at, 4)
	return word
}

func getWord[T uint32 | int](r *record) T { return T(*r.next()) }

func getLong(r *record) uint64 { return uint64(getWord[uint32](r)) | uint64(getWord[uint32](r))<<32 }

// getItems returns count items at the address in the next word.
func getItems[T any](r *record, count int) []T { return itemsAt[T](getWord[uint32](r), count) }

func getList[T any](r *record) []T { return getItems[T](r, getWord[int](r)) }

func itemsAt[T any](at uint32, count int) []T {
	if count == 0 {
		return nil // The address may lie just past the block, where Go allows no pointer.
	}
	return unsafe.Slice((*T)(unsafe.Add(nil, at)), count)
}

func getDense(r *record) Dense {
	rows, width := getWord[int](r), getWord[int](r)
	return Dense{Width: width, Values: getItems[float32](r, rows*width)}
}

func getMatrix(r *record) Matrix {
	rows, width := getWord[int](r), getWord[int](r)
	offsets := getItems[uint32](r, rows+1)
	entries := int(offsets[rows])
	return Matrix{Width: width, Offsets: offsets, Columns: getItems[uint32](r, entries), Values: getItems[float32](r, entries)}
}

func getStrings(r *record) []string {
	texts := make([]string, getWord[int](r))
	offsets := getItems[uint32](r, len(texts)+1)
	joined := string(getItems[byte](r, int(offsets[len(texts)])))
	for i := range texts {
		texts[i] = joined[offsets[i]:offsets[i+1]]
	}
	return texts
}

// pin returns the address of items, and keeps them alive until the next call.
func pin[T any](items []T) uint32 {
	pinned = append(pinned, items)
	return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(items))))
}

func (r *record) put(words ...uint32) {
	for _, word := range words {
		*r.next() = word
	}
}

func putList[T any](r *record, items []T) { r.put(uint32(len(items)), pin(items)) }

// putMatrix checks the lengths, since the host reads as many entries as the last
// offset says and cannot see where the arrays end.
func putMatrix(r *record, m Matrix) {
	if m.Len() > 0 && (int(m.Offsets[m.Len()]) != len(m.Columns) || len(m.Columns) != len(m.Values)) {
		r.err = errors.New("wrong length: a matrix's last offset must be the number of its columns and of its values")
	}
	r.put(uint32(m.Len()), uint32(m.Width), pin(m.Offsets), pin(m.Columns), pin(m.Values))
}

func getFloat(r *record) float32 { return math.Float32frombits(*r.next()) }

func getText(r *record) string { return string(getList[byte](r)) }

// getRecords returns a list of structs that hold texts, each of which get decodes.
func getRecords[T any](r *record, get func(*record, *T)) []T {
	items := make([]T, getWord[int](r))
	if at := getWord[uint32](r); len(items) > 0 {
		inner := &record{at: unsafe.Add(nil, at)}
		for i := range items {
			get(inner, &items[i])
		}
	}
	return items
}

func putWord(r *record, word uint32) { r.put(word) }

func putFloat(r *record, value float32) { r.put(math.Float32bits(value)) }

// putText does not pin the text, since putRecords pins all items at once.
func putText(r *record, text string) {
	r.put(uint32(len(text)), uint32(uintptr(unsafe.Pointer(unsafe.StringData(text)))))
}

// putRecords adds a list of structs that hold texts, each of which put encodes in so many words.
func putRecords[T any](r *record, items []T, size int, put func(*record, *T)) {
	words := make([]uint32, size*len(items)+1) // The spare word keeps the cursor inside the array.
	inner := &record{at: unsafe.Pointer(&words[0])}
	for i := range items {
		put(inner, &items[i])
	}
	pin(items)
	r.put(uint32(len(items)), pin(words))
}
