package semantic

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/ml/linear"
	"github.com/postil/postil/host/internal/ml/network"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// Classifier is a perceptron on the word vectors of each candidate and of the words around
// it. It is for label sets small enough that a label has several examples.
var Classifier = score.Method{Name: "classifier", Weight: 2, Fit: fitClassifier, Load: needsEmbedder(loadClassifier)}

// How a classifier is trained.
const (
	hiddenUnits = 128
	// A small source needs minSteps, which may be many more than these epochs.
	epochs, minSteps, batchSize = 4, 200, 64
	// The inputs far outnumber the examples of a small source, so both they and the hidden units are dropped out.
	learningRate, weightDecay, dropout = 3e-4, 0.1, 0.3
	// An update takes few steps, since it starts from trained weights.
	updateSteps = 24
)

type classifier struct {
	embedder *embed.Embedder
	network  *network.Perceptron
	// independent makes each label a yes or no of its own. Otherwise the labels compete in a softmax.
	independent bool
}

func fitClassifier(ctx context.Context, set score.TrainingSet) (score.Scorer, error) {
	if !set.Embedder.HasWords() || set.Labels > maxClassified || hasManyPhrases(set) || set.Labels < 2 && !set.HasNegatives {
		return nil, nil
	}
	c := &classifier{set.Embedder, &network.Perceptron{Inputs: set.Embedder.WideView().Width, Hidden: hiddenUnits, Outputs: set.Labels}, set.HasNegatives}
	return c, c.train(ctx, set, func(examples int) int { return max(minSteps, epochs*examples/batchSize) })
}

// Updated implements score.Updater.
func (c *classifier) Updated(ctx context.Context, set score.TrainingSet) (score.Scorer, error) {
	next := &classifier{c.embedder, c.network.Clone(), c.independent}
	return next, next.train(ctx, set, func(int) int { return updateSteps })
}

func (c *classifier) train(ctx context.Context, set score.TrainingSet, steps func(examples int) int) error {
	examples, vectors, err := gather(ctx, set, c.embedder.WideView())
	if err != nil {
		return err
	}
	training := network.Training{Steps: steps(len(examples)), Rate: learningRate, Decay: weightDecay, InputDropout: dropout, HiddenDropout: dropout}
	if len(examples) == 0 {
		training.Steps = 0
	}
	random := rand.New(rand.NewPCG(set.Seed, 4))
	x, batch := dense.New(batchSize, vectors.Cols), make([]int, batchSize)
	var order []int
	return c.network.Train(ctx, training, random, func() (dense.Matrix, network.Loss) {
		for row := range batch {
			if len(order) == 0 {
				order = random.Perm(len(examples))
			}
			batch[row], order = order[0], order[1:]
			vectors.Get(batch[row], x.Row(row))
		}
		return x, func(outputs dense.Matrix) {
			for row, i := range batch {
				c.gradient(outputs.Row(row), examples[i])
			}
		}
	})
}

// gradient replaces an example's logits by the gradient of its cross-entropy.
func (c *classifier) gradient(logits []float32, e linear.Example) {
	share := 1 / max(1, f32.Sum(e.Strengths))
	if c.independent {
		share = 1
		for i, logit := range logits {
			logits[i] = network.Sigmoid(logit + priorLogOdds)
		}
	} else {
		logSoftmax(logits)
		f32.ExpInPlace(logits)
	}
	for j, label := range e.Labels {
		logits[label] -= share * e.Strengths[j]
	}
	f32.Scale(logits, logits, e.Weight)
}

// priorLogOdds is added to an independent label's logit, so that training starts from "rare".
const priorLogOdds = -4

func logSoftmax(x []float32) {
	f32.AddScalar(x, x, -f32.Max(x))
	var sum float64
	for _, value := range x {
		sum += math.Exp(float64(value))
	}
	f32.AddScalar(x, x, -float32(math.Log(sum)))
}

// Score implements score.Scorer.
func (c *classifier) Score(ctx context.Context, candidates feature.Batch, depth int) (score.Scores, error) {
	x, err := c.embedder.WideView().Vectors(ctx, candidates.Doc, candidates.Spans)
	if err != nil {
		return score.Scores{}, err
	}
	scores := c.network.Forward(&network.Activations{}, x)
	for i := range scores.Rows {
		row := scores.Row(i)
		// Both are put on the SVM's scale, where a sure label has 2 and one that is ruled out 0.
		if c.independent {
			f32.Scale(row, row, 1./4)
		} else {
			logSoftmax(row)
			f32.Scale(row, row, 1./4)
			f32.AddScalar(row, row, 2)
		}
		f32.Clamp(row, row, -0.5, 3)
	}
	return bestOf(scores, depth), nil
}

// Save implements score.Scorer.
func (c *classifier) Save(w *store.Writer, prefix string) {
	w.JSON(prefix+"independent", c.independent)
	c.network.Save(w, prefix+"network")
}

func loadClassifier(file *store.File, prefix string, labels int, embedder *embed.Embedder) score.Scorer {
	c := &classifier{embedder: embedder, network: network.LoadPerceptron(file, prefix+"network", embedder.WideView().Width, labels)}
	file.JSON(prefix+"independent", &c.independent)
	return c
}
