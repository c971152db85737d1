package strategy

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/sdk"
)

// fixture is a similarity that needs the parameter "file", and logs its content.
const fixture = "../wasm/testdata/abi1.wasm"

type params = map[string]any

var guards = *config.Default[wasm.Guards]()

func open[S any](t *testing.T, kind Kind[S], choice config.Strategy) (*Handle[S], error) {
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	h, err := kind.Open(hclog.WithContext(t.Context(), hclog.NewNullLogger()), choice, guards)
	t.Cleanup(h.Close)
	return h, err
}

func mustOpen[S any](t *testing.T, kind Kind[S], choice config.Strategy) *Handle[S] {
	t.Helper()
	h, err := open(t, kind, choice)
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func refusal[S any](t *testing.T, kind Kind[S], choice config.Strategy) string {
	_, err := open(t, kind, choice)
	return fmt.Sprint(err)
}

func withFile(t *testing.T, content string) config.Strategy {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "list.txt"), []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return config.Strategy{WASM: fixture, Dir: dir, Params: params{"file": "list.txt"}}
}

func TestAWrongChoiceIsRefusedBeforeAnyWork(t *testing.T) {
	large := withFile(t, "")
	if err := os.Truncate(filepath.Join(large.Dir, "list.txt"), MaxParamFile+1); err != nil {
		t.Fatal(err)
	}
	for _, c := range [][2]string{
		{refusal(t, Pruner, config.Strategy{Use: "treshold", Origin: "run.toml:3"}),
			`run.toml:3: there is no built-in pruner "treshold"; use one of threshold, nearest, soft, none`},
		{refusal(t, Influence, config.Strategy{Use: None}), `no built-in influence "none"`},
		{refusal(t, Pruner, config.Strategy{Use: None, Params: params{"tau": 1}}), `pruner none: unknown parameter "tau"; it takes none`},
		{refusal(t, Pruner, config.Strategy{Use: "threshold", Params: params{"tau": -1}}), "pruner threshold: parameter tau must be"},
		{refusal(t, Similarity, config.Strategy{Use: "dot", SHA256: "ab"}), "wasm names none"},
		{refusal(t, Similarity, config.Strategy{Use: "dot", WASM: fixture}), "set only one"},
		{refusal(t, Similarity, config.Strategy{WASM: "missing.wasm"}), "missing.wasm"},
		{refusal(t, Similarity, config.Strategy{WASM: "kind.go"}), "similarity kind.go: it is not a WebAssembly module"},
		{refusal(t, Similarity, config.Strategy{WASM: fixture, SHA256: "ab"}), "not the pinned ab"},
		{refusal(t, Pruner, config.Strategy{WASM: fixture}), "pruner echo (abi1.wasm): wrong kind: it belongs under [similarity]"},
		{refusal(t, Similarity, config.Strategy{WASM: fixture}), "parameter file must be set to the path of a file"},
		{refusal(t, Similarity, config.Strategy{WASM: fixture, Params: params{"file": ""}}), "parameter file must be the path of a file"},
		{refusal(t, Similarity, config.Strategy{WASM: fixture, Params: params{"file": "missing.txt"}}), "parameter file: missing.txt"},
		{refusal(t, Similarity, large), "256 MiB"},
	} {
		if got, want := c[0], c[1]; !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestTheKeyFollowsContentAlone(t *testing.T) {
	tau := func(p params) string { return mustOpen(t, Pruner, config.Strategy{Use: "threshold", Params: p}).Key() }
	if tau(nil) != tau(params{"tau": 0.6}) || tau(params{"tau": int64(1)}) != tau(params{"tau": 1.0}) || tau(nil) == tau(params{"tau": 1}) {
		t.Error("the key does not follow the parameter's value")
	}
	file := func(content string) string { return mustOpen(t, Similarity, withFile(t, content)).Key() }
	if first := file("one"); first != file("one") || first == file("two") {
		t.Error("the key does not follow the file's content")
	}
}

func TestAFrozenPluginNeedsNoFiles(t *testing.T) {
	choice := withFile(t, "kept")
	h := mustOpen(t, Similarity, choice)
	choice.SHA256 = strings.ToUpper(hash(h.Freeze().WASM))
	stored, err := json.Marshal(mustOpen(t, Similarity, choice).Freeze())
	var frozen Frozen
	if err == nil {
		err = json.Unmarshal(stored, &frozen)
	}
	if err != nil || os.RemoveAll(choice.Dir) != nil {
		t.Fatal(err)
	}
	var log strings.Builder
	ctx := hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &log}))
	thawed, err := Similarity.Thaw(ctx, frozen, guards)
	if err != nil {
		t.Fatal(err)
	}
	defer thawed.Close()
	if _, rescores := thawed.With(ctx).(sdk.Rescorer); !rescores || thawed.Key() != h.Key() || !strings.Contains(log.String(), "kept") {
		t.Errorf("the thawed plugin differs; it logged %s", &log)
	}

	// A model must not make Postil read a file for its plugin.
	frozen.Files, frozen.Params["file"] = nil, "kind.go"
	if _, err := Similarity.Thaw(ctx, frozen, guards); !strings.Contains(fmt.Sprint(err), "not stored") {
		t.Errorf("got %v", err)
	}
}

func TestAnUnusedStrategyIsRefused(t *testing.T) {
	cfg := *config.Default[Choices]()
	cfg.Pruner, cfg.Distance = config.Strategy{Use: None}, config.Strategy{Use: "cosine", Origin: "run.toml:7"}
	if err := RefuseUnused(cfg, "why", sdk.KindDistance); err != nil || mustOpen(t, Pruner, cfg.Pruner).On() {
		t.Errorf("a stage that is off gave %v", err)
	}
	if err := RefuseUnused(cfg, "no pruner is chosen"); fmt.Sprint(err) != "run.toml:7: [distance] would have no effect: no pruner is chosen" {
		t.Errorf("got %v", err)
	}
}
