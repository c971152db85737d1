package rerank

import (
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/postil/postil/host/internal/ml/metric"
)

const subtaskB = `<?xml version="1.0"?>
<xml>
<OrgQuestion ORGQ_ID="Q1"><OrgQSubject>Visa</OrgQSubject><OrgQBody>How long?</OrgQBody>
 <Thread><RelQuestion RELQ_ID="Q1_R10" RELQ_RANKING_ORDER="10" RELQ_RELEVANCE2ORGQ="PerfectMatch">
  <RelQSubject>Visa &amp; fees</RelQSubject><RelQBody/></RelQuestion>
  <RelComment RELC_RELEVANCE2ORGQ="Good"><RelCText>A week.</RelCText></RelComment>
  <RelComment RELC_RELEVANCE2ORGQ="Bad"><RelCText>No idea.</RelCText></RelComment></Thread></OrgQuestion>
<OrgQuestion ORGQ_ID="Q1"><OrgQSubject>Visa</OrgQSubject><OrgQBody>How long?</OrgQBody>
 <Thread><RelQuestion RELQ_ID="Q1_R2" RELQ_RANKING_ORDER="2" RELQ_RELEVANCE2ORGQ="Irrelevant">
  <RelQSubject>Beaches</RelQSubject><RelQBody>Where?</RelQBody></RelQuestion></Thread></OrgQuestion>
</xml>`

const subtaskD = `<xml><Question QID = "7"><Qtext>صداع</Qtext>
<QApair QAID="1" QArel="I"><QAquestion>كسر</QAquestion><QAanswer>جبيرة</QAanswer></QApair>
<QApair QAID="2" QArel="D"><QAquestion>صداع</QAquestion><QAanswer>راحة</QAanswer></QApair>
</Question></xml>`

func TestRead(t *testing.T) {
	for _, c := range []struct {
		name, content string
		threads       []Thread
		gold          Gold
	}{
		{"b.xml", subtaskB,
			[]Thread{{"Q1", "Visa\n\nHow long?", []Candidate{{"Q1_R2", "Beaches\n\nWhere?", "", nil}, {"Q1_R10", "Visa & fees\n\n", "A week.\n\nNo idea.", nil}}}},
			Gold{"Q1": {"Q1_R2": 0, "Q1_R10": 2}}},
		{"d.XML", subtaskD, []Thread{{"7", "صداع", []Candidate{{"1", "كسر", "جبيرة", nil}, {"2", "صداع", "راحة", nil}}}}, Gold{"7": {"1": 0, "2": 2}}},
		{"a.jsonl", "\ufeff" + `{"id": 7, "Query": "a", "candidates": [{"question": "b", "relevance": true}, {"id": "x", "text": "c", "answer": "d"}]}` + "\r\n\r\n",
			[]Thread{{"7", "a", []Candidate{{"1", "b", "", nil}, {"x", "c", "d", nil}}}}, Gold{"7": {"1": 1}}},
	} {
		if threads, gold := mustRead(t, file(t, c.name, c.content)); !reflect.DeepEqual(threads, c.threads) || !reflect.DeepEqual(gold, c.gold) {
			t.Errorf("%s: got %q and %v", c.name, threads, gold)
		}
	}
}

func TestStrippingTheGoldChangesNothing(t *testing.T) {
	lines, err := os.ReadFile(example)
	if err != nil {
		t.Fatal(err)
	}
	judgment := regexp.MustCompile(` (QArel|REL._RELEVANCE2\w+)="\w+"|, "relevance": \d`)
	for name, content := range map[string]string{"b.xml": subtaskB, "d.xml": subtaskD, "a.jsonl": string(lines)} {
		with, gold := mustRead(t, file(t, name, content))
		without, none := mustRead(t, file(t, name, judgment.ReplaceAllString(content, "")))
		if len(gold) == 0 || len(none) > 0 || !reflect.DeepEqual(with, without) || !reflect.DeepEqual(mustRank(t, with), mustRank(t, without)) {
			t.Errorf("%s: the gold made a difference", name)
		}
	}
}

