package main

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
)

func init() { suites["plugins"] = benchPlugins }

// benchPlugins times a run whose influence, weighting and similarity are built-ins
// compiled to WebAssembly, beside the run with the built-ins themselves. The aim,
// 1.25 times as long at most, is a ratio of at least 0.80.
func benchPlugins(l *lab) {
	var native, compiled []string
	for _, choice := range [][2]string{{"influence", "binomial"}, {"weighting", "ratio"}, {"similarity", "cosine"}} {
		kind, name := choice[0], choice[1]
		plugin := l.scratch(kind + ".wasm")
		build := exec.Command("go", "build", "-buildmode=c-shared", "-ldflags=-s -X main.kind="+kind, "-o", plugin, "./host/testdata/twin")
		build.Env, build.Stderr = append(os.Environ(), "GOOS=wasip1", "GOARCH=wasm"), os.Stderr
		check(build.Run())
		must(execute(l.postil, "plugin", "check", plugin, "--set", kind+".params.use="+name)) // which warms the cache
		native = append(native, "--set", kind+".use="+name)
		compiled = append(compiled, "--set", kind+".wasm="+plugin, "--set", kind+".params.use="+name)
	}
	for _, copies := range []int{1, 10} {
		source, target := l.scale(copies)
		job := []string{"transfer", "-c", "configs/paper-baseline.toml", source, target, "--force", "-o", l.scratch("out.jsonl")}
		l.report(fmt.Sprintf("paper-baseline with ratio weighting, target × %d", copies), "three Go plugins",
			l.command(slices.Concat(job, compiled)...), "built-ins", l.command(slices.Concat(job, native)...))
	}
}
