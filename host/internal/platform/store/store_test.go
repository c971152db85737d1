package store

import (
	"bytes"
	"encoding/binary"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/postil/postil/sdk"
)

func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	os.Exit(m.Run())
}

var model = Format{Kind: "model", Version: 2}

// sample has a section of every type.
type sample struct {
	Bytes    []byte
	Integers []uint32
	Numbers  []float32
	Settings map[string]int
	Words    []string
	Matrix   sdk.Matrix
}

var example = sample{
	[]byte("odd"), []uint32{1, 1 << 31}, []float32{-0.5}, map[string]int{"top": 10}, []string{"fever", "", "Größe"},
	sdk.Matrix{Width: 4, Offsets: []uint32{0, 0, 2}, Columns: []uint32{0, 3}, Values: []float32{1, 2}},
}

func (s sample) save(t testing.TB, format Format) []byte {
	w := NewWriter(format)
	w.Bytes("bytes", s.Bytes)
	w.Uint32s("integers", s.Integers)
	w.Float32s("numbers", s.Numbers)
	w.JSON("settings", s.Settings)
	w.Strings("words", NewStrings(s.Words))
	w.Matrix("matrix", s.Matrix)
	var out bytes.Buffer
	if err := w.Save(&out); err != nil {
		t.Fatal(err)
	}
	return out.Bytes()
}

func load(f *File) sample {
	s := sample{f.Bytes("bytes"), f.Uint32s("integers"), f.Float32s("numbers"), nil, f.Strings("words").All(), f.Matrix("matrix")}
	f.JSON("settings", &s.Settings)
	return s
}

func onDisk(t testing.TB, data []byte) string {
	path := filepath.Join(t.TempDir(), "saved")
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestSectionsComeBack(t *testing.T) {
	data := example.save(t, model)
	mapped, err := Open(onDisk(t, data), model)
	copied, err2 := Read("saved", bytes.NewReader(data), model)
	if err := errors.Join(err, err2); err != nil {
		t.Fatal(err)
	}
	for _, f := range []*File{mapped, copied} {
		if got := load(f); f.Err() != nil || !reflect.DeepEqual(got, example) {
			t.Errorf("got %v, %v", got, f.Err())
		}
		f.Bytes("absent")
		if f.Err() == nil {
			t.Error("a missing section is no error")
		}
		if err := f.Close(); err != nil {
			t.Error(err)
		}
	}
}

func TestBadFilesAreRefusedByName(t *testing.T) {
	good := example.save(t, model)
	flipped := slices.Clone(good)
	flipped[len(good)/2] ^= 1
	for _, c := range []struct {
		data []byte
		want string
	}{
		{nil, "not a Postil model"},
		{[]byte(`{"id": "d1"}`), "not a Postil model"},
		{example.save(t, Format{Kind: "translation system", Version: 2}), `its kind is "translation system"`},
		{example.save(t, Format{Kind: "model", Version: 3}), "from a newer Postil"},
		{example.save(t, Format{Kind: "model", Version: 1}), "make it again"},
		{good[:20], "cut short"},
		{good[:len(good)-1], "cut short"},
		{flipped, "damaged"},
		{append(slices.Clone(good), 0), "damaged"},
	} {
		path := onDisk(t, c.data)
		if _, err := Open(path, model); err == nil || !strings.HasPrefix(err.Error(), path+": ") || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
	folder := t.TempDir()
	if _, err := Open(folder, model); err == nil || !strings.Contains(err.Error(), folder) {
		t.Errorf("a folder gives %v", err)
	}
}

func TestEveryChangedByteIsNoticed(t *testing.T) {
	good := example.save(t, model)
	for i := range good {
		data := slices.Clone(good)
		data[i] ^= 0x10
		if _, err := Read("saved", bytes.NewReader(data), model); err == nil {
			t.Errorf("byte %d may change", i)
		}
	}
}

func TestRepeatedSectionIsRefused(t *testing.T) {
	w := NewWriter(model)
	w.Bytes("a", nil)
	w.Uint32s("a", nil)
	if err := w.Save(new(bytes.Buffer)); err == nil {
		t.Error("no error")
	}
}

// FuzzRead mends the checksum, so that changes reach the sections.
func FuzzRead(f *testing.F) {
	f.Add(example.save(f, model))
	f.Fuzz(func(t *testing.T, data []byte) {
		if body := len(data) - checksumSize; body > 0 {
			data = binary.LittleEndian.AppendUint32(data[:body:body], checksum(0, data[:body]))
		}
		file, err := Read("saved", bytes.NewReader(data), model)
		if err != nil {
			return
		}
		m, words := load(file).Matrix, file.Strings("words")
		for i := range m.Len() {
			if columns, values := m.Row(i); len(columns) != len(values) {
				t.Errorf("row %d is ragged", i)
			}
		}
		if i, ok := words.Find("fever"); ok && words.At(int(i)) != "fever" {
			t.Errorf("found %q", words.At(int(i)))
		}
	})
}

func TestStringsFindTheFirstPosition(t *testing.T) {
	word := rapid.StringMatching("[abé]{0,3}")
	rapid.Check(t, func(t *rapid.T) {
		list, key := rapid.SliceOf(word).Draw(t, "list"), word.Draw(t, "key")
		got, found := NewStrings(list).Find(key)
		if want := slices.Index(list, key); found != (want >= 0) || found && int(got) != want {
			t.Fatalf("got %d, %v, want %d", got, found, want)
		}
	})
}

func BenchmarkOpen30MB(b *testing.B) {
	big := example
	big.Numbers = make([]float32, 30<<20/4)
	path := onDisk(b, big.save(b, model))
	for b.Loop() {
		f, err := Open(path, model)
		if err != nil {
			b.Fatal(err)
		}
		load(f)
		_ = f.Close()
	}
}

func TestALoadedFileOutlivesBeingOverwritten(t *testing.T) {
	format, path := Format{Kind: "model", Version: 2, Oldest: 1}, filepath.Join(t.TempDir(), "a")
	w, want := NewWriter(Format{Kind: "model", Version: 1}), slices.Repeat([]uint32{7}, copiedAtOnce/2)
	w.Uint32s("numbers", want)
	var saved bytes.Buffer
	if err := errors.Join(w.Save(&saved), os.WriteFile(path, saved.Bytes(), 0o666)); err != nil {
		t.Fatal(err)
	}
	file, err := Load(path, format)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	if err := os.WriteFile(path, []byte("short"), 0o666); err != nil {
		t.Fatal(err)
	}
	if !slices.Equal(file.Uint32s("numbers"), want) {
		t.Error("the section changed with the file")
	}
}
