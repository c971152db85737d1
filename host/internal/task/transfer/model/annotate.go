package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/decode"
)

// Options say how documents are annotated.
type Options struct {
	// Given takes the offsets of a document's spans as the candidates, and gives each
	// one span. Otherwise the spans are found, earlier suggestions are replaced,
	// and people's spans stay.
	Given bool
	// Fresh drops people's spans and decisions too.
	Fresh bool
	// Explain gives each suggestion the words that drove it and, if the model has examples, the nearest.
	Explain bool
}

// Annotate returns the documents with their suggestions, in order. Each is
// annotated on its own, and few are in memory at a time.
func (m *Model) Annotate(ctx context.Context, documents corpus.Stream, options Options) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		progress := work.Start(ctx, "annotating", 0)
		defer progress.Done()
		scanners := make([]*dataset.Scanner, work.Threads(ctx))
		work.Map(ctx, documents, func(worker int, document corpus.Document) (corpus.Document, error) {
			if scanners[worker] == nil {
				scanners[worker] = m.Analyzer.NewScanner()
			}
			defer progress.Add(1)
			return m.annotate(ctx, scanners[worker], document, options)
		})(yield)
	}
}

// AnnotateOne is Annotate for one document. Any number of goroutines may call it.
func (m *Model) AnnotateOne(ctx context.Context, document corpus.Document, options Options) (corpus.Document, error) {
	scanner, ok := m.scanners.Get().(*dataset.Scanner)
	if !ok {
		scanner = m.Analyzer.NewScanner()
	}
	defer m.scanners.Put(scanner)
	return m.annotate(ctx, scanner, document, options)
}

func (m *Model) annotate(ctx context.Context, scanner *dataset.Scanner, document corpus.Document, options Options) (corpus.Document, error) {
	if m.Types != nil {
		document.Origin.Types = m.Types
	}
	if err := document.Check(); err != nil {
		return document, err
	}
	candidates := document.Spans
	document = m.decided(document, options)
	if document.Checked {
		return document.WithSuggestions(nil, nil), nil
	}
	suits := func(h Head) bool { return h.Kind.Given == options.Given }
	if !slices.ContainsFunc(m.Heads, suits) {
		return document, errors.New("the model was not fitted for these options")
	}
	doc := &dataset.Document{Document: m.Analysed[document.Text], Origin: dataset.Target}
	if doc.Document == nil {
		var err error
		doc.Document, err = scanner.AnalyseWith(ctx, m.Plugins.Tokenizer, document.Text)
		if err != nil {
			return document, err
		}
	}
	if m.Embedder.HasWords() {
		// The caller is one of many workers, and has a progress bar of its own.
		if err := m.Embedder.EncodeWords(work.WithThreads(ctx, 1), []*dataset.Document{doc}, &work.Progress{}); err != nil {
			return document, err
		}
	}
	var given []corpus.Span
	var labels []corpus.DocumentLabel
	if options.Given {
		given = slices.SortedStableFunc(slices.Values(candidates), byOffsets)
		given = slices.CompactFunc(given, func(a, b corpus.Span) bool { return byOffsets(a, b) == 0 })
		doc.Annotations = dataset.Locate(doc.Document, given, nil)
	}
	for i, h := range m.Heads {
		if suits(h) && h.Kind.OnDocuments {
			suggested, err := m.suggestLabels(ctx, i, doc)
			if err != nil {
				return document, err
			}
			labels = append(labels, suggested...)
		}
	}
	spans, err := m.suggestSpans(ctx, &request{doc: doc, given: given, options: options})
	if err != nil {
		return document, err
	}
	return document.WithSuggestions(spans, labels), nil
}

// suggest returns the spans of h, which is the head of that number or a variant of it. Where the candidates are given, each span is a copy of its candidate's in given.
func (m *Model) suggest(ctx context.Context, head int, h Head, r *request) ([]corpus.Span, error) {
	doc, given := r.doc, r.given
	h.Top = m.Settings.Suggest.Top
	h.Decoder.Threshold = cmp.Or(float32(m.Settings.Suggest.Threshold), h.Decoder.Threshold)
	prediction, err := h.Predict(ctx, doc)
	if err != nil {
		return nil, err
	}
	if len(m.Plugins.Decoders) > 0 {
		r.addCandidates(prediction, m.AllLabels())
	}
	suggestions := h.Decode(prediction)
	labels, names := m.labelLists()
	spans := make([]corpus.Span, len(suggestions))
	// One array holds the alternatives of all spans.
	alternatives := make([]corpus.Alternative, 0, len(spans)*(min(h.Top, m.Labels.Len())-1))
	for i, s := range suggestions {
		span := &spans[i]
		if given != nil {
			*span = given[s.Candidate]
		} else {
			span.Start, span.End = doc.Points.Point(s.Start), doc.Points.Point(s.End)
		}
		span.Label, span.Name, span.Score = labels.At(int(s.Row)), names.At(int(s.Row)), Round(s.Score)
		span.Alternatives, span.Suggested, span.Explanation = nil, true, nil
		if s.Row == decode.Undecided {
			span.Label, span.Name = dataset.Undecided, ""
		}
		first := len(alternatives)
		for _, hit := range prediction.Labels()[s.Candidate] {
			if hit.Row != s.Row && hit.Score <= s.Score && len(alternatives)-first < h.Top-1 {
				alternatives = append(alternatives, corpus.Alternative{Label: labels.At(int(hit.Row)), Name: names.At(int(hit.Row)), Score: Round(hit.Score)})
			}
		}
		if len(alternatives) > first {
			span.Alternatives = slices.Clip(alternatives[first:])
		}
		if r.options.Explain && s.Row != decode.Undecided {
			span.Explanation, err = m.explain(ctx, head, prediction.Slice(s.Candidate, s.Candidate+1), s.Row)
			if err != nil {
				return nil, err
			}
		}
	}
	return spans, nil
}

func byOffsets(a, b corpus.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }

// Round keeps four decimals of a score, or of a very small one its first digit.
func Round(score float32) float32 {
	scale := 1e4
	for score != 0 && math.Abs(float64(score))*scale < 1 {
		scale *= 10
	}
	return float32(math.Round(float64(score)*scale) / scale)
}
