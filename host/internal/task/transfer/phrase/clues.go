package phrase

import (
	"iter"
	"math"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/window"
)

const (
	cluesPerWord = 17
	ownClues     = 4  // the first so many name the word itself
	batchSize    = 64 // words whose weights are fetched together
)

// clues holds where in a tagger the weights lie of what can be seen at one word.
type clues [cluesPerWord]uint32

// clues yields the clues of each word of a document.
func (t tagger) clues(doc *window.Document) iter.Seq2[int, *clues] {
	return func(yield func(int, *clues) bool) {
		var (
			near  [batchSize + 4]traits // from two words before the batch to two after it
			batch [batchSize]clues
		)
		for lo := 0; lo < len(doc.Words); lo += batchSize {
			n := min(batchSize, len(doc.Words)-lo)
			for i := range n + 4 {
				near[i] = traitsAt(doc, lo+i-2)
			}
			for i := range n {
				t.locate(&batch[i], (*[5]traits)(near[i:]))
			}
			t.warm(batch[:n])
			for i := range n {
				if !yield(lo+i, &batch[i]) {
					return
				}
			}
		}
	}
}

// locate fills in the clues of the middle one of five words.
func (t tagger) locate(found *clues, words *[5]traits) {
	before, this, after := &words[1], &words[2], &words[3]
	left, right, mask := this.gap, after.gap, uint64(len(t)/questions-1)
	for kind, hash := range &[cluesPerWord]uint64{
		this.term, this.exact, window.Mix(before.term, this.term), window.Mix(this.term, after.term),
		window.Mix(before.term, left), window.Mix(after.term, right), words[0].term, words[4].term,
		window.Mix(this.shape, left), window.Mix(this.shape, right),
		window.Mix(window.Mix(before.shape, this.shape), after.shape),
		this.end2, this.end3, this.end5, this.start,
		window.Mix(before.end3, left), window.Mix(after.end3, right),
	} {
		found[kind] = questions * uint32(window.Mix(hash, uint64(kind))&mask)
	}
}

// warm reads a weight of each clue, in a loop so short that the waits for memory
// overlap. Its result only keeps the reads from being compiled away.
//
//go:noinline
func (t tagger) warm(batch []clues) (sum uint32) {
	for i := range batch {
		for _, at := range &batch[i] {
			sum += math.Float32bits(t[at])
		}
	}
	return sum
}

// traits are the hashes of a word that its own clues and its neighbours' are made of.
type traits struct {
	term, exact, shape uint64
	end2, end3, end5   uint64 // its last letters
	start              uint64 // its first
	gap                uint64 // the mark before it
}

// traitsAt returns the traits of word i, which may lie past the document's edges.
func traitsAt(doc *window.Document, i int) traits {
	form, gap := &window.Form{}, ""
	if i >= 0 && i <= len(doc.Words) {
		if gap = doc.Gap(i); i < len(doc.Words) {
			form = doc.Form(i)
		}
	}
	word := form.Lower.Text
	return traits{
		form.Term.Hash, form.Exact.Hash, form.Shape.Hash,
		ending(word, 2), ending(word, 3), ending(word, 5), beginning(word, 4), window.NewAtom(gap).Hash,
	}
}

func ending(word string, letters int) uint64 {
	at := len(word)
	for at > 0 && letters > 0 {
		if at--; utf8.RuneStart(word[at]) {
			letters--
		}
	}
	return window.NewAtom(word[at:]).Hash
}

func beginning(word string, letters int) uint64 {
	for at := range word {
		if letters--; letters < 0 {
			return window.NewAtom(word[:at]).Hash
		}
	}
	return window.NewAtom(word).Hash
}
