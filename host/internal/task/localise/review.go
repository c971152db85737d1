package localise

import (
	"cmp"
	"context"
	"slices"
	"strconv"
	"strings"

	"github.com/postil/postil/host/internal/format/table"
)

// writeReview writes a row for each label: its translation and each alternative, with
// their confidence and origin. The least sure come first.
func writeReview(ctx context.Context, path string, labels []Label, alternatives int) error {
	columns := []table.Column{{Name: "id"}, {Name: "label"}, {Name: "translation"}, {Name: "confidence", Number: true}, {Name: "origin"}}
	for i := 1; i <= alternatives; i++ {
		n := " " + strconv.Itoa(i)
		columns = append(columns, table.Column{Name: "alternative" + n}, table.Column{Name: "confidence" + n, Number: true}, table.Column{Name: "origin" + n})
	}
	confidence := func(l Label) float64 {
		if len(l.Translations) == 0 {
			return -1
		}
		return l.Translations[0].Confidence
	}
	labels = slices.SortedStableFunc(slices.Values(labels), func(a, b Label) int { return cmp.Compare(confidence(a), confidence(b)) })
	rows := make([][]string, len(labels))
	for i, l := range labels {
		rows[i] = make([]string, len(columns))
		rows[i][0], rows[i][1] = l.ID, l.Text
		for k, t := range l.Translations {
			copy(rows[i][2+3*k:], []string{t.Text, strconv.FormatFloat(t.Confidence, 'f', 3, 64), strings.Join(t.Origins, " + ")})
		}
	}
	return table.Write(ctx, path, table.Options{Columns: columns}, table.Of(rows))
}
