package host_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/sdk"
)

func TestRelatedDocumentsAreAnnotatedByTransfer(t *testing.T) {
	cfg, err := host.LoadConfig("", "triage.related=true", "triage.min_relevance=0.3", "encoder.use=none")
	if err != nil {
		t.Fatal(err)
	}
	var documents []host.Document
	for i := range 12 {
		text := fmt.Sprintf("Ward%d treats asthma daily. Nurse%d records the patients. Doctor%d studies asthma there.", i, i, i)
		document := host.Document{ID: fmt.Sprint(i), Text: text}
		for _, at := range []int{strings.Index(text, "asthma"), strings.LastIndex(text, "asthma")} {
			document.Spans = append(document.Spans, host.Span{Start: at, End: at + len("asthma"), Label: "disease"})
		}
		documents = append(documents, document)
	}
	stream := func(documents ...host.Document) host.Corpus {
		return func(yield func(host.Document, error) bool) {
			for _, document := range documents {
				if !yield(document, nil) {
					return
				}
			}
		}
	}
	fresh := host.Document{ID: "new", Text: "Older patients often fear asthma daily. Few studies follow children at home. Nobody treats or records mild coughs."}
	result, err := host.Triage(host.Runtime{}.Context(t.Context()), cfg, stream(documents...), stream(fresh))
	if err != nil {
		t.Fatal(err)
	}
	var last host.Document
	for document := range result.Accepted() {
		last = document
	}
	if last.ID != "new" || len(last.Spans) == 0 || !last.Spans[0].Suggested || last.Text[last.Spans[0].Start:last.Spans[0].End] != "asthma" {
		t.Errorf("the last document is %+v, after %+v", last, result.Verdicts)
	}
}

func TestTriageRunsPlugins(t *testing.T) {
	verdicts := func(settings ...string) []host.Verdict {
		cfg, err := host.LoadConfig("", append(settings, "plugins.timeout=60")...)
		if err != nil {
			t.Fatal(err)
		}
		result, err := host.Triage(host.Runtime{}.Context(t.Context()), cfg,
			host.ReadCorpus("../examples/triage/corpus.jsonl", host.Format{}), host.ReadCorpus("../examples/triage/candidates.jsonl", host.Format{}))
		if err != nil {
			t.Fatal(err)
		}
		return result.Verdicts
	}
	for kind, name := range map[sdk.Kind]string{sdk.KindInfluence: "gaussian", sdk.KindSimilarity: "bhattacharyya"} {
		twin := buildPlugin(t, "twin", "-X main.kind="+string(kind))
		got := verdicts(fmt.Sprintf("%s={wasm=%q, params.use=%q}", kind, twin, name))
		if !reflect.DeepEqual(got, verdicts(fmt.Sprintf("%s=%s", kind, name))) || reflect.DeepEqual(got, verdicts()) {
			t.Errorf("%s as WASM does not do what the built-in does", name)
		}
	}
}
