package main

import (
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

func init() { suites["topics"] = topicsSuite }

// topicsSuite times LDA beside the mallet on PATH. LDA has no public interface
// of its own, so a Go benchmark in its package does the measuring.
func topicsSuite(l *lab) {
	source, target := l.scale(1)
	cmd := exec.Command("go", "test", "./host/internal/ml/topic", "-run=^$", "-bench=BesideMallet", "-benchtime=1x", "-corpus", source)
	cmd.Stderr = os.Stderr
	for line := range strings.Lines(string(must(cmd.Output()))) {
		// A result reads: name/topics-threads, runs, then pairs of a value and its unit.
		_, result, _ := strings.Cut(line, "BesideMallet/")
		fields, metric := strings.Fields(result), map[string]float64{}
		for i := 2; i+1 < len(fields); i += 2 {
			metric[fields[i+1]], _ = strconv.ParseFloat(fields[i], 64)
		}
		if metric["perplexity"] == 0 {
			continue
		}
		count, _, _ := strings.Cut(fields[0], "-")
		peer := "MALLET"
		if p := metric["mallet-perplexity"]; p > 0 {
			peer += fmt.Sprintf(", perplexity %.0f", p)
		}
		l.report(fmt.Sprintf("LDA, %s topics, perplexity %.0f", count, metric["perplexity"]), "package",
			timing{wall: time.Duration(metric["ns/op"])}, peer, timing{wall: time.Duration(metric["mallet-ns"])})
	}
	l.report("train with pruning, 15 topics", "command", l.command("train", source, "--target", target, "--force", "-o", l.scratch("pruned.model"),
		"-c", "configs/paper-baseline.toml", "--set", "pruner.use=threshold"), "", timing{})
}
