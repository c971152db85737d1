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

	"github.com/postil/postil/host/internal/platform/work"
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
	// scanChunk is the number of pairs in a unit of parallel work.
	scanChunk = 1 << 14
)

// Counts holds a count for each kind of pair, and one for the domain lexicon.
type Counts struct {
	ByKind [bitext.Kinds]float32
	Domain float32
}

func (c *Counts) count(kind bitext.Kind, relevance, times float32) {
	c.ByKind[kind] += times
	c.Domain += relevance * times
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

// Extract returns the table of the filter's phrases in the given pairs, whose marginals must be given
// too. relevance returns a pair's share in the domain lexicon, and may be nil.
func Extract(ctx context.Context, c *bitext.Corpus, pairs []int, marginals *Marginals, filter *trie.Trie, relevance func(pair int) float32) (*Table, error) {
	type tally struct {
		Counts
		whole float32
	}
	t := &Table{
		SourceCounts: make([]Counts, filter.Len()), Translations: make([][]PhrasePair, filter.Len()),
		Lexicon: Lexicon{Marginals: marginals, pairs: trie.New(0), counts: []float32{0}},
	}
	strides := marginals.strides(&c.Source, filter)
	matching, err := matchingPairs(ctx, &c.Source, pairs, filter, strides)
	if err != nil {
		return nil, err
	}
	targets, both, tallies := trie.New(len(matching)/2), trie.New(len(matching)/2), []tally{{}}
	var a alignment
	for n, p := range matching {
		if n%4096 == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		source, target, kind, share := c.Source.Text(p), c.Target.Text(p), c.Kinds[p], float32(0)
		if relevance != nil {
			share = relevance(p)
		}
		a.set(c.Links(p), len(source), len(target))
		t.countLinks(c, p, strides)
		filter.Matches(source, func(start, end int, node uint32) {
			times := float32(1)
			if stride := strides[source[start]]; end-start == 1 && len(source) > 1 {
				if !sampled(p, stride) {
					return
				}
				times = float32(stride)
			}
			t.SourceCounts[node].count(kind, share, times)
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
			tallies[row].count(kind, share, times)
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
	return t, t.countTargets(ctx, c, pairs)
}

// matchingPairs returns the pairs in which Extract has something to count.
func matchingPairs(ctx context.Context, side *bitext.Side, pairs []int, filter *trie.Trie, strides []uint8) ([]int, error) {
	matches := func(p int) bool {
		words := side.Text(p)
		for i, word := range words {
			switch stride := strides[word]; {
			case stride == 0:
			case sampled(p, stride), len(words) == 1:
				return true
			case i+1 < len(words) && filter.Find(words[i:i+2]) != trie.Root:
				return true
			}
		}
		return false
	}
	found := make([][]int, len(pairs)/scanChunk+1)
	err := work.Chunks(ctx, len(pairs), scanChunk, func(_, lo, hi int) error {
		for _, p := range pairs[lo:hi] {
			if matches(p) {
				found[lo/scanChunk] = append(found[lo/scanChunk], p)
			}
		}
		return nil
	})
	return slices.Concat(found...), err
}

// countTargets sets TargetCount, the denominator of p(f|e). That of a single word is among the marginals.
func (t *Table) countTargets(ctx context.Context, c *bitext.Corpus, pairs []int) error {
	kept := trie.New(0)
	for _, rows := range t.Translations {
		for _, row := range rows {
			if len(row.Target) > 1 {
				kept.Insert(row.Target)
			}
		}
	}
	// Whole counts for each kind add up to the same in any order of the threads.
	seen, scanner := make([][][bitext.Kinds]uint32, work.Threads(ctx)), kept.Scanner()
	err := work.Chunks(ctx, len(pairs), scanChunk, func(worker, lo, hi int) error {
		if seen[worker] == nil {
			seen[worker] = make([][bitext.Kinds]uint32, kept.Len())
		}
		counts := seen[worker]
		for _, p := range pairs[lo:hi] {
			scanner.LongMatches(c.Target.Text(p), func(node uint32) { counts[node][c.Kinds[p]]++ })
		}
		return nil
	})
	count := func(target []bitext.Word) float32 {
		if len(target) == 1 {
			return t.target.of(target[0]).total
		}
		var sum [bitext.Kinds]uint32
		for _, counts := range seen {
			if counts == nil {
				continue
			}
			for kind, n := range counts[kept.Find(target)] {
				sum[kind] += n
			}
		}
		var all Counts
		for kind, n := range sum {
			all.ByKind[kind] = float32(n)
		}
		return all.Weighted()
	}
	for _, rows := range t.Translations {
		for i := range rows {
			rows[i].TargetCount = max(rows[i].Weighted(), count(rows[i].Target))
		}
	}
	return err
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
