package files

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestAPathWithoutItsDriveStartsAtTheRoot(t *testing.T) {
	whole := filepath.Join(t.TempDir(), "new", "out.txt")
	rooted := whole[len(filepath.VolumeName(whole)):]
	t.Chdir(t.TempDir())
	if err := Write(t.Context(), rooted, func(io.Writer) error { return nil }); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Stat(whole); err != nil {
		t.Error(err)
	}
	for name, want := range map[string]string{"": "", "b": filepath.Join("a", "b"), rooted: rooted, whole: whole} {
		if got := From("a", name); got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}
