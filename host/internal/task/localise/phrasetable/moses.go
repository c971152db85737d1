package phrasetable

import (
	"cmp"
	"context"
	"html"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// Scores holds the logarithms of p(f|e), lex(f|e), p(e|f) and lex(e|f), which is Moses's order.
type Scores = [4]float32

// ReadMoses adds the entries of a Moses phrase table to c, as pairs of the kind Phrase.
func ReadMoses(ctx context.Context, c *bitext.Corpus, path, encoding string) error {
	before := c.Len()
	for line, err := range files.Lines(path, encoding) {
		err = cmp.Or(err, ctx.Err())
		if err != nil {
			return err
		}
		if strings.TrimSpace(line.Text) == "" {
			continue
		}
		fields := strings.SplitN(line.Text, "|||", 4)
		if len(fields) < 3 || len(strings.Fields(fields[2])) < len(Scores{}) {
			return files.Errorf(path, line.Number, "expected source ||| target ||| four probabilities")
		}
		var scores Scores
		for i, field := range strings.Fields(fields[2])[:len(scores)] {
			p, err := strconv.ParseFloat(field, 64)
			if err != nil || !(0 <= p && p <= 1.001) {
				return files.Errorf(path, line.Number, "%.30q is not a probability", field)
			}
			scores[i] = float32(math.Log(max(p, 1e-30)))
		}
		plain := func(phrase string) string { return html.UnescapeString(strings.ReplaceAll(phrase, " @-@ ", "-")) }
		if c.Add(plain(fields[0]), plain(fields[1]), bitext.Phrase, 0) {
			c.Scores = append(c.Scores, scores[:]...)
		}
	}
	if c.Len() == before {
		return files.Errorf(path, 0, "the phrase table is empty")
	}
	return nil
}

// AddImported adds the likeliest entries that ReadMoses put in c, for each phrase of the filter.
func (t *Table) AddImported(c *bitext.Corpus, filter *trie.Trie) {
	imported := make([][]PhrasePair, filter.Len())
	for i, p := range c.Pairs(bitext.Phrase) {
		if node := filter.Find(c.Source.Text(p)); node != trie.Root {
			imported[node] = append(imported[node], PhrasePair{Target: c.Target.Text(p), Imported: (*Scores)(c.Scores[4*i:])})
		}
	}
	for node, rows := range imported {
		slices.SortStableFunc(rows, func(a, b PhrasePair) int { return cmp.Compare(b.Imported[2], a.Imported[2]) })
		t.Translations[node] = Merge(t.Translations[node], rows[:min(len(rows), tableLimit)])
	}
}
