package adapt

import (
	"context"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/score"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// feedbackCandidates is how many of the nearest candidates move a prototype.
const feedbackCandidates = 20

// Bootstrap gives examples to the labels of a codebook that is the only source. It is Rocchio's
// pseudo-relevance feedback in the encoder's space: a label's prototype starts as its
// definition, moves toward the target's candidates that are nearest to it, and then
// lends its label to the nearest ones. The head learns those as it would annotations.
//
// It serves only where every candidate has one of the labels. Elsewhere most of the nearest
// candidates have none, or one that the source teaches, and the head would be sure of each wrong guess.
func Bootstrap(ctx context.Context, in train.Inputs, plan train.Plan) (_ train.Inputs, examples int, _ error) {
	data, embedder := in.Data, in.Space.Embedder
	isCodebook := data.OnlyTable() && len(data.Labels) <= dataset.MaxDefined
	if !isCodebook || embedder == nil || embedder.HasWords() || plan.Kind.CanAbstain || plan.Kind.OnDocuments {
		return in, 0, nil
	}
	var target []feature.Batch
	for i := range data.Target {
		target = append(target, feature.Batch{Batch: plan.Kind.Proposer(in.Settings.Windows).Propose(&data.Target[i])})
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
	prototypes, err := prototypesOf(ctx, embedder, data)
	if err != nil {
		return in, 0, err
	}
	centre(candidates)
	perLabel := max(1, len(texts)/len(data.Labels))
	cosines := feedBack(prototypes, candidates, min(feedbackCandidates, perLabel))
	labels := nearestLabels(cosines, perLabel)
	return withPseudoSource(in, target, labels), len(labels), nil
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

// nearestLabels gives each label to up to perLabel candidates: the nearest of those to which no other label is nearer.
func nearestLabels(cosines dense.Matrix, perLabel int) map[int]uint32 {
	best := make([]float32, cosines.Cols)
	for label := range cosines.Rows {
		for i, cosine := range cosines.Row(label) {
			best[i] = max(best[i], cosine)
		}
	}
	labels := map[int]uint32{}
	for label := range cosines.Rows {
		row := cosines.Row(label)
		for i := range row {
			if row[i] < best[i] {
				row[i] = 0
			}
		}
		for _, hit := range score.Top(row, perLabel) {
			if hit.Score > 0 {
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
			}
			candidate++
		}
		documents = append(documents, doc)
	}
	at := len(in.Data.Source())
	in.Data = in.Data.WithTraining(slices.Insert(slices.Clone(in.Data.Training), at, documents...), "bootstrap", labels)
	in.Weights = slices.Insert(slices.Clone(in.Weights), at, slices.Repeat([]float32{1}, len(documents))...)
	return in
}
