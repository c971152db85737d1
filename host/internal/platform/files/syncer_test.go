package files

import (
	"bytes"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
)

func TestALargeOutputIsWholeThoughItIsSyncedOnTheWay(t *testing.T) {
	path, piece := filepath.Join(t.TempDir(), "large"), bytes.Repeat([]byte("0123456789"), syncEvery/100)
	err := Write(t.Context(), path, func(w io.Writer) error {
		_, err := io.Copy(w, io.LimitReader(bytes.NewReader(bytes.Repeat(piece, 25)), 1<<30))
		return err
	})
	if got, _ := os.ReadFile(path); err != nil || !bytes.Equal(got, bytes.Repeat(piece, 25)) {
		t.Errorf("got %d bytes, %v", len(got), err)
	}
}

func TestTheFailureOfAnEarlySyncIsNotForgotten(t *testing.T) {
	closed, err := os.Create(filepath.Join(t.TempDir(), "closed"))
	if err = errors.Join(err, closed.Close()); err != nil {
		t.Fatal(err)
	}
	open, err := os.Create(filepath.Join(t.TempDir(), "open"))
	if err != nil {
		t.Fatal(err)
	}
	defer open.Close()
	s := &syncer{file: closed}
	s.sync()
	if s.file = open; !errors.Is(s.finish(), os.ErrClosed) {
		t.Error("a later sync hid the failure")
	}
}
