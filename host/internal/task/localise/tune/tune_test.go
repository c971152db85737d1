package tune

import (
	"context"
	"slices"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/feature"
)

func TestFitFollowsTheGain(t *testing.T) {
	list := []Candidate{{Features: feature.Vector{feature.Direct: 1}}, {Features: feature.Vector{feature.Entry: 1, feature.Topic: 1}, Gain: 5}}
	prior := feature.Vector{feature.Direct: 1, feature.Order: 2}
	fit := func(lists int) feature.Vector {
		w, err := Fit(context.Background(), slices.Repeat([][]Candidate{list}, lists), prior, prior, []feature.Feature{feature.Topic})
		if err != nil {
			t.Fatal(err)
		}
		return w
	}
	if w := fit(200); w[feature.Entry] <= w[feature.Direct] || w[feature.Topic] != 0 || w[feature.Order] != 2 {
		t.Errorf("many lists give %v", w.Named())
	}
	if w := fit(1); w[feature.Entry] <= 0 || w[feature.Entry] > 0.3 {
		t.Errorf("one list moves a weight by %g", w[feature.Entry])
	}
}
