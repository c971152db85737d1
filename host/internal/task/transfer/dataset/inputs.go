package dataset

import (
	"cmp"
	"context"
	"fmt"
	"iter"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/work"
)

// maxTargetBytes is the most target text that fitting holds. Of a larger target it
// takes every second document, or every fourth, and so on.
const maxTargetBytes = 32 << 20

// Inputs is what a model learns from. Only Source is required.
type Inputs struct {
	Source corpus.Stream
	// Target is the corpus to adapt to. Its labels are never read, and the offsets of
	// its spans only where the candidates are given.
	Target corpus.Stream
	// Unlabelled is read as the Target if there is none and the source is segments alone, which need other text beside them.
	Unlabelled corpus.Stream
	// Reviewed holds the target documents with a person's decisions. Only those that are Checked are complete.
	Reviewed corpus.Stream
	// Labels adds names, synonyms, definitions and examples. With it, the source may be empty.
	Labels []corpus.Label
	// Tokenizer is set by fitting, from the config.
	Tokenizer Tokenizer
	// OwnLanguage detects the target's language apart from the source's, and analyses the target by it.
	OwnLanguage bool
}

// rawInputs holds the inputs as they were read.
type rawInputs struct {
	documents [Target + 1][]corpus.Document // by origin
	labels    []corpus.Label
	words     *text.Corpus // of the first texts, which were tokenised as they were read

	table []tableDocument

	onlySegments, ownLanguage bool
}

func read(ctx context.Context, in Inputs) (*rawInputs, error) {
	progress := work.Start(ctx, "reading", 0)
	defer progress.Done()
	raw := &rawInputs{labels: in.Labels, table: tableDocuments(in.Labels), ownLanguage: in.OwnLanguage, words: &text.Corpus{}}
	streams := [...]corpus.Stream{Source: in.Source, Reviewed: in.Reviewed, Target: in.Target}
	err := work.For(ctx, len(streams), func(_, origin int) error {
		if streams[origin] == nil {
			return nil
		}
		texts := raw.keep(ctx, Origin(origin), streams[origin], progress)
		// The source is tokenised while one thread reads it, unless a cache may have its analysis.
		if Origin(origin) == Source && !cache.Active(ctx) {
			return raw.words.Scan(work.WithThreads(ctx, max(1, work.Threads(ctx)-1)), texts)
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
	raw.onlySegments = onlySegments(raw.documents[Source])
	if raw.onlySegments && in.Target == nil && in.Unlabelled != nil {
		for _, err := range raw.keep(ctx, Target, in.Unlabelled, progress) {
			if err != nil {
				return nil, err
			}
		}
	}
	for _, row := range raw.table {
		raw.documents[LabelName] = append(raw.documents[LabelName], row.document())
	}
	return raw, nil
}

// keep stores the documents of a stream, and yields their texts.
func (raw *rawInputs) keep(ctx context.Context, origin Origin, documents corpus.Stream, progress *work.Progress) iter.Seq2[string, error] {
	return func(yield func(string, error) bool) {
		kept := &raw.documents[origin]
		size, stride, position := 0, 1, -1
		for document, err := range documents {
			progress.Add(1)
			position++
			err = cmp.Or(err, context.Cause(ctx))
			if err == nil && position%stride != 0 {
				continue
			}
			err = cmp.Or(err, document.Check())
			if !yield(document.Text, err) || err != nil {
				return
			}
			*kept = append(*kept, document)
			size += len(document.Text)
			if origin == Target && size > maxTargetBytes && len(*kept) > 1 {
				*kept, size = everySecond(*kept)
				stride *= 2
			}
		}
	}
}

func everySecond(documents []corpus.Document) (kept []corpus.Document, size int) {
	for i := 0; i < len(documents); i += 2 {
		kept = append(kept, documents[i])
		size += len(documents[i].Text)
	}
	return kept, size
}

// WithoutSuggestions makes a source's unchecked suggestions Undecided, and leaves out the
// documents that have nothing else, since nobody has said that those have no annotation.
func WithoutSuggestions(source corpus.Stream, log hclog.Logger) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		dropped, left := 0, 0
		for document, err := range source {
			document, suggestions := undecide(document)
			byPeople := len(document.Spans) + len(document.Labels) - suggestions
			dropped += suggestions
			left += byPeople
			if (err != nil || suggestions == 0 || byPeople+len(document.Rejected) > 0) && !yield(document, err) {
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

// key identifies all of the inputs that fitting may read.
func (raw *rawInputs) key() cache.Key {
	key := cache.NewKey("analysis", raw.labels, raw.ownLanguage)
	for origin, documents := range raw.documents {
		for _, document := range documents {
			var offsets []int
			var labels []string
			for _, span := range document.Spans {
				offsets = append(offsets, span.Start, span.End)
				if Origin(origin) != Target {
					labels = append(labels, span.Label)
				}
			}
			key = key.With(origin, document.ID, document.Text, offsets, labels)
			if Origin(origin) != Target {
				key = key.With(document.Labels, document.Rejected, document.Checked)
			}
		}
	}
	return key
}
