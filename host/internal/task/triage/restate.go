package triage

import (
	"context"
	"slices"
	"strings"

	"github.com/tphakala/simd/f32"

	"github.com/postil/postil/host/internal/ml/sparse"
)

// A paraphrase or a translation is found as in bitext mining: by sentences that are each
// other's nearest neighbours among the encoder's vectors. Two texts on one subject
// have similar sentences too, but few that pair off.
const (
	// Two sentences pair off from pairCosine, if the base's has no partner that is nearer by more than pairMargin.
	pairCosine, pairMargin = 0.6, 0.05
	// A restatement has minPaired of its words in such pairs, and their mean cosine is minMeanCosine or more.
	minPaired, minMeanCosine = 0.6, 0.75
	// If less than minPaired of the base is in them, the mean must be higher, since a short
	// text finds some partners in any long one on its subject.
	minExcerptCosine = 0.85
	// A free paraphrase has lower cosines, but goes sentence by sentence. So minFreeCosine is enough where
	// minParallel of both texts pair off one to one and in order, in at least minFreePairs pairs.
	minFreeCosine, minParallel, minFreePairs = 0.62, 0.8, 4
	// Within a restatement, two sentences that are each other's nearest correspond from looseCosine.
	looseCosine = 0.4
	// Where two texts have over maxUnprobed sentences, a few probes are encoded first,
	// and the rest only if their mean cosine with their likely partners is minProbeCosine or more.
	maxUnprobed, probes, minProbeCosine = 40, 6, 0.55
)

// restate reports whether a candidate restates a document. If so, it makes that the base of c and
// aligns the sentences anew. novel is then the share of words that are still new, or give other numbers.
func (mt *matcher) restate(ctx context.Context, e *embedder, c *comparison, base int, foreign bool) (novel float32, restates bool, err error) {
	doc := mt.indexed[base].analysedText
	agree := c.numbersIn(doc.Text)
	if c.shareOf(agree) < minPaired {
		return 0, false, nil
	}
	// A probe finds its likely partners by wording, which fails across languages.
	if !foreign && len(c.sentences)+len(doc.sentences) > maxUnprobed {
		if passes, err := mt.probe(ctx, e, c, doc); !passes {
			return 0, false, err
		}
	}
	partners, err := e.align(ctx, c.analysedText, doc)
	if err != nil {
		return 0, false, err
	}
	if !pairsOff(c.analysedText, doc, partners, agree) && !runsParallel(c.analysedText, doc, partners, agree) {
		return 0, false, nil
	}
	// A translator converts units and writes times and sums in other ways.
	differs := func(i int) bool { return !agree[i] && !foreign && !c.matches[i].verbatim }
	for i, p := range partners {
		if c.matches[i].isNew() && !differs(i) && (p.cosine >= pairCosine || p.mutual && p.cosine >= looseCosine) {
			c.matches[i].hits = []sparse.Hit{{Row: doc.sentences[p.sentence].row, Score: min(1, max(rewordThreshold, p.cosine))}}
		}
	}
	c.base = base
	mt.measureCoverage(c)
	return c.share(func(i int) bool { return c.matches[i].isNew() || differs(i) }), true, nil
}

// pairsOff reports whether enough sentences pair off, and closely enough. Only those whose numbers agree can.
func pairsOff(candidate, base analysedText, partners []partner, agree []bool) bool {
	paired, basePaired := make([]bool, len(partners)), make([]bool, len(base.sentences))
	var sum, words float32
	for i, p := range partners {
		if agree[i] && p.mutual && p.cosine >= pairCosine {
			paired[i], basePaired[p.sentence] = true, true
			n := float32(candidate.sentences[i].Len())
			sum += n * p.cosine
			words += n
		}
	}
	least := float32(minMeanCosine)
	if base.shareOf(basePaired) < minPaired {
		least = minExcerptCosine
	}
	return candidate.shareOf(paired) >= minPaired && sum >= least*words
}

