package encoder

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/encoder/hub/hubtest"
	"github.com/postil/postil/host/internal/platform/files"
)

func replacing(old, changed string) func([]byte) []byte {
	return func(data []byte) []byte { return bytes.Replace(data, []byte(old), []byte(changed), 1) }
}

// inHeader changes the header of a safetensors file, and its length with it.
func inHeader(old, changed string) func([]byte) []byte {
	return func(data []byte) []byte {
		length := int(binary.LittleEndian.Uint64(data)) + len(changed) - len(old)
		return append(binary.LittleEndian.AppendUint64(nil, uint64(length)), replacing(old, changed)(data[8:])...)
	}
}

func TestADamagedFolderGetsOneClearError(t *testing.T) {
	encodertest.Isolate(t)
	cut := func(size int) func([]byte) []byte { return func(data []byte) []byte { return data[:size] } }
	for _, c := range []struct {
		file   string
		damage func([]byte) []byte
		want   string
	}{
		{configFile, replacing(`"bert"`, `"gpt2"`), `config.json: the architecture "gpt2" is not supported`},
		{configFile, replacing(`"gelu"`, `"relu"`), `the activation "relu"`},
		{configFile, replacing(`"hidden_size":64`, `"hidden_size":64000000000`), "hidden_size must be from 1 to"},
		{configFile, replacing(`"hidden_size":64`, `"hidden_size":4096`), "config.json calls for"},
		{configFile, replacing(`"num_attention_heads":2`, `"num_attention_heads":0`), "num_attention_heads must be"},
		{configFile, replacing(`"num_hidden_layers":3`, `"num_hidden_layers":4`), "encoder.layer.3.attention.self.query.weight is missing"},
		{configFile, cut(30), "config.json:1: unexpected end"},
		{tokenizerFile, cut(500), "tokenizer.json:1: unexpected end"},
		{tokenizerFile, replacing(`"id":0`, `"id":99999`), "the tokenizer has 100000 tokens"},
		{tokenizerFile, nil, "there is no tokenizer.json"},
		{weightsFile, nil, "there is no model.safetensors"},
		{weightsFile, cut(0), "model.safetensors: the file is cut short"},
		{weightsFile, cut(100), "cut short"},
		{weightsFile, cut(100_000), "cut short"},
		{weightsFile, func(data []byte) []byte { return append(bytes.Repeat([]byte{0xff}, 8), data[8:]...) }, "its header claims 18446744073709551615 bytes"},
		{weightsFile, func([]byte) []byte { return []byte("version https://git-lfs.github.com/spec/v1") }, "git lfs pull"},
		{weightsFile, inHeader(`"shape":[64]`, `"shape":[4000000000,4000000000]`), "has the shape [4000000000 4000000000]"},
		{weightsFile, inHeader(`"data_offsets":[0,`, `"data_offsets":[0,90000000`), "its header claims"},
		{weightsFile, inHeader(`"data_offsets":[0,`, `"data_offsets":[-8,`), "impossible offsets"},
		{weightsFile, inHeader(`"F32"`, `"I8"`), `the type "I8"`},
		{weightsFile, inHeader(`{`, `[`), "the header is damaged"},
		{weightsFile, func(data []byte) []byte {
			return slices.Concat(data[:len(data)-1000], bytes.Repeat([]byte{0xff}, 1000))
		}, "it holds the value NaN"},
	} {
		dir := encodertest.Tiny().Folder(t)
		data := must(os.ReadFile(filepath.Join(dir, c.file)))(t)
		os.Remove(filepath.Join(dir, c.file))
		if c.damage != nil {
			write(t, dir, c.file, string(c.damage(data)))
		}
		if _, err := Open(t.Context(), dir); err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

// encodeCached opens a model and the cache of vectors that a job on files gets, uses both, and closes them.
func encodeCached(t *testing.T, use string) []Vectors {
	t.Setenv(VectorsVariable, "")
	e, request := must(Open(t.Context(), use))(t), everything
	defer e.Close()
	request.Cache = OpenCache(must(files.Claim(t.Context(), files.Job{}))(t))
	defer request.Cache.Close()
	return must(e.Encode(t.Context(), randomTexts(5), request))(t)
}

func TestCachesArePrivateAndHarmlessWhenDamaged(t *testing.T) {
	dir := encodertest.Folder(t)
	want, root := encodeCached(t, dir), must(cacheDir(""))(t)
	for _, damage := range []func(file *os.File, size int64) error{
		func(file *os.File, size int64) error { return file.Truncate(size - 100) },
		func(file *os.File, _ int64) error { return file.Truncate(10) },
		func(file *os.File, size int64) error {
			_, err := file.WriteAt([]byte("damage"), size-200)
			return err
		},
	} {
		damaged := 0
		err := filepath.Walk(root, func(path string, info fs.FileInfo, err error) error {
			if err == nil && runtime.GOOS != "windows" && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has the mode %v", path, info.Mode())
			}
			if err != nil || info.IsDir() {
				return err
			}
			damaged++
			file := must(os.OpenFile(path, os.O_WRONLY, 0))(t)
			return errors.Join(damage(file, info.Size()), file.Close())
		})
		if err != nil || damaged != 2 || !reflect.DeepEqual(encodeCached(t, dir), want) {
			t.Errorf("after damage to %d files: other vectors, or %v", damaged, err)
		}
	}
}

func TestWorkGoesOnWhereNoCacheCanBeWritten(t *testing.T) {
	dir := encodertest.Folder(t)
	want, root := encodeCached(t, dir), must(cacheDir(""))(t)
	if err := errors.Join(os.RemoveAll(root), os.WriteFile(root, nil, 0o666)); err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(encodeCached(t, dir), want) {
		t.Error("the vectors differ")
	}
	if err := Get(t.Context(), dir); err == nil || !strings.Contains(err.Error(), "cannot be kept") {
		t.Errorf("get gives %v", err)
	}
}

func TestAChangedFolderIsReadAgain(t *testing.T) {
	dir, other := encodertest.Folder(t), encodertest.Tiny()
	before := encodeCached(t, dir)
	other.Seed = 1
	if err := other.Write(dir); err != nil || reflect.DeepEqual(encodeCached(t, dir), before) {
		t.Errorf("the old vectors came back, or %v", err)
	}
}

func TestAModelOnTheHubIsFetchedOnceListedAndRemoved(t *testing.T) {
	const name = "someone/tiny"
	dir := encodertest.Folder(t)
	if _, err := Open(t.Context(), name); !errors.Is(err, ErrUnavailable) {
		t.Fatalf("offline: %v", err)
	}
	server := hubtest.New(t, name, os.DirFS(dir))
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_ENDPOINT", server.URL)
	got, requests := encodeCached(t, name), len(server.Requests())
	if !reflect.DeepEqual(got, encodeCached(t, dir)) || !reflect.DeepEqual(got, encodeCached(t, name)) || len(server.Requests()) != requests {
		t.Errorf("other vectors, or the requests %v", server.Requests()[requests:])
	}
	if last := List(t.Context())[len(Pinned())]; last.Name != name || !last.Downloaded || last.Bytes == 0 {
		t.Errorf("listed as %+v", last)
	}

	weights := must(locate(t.Context(), name))(t).path(weightsFile)
	data := must(os.ReadFile(weights))(t)
	data[len(data)-4] ^= 1
	write(t, weights, "", string(data))
	if _, err := Open(t.Context(), name); err == nil || !strings.Contains(err.Error(), "postil encoder remove "+name) {
		t.Errorf("a damaged download gives %v", err)
	}
	if must(Remove(name))(t) < int64(len(data)) || len(List(t.Context())) != len(Pinned()) || len(packedForms(name)) > 0 {
		t.Error("it is not removed")
	}
	if !reflect.DeepEqual(got, encodeCached(t, name)) {
		t.Error("the second download differs")
	}
}

func TestAPinnedNameAcceptsNoOtherFiles(t *testing.T) {
	server := hubtest.New(t, MiniLM, os.DirFS(encodertest.Folder(t)))
	t.Setenv("HF_HUB_OFFLINE", "")
	t.Setenv("HF_ENDPOINT", server.URL)
	_, err := Open(t.Context(), "all-minilm-l6-v2")
	if err == nil || errors.Is(err, ErrUnavailable) || !strings.Contains(err.Error(), "should be "+Pinned()[0].Pin.SHA256[configFile]) {
		t.Errorf("got %v", err)
	}
}
