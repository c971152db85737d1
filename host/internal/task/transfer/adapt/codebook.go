package adapt

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

const (
	// feedbackCandidates is how many of the nearest candidates move a prototype.
	feedbackCandidates = 20
	// codedShare is the share of sentences that are taken to have a label. Nothing in a codebook tells.
	codedShare = 0.12
	// minPassageWords is the least length of a sentence that is taken as an example.
	minPassageWords = 8
)

// Bootstrap gives examples to the labels that only a codebook defines. It is Rocchio's
// pseudo-relevance feedback in the encoder's space: a label's prototype starts as its
// definition, moves toward the target's candidates that are nearest to it, and then
// lends its label to the nearest ones. The head learns those as it would annotations.
func Bootstrap(ctx context.Context, in train.Inputs, plan train.Plan) (_ train.Inputs, examples int, _ error) {
	embedder, lacking := in.Space.Embedder, lackingLabels(in.Data, plan)
	if embedder == nil || embedder.HasWords() || plan.Kind.LearnsProposer() || !slices.Contains(lacking, true) {
		return in, 0, nil
	}
	var target []feature.Batch
	for i := range in.Data.Target {
		candidates := plan.Kind.Proposer(in.Settings.Windows).Propose(&in.Data.Target[i])
		if plan.Kind.HasNegatives {
			// A heading is nearer to a label's name than any passage, but teaches nothing of those.
			candidates.Spans = slices.DeleteFunc(candidates.Spans, func(s window.Span) bool { return s.Len() < minPassageWords })
		}
		target = append(target, feature.Batch{Batch: candidates})
	}
	target = sample(target)
	var texts []string
	for _, b := range target {
		texts = append(texts, embed.Texts(b.Doc, b.Spans)...)
	}
	if len(texts) == 0 {
		return in, 0, nil
	}
	candidates, err := embedder.Pool(ctx, texts, nil)
	if err != nil {
		return in, 0, err
	}
	prototypes, err := prototypesOf(ctx, embedder, in.Data)
	if err != nil {
		return in, 0, err
	}
	centre(candidates)
	share := 1.0
	if plan.Kind.HasNegatives {
		share = codedShare
	}
	perLabel := max(1, int(share*float64(len(texts)))/len(lacking))
	cosines := feedBack(prototypes, candidates, min(feedbackCandidates, perLabel))
	labels := nearestLabels(cosines, lacking, perLabel)
	return withPseudoSource(in, target, labels), len(labels), nil
}

// lackingLabels says of each label whether the head is to learn it, and only a table has examples of it.
func lackingLabels(data *dataset.Dataset, plan train.Plan) []bool {
	lacking := make([]bool, len(data.Labels))
	for _, doc := range slices.Backward(data.Training) {
		for _, a := range doc.Annotations {
			lacking[a.Label] = doc.Origin == dataset.LabelName && (plan.Labels == nil || plan.Labels[a.Label]) && len(lacking) <= dataset.MaxDefined
		}
	}
	return lacking
}

// prototypesOf returns for each label the mean vector of its texts in the table, centred and of length 1.
func prototypesOf(ctx context.Context, embedder *embed.Embedder, data *dataset.Dataset) (dense.Matrix, error) {
	var texts []string
	for _, doc := range data.Table() {
		texts = append(texts, doc.Text)
	}
	vectors, err := embedder.Pool(ctx, texts, nil)
	if err != nil {
		return dense.Matrix{}, err
	}
	centre(vectors)
	prototypes := dense.New(len(data.Labels), vectors.Cols)
	for i, doc := range data.Table() {
		for _, a := range doc.Annotations {
			f32.AddScaled(prototypes.Row(int(a.Label)), 1, vectors.Row(i))
		}
	}
	for i := range prototypes.Rows {
		f32.Normalize(prototypes.Row(i), prototypes.Row(i))
	}
	return prototypes, nil
}

// centre takes their mean from the rows, and gives each the length 1. What all definitions have
// in common, or all passages, is their style and not their subject. The mean of few rows is shrunk.
func centre(vectors dense.Matrix) {
	const priorRows = 4
	mean := make([]float32, vectors.Cols)
	for i := range vectors.Rows {
		f32.AddScaled(mean, 1/float32(vectors.Rows+priorRows), vectors.Row(i))
	}
	for i := range vectors.Rows {
		row := vectors.Row(i)
		f32.Sub(row, row, mean)
		f32.Normalize(row, row)
	}
}

// feedBack adds to each prototype the mean of its k nearest candidates, and returns the new cosines: a row for each label.
func feedBack(prototypes, candidates dense.Matrix, k int) dense.Matrix {
	cosines := dense.New(prototypes.Rows, candidates.Rows)
	dense.Mul(cosines, prototypes, candidates, dense.TransB)
	for label := range prototypes.Rows {
		prototype := prototypes.Row(label)
		for _, hit := range score.Top(cosines.Row(label), k) {
			if hit.Score > 0 {
				f32.AddScaled(prototype, 1/float32(k), candidates.Row(int(hit.Row)))
			}
		}
		f32.Normalize(prototype, prototype)
	}
	dense.Mul(cosines, prototypes, candidates, dense.TransB)
	return cosines
}

// nearestLabels gives each lacking label to up to perLabel candidates: the nearest of those to which no other label is nearer.
func nearestLabels(cosines dense.Matrix, lacking []bool, perLabel int) map[int]uint32 {
	best := make([]float32, cosines.Cols)
	for label := range cosines.Rows {
		for i, cosine := range cosines.Row(label) {
			best[i] = max(best[i], cosine)
		}
	}
	labels := map[int]uint32{}
	for label, lacks := range lacking {
		row := cosines.Row(label)
		for i := range row {
			if row[i] < best[i] {
				row[i] = 0
			}
		}
		for _, hit := range score.Top(row, perLabel) {
			if lacks && hit.Score > 0 {
				labels[int(hit.Row)] = uint32(label)
			}
		}
	}
	return labels
}

// withPseudoSource adds the target's documents to the source, with the labels of their candidates, which are counted through all batches.
func withPseudoSource(in train.Inputs, target []feature.Batch, labels map[int]uint32) train.Inputs {
	var documents []dataset.Document
	candidate := 0
	for _, b := range target {
		doc := dataset.Document{Document: b.Doc.Document, ID: b.Doc.ID, Origin: dataset.Source}
		for _, span := range b.Spans {
			if label, ok := labels[candidate]; ok {
				doc.Annotations = append(doc.Annotations, dataset.Annotation{Span: span, Label: label})
			} else if !in.Data.OnlyTable() {
				// It may well have one of the labels that the source teaches.
				doc.Unlabelled = append(doc.Unlabelled, span.Run)
			}
			candidate++
		}
		doc.Unlabelled = dataset.Union(doc.Unlabelled)
		documents = append(documents, doc)
	}
	at := len(in.Data.Source())
	in.Data = in.Data.WithTraining(slices.Insert(slices.Clone(in.Data.Training), at, documents...), "bootstrap", labels)
	in.Weights = slices.Insert(slices.Clone(in.Weights), at, slices.Repeat([]float32{1}, len(documents))...)
	return in
}
