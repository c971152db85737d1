package rerank

import (
	"bytes"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/hashicorp/go-hclog"
	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/encoder/encodertest"
	"github.com/postil/postil/host/internal/platform/work"
)

const topics = 40

func topicWord(i int) string {
	const letters = "bdfgklmnprstvz"
	return fmt.Sprintf("%ca%ca%ca", letters[i%len(letters)], letters[i/len(letters)], letters[i%len(letters)])
}

func topic(i int) string { return topicWord(2*(i%topics)) + " " + topicWord(2*(i%topics)+1) }

// synonyms changes every word for wording and none for the encoder, whose tokenizer drops accents.
func synonyms(s string) string { return strings.ReplaceAll(s, "a", "ā") }

// unknown changes every word for the encoder and few n-grams for wording.
func unknown(s string) string { return strings.ReplaceAll(s+" ", " ", "ж ") }

func same(s string) string { return s }

func tinyEncoder(t *testing.T, cross bool) string {
	encodertest.Isolate(t)
	tiny := encodertest.Tiny()
	tiny.CrossEncoder = cross
	for i := range 2 * topics {
		tiny.Words = append(tiny.Words, topicWord(i))
	}
	return fmt.Sprintf("encoder.use=%q", tiny.Folder(t))
}

// forum returns threads whose last candidate, e, has the query's topic.
func forum(query, answer func(string) string) (threads []Thread) {
	for i := range topics {
		t := thread(query(topic(i)), topic(i+4), topic(i+3), topic(i+2), topic(i+1), topic(i))[0]
		t.ID = strconv.Itoa(i)
		for j, candidate := range t.Candidates {
			t.Candidates[j].Answer = answer(candidate.Text)
		}
		threads = append(threads, t)
	}
	return threads
}

// weigh returns how many threads have e first, and the encoder's share as the log gives it.
func weigh(t *testing.T, threads []Thread, sets ...string) (right int, share float64) {
	t.Helper()
	var log bytes.Buffer
	rankings, err := rank(hclog.WithContext(t.Context(), hclog.New(&hclog.LoggerOptions{Output: &log})), threads, append(sets, "text.language=none")...)
	if err != nil {
		t.Fatal(err)
	}
	for _, ranking := range rankings {
		if ranking.Candidates[0].ID == "e" {
			right++
		}
	}
	if found := regexp.MustCompile(`share="?([0-9.]+)`).FindStringSubmatch(log.String()); found != nil {
		share, _ = strconv.ParseFloat(found[1], 64)
	}
	return right, share
}

func TestMeaningBridgesALexicalGap(t *testing.T) {
	threads := forum(synonyms, same)
	with, share := weigh(t, threads, tinyEncoder(t, false))
	without, _ := weigh(t, threads, "encoder.use=none")
	if with != topics || without != 0 || share < 0.8 {
		t.Errorf("%d are right with the encoder at a share of %v, and %d without", with, share, without)
	}
}

func TestTrustFollowsWhoFindsTheAnswers(t *testing.T) {
	use := tinyEncoder(t, false)
	_, even := weigh(t, forum(same, same), use)
	_, high := weigh(t, forum(same, synonyms), use)
	_, low := weigh(t, forum(same, unknown), use)
	_, unanswered := weigh(t, forum(same, func(string) string { return "" }), use)
	_, fixed := weigh(t, forum(synonyms, synonyms), use, "rerank.trust=false", "rerank.weights.meaning=3")
	if low != 0 || even < 0.4 || even > 0.6 || high < 0.8 || unanswered != even || fixed != 0.75 {
		t.Errorf("the shares are: low %v, even %v, high %v, unanswered %v, fixed %v", low, even, high, unanswered, fixed)
	}
}

func TestTheMapLeavesWhatPairsShare(t *testing.T) {
	const pairs, width, shared = 1500, 16, 12
	random := rand.New(rand.NewPCG(1, 2))
	all := dense.New(2*pairs, width)
	for i := range pairs {
		for j := range width {
			all.Row(i)[j] = float32(random.NormFloat64())
			all.Row(pairs + i)[j] = all.Row(i)[j]
			if j >= shared {
				all.Row(pairs + i)[j] = float32(random.NormFloat64())
			}
		}
	}
	clear(all.Row(0))
	centre(all, pairs)
	agreement := func() (mean float32) {
		for i := range pairs {
			mean += f32.DotProduct(all.Row(i), all.Row(pairs+i)) / pairs
		}
		return mean
	}
	before := agreement()
	if err := adapt(all, all.Slice(0, pairs), all.Slice(pairs, 2*pairs)); err != nil {
		t.Fatal(err)
	}
	// The other four directions shrink to a fifth of their variance: 12 / (12 + 4/5) is 0.94.
	if after := agreement(); before > 0.8 || after < 0.9 || !isBlank(all.Row(0)) {
		t.Errorf("the pairs' mean cosine went from %v to %v", before, after)
	}
}

