package store

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"slices"

	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/sdk"
)

// Writer collects sections. It keeps the slices that it is given, so they must
// not change before Save. Parts of a section are named "section/part".
type Writer struct {
	format    Format
	directory []entry
	sections  [][]byte
	err       error
}

// NewWriter returns a Writer with no sections.
func NewWriter(format Format) *Writer { return &Writer{format: format} }

// Bytes adds a section of bytes.
func (w *Writer) Bytes(name string, data []byte) {
	if slices.ContainsFunc(w.directory, func(e entry) bool { return e.Name == name }) {
		w.err = errors.Join(w.err, fmt.Errorf("section %q is added twice", name))
	}
	w.directory = append(w.directory, entry{name, len(data)})
	w.sections = append(w.sections, data)
}

// PutArray adds an array as it lies in memory. T must hold only numbers of fixed
// size, with no padding between them.
func PutArray[T any](w *Writer, name string, values []T) { w.Bytes(name, view[byte](values)) }

// Uint32s adds an array of integers.
func (w *Writer) Uint32s(name string, values []uint32) { PutArray(w, name, values) }

// Float32s adds an array of numbers.
func (w *Writer) Float32s(name string, values []float32) { PutArray(w, name, values) }

// JSON adds a value as encoding/json writes it.
func (w *Writer) JSON(name string, value any) {
	data, err := json.Marshal(value)
	if err != nil {
		w.err = errors.Join(w.err, fmt.Errorf("section %q: %w", name, err))
	}
	w.Bytes(name, data)
}

// Strings adds a string table.
func (w *Writer) Strings(name string, table *Strings) {
	w.Bytes(name+"/text", table.text)
	w.Uint32s(name+"/ends", table.ends)
	w.Uint32s(name+"/slots", table.slots)
}

// Matrix adds a sparse matrix.
func (w *Writer) Matrix(name string, m sdk.Matrix) {
	w.JSON(name+"/width", m.Width)
	w.Uint32s(name+"/offsets", m.Offsets)
	w.Uint32s(name+"/columns", m.Columns)
	w.Float32s(name+"/values", m.Values)
}

// Save writes the file to out, or returns the errors of adding its sections.
func (w *Writer) Save(out io.Writer) error {
	directory, err := json.Marshal(w.directory)
	if err := errors.Join(w.err, err); err != nil {
		return err
	}
	head := header{Version: w.format.Version, Directory: uint32(len(directory)), Size: headerSize + checksumSize}
	copy(head.Magic[:], magic)
	copy(head.Kind[:], w.format.Kind)
	pieces := [][]byte{nil}
	for _, data := range append([][]byte{directory}, w.sections...) {
		pieces = append(pieces, data, make([]byte, padding(len(data))))
		head.Size += uint64(len(data) + padding(len(data)))
	}
	pieces[0], err = binary.Append(nil, binary.LittleEndian, head)
	if err != nil {
		return err
	}
	var sum uint32
	for _, piece := range pieces {
		sum = checksum(sum, piece)
		if _, err := out.Write(piece); err != nil {
			return err
		}
	}
	return binary.Write(out, binary.LittleEndian, sum)
}
