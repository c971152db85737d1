// Bench times Postil beside its peers, and prints the ratios and peak memory.
//
//	go run ./bench [-runs N] [SUITE]...
//
// It needs bin/postil and the corpora of docs/reference/corpora.md. A peer that is not installed
// leaves its columns empty. docs/reference/performance.md has the figures and the method.
package main

import (
	"flag"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
)

// suites holds the benchmarks by name. Each file adds its own.
var suites = map[string]func(*lab){}

func main() {
	var l lab
	flag.StringVar(&l.postil, "postil", "bin/postil", "the binary to time")
	flag.StringVar(&l.corpora, "corpora", "../shared/data", "the folder of corpora")
	flag.StringVar(&l.peers, "peers", "../shared/tools", "the folder with the peers' scripts, if you have them")
	flag.StringVar(&l.python, "python", "python3", "a Python with the peers' packages")
	flag.StringVar(&l.dir, "dir", filepath.Join(os.TempDir(), "postil-bench"), "where generated inputs are kept")
	flag.IntVar(&l.runs, "runs", 3, "runs of each short case, of which the median counts")
	flag.Parse()
	for _, path := range []*string{&l.postil, &l.corpora, &l.peers, &l.dir} {
		*path = must(filepath.Abs(*path))
	}
	check(os.MkdirAll(l.dir, 0o777))

	names := flag.Args()
	if len(names) == 0 {
		names = slices.Sorted(maps.Keys(suites))
	}
	for _, name := range names {
		if suites[name] == nil {
			check(fmt.Errorf("no suite %q among %q", name, slices.Sorted(maps.Keys(suites))))
		}
		l.begin("case", "interface", "time", "CPU", "memory", "peer", "its time", "its memory", "ratio")
		took := stopwatch(func() { suites[name](&l) }).wall
		fmt.Printf("\n## %s (%.0f s)\n\n%s\n", name, took.Seconds(), l.results.RenderMarkdown())
	}
}

// check ends the program on an error, since no figure after it could be trusted.
func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

// failure returns only the error of a call.
func failure[T any](_ T, err error) error { return err }

func must[T any](value T, err error) T {
	check(err)
	return value
}
