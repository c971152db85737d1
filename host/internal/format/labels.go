package format

import (
	"os"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/labels"
	"github.com/postil/postil/host/internal/platform/files"
)

// ReadLabels reads a table of labels, a codebook, or a vocabulary in SKOS, OWL or OBO.
func ReadLabels(path, encoding string) ([]corpus.Label, error) {
	return labels.Read(files.Rereadable(path, encoding))
}

// IsLabelTable reports whether path is a file for ReadLabels rather than a corpus.
// A table that can be read as either is a corpus.
func IsLabelTable(path string, options Options) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	if !labels.Recognise(files.Input{Path: path, Encoding: options.Encoding}) {
		return false
	}
	for _, err := range Read(path, options) {
		return err != nil
	}
	return true
}
