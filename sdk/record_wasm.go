//go:build wasip1

package sdk

import "unsafe"

// record reads and writes the 32-bit words of a call's argument, in order.
type record struct{ at unsafe.Pointer }

func (r *record) next() *uint32 {
	word := (*uint32)(r.at)
	r.at = unsafe.Add(r.at, 4)
	return word
}

func (r *record) word() uint32 { return *r.next() }

func (r *record) long() uint64 { return uint64(r.word()) | uint64(r.word())<<32 }

// items returns count items at the address in the next word.
func items[T any](r *record, count uint32) []T { return itemsAt[T](r.word(), count) }

func itemsAt[T any](at, count uint32) []T {
	if count == 0 {
		return nil // at may lie just past the block, where Go allows no pointer
	}
	return unsafe.Slice((*T)(unsafe.Add(nil, at)), count)
}

func address[T any](items []T) uint32 {
	return uint32(uintptr(unsafe.Pointer(unsafe.SliceData(items))))
}

func (r *record) floats() []float32 { return items[float32](r, r.word()) }

func (r *record) dense() Dense {
	rows, width := r.word(), r.word()
	return Dense{Width: int(width), Values: items[float32](r, rows*width)}
}

func (r *record) matrix() Matrix {
	rows, width := r.word(), r.word()
	offsets := items[uint32](r, rows+1)
	return Matrix{
		Width: int(width), Offsets: offsets,
		Columns: items[uint32](r, offsets[rows]), Values: items[float32](r, offsets[rows]),
	}
}

func (r *record) strings() []string {
	count := r.word()
	offsets := items[uint32](r, count+1)
	joined := string(items[byte](r, offsets[count]))
	texts := make([]string, count)
	for i := range texts {
		texts[i] = joined[offsets[i]:offsets[i+1]]
	}
	return texts
}

func (r *record) usage(words int) Usage {
	return Usage{Size: r.word(), Counts: items[uint32](r, uint32(words)), Documents: items[uint32](r, uint32(words))}
}

func (r *record) documents() Documents {
	return Documents{Topics: r.dense(), Terms: r.matrix(), Nearest: r.matrix()}
}

func (r *record) examples() Examples {
	windows := r.matrix()
	return Examples{Windows: windows, Labels: r.matrix(), Documents: items[uint32](r, uint32(windows.Len()))}
}

func (r *record) put(words ...uint32) {
	for _, word := range words {
		*r.next() = word
	}
}

func (r *record) putFloats(values []float32) { r.put(uint32(len(values)), address(values)) }

func (r *record) putMatrix(m Matrix) {
	r.put(uint32(m.Len()), uint32(m.Width), address(m.Offsets), address(m.Columns), address(m.Values))
}
