package topic

import (
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/sdk"
)

var corpusPath = flag.String("corpus", "", "the corpus that BenchmarkBesideMallet fits")

// BenchmarkBesideMallet fits the same tokens with Train's defaults and with 200
// iterations of the mallet on PATH, on as many threads, and measures both models
// with one evaluator. bench/topics.go runs it.
func BenchmarkBesideMallet(b *testing.B) {
	if *corpusPath == "" {
		b.Skip("needs -corpus")
	}
	split, defaults := HoldOut(wordCounts(b, *corpusPath), 1), settings()
	for _, count := range []int{15, 100} {
		b.Run(strconv.Itoa(count), func(b *testing.B) {
			var model Model
			for b.Loop() {
				model = must(Train(b.Context(), split.Training, count, defaults, 1))
			}
			b.ReportMetric(must(split.Perplexity(b.Context(), model.Topics, defaults.Alpha)), "perplexity")
			if _, err := exec.LookPath("mallet"); err == nil {
				topics, took := mallet(b, split.Training, count)
				b.ReportMetric(float64(took), "mallet-ns")
				b.ReportMetric(must(split.Perplexity(b.Context(), topics, defaults.Alpha)), "mallet-perplexity")
			}
		})
	}
}

func wordCounts(b *testing.B, path string) (counts sdk.Matrix) {
	var texts []string
	for document, err := range format.Read(path, format.Options{}) {
		texts = append(texts, must(document, err).Text)
	}
	analysed := must(must(text.New(*config.Default[text.Settings](), texts...)).Analyse(b.Context(), texts))
	var row sparse.Accumulator
	for _, tokens := range analysed.Tokens {
		for _, token := range tokens {
			if form := analysed.Forms[token.Form]; !form.Stop {
				row.Add(form.Term, 1)
			}
		}
		row.Flush(&counts)
	}
	return counts
}

// mallet returns MALLET's topics, and how long it trained. Its import is not timed.
func mallet(b *testing.B, documents sdk.Matrix, count int) (sdk.Dense, time.Duration) {
	dir := b.TempDir()
	run := func(arguments string) {
		cmd := exec.CommandContext(b.Context(), "mallet", strings.Fields(arguments)...)
		cmd.Dir = dir
		if output, err := cmd.CombinedOutput(); err != nil {
			b.Fatalf("%v\n%s", err, output)
		}
	}
	var tokens []byte
	for i := range documents.Len() {
		tokens = fmt.Appendf(tokens, "d%d unlabelled", i)
		words, counts := documents.Row(i)
		for e, word := range words {
			tokens = append(tokens, strings.Repeat(fmt.Sprint(" ", word), int(counts[e]))...)
		}
		tokens = append(tokens, '\n')
	}
	if err := os.WriteFile(filepath.Join(dir, "tokens"), tokens, 0o600); err != nil {
		b.Fatal(err)
	}
	run("import-file --input tokens --output imported --keep-sequence --token-regex [0-9]+")
	const beta = 0.01 // MALLET's default
	start := time.Now()
	run(fmt.Sprint("train-topics --input imported --word-topic-counts-file counts --num-iterations 200 --random-seed 1",
		" --num-topics ", count, " --num-threads ", work.Threads(b.Context())))
	took := time.Since(start)

	topics := sdk.NewDense(count, documents.Width)
	f32.AddScalar(topics.Values, topics.Values, beta)
	for line, err := range files.Lines(filepath.Join(dir, "counts"), "") {
		fields := strings.Fields(must(line, err).Text) // a number, the word, then topic:count
		for _, field := range fields[2:] {
			topic, n, _ := strings.Cut(field, ":")
			topics.Row(must(strconv.Atoi(topic)))[must(strconv.Atoi(fields[1]))] += float32(must(strconv.Atoi(n)))
		}
	}
	normaliseRows(topics)
	return topics, took
}
