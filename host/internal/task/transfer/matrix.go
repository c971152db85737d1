package transfer

import (
	"context"

	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

const (
	fewLabels = 128 // up to this many, each label is trained against all windows
	rivals    = 16  // past it, each window counts against this many of its nearest labels
)

// syllabus is a set of windows to build a matrix from. Both lists hold the same
// examples: before the similarity's transform, and after.
type syllabus struct{ plain, transformed []linear.Example }

// newSyllabus returns an empty syllabus with room for the chosen sheets.
func newSyllabus(sheets []sheet, chosen func(int) bool) syllabus {
	plain, transformed := 0, 0
	for i := range sheets {
		if s := &sheets[i]; chosen(i) {
			plain, transformed = plain+min(len(s.places), len(s.truth.Columns)), transformed+s.windows.Len()
		}
	}
	return syllabus{make([]linear.Example, 0, plain), make([]linear.Example, 0, transformed)}
}

// add appends the places of a sheet under the given labels. weight returns each place's.
func (y *syllabus) add(s *sheet, labels sdk.Matrix, weight func(place int) float32) {
	for i := range s.places {
		example := linear.Example{Weight: weight(i)}
		if example.Weight == 0 {
			continue
		}
		example.Labels, example.Strengths = labels.Row(i)
		if example.Columns, example.Values = s.plain.Row(i); len(example.Labels) > 0 {
			y.plain = append(y.plain, example)
		}
		if s.windows.Len() > 0 {
			if example.Columns, example.Values = s.windows.Row(i); s.hits != nil {
				example.HardNegatives = s.hits[i]
			}
			y.transformed = append(y.transformed, example)
		}
	}
}

// syllabus returns the windows of the source lessons that are chosen.
func (c *course) syllabus(chosen func(lesson int) bool) syllabus {
	y := newSyllabus(c.taught, chosen)
	for i := range c.taught {
		if chosen(i) {
			y.add(&c.taught[i], c.taught[i].truth, func(int) float32 { return c.weights[i] })
		}
	}
	return y
}

func everyLesson(int) bool { return true }

// build gives the head the matrix of the whole source. If it is to be tried, it
// transforms the source's windows even where training does not need them.
func (c *course) build(ctx context.Context, tried bool) (err error) {
	h := c.head
	if h.notes, err = c.centroids(ctx, h, c.syllabus(everyLesson)); err != nil {
		return err
	}
	if c.cfg.Training.Enabled || tried {
		err = c.each(ctx, c.taught, func(sc *scorer, s *sheet) error { return sc.transform(h, s) })
	}
	if err == nil && c.cfg.Training.Enabled && len(c.labels) > fewLabels {
		err = c.findRivals(ctx)
	}
	if err != nil {
		return err
	}
	var y syllabus
	if c.cfg.Training.Enabled {
		y = c.syllabus(everyLesson) // now with the transformed windows
	}
	return c.train(ctx, h, y)
}

// findRivals gives each source window the labels that are nearest to it before
// training. The strongest columns of both are enough for that, and are the rare ones.
func (c *course) findRivals(ctx context.Context) error {
	const ofRow, ofWindow = 0.1, 0.3
	progress := work.Start(ctx, "finding similar labels", len(c.taught))
	defer progress.Done()
	index := sparse.NewIndex(ctx, strongest(c.head.rows, ofRow))
	return c.each(ctx, c.taught, func(sc *scorer, s *sheet) error {
		s.hits = sc.search(index, strongest(s.windows, ofWindow), rivals)
		progress.Add(1)
		return nil
	})
}

// strongest returns the entries that reach a share of their row's greatest.
func strongest(rows sdk.Matrix, share float32) sdk.Matrix {
	strong := sdk.Matrix{Width: rows.Width, Offsets: []uint32{0}}
	for i := range rows.Len() {
		columns, values := rows.Row(i)
		var most float32
		for _, value := range values {
			most = max(most, value)
		}
		for j, value := range values {
			if value >= share*most {
				strong.Columns, strong.Values = append(strong.Columns, columns[j]), append(strong.Values, value)
			}
		}
		strong.Offsets = append(strong.Offsets, uint32(len(strong.Columns)))
	}
	return strong
}

// rebuilt returns a copy of a head with the matrix of a syllabus.
func (c *course) rebuilt(ctx context.Context, h *head, y syllabus) (*head, error) {
	other := *h
	if _, err := c.centroids(ctx, &other, y); err != nil {
		return nil, err
	}
	return &other, c.train(ctx, &other, y)
}

// centroids gives the head the matrix of Algorithm 1, in which a row is the
// distribution of its label's windows over the columns. It then applies the
// weighting and the similarity, whose notes it returns.
func (c *course) centroids(ctx context.Context, h *head, y syllabus) (notes []float32, err error) {
	if h.rows, err = linear.Centroids(ctx, y.plain, len(c.labels), h.columns.Len()); err != nil {
		return nil, err
	}
	sparse.ScaleColumns(h.rows, c.rowScale)
	sparse.Normalise(h.rows)
	similarity := c.strategies.similarity.With(ctx)
	if _, ok := similarity.(sdk.Rescorer); ok {
		h.plain = sparse.WithOwnValues(h.rows)
	}
	h.support = make([]float32, len(c.labels))
	for _, example := range y.plain {
		for j, label := range example.Labels {
			h.support[label] += example.Weight * example.Strengths[j]
		}
	}
	return similarity.Rows(h.rows)
}

// train moves the head's rows to fit a syllabus, if training is on, and indexes them.
func (c *course) train(ctx context.Context, h *head, y syllabus) (err error) {
	if c.cfg.Training.Enabled {
		for _, projection := range h.projections {
			h.rows.Width += projection.Width
		}
		h.rows, err = linear.TrainSVM(ctx, linear.Problem{
			Examples:          y.transformed,
			Start:             h.rows,
			HardNegativesOnly: len(c.labels) > fewLabels,
			Cost:              float32(c.cfg.Training.Cost),
			Seed:              c.cfg.Seed,
		})
		if err != nil {
			return err
		}
	}
	h.index = sparse.NewIndex(ctx, h.rows)
	return nil
}
