package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
	"github.com/postil/postil/sdk"
)

// head labels one kind of place. Its parts never change, but fitting tries
// copies of it that differ in some.
type head struct {
	traits
	finder *phrase.Finder

	columns     *window.Vocabulary
	scale       []float32    // the weighting's factor for each column of a window, if any
	notes       []float32    // the similarity's
	projections []sdk.Matrix // the adapters' new columns

	rows    sdk.Matrix // a row for each label: δ
	plain   sdk.Matrix // the same before the similarity and training, if a Rescorer needs it
	index   *sparse.Index
	support []float32 // the number of each label's examples
	bias    []float32 // added to each label's log-odds, if any
}

// traits are the small parts of a head.
type traits struct {
	Kind      kind              `json:"kind"`
	Judge     *network.Residual `json:"judge,omitempty"` // nil leaves the scores as they are
	Threshold float32           `json:"threshold"`
	// Wariness is how far the log-odds of a known phrase may rise toward its rate in
	// the source, and is taken from those of a new one.
	// Where documents keep bringing new labels, a new phrase in another
	// domain has one of those more often than held-out documents show.
	Wariness float32 `json:"wariness"`
	// Floor is the score below which a place is not worth judging.
	Floor   float32 `json:"floor"`
	Several bool    `json:"several"` // a place may have several labels
	Nested  bool    `json:"nested"`  // phrases may overlap
}

// judged is the least number of labels that a judge weighs at each place.
const judged = 10

// scorer takes sheets through heads. It serves one goroutine.
type scorer struct {
	top        int
	cutter     *window.Extractor
	similarity sdk.Similarity

	features window.Features
	sums     sparse.Accumulator
	searches map[*sparse.Index]*sparse.Searcher
	tally    tally
}

// scorers returns a scorer for each thread.
func (m *Model) scorers(ctx context.Context) []*scorer {
	scorers := make([]*scorer, work.Threads(ctx))
	for i := range scorers {
		scorers[i] = m.newScorer(ctx)
	}
	return scorers
}

func (m *Model) newScorer(ctx context.Context) *scorer {
	return &scorer{
		top:        m.settings.Suggest.Top,
		cutter:     window.NewExtractor(m.settings.windowing(), m.influence.With(ctx)),
		similarity: m.similarity.With(ctx),
		searches:   map[*sparse.Index]*sparse.Searcher{},
	}
}

// run takes an open sheet through all stages.
func (sc *scorer) run(h *head, s *sheet) error {
	if err := sc.lay(h, s); err != nil {
		return err
	}
	return sc.score(h, s)
}

// batchWords is about the most words whose windows runInBatches holds at a time.
const batchWords = 1 << 13

// runInBatches is run for a sheet whose windows are not needed afterwards. They take
// many times the memory of their text.
func (sc *scorer) runInBatches(ctx context.Context, h *head, s *sheet) error {
	for rest := s.places; len(rest) > 0; {
		n := 0
		for words := 0; n < len(rest) && words < batchWords; n++ {
			words += 1 + rest[n].Len()
		}
		batch := sheet{doc: s.doc, places: rest[:n]}
		if err := sc.lay(h, &batch); err != nil {
			return err
		}
		if err := cmp.Or(context.Cause(ctx), sc.rank(h, &batch)); err != nil {
			return err
		}
		if rest = rest[n:]; s.hits == nil {
			s.hits = slices.Grow(batch.hits, len(rest))
		} else {
			s.hits = append(s.hits, batch.hits...)
		}
	}
	if h.Judge != nil {
		sc.judge(h, s)
	}
	return nil
}

// lay fills in s.plain and s.windows.
func (sc *scorer) lay(h *head, s *sheet) error {
	if err := sc.cut(h, s); err != nil {
		return err
	}
	return sc.transform(h, s)
}

// cut fills in s.plain.
func (sc *scorer) cut(h *head, s *sheet) error {
	if err := sc.cutter.Extract(&sc.features, s.doc, s.places); err != nil {
		return err
	}
	h.columns.Number(sc.features)
	s.plain = h.columns.Sum(sc.features, &sc.sums)
	h.columns.Weigh(s.plain)
	sparse.ScaleColumns(s.plain, h.scale)
	return nil
}

