// Package encodertest makes tiny encoders with random weights, for tests that must
// not need the network. Such an encoder knows no meaning, but it gives each word a
// vector of its own, which its context moves a little.
package encodertest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tphakala/simd/f16"
)

// Model describes an encoder.
type Model struct {
	Type                        string // bert, roberta or xlm-roberta, each with its own tokenizer
	Width, Inner, Layers, Heads int
	Positions                   int
	Values                      string // F32, F16 or BF16
	CrossEncoder                bool
	// Words are added to the vocabulary of BERT or XLM-R, which otherwise has Latin letters and their pairs.
	Words []string
	Seed  uint64
}

// Tiny returns a BERT of 3 layers of width 64, which reads 128 tokens at a time.
func Tiny() Model {
	return Model{Type: "bert", Width: 64, Inner: 128, Layers: 3, Heads: 2, Positions: 128, Values: "F32"}
}

// Folder writes Tiny into a temporary folder and returns its path. It also calls Isolate.
func Folder(t testing.TB) string {
	t.Helper()
	Isolate(t)
	return Tiny().Folder(t)
}

// Isolate gives the test empty caches of its own, and keeps it from the hub.
func Isolate(t testing.TB) {
	t.Helper()
	dir := t.TempDir()
	for _, variable := range []string{"XDG_CACHE_HOME", "HOME", "LocalAppData", "HF_HOME"} {
		// Linux finds its cache by the first, and the go command needs the real home.
		if variable != "HOME" || runtime.GOOS == "darwin" {
			t.Setenv(variable, dir)
		}
	}
	t.Setenv("HF_HUB_CACHE", "")
	t.Setenv("POSTIL_VECTORS", dir) // Tests work in memory, where vectors are cached only on request.
	t.Setenv("HF_TOKEN", "")
	t.Setenv("HF_HUB_OFFLINE", "1")
}

// Folder writes the model into a temporary folder and returns its path.
func (m Model) Folder(t testing.TB) string {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "tiny")
	if err := m.Write(dir); err != nil {
		t.Fatal(err)
	}
	return dir
}

// object is a JSON object.
type object = map[string]any

// Write makes dir a Hugging Face folder of the model.
func (m Model) Write(dir string) error {
	tokenizer, vocabulary := m.tokenizer()
	config := object{
		"model_type": m.Type, "hidden_size": m.Width, "intermediate_size": m.Inner, "num_hidden_layers": m.Layers,
		"num_attention_heads": m.Heads, "max_position_embeddings": m.Positions, "vocab_size": vocabulary,
		"type_vocab_size": 2, "pad_token_id": 1, "layer_norm_eps": 1e-5, "hidden_act": "gelu",
	}
	if m.CrossEncoder {
		family := map[string]string{"bert": "Bert", "roberta": "Roberta", "xlm-roberta": "XLMRoberta"}[m.Type]
		config["architectures"] = []string{family + "ForSequenceClassification"}
		config["id2label"] = object{"0": "relevant"}
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, data := range map[string][]byte{"config.json": marshal(config), "tokenizer.json": marshal(tokenizer), "model.safetensors": m.weights(vocabulary)} {
		if err := os.WriteFile(filepath.Join(dir, name), data, 0o666); err != nil {
			return err
		}
	}
	return nil
}

func marshal(value object) []byte {
	data, _ := json.Marshal(value) // it holds only strings and numbers
	return data
}

func (m Model) weights(vocabulary int) []byte {
	random, header := rand.New(rand.NewPCG(m.Seed, 1)), object{}
	var data []byte
	tensor := func(name string, mean, deviation float64, shape ...int) {
		start, length := len(data), 1
		for _, n := range shape {
			length *= n
		}
		for range length {
			data = m.appendValue(data, float32(mean+deviation*random.NormFloat64()))
		}
		if m.CrossEncoder && !strings.HasPrefix(name, "classifier") {
			name = strings.TrimPrefix(m.Type, "xlm-") + "." + name
		}
		header[name] = object{"dtype": m.Values, "shape": shape, "data_offsets": []int{start, len(data)}}
	}
	linear := func(name string, gain float64, in, out int) {
		tensor(name+".weight", 0, gain/math.Sqrt(float64(in)), out, in)
		tensor(name+".bias", 0, 0.05, out)
	}
	norm := func(name string) {
		tensor(name+".LayerNorm.weight", 1, 0.05, m.Width)
		tensor(name+".LayerNorm.bias", 0, 0.05, m.Width)
	}
	tensor("embeddings.word_embeddings.weight", 0, 1, vocabulary, m.Width)
	tensor("embeddings.position_embeddings.weight", 0, 0.1, m.Positions, m.Width)
	tensor("embeddings.token_type_embeddings.weight", 0, 0.1, 2, m.Width)
	norm("embeddings")
	for i := range m.Layers {
		at := fmt.Sprintf("encoder.layer.%d.", i)
		for _, part := range []string{"query", "key", "value"} {
			linear(at+"attention.self."+part, 1, m.Width, m.Width)
		}
		linear(at+"attention.output.dense", 0.5, m.Width, m.Width)
		norm(at + "attention.output")
		linear(at+"intermediate.dense", 1, m.Width, m.Inner)
		linear(at+"output.dense", 0.5, m.Inner, m.Width)
		norm(at + "output")
	}
	if m.CrossEncoder && m.Type == "bert" {
		linear("pooler.dense", 1, m.Width, m.Width)
		linear("classifier", 1, m.Width, 1)
	} else if m.CrossEncoder {
		linear("classifier.dense", 1, m.Width, m.Width)
		linear("classifier.out_proj", 1, m.Width, 1)
	}
	head := marshal(header)
	return append(append(binary.LittleEndian.AppendUint64(nil, uint64(len(head))), head...), data...)
}

func (m Model) appendValue(data []byte, v float32) []byte {
	switch m.Values {
	case "F16":
		return binary.LittleEndian.AppendUint16(data, f16.FromFloat32(v))
	case "BF16":
		return binary.LittleEndian.AppendUint16(data, uint16(math.Float32bits(v)>>16))
	}
	return binary.LittleEndian.AppendUint32(data, math.Float32bits(v))
}
