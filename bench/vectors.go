package main

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/postil/postil/host"
)

func init() { suites["vectors"] = vectorsSuite }

const gensimLoad = `
import sys
from gensim.models import KeyedVectors
vectors = KeyedVectors.load_word2vec_format(sys.argv[1], binary=sys.argv[1].endswith(".bin"))
`

// gensimNeighbours prints the seconds that the search alone takes.
const gensimNeighbours = gensimLoad + `
import time
vectors.fill_norms()
start = time.perf_counter()
for word in vectors.index_to_key[:1000]:
    vectors.most_similar(word, topn=10)
print(time.perf_counter() - start)
`

func vectorsSuite(l *lab) {
	glove := l.corpus("vectors/glove-10k.vec.gz")
	large := l.generated("random.vec", func(path string) { writeRandomVectors(path, glove) })
	for _, c := range [][3]string{{"9,910 × 300", glove, "glove.bin"}, {"400,000 × 300", large, "random.bin"}} {
		binary := l.generated(c[2], func(path string) { must(execute(l.postil, "vectors", "convert", "--force", c[1], path)) })
		for _, file := range [][2]string{{"text", c[1]}, {"binary", binary}} {
			l.each("load "+file[0]+", "+c[0], job{args: []string{"vectors", "neighbours", file[1], "the"}, api: func(ctx context.Context) error {
				return failure(host.ReadVectors(ctx, file[1], host.VectorsFormat{}))
			}}, "gensim", l.peer(l.python, "-c", gensimLoad, file[1]))
		}
		l.neighbours("neighbours of 1,000 words, "+c[0], binary)
		pairs := l.corpus("vectors/ppdb_synonyms.txt")
		l.buildVectors("adapt by PPDB, "+c[0], []string{"adapt", binary, "--pairs", pairs}, "vectors.file="+binary, "vectors.pairs="+pairs)
	}
	small, _ := l.pair("german")
	source, _ := l.scale(1)
	for _, c := range [][2]string{{"german's source", small}, {"the speed workload's source", source}} {
		l.buildVectors("train on "+c[0], []string{"train", c[1]}, "vectors.corpus="+c[1], "vectors.method=none")
	}
}

// buildVectors times a subcommand of vectors, and the Go API with the settings that mean the same.
func (l *lab) buildVectors(name string, args []string, settings ...string) {
	building := host.VectorsJob{Output: l.scratch("built.bin")}
	l.each(name, job{args: slices.Concat([]string{"vectors"}, args, []string{"--force", "-o", building.Output}), api: func(ctx context.Context) error {
		return failure(building.Build(ctx, must(host.LoadConfig("", settings...))))
	}}, "", timing{})
}

// neighbours times the search alone in the Go API, and with the loading in the command.
func (l *lab) neighbours(name, path string) {
	var search, whole timing
	start := time.Now()
	if output, err := exec.Command(l.python, "-c", gensimNeighbours, path).Output(); err == nil {
		whole.wall = time.Since(start)
		search.wall = must(time.ParseDuration(strings.TrimSpace(string(output)) + "s"))
	}
	space := must(host.ReadVectors(host.Runtime{}.Context(context.Background()), path, host.VectorsFormat{}))
	words := space.Words()[:1000]
	l.report(name, "Go API", l.api(func(ctx context.Context) error {
		_, err := space.Neighbours(ctx, words, 10)
		return err
	}), "gensim", search)
	list := l.scratch("words.txt")
	check(os.WriteFile(list, []byte(strings.Join(words, "\n")), 0o666))
	l.report(name+", with loading", "command", l.command("vectors", "neighbours", path, "--words", list), "gensim", whole)
}

// writeRandomVectors writes 400,000 × 300 numbers with five decimals, as GloVe has them.
// The first words are those of a real file, so that there are pairs to adapt by.
func writeRandomVectors(path, wordsFrom string) {
	const words, dimensions = 400_000, 300
	file := must(os.Create(path))
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, words, dimensions)
	random := rand.New(rand.NewPCG(1, 2))
	names := slices.Clone(must(host.ReadVectors(apiContext(), wordsFrom, host.VectorsFormat{})).Words())
	for len(names) < words {
		names = append(names, fmt.Sprint("w", len(names)))
	}
	var line []byte
	for _, name := range names {
		line = append(line[:0], name...)
		for range dimensions {
			line = strconv.AppendFloat(append(line, ' '), 0.4*random.NormFloat64(), 'f', 5, 32)
		}
		must(w.Write(append(line, '\n')))
	}
	check(w.Flush())
	check(file.Close())
}
