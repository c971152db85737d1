package subword

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// component is a normalizer or pre-tokenizer of tokenizer.json. Each type uses a few of the fields.
type component struct {
	Type           string      `json:"type"`
	Normalisers    []component `json:"normalizers,omitzero"`
	Splitters      []component `json:"pretokenizers,omitzero"`
	CleanText      bool        `json:"clean_text,omitzero"`
	HandleChinese  bool        `json:"handle_chinese_chars,omitzero"`
	StripAccents   *bool       `json:"strip_accents,omitzero"`
	Lowercase      bool        `json:"lowercase,omitzero"`
	CharsMap       []byte      `json:"precompiled_charsmap,omitzero"`
	Pattern        pattern     `json:"pattern,omitzero"`
	Content        string      `json:"content,omitzero"`
	StripLeft      bool        `json:"strip_left,omitzero"`
	StripRight     bool        `json:"strip_right,omitzero"`
	Replacement    string      `json:"replacement,omitzero"`
	AddPrefixSpace *bool       `json:"add_prefix_space,omitzero"`
	PrependScheme  string      `json:"prepend_scheme,omitzero"`
	Split          *bool       `json:"split,omitzero"`
	UseRegex       *bool       `json:"use_regex,omitzero"`
}

type pattern struct{ String, Regex string }

// steps returns c, or the parts of c if it is a sequence.
func (c component) steps() (list []component) {
	if c.Type != "Sequence" && c.Type != "" {
		return []component{c}
	}
	for _, part := range slices.Concat(c.Normalisers, c.Splitters) {
		list = append(list, part.steps()...)
	}
	return list
}

func orElse(value *bool, otherwise bool) bool {
	if value == nil {
		return otherwise
	}
	return *value
}

// Parse reads a tokenizer.json. Its settings for padding and truncation are not used.
func Parse(data []byte) (*Tokenizer, error) {
	var file struct {
		Added      []addedToken  `json:"added_tokens"`
		Normaliser component     `json:"normalizer"`
		Splitter   component     `json:"pre_tokenizer"`
		Processor  postProcessor `json:"post_processor"`
		Model      modelFile     `json:"model"`
	}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, err
	}
	s := spec{Added: file.Added, Normalisers: file.Normaliser.steps(), Splitters: file.Splitter.steps()}
	if err := file.Processor.apply(&s); err != nil {
		return nil, err
	}
	tab, err := file.Model.read(&s.Model)
	if err != nil {
		return nil, err
	}
	return assemble(s, tab)
}

// BERTSettings are the keys of tokenizer_config.json that go with a vocab.txt.
type BERTSettings struct {
	Lowercase     *bool `json:"do_lower_case"`
	StripAccents  *bool `json:"strip_accents"`
	HandleChinese *bool `json:"tokenize_chinese_chars"`
}

// ParseVocabulary reads the vocab.txt of a BERT model that is older than tokenizer.json.
func ParseVocabulary(data []byte, settings BERTSettings) (*Tokenizer, error) {
	var pieces []string
	for line := range strings.Lines(strings.TrimPrefix(strings.ToValidUTF8(string(data), "\ufffd"), "\ufeff")) {
		pieces = append(pieces, strings.TrimRight(line, "\r\n"))
	}
	s := spec{
		Normalisers: []component{{
			Type:          "BertNormalizer",
			CleanText:     true,
			HandleChinese: orElse(settings.HandleChinese, true),
			StripAccents:  settings.StripAccents,
			Lowercase:     orElse(settings.Lowercase, true),
		}},
		Splitters: []component{{Type: "BertPreTokenizer"}},
		Model:     modelSpec{Type: wordPiece, Prefix: "##", LongestWord: defaultLongestWord},
	}
	tab, err := newTables(pieces, &s.Model)
	if err != nil {
		return nil, err
	}
	for _, name := range []string{"[UNK]", "[CLS]", "[SEP]", "[PAD]", "[MASK]"} {
		id, ok := tab.vocabulary.Find(name)
		if !ok {
			return nil, fmt.Errorf("the vocabulary has no %s", name)
		}
		s.Added = append(s.Added, addedToken{ID: id, Content: name})
	}
	s.Model.Unknown = s.Added[0].ID
	s.Frame = bertFrame(s.Added[1].ID, s.Added[2].ID)
	return assemble(s, tab)
}

func bertFrame(first, separator uint32) Frame {
	return Frame{Before: []uint32{first}, Between: []uint32{separator}, After: []uint32{separator}, SecondType: 1}
}

// postProcessor says which special tokens frame a text, and whether offsets are trimmed.
type postProcessor struct {
	Type           string          `json:"type"`
	Processors     []postProcessor `json:"processors"`
	TrimOffsets    bool            `json:"trim_offsets"`
	AddPrefixSpace bool            `json:"add_prefix_space"`
	First          namedNumber     `json:"cls"`
	Separator      namedNumber     `json:"sep"`
	Single         []templatePiece `json:"single"`
	Pair           []templatePiece `json:"pair"`
	Special        map[string]struct {
		IDs []uint32 `json:"ids"`
	} `json:"special_tokens"`
}

type templatePiece struct {
	SpecialToken struct{ ID string }
	Sequence     *struct {
		Type uint32 `json:"type_id"`
	}
}

// namedNumber is the array [piece, id] or [piece, score].
type namedNumber struct {
	name   string
	number float64
}

func (n *namedNumber) UnmarshalJSON(data []byte) error {
	return json.Unmarshal(data, &[]any{&n.name, &n.number})
}

func (p postProcessor) apply(s *spec) error {
	if p.TrimOffsets {
		s.TrimOffsets = true
		s.KeepFirstSpace = p.AddPrefixSpace
	}
	switch p.Type {
	case "", "ByteLevel":
	case "Sequence":
		for _, part := range p.Processors {
			if err := part.apply(s); err != nil {
				return err
			}
		}
	case "BertProcessing":
		s.Frame = bertFrame(uint32(p.First.number), uint32(p.Separator.number))
	case "RobertaProcessing":
		separator := uint32(p.Separator.number)
		s.Frame = Frame{Before: []uint32{uint32(p.First.number)}, Between: []uint32{separator, separator}, After: []uint32{separator}}
	case "TemplateProcessing":
		around, _ := p.gaps(p.Single)
		if len(around) != 2 {
			return errors.New("the post-processor's template for one text does not hold one text")
		}
		s.Frame = Frame{Before: around[0], After: around[1]}
		if gaps, lastType := p.gaps(p.Pair); len(gaps) == 3 {
			s.Frame.Between = gaps[1]
			s.Frame.SecondType = lastType
		}
	default:
		return fmt.Errorf("the post-processor %q is not supported", p.Type)
	}
	return nil
}

// gaps returns the special tokens before, between and after the texts of a
// template, and the token type of its last text.
func (p postProcessor) gaps(template []templatePiece) (gaps [][]uint32, lastType uint32) {
	var gap []uint32
	for _, piece := range template {
		if piece.Sequence == nil {
			gap = append(gap, p.Special[piece.SpecialToken.ID].IDs...)
			continue
		}
		gaps = append(gaps, gap)
		gap = nil
		lastType = piece.Sequence.Type
	}
	return append(gaps, gap), lastType
}