// transform fills in s.windows.
func (sc *scorer) transform(h *head, s *sheet) error {
	s.windows = sparse.WithOwnValues(s.plain)
	if len(s.places) == 0 {
		return nil
	}
	if err := sc.similarity.Windows(s.windows, h.notes); err != nil {
		return err
	}
	for _, projection := range h.projections {
		s.windows = sc.extend(s.windows, projection)
	}
	return nil
}

// extend returns the windows with new columns: their product with the projection.
func (sc *scorer) extend(windows, projection sdk.Matrix) sdk.Matrix {
	extended := sdk.Matrix{Width: projection.Len() + projection.Width}
	for i := range windows.Len() {
		columns, values := windows.Row(i)
		sc.sums.AddRow(columns, values, 1)
		for j, column := range columns {
			added, weights := projection.Row(int(column))
			for k, offset := range added {
				sc.sums.Add(uint32(projection.Len())+offset, values[j]*weights[k])
			}
		}
		sc.sums.Flush(&extended)
	}
	return extended
}

// score fills in s.hits and s.odds.
func (sc *scorer) score(h *head, s *sheet) error {
	err := sc.rank(h, s)
	if err == nil && h.Judge != nil {
		sc.judge(h, s)
	}
	return err
}

// rank fills in s.hits.
func (sc *scorer) rank(h *head, s *sheet) error {
	depth := sc.top
	if h.Judge != nil {
		depth = max(depth, judged)
	}
	if rescorer, ok := sc.similarity.(sdk.Rescorer); ok && len(s.places) > 0 {
		s.hits = sc.search(h.index, s.windows, max(depth, rescorer.Depth()))
		return rescore(rescorer, h, s, depth)
	}
	s.hits = sc.search(h.index, s.windows, depth)
	return nil
}

// search returns the best rows for each window.
func (sc *scorer) search(index *sparse.Index, windows sdk.Matrix, depth int) [][]sparse.Hit {
	if sc.searches[index] == nil {
		if len(sc.searches) > len(kinds) {
			clear(sc.searches) // fitting tries many
		}
		sc.searches[index] = index.Searcher()
	}
	searcher := sc.searches[index]
	hits, all := make([][]sparse.Hit, windows.Len()), make([]sparse.Hit, 0, windows.Len()*min(depth, index.Len()))
	for i := range hits {
		columns, values := windows.Row(i)
		lo := len(all)
		all = append(all, searcher.Top(columns, values, depth)...)
		hits[i] = all[lo:len(all):len(all)]
	}
	return hits
}

var kinds = [...]kind{givenPlaces, runs, phrases, sentences}

// rescore lets the similarity have the last word on s.hits, and keeps the best of them.
func rescore(rescorer sdk.Rescorer, h *head, s *sheet, keep int) error {
	best := hitMatrix(s.hits, h.plain.Len())
	if err := rescorer.Rescore(h.plain, s.plain, best); err != nil {
		return err
	}
	for i, hits := range s.hits {
		rows, scores := best.Row(i)
		for j := range hits {
			hits[j] = sparse.Hit{Row: rows[j], Score: scores[j]}
		}
		slices.SortFunc(hits, bestFirst)
		s.hits[i] = hits[:min(keep, len(hits))]
	}
	return nil
}

func bestFirst(a, b sparse.Hit) int {
	return cmp.Or(cmp.Compare(b.Score, a.Score), cmp.Compare(a.Row, b.Row))
}

// hitMatrix returns lists of hits as the rows of a matrix.
func hitMatrix(lists [][]sparse.Hit, width int) sdk.Matrix {
	m := sdk.Matrix{Width: width, Offsets: []uint32{0}}
	var sums sparse.Accumulator
	for _, hits := range lists {
		for _, hit := range hits {
			sums.Add(hit.Row, hit.Score)
		}
		sums.Flush(&m)
	}
	return m
}
