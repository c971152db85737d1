package wordvec

import (
	"cmp"
	"context"
	"slices"
	"strings"
)

// Pair is two words that belong together, in the order in which they are written.
type Pair struct {
	Left, Right string
	Count       int // in the corpus; 0 for a ready pair
}

// Pairs returns the adjacent words that occur at least minCount times inside a
// key term or across its edge, the commonest first, spelt as s has them. Numbers
// form no pairs.
func (d *Dictionary) Pairs(ctx context.Context, s *Space, minCount int) ([]Pair, error) {
	counts := map[[2]uint32]int{}
	for _, words := range d.domain.Texts {
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		right := 1 // the first word that has not yet been counted with the one before it
		for match := range d.Matches(words) {
			for right = max(right, match.Start); right <= match.End && right < len(words); right++ {
				counts[[2]uint32{words[right-1], words[right]}]++
			}
		}
	}
	var pairs []Pair
	for pair, count := range counts {
		if count >= minCount && pair[0] != pair[1] && d.domain.Words[pair[0]].hasLetter() && d.domain.Words[pair[1]].hasLetter() {
			pairs = append(pairs, Pair{d.domain.Key(pair[0], s), d.domain.Key(pair[1], s), count})
		}
	}
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Left, b.Left), strings.Compare(a.Right, b.Right))
	})
	return pairs, nil
}

// rowsOf returns the rows in a and in b of each distinct pair whose words differ
// and have non-zero vectors there.
func rowsOf(pairs []Pair, a, b *Space) [][2]int {
	var rows [][2]int
	seen := map[[2]int]bool{}
	for _, pair := range pairs {
		left, _ := a.Find(pair.Left)
		right, _ := b.Find(pair.Right)
		i, first := a.direction(left)
		j, second := b.direction(right)
		if at := [2]int{i, j}; first && second && left != right && !seen[at] {
			rows = append(rows, at)
			seen[at] = true
		}
	}
	return rows
}
