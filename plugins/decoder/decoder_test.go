package decoder

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
	"github.com/postil/postil/sdk"
)

func TestConforms(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCase(t *testing.T) {
	d := try.Document("abc")
	suggested := []sdk.Span{{End: 1, Label: "A", Score: 0.5}, {Start: 1, End: 2, Label: "A", Score: 0.9}, {Start: 2, End: 3, Label: "B", Score: 0.4}}
	spans, err := try.Make(t, "best", nil, Builtins()...).Decode(d, nil, suggested)
	try.Spans(t, err, d, spans, "b=A 0.9", "c=B 0.4")
}
