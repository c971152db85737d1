package host_test

import (
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

func marked(id, text, label string) host.Document {
	return host.Document{ID: id, Text: text, Spans: []host.Span{{End: 5, Label: label}}}
}

func TestDocumentsWithoutIDsAreToldApart(t *testing.T) {
	gold := host.Documents(marked("", "Pumps leak.", "part"), marked("", "Rusts spread.", "fault"))
	got, err := host.Evaluate(t.Context(), gold, gold, host.EvaluateOptions{})
	if err != nil || got.Exact.F1 != 1 || got.Exact.N != 2 {
		t.Errorf("the gold against itself gives %+v, %v", got.Exact, err)
	}
	twice := host.Documents(marked("a", "Pumps leak.", "part"), marked("a", "Rusts spread.", "fault"))
	if _, err := host.Evaluate(t.Context(), twice, twice, host.EvaluateOptions{}); err == nil || !strings.Contains(err.Error(), "two documents") {
		t.Errorf("one id twice gives %v", err)
	}
}

func TestTrainingNamesWhatIsWrongWithItsSource(t *testing.T) {
	ctx := host.Runtime{}.Context(t.Context())
	cfg, err := host.LoadConfig("")
	if err != nil {
		t.Fatal(err)
	}
	if _, err := host.Train(ctx, cfg, host.Training{}); err == nil || !strings.Contains(err.Error(), "Source is required") {
		t.Errorf("no source gives %v", err)
	}
	_, err = host.Train(ctx, cfg, host.Training{Source: host.Documents(marked("a", "Oil", "part"))})
	if err == nil || !strings.HasPrefix(err.Error(), `document "a": the span 0..5 ends past`) {
		t.Errorf("a bad span gives %v", err)
	}
}
