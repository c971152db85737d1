package transfer

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"slices"
	"unicode/utf8"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/work"
)

// maxStudied is the most bytes of target text that fitting holds. Of a larger
// target it takes every second document, or every fourth, and so on.
const maxStudied = 32 << 20

// material is the inputs as they were read.
type material struct {
	Documents [fromTarget + 1][]corpus.Document // by origin
	Labels    []corpus.Label
	words     *text.Corpus // of the first texts, which were scanned as they were read
}

func gather(ctx context.Context, in Inputs) (*material, error) {
	progress := work.Start(ctx, "reading", 0)
	defer progress.Done()
	m := &material{words: &text.Corpus{}}
	streams := [...]corpus.Stream{fromSource: in.Source, fromReview: in.Reviewed, fromTarget: in.Target}
	err := work.For(ctx, len(streams), func(_, from int) error {
		if streams[from] == nil {
			return nil
		}
		texts := m.keep(ctx, origin(from), streams[from], progress)
		if origin(from) == fromSource && !cache.Active(ctx) { // a cache may have the analysis
			return m.words.Scan(work.WithThreads(ctx, max(1, work.Threads(ctx)-1)), texts) // reading keeps one busy
		}
		for _, err := range texts {
			if err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	m.Labels = in.Labels
	for _, label := range in.Labels {
		for _, name := range append([]string{label.Name}, label.Synonyms...) {
			if name != "" {
				span := corpus.Span{End: utf8.RuneCountInString(name), Label: label.ID}
				m.Documents[fromLabels] = append(m.Documents[fromLabels], corpus.Document{Text: name, Spans: []corpus.Span{span}})
			}
		}
	}
	return m, nil
}

// keep adds the documents of a stream to the material, and yields their texts.
func (m *material) keep(ctx context.Context, from origin, documents corpus.Stream, progress *work.Progress) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		kept, size, stride, n := &m.Documents[from], 0, 1, -1
		for document, err := range documents {
			if err = cmp.Or(err, context.Cause(ctx)); err == nil {
				progress.Add(1)
				if n++; n%stride != 0 {
					continue
				}
				err = document.Check()
			}
			if !yield(document.Text, err) || err != nil {
				return
			}
			*kept, size = append(*kept, document), size+len(document.Text)
			if from == fromTarget && size > maxStudied && len(*kept) > 1 {
				*kept, size = everySecond(*kept)
				stride *= 2
			}
		}
	}
}

// withoutSuggestions leaves out a source's unchecked suggestions, and the documents
// that have nothing else: nobody has said that those have no annotation.
func withoutSuggestions(source corpus.Stream, log hclog.Logger) corpus.Stream {
	suggested := func(s corpus.Span) bool { return s.Suggested }
	return func(yield func(corpus.Document, error) bool) {
		dropped, left := 0, 0
		for document, err := range source {
			all := len(document.Spans)
			if slices.ContainsFunc(document.Spans, suggested) {
				document.Spans = corpus.ByPeople(document.Spans)
			}
			dropped, left = dropped+all-len(document.Spans), left+len(document.Spans)
			if (err != nil || all == 0 || len(document.Spans) > 0) && !yield(document, err) {
				return
			}
		}
		const remedy = "if they have been checked, use --set training.suggestions=true"
		if dropped > 0 && left == 0 {
			yield(corpus.Document{}, fmt.Errorf("%w, only suggestions: %s", ErrUnannotatedSource, remedy))
		} else if dropped > 0 {
			log.Warn("the source's suggestions are not learned: "+remedy, "suggestions", dropped)
		}
	}
}

func everySecond(documents []corpus.Document) (kept []corpus.Document, size int) {
	for i := 0; i < len(documents); i += 2 {
		kept, size = append(kept, documents[i]), size+len(documents[i].Text)
	}
	return kept, size
}

func (m *material) key() cache.Key {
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
