package store

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/edsrzf/mmap-go"
	json "github.com/go-json-experiment/json/v1"

	"github.com/postil/postil/sdk"
)

// File is an opened container. Its getters return read-only views of its
// memory. One that fails returns an empty value and leaves its error for Err,
// so take all sections first and then check once.
type File struct {
	path     string
	format   Format
	sections map[string][]byte
	mapped   mmap.MMap
	faults   sync.Mutex // guards err, so that sections can be taken side by side
	err      error
}

// Open maps a file into memory and checks it. The views are valid until Close, and only
// while nobody overwrites the file in place, so it is for files that only Postil writes.
func Open(path string, format Format) (*File, error) {
	return open(path, format, func(in *os.File) (mmap.MMap, error) { return mmap.Map(in, mmap.RDONLY, 0) })
}

// Load is Open for a user's file. It works on a copy, since a mapped file that
// someone overwrites changes under its reader, or kills it.
func Load(path string, format Format) (*File, error) { return open(path, format, copyOf) }

// copiedAtOnce is how much one goroutine reads. Most of the time goes to faulting pages in, which threads can share.
const copiedAtOnce = 8 << 20

// copyOf reads a file into memory outside the heap, where it does not set the pace of garbage collection.
func copyOf(in *os.File) (mmap.MMap, error) {
	info, err := in.Stat()
	if err != nil {
		return nil, err
	}
	head := make([]byte, len(magic))
	if !readsAt(in, head, 0) || string(head) != magic {
		return nil, errNotCopied
	}
	data, err := mmap.MapRegion(nil, int(info.Size()), mmap.COPY, mmap.ANON, 0)
	if err != nil {
		return nil, err
	}
	useHugePages(data)
	var readers sync.WaitGroup
	for at := 0; at < len(data); at += copiedAtOnce {
		// A part that cannot be read stays zero, and fails the checksum.
		readers.Go(func() { readsAt(in, data[at:min(len(data), at+copiedAtOnce)], at) })
	}
	readers.Wait()
	return data, nil
}

var errNotCopied = errors.New("not a regular file that starts as a container does")

func readsAt(in *os.File, into []byte, at int) bool {
	_, err := in.ReadAt(into, int64(at))
	return err == nil
}

// open reads what load cannot give, such as a pipe.
func open(path string, format Format, load func(*os.File) (mmap.MMap, error)) (*File, error) {
	in, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer in.Close()
	mapped, err := load(in)
	if err != nil {
		return Read(path, in, format)
	}
	f := &File{path: path, format: format, mapped: mapped}
	if err := f.parse(mapped); err != nil {
		_ = f.Close()
		return nil, err
	}
	return f, nil
}

// Read is Open for a long-lived user: it copies in, which errors call path, so
// the views outlive the file and need no Close.
func Read(path string, in io.Reader, format Format) (*File, error) {
	data, err := io.ReadAll(io.LimitReader(in, headerSize))
	if err == nil && bytes.HasPrefix(data, []byte(magic)) {
		data, err = io.ReadAll(io.MultiReader(bytes.NewReader(data), in))
	}
	if err != nil {
		return nil, err
	}
	f := &File{path: path, format: format}
	if err := f.parse(data); err != nil {
		return nil, err
	}
	return f, nil
}

// Close gives up the memory of a file from Open or Load.
func (f *File) Close() error {
	if f.mapped == nil {
		return nil
	}
	return f.mapped.Unmap()
}

func (f *File) parse(data []byte) error {
	head, err := f.verify(data)
	if err != nil {
		return err
	}
	rest := data[headerSize : len(data)-checksumSize]
	take := func(size int) []byte {
		if size < 0 || size > len(rest) || size+padding(size) > len(rest) {
			f.Damaged("a section lies outside the file")
			return nil
		}
		section := rest[:size:size]
		rest = rest[size+padding(size):]
		return section
	}
	var directory []entry
	if err := json.Unmarshal(take(int(head.Directory)), &directory); err != nil {
		f.Damaged("its directory is unreadable")
	}
	f.sections = make(map[string][]byte, len(directory))
	for _, e := range directory {
		f.sections[e.Name] = take(e.Size)
	}
	return f.err
}

