package files

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileThatIsSyncedWhileItIsWrittenIsWhole(t *testing.T) {
	path, piece := filepath.Join(t.TempDir(), "large"), bytes.Repeat([]byte("line\n"), syncEvery/4)
	err := Write(t.Context(), path, func(w io.Writer) error {
		_, err := io.Copy(w, io.MultiReader(bytes.NewReader(piece), bytes.NewReader(piece)))
		return err
	})
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, bytes.Repeat(piece, 2)) {
		t.Errorf("got %d bytes, and the error %v", len(got), err)
	}
}
