package host_test

import (
	"errors"
	"os"
	"path/filepath"
	"strconv"
	"testing"

	"github.com/postil/postil/host"
	"github.com/postil/postil/host/internal/format/formattest"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/nlp/encoder/vectorcache"
)

func TestOnlyTheVectorsOfFilesReachTheDiskUnasked(t *testing.T) {
	ctx, model := host.Runtime{}.Context(t.Context()), encodertest.Folder(t)
	cfg, err := host.LoadConfig("", "encoder.use="+strconv.Quote(model))
	if err != nil {
		t.Fatal(err)
	}
	file := formattest.Put(t, "in.jsonl", `{"text": "Pumps leak."}`)
	embed := func(input string) error {
		return host.EmbedJob{Input: input, Output: filepath.Join(t.TempDir(), "out.jsonl"), Encoder: model}.Embed(ctx)
	}
	calls := map[string]func() error{
		"a file": func() error { return embed(file) },
		"standard input": func() error {
			opened, err := os.Open(file)
			defer func(own *os.File) { os.Stdin = own }(os.Stdin)
			os.Stdin = opened
			return errors.Join(err, embed("-"), opened.Close())
		},
		"memory": func() error {
			source, target := host.Documents(marked("a", "Pumps leak.", "part"), marked("b", "Rusts spread.", "fault")), host.Documents(host.Document{Text: "Valves stick."})
			_, transferErr := host.Transfer(ctx, cfg, host.Training{Source: source, Target: target}, host.Options{})
			_, triageErr := host.Triage(ctx, cfg, source, target)
			_, rerankErr := host.Rerank(ctx, cfg, []host.Thread{{ID: "q", Query: "Why do pumps leak?", Candidates: []host.Candidate{{ID: "c", Text: "Seals wear."}}}})
			return errors.Join(transferErr, triageErr, rerankErr)
		},
	}
	for name, call := range calls {
		folder := t.TempDir()
		for _, setting := range []string{"", encoder.None, folder} {
			encodertest.Isolate(t)
			t.Setenv(encoder.VectorsVariable, setting)
			cache, err := os.UserCacheDir()
			if err := errors.Join(err, call()); err != nil {
				t.Fatal(name, err)
			}
			usual, named := vectorcache.Size(filepath.Join(cache, "postil", "vectors")) > 0, vectorcache.Size(filepath.Join(folder, "postil-vectors")) > 0
			if usual != (setting == "" && name == "a file") || named != (setting == folder) {
				t.Errorf("%s, with %s=%q: vectors in the usual folder %v, and in the named one %v", name, encoder.VectorsVariable, setting, usual, named)
			}
		}
	}
}
