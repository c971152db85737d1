package partial

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

const (
	// Documents without spans that hold less than this share of the source's words are negatives.
	// An annotator who did all the rest has most likely read these too.
	minEmptyShare = 0.05
	// They are untouched from this likeness to the annotated ones. It lies below a half, since
	// leaving out true negatives costs far less than learning false ones.
	minLikeness = 0.35
)

// isEmpty reports whether a source document has no sign that anyone has looked for spans in it.
func isEmpty(doc *dataset.Document) bool {
	return doc.Origin == dataset.Source && !doc.Checked && len(doc.Annotations)+len(doc.Rejections)+len(doc.Unlabelled) == 0
}

// emptyAreUntouched decides, once for all heads, whether the source's documents without spans were never annotated.
func (c *Completer) emptyAreUntouched(in train.Inputs) bool {
	if !c.judged {
		c.judged = true
		c.untouched = c.judge(in, "spans", isEmpty, func() float32 {
			annotated := func(doc *dataset.Document) []window.Run { return dataset.Union(dataset.Runs(doc.Annotations)) }
			return cueDensities(in.Data, isEmpty, annotated).likeness()
		})
	}
	return c.untouched
}

// judge reports whether the source's empty documents are untouched, and logs that. lacking names what they lack.
func (c *Completer) judge(in train.Inputs, lacking string, empty func(*dataset.Document) bool, likeness func() float32) bool {
	source := in.Data.Source()
	var documents, emptyWords, words int
	for i := range source {
		words += len(source[i].Words)
		if empty(&source[i]) {
			documents++
			emptyWords += len(source[i].Words)
		}
	}
	if documents == 0 {
		return false
	}
	choice, facts := in.Settings.Training.EmptyDocuments, []any{"documents", documents}
	if choice == model.Auto && float64(emptyWords) >= minEmptyShare*float64(words) {
		like := likeness()
		facts = append(facts, "likeness", model.Round(like))
		if like >= minLikeness {
			choice = model.Untouched
		}
	}
	facts = append(facts, "setting", "training.empty_documents")
	if choice == model.Untouched {
		c.Note("source documents without "+lacking+" count as untouched, and are no negative examples", facts...)
	} else {
		c.Note("source documents without "+lacking+" count as true negatives", facts...)
	}
	return choice == model.Untouched
}

// densities holds how dense the cues for an annotation are in the source's empty documents,
// between the annotations of the others, and in those as a whole.
type densities struct{ empty, between, annotated float64 }

// likeness is a mixture proportion estimate for the empty documents: 0 if they read like the
// text between annotations, and 1 if they read like whole annotated documents, or nothing tells.
func (d densities) likeness() float32 {
	if d.annotated <= d.between {
		return 1
	}
	return float32(min(1, max(0, (d.empty-d.between)/(d.annotated-d.between))))
}

// cueDensities takes a word as a cue by the square of the rate at which its term is
// annotated in all other documents. annotated returns a document's annotated words.
func cueDensities(data *dataset.Dataset, empty func(*dataset.Document) bool, annotated func(*dataset.Document) []window.Run) densities {
	type rate struct{ inside, seen float64 }
	rates, source := make([]rate, len(data.Words.Terms)), data.Source()
	eachWord := func(doc *dataset.Document, visit func(r *rate, inside bool)) {
		runs := annotated(doc)
		for i, word := range doc.Words {
			if form := &data.Words.Forms[word.Form]; !form.Stop {
				visit(&rates[form.Term], dataset.Overlaps(runs, window.Run{Lo: i, Hi: i + 1}))
			}
		}
	}
	count := func(doc *dataset.Document, step float64) {
		eachWord(doc, func(r *rate, inside bool) {
			r.seen += step
			if inside {
				r.inside += step
			}
		})
	}
	for i := range source {
		count(&source[i], 1)
	}
	var inEmpty, between, inAnnotated mean
	for i := range source {
		doc := &source[i]
		count(doc, -1)
		eachWord(doc, func(r *rate, inside bool) {
			cue := r.inside * r.inside / (r.seen + 1) / (r.seen + 1)
			if empty(doc) {
				inEmpty.add(cue)
				return
			}
			inAnnotated.add(cue)
			if !inside {
				between.add(cue)
			}
		})
		count(doc, 1)
	}
	return densities{inEmpty.value(), between.value(), inAnnotated.value()}
}

type mean struct{ sum, count float64 }

func (m *mean) add(value float64) {
	m.sum += value
	m.count++
}

func (m *mean) value() float64 { return m.sum / max(1, m.count) }

// dropUntouched leaves out the source's empty documents. Where the others have next to no text
// without an annotation, they are the only negatives to be had, and stay but for the known phrases in them.
func (s *trainingSet) dropUntouched() {
	var annotated, words int
	for _, doc := range s.documents {
		if doc.Origin == dataset.Source && !isEmpty(&doc.Document) {
			words += len(doc.Words)
			for _, run := range dataset.Union(dataset.Runs(doc.Annotations)) {
				annotated += run.Len()
			}
		}
	}
	const nearlyAll = 0.95
	if float64(annotated) < nearlyAll*float64(words) {
		s.documents = slices.DeleteFunc(s.documents, func(doc document) bool { return isEmpty(&doc.Document) })
		return
	}
	known := s.knownPhrases(1)
	for i := range s.documents {
		if doc := &s.documents[i].Document; isEmpty(doc) {
			var runs []window.Run
			known.eachUnmarked(doc, func(run window.Run, _ *phraseCount) { runs = append(runs, run) })
			doc.Unlabelled = dataset.Union(runs)
		}
	}
}
