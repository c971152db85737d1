package wordvec

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestAWordMayHaveSpaces(t *testing.T) {
	for word, text := range map[string]string{
		"cape town":    "2 2\ncape town 0.5 -2.5\nquay 1 0\n",
		"port of call": "port of call 0.5 -2.5 \r\nquay 1 0\r\n",
		". . .":        "quay 1 0\n. . . 0.5 -2.5\n",
		"pier 39":      "quay 1 0\npier 39 0.5 -2.5\n",
		"24 hours":     "24 hours 0.5 -2.5\nquay 1 0\n",
		"to infinity":  "to infinity 0.5 -2.5\nquay 1 0\n",
		"berth 1":      "berth 1\t0.5\t-2.5\nquay\t1\t0\n",
	} {
		s := mustRead(t, file(t, "a.vec", text))
		for _, name := range []string{"b.vec", "b.glove", "b.bin"} {
			path, want := filepath.Join(t.TempDir(), name), word
			if err := s.Write(t.Context(), path, ""); err != nil {
				t.Fatal(err)
			}
			if name == "b.bin" {
				want = strings.ReplaceAll(word, " ", "_")
			}
			if back := mustRead(t, path); back.Len() != 2 || !slices.Equal(back.Vector(want), []float32{0.5, -2.5}) {
				t.Errorf("%q through %s: got the words %q and %v", word, name, back.Words(), back.Vector(want))
			}
		}
	}
}

func TestALongRowIsNoPhrase(t *testing.T) {
	for _, row := range []string{"b 0.1 0.2 0.3", "b 1 0.2 0.3", "b 7 2 3", "b 0.1 0.2 c 0.3 0.4", "cape town 0.5", "b\tx\t0.1\t0.2"} {
		if s, err := Read(t.Context(), file(t, "a.vec", "a 1 2\n"+row+"\n"), Options{}); err == nil {
			t.Errorf("%q was read, as %q", row, s.Words())
		}
	}
}

func TestAPhraseDoesNotTakeAnotherWordsPlaceInBinary(t *testing.T) {
	s := mustRead(t, file(t, "a.vec", "cape town 1 2\ncape_town 3 4\n"))
	if err := s.Write(t.Context(), filepath.Join(t.TempDir(), "a.bin"), ""); err == nil {
		t.Error("two words were written as one")
	}
}