// verify checks that data is a whole file of the wanted format.
func (f *File) verify(data []byte) (head header, err error) {
	want := f.format
	if !bytes.HasPrefix(data, []byte(magic)) {
		return head, fmt.Errorf("%s: not a Postil %s", f.path, want.Kind)
	}
	if _, err := binary.Decode(data, binary.LittleEndian, &head); err != nil || len(data) < headerSize+checksumSize {
		return head, fmt.Errorf("%s: the %s is cut short, at %d bytes", f.path, want.Kind, len(data))
	}
	kind := string(bytes.TrimRight(head.Kind[:], "\x00"))
	body, sum := data[:len(data)-checksumSize], data[len(data)-checksumSize:]
	switch {
	case kind != want.Kind:
		return head, fmt.Errorf("%s: not a Postil %s: its kind is %q", f.path, want.Kind, kind)
	case head.Version > want.Version:
		return head, fmt.Errorf("%s: the %s is from a newer Postil: it has format %d, and this one reads format %d", f.path, kind, head.Version, want.Version)
	case head.Version < cmp.Or(want.Oldest, want.Version):
		return head, fmt.Errorf("%s: the %s has format %d, and this Postil reads format %d: make it again", f.path, kind, head.Version, want.Version)
	case head.Size > uint64(len(data)):
		return head, fmt.Errorf("%s: the %s is cut short, at %d of %d bytes", f.path, kind, len(data), head.Size)
	case head.Size < uint64(len(data)) || checksum(0, body) != binary.LittleEndian.Uint32(sum):
		f.Damaged("its checksum does not match")
	}
	return head, f.err
}

// Err returns the first fault that a getter or Damaged has noted.
func (f *File) Err() error { return f.err }

// Damaged notes that the sections do not fit together, and why.
func (f *File) Damaged(why string) {
	f.faults.Lock()
	defer f.faults.Unlock()
	if f.err == nil {
		f.err = fmt.Errorf("%s: the %s is damaged: %s", f.path, f.format.Kind, why)
	}
}

// Has reports whether the file has a section.
func (f *File) Has(name string) bool {
	_, ok := f.sections[name]
	return ok
}

// Bytes returns a section of bytes.
func (f *File) Bytes(name string) []byte {
	data, ok := f.sections[name]
	if !ok {
		f.Damaged(fmt.Sprintf("it has no section %q", name))
	}
	return data
}

// Array returns what PutArray added.
func Array[T any](f *File, name string) []T { return view[T](f.Bytes(name)) }

// Uint32s returns an array of integers.
func (f *File) Uint32s(name string) []uint32 { return Array[uint32](f, name) }

// Float32s returns an array of numbers.
func (f *File) Float32s(name string) []float32 { return Array[float32](f, name) }

// JSON decodes a section into value.
func (f *File) JSON(name string, value any) {
	if err := json.Unmarshal(f.Bytes(name), value); err != nil {
		f.Damaged(fmt.Sprintf("section %q: %v", name, err))
	}
}

// Strings returns a string table, in constant time.
func (f *File) Strings(name string) *Strings {
	return &Strings{text: f.Bytes(name + "/text"), ends: f.Uint32s(name + "/ends"), slots: f.Uint32s(name + "/slots")}
}

// Matrix returns a sparse matrix, having checked that its rows lie within its
// arrays and its columns within its width.
func (f *File) Matrix(name string) sdk.Matrix {
	m := sdk.Matrix{Offsets: f.Uint32s(name + "/offsets"), Columns: f.Uint32s(name + "/columns"), Values: f.Float32s(name + "/values")}
	f.JSON(name+"/width", &m.Width)
	if !wellFormed(m) {
		f.Damaged(fmt.Sprintf("section %q is no matrix", name))
		return sdk.Matrix{}
	}
	return m
}

func wellFormed(m sdk.Matrix) bool {
	var end uint32
	for _, offset := range m.Offsets {
		if offset < end {
			return false
		}
		end = offset
	}
	for _, column := range m.Columns {
		if int(column) >= m.Width {
			return false
		}
	}
	return m.Width >= 0 && int(end) == len(m.Columns) && len(m.Values) == len(m.Columns)
}
