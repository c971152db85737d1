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
