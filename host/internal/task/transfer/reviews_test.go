package transfer

import (
	"bytes"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

// The file was written by release 0.1.0, with one reviewed document. Never make it again.
func TestAVersion1ModelKeepsItsReviewAndGivesOutNoText(t *testing.T) {
	m, err := Load(t.Context(), "testdata/version1-reviewed.model", config.Default[Config]())
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	target := []corpus.Document{{ID: "x", Text: "Gold  fever, then a rash.\n"}, {ID: "r", Text: "XXXX fever, then a rash."}}
	out := annotate(t, m, corpus.Of(target), Options{})
	if !out[0].Checked || transfertest.Found(out[0]) != "rash|rash" || out[0].Text != target[0].Text {
		t.Errorf("with other spacing, got %+v", out[0])
	}
	if out[1].Checked || out[1].Text != target[1].Text {
		t.Errorf("with a word redacted, got %+v", out[1])
	}
	var saved bytes.Buffer
	m.Examples = nil
	if err := m.Save(&saved); err != nil || bytes.Contains(saved.Bytes(), []byte("Gold")) {
		t.Errorf("saved again, it holds the reviewed text or fails: %v", err)
	}
}
