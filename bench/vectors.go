package main

import (
	"bufio"
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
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
	glove, large := l.corpus("vectors/glove-10k.vec.gz"), l.generated("random.vec", writeRandomVectors)
	for _, c := range [][3]string{{"9,910 × 300", glove, "glove.bin"}, {"400,000 × 300", large, "random.bin"}} {
		binary := l.generated(c[2], func(path string) { must(execute(l.postil, "vectors", "convert", "--force", c[1], path)) })
		for _, file := range [][2]string{{"text", c[1]}, {"binary", binary}} {
			name, peer := "load "+file[0]+", "+c[0], l.peer(l.python, "-c", gensimLoad, file[1])
			l.report(name, "command", l.command("vectors", "neighbours", file[1], "the"), "gensim", peer)
			l.report(name, "Go API", l.api(func(ctx context.Context) error {
				_, err := host.ReadVectors(ctx, file[1], host.VectorsFormat{})
				return err
			}), "gensim", peer)
		}
		l.neighbours("neighbours of 1,000 words, "+c[0], binary)
	}
	out, pairs := l.scratch("adapted.bin"), l.corpus("vectors/ppdb_synonyms.txt")
	l.report("adapt by PPDB, 9,910 × 300", "command", l.command("vectors", "adapt", glove, "--pairs", pairs, "--force", "-o", out), "", timing{})
	source, _ := l.scale(1)
	l.report("train on the speed workload's source", "command", l.command("vectors", "train", source, "--force", "-o", out), "", timing{})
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
func writeRandomVectors(path string) {
	const words, dimensions = 400_000, 300
	file := must(os.Create(path))
	w := bufio.NewWriter(file)
	fmt.Fprintln(w, words, dimensions)
	random := rand.New(rand.NewPCG(1, 2))
	line := []byte("the")
	for i := range words {
		for range dimensions {
			line = strconv.AppendFloat(append(line, ' '), 0.4*random.NormFloat64(), 'f', 5, 32)
		}
		must(w.Write(append(line, '\n')))
		line = fmt.Append(line[:0], "w", i)
	}
	check(w.Flush())
	check(file.Close())
}
