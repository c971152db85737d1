package meter

import (
	"encoding/binary"
	"errors"
	"fmt"
)

// fault is what a reader panics with. Instrument turns it into its error.
type fault struct{ error }

var cutShort = fault{errors.New("it is cut short or damaged")}

func refuse(format string, args ...any) { panic(fault{fmt.Errorf(format, args...)}) }

// reader copies WebAssembly from in to out as it reads. To rewrite a part, note
// len(out), read the part, and cut out back.
type reader struct{ in, out []byte }

// take consumes n bytes without copying them.
func (r *reader) take(n uint32) []byte {
	if uint64(n) > uint64(len(r.in)) {
		panic(cutShort)
	}
	taken := r.in[:n]
	r.in = r.in[n:]
	return taken
}

func (r *reader) bytes(n uint32) []byte {
	taken := r.take(n)
	r.out = append(r.out, taken...)
	return taken
}

func (r *reader) byte() byte {
	if len(r.in) == 0 {
		panic(cutShort)
	}
	b := r.in[0]
	r.in, r.out = r.in[1:], append(r.out, b)
	return b
}

// takeNumber consumes an unsigned 32-bit LEB128 number without copying it.
func (r *reader) takeNumber() uint32 {
	value, size := binary.Uvarint(r.in)
	if size <= 0 || size > binary.MaxVarintLen32 || value >= 1<<32 {
		panic(cutShort)
	}
	r.in = r.in[size:]
	return uint32(value)
}

// number copies an unsigned number, in its shortest form.
func (r *reader) number() uint32 {
	if len(r.in) > 0 && r.in[0] < 0x80 {
		return uint32(r.byte())
	}
	value := r.takeNumber()
	r.out = appendNumber(r.out, value)
	return value
}

// signed copies a signed LEB128 number of at most size bytes.
func (r *reader) signed(size int) {
	for range size {
		if r.byte() < 0x80 {
			return
		}
	}
	refuse("it holds a number that is too long")
}

// each copies a count, and calls item that often. Every item must consume a
// byte, so a count that the file cannot back is refused.
func (r *reader) each(item func()) uint32 {
	count := r.number()
	for range count {
		item()
	}
	return count
}

func (r *reader) name() string { return string(r.bytes(r.number())) }

func (r *reader) valueType() {
	if t := r.byte(); !isValueType(t) {
		refuse("it uses type 0x%02x, which is not in WebAssembly 2.0", t)
	}
}

func isValueType(t byte) bool { return t >= 0x7b && t <= 0x7f || t == 0x70 || t == 0x6f }

func appendNumber(out []byte, value uint32) []byte { return binary.AppendUvarint(out, uint64(value)) }

func appendSized(out, content []byte) []byte {
	return append(appendNumber(out, uint32(len(content))), content...)
}

func within(what string, got, limit uint64) {
	if got > limit {
		refuse("it has %d %s, and the limit is %d", got, what, limit)
	}
}
