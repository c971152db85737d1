package sdk

import (
	"encoding/binary"
	"unsafe"
)

// Pack appends an array and its length to the bytes that a Scorer saves.
func Pack[T uint32 | float32](saved []byte, items []T) []byte {
	saved = binary.LittleEndian.AppendUint32(saved, uint32(len(items)))
	return append(saved, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), 4*len(items))...)
}

// Unpack takes the next array that Pack wrote off the front of saved, or nil if there is
// none. The array shares the memory of saved, so Score can unpack in every call at no cost.
func Unpack[T uint32 | float32](saved *[]byte) []T {
	if len(*saved) < 4 {
		return nil
	}
	count, rest := int(binary.LittleEndian.Uint32(*saved)), (*saved)[4:]
	if count > len(rest)/4 {
		return nil
	}
	*saved = rest[4*count:]
	if count == 0 {
		return nil
	}
	return unsafe.Slice((*T)(unsafe.Pointer(&rest[0])), count)
}

// PackMatrix is Pack for a matrix.
func PackMatrix(saved []byte, m Matrix) []byte {
	return Pack(Pack(Pack(Pack(saved, []uint32{uint32(m.Width)}), m.Offsets), m.Columns), m.Values)
}

// UnpackMatrix is Unpack for a matrix.
func UnpackMatrix(saved *[]byte) (m Matrix) {
	if width := Unpack[uint32](saved); len(width) == 1 {
		m = Matrix{Width: int(width[0]), Offsets: Unpack[uint32](saved), Columns: Unpack[uint32](saved), Values: Unpack[float32](saved)}
	}
	return m
}
