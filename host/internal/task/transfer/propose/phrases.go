package propose

import (
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/ml/crf"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/propose/phrase"
	"github.com/postil/postil/host/internal/task/transfer/propose/tagger"
)

// minTagged is the probability from which the tagger's spans are candidates.
const minTagged = 0.02

// Phrases proposes the phrases that were annotated in training, and those that look like them.
type Phrases struct {
	Finder *phrase.Finder
	// Tagger is nil unless the model has word vectors.
	Tagger  *tagger.Tagger
	Plugins Mode
}

// PhraseLearner fits Phrases.
type PhraseLearner struct {
	Documents []dataset.Document
	// Annotations returns those of a document that are to be learned.
	Annotations func(*dataset.Document) []dataset.Annotation
	Embedder    *embed.Embedder
	Seed        uint64
	Plugins     Mode

	// Previous, if it is set, is updated in place of a new tagger. Replays says how often it sees each document.
	Previous *tagger.Tagger
	Replays  []int
}

// Fit learns from the documents whose weight is not 0.
func (l PhraseLearner) Fit(ctx context.Context, weights []float32) (p Phrases, err error) {
	var all []phrase.Text
	var encoded []tagger.Text
	for i := range l.Documents {
		doc := &l.Documents[i]
		if weights[i] == 0 || doc.Definition {
			continue
		}
		var runs []window.Run
		for _, annotation := range l.Annotations(doc) {
			runs = append(runs, annotation.Run)
		}
		runs = slices.Compact(runs)
		all = append(all, phrase.Text{Doc: doc.Document, Phrases: runs, Weight: weights[i], Listed: doc.Origin == dataset.LabelName, NegativeWeight: doc.NegativeWeight})
		if doc.Vectors.Rows > 0 && doc.Origin != dataset.LabelName {
			copies := 1
			if l.Previous != nil {
				copies = l.Replays[i]
			}
			encoded = append(encoded, slices.Repeat([]tagger.Text{{Doc: doc, Phrases: runs, Weight: weights[i]}}, copies)...)
		}
	}
	p.Finder, p.Plugins = phrase.NewFinder(all, l.Seed), l.Plugins
	if l.Previous != nil {
		p.Tagger, err = l.Previous.Updated(ctx, encoded, l.Seed)
	} else if l.Embedder.HasWords() {
		p.Tagger, err = tagger.Fit(ctx, l.Embedder, encoded, l.Seed)
	}
	return p, err
}

// Propose implements Proposer.
func (p Phrases) Propose(doc *dataset.Document) Batch {
	var lattice *crf.Lattice
	proposed := proposedRuns(doc)
	tagged := slices.Clone(proposed)
	if p.Tagger != nil {
		lattice = p.Tagger.Tag(doc)
		for _, span := range lattice.Likely(minTagged, phrase.MaxWords) {
			tagged = append(tagged, window.Run(span))
		}
	}
	runs, evidence := p.Finder.Find(doc.Document, tagged)
	batch := Batch{Doc: doc, Spans: make([]window.Span, len(runs)), Evidence: evidence}
	for i, run := range runs {
		batch.Spans[i] = doc.Over(run)
		if lattice != nil {
			evidence[i].Tagged = &phrase.Tagged{Span: logOdds(lattice.Probability(crf.Span(run))), Start: logOdds(lattice.Starts(run.Lo)), End: logOdds(lattice.Ends(run.Hi - 1))}
		}
	}
	if p.Plugins == Ignore {
		return batch
	}
	return batch.markProposed(proposed, p.Plugins)
}

// logOdds is the inverse of the sigmoid, bounded since no tagger is that sure.
func logOdds(probability float64) float32 {
	const least = 1e-4
	return float32(math.Log((probability + least) / (1 - probability + least)))
}

// Save adds the proposer to a model file.
func (p Phrases) Save(w *store.Writer, prefix string) {
	p.Finder.Save(w, prefix+"finder")
	if p.Tagger != nil {
		p.Tagger.Save(w, prefix+"tagger")
	}
}

// LoadPhrases returns a saved proposer.
func LoadPhrases(file *store.File, prefix string, embedder *embed.Embedder, plugins Mode) Phrases {
	p := Phrases{Finder: phrase.LoadFinder(file, prefix+"finder"), Plugins: plugins}
	if embedder.HasWords() {
		p.Tagger = tagger.Load(file, prefix+"tagger", embedder)
	}
	return p
}
