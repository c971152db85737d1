package spacy

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/iob"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// isTrainingData recognises pairs, one to a line, in a list or under "annotations", and
// the paragraphs that spaCy 2 trained on.
func isTrainingData(outline codec.Outline) bool {
	for _, at := range []jsontext.Pointer{"", "/0", "/annotations/0", "/annotations/1"} {
		if outline[at+"/0"] == '"' && outline[at+"/1"] == '{' || outline[at+"/paragraphs/0/sentences"] == '[' {
			return true
		}
	}
	return false
}

// trainingReader finds examples wherever they stand in lists.
type trainingReader struct {
	*jsontext.Decoder
	data    []byte
	at      corpus.Position
	counted int64 // the offset up to which lines are counted
	emit    codec.Emit
}

func readTraining(in files.Input, _ codec.Options, emit codec.Emit) error {
	data, err := in.ReadFile()
	if err != nil {
		return err
	}
	r := trainingReader{Decoder: jsontext.NewDecoder(bytes.NewBuffer(data), rawjson.Lenient()), data: data, at: corpus.Position{Path: in.Path, Line: 1}, emit: emit}
	for err == nil {
		err = r.value()
	}
	if err == io.EOF { //nolint:errorlint // a wrapped EOF is a file cut short
		return nil
	}
	return files.At(in.Path, r.at.Line, records.Explain(err))
}

func (r *trainingReader) value() error {
	kind := r.PeekKind()
	if kind == 0 || kind == 'n' { // an annotation tool writes null for a text that was skipped
		return r.SkipValue()
	}
	if _, err := r.ReadToken(); err != nil {
		return err
	}
	r.at.Line += bytes.Count(r.data[r.counted:r.InputOffset()], []byte{'\n'})
	r.counted = r.InputOffset()
	var err error
	switch {
	case kind == '[' && r.PeekKind() == '"':
		err = r.pair()
	case kind == '[':
		for err == nil && r.PeekKind() != ']' {
			err = r.value()
		}
	case kind == '{':
		for err == nil && r.PeekKind() != '}' {
			err = r.member()
		}
	default:
		err = errNoPair
	}
	if err == nil {
		_, err = r.ReadToken()
	}
	return err
}

var errNoPair = errors.New(`expected a pair such as ["text", {"entities": [[0, 4, "LABEL"]]}]`)

func (r *trainingReader) pair() error {
	document := corpus.Document{Origin: corpus.Origin{Position: r.at}}
	if err := json.UnmarshalDecode(r.Decoder, &document.Text); err != nil {
		return err
	}
	if r.PeekKind() == ']' {
		return errNoPair
	}
	annotations, err := r.ReadValue()
	if err != nil {
		return err
	}
	document.Origin.Meta = rawjson.Object(annotations.Clone())
	if annotations.Kind() != '{' || r.PeekKind() != ']' && r.PeekKind() != 0 {
		return errNoPair
	}
	if err := readAnnotations(&document); err != nil {
		return err
	}
	return r.emit(document)
}

func (r *trainingReader) member() error {
	name, err := r.ReadToken()
	if err != nil {
		return err
	}
	switch name.String() {
	case "annotations":
		return r.value()
	case "text":
		return errNoPair
	case "paragraphs":
		var paragraphs []paragraph
		err = json.UnmarshalDecode(r.Decoder, &paragraphs)
		for i := 0; err == nil && i < len(paragraphs); i++ {
			err = r.emit(paragraphs[i].document(r.at))
		}
		return err
	}
	return r.SkipValue()
}

// paragraph is a document of spaCy 2's training format, whose tokens have BILUO tags.
type paragraph struct {
	Raw       string `json:"raw"`
	Sentences []struct {
		Tokens []struct {
			Orth  string  `json:"orth"`
			Space *string `json:"space"`
			NER   string  `json:"ner"`
		} `json:"tokens"`
	} `json:"sentences"`
	Cats []struct {
		Label string         `json:"label"`
		Value jsontext.Value `json:"value"`
	} `json:"cats"`
}

// document places the tokens in the raw text or, where they are not in it, joins them.
func (p paragraph) document(at corpus.Position) corpus.Document {
	var (
		joined strings.Builder
		words  []string
		tags   []iob.Tag
	)
	for _, sentence := range p.Sentences {
		for _, token := range sentence.Tokens {
			tag, _ := iob.Parse(token.NER) // "-" stands for an unknown tag
			words, tags = append(words, token.Orth), append(tags, tag)
			joined.WriteString(token.Orth)
			if token.Space == nil || *token.Space != "" {
				joined.WriteByte(' ')
			}
		}
	}
	document := corpus.Document{Text: p.Raw, Origin: corpus.Origin{Position: at}}
	tokens := iob.Locate(p.Raw, words)
	if len(tokens) < len(words) {
		document.Text = joined.String()
		tokens = iob.Locate(document.Text, words)
		document.Text = string([]rune(document.Text)[:tokens[len(tokens)-1].End])
	}
	document.Spans = iob.Decode(tokens, tags)
	for _, category := range p.Cats {
		if applies(category.Value) {
			document.Labels = append(document.Labels, corpus.DocumentLabel{Label: category.Label})
		}
	}
	return document
}
