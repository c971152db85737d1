// Package pdf reads the text of a PDF file with PDFium, and joins its lines into paragraphs.
package pdf

import (
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"sync"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Format describes the format.
func Format() codec.Format {
	return codec.Format{Name: "pdf", Extensions: []string{".pdf"}, ReadDocument: read}
}

func read(in files.Input, _ codec.Options, document *corpus.Document) error {
	data, err := in.ReadBinary()
	if err != nil {
		return err
	}
	found, err := recent.get(data)
	switch {
	case err != nil:
		return err
	case found.text == "":
		return fmt.Errorf("%w: if it is a scan, run OCR on it first", codec.ErrNoText)
	case len(found.scanned) > 0:
		document.Warn(0, fmt.Sprintf("%s has pages that are only pictures (%d, the first page %d): if they are scans, run OCR on it first",
			filepath.Base(in.Path), len(found.scanned), found.scanned[0]))
	}
	document.Text = found.text
	return nil
}

// content is what was read from one file.
type content struct {
	text    string
	scanned []int // the numbers of the pages that have a picture and no text
}

// maxRecent is the most bytes of text that stay in memory.
const maxRecent = 64 << 20

// textCache keeps texts by the hash of their files. A command reads its target several
// times, and PDFium takes far longer than all else that is done to a text.
type textCache struct {
	sync.Mutex
	texts map[[sha256.Size]byte]content
	size  int
}

var recent textCache

func (c *textCache) get(data []byte) (content, error) {
	key := sha256.Sum256(data)
	c.Lock()
	defer c.Unlock()
	if found, ok := c.texts[key]; ok {
		return found, nil
	}
	pages, err := extract(data)
	if err != nil {
		return content{}, err
	}
	var found content
	for i, p := range pages {
		if p.scanned {
			found.scanned = append(found.scanned, i+1)
		}
	}
	found.text = reflow(pages)
	if c.texts == nil {
		c.texts = map[[sha256.Size]byte]content{}
	}
	if c.size+len(found.text) <= maxRecent {
		c.texts[key] = found
		c.size += len(found.text)
	}
	return found, nil
}
