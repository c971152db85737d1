package localise

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"testing"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/feature"
)

// fixture unpacks a saved system. The fixtures are never made again: they stand for users' files.
// Both were trained on the example's parallel text, lexicon and comparable documents, for
// anatomy.ttl, with localise.weights.hyphens=-7.
func fixture(t *testing.T, name string) string {
	in, err := os.Open("testdata/" + name + ".system.gz")
	check(t, err)
	defer in.Close()
	unpacked, err := gzip.NewReader(in)
	check(t, err)
	data, err := io.ReadAll(unpacked)
	check(t, err)
	return file(t, name, string(data))
}

func TestSavedSystemsOfEveryVersionOpenWhole(t *testing.T) {
	for _, name := range []string{"version1", "version2"} {
		job := Job{Ontology: example + "anatomy.ttl", From: "en", To: "es", System: fixture(t, name), Save: filepath.Join(t.TempDir(), "again")}
		first := best(t, job)
		expect(t, first, "Pulmonary vein", "Vena pulmonar", "Vessel", "Vaso")
		job.System, job.Save = job.Save, ""
		if again := best(t, job); !reflect.DeepEqual(again, first) {
			t.Errorf("%s: saved again it gives %v, not %v", name, again, first)
		}
		s, err := loadSystem(quiet(), job.System, "en", "es")
		check(t, err)
		if s.weights[feature.Hyphens] != -7 || s.weights[feature.Agreement] == 0 || len(s.comparable[0]) == 0 {
			t.Errorf("%s: it has %d documents and the weights %v", name, len(s.comparable[0]), s.weights.Named())
		}
		s.close()
	}
}

func TestAGivenLanguageModelOfVersion1Opens(t *testing.T) {
	// Its phrase table has vaso and buque alike, and its ARPA model only buque.
	job := Job{Ontology: file(t, "list.txt", "Vessel"), From: "en", To: "es", System: fixture(t, "version1-arpa")}
	expect(t, best(t, job), "Vessel", "Buque")
}

func TestTunedWeightsOfVersion1KeepTheirShift(t *testing.T) {
	s := newSystem("en", "es")
	for range minTuningLabels {
		s.corpus.Add("port", "puerto", bitext.Known, 0)
	}
	s.weights = feature.Version1Defaults()
	s.weights[feature.ShortHead] += 2
	want := feature.Defaults()
	want[feature.ShortHead] += 2
	if s.upgradeWeights(); s.weights != want {
		t.Errorf("got %v", s.weights.Named())
	}
}
