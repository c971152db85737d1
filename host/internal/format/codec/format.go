// Package codec defines Format, the descriptor that each corpus format exports, and
// holds the plumbing that their readers and writers share.
package codec

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes one corpus format. Only Name is required.
type Format struct {
	// Name is what users give to --input-format and --output-format.
	Name string
	// Extensions are in lower case, with the dot. Messages recommend the first.
	Extensions []string
	// Ambiguous says that other formats use these extensions too, so the content decides.
	Ambiguous bool
	// FolderExtensions are set if Read takes a whole folder, and name the files that it
	// uses. Other formats are given a folder's files one by one.
	FolderExtensions []string
	// EachFile is the extension of a format that writes a file for each document, with plaintext.WriteFiles.
	EachFile string
	// CommonFiles names what Write puts in a folder beside the files of each document.
	CommonFiles []string

	// InlineRecord says that Write stores each document's [Output.Record] and Read returns it in
	// Origin.Record. Otherwise the records are kept in a file beside the output.
	InlineRecord bool

	// Claims recognises a file that has no telling extension by its path, before it is opened.
	Claims func(path string) bool
	// ClaimsFolder recognises a folder by the names of its files.
	ClaimsFolder func(names []string) bool
	// Detect recognises such a file by its first lines. The best match wins.
	Detect func(sample Sample) Match
	// ClaimsJSON recognises a JSON file that Read must take whole, since it is no list of records.
	ClaimsJSON func(outline Outline) bool
	// KeepsTxt reports whether a document with this extra data came from this format,
	// for formats whose files often end in .txt. An output named so is then written in it.
	KeepsTxt func(extra corpus.Extra) bool

	// Read passes each document of an input to emit.
	Read func(in files.Input, options Options, emit Emit) error
	// ReadDocument is for formats that have a file for each document. It fills in a
	// document whose id and position come from the file's name.
	ReadDocument func(in files.Input, options Options, document *corpus.Document) error
	// ReadRecord is for formats of JSON objects, which share extensions and are told
	// apart record by record. If the record has this format's shape, it fills the
	// record's document and reports true. Otherwise it changes nothing.
	ReadRecord func(record *Record, options Options) (bool, error)
	// RecordOptions completes the options before any JSON file is read.
	RecordOptions func(options Options) (Options, error)
	// Write writes the documents, whole or not at all.
	Write func(ctx context.Context, out *Output, documents corpus.Stream) error
}

// Readable reports whether the format has a reader.
func (f Format) Readable() bool { return f.Read != nil || f.ReadDocument != nil || f.ReadRecord != nil }

// IsJSON reports whether all of the format's files are JSON records.
func (f Format) IsJSON() bool { return f.Read == nil && f.ReadRecord != nil }

// IsExtra reports whether extra is a T. It serves as a Format's KeepsTxt.
func IsExtra[T corpus.Extra](extra corpus.Extra) bool {
	_, ok := extra.(T)
	return ok
}

// ErrNoText is what ReadDocument returns for a file such as a scan. In a folder, it is a warning.
var ErrNoText = errors.New("has no text")

// Emit takes a document from a reader. A reader returns Emit's error as it is.
type Emit func(corpus.Document) error

// Outline holds the kinds of the first values in a JSON file, such as '[' for "/0/paragraphs".
type Outline = map[jsontext.Pointer]jsontext.Kind

// SampleLines is the most lines in a Sample.
const SampleLines = 20

// Sample is the start of a file whose format is not yet known.
type Sample struct {
	Input files.Input
	// Lines are trimmed. Blank lines, and comments that start with "# ", are left out.
	Lines []string
}

// First returns the first line, or "" if there is none.
func (s Sample) First() string {
	if len(s.Lines) == 0 {
		return ""
	}
	return s.Lines[0]
}

// Match is how sure a format is that a sample is its own.
type Match int

// The matches, from worst to best.
const (
	NoMatch Match = iota
	Likely
	Certain
)
