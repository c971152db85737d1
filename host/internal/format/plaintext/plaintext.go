// Package plaintext reads text files as documents, and turns ids into file names.
package plaintext

import (
	"fmt"
	"net/url"
	"path"
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "text", Extensions: []string{".txt"}, Ambiguous: true, ReadDocument: read}
}

// FileName returns the path that a document was read from, without the extension, or else a name for its id.
func FileName(d corpus.Document) string {
	if file, ok := corpus.ExtraOf[corpus.FileNamer](d); ok {
		return file.FileName()
	}
	return EscapeID(d.ID)
}

func read(in files.Input, _ codec.Options, document *corpus.Document) error {
	text, err := in.ReadFile()
	document.Text = string(text)
	return err
}

// ReadDocument reads a text file as one document, whose id comes from name.
func ReadDocument(in files.Input, name string) (corpus.Document, error) {
	document := NewDocument(in.Path, codec.Stem(name))
	err := read(in, codec.Options{}, &document)
	return document, err
}

// NewDocument returns the empty document of a file. Its id comes from name, which has no extension.
func NewDocument(file, name string) corpus.Document {
	document := corpus.Document{Origin: corpus.Origin{Position: corpus.Position{Path: file, Line: 1}}}
	if file != files.Standard && name != "" {
		document.ID, document.Origin.Extra = name, corpus.TextFile(name)
		if id, err := url.PathUnescape(path.Base(name)); err == nil && EscapeID(id) == path.Base(name) {
			document.ID = strings.TrimSuffix(name, path.Base(name)) + id
		}
		document.ID = escapeInvalid(document.ID)
	}
	return document
}

// escapeInvalid turns each byte that is not UTF-8 into %XX. Outputs have one character for all
// such bytes, so files that were named in another encoding would come to share an id.
func escapeInvalid(name string) string {
	var valid strings.Builder
	for name != "" {
		c, size := utf8.DecodeRuneInString(name)
		if c == utf8.RuneError && size == 1 {
			fmt.Fprintf(&valid, "%%%02X", name[0])
		} else {
			valid.WriteRune(c)
		}
		name = name[size:]
	}
	return valid.String()
}

// device matches the names that Windows keeps for devices, whatever their extension.
var device = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)[1-9¹²³]|con(in|out)\$) *(\.|$)`)
})

// EscapeID returns a name for an id that is safe on every system: no folder, no
// device and nothing hidden. Each awkward byte becomes %XX, which NewDocument undoes.
func EscapeID(id string) string {
	var name strings.Builder
	for i := range len(id) {
		if b := id[i]; b < ' ' || strings.IndexByte(`/\:*?"<>|%`, b) >= 0 || i == 0 && (b == '.' || b == '~' || device().MatchString(id)) {
			fmt.Fprintf(&name, "%%%02X", b)
		} else {
			name.WriteByte(b)
		}
	}
	return name.String()
}
