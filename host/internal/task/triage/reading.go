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
	// without stops, is cut into pieces of about pieceWords. The words choose the
	// cuts by their hash, so an insertion moves no cut elsewhere.
	MaxSentence = 300
	pieceWords  = 24
)

// reading is an analysed text.
type reading struct {
	*window.Document // with its stop words
	sentences        []sentence
}

type sentence struct {
	window.Span
	// wording hashes the terms in order. Sentences with one wording are the same sentence.
	wording uint64
	row     uint32 // in the matrix of sentences, if this is one of the corpus's
}

func newReading(s string, tokens []text.Token, forms []window.Form) reading {
	r := reading{Document: window.NewDocument(s, tokens, forms, window.Settings{})}
	for _, place := range r.Sentences() {
		if place.Len() <= MaxSentence {
			r.add(place)
			continue
		}
		for lo, hi := place.Lo, place.Lo+1; lo < place.Hi; hi++ {
			if hi == place.Hi || hi-lo == MaxSentence || hi-lo > 1 && r.wording(window.Run{Lo: hi - 2, Hi: hi})%pieceWords == 0 {
				r.add(r.Over(window.Run{Lo: lo, Hi: hi}))
				lo = hi
			}
		}
	}
	return r
}

func (r *reading) add(place window.Span) {
	r.sentences = append(r.sentences, sentence{Span: place, wording: r.wording(place.Run)})
}

func (r reading) wording(run window.Run) (hash uint64) {
	for i := run.Lo; i < run.Hi; i++ {
		hash = window.Mix(hash, r.Form(i).Term.Hash)
	}
	return hash
}

func (r reading) ranges() []text.Range {
	ranges := make([]text.Range, len(r.sentences))
	for i, s := range r.sentences {
		ranges[i] = s.Range
	}
	return ranges
}

func (r reading) rangeOf(span corpus.Span) text.Range {
	return text.Range{Start: r.Points.Byte(span.Start), End: r.Points.Byte(span.End)}
}

func (r reading) passage(at text.Range) Passage {
	return Passage{r.Points.Point(at.Start), r.Points.Point(at.End)}
}

// touched returns the sentences, from lo up to hi, that a range overlaps.
func (r reading) touched(at text.Range) (lo, hi int) {
	lo = sort.Search(len(r.sentences), func(i int) bool { return r.sentences[i].End > at.Start })
	return lo, sort.Search(len(r.sentences), func(i int) bool { return r.sentences[i].Start >= at.End })
}

// reader holds the memory of one goroutine's work on a library.
type reader struct {
	*library
	scanner  *text.Scanner[window.Form]
	cutter   *window.Extractor
	tokens   []text.Token
	features window.Features
	sums     sparse.Accumulator

	searchers map[*matrix]*sparse.Searcher
	ballots   []ballot // by document; all zero between candidates
}

// wordWindows makes a window of a place's own words, stop words aside.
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

// readers returns a reader for each thread.
func (l *library) readers(ctx context.Context) []*reader {
	readers := make([]*reader, work.Threads(ctx))
	for i := range readers {
		readers[i] = &reader{
			library:   l,
			scanner:   text.NewScanner(func(spelling string) window.Form { return window.NewForm(spelling, l.analyzer.Word(spelling)) }),
			cutter:    window.NewExtractor(wordWindows(), centred{l.influence}),
			searchers: map[*matrix]*sparse.Searcher{},
			ballots:   make([]ballot, len(l.documents)),
		}
	}
	return readers
}

// read analyses a text. The result is valid until the next call.
func (r *reader) read(s string) reading {
	r.scanner.Trim()
	r.tokens = r.scanner.Scan(r.tokens[:0], s)
	return newReading(s, r.tokens, r.scanner.Forms)
}

// cut replaces out with the features of a window for each range.
func (r *reader) cut(out *window.Features, in reading, ranges []text.Range) error {
	content := window.NewDocument(in.Text, slices.Clone(in.Words), in.Forms, wordWindows())
	places := make([]window.Span, len(ranges))
	for i, at := range ranges {
		places[i] = content.At(at)
		places[i].Whole = true
	}
	return r.cutter.Extract(out, content, places)
}

// windows returns a row for each range of a text that is not the corpus's.
func (r *reader) windows(in reading, ranges []text.Range) (sdk.Matrix, error) {
	if err := r.cut(&r.features, in, ranges); err != nil {
		return sdk.Matrix{}, err
	}
	r.columns.Number(r.features)
	windows := r.columns.Sum(r.features, &r.sums)
	r.columns.Weigh(windows)
	sparse.Normalise(windows)
	return windows, nil
}
