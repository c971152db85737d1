package subword

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/store"
)

const (
	wordPiece = "WordPiece"
	bpe       = "BPE"
	unigram   = "Unigram"
)

const (
	// maxPieces is eight times the largest vocabulary in common use.
	maxPieces = 1 << 22
	// maxPieceLength bounds the look-ups for each character of a text.
	maxPieceLength     = 4096
	defaultLongestWord = 100
)

type modelSpec struct {
	Type         string
	Unknown      uint32
	HasUnknown   bool
	LongestPiece int     // in bytes
	Prefix       string  // WordPiece: begins each piece of a word but the first
	LongestWord  int     // WordPiece: in characters
	LowestScore  float64 // Unigram
}

// modelFile is the model of a tokenizer.json.
type modelFile struct {
	Type         string          `json:"type"`
	Vocabulary   json.RawMessage `json:"vocab"`
	Merges       []merge         `json:"merges"`
	UnknownPiece *string         `json:"unk_token"`
	UnknownID    *uint32         `json:"unk_id"`
	Prefix       string          `json:"continuing_subword_prefix"`
	Suffix       string          `json:"end_of_word_suffix"`
	LongestWord  int             `json:"max_input_chars_per_word"`
	ByteFallback bool            `json:"byte_fallback"`
	IgnoreMerges bool            `json:"ignore_merges"`
	FuseUnknown  bool            `json:"fuse_unk"`
}

// merge is written as "a b" or as ["a", "b"].
type merge [2]string

func (m *merge) UnmarshalJSON(data []byte) error {
	if bytes.HasPrefix(data, []byte("[")) {
		return json.Unmarshal(data, (*[2]string)(m))
	}
	var both string
	err := json.Unmarshal(data, &both)
	m[0], m[1], _ = strings.Cut(both, " ")
	return err
}

// kind tells the type of a model from its keys where, as in older files, it is not named.
func (m *modelFile) kind() string {
	switch {
	case m.Type != "":
		return m.Type
	case m.Merges != nil:
		return bpe
	case m.UnknownID != nil:
		return unigram
	}
	return wordPiece
}

func (m *modelFile) read(s *modelSpec) (tables, error) {
	*s = modelSpec{Type: m.kind(), Prefix: m.Prefix, LongestWord: cmp.Or(m.LongestWord, defaultLongestWord)}
	switch {
	case len(m.Vocabulary) == 0:
		return tables{}, errors.New("the tokenizer has no vocabulary")
	case m.ByteFallback:
		return tables{}, errors.New("a tokenizer with byte_fallback is not supported")
	case s.Type == unigram:
		return m.readUnigram(s)
	case s.Type == bpe && (m.Prefix != "" || m.Suffix != "" || m.IgnoreMerges || m.FuseUnknown):
		return tables{}, errors.New("of BPE tokenizers, only RoBERTa's byte-level kind is supported")
	case s.Type != bpe && s.Type != wordPiece:
		return tables{}, fmt.Errorf("the tokenizer's model %q is not supported: use WordPiece, BPE or Unigram", s.Type)
	}
	pieces, err := m.piecesByID()
	if err != nil {
		return tables{}, err
	}
	tab, err := newTables(pieces, s)
	if err != nil {
		return tables{}, err
	}
	if m.UnknownPiece != nil {
		s.Unknown, s.HasUnknown = tab.vocabulary.Find(*m.UnknownPiece)
	}
	if s.Type == wordPiece && !s.HasUnknown {
		return tables{}, errors.New("the vocabulary has no token for unknown words")
	}
	err = tab.addMerges(m.Merges)
	return tab, err
}

func (m *modelFile) piecesByID() ([]string, error) {
	var ids map[string]uint32
	if err := json.Unmarshal(m.Vocabulary, &ids); err != nil {
		return nil, fmt.Errorf("the vocabulary: %w", err)
	}
	size := 0
	for _, id := range ids {
		size = max(size, int(id)+1)
	}
	if size > maxPieces {
		return nil, fmt.Errorf("the vocabulary has the id %d, and the limit is %d", size-1, maxPieces-1)
	}
	pieces := make([]string, size)
	for piece, id := range ids {
		if pieces[id] != "" {
			return nil, errors.New("two pieces of the vocabulary have one id")
		}
		pieces[id] = piece
	}
	return pieces, nil
}

func (m *modelFile) readUnigram(s *modelSpec) (tables, error) {
	var entries []namedNumber
	if err := json.Unmarshal(m.Vocabulary, &entries); err != nil {
		return tables{}, fmt.Errorf("the vocabulary: %w", err)
	}
	if m.UnknownID == nil || int(*m.UnknownID) >= len(entries) {
		return tables{}, errors.New("the vocabulary has no token for unknown characters")
	}
	pieces, scores := make([]string, len(entries)), make([]float64, len(entries))
	for id, entry := range entries {
		pieces[id], scores[id] = entry.name, entry.number
	}
	s.Unknown = *m.UnknownID
	s.LowestScore = slices.Min(scores)
	tab, err := newTables(pieces, s)
	tab.scores = scores
	return tab, err
}

func newTables(pieces []string, s *modelSpec) (tables, error) {
	for _, piece := range pieces {
		s.LongestPiece = max(s.LongestPiece, len(piece))
	}
	if len(pieces) > maxPieces || s.LongestPiece > maxPieceLength {
		return tables{}, fmt.Errorf("the vocabulary has %d pieces of up to %d bytes, and the limit is %d of %d", len(pieces), s.LongestPiece, maxPieces, maxPieceLength)
	}
	return tables{vocabulary: store.NewStrings(pieces), merges: store.NewStrings(nil)}, nil
}

func (tab *tables) addMerges(merges []merge) error {
	pairs := make([]string, len(merges))
	tab.merged = make([]uint32, len(merges))
	for rank, m := range merges {
		left, hasLeft := tab.vocabulary.Find(m[0])
		right, hasRight := tab.vocabulary.Find(m[1])
		both, hasBoth := tab.vocabulary.Find(m[0] + m[1])
		if !hasLeft || !hasRight || !hasBoth {
			return fmt.Errorf("the merge of %q and %q uses a piece that the vocabulary lacks", m[0], m[1])
		}
		pairs[rank] = pairKey(left, right)
		tab.merged[rank] = both
	}
	tab.merges = store.NewStrings(pairs)
	return nil
}
