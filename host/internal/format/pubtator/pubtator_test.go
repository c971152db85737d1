package pubtator_test

import (
	"testing"

	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/formattest"
)

func TestPubTatorGivenSpans(t *testing.T) {
	document := formattest.Load(t, formattest.Put(t, "a.txt", "9|t|Flu.\n9|a|A cold\n9\t0\t3\tFlu\tDisease\tD1|D2\tx|y\n9\tCID\tD3\tD4\n"))[0]
	path, _ := formattest.Save(t, "a.txt", codec.Options{}, formattest.Relabel(document, "C5"))
	formattest.Equal(t, formattest.Content(t, path), "9|t|Flu.\n9|a|A cold\n9\t0\t3\tFlu\tConcept\tC5\tPostil suggests \"C5\" (0.5) at 0-3\n9\tCID\tD3\tD4\n\n")
}
