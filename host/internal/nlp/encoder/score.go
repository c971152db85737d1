package encoder

import (
	"context"
	"fmt"
	"slices"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/platform/work"
)

// Pair is two texts that a cross-encoder reads together, such as a query and a passage.
type Pair struct{ First, Second string }

// CanScore reports whether the model is a cross-encoder: one with a head of one or two classes.
func (e *Encoder) CanScore() bool {
	classes := e.model.Config.Classes()
	return classes == 1 || classes == 2
}

// Score returns a cross-encoder's logit for each pair; with two classes, that of
// the second less that of the first. Where a pair is too long, the second text is
// read in windows, and its best score counts.
func (e *Encoder) Score(ctx context.Context, pairs []Pair) ([]float32, error) {
	const pairsPerThread = 256
	if !e.CanScore() {
		return nil, fmt.Errorf("the encoder %s is no cross-encoder, as %s is", e.Name(), MSMarcoMiniLM)
	}
	progress := work.Start(ctx, "scoring", len(pairs))
	defer progress.Done()
	scores := make([]float32, 0, len(pairs))
	for group := range slices.Chunk(pairs, pairsPerThread*work.Threads(ctx)) {
		windows := make([][]bert.Sequence, len(group))
		err := work.For(ctx, len(group), func(_, i int) error {
			windows[i] = e.pairSequences(group[i])
			return nil
		})
		if err != nil {
			return nil, err
		}
		logits, err := e.classify(ctx, slices.Concat(windows...))
		if err != nil {
			return nil, err
		}
		for _, own := range windows {
			scores = append(scores, slices.Max(logits[:len(own)]))
			logits = logits[len(own):]
		}
		progress.Add(len(group))
	}
	return scores, nil
}

// pairSequences joins the first text with each window of the second. The first is
// cut to what the second leaves, or to half of the room if that is more.
func (e *Encoder) pairSequences(pair Pair) (sequences []bert.Sequence) {
	frame := e.tokenizer.Frame()
	first, second := e.tokenizer.Append(nil, pair.First), e.tokenizer.Append(nil, pair.Second)
	room := e.model.Config.MaxLength() - e.specials() - len(frame.Between)
	secondType := min(int(frame.SecondType), e.model.Config.Types-1)
	first = first[:min(len(first), max(room/2, room-len(second)))]
	head := append(appendIDs(slices.Clone(frame.Before), first), frame.Between...)
	for _, w := range windowsOver(len(second), room-len(first)) {
		ids := append(appendIDs(slices.Clone(head), second[w.from:w.to]), frame.After...)
		sequences = append(sequences, bert.Sequence{IDs: ids, SecondFrom: len(head), SecondType: secondType})
	}
	return sequences
}

func (e *Encoder) classify(ctx context.Context, sequences []bert.Sequence) ([]float32, error) {
	scores := make([]float32, len(sequences))
	err := inBatches(ctx, sequences, func(lo, hi int) {
		e.forward(sequences[lo:hi], e.Layers(), func(layer int, states dense.Matrix) {
			if layer < e.Layers() {
				return
			}
			row := 0
			for i := lo; i < hi; i++ {
				logits := e.model.Classify(states.Row(row))
				scores[i] = logits[len(logits)-1]
				if len(logits) > 1 {
					scores[i] -= logits[0]
				}
				row += len(sequences[i].IDs)
			}
		})
	})
	return scores, err
}
