package spaneval

import (
	"encoding/json"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/ml/metric"
)

func span(start, end int, score float32, labels ...string) corpus.Span {
	s := corpus.Span{Start: start, End: end, Label: labels[0], Score: score}
	for _, label := range labels[1:] {
		s.Alternatives = append(s.Alternatives, corpus.Alternative{Label: label})
	}
	return s
}

// The sentences are 0–13, 14–27 and 28–41.
func document(spans ...corpus.Span) corpus.Stream {
	return corpus.Of([]corpus.Document{{ID: "d", Text: "Één two tres. Four five ok. Last one now.", Spans: spans}})
}

func evaluate(t *testing.T, gold, predicted, source corpus.Stream, perLabel Protocol) Evaluation {
	t.Helper()
	e, err := Evaluate(t.Context(), gold, predicted, source, perLabel)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func TestWorkedByHand(t *testing.T) {
	source := document(span(0, 1, 0, "A"), span(0, 1, 0, "B"), span(0, 1, 0, "C"))
	gold := document(span(0, 3, 0, "A"), span(0, 3, 0, "B"), span(14, 18, 0, "A"), span(19, 23, 0, "C"), span(28, 32, 0, "B"), span(33, 36, 0, "new"))
	predicted := document(
		span(0, 3, 0.95, "B"),
		span(14, 18, 0.55, "C", "B", "A"),
		span(19, 23, 0.55, "new", "1", "2", "3", "4", "C"),
		span(37, 40, 0.25, "A"),
	)
	e := evaluate(t, gold, predicted, source, Given)
	near(t, "coverage", *e.Coverage, 5.0/6, 0)
	near(t, "calibration error", *e.Given.CalibrationError, (0.05+1.1)/3, 1e-6)
	want := Ranking{PPV1: 0.25, PPV5: 0.5, PPV10: 0.75, N: 4, Reach: 0.8, Breakdown: Breakdown{
		CalibrationError: e.Given.CalibrationError,
		Labels:           []LabelFigures{{"A", 2, 0, 0, 0, 0}, {"B", 2, 1, 1, 0.5, 2.0 / 3}, {"C", 1, 1, 0, 0, 0}, {"new", 0, 1, 0, 0, 0}},
		Confusions:       []Confusion{{"A", "C", 1}, {"C", "new", 1}},
	}}
	if !reflect.DeepEqual(e.Given, want) {
		t.Errorf("given = %+v, want %+v", e.Given, want)
	}
	e.Exact.Breakdown, e.Sentence.Breakdown = Breakdown{}, Breakdown{}
	if want := (Retrieval{F1: 0.25, Precision: 1.0 / 3, Recall: 0.2, N: 5}); !reflect.DeepEqual(e.Exact, want) {
		t.Errorf("exact = %+v, want %+v", e.Exact, want)
	}
	if want := (Retrieval{F1: 0.5, Precision: 2.0 / 3, Recall: 0.4, N: 5}); !reflect.DeepEqual(e.Sentence, want) {
		t.Errorf("sentence = %+v, want %+v", e.Sentence, want)
	}
}

func TestWindowsAreScoredWhereTheyHoldAMiddle(t *testing.T) {
	gold := document(span(4, 12, 0, "A"), span(9, 15, 0, "B"), span(30, 40, 0, "C"))
	predicted := document(span(0, 8, 3, "A"), span(8, 16, 2, "B"), span(16, 28, 1, "C"))
	w := evaluate(t, gold, predicted, nil, "").Windows
	if w.N != 1 || w.PPV1 != 1 || w.Reach != 2.0/3 || w.CalibrationError != nil {
		t.Errorf("windows = %+v", w)
	}
}

func TestASpanCoversTheSentencesThatItSharesHalfOf(t *testing.T) {
	s := evaluate(t, document(span(10, 36, 0, "A")), document(span(0, 41, 0, "A")), nil, "").Sentence
	if s.N != 2 || s.Recall != 1 || s.Precision != 2.0/3 {
		t.Errorf("sentence = %+v", s)
	}
}

func TestAgreesWithTheIndependentScorer(t *testing.T) {
	const shared = "../../../../../shared"
	pair := filepath.Join(shared, "data/transfer/attack")
	source, gold := filepath.Join(pair, "source.jsonl.gz"), filepath.Join(pair, "target.jsonl.gz")
	_, missing := os.Stat(gold)
	if _, err := exec.LookPath("python3"); err != nil || missing != nil {
		t.Skip("no Python, or no shared data")
	}
	documents, err := corpus.Collect(format.Read(gold, format.Options{}))
	if err != nil {
		t.Fatal(err)
	}
	random := rand.New(rand.NewPCG(1, 2))
	for _, d := range documents {
		for i, s := range d.Spans {
			labels := make([]string, 12)
			for j := range labels {
				labels[j] = d.Spans[random.IntN(len(d.Spans))].Label
			}
			d.Spans[i] = span(s.Start, s.End-min(s.End-s.Start-1, metric.Count(random.IntN(5) == 0)), 0, labels...)
		}
	}
	predicted := filepath.Join(t.TempDir(), "predicted.jsonl")
	if err := format.Write(t.Context(), predicted, format.Options{}, corpus.Of(documents[3:])); err != nil {
		t.Fatal(err)
	}
	read := func(path string) corpus.Stream { return format.Read(path, format.Options{}) }
	e := evaluate(t, read(gold), read(predicted), read(source), "")
	for mode, ours := range map[string]map[string]float64{
		"given": {"ppv@1": e.Given.PPV1, "ppv@5": e.Given.PPV5, "ppv@10": e.Given.PPV10, "n": float64(e.Given.N), "coverage": *e.Coverage},
		"exact": {"f1": e.Exact.F1, "precision": e.Exact.Precision, "recall": e.Exact.Recall, "n": float64(e.Exact.N)},
	} {
		output, err := exec.Command("python3", "-B", shared+"/tools/score.py", mode, source, gold, predicted).Output()
		var theirs map[string]float64
		if err != nil || json.Unmarshal(output, &theirs) != nil {
			t.Fatalf("%v: %s", err, output)
		}
		for name, value := range ours {
			near(t, mode+" "+name, value, theirs[name], 0.00005) // it prints four decimals
		}
	}
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s = %v, want %v", what, got, want)
	}
}
