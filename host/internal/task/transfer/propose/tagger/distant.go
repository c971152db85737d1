package tagger

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
)

// How matches are generalised.
const (
	// A tagger that stops this early has learned what the matches share, and not yet the words themselves.
	briefSteps = 60
	// unmarkedWeight is that of all unmarked words together, where all marked ones have 1.
	unmarkedWeight = 2
	// A threshold maximises recall^recallPower / the share of words that reach it. Lee and Liu (2003) have
	// the power 2, for spies that are drawn at random. Listed phrases are easier than the others.
	recallPower = 4
	// A word's shape must be at least this common in the listed phrases, relative to the documents.
	minShapeRatio = 0.5
)

// Generalise returns the phrases of each document that are like its annotations, which are
// the matches of some listed phrases. It is distant supervision by positive-unlabelled
// learning, with one round of self-training. A match is often only a part of a phrase,
// so it is words that are classified, and a phrase is a run of them.
func Generalise(ctx context.Context, embedder *embed.Embedder, documents, listed []*dataset.Document, seed uint64) ([][]window.Run, error) {
	d := distant{embedder: embedder, documents: documents, seed: seed, shapes: shapeRatios(listed, documents)}
	var found [2][]bool
	err := work.For(ctx, len(found), func(_, fold int) (err error) {
		found[fold], err = d.findWithSpies(ctx, uint64(fold))
		return err
	})
	if err != nil {
		return nil, err
	}
	phrases := d.phrases(func(word int) bool { return found[0][word] || found[1][word] })
	probabilities, err := d.tag(ctx, phrases, 1)
	if err != nil {
		return nil, err
	}
	return d.phrases(func(word int) bool { return probabilities[word] >= 0.5 }), nil
}

// distant is the inputs of Generalise. Its methods number the words through all documents.
type distant struct {
	embedder  *embed.Embedder
	documents []*dataset.Document
	seed      uint64
	shapes    map[string]float32
}

// spy is a word of a match that a tagger is not told of.
type spy struct {
	word   int
	weight float64
}

// findWithSpies classifies each word by half of the matches. The other half, which end in other
// terms, are the spies of Liu et al. (2002): they show at which threshold new phrases are found.
func (d distant) findWithSpies(ctx context.Context, fold uint64) ([]bool, error) {
	lastTerm := func(doc *dataset.Document, run window.Run) uint64 { return doc.Form(run.Hi - 1).Term.Hash }
	uses := map[uint64]float64{}
	for _, doc := range d.documents {
		for _, a := range doc.Annotations {
			uses[lastTerm(doc, a.Run)]++
		}
	}
	var spies []spy
	shown, words, marked := make([][]window.Run, len(d.documents)), 0, 0
	for i, doc := range d.documents {
		for _, run := range slices.Compact(dataset.Runs(doc.Annotations)) {
			term := lastTerm(doc, run)
			if term%2 != fold {
				shown[i] = append(shown[i], run)
				marked += run.Len()
				continue
			}
			for word := run.Lo; word < run.Hi; word++ {
				spies = append(spies, spy{words + word, 1 / uses[term]})
			}
		}
		words += len(doc.Words)
	}
	found := make([]bool, words)
	if marked == 0 {
		return found, nil
	}
	probabilities, err := d.tag(ctx, shown, min(1, unmarkedWeight*float32(marked)/float32(words)))
	if err != nil {
		return nil, err
	}
	least := threshold(probabilities, spies)
	for word, probability := range probabilities {
		found[word] = probability >= least
	}
	return found, nil
}

// threshold returns the probability from which a word counts as found. Without spies, none does.
func threshold(probabilities []float64, spies []spy) float64 {
	slices.SortStableFunc(spies, func(a, b spy) int { return cmp.Compare(probabilities[b.word], probabilities[a.word]) })
	sorted := slices.Sorted(slices.Values(probabilities))
	least, best, recalled := math.Inf(1), 0.0, 0.0
	for _, s := range spies {
		recalled += s.weight
		below, _ := slices.BinarySearch(sorted, probabilities[s.word])
		if merit := math.Pow(recalled, recallPower) / float64(len(sorted)-below); merit > best {
			least, best = probabilities[s.word], merit
		}
	}
	return least
}

// tag briefly trains a tagger on some phrases, with that weight for all other
// words, and returns the probability that each word lies in a phrase.
func (d distant) tag(ctx context.Context, phrases [][]window.Run, negativeWeight float32) (probabilities []float64, _ error) {
	texts := make([]Text, len(d.documents))
	for i, doc := range d.documents {
		texts[i] = Text{Doc: new(*doc), Phrases: phrases[i], Weight: 1}
		texts[i].Doc.Missing = 1 - negativeWeight
	}
	t := untrained(d.embedder)
	if err := t.train(ctx, texts, briefSteps, learningRate, d.seed); err != nil {
		return nil, err
	}
	for _, doc := range d.documents {
		lattice := t.Tag(doc)
		for i := range doc.Words {
			probabilities = append(probabilities, lattice.Covered(i))
		}
	}
	return probabilities, nil
}

// phrases returns each document's runs of words that are matched, or are found and have a likely shape.
func (d distant) phrases(found func(word int) bool) [][]window.Run {
	phrases, first := make([][]window.Run, len(d.documents)), 0
	for k, doc := range d.documents {
		matches := dataset.Union(dataset.Runs(doc.Annotations))
		var runs []window.Run
		for i := range doc.Words {
			word, form := window.Run{Lo: i, Hi: i + 1}, doc.Form(i)
			likely := found(first+i) && (form.Stop || d.shapes[form.Shape.Text] >= minShapeRatio)
			if !likely && !dataset.Overlaps(matches, word) {
				continue
			}
			if last, gap := len(runs)-1, doc.Gap(i); last >= 0 && runs[last].Hi == i && (gap == "" || gap == "-") {
				runs[last].Hi++
			} else {
				runs = append(runs, word)
			}
		}
		phrases[k] = runs
		first += len(doc.Words)
	}
	return phrases
}

// shapeRatios returns, for each shape of the documents' words, its share of the listed words over its share of theirs.
func shapeRatios(listed, documents []*dataset.Document) map[string]float32 {
	count := func(documents []*dataset.Document) (shapes map[string]float32, words float32) {
		shapes = map[string]float32{}
		for _, doc := range documents {
			for i := range doc.Words {
				shapes[doc.Form(i).Shape.Text]++
			}
			words += float32(len(doc.Words))
		}
		return shapes, words
	}
	inList, listWords := count(listed)
	ratios, words := count(documents)
	for shape, n := range ratios {
		ratios[shape] = (inList[shape] + 1) / listWords / (n / words)
	}
	return ratios
}
