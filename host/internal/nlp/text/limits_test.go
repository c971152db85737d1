package text

import (
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/platform/config"
)

func TestWordsAreStemmedUpToTheLimit(t *testing.T) {
	settings := *config.Default[Settings]()
	settings.Language = "en"
	a, err := New(settings)
	if err != nil {
		t.Fatal(err)
	}
	longest := strings.Repeat("x", maxStemmed-len("walking")) + "walking"
	for word, want := range map[string]string{longest: strings.TrimSuffix(longest, "ing"), "x" + longest: "x" + longest} {
		if got := a.Word(word).Term; got != want {
			t.Errorf("%d bytes: got %s", len(word), got)
		}
	}
}
