package phrase

import (
	"iter"
	"math"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/window"
)

const (
	featuresPerWord = 17
	lexicalFeatures = 4  // the first so many name the word itself
	batchSize       = 64 // words whose weights are fetched together
)

// features holds the positions of one word's features among a tagger's weights.
type features [featuresPerWord]uint32

// features yields the features of each word of a document.
func (t tagger) features(doc *window.Document) iter.Seq2[int, *features] {
	return func(yield func(int, *features) bool) {
		var (
			near  [batchSize + 4]wordHashes // from two words before the batch to two after it
			batch [batchSize]features
		)
		for lo := 0; lo < len(doc.Words); lo += batchSize {
			n := min(batchSize, len(doc.Words)-lo)
			for i := range n + 4 {
				near[i] = hashesAt(doc, lo+i-2)
			}
			for i := range n {
				t.locate(&batch[i], (*[5]wordHashes)(near[i:]))
			}
			t.prefetch(batch[:n])
			for i := range n {
				if !yield(lo+i, &batch[i]) {
					return
				}
			}
		}
	}
}

// locate fills in the features of the middle one of five words.
func (t tagger) locate(found *features, words *[5]wordHashes) {
	before, this, after := &words[1], &words[2], &words[3]
	left, right, mask := this.gap, after.gap, uint64(len(t)/tagCount-1)
	for kind, hash := range &[featuresPerWord]uint64{
		this.term, this.exact, window.Mix(before.term, this.term), window.Mix(this.term, after.term),
		window.Mix(before.term, left), window.Mix(after.term, right), words[0].term, words[4].term,
		window.Mix(this.shape, left), window.Mix(this.shape, right),
		window.Mix(window.Mix(before.shape, this.shape), after.shape),
		this.end2, this.end3, this.end5, this.start,
		window.Mix(before.end3, left), window.Mix(after.end3, right),
	} {
		found[kind] = tagCount * uint32(window.Mix(hash, uint64(kind))&mask)
	}
}

// prefetch reads a weight of each feature, in a loop so short that the waits for memory
// overlap. Its result only keeps the reads from being compiled away.
//
//go:noinline
func (t tagger) prefetch(batch []features) (sum uint32) {
	for i := range batch {
		for _, at := range &batch[i] {
			sum += math.Float32bits(t[at])
		}
	}
	return sum
}

// wordHashes are the hashes of a word that its own features and its neighbours' are made of.
type wordHashes struct {
	term, exact, shape uint64
	end2, end3, end5   uint64 // its last letters
	start              uint64 // its first
	gap                uint64 // the mark before it
}

// hashesAt returns the wordHashes of word i, which may lie past the document's edges.
func hashesAt(doc *window.Document, i int) wordHashes {
	form, gap := &window.Form{}, ""
	if i >= 0 && i <= len(doc.Words) {
		gap = doc.Gap(i)
		if i < len(doc.Words) {
			form = doc.Form(i)
		}
	}
	word := form.Lower.Text
	return wordHashes{
		form.Term.Hash, form.Exact.Hash, form.Shape.Hash,
		ending(word, 2), ending(word, 3), ending(word, 5), beginning(word, 4), window.NewAtom(gap).Hash,
	}
}

func ending(word string, letters int) uint64 {
	at := len(word)
	for at > 0 && letters > 0 {
		at--
		if utf8.RuneStart(word[at]) {
			letters--
		}
	}
	return window.NewAtom(word[at:]).Hash
}

func beginning(word string, letters int) uint64 {
	for at := range word {
		if letters == 0 {
			return window.NewAtom(word[:at]).Hash
		}
		letters--
	}
	return window.NewAtom(word).Hash
}
