// Package learn fits numbers to examples: the rows of a label matrix, and the
// small network that turns their scores into probabilities.
package learn

import (
	"context"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/sparse"
	"github.com/postil/postil/host/internal/work"
	"github.com/postil/postil/sdk"
)

var (
	startScore float32 = 1    // what the start row gives a label's own examples, on average
	tolerance  float32 = 0.15 // training ends when no example is further from its margin
	negligible float32 = 0.01 // smaller weights are dropped, for unit windows
	maxPasses          = 20
)

// Example is a window to learn from.
type Example struct {
	Columns []uint32
	Values  []float32
	// Weight is how much it counts against the labels that it lacks and, times
	// their Strengths, for the Labels that it has.
	Weight    float32
	Labels    []uint32
	Strengths []float32
	// Rivals are the only ones that it counts against, if the problem has Rivals.
	Rivals []sparse.Hit
}

// Centroids returns for each label the weighted sum of its examples.
func Centroids(ctx context.Context, examples []Example, labels, width int) (sdk.Matrix, error) {
	members := membership(examples, labels, false)
	return byLabel(ctx, labels, width, func(s *scratch, label int) {
		ids, weights := members.Row(label)
		for j, id := range ids {
			s.sums.AddRow(examples[id].Columns, examples[id].Values, weights[j])
		}
	})
}

// Problem is what Train needs.
type Problem struct {
	Examples []Example
	// Start has a row for each label, from which training moves as little as it can.
	Start sdk.Matrix
	// Rivals sets each example against its rivals only, and not against all labels.
	Rivals bool
	Cost   float32
	Seed   uint64
}

// Train returns a row w for each label, such that w·x is 2 or more for its
// examples and 0 or less for the others. With w₀ a multiple of the start row, it
// minimises ½‖w − w₀‖² + cost × Σ weight × shortfall², by coordinate descent on
// the dual. Only examples that fall short add columns, so rows stay sparse.
func Train(ctx context.Context, p Problem) (sdk.Matrix, error) {
	squares, mean := make([]float32, len(p.Examples)), 0.0
	for i, example := range p.Examples {
		for _, value := range example.Values {
			squares[i] += value * value
		}
		mean += float64(squares[i]) / float64(len(squares))
	}
	if mean == 0 {
		return p.Start, nil
	}
	t := trainer{Problem: p, squares: squares, unit: float32(mean), members: membership(p.Examples, p.Start.Len(), p.Rivals)}
	progress := work.Start(ctx, "training", p.Start.Len())
	defer progress.Done()
	return byLabel(ctx, p.Start.Len(), p.Start.Width, func(s *scratch, label int) {
		t.train(s, label)
		progress.Add(1)
	})
}

// membership returns a row for each label, with the weights of its examples and,
// if asked, the negated weights of the examples whose rival it is.
func membership(examples []Example, labels int, rivals bool) sdk.Matrix {
	m := sdk.Matrix{Width: labels, Offsets: make([]uint32, 1, len(examples)+1)}
	for _, example := range examples {
		for j, label := range example.Labels {
			m.Columns, m.Values = append(m.Columns, label), append(m.Values, example.Weight*example.Strengths[j])
		}
		for _, rival := range example.Rivals {
			if rivals && !slices.Contains(example.Labels, rival.Row) {
				m.Columns, m.Values = append(m.Columns, rival.Row), append(m.Values, -example.Weight)
			}
		}
		m.Offsets = append(m.Offsets, uint32(len(m.Columns)))
	}
	return sparse.Transpose(m)
}

// scratch is the memory of one thread.
type scratch struct {
	sums  sparse.Accumulator
	row   []float32 // dense, and all zeros between labels
	duals []dual
}

// byLabel returns the matrix of the rows that fill leaves in s.sums.
func byLabel(ctx context.Context, labels, width int, fill func(s *scratch, label int)) (sdk.Matrix, error) {
	size := 1 + labels/256
	parts := make([]sdk.Matrix, (labels+size-1)/size)
	threads := make([]scratch, work.Threads(ctx))
	err := work.Chunks(ctx, labels, size, func(worker, lo, hi int) error {
		for label := lo; label < hi; label++ {
			fill(&threads[worker], label)
			threads[worker].sums.Flush(&parts[lo/size])
		}
		return nil
	})
	return Stack(width, parts), err
}

// Stack returns the rows of all parts as one matrix.
func Stack(width int, parts []sdk.Matrix) sdk.Matrix {
	rows, entries := 0, 0
	for _, part := range parts {
		rows, entries = rows+part.Len(), entries+len(part.Columns)
	}
	m := sdk.Matrix{Width: width, Offsets: make([]uint32, 1, rows+1), Columns: make([]uint32, 0, entries), Values: make([]float32, 0, entries)}
	for _, part := range parts {
		for i := range part.Len() {
			m.Append(part.Row(i))
		}
	}
	return m
}

