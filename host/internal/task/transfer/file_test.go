package transfer

import (
	"bytes"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/transfer/transfertest"
)

func saved(t *testing.T, m *Model) []byte {
	t.Helper()
	var file bytes.Buffer
	if err := m.Save(&file); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestASavedModelGivesWhatALeanFitGives(t *testing.T) {
	for _, cfg := range []*Config{config.Default[Config](), settings(t, baseline, "weighting.use=ratio")} {
		in := bundledPair(t)
		loaded, err := Read(transfertest.Quiet(t), "saved", bytes.NewReader(saved(t, fit(t, cfg, in))), cfg)
		if err != nil {
			t.Fatal(err)
		}
		for _, options := range []Options{{Given: true, Explain: true}, {Fresh: true}} {
			in.Given, in.Find, in.Explain = options.Given, !options.Given, options.Explain
			if !bytes.Equal(transfertest.Encoded(annotate(t, loaded, in.Target, options)), transfertest.Encoded(annotate(t, fit(t, cfg, in), in.Target, options))) {
				t.Errorf("%+v: the saved model differs", options)
			}
		}
		loaded.Close()
	}
}

func TestSettingsThatAModelCannotTakeAreRefused(t *testing.T) {
	file := saved(t, fit(t, config.Default[Config](), pair(clinic, clinic)))
	for _, set := range []string{"windows.context=3", "similarity.use=dot", "text.stem=false", "weighting.use=idf"} {
		if _, err := Read(transfertest.Quiet(t), "saved", bytes.NewReader(file), settings(t, "", set)); err == nil || !strings.Contains(err.Error(), "train again") {
			t.Errorf("%s gave %v", set, err)
		}
	}
}

// The fixture was trained on the clinic documents by the first release. Never make it anew.
func TestAVersion1ModelStillWorks(t *testing.T) {
	m, err := Load(transfertest.Quiet(t), "testdata/version1.model", config.Default[Config]())
	if err != nil {
		t.Fatal(err)
	}
	defer m.Close()
	target := corpus.Of(transfertest.Documents("He woke with [chest pain|?]. The train was on time. [This invoice must be paid soon.|?]"))
	for _, options := range []Options{{Fresh: true, Explain: true}, {Given: true, Explain: true}} {
		d := annotate(t, m, target, options)[0]
		if transfertest.Found(d) != "chest pain|angina; This invoice must be paid soon.|billing" || d.Spans[0].Explanation.Example.Text != "chest pain" {
			t.Errorf("%+v: got %q", options, transfertest.Found(d))
		}
	}
}
