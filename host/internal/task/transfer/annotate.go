package transfer

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
)

// Options say how documents are annotated.
type Options struct {
	// Given takes the offsets of a document's spans as the places, and gives each
	// one span. Otherwise the places are found, earlier suggestions are replaced,
	// and people's spans stay.
	Given bool
	// Fresh drops people's spans too.
	Fresh bool
	// Explain gives each suggestion the words that drove it and the nearest example.
	Explain bool
}

// annotator annotates documents. It serves one goroutine.
type annotator struct {
	*scorer
	model   *Model
	scanner *text.Scanner[window.Form]
	tokens  []text.Token
}

// Annotate returns the documents with their suggestions, in order. Each is
// annotated on its own, and few are in memory at a time.
func (m *Model) Annotate(ctx context.Context, documents corpus.Stream, options Options) corpus.Stream {
	return func(yield func(corpus.Document, error) bool) {
		progress := work.Start(ctx, "annotating", 0)
		defer progress.Done()
		annotators := make([]*annotator, work.Threads(ctx))
		work.Map(ctx, documents, func(worker int, document corpus.Document) (corpus.Document, error) {
			if annotators[worker] == nil {
				annotators[worker] = m.newAnnotator(ctx)
			}
			defer progress.Add(1)
			return annotators[worker].annotate(ctx, document, options)
		})(yield)
	}
}

// AnnotateOne is Annotate for one document. Any number of goroutines may call it.
func (m *Model) AnnotateOne(ctx context.Context, document corpus.Document, options Options) (corpus.Document, error) {
	a, ok := m.idle.Get().(*annotator)
	if ok {
		a.cutter.Influence, a.similarity = m.influence.With(ctx), m.similarity.With(ctx)
	} else {
		a = m.newAnnotator(ctx)
	}
	defer m.idle.Put(a)
	return a.annotate(ctx, document, options)
}

func (m *Model) newAnnotator(ctx context.Context) *annotator {
	return &annotator{scorer: m.newScorer(ctx), model: m, scanner: text.NewScanner(m.describe)}
}

func (m *Model) describe(spelling string) window.Form {
	return m.likes.describe(spelling, m.analyzer.Word(spelling))
}

// analyse returns the document of a text. It is valid until the next call.
func (a *annotator) analyse(s string) *window.Document {
	if doc := a.model.analysed[s]; doc != nil {
		return doc
	}
	a.scanner.Trim()
	a.tokens = a.scanner.Scan(a.tokens[:0], s)
	return window.NewDocument(s, a.tokens, a.scanner.Forms, a.model.settings.windowing())
}

func (a *annotator) annotate(ctx context.Context, document corpus.Document, options Options) (corpus.Document, error) {
	if reviewed, ok := a.model.reviewOf(document); ok {
		return reviewed, nil
	}
	if err := document.Check(); err != nil {
		return document, err
	}
	heads := slices.DeleteFunc(slices.Clone(a.model.heads), func(h *head) bool { return (h.Kind == givenPlaces) != options.Given })
	if len(heads) == 0 || options.Explain && a.model.examples == nil {
		return document, errors.New("the model was not fitted for these options")
	}
	doc := a.analyse(document.Text)
	var err error
	if options.Given {
		document.Spans, err = a.label(ctx, heads[0], doc, document.Spans, options)
	} else {
		document.Spans, err = a.find(ctx, heads, doc, document.Spans, options)
	}
	return document, err
}

// label returns a suggestion for each distinct place among the spans, where it has one.
func (a *annotator) label(ctx context.Context, h *head, doc *window.Document, spans []corpus.Span, options Options) ([]corpus.Span, error) {
	spans = slices.Clone(spans)
	slices.SortStableFunc(spans, byPlace)
	spans = slices.CompactFunc(spans, func(a, b corpus.Span) bool { return byPlace(a, b) == 0 })
	s := sheet{doc: doc, places: make([]window.Span, len(spans))}
	for i, span := range spans {
		s.places[i] = placeOf(doc, span)
	}
	if err := a.runInBatches(ctx, h, &s); err != nil {
		return nil, err
	}
	picks := h.pick(&s, float32(a.model.settings.Suggest.Threshold))
	for i, p := range picks {
		spans[i] = spans[p.place]
	}
	return spans[:len(picks)], a.fill(spans, h, &s, picks, options)
}

// find returns people's spans, then the suggestions that are not among them.
func (a *annotator) find(ctx context.Context, heads []*head, doc *window.Document, old []corpus.Span, options Options) ([]corpus.Span, error) {
	var spans []corpus.Span
	for _, h := range heads {
		s := h.openSheet(doc, a.model.settings.Windows)
		if err := a.runInBatches(ctx, h, &s); err != nil {
			return nil, err
		}
		picks := h.pick(&s, cmp.Or(float32(a.model.settings.Suggest.Threshold), h.Threshold))
		if h.Kind == sentences {
			picks = mergeNeighbours(picks)
		}
		found := make([]corpus.Span, len(picks))
		for i, p := range picks {
			found[i] = corpus.Span{Start: doc.Points.Point(p.Start), End: doc.Points.Point(p.End)}
		}
		if err := a.fill(found, h, &s, picks, options); err != nil {
			return nil, err
		}
		if spans == nil {
			spans = found
		} else {
			spans = append(spans, found...)
			slices.SortStableFunc(spans, byPlace)
		}
	}
	if options.Fresh || len(old) == 0 {
		return spans, nil
	}
	kept := corpus.ByPeople(old)
	return append(kept, corpus.Lacking(spans, kept)...), nil
}

// fill writes each pick into the span beside it.
func (a *annotator) fill(spans []corpus.Span, h *head, s *sheet, picks []pick, options Options) (err error) {
	labels, names := a.model.copied()
	alternatives := make([]corpus.Alternative, 0, len(picks)*(min(a.top, a.model.labels.Len())-1))
	for i, p := range picks {
		first := len(alternatives)
		for _, hit := range s.best()[p.place] {
			if hit.Row != p.Row && hit.Score <= p.Score && len(alternatives)-first < a.top-1 {
				alternatives = append(alternatives, corpus.Alternative{Label: labels.At(int(hit.Row)), Name: names.At(int(hit.Row)), Score: round(hit.Score)})
			}
		}
		span := &spans[i]
		span.Label, span.Name, span.Score = labels.At(int(p.Row)), names.At(int(p.Row)), round(p.Score)
		span.Alternatives, span.Suggested, span.Explanation = nil, true, nil
		if len(alternatives) > first {
			span.Alternatives = slices.Clip(alternatives[first:])
		}
		if options.Explain {
			if span.Explanation, err = a.explain(h, s, p); err != nil {
				return err
			}
		}
	}
	return nil
}

func byPlace(a, b corpus.Span) int { return cmp.Or(a.Start-b.Start, a.End-b.End) }
