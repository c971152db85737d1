package score

import (
	"context"

	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// Hard negative mining keeps training linear in the number of examples, however many labels there are.
const (
	// ManyLabels is the most labels at which each is still trained against all examples.
	ManyLabels = 128
	// With more labels, an example is a negative of only this many: those with the nearest centroids.
	hardNegatives = 16
	// The search for them uses only the features that reach this share of the strongest in a
	// centroid, and in an example. Those are the rare features, whose postings are short.
	strongInCentroid, strongInExample = 0.1, 0.3
)

// These bound the work on a huge source.
const (
	// With more labels than this, searches go by champion lists.
	maxExactLabels = 50_000
	// A set is huge past this many entries in its vectors. An example then has only fewerNegatives.
	maxEntries, fewerNegatives = 8_000_000, 12
	// If it is past maxExactLabels too, an example has fewestNegatives, and a row
	// takes a feature of its negatives only with a weight of minAdded.
	fewestNegatives, minAdded = 8, 0.03
)

// SparseLearner fits a Sparse scorer in two steps: the labels' centroids, which are
// the published method's matrix, and then a linear SVM that starts from them.
type SparseLearner struct {
	Similarity func(context.Context) sdk.Similarity
	// Features is the size of the vocabulary, and Scale has the weighting's factor for each in a centroid, or is empty.
	Features int
	Scale    []float32
	// Cost is the SVM's C. With 0, the scorer keeps the centroids.
	Cost float32
}

// Centroids is the first step's result.
type Centroids struct {
	rows, raw sdk.Matrix
	// Notes is what the similarity learned from the rows, and needs to transform a vector.
	Notes []float32
}

// Fit runs both steps.
func (l SparseLearner) Fit(ctx context.Context, set TrainingSet) (*Sparse, error) {
	centroids, err := l.Centroids(ctx, set)
	if err != nil {
		return nil, err
	}
	return l.Train(ctx, centroids, set)
}

// Centroids is Algorithm 1: a label's row is the distribution of its examples' Raw
// values over the features. The weighting and the similarity then transform the rows.
func (l SparseLearner) Centroids(ctx context.Context, set TrainingSet) (c Centroids, err error) {
	c.rows, err = linear.Centroids(ctx, set.examples(true), set.Labels, l.Features)
	if err != nil {
		return c, err
	}
	sparse.ScaleColumns(c.rows, l.Scale)
	sparse.Normalise(c.rows)
	similarity := l.Similarity(ctx)
	if _, ok := similarity.(sdk.Rescorer); ok {
		c.raw = sparse.WithOwnValues(c.rows)
	}
	c.Notes, err = similarity.Rows(c.rows)
	return c, err
}

// Train moves the centroids to separate the examples' Vectors, and indexes the rows.
func (l SparseLearner) Train(ctx context.Context, start Centroids, set TrainingSet) (_ *Sparse, err error) {
	rows, approximate := start.rows, l.Cost > 0 && set.Labels > maxExactLabels
	if l.Cost > 0 {
		rows.Width = set.Width
		problem := linear.Problem{Examples: set.examples(false), Start: rows, HardNegativesOnly: set.Labels > ManyLabels, Cost: l.Cost * set.WeightScale, Seed: set.Seed}
		if approximate && huge(set.Batches) {
			problem.MinAdded = minAdded
		}
		rows, err = linear.TrainSVM(ctx, problem)
		if err != nil {
			return nil, err
		}
	}
	scorer := &Sparse{Rows: rows, centroids: start.raw, similarity: l.Similarity}
	if approximate {
		scorer.champions = sparse.NewChampions(ctx, rows)
	} else {
		scorer.index = sparse.NewIndex(ctx, rows)
	}
	return scorer, nil
}

// examples lists the candidates whose weight is not 0: with raw, the Raw values of
// those that have a label, and otherwise the Vectors of all.
func (set TrainingSet) examples(raw bool) linear.Examples {
	return func(yield func(linear.Example) bool) {
		for _, b := range set.Batches {
			vectors := b.Vectors
			if raw {
				vectors = b.Raw
			}
			for i, weight := range b.Weights {
				example := linear.Example{Weight: weight, HardNegatives: b.HardNegatives.Row(i)}
				example.Labels, example.Strengths = b.Gold.Row(i)
				if weight == 0 || raw && len(example.Labels) == 0 {
					continue
				}
				example.Columns, example.Values = vectors.Row(i)
				if !yield(example) {
					return
				}
			}
		}
	}
}

// HardNegatives returns for each batch the labels whose centroids are nearest to each of its candidates.
func (c Centroids) HardNegatives(ctx context.Context, batches []Examples) ([]sparse.Pattern, error) {
	progress := work.Start(ctx, "finding hard negatives", len(batches))
	defer progress.Done()
	strong, count := strongest(c.rows, strongInCentroid), hardNegatives
	var newSearch func() searchFunc
	if strong.Len() > maxExactLabels {
		lists := sparse.NewChampions(ctx, strong)
		newSearch = func() searchFunc { return lists.Searcher().Shortlist }
	} else {
		index := sparse.NewIndex(ctx, strong)
		newSearch = func() searchFunc { return index.Searcher().Top }
	}
	if huge(batches) {
		count = fewerNegatives
		if strong.Len() > maxExactLabels {
			count = fewestNegatives
		}
	}
	searches, negatives := make([]searchFunc, work.Threads(ctx)), make([]sparse.Pattern, len(batches))
	return negatives, work.For(ctx, len(batches), func(worker, i int) error {
		if searches[worker] == nil {
			searches[worker] = newSearch()
		}
		negatives[i] = sparse.PatternOf(searches[worker].each(strongest(batches[i].Vectors, strongInExample), count))
		progress.Add(1)
		return nil
	})
}

func huge(batches []Examples) bool {
	entries := 0
	for _, b := range batches {
		entries += len(b.Vectors.Values)
	}
	return entries > maxEntries
}

// strongest returns the entries that reach a share of their row's greatest.
func strongest(rows sdk.Matrix, share float32) sdk.Matrix {
	strong := sdk.Matrix{Width: rows.Width, Offsets: make([]uint32, 1, rows.Len()+1), Columns: make([]uint32, 0, len(rows.Columns)), Values: make([]float32, 0, len(rows.Values))}
	for i := range rows.Len() {
		columns, values := rows.Row(i)
		var greatest float32
		for _, value := range values {
			greatest = max(greatest, value)
		}
		for j, value := range values {
			if value >= share*greatest {
				strong.Columns = append(strong.Columns, columns[j])
				strong.Values = append(strong.Values, value)
			}
		}
		strong.Offsets = append(strong.Offsets, uint32(len(strong.Columns)))
	}
	return strong
}
