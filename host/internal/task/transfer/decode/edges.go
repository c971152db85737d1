package decode

import (
	"cmp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/propose"
)

const (
	// maxMarks is the most punctuation marks that a phrase takes in at one edge.
	maxMarks = 4
	// minKindVotes is the least number of annotations that make a rule for all words.
	minKindVotes = 2
	// stops are the marks that mostly belong to the sentence, and so are learned only for a word or a kind of word.
	stops = ".,;:!?…。、，"
	// Each of openers pairs with the mark of closers at the same position.
	openers, closers = "([{“‘«（「\"", ")]}”’»）」\""
)

// Edges says which punctuation belongs to a phrase, as in "U.S.", "C++" or "#tag". It is a decision
// list: for a hash of a mark and of what it stands beside, whether people mostly took it in.
type Edges map[uint64]bool

// mark is a punctuation mark that a phrase could take in next.
type mark struct {
	grown text.Range // The phrase with it.
	// The keys are of the mark beside this very word, and beside any word, which is 0 for a stop.
	word, kind uint64
	// usual says that the mark is taken where the source shows nothing: it completes a pair of
	// brackets or quotes within the phrase, or is the last stop of an abbreviation like "U.S.".
	usual bool
}

// LearnEdges returns the edges of the annotations that of gives for each document.
func LearnEdges(documents []dataset.Document, of func(*dataset.Document) []dataset.Annotation) Edges {
	eachMark := func(visit func(m mark, taken bool)) {
		for i := range documents {
			for _, a := range of(&documents[i]) {
				grow(documents[i].Document, a.Run, func(m mark) bool {
					taken := m.grown.Start >= a.Start && m.grown.End <= a.End
					visit(m, taken)
					return taken
				})
			}
		}
	}
	// Most marks are treated as usual, so votes are counted only for the keys of those that were not.
	votes := map[uint64]*tally{}
	eachMark(func(m mark, taken bool) {
		if taken != m.usual {
			votes[cmp.Or(m.kind, m.word)] = &tally{}
		}
	})
	edges := Edges{}
	if len(votes) == 0 {
		return edges
	}
	counted := map[uint64]mark{}
	eachMark(func(m mark, taken bool) {
		if votes[cmp.Or(m.kind, m.word)] == nil {
			return
		}
		counted[m.word], votes[m.word] = m, cmp.Or(votes[m.word], &tally{})
		votes[m.word].add(taken)
		if m.kind != 0 {
			votes[m.kind].add(taken)
		}
	})
	// Only a rule that overturns the next more general one is kept.
	for _, m := range counted {
		general := m.usual
		if m.kind != 0 && votes[m.kind].overturns(general, minKindVotes) {
			general = !general
			edges[m.kind] = general
		}
		if votes[m.word].overturns(general, 1) {
			edges[m.word] = !general
		}
	}
	return edges
}

// tally counts how often people took a mark in, and how often they left it out.
type tally struct{ taken, left int }

func (t *tally) add(taken bool) {
	if taken {
		t.taken++
	} else {
		t.left++
	}
}

// overturns reports whether most votes, and at least so many, go against a rule.
func (t *tally) overturns(rule bool, least int) bool {
	if rule {
		return t.left > t.taken && t.left >= least
	}
	return t.taken > t.left && t.taken >= least
}

// Around returns the stretch of a run of words with the punctuation that belongs to it.
func (e Edges) Around(doc *window.Document, run window.Run) text.Range {
	return grow(doc, run, func(m mark) bool {
		for _, key := range [...]uint64{m.word, m.kind} {
			if taken, ok := e[key]; ok {
				return taken
			}
		}
		return m.usual
	})
}

// widen gives suggestions their punctuation. A mark between two of them goes to the first that takes it.
func (e Edges) widen(candidates propose.Batch, suggestions []Suggestion) {
	for i := range suggestions {
		s := &suggestions[i]
		wide := e.Around(candidates.Doc.Document, candidates.Spans[s.Candidate].Run)
		if i > 0 && suggestions[i-1].End <= s.Start {
			wide.Start = max(wide.Start, suggestions[i-1].End)
		}
		s.Range = wide
	}
}

// grow returns the stretch of a run, widened at each edge by one mark after another for as long as take agrees.
func grow(doc *window.Document, run window.Run, take func(mark) bool) text.Range {
	phrase := doc.Over(run).Range
	for _, atEnd := range [...]bool{true, false} {
		for range maxMarks {
			m, ok := nextMark(doc, run, phrase, atEnd)
			if !ok || !take(m) {
				break
			}
			phrase = m.grown
		}
	}
	return phrase
}

// nextMark returns the mark at one edge of a phrase, if there is one. Tokenised text has a space before it.
func nextMark(doc *window.Document, run window.Run, phrase text.Range, atEnd bool) (m mark, ok bool) {
	var (
		r     rune
		size  int
		word  *window.Form
		marks string // All that lies between the word and the new edge.
		side  uint64
	)
	m.grown = phrase
	if atEnd {
		rest := strings.TrimPrefix(doc.Text[phrase.End:], " ")
		r, size = utf8.DecodeRuneInString(rest)
		m.grown.End = len(doc.Text) - len(rest) + size
		word, marks, side = doc.Form(run.Hi-1), doc.Text[doc.Words[run.Hi-1].End:m.grown.End], 1
		ok = run.Hi == len(doc.Words) || m.grown.End <= int(doc.Words[run.Hi].Start)
	} else {
		rest := strings.TrimSuffix(doc.Text[:phrase.Start], " ")
		r, size = utf8.DecodeLastRuneInString(rest)
		m.grown.Start = len(rest) - size
		word, marks, side = doc.Form(run.Lo), doc.Text[m.grown.Start:doc.Words[run.Lo].Start], 2
		ok = run.Lo == 0 || m.grown.Start >= int(doc.Words[run.Lo-1].End)
	}
	if !ok || size == 0 || !unicode.IsPunct(r) && !unicode.IsSymbol(r) {
		return m, false
	}
	dotted := atEnd && marks == "." && isAbbreviation(word.Exact.Text)
	m.usual = dotted || completesPair(phrase.Of(doc.Text), r, atEnd)
	if m.usual {
		side += 2
	}
	key := window.Mix(side, window.NewAtom(marks).Hash)
	m.word = window.Mix(key, word.Lower.Hash)
	if dotted || !strings.ContainsRune(stops, r) {
		m.kind = key
	}
	return m, true
}

// isAbbreviation reports whether a word is like "Inc", "U.S" or "Ph.D", and not like a number or the name of a host.
func isAbbreviation(word string) bool {
	switch word {
	case "Inc", "Corp", "Co", "Ltd", "Bros", "Jr", "Sr":
		return true
	}
	const longestPart = 2
	for part := range strings.SplitSeq(word, ".") {
		if part == word || utf8.RuneCountInString(part) > longestPart || strings.ContainsFunc(part, unicode.IsNumber) {
			return false
		}
	}
	return true
}

// completesPair reports whether a mark at an edge of a phrase pairs with a bracket or quote that is left over in it.
func completesPair(phrase string, r rune, atEnd bool) bool {
	own, others := openers, closers
	if atEnd {
		own, others = closers, openers
	}
	at := strings.IndexRune(own, r)
	if at < 0 {
		return false
	}
	other, _ := utf8.DecodeRuneInString(others[at:])
	left := strings.Count(phrase, string(other))
	if other == r {
		return left%2 == 1
	}
	return left > strings.Count(phrase, string(r))
}