type trainer struct {
	Problem
	members sdk.Matrix
	squares []float32 // each example's squared length
	unit    float32   // their mean
}

// dual is one example's part in one label's row.
type dual struct {
	example uint32
	sign    float32
	slack   float32 // 1 / (2 × cost × weight)
	alpha   float32
}

func (t *trainer) train(s *scratch, label int) {
	if !t.gather(s, label) {
		return
	}
	if s.row == nil {
		s.row = make([]float32, t.Start.Width)
	}
	t.begin(s, label)
	t.descend(s, rand.New(rand.NewPCG(t.Seed, uint64(label))))

	floor := negligible * negligible / t.unit
	keep := func(columns []uint32) {
		for _, column := range columns {
			if weight := s.row[column]; weight*weight > floor {
				s.sums.Add(column, weight)
			}
			s.row[column] = 0
		}
	}
	columns, _ := t.Start.Row(label)
	keep(columns)
	for _, d := range s.duals {
		if d.alpha != 0 {
			keep(t.Examples[d.example].Columns)
		}
	}
}

// gather lists the examples for and against a label, those for it first, and
// reports whether any is for it.
func (t *trainer) gather(s *scratch, label int) bool {
	s.duals = s.duals[:0]
	add := func(example uint32, sign, weight float32) {
		if weight > 0 {
			s.duals = append(s.duals, dual{example: example, sign: sign, slack: t.unit / (2 * t.Cost * weight)})
		}
	}
	ids, weights := t.members.Row(label)
	for j, id := range ids {
		add(id, 1, weights[j])
	}
	if len(s.duals) == 0 {
		return false
	}
	if t.Rivals {
		for j, id := range ids {
			add(id, -1, -weights[j])
		}
		return true
	}
	for id := range uint32(len(t.Examples)) {
		if len(ids) > 0 && ids[0] == id {
			ids = ids[1:]
		} else {
			add(id, -1, t.Examples[id].Weight)
		}
	}
	return true
}

// begin sets the row to the multiple of the start row that scores the label's examples at startScore.
func (t *trainer) begin(s *scratch, label int) {
	columns, values := t.Start.Row(label)
	addScaled(s.row, columns, values, 1)
	var sum, count float32
	for _, d := range s.duals {
		if d.sign < 0 {
			break
		}
		sum, count = sum+dot(s.row, t.Examples[d.example].Columns, t.Examples[d.example].Values), count+1
	}
	for _, column := range columns {
		if sum > 0 {
			s.row[column] *= startScore * count / sum
		}
	}
}

// touched marks a dual that has been above 0, and so has left its columns in the row.
const touched = 1e-30

var recheck = 1
var shrinkAt float32 = 0.05

func (t *trainer) descend(s *scratch, random *rand.Rand) {
	active, checks, ordered := len(s.duals), recheck, true
	for pass := range maxPasses {
		// A pass over all examples goes in order, which is kind to the cache where it is longest.
		if active < len(s.duals) || pass > 0 && !ordered {
			random.Shuffle(active, func(i, j int) { s.duals[i], s.duals[j] = s.duals[j], s.duals[i] })
		}
		ordered = false
		var worst float32
		kept := 0
		for i := range active {
			d := &s.duals[i]
			example := &t.Examples[d.example]
			gradient := d.sign*(dot(s.row, example.Columns, example.Values)-1) - 1 + d.slack*d.alpha
			if gradient < 0 || d.alpha > touched {
				worst = max(worst, gradient, -gradient)
				alpha := max(touched, d.alpha-gradient/(t.squares[d.example]+d.slack))
				addScaled(s.row, example.Columns, example.Values, d.sign*(alpha-d.alpha))
				d.alpha = alpha
			} else if gradient > shrinkAt && d.sign < 0 {
				continue // well past its margin: set aside until the final check
			}
			s.duals[kept], *d = *d, s.duals[kept]
			kept++
		}
		active = kept
		if worst < tolerance {
			if checks == 0 {
				return
			}
			active, checks, ordered = len(s.duals), checks-1, true
		}
	}
}

func dot(dense []float32, columns []uint32, values []float32) float32 {
	var even, odd float32
	values = values[:len(columns)]
	i := 1
	for ; i < len(columns); i += 2 {
		even += dense[columns[i-1]] * values[i-1]
		odd += dense[columns[i]] * values[i]
	}
	if i == len(columns) {
		even += dense[columns[i-1]] * values[i-1]
	}
	return even + odd
}

func addScaled(dense []float32, columns []uint32, values []float32, scale float32) {
	values = values[:len(columns)]
	for i, column := range columns {
		dense[column] += scale * values[i]
	}
}
