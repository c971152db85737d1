package format

import (
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/corpus"
)

// Join returns several corpora as one. An id that an earlier corpus has too gets the
// number of its own corpus before it, as in "2/d1".
func Join(corpora []corpus.Stream) corpus.Stream {
	if len(corpora) == 1 {
		return corpora[0]
	}
	return func(yield func(corpus.Document, error) bool) {
		taken := map[string]bool{}
		for i, documents := range corpora {
			for document, err := range documents {
				for taken[document.ID] {
					document.ID = strconv.Itoa(i+1) + "/" + document.ID
				}
				taken[strings.Clone(document.ID)] = true
				if !yield(document, err) || err != nil {
					return
				}
			}
		}
	}
}
