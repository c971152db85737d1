package files

import (
	"encoding/binary"
	"io"
	"os"
	"slices"

	"github.com/cespare/xxhash/v2"
)

// Fingerprint is a 64-bit hash (XXH64) of a file's bytes or of a person's decision.
// It guards against accidents only, so it is chosen for its speed on large outputs.
type Fingerprint uint64

// With returns the fingerprint of f followed by some texts.
func (f Fingerprint) With(texts ...string) Fingerprint {
	for _, text := range texts {
		var hash xxhash.Digest
		hash.ResetWithSeed(uint64(f))
		_, _ = hash.WriteString(text) // It cannot fail.
		f = Fingerprint(hash.Sum64())
	}
	return f
}

// WithNumbers returns the fingerprint of f followed by some numbers.
func (f Fingerprint) WithNumbers(numbers ...int) Fingerprint {
	data := binary.LittleEndian.AppendUint64(make([]byte, 0, 4*fingerprintSize), uint64(f))
	for _, n := range numbers {
		data = binary.LittleEndian.AppendUint64(data, uint64(n))
	}
	return Fingerprint(xxhash.Sum64(data))
}

func fingerprintFile(path string) (Fingerprint, error) {
	file, err := os.Open(path)
	if err != nil {
		return 0, err
	}
	defer file.Close()
	hash := xxhash.New()
	_, err = io.Copy(hash, file)
	return Fingerprint(hash.Sum64()), err
}

// Decisions returns a fingerprint for each person's decision in one input. It is
// called only if it is needed, and perhaps more than once.
type Decisions func() ([]Fingerprint, error)

// union returns the decisions of the inputs as a sorted set. Repeats within one input, as on
// two documents with the same text, are numbered so that each counts.
func union(inputs ...Decisions) ([]Fingerprint, error) {
	var all []Fingerprint
	for _, input := range inputs {
		decisions, err := input()
		if err != nil {
			return nil, err
		}
		start := len(all)
		all = append(all, decisions...)
		own := all[start:]
		slices.Sort(own)
		for first, i := 0, 1; i < len(own); i++ {
			if own[i] == own[first] {
				own[i] += Fingerprint(i - first)
			} else {
				first = i
			}
		}
	}
	slices.Sort(all)
	return slices.Compact(all), nil
}

const fingerprintSize = 8

func encodeFingerprints(all []Fingerprint) []byte {
	data := make([]byte, 0, fingerprintSize*len(all))
	for _, f := range all {
		data = binary.LittleEndian.AppendUint64(data, uint64(f))
	}
	return data
}

func decodeFingerprints(data []byte) []Fingerprint {
	all := make([]Fingerprint, len(data)/fingerprintSize)
	for i := range all {
		all[i] = Fingerprint(binary.LittleEndian.Uint64(data[fingerprintSize*i:]))
	}
	return all
}
