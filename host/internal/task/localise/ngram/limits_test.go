package ngram

import (
	"fmt"
	"strings"
	"testing"
)

func TestARPAModelsAreReadUpToTheHighestOrder(t *testing.T) {
	for order, want := range map[int]string{MaxARPAOrder: "<nil>", MaxARPAOrder + 1: "m.arpa:25: the model's order is past the limit of 12"} {
		var model strings.Builder
		for n := 1; n <= order; n++ {
			fmt.Fprintf(&model, "\\%d-grams:\n-1%s\n", n, strings.Repeat(" a", n))
		}
		if _, err := readSample(t, model.String()+`\end\`); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("order %d: got %v", order, err)
		}
	}
}
