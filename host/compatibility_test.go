package host_test

import (
	"context"
	"io"
	"iter"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

// This function compiled against release 0.1.0, when the public types were aliases.
// It passes values between them in the ways that a program could then, and must go on compiling.
var _ = func(ctx context.Context, cfg *host.Config, triaged *host.TriageResult, vectors *host.Vectors, submission *host.Submission, label host.LocalisedLabel) {
	verdict := triaged.Verdicts[0]
	document := host.Document{ID: *verdict.Base, Spans: append(verdict.Spans, verdict.Offers[0].Span)}
	_ = host.Documents(document.Over(document))
	_ = host.Training{Source: triaged.Accepted(), Target: iter.Seq2[host.Document, error](nil), Labels: []host.Label{{ID: "a"}}}
	_ = []string{document.Spans[0].Alternatives[0].Label, document.Spans[0].Explanation.Example.Text, triaged.Summary.String()}
	_ = append(label.Translations, host.Translation{Text: "a"})

	neighbours, _ := vectors.NeighboursIn(ctx, vectors.Among(vectors.Words()), nil, vectors.Len())
	_ = host.Neighbourhood{Neighbours: neighbours[0]}
	_ = vectors.Write(ctx, "a.txt", host.VectorsFormat{Format: "glove"}.Format)

	_ = []*host.Results{submission.Results}
	_ = []float64{submission.Results.Data[0].Rows[0].Estimates[0].Versus.Holm, cfg.Suggest.Threshold}
	_ = cfg.Transfer
	_ = []host.Path{cfg.Vectors.File, cfg.Similarity.WASM}
	_ = cfg.Clone().Write(io.Discard)
}

func TestTheProgramInTheDocsRuns(t *testing.T) {
	page, err := os.ReadFile("../docs/guides/go-api.md")
	if err != nil {
		t.Fatal(err)
	}
	_, program, _ := strings.Cut(string(page), "```go\n")
	program, _, _ = strings.Cut(program, "```")
	path := filepath.Join(t.TempDir(), "main.go")
	if err := os.WriteFile(path, []byte(program), 0o600); err != nil {
		t.Fatal(err)
	}
	output, err := exec.CommandContext(t.Context(), "go", "-C", "..", "run", path).CombinedOutput()
	if err != nil || !strings.HasPrefix(string(output), "0 25 ") {
		t.Errorf("got %q, %v, want a suggestion for the whole sentence", output, err)
	}
}
