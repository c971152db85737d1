package main

import (
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"

	"github.com/postil/postil/host"
)

func init() { suites["rerank"] = rerankSuite }

// sklearnRerank joins the default's three main signals as a script would: words,
// character 4-grams and a latent space. It has no stemming, echo or feedback.
const sklearnRerank = `
import gzip, sys
import xml.etree.ElementTree as ET
import numpy as np
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.preprocessing import normalize

path = sys.argv[1]
queries, places, pairs = [], {}, []
for q in ET.parse(gzip.open(path) if path.endswith(".gz") else path).getroot():
    text = lambda e, *tags: " ".join(x.text or "" for tag in tags for x in e.iter(tag))
    name = q.get("QID") or q.get("ORGQ_ID")
    if places.setdefault(name, len(queries)) == len(queries):
        queries.append(text(q, "Qtext", "OrgQSubject", "OrgQBody"))
    for c in q.findall("QApair") + q.findall("Thread"):
        pairs.append((name, c.get("QAID") or c.get("THREAD_SEQUENCE"),
                      text(c, "QAquestion", "RelQSubject", "RelQBody"), text(c, "QAanswer", "RelCText")))
thread = np.array([places[p[0]] for p in pairs])
questions = [p[2] for p in pairs]

words = TfidfVectorizer(sublinear_tf=True, dtype=np.float32)
whole = words.fit_transform(p[2] + " " + p[3] for p in pairs)
asked = words.transform(queries)
grams = TfidfVectorizer(analyzer="char_wb", ngram_range=(4, 4), sublinear_tf=True, dtype=np.float32)
svd = TruncatedSVD(300, n_iter=2, random_state=0).fit(whole)
signals = [
    (1, whole.multiply(asked[thread]).sum(1)),
    (1, grams.fit_transform(questions).multiply(grams.transform(queries)[thread]).sum(1)),
    (0.5, (normalize(svd.transform(words.transform(questions))) * normalize(svd.transform(asked))[thread]).sum(1)),
]
mean = lambda x: (np.bincount(thread, x) / np.bincount(thread))[thread]
score = 0
for weight, signal in signals:
    centred = np.asarray(signal).ravel() - mean(np.asarray(signal).ravel())
    score += weight * centred / (np.sqrt(mean(centred ** 2)) + 1e-9)
with open(sys.argv[2], "w") as out:
    for p, s in zip(pairs, score):
        print(p[0], p[1], 0, s, "true" if s > 0 else "false", sep="\t", file=out)
`

func rerankSuite(l *lab) {
	english, arabic := l.corpus("rerank/english-forum/threads.xml.gz"), l.corpus("rerank/arabic-medical/threads.xml.gz")
	large, out := l.generated("threads10.xml", func(path string) { writeThreadCopies(arabic, path, 10) }), l.scratch("reranked.pred")
	reranking := func(threads, encoder string) job {
		return job{args: []string{"rerank", threads, "--encoder", encoder, "--force", "-o", out}, api: func(ctx context.Context) error {
			return failure(host.RerankJob{Threads: threads, Output: out}.Rerank(ctx, withEncoder(encoder)))
		}}
	}
	for _, c := range [][2]string{{"english-forum", english}, {"arabic-medical", arabic}, {"ten copies of arabic-medical", large}} {
		l.each(c[0], reranking(c[1], "none"), "scikit-learn", l.peer(l.python, "-c", sklearnRerank, c[1], out))
	}
	l.uncached(smallEncoder, func() {
		l.each("english-forum, "+smallEncoder+", no vectors cached", reranking(english, smallEncoder), "", timing{})
	})
	const multilingual = "paraphrase-multilingual-MiniLM-L12-v2"
	l.uncached(multilingual, func() {
		l.report("arabic-medical, "+multilingual+", no vectors cached", "command", l.command(reranking(arabic, multilingual).args...), "", timing{})
	})
}

// writeThreadCopies repeats the questions of a compressed file of subtask D under new ids.
func writeThreadCopies(from, to string, copies int) {
	content := must(io.ReadAll(must(gzip.NewReader(bytes.NewReader(must(os.ReadFile(from)))))))
	questions := content[bytes.Index(content, []byte("<Question ")):bytes.LastIndex(content, []byte("</xml>"))]
	all := []byte("<xml>")
	for i := range copies {
		all = append(all, bytes.ReplaceAll(questions, []byte(`QID = "`), fmt.Appendf(nil, `QID = "%d-`, i))...)
	}
	check(os.WriteFile(to, append(all, "</xml>"...), 0o666))
}
