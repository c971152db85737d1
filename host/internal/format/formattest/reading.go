package formattest

import (
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/codec"
)

// Reading returns Show of a corpus, or else its error.
func Reading(path string, options codec.Options) string {
	documents, err := corpus.Collect(format.Read(path, options))
	if err != nil {
		return err.Error()
	}
	return Show(documents)
}

// FuzzRewrite checks that what is read from a file of the given name can be written in a
// format with one more suggestion, and then reads back with the same text.
func FuzzRewrite(f *testing.F, name, as string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		documents, err := corpus.Collect(format.Read(Put(t, name, content), codec.Options{}))
		if err != nil || len(documents) == 0 || len(documents[0].Text) < 12 {
			return
		}
		path, _ := Save(t, name, codec.Options{Format: as}, Rerun(documents[0], Suggestion(1, 3, "A")))
		Equal(t, Collect(t, format.Read(path, codec.Options{Format: as}))[0].Text, documents[0].Text)
	})
}
