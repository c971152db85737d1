package host_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/postil/postil/host"
)

func TestTrainNamesABratEntityWithoutANormalisation(t *testing.T) {
	dir := t.TempDir()
	for name, content := range map[string]string{"a.txt": "Fever again", "a.ann": "\nT2\tTime 6 11\tagain\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := host.LoadConfig("")
	if err != nil {
		t.Fatal(err)
	}
	_, err = host.Train(t.Context(), cfg, host.Training{Source: host.ReadCorpus(dir, host.Format{LabelFrom: "id"})})
	if !strings.Contains(fmt.Sprint(err), "a.ann:2: T2 has no normalisation") {
		t.Errorf("got %v", err)
	}
}

func TestSummaryCountsADocumentLabelOnce(t *testing.T) {
	dir := t.TempDir()
	job := host.TransferJob{Source: filepath.Join(dir, "source.jsonl"), Target: filepath.Join(dir, "target.jsonl"), Output: filepath.Join(dir, "out.jsonl")}
	for path, content := range map[string]string{
		job.Source: `{"text": "The soup was cold.", "document_labels": [{"label": "Food"}]}
{"text": "The waiter was rude.", "document_labels": [{"label": "Staff"}]}`,
		job.Target: `{"text": "The soup was hot."}`,
	} {
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := host.LoadConfig("", "encoder.use=none")
	if err != nil {
		t.Fatal(err)
	}
	summary, err := job.Transfer(t.Context(), cfg)
	written, _ := os.ReadFile(job.Output)
	if n := strings.Count(string(written), `"suggested":true`); err != nil || n == 0 || summary.Suggestions != n {
		t.Errorf("the summary has %d suggestions, and the output is %s: %v", summary.Suggestions, written, err)
	}
}
