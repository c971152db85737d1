package bert

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/tphakala/simd/f16"
)

// maxHeader is a hundred times the header of a large encoder.
const maxHeader = 8 << 20

// checkpoint reads a safetensors file a tensor at a time, so that a model's float
// weights are never in memory together.
type checkpoint struct {
	data    io.ReaderAt
	tensors map[string]tensor // by canonical name
	buffer  []byte
}

type tensor struct {
	Type    string   `json:"dtype"`
	Shape   []int    `json:"shape"`
	Offsets [2]int64 `json:"data_offsets"`
	name    string
}

func openCheckpoint(file io.ReaderAt, size int64) (*checkpoint, error) {
	var prefix [8]byte
	if _, err := file.ReadAt(prefix[:], 0); err != nil {
		return nil, fmt.Errorf("the file is cut short, at %d bytes", size)
	}
	length := binary.LittleEndian.Uint64(prefix[:])
	switch {
	case string(prefix[:]) == "version ":
		return nil, errors.New("this is a Git LFS pointer, and not the weights: run git lfs pull")
	case length > maxHeader:
		return nil, fmt.Errorf("not a safetensors file: its header claims %d bytes, and the limit is %d", length, maxHeader)
	}
	start, header := int64(len(prefix))+int64(length), make([]byte, length)
	if _, err := file.ReadAt(header, int64(len(prefix))); err != nil {
		return nil, fmt.Errorf("the file is cut short, at %d bytes, within its header", size)
	}
	var listed map[string]tensor
	if err := json.Unmarshal(header, &listed); err != nil {
		return nil, fmt.Errorf("the header is damaged: %w", err)
	}
	c := &checkpoint{data: io.NewSectionReader(file, start, size-start), tensors: map[string]tensor{}}
	var end, total int64
	for name, t := range listed {
		if t.Offsets[0] < 0 || t.Offsets[1] < t.Offsets[0] {
			return nil, errors.New("the header is damaged: a tensor has impossible offsets")
		}
		end = max(end, t.Offsets[1])
		total += t.Offsets[1] - t.Offsets[0]
		t.name = name
		c.tensors[canonical(name)] = t
	}
	if end > size-start {
		return nil, fmt.Errorf("the file is cut short: its header claims %d bytes of weights, and it has %d", end, size-start)
	}
	if total > end {
		return nil, errors.New("the header is damaged: tensors overlap")
	}
	return c, nil
}

// canonical drops the prefix that a model with a head has, and TensorFlow's names for a layer norm's terms.
func canonical(name string) string {
	name = strings.TrimPrefix(strings.TrimPrefix(name, "bert."), "roberta.")
	name = strings.Replace(name, "LayerNorm.gamma", "LayerNorm.weight", 1)
	return strings.Replace(name, "LayerNorm.beta", "LayerNorm.bias", 1)
}

// find returns a tensor, having checked that the file holds the given shape. The
// shape is within a Config's limits, so its size cannot overflow.
func (c *checkpoint) find(name string, shape ...int) (tensor, error) {
	t, ok := c.tensors[name]
	switch {
	case !ok:
		return t, fmt.Errorf("the tensor %s is missing", name)
	case t.valueSize() == 0:
		return t, fmt.Errorf("the tensor %s has the type %q, and not F32, F16 or BF16", t.name, t.Type)
	case !slices.Equal(t.Shape, shape):
		return t, fmt.Errorf("the tensor %s has the shape %v, and config.json calls for %v", t.name, t.Shape, shape)
	case t.Offsets[1]-t.Offsets[0] != int64(t.length())*int64(t.valueSize()):
		return t, fmt.Errorf("the header is damaged: the shape of %s does not fit its %d bytes", t.name, t.Offsets[1]-t.Offsets[0])
	}
	return t, nil
}

func (t tensor) length() int {
	length := 1
	for _, n := range t.Shape {
		length *= n
	}
	return length
}

func (t tensor) valueSize() int {
	switch t.Type {
	case "F32":
		return 4
	case "F16", "BF16":
		return 2
	}
	return 0
}

// read fills dst with the values of t from the given one on.
func (c *checkpoint) read(dst []float32, t tensor, first int) error {
	const valuesAtATime = 1 << 16
	// Weights of trained encoders stay below a thousand, and most damage gives far more.
	const largest = 1e6
	size := t.valueSize()
	for part := range slices.Chunk(dst, valuesAtATime) {
		c.buffer = slices.Grow(c.buffer[:0], len(part)*size)[:len(part)*size]
		if _, err := c.data.ReadAt(c.buffer, t.Offsets[0]+int64(first)*int64(size)); err != nil {
			return fmt.Errorf("reading the tensor %s: %w", t.name, err)
		}
		decode(part, c.buffer, t.Type)
		for _, v := range part {
			if sound := v > -largest && v < largest; !sound {
				return fmt.Errorf("the tensor %s is damaged: it holds the value %g", t.name, v)
			}
		}
		first += len(part)
	}
	return nil
}

func decode(dst []float32, data []byte, kind string) {
	switch kind {
	case "F32":
		for i := range dst {
			dst[i] = math.Float32frombits(binary.LittleEndian.Uint32(data[4*i:]))
		}
	case "BF16":
		for i := range dst {
			dst[i] = math.Float32frombits(uint32(binary.LittleEndian.Uint16(data[2*i:])) << 16)
		}
	case "F16":
		for i := range dst {
			dst[i] = f16.ToFloat32(binary.LittleEndian.Uint16(data[2*i:]))
		}
	}
}
