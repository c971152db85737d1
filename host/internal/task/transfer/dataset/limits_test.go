package dataset

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
)

func TestALargeTargetIsReadInAnEvenSample(t *testing.T) {
	const fitting = 32
	text := strings.Repeat("x", maxTargetBytes/fitting)
	for size, stride := range map[int]int{fitting: 1, fitting + 1: 2, 3 * fitting: 4} {
		var target []corpus.Document
		var got, want []string
		for i := range size {
			if target = append(target, corpus.Document{ID: fmt.Sprint(i), Text: text}); i%stride == 0 {
				want = append(want, fmt.Sprint(i))
			}
		}
		m, err := read(t.Context(), Inputs{Target: corpus.Of(target)})
		if err != nil {
			t.Fatal(err)
		}
		for _, d := range m.documents[Target] {
			got = append(got, d.ID)
		}
		if !slices.Equal(got, want) {
			t.Errorf("of %d documents: got %v, want %v", size, got, want)
		}
	}
}
