// Package phrasetable extracts the phrase pairs that are consistent with a word alignment
// (Koehn, Och and Marcu, 2003), with their counts and lexical weights.
//
// Extraction is filtered to the source phrases of one ontology. It takes one pass over the
// corpus, and the table of all phrases is never built.
package phrasetable

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

const (
	// tableLimit is how many translations of a phrase are kept, as by Moses's default. Whole lexicon entries may double that.
	tableLimit = 20
	// A translation may have twice its source's words plus extraWords. Longer ones are mostly alignment errors.
	extraWords = 3
	// minLexical is the floor of a word's lexical probability, so that one unseen link does not rule a pair out.
	minLexical = 1e-4
)

// Counts holds a count for each kind of pair, and one for the domain lexicon.
type Counts struct {
	ByKind [bitext.Kinds]float32
	Domain float32
}

func (c *Counts) count(kind bitext.Kind, relevance float32) {
	c.ByKind[kind]++
	c.Domain += relevance
}

// Add adds other to c.
func (c *Counts) Add(other Counts) {
	for kind, count := range other.ByKind {
		c.ByKind[kind] += count
	}
	c.Domain += other.Domain
}

// Weighted returns the weighted sum of the counts of all kinds.
func (c *Counts) Weighted() (sum float32) {
	for kind, count := range c.ByKind {
		sum += count * weight(bitext.Kind(kind))
	}
	return sum
}

// weight returns what a pair of each kind counts: the more like an ontology's label, the more.
func weight(kind bitext.Kind) float32 {
	return [bitext.Kinds]float32{bitext.Sentence: 1, bitext.Term: 2, bitext.Name: 0.3, bitext.Known: 4}[kind]
}

// PhrasePair is one translation of a source phrase.
type PhrasePair struct {
	Target []bitext.Word
	Counts
	Whole       float32 // how often the two phrases were a whole entry or label
	TargetCount float32 // the weighted count of Target, as the translation of anything
	Imported    *Scores // from a Moses phrase table, or nil
}

// Merge returns the phrase pairs of a and b, with those of one target added up. It changes neither.
func Merge(a, b []PhrasePair) []PhrasePair {
	if len(b) == 0 {
		return a
	}
	merged := slices.Clone(a)
	for _, row := range b {
		at := slices.IndexFunc(merged, func(r PhrasePair) bool { return slices.Equal(r.Target, row.Target) })
		if at < 0 {
			merged = append(merged, row)
			continue
		}
		sum := &merged[at]
		sum.Add(row.Counts)
		sum.Whole, sum.TargetCount, sum.Imported = sum.Whole+row.Whole, sum.TargetCount+row.TargetCount, cmp.Or(sum.Imported, row.Imported)
	}
	return merged
}

// Table holds the translations of the filter's phrases, indexed by their nodes in its trie.
type Table struct {
	SourceCounts []Counts // how often the phrase occurs, whether or not it can be extracted
	Translations [][]PhrasePair
	Lexicon
}

// Extract returns the table of the filter's phrases in the given pairs. relevance holds
// each pair's share in the domain lexicon, and may be nil.
func Extract(ctx context.Context, c *bitext.Corpus, pairs []int, filter *trie.Trie, relevance []float32) (*Table, error) {
	type tally struct {
		Counts
		whole float32
	}
	t := &Table{SourceCounts: make([]Counts, filter.Len()), Translations: make([][]PhrasePair, filter.Len()), Lexicon: newLexicon(c)}
	targets, both, tallies := trie.New(len(pairs)/2), trie.New(len(pairs)/2), []tally{{}}
	var a alignment
	for n, p := range pairs {
		if n%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		source, target, kind, share := c.Source.Text(p), c.Target.Text(p), c.Kinds[p], float32(0)
		if relevance != nil {
			share = relevance[p]
		}
		a.set(c.Links(p), len(source), len(target))
		t.count(c, p, &a, filter)
		filter.Matches(source, func(start, end int, node uint32) {
			t.SourceCounts[node].count(kind, share)
			whole := end-start == len(source) && kind != bitext.Sentence
			lo, hi, ok := a.project(start, end)
			if whole {
				lo, hi = 0, len(target)
			} else if !ok || hi-lo > 2*(end-start)+extraWords || lo == hi && (end-start > 1 || !c.Source.IsFunction(source[start])) {
				return
			}
			row := both.Add(node, targets.Insert(target[lo:hi]))
			if int(row) == len(tallies) {
				tallies = append(tallies, tally{})
			}
			tallies[row].count(kind, share)
			if whole {
				tallies[row].whole++
			}
		})
	}
	bySource := make([][]uint32, filter.Len())
	for row, edge := range both.Edges[1:] {
		bySource[edge.Parent] = append(bySource[edge.Parent], uint32(row+1))
	}
	for node, rows := range bySource {
		slices.SortStableFunc(rows, func(a, b uint32) int { return cmp.Compare(tallies[b].Weighted(), tallies[a].Weighted()) })
		for rank, row := range rows {
			if rank < tableLimit || tallies[row].whole > 0 && len(t.Translations[node]) < 2*tableLimit {
				t.Translations[node] = append(t.Translations[node], PhrasePair{Target: targets.Sequence(both.Edges[row].Symbol), Counts: tallies[row].Counts, Whole: tallies[row].whole})
			}
		}
	}
	t.countTargets(c, pairs)
	return t, nil
}

// countTargets sets TargetCount, the denominator of p(f|e).
func (t *Table) countTargets(c *bitext.Corpus, pairs []int) {
	kept := trie.New(0)
	for _, rows := range t.Translations {
		for _, row := range rows {
			kept.Insert(row.Target)
		}
	}
	seen := make([]float32, kept.Len())
	for _, p := range pairs {
		w := weight(c.Kinds[p])
		kept.Matches(c.Target.Text(p), func(_, _ int, node uint32) { seen[node] += w })
	}
	for _, rows := range t.Translations {
		for i := range rows {
			rows[i].TargetCount = max(rows[i].Weighted(), seen[kept.Find(rows[i].Target)])
		}
	}
}

// span is the range [lo, hi) of the other side that a word is linked to. It is empty if there is no link.
type span struct{ lo, hi uint8 }

func (r *span) include(other span) {
	if r.hi == 0 {
		*r = other
	} else if other.hi > 0 {
		*r = span{min(r.lo, other.lo), max(r.hi, other.hi)}
	}
}

// alignment holds the linked span of each word of one pair.
type alignment struct{ source, target [bitext.MaxTokens]span }

func (a *alignment) set(links []bitext.Link, sources, targets int) {
	clear(a.source[:sources])
	clear(a.target[:targets])
	for _, link := range links {
		a.source[link.Source].include(span{link.Target, link.Target + 1})
		a.target[link.Target].include(span{link.Source, link.Source + 1})
	}
}

// project returns the shortest target span that holds all links of the source words
// [start, end), and whether none of its words is linked to any other source word.
func (a *alignment) project(start, end int) (lo, hi int, consistent bool) {
	var all span
	for _, r := range a.source[start:end] {
		all.include(r)
	}
	for _, r := range a.target[all.lo:all.hi] {
		if r.hi > 0 && (int(r.lo) < start || int(r.hi) > end) {
			return 0, 0, false
		}
	}
	return int(all.lo), int(all.hi), true
}
