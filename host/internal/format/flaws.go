package format

import (
	"cmp"
	"context"
	"fmt"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
)

// LogFlaws returns the documents, and logs each kind of flaw in them, with its count and
// first place, when they have first been read to the end.
func LogFlaws(ctx context.Context, documents corpus.Stream) corpus.Stream {
	var once sync.Once
	return func(yield func(corpus.Document, error) bool) {
		var first []corpus.Flaw
		count := map[string]int{}
		for document, err := range documents {
			for _, flaw := range document.Origin.Flaws {
				if count[flaw.Message] == 0 {
					at := document.Origin.Position
					flaw.Path, flaw.Line = cmp.Or(flaw.Path, at.Path), cmp.Or(flaw.Line, at.Line)
					first = append(first, flaw)
				}
				count[flaw.Message]++
			}
			if !yield(document, err) || err != nil {
				return
			}
		}
		once.Do(func() {
			for _, flaw := range first {
				hclog.FromContext(ctx).Warn(flaw.Message, "count", count[flaw.Message], "first", fmt.Sprintf("%s:%d", flaw.Path, flaw.Line))
			}
		})
	}
}
