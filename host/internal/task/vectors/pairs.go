package vectors

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/platform/files"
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
		if count >= minCount && pair[0] != pair[1] && d.domain.Words[pair[0]].lettered() && d.domain.Words[pair[1]].lettered() {
			pairs = append(pairs, Pair{d.domain.Key(pair[0], s), d.domain.Key(pair[1], s), count})
		}
	}
	slices.SortFunc(pairs, func(a, b Pair) int {
		return cmp.Or(b.Count-a.Count, strings.Compare(a.Left, b.Left), strings.Compare(a.Right, b.Right))
	})
	return pairs, nil
}

func pairColumns(third table.Column) []table.Column {
	return []table.Column{
		{Name: "left", Aliases: []string{"word1", "first"}, Required: true},
		{Name: "right", Aliases: []string{"word2", "second"}, Required: true},
		third,
	}
}

// eachPair passes the two words and the third cell of each row of a table. A row
// of one cell is cut into words, as lists of synonyms are written.
func eachPair(path, encoding string, third table.Column, take func(left, right, rest string) error) error {
	empty := true
	for row, err := range table.Read(path, table.Options{Columns: pairColumns(third), Encoding: encoding, Plain: true}) {
		if err != nil {
			return err
		}
		cells := []string{row.Get("left"), row.Get("right"), row.Get(third.Name)}
		if cells[1] == "" {
			cells = append(cutWords(cells[0]), "", "", "", "")
			if _, err := strconv.ParseFloat(strings.Replace(cmp.Or(cells[2], "0"), ",", ".", 1), 64); err != nil || cells[3] != "" {
				cells[1] = ""
			}
		}
		if cells[0] == "" || cells[1] == "" {
			return files.Errorf(path, row.Line, "expected two words, parted by a space, a tab or a comma")
		}
		if err := take(cells[0], cells[1], cells[2]); err != nil {
			return files.At(path, row.Line, err)
		}
		empty = false
	}
	if empty {
		return files.Errorf(path, 0, "the file has no pairs of words")
	}
	return nil
}

// cutWords cuts a line at its semicolons or commas if those part single words, and else at its spaces.
func cutWords(line string) []string {
	for _, separator := range []string{";", ","} {
		words := strings.Split(line, separator)
		for i := range words {
			words[i] = strings.Trim(words[i], " ")
		}
		if len(words) > 1 && !slices.ContainsFunc(words, func(word string) bool { return word == "" || strings.Contains(word, " ") }) {
			return words
		}
	}
	return strings.FieldsFunc(line, func(r rune) bool { return r == ' ' })
}

var countColumn = table.Column{Name: "count", Number: true}

// ReadPairs reads two words from each line or row.
func ReadPairs(path, encoding string) ([]Pair, error) {
	var pairs []Pair
	err := eachPair(path, encoding, countColumn, func(left, right, _ string) error {
		pairs = append(pairs, Pair{Left: left, Right: right})
		return nil
	})
	return pairs, err
}

// WritePairs saves a table that ReadPairs can read.
func WritePairs(ctx context.Context, path string, pairs []Pair) error {
	rows := make([][]string, len(pairs))
	for i, pair := range pairs {
		rows[i] = []string{pair.Left, pair.Right, strconv.Itoa(pair.Count)}
	}
	return table.Write(ctx, path, table.Options{Columns: pairColumns(countColumn)}, table.Of(rows))
}

// rowsOf returns the rows in a and in b of each distinct pair whose words differ
// and have directions there.
func rowsOf(pairs []Pair, a, b *Space) [][2]int {
	var rows [][2]int
	seen := map[[2]int]bool{}
	for _, pair := range pairs {
		left, _ := a.Find(pair.Left)
		right, _ := b.Find(pair.Right)
		i, first := a.direction(left)
		j, second := b.direction(right)
		if at := [2]int{i, j}; first && second && left != right && !seen[at] {
			rows, seen[at] = append(rows, at), true
		}
	}
	return rows
}
