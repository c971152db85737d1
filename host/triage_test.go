package host_test

import (
	"fmt"
	"reflect"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/sdk"
)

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
