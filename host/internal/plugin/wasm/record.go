package wasm

import (
	"context"
	"fmt"
	"math"
	"unsafe"

	"github.com/postil/postil/sdk"
)

// record is the argument of a call: 32-bit words, some of which point to arrays.
// In the guest's memory the arrays follow the words.
// The put functions add the arguments in order.
type record struct {
	export      string
	batched     bool // whether the call may share an instance with others
	resultWords int  // which follow the arguments, for the guest to fill in

	words     []uint32
	arrays    []array
	residents []residentArgument
}

type array struct {
	word  int      // that points to it
	in    []uint32 // the list of structs that has this word, or nil for the record itself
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

// bytesOf returns the memory of items, which hold no pointers. Like WebAssembly,
// every platform that Postil is built for is little-endian.
func bytesOf[T any](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

func putWord[T uint32 | int](r *record, n T) { r.words = append(r.words, uint32(n)) }

func putLong(r *record, n uint64) { r.words = append(r.words, uint32(n), uint32(n>>32)) }

// putItems adds an array, and a word for its address.
func putItems[T any](r *record, items []T, f flow) {
	r.arrays = append(r.arrays, array{word: len(r.words), data: bytesOf(items), flow: f})
	r.words = append(r.words, 0)
}

func putList[T any](r *record, items []T, f flow) {
	putWord(r, len(items))
	putItems(r, items, f)
}

func putFloat(r *record, value float32) { putWord(r, math.Float32bits(value)) }

func putText(r *record, text string) {
	putList(r, unsafe.Slice(unsafe.StringData(text), len(text)), input)
}

// putRecords adds a list of structs that hold texts, each of which put encodes.
func putRecords[T any](r *record, items []T, put func(*record, *T)) {
	inner := &record{arrays: make([]array, 0, len(items))}
	for i := range items {
		put(inner, &items[i])
	}
	for i := range inner.arrays {
		inner.arrays[i].in = inner.words
	}
	r.arrays = append(r.arrays, inner.arrays...)
	putWord(r, len(items))
	putItems(r, inner.words, input)
}

func putDense(r *record, d sdk.Dense, f flow) {
	putWord(r, d.Len())
	putWord(r, d.Width)
	putItems(r, d.Values, f)
}

// putMatrix adds a sparse matrix, of which only the values can flow back. If it is
// a view of some rows of a larger one, only those are sent.
func putMatrix(r *record, m sdk.Matrix, f flow) {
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
	putWord(r, m.Len())
	putWord(r, m.Width)
	putItems(r, offsets, input)
	putItems(r, m.Columns[lo:hi], input)
	putItems(r, m.Values[lo:hi], f)
}

func putStrings(r *record, texts []string) {
	offsets, joined := make([]uint32, 1, len(texts)+1), []byte(nil)
	for _, text := range texts {
		joined = append(joined, text...)
		offsets = append(offsets, uint32(len(joined)))
	}
	putWord(r, len(texts))
	putItems(r, offsets, input)
	putItems(r, joined, input)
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
	for _, a := range r.arrays { // A list of structs follows its texts, so it has their addresses when it is copied.
		words := r.words
		if a.in != nil {
			words = a.in
		}
		words[a.word] = into.at + uint32(a.start)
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
	copy(bytesOf(r.words), memory)
}