func TestEachPartOfMeaningTakesEffectAndThreadsDoNot(t *testing.T) {
	threads, use := forum(synonyms, func(s string) string { return s + " " + topic(0) }), tinyEncoder(t, false)
	terms := fmt.Sprintf("rerank.terms=%q", file(t, "terms.txt", topicWord(0)+"\n"+topicWord(3)+"\n"))
	var seen [][]Ranking
	for _, sets := range [][]string{{use}, {use, "rerank.map=false"}, {use, terms}, {tinyEncoder(t, true)}, {"encoder.use=none"}} {
		rankings := mustRank(t, threads, sets...)
		if alone, err := rank(work.WithThreads(quiet(t), 1), threads, sets...); err != nil || !reflect.DeepEqual(alone, rankings) {
			t.Errorf("%v: one thread gives other rankings, or %v", sets, err)
		}
		for _, other := range seen {
			if reflect.DeepEqual(other, rankings) {
				t.Errorf("%v has no effect", sets)
			}
		}
		seen = append(seen, rankings)
	}
}

func TestOddThreadsRankWithAnEncoder(t *testing.T) {
	for _, use := range []string{tinyEncoder(t, false), tinyEncoder(t, true)} {
		for _, threads := range [][]Thread{nil, thread("none"), thread("", "", " "), thread("one", "one"), thread("twins", "same", "same")} {
			for _, ranking := range mustRank(t, threads, use) {
				if got := ids(ranking); got != "ab"[:len(threads[0].Candidates)] || len(got) > 0 && ranking.Candidates[0].Score != 0 {
					t.Errorf("%q gives %+v", threads[0].Query, ranking)
				}
			}
		}
	}
}

func TestWithoutTheHubAutoIsNoneUnlessTheLanguagesDiffer(t *testing.T) {
	threads, _ := mustRead(t, example)
	if !reflect.DeepEqual(mustRank(t, threads), mustRank(t, threads, "encoder.use=none")) {
		t.Error("auto is not none")
	}
	if _, err := rank(quiet(t), threads, "encoder.use="+encoder.MiniLM); !errors.Is(err, encoder.ErrUnavailable) {
		t.Errorf("a named encoder gave %v", err)
	}
	if _, err := rank(quiet(t), threads, "encoder.use="+encoder.MiniLM, "rerank.weights.meaning=0"); err == nil || !strings.Contains(err.Error(), "no effect") {
		t.Errorf("an unused encoder gave %v", err)
	}
	for i := range threads {
		threads[i].Query = "ما هو علاج الصداع في الليل"
	}
	if _, err := rank(quiet(t), threads); err == nil || !strings.Contains(err.Error(), "postil encoder get "+encoder.MultilingualMiniLM) {
		t.Errorf("two languages gave %v", err)
	}
}

func TestJSONLinesHoldTheCandidates(t *testing.T) {
	const line = `{"id":"q","query":"b","candidates":[{"id":"y","score":1,"text":"b","question":"why"},` +
		`{"id":"x","score":-1,"text":"a <i>","answer":"c","input_score":9.50,"tags":[1,{"n":12345678901234567890}],"url":"u"}]}` + "\n"
	threads, _ := mustRead(t, file(t, "in.jsonl", `{"id": "q", "query": "b", "candidates": [`+
		`{"id": "x", "url": "u", "Question": "a <i>", "answer": "c", "score": 9.50, "relevance": 1, "tags": [1, {"n": 12345678901234567890}]},`+
		`{"id": "y", "text": "b", "question": "why"}]}`))
	path := filepath.Join(t.TempDir(), "out.jsonl")
	if err := Write(t.Context(), path, "", []Ranking{{ID: "q", Candidates: []Scored{{"y", 1}, {"x", -1}}}}, threads); err != nil {
		t.Fatal(err)
	}
	if got, err := os.ReadFile(path); err != nil || string(got) != line {
		t.Errorf("got %s, %v", got, err)
	}
}
