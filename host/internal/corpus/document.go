// Package corpus defines annotated documents and a person's decisions about them.
// It does no I/O: package format reads and writes them.
package corpus

import (
	"encoding/binary"
	"iter"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// Document is a text with its annotations.
type Document struct {
	ID    string `json:"id"`
	Text  string `json:"text"`
	Spans []Span `json:"spans"`
	// Labels are on the whole document.
	Labels []DocumentLabel `json:"document_labels,omitempty"`
	// Rejected holds the suggestions that a person has turned down.
	Rejected []Rejection `json:"rejected,omitempty"`
	// Checked says that a person has read the whole document, so that it lacks no annotation.
	Checked bool `json:"checked,omitempty"`

	// Origin is filled by readers, and lets a writer keep what else the file held.
	Origin Origin `json:"-"`
}

// Errorf returns an error about the document that names the file and the line
// it was read from.
func (d Document) Errorf(format string, args ...any) error {
	at := d.Origin.Position
	return files.Errorf(at.Path, at.Line, "document %q: "+format, append([]any{d.ID}, args...)...)
}

// Unlabelled returns the error for a training span that has no label.
func (d Document) Unlabelled(span Span) error {
	if from, ok := SpanExtra[interface{ Unlabelled() error }](span); ok {
		return from.Unlabelled()
	}
	return d.Errorf("the span from %d to %d has no label", span.Start, span.End)
}

// DocumentLabel is a label on a whole document. Its fields mean what a Span's do.
type DocumentLabel struct {
	Label     string  `json:"label"`
	Name      string  `json:"name,omitempty"`
	Score     float32 `json:"score,omitempty"`
	Suggested bool    `json:"suggested,omitempty"`
}

// Position is where a document starts in a file.
type Position struct {
	Path string
	Line int
}

// Label is a row of a table of labels.
type Label struct {
	ID       string
	Name     string
	Synonyms []string
	// Definition and Examples are a codebook's: what the label means, and passages that have it.
	Definition string
	Examples   []string
}

// Stream yields the documents of a corpus and ends at the first error. Ranging
// over it again starts from the first document.
type Stream = iter.Seq2[Document, error]

// Of returns a stream of the given documents.
func Of(documents []Document) Stream { return work.Items(documents) }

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

// Normalize checks the spans against the text, and drops repeats.
func (d *Document) Normalize() error {
	if err := d.Check(); err != nil {
		return err
	}
	d.Spans = Distinct(d.Spans)
	d.Labels = distinctLabels(d.Labels)
	return nil
}

// distinctLabels drops duplicates, and prefers a person's label to a suggestion.
func distinctLabels(labels []DocumentLabel) (kept []DocumentLabel) {
	first := map[string]int{}
	for _, label := range labels {
		if i, ok := first[label.Label]; !ok {
			first[label.Label] = len(kept)
			kept = append(kept, label)
		} else if kept[i].Suggested && !label.Suggested {
			kept[i] = label
		}
	}
	return kept
}

// Check returns an error if a span or a rejection is empty or does not lie within the text.
func (d Document) Check() error {
	if len(d.Spans)+len(d.Rejected) == 0 {
		return nil
	}
	length := countPoints(d.Text)
	for _, span := range d.Spans {
		if err := span.Check(length); err != nil {
			return d.Errorf("%w", err)
		}
	}
	for _, r := range d.Rejected {
		if err := (Span{Start: r.Start, End: r.End}).Check(length); err != nil && (r.Start != 0 || r.End != 0) {
			return d.Errorf("among its rejections, %w", err)
		}
	}
	return nil
}

// countPoints is utf8.RuneCountInString that passes over ASCII eight bytes at a time,
// since every stage checks the documents that it is given.
func countPoints(text string) (count int) {
	const highBits = 0x8080808080808080
	for len(text) >= 8 {
		if binary.LittleEndian.Uint64([]byte(text[:8]))&highBits == 0 {
			text, count = text[8:], count+8
		} else {
			_, size := utf8.DecodeRuneInString(text)
			text, count = text[size:], count+1
		}
	}
	return count + utf8.RuneCountInString(text)
}
