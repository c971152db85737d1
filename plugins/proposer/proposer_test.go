package proposer

import (
	"testing"

	"github.com/postil/postil/plugins/internal/try"
)

func TestConforms(t *testing.T) { try.Conform(t, Builtins()...) }

func TestWorkedCases(t *testing.T) {
	d := try.Document("We left New York, then Île-de-France. It rained")
	spans, err := try.Make(t, "capitals", nil, Builtins()...).Propose(d)
	try.Spans(t, err, d, spans, "We", "New York", "Île", "France", "It")
	spans, err = try.Make(t, "clauses", nil, Builtins()...).Propose(d)
	try.Spans(t, err, d, spans, "We left New York", "then Île-de-France", "It rained")
}
