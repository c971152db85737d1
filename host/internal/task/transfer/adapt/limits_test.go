package adapt

import (
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/feature"
	"github.com/postil/postil/host/internal/task/transfer/propose"
)

func TestAdaptersSeeASampleOfManyWindows(t *testing.T) {
	const fitting = 100
	one := []feature.Batch{{Batch: propose.Batch{Spans: make([]window.Span, maxTargetCandidates/fitting)}}}
	for size, least := range map[int]int{fitting - 1: fitting - 1, fitting + 1: fitting / 2, 50 * fitting: fitting - 5} {
		if got := len(sample(slices.Repeat(one, size))); got < least || got > fitting {
			t.Errorf("of %d documents: got %d", size, got)
		}
	}
}
