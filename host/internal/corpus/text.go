package corpus

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"path/filepath"
	"regexp"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/platform/files"
)

// textFile is what a document that is a file of its own carries: its path below
// the folder read, without the extension.
type textFile string

func (textFile) extras() []string { return nil }

// readText reads a file, or each .txt file below a folder, as one document.
func readText(in files.Input, _ Options, emit emit) error {
	if !isFolder(in.Path) {
		document, err := textDocument(in, filepath.Base(in.Path))
		if err != nil {
			return err
		}
		return emit(document)
	}
	names, err := list(in.Path)
	if err != nil {
		return err
	}
	for _, name := range names {
		if files.Ext(name) != ".txt" {
			continue
		}
		document, err := textDocument(files.Input{Path: filepath.Join(in.Path, name), Encoding: in.Encoding}, name)
		if err == nil {
			err = emit(document)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func textDocument(in files.Input, name string) (Document, error) {
	text, err := in.ReadFile()
	document := Document{Text: string(text), origin: place{in.Path, 1}}
	if name = stem(name); in.Path != files.Standard && name != "" {
		document.ID, document.carried = name, textFile(name)
		if id, err := url.PathUnescape(path.Base(name)); err == nil && fileName(id) == path.Base(name) {
			document.ID = strings.TrimSuffix(name, path.Base(name)) + id
		}
	}
	return document, err
}

// fileName returns the path that the document was read from, without the extension, or else a name for its id.
func (d Document) fileName() string {
	if b, ok := carriedBy[*bratDocument](d); ok {
		return b.name
	}
	name, _ := carriedBy[textFile](d)
	return cmp.Or(string(name), fileName(d.ID))
}

// device matches the names that Windows keeps for devices, whatever their extension.
var device = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)^(con|prn|aux|nul|(com|lpt)[1-9¹²³]|con(in|out)\$) *(\.|$)`)
})

// fileName returns a name for an id that is safe on every system: no folder, no
// device and nothing hidden. Each awkward byte becomes %XX, which textDocument undoes.
func fileName(id string) string {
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

// protectBOM doubles a U+FEFF that starts a text, since a reader drops the first.
func protectBOM(text string) string {
	if strings.HasPrefix(text, "\ufeff") {
		return "\ufeff" + text
	}
	return text
}
