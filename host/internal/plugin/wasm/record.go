package wasm

import (
	"context"
	"encoding/binary"
	"fmt"
	"slices"
	"unsafe"

	"github.com/postil/postil/sdk"
)

// record is the argument of a call: 32-bit words, some of which point to arrays.
// In the guest's memory the arrays follow the words.
type record struct {
	words  []uint32
	arrays []array
}

type array struct {
	word  int // that points to it
	data  []byte
	flow  flow
	start uint64 // from the record's own
}

// flow says whether an array is copied back after the call.
type flow bool

const (
	input  flow = false
	output flow = true
)

// bytesOf returns the memory of items. Like WebAssembly, every platform that
// Postil is built for is little-endian.
func bytesOf[T uint32 | float32 | sdk.Window](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

func (r *record) count(n int) { r.words = append(r.words, uint32(n)) }

func (r *record) long(n uint64) { r.words = append(r.words, uint32(n), uint32(n>>32)) }

func (r *record) pointer(data []byte, f flow) {
	r.arrays = append(r.arrays, array{word: len(r.words), data: data, flow: f})
	r.words = append(r.words, 0)
}

func (r *record) floats(values []float32, f flow) {
	r.count(len(values))
	r.pointer(bytesOf(values), f)
}

func (r *record) dense(d sdk.Dense, f flow) {
	r.count(d.Len())
	r.count(d.Width)
	r.pointer(bytesOf(d.Values), f)
}

// matrix adds a sparse matrix, of which only the values can flow back. If it is a
// view of some rows of a larger one, only those are sent.
func (r *record) matrix(m sdk.Matrix, f flow) {
	offsets := m.Offsets
	if len(offsets) == 0 {
		offsets = []uint32{0}
	}
	lo, hi := offsets[0], offsets[len(offsets)-1]
	if lo != 0 {
		offsets = make([]uint32, len(offsets))
		for i, offset := range m.Offsets {
			offsets[i] = offset - lo
		}
	}
	r.count(m.Len())
	r.count(m.Width)
	r.pointer(bytesOf(offsets), input)
	r.pointer(bytesOf(m.Columns[lo:hi]), input)
	r.pointer(bytesOf(m.Values[lo:hi]), f)
}

func (r *record) strings(texts []string) {
	offsets, joined := make([]uint32, 1, len(texts)+1), []byte(nil)
	for _, text := range texts {
		joined = append(joined, text...)
		offsets = append(offsets, uint32(len(joined)))
	}
	r.count(len(texts))
	r.pointer(bytesOf(offsets), input)
	r.pointer(joined, input)
}

// blank adds n words for the guest to fill in, and returns the first one's index.
func (r *record) blank(n int) int {
	r.words = append(r.words, make([]uint32, n)...)
	return len(r.words) - n
}

// layOut places each array at a multiple of 8, and returns the size of the whole.
func (r *record) layOut() uint64 {
	size := 4 * uint64(len(r.words))
	for i := range r.arrays {
		r.arrays[i].start = (size + 7) &^ 7
		size = r.arrays[i].start + uint64(len(r.arrays[i].data))
	}
	return size
}

// block is memory that the guest has given to the host for good.
type block struct {
	at   uint32
	size uint64
}

// send writes a record into a block, which it first replaces if it is too small.
func (in *instance) send(ctx context.Context, r *record, into *block) error {
	size := max(8, r.layOut())
	if size > MaxHanded {
		return fmt.Errorf("the input of %d MiB is more than the %d MiB that a plugin can take", size>>20, MaxHanded>>20)
	}
	if size > into.size {
		into.size = min(max(size, 2*into.size), MaxHanded)
		at, err := in.call(ctx, "alloc", uint32(into.size), float64(into.size))
		if err != nil {
			return err
		}
		if at == 0 || at%8 != 0 {
			return fmt.Errorf("alloc(%d) returned 0x%x, not a multiple of 8 above 0", into.size, at)
		}
		into.at = at
	}
	memory, err := in.view("the block from alloc", into.at, into.size)
	if err != nil {
		return err
	}
	for _, a := range r.arrays {
		r.words[a.word] = into.at + uint32(a.start)
		copy(memory[a.start:], a.data)
	}
	copy(memory, bytesOf(r.words))
	return nil
}

// receive copies the outputs back from where send put them, wherever the guest has
// made the words point since.
func (r *record) receive(memory []byte) {
	for _, a := range r.arrays {
		if a.flow == output {
			copy(a.data, memory[a.start:])
		}
	}
	for i := range r.words {
		r.words[i] = binary.LittleEndian.Uint32(memory[4*i:])
	}
}

// residents holds an argument that is the same on every call, and so is sent once.
// A model has a matrix for each kind of place, and calls on them in turn.
type residents struct {
	slots  [4]resident
	oldest int
}

type resident struct {
	block
	values []float32 // the host's, by whose address the argument is recognised
	words  []uint32
}

func (r *residents) size() (total uint64) {
	for i := range r.slots {
		total += r.slots[i].size
	}
	return total
}

// keep adds to r the words that describe writes, and sends their arrays unless the
// instance has them.
func (in *instance) keep(ctx context.Context, r *record, kept *residents, values []float32, describe func(*record)) error {
	if len(values) == 0 {
		describe(r)
		return nil
	}
	at := slices.IndexFunc(kept.slots[:], func(s resident) bool { return len(s.values) == len(values) && &s.values[0] == &values[0] })
	if at < 0 {
		at, kept.oldest = kept.oldest, (kept.oldest+1)%len(kept.slots)
		var part record
		describe(&part)
		if err := in.send(ctx, &part, &kept.slots[at].block); err != nil {
			return err
		}
		kept.slots[at].values, kept.slots[at].words = values, part.words
	}
	r.words = append(r.words, kept.slots[at].words...)
	return nil
}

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
func copyOut[T uint32 | float32](r *reply, what string, count uint64) []T {
	at := r.next()
	if count == 0 || r.err != nil {
		return nil
	}
	memory, err := r.from.view(fmt.Sprintf("%d values of %s", count, what), at, 4*count)
	if r.err = err; err != nil {
		return nil
	}
	items := make([]T, count)
	copy(bytesOf(items), memory)
	return items
}

func (r *reply) floats(what string) []float32 { return copyOut[float32](r, what, uint64(r.next())) }

func (r *reply) matrix(what string) sdk.Matrix {
	rows, m := uint64(r.next()), sdk.Matrix{Width: int(r.next())}
	if rows == 0 {
		r.words = r.words[3:]
		return sdk.Matrix{}
	}
	var entries uint64
	if m.Offsets = copyOut[uint32](r, what, rows+1); r.err == nil {
		entries = uint64(m.Offsets[rows])
	}
	m.Columns = copyOut[uint32](r, what, entries)
	m.Values = copyOut[float32](r, what, entries)
	return m
}
