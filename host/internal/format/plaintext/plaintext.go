// Package plaintext reads text files as documents, and turns ids into file names.
package plaintext

import (
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	txt := []string{".txt"}
	return codec.Format{Name: "text", Extensions: txt, Ambiguous: true, FolderExtensions: txt, Read: read}
}

// FileName returns the path that a document was read from, without the extension, or else a name for its id.
func FileName(d corpus.Document) string {
	if file, ok := corpus.ExtraOf[corpus.FileNamer](d); ok {
		return file.FileName()
	}
	return EscapeID(d.ID)
}

// read reads a file, or each .txt file below a folder, as one document.
func read(in files.Input, _ codec.Options, emit codec.Emit) error {
	if !codec.IsFolder(in.Path) {
		document, err := ReadDocument(in, filepath.Base(in.Path))
		if err != nil {
			return err
		}
		return emit(document)
	}
	names, err := codec.ListFiles(in.Path)
	if err != nil {
		return err
	}
	for _, name := range names {
		if files.Ext(name) != ".txt" {
			continue
		}
		document, err := ReadDocument(files.Input{Path: filepath.Join(in.Path, name), Encoding: in.Encoding}, name)
		if err == nil {
			err = emit(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// ReadDocument reads a text file as one document, whose id comes from name.
func ReadDocument(in files.Input, name string) (corpus.Document, error) {
	text, err := in.ReadFile()
	document := corpus.Document{Text: string(text), Origin: corpus.Origin{Position: corpus.Position{Path: in.Path, Line: 1}}}
	name = codec.Stem(name)
	if in.Path != files.Standard && name != "" {
		document.ID, document.Origin.Extra = name, corpus.TextFile(name)
		if id, err := url.PathUnescape(path.Base(name)); err == nil && EscapeID(id) == path.Base(name) {
			document.ID = strings.TrimSuffix(name, path.Base(name)) + id
		}
	}
	return document, err
}

// device matches the names that Windows keeps for devices, whatever their extension.
var device = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)[1-9¹²³]|con(in|out)\$) *(\.|$)`)
})

// EscapeID returns a name for an id that is safe on every system: no folder, no
// device and nothing hidden. Each awkward byte becomes %XX, which ReadDocument undoes.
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
