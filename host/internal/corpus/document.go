// Package corpus holds annotated documents, and reads and writes them in the
// formats of annotation tools.
package corpus

import "iter"

// Document is a text with its annotations.
type Document struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	Spans []Span `json:"spans"`
}

// Span is one annotation. Offsets count Unicode code points, End exclusive.
type Span struct {
	Start int    `json:"start"`
	End   int    `json:"end"`
	Label string `json:"label"`
	// Name is the label's readable name, where a table of labels gives one.
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score,omitempty"`
	// Alternatives are the next best labels, best first.
	Alternatives []Alternative `json:"alternatives,omitempty"`
	// Suggested marks a span that Postil made and no person has checked.
	Suggested   bool         `json:"suggested,omitempty"`
	Explanation *Explanation `json:"explanation,omitempty"`
}

// Alternative is a label that came after the best one.
type Alternative struct {
	Label string  `json:"label"`
	Name  string  `json:"name,omitempty"`
	Score float32 `json:"score"`
}

// Explanation says why a span was suggested.
type Explanation struct {
	// Words drove the suggestion, the strongest first.
	Words   []string `json:"words"`
	Example *Example `json:"example,omitempty"`
}

// Example is an annotated passage of the source corpus.
type Example struct {
	Document string `json:"document"`
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Text     string `json:"text"`
}

// Label is a row of a table of labels.
type Label struct {
	ID       string
	Name     string
	Synonyms []string
}

// Stream yields the documents of a corpus and ends at the first error. Ranging
// over it again starts from the first document.
type Stream = iter.Seq2[Document, error]

// Of returns a stream of the given documents.
func Of(documents []Document) Stream {
	return func(yield func(Document, error) bool) {
		for _, document := range documents {
			if !yield(document, nil) {
				return
			}
		}
	}
}

// Collect reads a whole stream into memory.
func Collect(stream Stream) ([]Document, error) {
	var documents []Document
	for document, err := range stream {
		if err != nil {
			return nil, err
		}
		documents = append(documents, document)
	}
	return documents, nil
}
