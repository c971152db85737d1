package wordlist

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/files"
)

func pairColumns(third table.Column) []table.Column {
	return []table.Column{
		{Name: "left", Aliases: []string{"word1", "first"}, Required: true},
		{Name: "right", Aliases: []string{"word2", "second"}, Required: true},
		third,
	}
}

// EachPair passes the two words and the third cell of each row of a table. A row
// of one cell is cut into words, as lists of synonyms are written.
func EachPair(path, encoding string, third table.Column, take func(left, right, rest string) error) error {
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
			return files.Errorf(path, row.Line, "expected two words, separated by a space, a tab or a comma")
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

// cutWords cuts a line at its semicolons or commas if those separate single words, and else at its spaces.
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

// Pairs reads two words from each line or row.
func (Files) Pairs(path, encoding string) ([]wordvec.Pair, error) {
	var pairs []wordvec.Pair
	err := EachPair(path, encoding, countColumn, func(left, right, _ string) error {
		pairs = append(pairs, wordvec.Pair{Left: left, Right: right})
		return nil
	})
	return pairs, err
}

// WritePairs saves a table that Files.Pairs can read.
func WritePairs(ctx context.Context, path string, pairs []wordvec.Pair) error {
	rows := make([][]string, len(pairs))
	for i, pair := range pairs {
		rows[i] = []string{pair.Left, pair.Right, strconv.Itoa(pair.Count)}
	}
	return table.Write(ctx, path, table.Options{Columns: pairColumns(countColumn)}, table.Of(rows))
}
