package triage

import (
	"context"
	"slices"
	"sort"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

const (
	// MaxSentence is the most words in a sentence. A longer one, as in a transcript
	// without stops, is cut into pieces of about pieceWords by content-defined chunking:
	// the hash of two words decides each cut, so an insertion moves no cut elsewhere.
	MaxSentence = 300
	pieceWords  = 24
)

// analysedText is a tokenised text with its sentences.
type analysedText struct {
	*window.Document // with its stop words
	sentences        []sentence
}

type sentence struct {
	window.Span
	// hash is of the terms in order. Sentences with equal hashes count as the same.
	hash uint64
	row  uint32 // in the matrix of sentences, if this is one of the corpus's
}

func newAnalysedText(s string, tokens []text.Token, forms []window.Form) analysedText {
	t := analysedText{Document: window.NewDocument(s, tokens, forms, window.Settings{})}
	for _, span := range t.Sentences() {
		if span.Len() <= MaxSentence {
			t.add(span)
			continue
		}
		for lo, hi := span.Lo, span.Lo+1; lo < span.Hi; hi++ {
			if hi == span.Hi || hi-lo == MaxSentence || hi-lo > 1 && t.hashTerms(window.Run{Lo: hi - 2, Hi: hi})%pieceWords == 0 {
				t.add(t.Over(window.Run{Lo: lo, Hi: hi}))
				lo = hi
			}
		}
	}
	return t
}

func (t *analysedText) add(span window.Span) {
	t.sentences = append(t.sentences, sentence{Span: span, hash: t.hashTerms(span.Run)})
}

func (t analysedText) hashTerms(run window.Run) (hash uint64) {
	for i := run.Lo; i < run.Hi; i++ {
		hash = window.Mix(hash, t.Form(i).Term.Hash)
	}
	return hash
}

func (t analysedText) ranges() []text.Range {
	ranges := make([]text.Range, len(t.sentences))
	for i, s := range t.sentences {
		ranges[i] = s.Range
	}
	return ranges
}

func (t analysedText) rangeOf(span corpus.Span) text.Range {
	return text.Range{Start: t.Points.Byte(span.Start), End: t.Points.Byte(span.End)}
}

func (t analysedText) passage(at text.Range) Passage {
	return Passage{t.Points.Point(at.Start), t.Points.Point(at.End)}
}

// overlapping returns the sentences, from lo up to hi, that a range overlaps.
func (t analysedText) overlapping(at text.Range) (lo, hi int) {
	lo = sort.Search(len(t.sentences), func(i int) bool { return t.sentences[i].End > at.Start })
	return lo, sort.Search(len(t.sentences), func(i int) bool { return t.sentences[i].Start >= at.End })
}

// matcher compares texts with the index. It holds the buffers of one goroutine.
type matcher struct {
	*corpusIndex
	scanner   *text.Scanner[window.Form]
	extractor *window.Extractor
	tokens    []text.Token
	features  window.Features
	sums      sparse.Accumulator

	searchers       map[*matrix]*sparse.Searcher
	subjectSearcher *sparse.Searcher
	baseScores      []baseScore // by document; all zero between candidates
}

// wordWindows returns the settings under which a span's features are its own words, without stop words.
func wordWindows() window.Settings {
	return window.Settings{Windows: window.Windows{Around: window.AroundMiddle}, Columns: window.Columns{Groups: []string{"word"}}}
}

// centred puts the span of each window on its middle, as the published method does.
// An influence that fades with the distance from the span would otherwise do nothing.
type centred struct{ influence sdk.Influence }

func (c centred) Influence(windows []sdk.Window, weights []float32) error {
	shapes := make([]sdk.Window, len(windows))
	for i, w := range windows {
		shapes[i] = sdk.Window{Size: w.Size, Start: (w.Size - 1) / 2, End: w.Size/2 + 1}
	}
	return c.influence.Influence(shapes, weights)
}

// newMatchers returns a matcher for each thread.
func (ix *corpusIndex) newMatchers(ctx context.Context) []*matcher {
	matchers := make([]*matcher, work.Threads(ctx))
	for i := range matchers {
		matchers[i] = &matcher{
			corpusIndex: ix,
			scanner:     text.NewScanner(func(spelling string) window.Form { return window.NewForm(spelling, ix.analyzer.Word(spelling)) }),
			extractor:   window.NewExtractor(wordWindows(), centred{ix.influence}),
			searchers:   map[*matrix]*sparse.Searcher{},
			baseScores:  make([]baseScore, len(ix.documents)),
		}
	}
	return matchers
}

// analyse tokenises a text and splits it into sentences. The result is valid until the next call.
func (mt *matcher) analyse(s string) analysedText {
	mt.scanner.Trim()
	mt.tokens = mt.scanner.Scan(mt.tokens[:0], s)
	return newAnalysedText(s, mt.tokens, mt.scanner.Forms)
}

// extractFeatures replaces out with the features of a window for each range.
func (mt *matcher) extractFeatures(out *window.Features, in analysedText, ranges []text.Range) error {
	content := window.NewDocument(in.Text, slices.Clone(in.Words), in.Forms, wordWindows())
	spans := make([]window.Span, len(ranges))
	for i, at := range ranges {
		spans[i] = content.At(at)
		spans[i].Whole = true
	}
	return mt.extractor.Extract(out, content, spans)
}

// windows returns the normalised TF-IDF row of each range of a text, in the corpus's vocabulary.
func (mt *matcher) windows(in analysedText, ranges []text.Range) (sdk.Matrix, error) {
	if err := mt.extractFeatures(&mt.features, in, ranges); err != nil {
		return sdk.Matrix{}, err
	}
	mt.vocabulary.Number(mt.features)
	windows := mt.vocabulary.Sum(mt.features, &mt.sums)
	mt.vocabulary.Weigh(windows)
	sparse.Normalise(windows)
	return windows, nil
}
