package linear

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

// The solver's constants. The first group is in units of the score, whose margins lie at 0 and 2.
const (
	startScore   = 1     // The start row gives a label's own examples this mean score, midway between the margins.
	tolerance    = 0.15  // A stage ends when no gradient is larger. A tighter one costs time and gains no accuracy.
	nearMargin   = 0.03  // An example that is less far past its margin joins the active set.
	wideMargin   = 0.5   // This replaces nearMargin where examples are so few that most can be active.
	shrinkMargin = 0.3   // An example that was further past its margin is not looked at again.
	negligible   = 0.01  // Smaller weights are dropped, for examples of length 1, to keep rows sparse.
	touched      = 1e-30 // The least alpha of an example that has added its features to the row.

	maxPasses   = 6    // A stage makes at most this many passes over the active set.
	fewExamples = 1000 // Fewer examples than this need only one stage.

	lookahead      = 16  // So many examples are fetched from memory together.
	cachedExamples = 200 // An active set up to this size stays in the cache between passes.
)

// strides has an entry for each stage. A stage looks through every n-th example for
// those that violate their margin, adds them to the active set, and solves for that set.
var strides = [...]uint32{16, 4, 1, 1, 1}

// Problem is what TrainSVM needs.
type Problem struct {
	Examples Examples
	// Start has a row for each label, toward which the weights are regularised.
	Start sdk.Matrix
	// HardNegativesOnly makes an example a negative of its hard negatives, and not of all other labels.
	HardNegativesOnly bool
	// MinAdded is the least weight, for examples of length 1, that a row keeps of a feature that its start row lacks.
	MinAdded float32
	Cost     float32
	Seed     uint64
}

// TrainSVM trains a one-against-all linear SVM with squared hinge loss for each
// label, by dual coordinate descent with shrinking (Hsieh et al., 2008). It minimises
//
//	½‖w − w₀‖² + cost × Σ weight × violation²
//
// where w₀ is a multiple of the start row. There is no bias term: the margins lie
// at w·x = 2 for the label's examples and at 0 for the others. So only examples
// that share features with the label become support vectors, and rows stay sparse.
func TrainSVM(ctx context.Context, p Problem) (sdk.Matrix, error) {
	t, mean := trainer{Problem: p}, 0.0
	t.vectors, t.members = collect(p.Examples, p.Start.Len())
	if p.HardNegativesOnly {
		t.negatives = negativesByLabel(p.Examples, p.Start.Len())
	}
	for i := range t.vectors {
		example := &t.vectors[i]
		for _, value := range example.values {
			example.square += value * value
		}
		mean += float64(example.square) / float64(len(t.vectors))
	}
	if mean == 0 {
		return p.Start, nil
	}
	t.unit = float32(mean)
	progress := work.Start(ctx, "training", p.Start.Len())
	defer progress.Done()
	return byLabel(ctx, p.Start.Len(), p.Start.Width, func(s *scratch, label int) {
		t.train(s, label)
		progress.Add(1)
	})
}

type trainer struct {
	Problem
	members   sdk.Matrix
	negatives sparse.Pattern
	vectors   []vector
	unit      float32 // their mean squared length
}

// dual is one example's dual variable in one label's problem.
type dual struct {
	example  uint32
	sign     float32
	slack    float32 // 1 / (2 × cost × weight)
	alpha    float32
	gradient float32 // how far past its margin the example was when it was last looked at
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

	keep := func(columns []uint32, least float32) {
		floor := least * least / t.unit
		for _, column := range columns {
			if weight := s.row[column]; weight*weight > floor {
				s.sums.Add(column, weight)
			}
			s.row[column] = 0
		}
	}
	columns, _ := t.Start.Row(label)
	keep(columns, negligible)
	for _, d := range s.duals {
		if d.alpha != 0 {
			keep(t.vectors[d.example].columns, max(negligible, t.MinAdded))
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
	if t.HardNegativesOnly {
		for _, id := range t.negatives.Row(label) {
			add(id, -1, t.vectors[id].weight)
		}
		return true
	}
	for id := range uint32(len(t.vectors)) {
		if len(ids) > 0 && ids[0] == id {
			ids = ids[1:]
		} else {
			add(id, -1, t.vectors[id].weight)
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
		sum, count = sum+dot(s.row, t.vectors[d.example].columns, t.vectors[d.example].values), count+1
	}
	for _, column := range columns {
		if sum > 0 {
			s.row[column] *= startScore * count / sum
		}
	}
}

// descend runs the stages.
func (t *trainer) descend(s *scratch, random *rand.Rand) {
	active := 0 // the duals before this one are the active set, which always has the label's own examples
	for active < len(s.duals) && s.duals[active].sign > 0 {
		active++
	}
	plan, near := strides[:], float32(nearMargin)
	if t.HardNegativesOnly || len(s.duals) < fewExamples {
		plan, near = plan[len(plan)-1:], wideMargin
	}
	for _, stride := range plan {
		for i := active; i < len(s.duals); i++ {
			if t.HardNegativesOnly && i%lookahead == 0 {
				t.prefetch(s.duals[i:min(i+lookahead, len(s.duals))])
			}
			if d := &s.duals[i]; d.example%stride == 0 && d.gradient < shrinkMargin && t.step(s.row, d) < near {
				s.duals[active], s.duals[i] = s.duals[i], s.duals[active]
				active++
			}
		}
		for range maxPasses {
			random.Shuffle(active, func(i, j int) { s.duals[i], s.duals[j] = s.duals[j], s.duals[i] })
			var worst float32
			for i := active - 1; i >= 0; i-- {
				if active > cachedExamples && i%lookahead == lookahead-1 {
					t.prefetch(s.duals[i+1-lookahead : i+1])
				}
				d := &s.duals[i]
				switch gradient := t.step(s.row, d); {
				case d.alpha > touched:
					worst = max(worst, gradient, -gradient)
				case gradient > near && d.sign < 0:
					active--
					s.duals[active], *d = *d, s.duals[active]
				}
			}
			if worst < tolerance {
				break
			}
		}
	}
}

// prefetch reads the ends and the middle of some examples, in a loop so short that the
// waits for memory overlap. Its result only keeps the reads from being compiled away.
//
//go:noinline
func (t *trainer) prefetch(duals []dual) (sum uint32) { //nolint:unparam // The result keeps the reads.
	for i := range duals {
		example := &t.vectors[duals[i].example]
		columns, values := example.columns, example.values
		if last := len(columns) - 1; last >= 0 {
			sum += columns[0] + columns[last/2] + columns[last]
			sum += math.Float32bits(values[0]) + math.Float32bits(values[last/2]) + math.Float32bits(values[last])
		}
	}
	return sum
}

// step moves one alpha to its best value, and returns its gradient before that:
// how far the example was past its margin.
func (t *trainer) step(row []float32, d *dual) float32 {
	example := &t.vectors[d.example]
	gradient := d.sign*(dot(row, example.columns, example.values)-1) - 1 + d.slack*d.alpha
	if gradient < 0 || d.alpha > touched {
		alpha := max(touched, d.alpha-gradient/(example.square+d.slack))
		addScaled(row, example.columns, example.values, d.sign*(alpha-d.alpha))
		d.alpha = alpha
	}
	d.gradient = gradient
	return gradient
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
