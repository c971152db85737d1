package cache

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"math"
	"reflect"
	"slices"
)

// Key is the SHA-256 of all that a stage's result depends on.
type Key [sha256.Size]byte

// String returns the key in hexadecimal.
func (k Key) String() string { return hex.EncodeToString(k[:]) }

// NewKey hashes a stage's name with its settings and content: numbers, strings,
// other keys, and any slices, maps, structs and pointers made of them, without
// cycles. Fields tagged `toml:"-"` are left out, since they only say where a
// setting came from. A path is hashed as text, so pass a file's content too.
// NewKey panics on a function or a channel.
func NewKey(stage string, parts ...any) Key {
	return hashOf(reflect.ValueOf([]any{stage, parts}))
}

// With returns the key of k followed by more parts, as for hashing a stream.
func (k Key) With(parts ...any) Key { return NewKey("", k, parts) }

func hashOf(v reflect.Value) Key {
	hash := sha256.New()
	buffer := bufio.NewWriterSize(hash, 512)
	hasher{buffer}.value(v)
	buffer.Flush()
	return Key(hash.Sum(nil))
}

// hasher writes values so that no two different ones give the same bytes.
type hasher struct{ *bufio.Writer }

func (h hasher) number(n uint64) { _, _ = h.Write(binary.AppendUvarint(h.AvailableBuffer(), n)) }

func (h hasher) text(s string) {
	h.number(uint64(len(s)))
	_, _ = h.WriteString(s)
}

func (h hasher) value(v reflect.Value) {
	switch kind := v.Kind(); {
	case v.CanInt():
		h.number(uint64(v.Int()))
	case v.CanUint():
		h.number(v.Uint())
	case v.CanFloat():
		h.number(math.Float64bits(v.Float()))
	case kind == reflect.String:
		h.text(v.String())
	case kind != reflect.Func && kind != reflect.Struct && kind != reflect.Array && v.IsZero():
		h.number(0)
	case kind == reflect.Bool:
		h.number(1)
	case kind == reflect.Pointer || kind == reflect.Interface:
		h.text(v.Elem().Type().String())
		h.value(v.Elem())
	case kind == reflect.Slice || kind == reflect.Array:
		h.number(uint64(v.Len()) + 1)
		for i := range v.Len() {
			h.value(v.Index(i))
		}
	case kind == reflect.Struct:
		for i := range v.NumField() {
			if v.Type().Field(i).Tag != `toml:"-"` {
				h.value(v.Field(i))
			}
		}
	case kind == reflect.Map:
		var pairs [][]byte
		for name, element := range v.Seq2() {
			a, b := hashOf(name), hashOf(element)
			pairs = append(pairs, append(a[:], b[:]...))
		}
		slices.SortFunc(pairs, bytes.Compare)
		h.text(string(bytes.Join(pairs, nil)))
	default:
		panic("cache: cannot hash a " + v.Type().String())
	}
}
