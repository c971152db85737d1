package corpus

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
)

// Options say how a corpus is read or written. The zero value suits most files.
type Options struct {
	// Format is one of Formats, or empty to go by the extension and the content.
	Format string
	// Encoding is that of the text files read, such as "windows-1252", or empty
	// for UTF-8. Outputs are always UTF-8. For reading, both it and Format may
	// hold lines of the form FILE=NAME, each for one file or folder.
	Encoding string
	// LabelFrom picks the label where an annotation has both a type and a
	// concept id: "type" (brat's default) or "id" (PubTator's). The type of an
	// OpenIE triple is its predicate.
	LabelFrom string
	// TextColumn names the column of a table, or the key of a JSON record or a
	// Label Studio task, that holds the text.
	TextColumn string
	// LabelColumn names the column of a table that holds the label, or gives
	// the number, from 1, of the column of tags in a CoNLL file.
	LabelColumn string
	// LabelConfig is the path of a Label Studio labelling config, from which
	// the data key and the names in predictions are taken.
	LabelConfig string
}

// emit takes a document from a reader. A reader returns emit's error as it is.
type emit func(Document) error

type format struct {
	name       string
	extensions []string
	read       func(in files.Input, options Options, emit emit) error         // nil if write only
	write      func(ctx context.Context, out *output, documents Stream) error // nil if read only
}

func formats() []format {
	return []format{
		{"jsonl", []string{".jsonl", ".ndjson", ".native"}, readJSON, writeNative},
		{"prodigy", nil, readJSON, writeNative},
		{"doccano", nil, readJSON, writeDoccano},
		{"labelstudio", []string{".json"}, readJSON, writeTasks},
		{"labelconfig", nil, nil, writeLabelConfig},
		{"brat", []string{".ann", ".brat"}, readBrat, writeBrat},
		{"pubtator", []string{".pubtator"}, readPubTator, writePubTator},
		{"conll", []string{".conll", ".bio", ".iob", ".iob2"}, readCoNLL, writeCoNLL},
		sheetFormat("csv"), sheetFormat("tsv"), sheetFormat("xlsx"),
		{"qdpx", []string{".qdpx"}, readProject, writeProject},
		{"text", []string{".txt"}, readText, nil},
		{"openie", []string{".oie"}, readOpenIE, nil},
	}
}

// Formats returns the names of the formats that can be read, and of those that can be written.
func Formats() (readable, writable []string) {
	for _, f := range formats() {
		if f.read != nil {
			readable = append(readable, f.name)
		}
		if f.write != nil {
			writable = append(writable, f.name)
		}
	}
	return readable, writable
}

// choose returns the format that the options name, or else the one that guess does.
func (o Options) choose(guess func() (string, error)) (_ format, err error) {
	if !slices.Contains([]string{"", "id", "type"}, o.LabelFrom) {
		return format{}, fmt.Errorf("labels come from id or type, not from %q", o.LabelFrom)
	}
	name := strings.ToLower(o.Format)
	if name == "" {
		if name, err = guess(); err != nil {
			return format{}, err
		}
	}
	for _, f := range formats() {
		if f.name == strings.ReplaceAll(name, "-", "") || slices.Contains(f.extensions, "."+name) {
			return f, nil
		}
	}
	known, _ := Formats()
	return format{}, fmt.Errorf("unknown format %q: use one of %s", name, strings.Join(known, ", "))
}

// byExtension returns the name of the format that path's extension stands for, if any.
func byExtension(path string) string {
	for _, f := range formats() {
		if slices.Contains(f.extensions, files.Ext(path)) {
			return f.name
		}
	}
	return ""
}