// runsParallel reports whether a candidate follows its base sentence by sentence.
func runsParallel(candidate, base analysedText, partners []partner, agree []bool) bool {
	paired, basePaired := make([]bool, len(partners)), make([]bool, len(base.sentences))
	var cosines []float32
	last := -1
	for i, p := range partners {
		if !agree[i] || !p.mutual || p.cosine < looseCosine {
			continue
		}
		if p.sentence > last {
			paired[i], basePaired[p.sentence] = true, true
			cosines = append(cosines, p.cosine)
		}
		last = p.sentence
	}
	return len(cosines) >= minFreePairs && f32.Mean(cosines) >= minFreeCosine &&
		min(candidate.shareOf(paired), base.shareOf(basePaired)) >= minParallel
}

func (t analysedText) shareOf(chosen []bool) float32 {
	return t.share(func(i int) bool { return chosen[i] })
}

// share returns the share of a text's words that are in the sentences chosen.
func (t analysedText) share(chosen func(sentence int) bool) float32 {
	var part, all float32
	for i, s := range t.sentences {
		all += float32(s.Len())
		if chosen(i) {
			part += float32(s.Len())
		}
	}
	return part / all
}

// numbersIn reports for each sentence whether another text has all its numbers. An encoder
// barely tells them apart, and would take this year's report for last year's.
func (t analysedText) numbersIn(other string) []bool {
	known := map[string]bool{}
	for _, number := range numbers(other) {
		known[number] = true
	}
	agree := make([]bool, len(t.sentences))
	for i, s := range t.sentences {
		agree[i] = !slices.ContainsFunc(numbers(s.Of(t.Text)), func(number string) bool { return !known[number] })
	}
	return agree
}

// numbers returns the runs of digits, which are the same however a language groups them.
func numbers(s string) []string {
	return strings.FieldsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// partner is the sentence of the base that is nearest to one of the candidate's.
type partner struct {
	sentence int
	cosine   float32
	mutual   bool
}

// align returns the partner of each of the candidate's sentences.
func (e *embedder) align(ctx context.Context, candidate, base analysedText) ([]partner, error) {
	var texts []string
	for _, t := range []analysedText{candidate, base} {
		for _, s := range t.sentences {
			texts = append(texts, s.Of(t.Text))
		}
	}
	vectors, err := e.embed(ctx, texts)
	if err != nil {
		return nil, err
	}
	partners, best := make([]partner, len(candidate.sentences)), make([]float32, len(base.sentences))
	for i := range partners {
		cosines := e.cosines(vectors.Row(i), vectors.Slice(len(partners), vectors.Rows))
		for j, cosine := range cosines {
			best[j] = max(best[j], cosine)
			if cosine > partners[i].cosine {
				partners[i] = partner{sentence: j, cosine: cosine}
			}
		}
	}
	for i, p := range partners {
		partners[i].mutual = p.cosine >= best[p.sentence]-pairMargin
	}
	return partners, context.Cause(ctx)
}

// probe reports whether a few of the sentences that look new have a near partner in a
// document: the nearest by wording, or the one that stands at the same share of its length.
func (mt *matcher) probe(ctx context.Context, e *embedder, c *comparison, doc analysedText) (bool, error) {
	const textsPerProbe = 3
	var unmatched []int
	for i, m := range c.matches {
		if m.isNew() && c.sentences[i].Len() > shortSentence {
			unmatched = append(unmatched, i)
		}
	}
	windows, err := mt.windows(c.analysedText, c.ranges())
	if err != nil {
		return false, err
	}
	var texts []string
	for _, i := range evenly(unmatched, probes) {
		scores := make([]float32, len(doc.sentences))
		for j, s := range doc.sentences {
			scores[j] = sparse.Dot(windows, i, mt.sentences.plain, int(s.row)) / max(1e-9, length(mt.sentences.plain, int(s.row)))
		}
		byWording, byPlace := doc.sentences[slices.Index(scores, slices.Max(scores))], doc.sentences[i*len(doc.sentences)/len(c.sentences)]
		texts = append(texts, c.sentences[i].Of(c.Text), byWording.Of(doc.Text), byPlace.Of(doc.Text))
	}
	vectors, err := e.embed(ctx, texts)
	if err != nil {
		return false, err
	}
	var excess float32
	for i := 0; i < len(texts); i += textsPerProbe {
		excess += slices.Max(e.cosines(vectors.Row(i), vectors.Slice(i+1, i+textsPerProbe))) - minProbeCosine
	}
	return excess >= 0, nil
}
