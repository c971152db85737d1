package spaneval

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/work"
)

// Gold is annotated documents to score predictions against. It is safe for concurrent use.
type Gold struct {
	Documents []corpus.Document
	// Spans is the number of annotations, and Counted of those whose label counts.
	Spans, Counted int

	labelled  bool            // It has labels on whole documents, and so has the source.
	suggested int             // spans that were left out
	known     map[string]bool // nil if every label counts
	position  map[string]int
	sentences []func() []interval
}

// ReadGold reads the gold. Only labels that a source has will count, since no
// others can be transferred; without a source, all do. Spans marked as
// suggestions are not gold.
func ReadGold(gold corpus.Stream, sources ...corpus.Stream) (*Gold, error) {
	g := &Gold{position: map[string]int{}}
	sourceHasLabels := false
	for _, source := range sources {
		if source == nil {
			continue
		}
		if g.known == nil {
			g.known = map[string]bool{}
		}
		for document, err := range source {
			if err != nil {
				return nil, err
			}
			sourceHasLabels = sourceHasLabels || len(document.Labels) > 0
			for _, span := range document.Spans {
				g.known[span.Label] = true
			}
		}
	}
	for document, err := range gold {
		if err != nil {
			return nil, err
		}
		if _, twice := g.position[document.ID]; twice {
			return nil, document.Errorf("two documents of the gold have this id, so predictions cannot be matched to them")
		}
		var spans []corpus.Span
		for _, span := range document.Spans {
			if !span.Suggested {
				spans = append(spans, span)
				g.Counted += metric.Count(g.Counts(span.Label))
			}
		}
		g.Spans += len(spans)
		g.labelled = g.labelled || slices.ContainsFunc(document.Labels, func(l corpus.DocumentLabel) bool { return !l.Suggested })
		g.suggested += len(document.Spans) - len(spans)
		g.position[document.ID] = len(g.Documents)
		g.Documents = append(g.Documents, corpus.Document{ID: document.ID, Text: document.Text, Spans: spans})
		g.sentences = append(g.sentences, sync.OnceValue(func() []interval { return sentencesOf(document.Text) }))
	}
	g.labelled = g.labelled && (g.known == nil || sourceHasLabels)
	return g, nil
}

// Counts reports whether a label is scored.
func (g *Gold) Counts(label string) bool { return g.known == nil || g.known[label] }

// Coverage returns the share of the gold's spans whose label counts.
func (g *Gold) Coverage() float64 { return metric.Share(g.Counted, g.Spans) }

// Find returns the position of the document with the given id.
func (g *Gold) Find(id string) (int, bool) {
	i, ok := g.position[id]
	return i, ok
}

// Evaluate scores predictions under each protocol. A gold document that they
// lack counts as one without predictions, and a document that only they have is ignored.
func (g *Gold) Evaluate(ctx context.Context, predictions corpus.Stream, protocols ...Protocol) ([]*Result, error) {
	switch {
	case g.Spans == 0:
		return nil, errors.New("the gold has no annotations, other than suggestions: it must come first, and the predictions second")
	case g.Counted == 0:
		return nil, errors.New("the gold has none of the source's labels, so there is nothing to score")
	}
	predicted, err := g.match(ctx, predictions)
	if err != nil {
		return nil, err
	}
	results := make([]*Result, len(protocols))
	places := make([][]Place, len(g.Documents))
	for p, protocol := range protocols {
		if err := work.For(ctx, len(places), func(_, i int) error {
			places[i] = g.Places(protocol, i, predicted[i])
			return nil
		}); err != nil {
			return nil, err
		}
		results[p] = newResult(protocol)
		for i, document := range g.Documents {
			results[p].add(places[i], document.Spans, predicted[i])
		}
	}
	return results, nil
}

// match returns the predicted spans of each gold document, and warns of what looks like a mistake.
func (g *Gold) match(ctx context.Context, predictions corpus.Stream) ([][]corpus.Span, error) {
	predicted := make([][]corpus.Span, len(g.Documents))
	var matched, rewritten, spans, suggested int
	for document, err := range predictions {
		if err := errors.Join(err, context.Cause(ctx)); err != nil {
			return nil, err
		}
		i, ok := g.Find(document.ID)
		if !ok {
			continue
		}
		predicted[i] = document.MovedTo(g.Documents[i].Text).Spans
		matched++
		rewritten += metric.Count(document.Text != g.Documents[i].Text)
		spans += len(document.Spans)
		for _, span := range document.Spans {
			suggested += metric.Count(span.Suggested)
		}
	}
	log := hclog.FromContext(ctx)
	if matched == 0 {
		return nil, fmt.Errorf("the predictions have none of the gold's document ids, such as %q", g.Documents[0].ID)
	}
	if matched < len(g.Documents) {
		log.Warn("gold documents are missing from the predictions, and count as left empty", "documents", len(g.Documents)-matched)
	}
	if g.suggested > 0 {
		log.Warn("the gold has spans that are marked as suggestions, and they do not count", "spans", g.suggested)
	}
	if rewritten > 0 {
		log.Warn("the predictions have another text than the gold, so their spans count where the words still stand", "documents", rewritten)
	}
	if suggested > 0 && suggested < spans {
		log.Warn("the predictions mix people's annotations with suggestions, and both are scored: "+
			"run transfer with --fresh, which drops the target's own", "people's", spans-suggested, "suggestions", suggested)
	}
	return predicted, nil
}
