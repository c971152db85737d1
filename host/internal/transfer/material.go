package transfer

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/cache"
	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/work"
)

// maxStudied is the most bytes of target text that fitting holds. Of a larger
// target it takes every second document, or every fourth, and so on.
const maxStudied = 32 << 20

// material is the inputs as they were read.
type material struct {
	Documents [fromTarget + 1][]corpus.Document // by origin
	Labels    []corpus.Label
}

func gather(ctx context.Context, in Inputs) (m material, err error) {
	progress := work.Start(ctx, "reading", 0)
	defer progress.Done()
	streams := [...]corpus.Stream{fromSource: in.Source, fromReview: in.Reviewed, fromTarget: in.Target}
	err = work.For(ctx, len(streams), func(_, from int) error {
		if streams[from] == nil {
			return nil
		}
		kept, size, stride, n := &m.Documents[from], 0, 1, -1
		for document, err := range streams[from] {
			if err = cmp.Or(err, context.Cause(ctx)); err != nil {
				return err
			}
			progress.Add(1)
			if n++; n%stride != 0 {
				continue
			}
			if err := document.Check(); err != nil {
				return document.Errorf("%w", err)
			}
			*kept, size = append(*kept, document), size+len(document.Text)
			if origin(from) == fromTarget && size > maxStudied && len(*kept) > 1 {
				*kept, size = everySecond(*kept)
				stride *= 2
			}
		}
		return nil
	})
	m.Labels = in.Labels
	for _, label := range in.Labels {
		for _, name := range append([]string{label.Name}, label.Synonyms...) {
			if name != "" {
				span := corpus.Span{End: utf8.RuneCountInString(name), Label: label.ID}
				m.Documents[fromLabels] = append(m.Documents[fromLabels], corpus.Document{Text: name, Spans: []corpus.Span{span}})
			}
		}
	}
	return m, err
}

// dropSuggestions leaves out the source's unchecked suggestions, and the documents
// that have nothing else: nobody has said that those have no annotation.
func (m *material) dropSuggestions(log hclog.Logger) error {
	suggested := func(s corpus.Span) bool { return s.Suggested }
	kept, dropped, left := m.Documents[fromSource][:0], 0, 0
	for _, document := range m.Documents[fromSource] {
		all := len(document.Spans)
		if slices.ContainsFunc(document.Spans, suggested) {
			document.Spans = slices.DeleteFunc(slices.Clone(document.Spans), suggested)
		}
		if dropped, left = dropped+all-len(document.Spans), left+len(document.Spans); all == 0 || len(document.Spans) > 0 {
			kept = append(kept, document)
		}
	}
	const remedy = "if they have been checked, use --set training.suggestions=true"
	if m.Documents[fromSource] = kept; dropped > 0 && left == 0 {
		return fmt.Errorf("%w, only suggestions: %s", ErrUnannotatedSource, remedy)
	} else if dropped > 0 {
		log.Warn("the source's suggestions are not learned: "+remedy, "suggestions", dropped)
	}
	return nil
}

func everySecond(documents []corpus.Document) (kept []corpus.Document, size int) {
	for i := 0; i < len(documents); i += 2 {
		kept, size = append(kept, documents[i]), size+len(documents[i].Text)
	}
	return kept, size
}

func (m material) key() cache.Key {
	key := cache.NewKey("analysis", m.Labels)
	for from, documents := range m.Documents {
		for _, document := range documents {
			var offsets []int
			var labels []string
			for _, span := range document.Spans {
				if offsets = append(offsets, span.Start, span.End); origin(from) != fromTarget {
					labels = append(labels, span.Label)
				}
			}
			key = key.With(from, document.ID, document.Text, offsets, labels)
		}
	}
	return key
}