func TestBadThreads(t *testing.T) {
	const good = `{"id": "q", "query": "a", "candidates": []}` + "\n"
	for _, c := range []struct{ name, content, want string }{
		{"a.jsonl", "\n", "a.jsonl: the file has no queries"},
		{"a.xml", "<html/>", "a.xml: the file has no queries"},
		{"a.xml", subtaskD[:strings.LastIndex(subtaskD, "<QApair")+9], "a.xml:3: "},
		{"a.xml", strings.Replace(subtaskD, `QAID="2"`, `QAID="1"`, 1), `a.xml:3: the query "7" has the candidate "1" twice`},
		{"a.xml", strings.Replace(subtaskD, `QID = "7"`, "", 1), "a.xml:2: the query has no id"},
		{"a.xml", strings.Replace(subtaskB, "How long", "How much", 1), `an earlier query has the id "Q1", and another text`},
		{"a.txt", subtaskD, "a.txt:1: bad JSON: this looks like XML"},
		{"a.jsonl", good + good, `a.jsonl:2: an earlier query has the id "q"`},
		{"a.jsonl", good + `{"query": }`, "a.jsonl:2: bad JSON"},
		{"a.jsonl", `{"text": "a", "candidates": []}`, `a.jsonl:1: the line has no "query"`},
		{"a.jsonl", `{"query": "a"}`, `no list of "candidates"`},
		{"a.jsonl", `{"query": "a", "candidates": [{"body": "b"}]}`, `the candidate "1" has no "text"`},
		{"a.jsonl", `{"query": "a", "candidates": [{"text": 1}]}`, "candidates/0/text: it cannot be a number"},
		{"a.jsonl", `{"query": "a", "candidates": [{"text": "b", "relevance": "maybe"}]}`, `is "maybe"`},
	} {
		if _, _, err := Read(file(t, c.name, c.content), "", ""); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %s", err, c.want)
		}
	}
}

func TestRankingsReadBack(t *testing.T) {
	want := []Ranking{{ID: "q", Candidates: []Scored{{"10", 0.5}, {"9", -0.25}}}}
	for name, text := range map[string]string{
		"a.pred":  "q\t9\t2\t-0.2500\tfalse\nq\t10\t1\t0.5000\ttrue\n",
		"a.trec":  "q Q0 10 1 0.5000 postil\nq Q0 9 2 -0.2500 postil\n",
		"a.jsonl": `{"id":"q","candidates":[{"id":"10","score":0.5},{"id":"9","score":-0.25}]}` + "\n",
	} {
		path := filepath.Join(t.TempDir(), name)
		if err := Write(t.Context(), path, "", want, nil); err != nil {
			t.Fatal(err)
		}
		written, _ := os.ReadFile(path)
		if got, err := ReadRankings(path); err != nil || !reflect.DeepEqual(got, want) || string(written) != text {
			t.Errorf("%s: got %v, %v from %q", name, got, err, written)
		}
	}
	path := filepath.Join(t.TempDir(), "a.trec")
	if err := Write(t.Context(), path, "", []Ranking{{ID: "a b", Candidates: want[0].Candidates}}, nil); err == nil {
		t.Error("an id with a space was written")
	}
}

func TestGoldFiles(t *testing.T) {
	rankings := []Ranking{{ID: "q", Candidates: []Scored{{"unjudged", 2}, {"a", 1}, {"b", 0}}}, {ID: "unjudged"}}
	for name, content := range map[string]string{"a.relevancy": "q\ta\t1\t1\ttrue\r\nq\tb\t2\t0.5\tFALSE\r\n", "qrels": "q 0 a 1\n\nq 0 b 0\n"} {
		gold, err := ReadGold(file(t, name, content), "")
		if err != nil {
			t.Fatal(err)
		}
		if scores, err := gold.Score(rankings); err != nil || (metric.Runs{scores}).Values()[0] != 50 {
			t.Errorf("%s: got %v, %v", name, scores, err)
		}
		if _, err := gold.Score(rankings[1:]); err == nil {
			t.Errorf("%s: a judged query was left out in silence", name)
		}
	}
	if _, err := (Gold{"q": {"A": 1}}).Score([]Ranking{{ID: "q", Candidates: []Scored{{ID: "a"}}}}); err == nil {
		t.Error("a gold that judges no candidate gave a score")
	}
	if _, err := ReadGold(file(t, "qrels", "q 0 a 1\nq a\n"), ""); err == nil || !strings.Contains(err.Error(), "qrels:2: ") {
		t.Errorf("got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	f.Add(subtaskB, true)
	f.Add(subtaskD, true)
	f.Add(`{"query": "a", "candidates": [{"text": "b", "relevance": 1}]}`, false)
	f.Fuzz(func(t *testing.T, content string, xml bool) {
		threads, _, err := Read(file(t, map[bool]string{true: "a.xml", false: "a.jsonl"}[xml], content), "", "")
		if err == nil && len(mustRank(t, threads, "text.language=en")) != len(threads) {
			t.Error("a query was lost")
		}
	})
}
