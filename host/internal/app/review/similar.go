package review

import (
	"context"
	"math"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/text"
)

const (
	// Sentences are compared only in the searchedDocuments that share the most with the passage.
	searchedDocuments = 300
	// A sentence is similar if it has minSimilarity of the best one's score, and there are at most similarSentences.
	minSimilarity, similarSentences = 0.4, 100
	// The encoder reads the first encodedBytes of the encodedSentences that share the most, which takes seconds the first time.
	encodedSentences, encodedBytes = 2000, 600
	// By the encoder every sentence is somewhat similar, so only the nearestSentences are listed.
	nearestSentences = 20
)

// termWeights has the squared inverse document frequency of each of a passage's words.
type termWeights struct {
	terms   []uint32
	weights []float64
}

// shared returns the weight of the passage's words that are among the sorted terms.
func (w termWeights) shared(terms []uint32) (sum float64) {
	for i, term := range w.terms {
		if _, ok := slices.BinarySearch(terms, term); ok {
			sum += w.weights[i]
		}
	}
	return sum
}

func (s *server) weigh(passage string, documents []*project.Document) termWeights {
	terms, _ := termsOf(strings.ToLower(passage))
	frequency := make([]float64, len(terms))
	for _, d := range documents {
		present := s.learner.index.of(d).terms
		for i, term := range terms {
			if _, ok := slices.BinarySearch(present, term); ok {
				frequency[i]++
			}
		}
	}
	w := termWeights{terms: terms}
	for _, n := range frequency {
		idf := math.Log(float64(len(documents)+1) / (n + 0.5))
		w.weights = append(w.weights, idf*idf)
	}
	return w
}

// similar finds the undecided sentences that are like a passage. It retrieves them by their words and,
// if the model has an encoder for passages, re-ranks them by that.
func (s *server) similar(q *query) (hitsView, error) {
	snapshot, a := s.project.Snapshot(), q.annotation()
	own, err := snapshot.Document(q.number("doc", 0))
	if err != nil {
		return hitsView{}, err
	}
	passage := own.Text
	if a.End != 0 {
		if err := (corpus.Span{Start: a.Start, End: a.End}).Check(utf8.RuneCountInString(own.Text)); err != nil {
			return hitsView{}, project.Errorf(project.ErrInvalid, "%v", err)
		}
		_, passage, _ = passages{}.cut(own, a)
	}
	hits := s.byWords(snapshot, passage, hit{document: own, Annotation: a})
	limit := similarSentences
	model := s.learner.current()
	defer model.release()
	if model != nil && model.HasEncoder() && !model.Embedder.HasWords() {
		hits, limit = hits[:min(encodedSentences, len(hits))], nearestSentences
		if err := rerank(q.request.Context(), model, passage, hits); err != nil {
			return hitsView{}, err
		}
	}
	n := 0
	for n < min(limit, len(hits)) && hits[n].score > 0 && hits[n].score >= minSimilarity*hits[0].score {
		n++
	}
	return viewHits(q, snapshot, hits[:n]), nil
}

// byWords ranks the undecided sentences other than the passage's own. The score is the share of the
// passage's weight that a sentence has, lowered if the sentence is the longer.
func (s *server) byWords(snapshot *project.Snapshot, passage string, own hit) (hits []hit) {
	w := s.weigh(passage, snapshot.Targets)
	whole := w.shared(w.terms)
	if whole == 0 {
		return nil
	}
	var documents []hit
	for _, d := range snapshot.Targets {
		if !d.Checked {
			documents = append(documents, hit{document: d, score: float32(w.shared(s.learner.index.of(d).terms))})
		}
	}
	sortHits(documents)
	for _, found := range documents[:min(searchedDocuments, len(documents))] {
		d := found.document
		offsets, turns := text.NewOffsets(d.Text), text.FindTurns(d.Text)
		for _, sentence := range text.Sentences(d.Text) {
			sentence = turns.Spoken(sentence)
			terms, _ := termsOf(strings.ToLower(sentence.Of(d.Text)))
			h := hit{document: d, Annotation: corpus.Annotation{Start: offsets.Point(sentence.Start), End: offsets.Point(sentence.End), Label: own.Label}}
			h.score = float32(w.shared(terms) / whole * math.Sqrt(float64(len(w.terms))/float64(max(len(terms), len(w.terms)))))
			itself := d == own.document && h.Start < own.End && own.Start < h.End
			if !itself && h.Start < h.End && h.isOpen() {
				hits = append(hits, h)
			}
		}
	}
	sortHits(hits)
	return hits
}

// rerank sorts hits by the cosine of their vectors with the passage's, which becomes their score.
func rerank(ctx context.Context, model *sharedModel, passage string, hits []hit) error {
	texts, cutter := []string{head(passage, encodedBytes)}, passages{}
	for _, h := range hits {
		_, sentence, _ := cutter.cut(h.document, h.Annotation)
		texts = append(texts, head(sentence, encodedBytes))
	}
	vectors, err := model.Embedder.Encoder.Embed(ctx, texts, model.Embedder.Cache, nil)
	if err != nil {
		return err
	}
	for i := range hits {
		hits[i].score = f32.DotProduct(vectors.Row(0), vectors.Row(i+1))
	}
	sortHits(hits)
	return nil
}
