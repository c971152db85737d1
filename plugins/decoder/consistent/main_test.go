package main

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, plugin) }

func TestWorkedCase(t *testing.T) {
	d := try.Document("x x x x y y")
	at := func(word uint32, label string, score float32) sdk.Span {
		return sdk.Span{Start: 2 * word, End: 2*word + 1, Label: label, Score: score}
	}
	suggested := []sdk.Span{at(0, "A", 0.6), at(1, "B", 0.9), at(2, "A", 0.8), at(4, "C", 0.4)}
	spans, err := try.Make(t, "consistent", nil, plugin).Decode(d, []sdk.Span{at(3, "B", 0.1), at(3, "A", 0.05), at(5, "C", 0.2)}, suggested)
	try.Spans(t, err, d, spans, "x=A 0.7", "x=A 0.7", "x=A 0.7", "y=C 0.4", "x=A 0.7")
}
