package encoder

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"io"
	"os"

	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/subword"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/store"
)

// OpenFloat32 returns the encoder without quantising it, to measure what that costs.
// It is four times as large and as slow, and can be neither stored nor cached.
func OpenFloat32(ctx context.Context, use string) (*Encoder, error) {
	s, err := locate(ctx, use)
	if err != nil {
		return nil, err
	}
	return s.read(func(_ *Encoder, weights io.ReaderAt, size int64) (*bert.Model, error) {
		return bert.ReadFloat32(s.config, weights, size)
	})
}

func (s *source) quantise(ctx context.Context) (*Encoder, error) {
	e, err := s.read(func(e *Encoder, weights io.ReaderAt, size int64) (*bert.Model, error) {
		return bert.ReadInt8(ctx, s.config, weights, size, e.sample(s.config.MaxLength()))
	})
	if err != nil {
		return nil, err
	}
	unnamed := &Encoder{about: description{Pooling: e.about.Pooling}, tokenizer: e.tokenizer, model: e.model, centres: e.centres}
	hash := sha256.New()
	if err := unnamed.save(hash); err != nil {
		return nil, err
	}
	e.about.ID = hex.EncodeToString(hash.Sum(nil))
	return e, nil
}

func (e *Encoder) save(out io.Writer) error {
	w := store.NewWriter(packedFormat)
	e.Put(w, packedSection)
	return w.Save(out)
}

func (s *source) read(readModel func(e *Encoder, weights io.ReaderAt, size int64) (*bert.Model, error)) (*Encoder, error) {
	e := &Encoder{about: description{Name: s.name}}
	if s.snapshot != nil {
		e.about.Commit = s.snapshot.Commit
	}
	var err error
	e.about.Pooling, err = s.readPooling()
	if err != nil {
		return nil, err
	}
	e.tokenizer, err = s.readTokenizer()
	if err != nil {
		return nil, err
	}
	if err := compatible(e.tokenizer, &s.config); err != nil {
		return nil, files.At(s.dir, 0, err)
	}
	if err := s.verify(weightsFile); err != nil {
		return nil, err
	}
	weights, err := os.Open(s.path(weightsFile))
	if err != nil {
		return nil, err
	}
	defer weights.Close()
	info, err := weights.Stat()
	if err != nil {
		return nil, err
	}
	e.model, err = readModel(e, weights, info.Size())
	if err != nil {
		return nil, files.At(weights.Name(), 0, err)
	}
	e.findCentres()
	return e, nil
}

func (s *source) readTokenizer() (t *subword.Tokenizer, err error) {
	var settings subword.BERTSettings
	if err := s.parse(tokenizerConfigFile, into(&settings)); err != nil {
		return nil, err
	}
	file, parse := tokenizerFile, subword.Parse
	if s.has(vocabularyFile) {
		file = vocabularyFile
		parse = func(data []byte) (*subword.Tokenizer, error) { return subword.ParseVocabulary(data, settings) }
	}
	err = s.parse(file, func(data []byte) (err error) {
		t, err = parse(data)
		return err
	})
	return t, err
}

func into[T any](value *T) func([]byte) error {
	return func(data []byte) error { return json.Unmarshal(data, value) }
}
