package main

import (
	"cmp"
	"os"
	"path/filepath"
)

func init() { suites["transfer-neural"] = neuralSuite }

// neuralSuite times the default, with nothing cached but the download, beside a script on PyTorch.
func neuralSuite(l *lab) {
	const tagged, pooled = "distilbert/distilroberta-base", "sentence-transformers/all-MiniLM-L6-v2"
	models := cmp.Or(os.Getenv("HF_HOME"), filepath.Join(must(os.UserCacheDir()), "huggingface"))
	for _, c := range []struct{ pair, method, model string }{
		{"science", "tagger", tagged}, {"aspects", "tagger", tagged}, {"attack", "embed", pooled}, {"contracts", "embed", pooled},
	} {
		source, target := l.pair(c.pair)
		cache := filepath.Join(l.dir, "cold-cache")
		check(os.RemoveAll(cache))
		job := []string{"XDG_CACHE_HOME=" + cache, "HF_HOME=" + models, l.postil, "transfer", source, target, "--fresh", "--force", "-o", l.scratch("out.jsonl")}
		cold := must(execute("env", job...))
		peer := l.peer(l.python, "-B", l.peerScript("neural.py"), c.method, "find", source, target, l.scratch("peer.jsonl"), c.model)
		l.report(c.pair, "command", cold, c.method, peer)
		l.report(c.pair+", again with another seed", "command", must(execute("env", append(job, "--set", "seed=2")...)), c.method, peer)
	}
}
