// Package phrasetable extracts the translations of source phrases from an aligned corpus.
//
// It extracts only the phrases that are asked for, so the table of one ontology takes
// one pass over the corpus, and the table of all phrases is never held.
package phrasetable

import (
	"cmp"
	"context"
	"slices"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

const (
	// maxRows is how many translations of a phrase are kept, beside whole lexicon entries.
	maxRows = 20
	// extraWords is how much longer than twice its source a translation may be.
	extraWords = 3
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

// Pooled returns the sum over all kinds, in which terms count more and names less.
func (c *Counts) Pooled() (sum float32) {
	for kind, count := range c.ByKind {
		sum += count * weight(bitext.Kind(kind))
	}
	return sum
}

func weight(kind bitext.Kind) float32 {
	return [bitext.Kinds]float32{bitext.Sentence: 1, bitext.Term: 2, bitext.Name: 0.3, bitext.Known: 4}[kind]
}

// Row is one translation of a source phrase.
type Row struct {
	Target []bitext.Word
	Counts
	Whole      float32 // how often the two phrases were a whole entry or label
	TargetSeen float32 // the pooled count of Target, as the translation of anything
	Given      *Scores // by a ready-made table, or nil
}

// Merge returns the rows of a and b, with those of one target added up. It changes neither.
func Merge(a, b []Row) []Row {
	if len(b) == 0 {
		return a
	}
	merged := slices.Clone(a)
	for _, row := range b {
		at := slices.IndexFunc(merged, func(r Row) bool { return slices.Equal(r.Target, row.Target) })
		if at < 0 {
			merged = append(merged, row)
			continue
		}
		sum := &merged[at]
		sum.Add(row.Counts)
		sum.Whole, sum.TargetSeen, sum.Given = sum.Whole+row.Whole, sum.TargetSeen+row.TargetSeen, cmp.Or(sum.Given, row.Given)
	}
	return merged
}

// Table holds the translations of the phrases that were asked for, by their nodes.
type Table struct {
	Seen []Counts // how often the phrase occurs, whether or not it can be extracted
	Rows [][]Row
	Lexicon
}

// Extract returns the table of the wanted phrases in the given pairs. relevance holds
// each pair's share in the domain lexicon, and may be nil.
func Extract(ctx context.Context, c *bitext.Corpus, pairs []int, wanted *trie.Trie, relevance []float32) (*Table, error) {
	type tally struct {
		Counts
		whole float32
	}
	t := &Table{Seen: make([]Counts, wanted.Len()), Rows: make([][]Row, wanted.Len()), Lexicon: newLexicon(c)}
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
		t.count(c, p, &a, wanted)
		wanted.Matches(source, func(start, end int, node uint32) {
			t.Seen[node].count(kind, share)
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
			if tallies[row].count(kind, share); whole {
				tallies[row].whole++
			}
		})
	}
	bySource := make([][]uint32, wanted.Len())
	for row, edge := range both.Edges[1:] {
		bySource[edge.Parent] = append(bySource[edge.Parent], uint32(row+1))
	}
	for node, rows := range bySource {
		slices.SortStableFunc(rows, func(a, b uint32) int { return cmp.Compare(tallies[b].Pooled(), tallies[a].Pooled()) })
		for rank, row := range rows {
			if rank < maxRows || tallies[row].whole > 0 && len(t.Rows[node]) < 2*maxRows {
				t.Rows[node] = append(t.Rows[node], Row{Target: targets.Sequence(both.Edges[row].Symbol), Counts: tallies[row].Counts, Whole: tallies[row].whole})
			}
		}
	}
	t.countTargets(c, pairs)
	return t, nil
}

// countTargets sets TargetSeen.
func (t *Table) countTargets(c *bitext.Corpus, pairs []int) {
	kept := trie.New(0)
	for _, rows := range t.Rows {
		for _, row := range rows {
			kept.Insert(row.Target)
		}
	}
	seen := make([]float32, kept.Len())
	for _, p := range pairs {
		w := weight(c.Kinds[p])
		kept.Matches(c.Target.Text(p), func(_, _ int, node uint32) { seen[node] += w })
	}
	for _, rows := range t.Rows {
		for i := range rows {
			rows[i].TargetSeen = max(rows[i].Pooled(), seen[kept.Find(rows[i].Target)])
		}
	}
}

// reach is the stretch [lo, hi) of the other side that a word is linked to. It is empty if there is no link.
type reach struct{ lo, hi uint8 }

func (r *reach) include(other reach) {
	if r.hi == 0 {
		*r = other
	} else if other.hi > 0 {
		*r = reach{min(r.lo, other.lo), max(r.hi, other.hi)}
	}
}

// alignment holds the reach of each word of one pair.
type alignment struct{ source, target [bitext.MaxTokens]reach }

func (a *alignment) set(links []bitext.Link, sources, targets int) {
	clear(a.source[:sources])
	clear(a.target[:targets])
	for _, link := range links {
		a.source[link.Source].include(reach{link.Target, link.Target + 1})
		a.target[link.Target].include(reach{link.Source, link.Source + 1})
	}
}

// project returns the shortest target stretch that holds all links of the source words
// [start, end), and whether none of its words is linked to any other source word.
func (a *alignment) project(start, end int) (lo, hi int, consistent bool) {
	var all reach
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
