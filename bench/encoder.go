package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host"
)

func init() { suites["encoder"] = encoderSuite }

const smallEncoder = "all-MiniLM-L6-v2"

// firstSentences returns the first 500 distinct sentences of a corpus, as the peer
// cuts them, one to a document. Postil would encode a repeated sentence only once,
// and the peer would cut off a very long one.
func firstSentences(path string) (documents []host.Document) {
	const most, tooLong = 500, 400
	seen := map[string]bool{}
	for _, document := range readAll(path) {
		for line := range strings.SplitSeq(document.Text, "\n") {
			for _, sentence := range splitSentences(line) {
				if strings.TrimSpace(sentence) != "" && utf8.RuneCountInString(sentence) < tooLong && !seen[sentence] {
					seen[sentence] = true
					documents = append(documents, host.Document{ID: strconv.Itoa(len(documents)), Text: sentence})
				}
			}
		}
	}
	return documents[:min(most, len(documents))]
}

// encoderModel is a model with an inner width of four times its width.
type encoderModel struct {
	name          string
	layers, width int
}

// operations counts the multiplications and additions of the int8 products for one token.
func (m encoderModel) operations() float64 { return float64(2 * 12 * m.layers * m.width * m.width) }

// encoderPeers holds tokens a second.
type encoderPeers struct {
	Tokens   int     `json:"tokens"`
	PyTorch  float64 `json:"pytorch"`
	ONNX     float64 `json:"onnxruntime"`
	ONNXInt8 float64 `json:"onnxruntime-int8"`
}

func encoderSuite(l *lab) {
	source, _ := l.pair("attack")
	corpus := l.generated("sentences.jsonl", func(path string) { writeAll(path, firstSentences(source)) })
	var sentences []string
	for document, err := range host.ReadCorpus(corpus, host.Format{}) {
		sentences = append(sentences, must(document, err).Text)
	}
	short := l.generated("short.txt", func(path string) { check(os.WriteFile(path, []byte(sentences[0]), 0o666)) })
	peak := peakOperations()
	l.begin("model", "case", "time", "tokens a second", "share of peak", "memory", "PyTorch", "ONNX Runtime", "its int8")
	for _, m := range []encoderModel{{"sentence-transformers/all-MiniLM-L6-v2", 6, 384}, {"distilbert/distilroberta-base", 6, 768}} {
		e := must(host.OpenEncoder(host.Runtime{}.Context(context.Background()), m.name))
		report := func(name string, texts []string, t timing, peers encoderPeers) {
			rate := float64(countTokens(e, texts)) / t.wall.Seconds()
			l.results.AppendRow(row([]string{
				path.Base(m.name), name, seconds(t.wall), fmt.Sprintf("%.0f", rate), share(rate*m.operations(), peak), mebibytes(t.memory),
				beside(rate, peers.PyTorch), beside(rate, peers.ONNX), beside(rate, peers.ONNXInt8),
			}))
		}
		inMemory := func(texts []string) timing {
			return l.api(func(ctx context.Context) error {
				_, err := e.Embed(ctx, texts)
				return err
			})
		}
		peers, long := l.encoderPeers(corpus, m.name), fullWindows(e, sentences)
		if peers.Tokens > 0 && peers.Tokens != countTokens(e, sentences) {
			check(fmt.Errorf("the peer read %d tokens, and Postil %d", peers.Tokens, countTokens(e, sentences)))
		}
		report("sentences, Go API", sentences, inMemory(sentences), peers)
		report("sentences, command", sentences, l.embedAnew(corpus, m.name), peers)
		report("texts of 512 tokens, Go API", long, inMemory(long), encoderPeers{})
		report("one short text, command", sentences[:1], l.embedAnew(short, m.name), encoderPeers{})
		check(e.Close())
	}
	l.results.SetCaption("The peak is %.0f int8 Gop/s.", peak/1e9)
}

func (l *lab) embedAnew(input, model string) (t timing) {
	l.uncached(model, func() {
		t = l.command("embed", input, "--encoder", model, "--force", "-o", l.scratch("embedded.jsonl"))
	})
	return t
}

// uncached does its cases with the model ready and no vectors cached. Postil's cache
// is moved meanwhile, since the user's must not be emptied, and Hugging Face's stays.
func (l *lab) uncached(model string, cases func()) {
	if runtime.GOOS != "linux" {
		check(errors.New("a benchmark can move Postil's cache only on Linux"))
	}
	user := must(os.UserCacheDir())
	check(os.Setenv("HF_HOME", cmp.Or(os.Getenv("HF_HOME"), filepath.Join(user, "huggingface"))))
	check(os.Setenv("XDG_CACHE_HOME", l.scratch("cache")))
	must(execute(l.postil, "encoder", "get", model))
	l.prepared(func() { must(host.ClearEmbeddings()) }, cases)
	check(os.Setenv("XDG_CACHE_HOME", user))
}

func (l *lab) encoderPeers(corpus, model string) (peers encoderPeers) {
	output, err := exec.Command(l.python, "-B", l.peerScript("neural.py"), "speed", corpus, model).Output()
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench: no peer:", err)
		return peers
	}
	lines := strings.Split(strings.TrimSpace(string(output)), "\n")
	check(json.Unmarshal([]byte(lines[len(lines)-1]), &peers))
	return peers
}

// peakOperations returns the int8 operations a second of all cores, or 0 where that is not measured.
func peakOperations() float64 {
	output, _ := exec.Command("go", "test", "-run=^$", "-bench=Peak", "./host/internal/ml/dense").Output()
	match := regexp.MustCompile(`([0-9.]+) Gop/s`).FindSubmatch(output)
	if match == nil {
		return 0
	}
	return must(strconv.ParseFloat(string(match[1]), 64)) * 1e9
}

func countTokens(e *host.Encoder, texts []string) (tokens int) {
	for _, text := range texts {
		tokens += e.Tokens(text)
	}
	return tokens
}

// fullWindows joins the words of the sentences into texts of just 512 tokens.
func fullWindows(e *host.Encoder, sentences []string) (texts []string) {
	const window = 512
	text := ""
	for word := range strings.FieldsSeq(strings.Join(sentences, " ")) {
		if e.Tokens(text+" "+word) > window {
			texts = append(texts, text+strings.Repeat(" a", window-e.Tokens(text)))
			text = ""
		}
		text += " " + word
	}
	return texts
}

func share(operations, peak float64) string {
	if peak == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f%%", 100*operations/peak)
}

// beside gives a peer's rate, and how many times faster Postil was.
func beside(ours, peer float64) string {
	if peer == 0 {
		return ""
	}
	return fmt.Sprintf("%.0f (%.2f×)", peer, ours/peer)
}
