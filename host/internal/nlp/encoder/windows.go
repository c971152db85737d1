package encoder

import (
	"context"

	"github.com/postil/postil/host/internal/nlp/encoder/bert"
	"github.com/postil/postil/host/internal/nlp/subword"
	"github.com/postil/postil/host/internal/platform/work"
)

// contextShare says that a token sees at least this part of a window on each side,
// as far as the text goes: 63 tokens in a window of 512.
const contextShare = 8

// window is a stretch of a text's tokens that the model reads at once. It answers
// for those from ownFrom up to ownTo, and each token has one such window.
type window struct {
	from, to       int
	ownFrom, ownTo int
}

// windowsOver covers n tokens with as few windows of at most room tokens as can be, all of like size.
func windowsOver(n, room int) []window {
	if n <= room {
		return []window{{to: n, ownTo: n}}
	}
	margin := room / contextShare
	inner, step := n-2*margin, room-2*margin
	windows := make([]window, (inner+step-1)/step)
	for i := range windows {
		ownFrom, ownTo := margin+inner*i/len(windows), margin+inner*(i+1)/len(windows)
		windows[i] = window{from: ownFrom - margin, to: ownTo + margin, ownFrom: ownFrom, ownTo: ownTo}
	}
	windows[0].ownFrom = 0
	windows[len(windows)-1].ownTo = n
	return windows
}

// specials returns how many special tokens frame one text.
func (e *Encoder) specials() int {
	frame := e.tokenizer.Frame()
	return len(frame.Before) + len(frame.After)
}

func (e *Encoder) sequence(tokens []subword.Token) bert.Sequence {
	frame := e.tokenizer.Frame()
	ids := append(make([]uint32, 0, e.specials()+len(tokens)), frame.Before...)
	return bert.Sequence{IDs: append(appendIDs(ids, tokens), frame.After...)}
}

func appendIDs(ids []uint32, tokens []subword.Token) []uint32 {
	for _, token := range tokens {
		ids = append(ids, token.ID)
	}
	return ids
}

// inBatches joins neighbouring sequences into batches of about one block of rows,
// and calls run for each on all threads. Little work is cut finer, so that every thread has some.
func inBatches(ctx context.Context, sequences []bert.Sequence, run func(lo, hi int)) error {
	const leastRows = 24
	left := 0
	for _, s := range sequences {
		left += len(s.IDs)
	}
	starts := []int{0}
	for at := 0; at < len(sequences); {
		target, rows := min(bert.BlockRows, max(leastRows, left/work.Threads(ctx))), 0
		for at < len(sequences) && (rows == 0 || rows+len(sequences[at].IDs)/2 < target) {
			rows += len(sequences[at].IDs)
			at++
		}
		left -= rows
		starts = append(starts, at)
	}
	return work.For(ctx, len(starts)-1, func(_, i int) error {
		run(starts[i], starts[i+1])
		return nil
	})
}
