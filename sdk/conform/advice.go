package conform

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/postil/postil/sdk"
)

// MaxNewColumns is the most columns that one adapter may add.
const MaxNewColumns = 1 << 20

func checkAdvice(s sdk.Situation, a sdk.Advice) error {
	if allZero(a.SourceWeights) {
		return fmt.Errorf("%w: every source window has weight 0", errNothingLeft)
	}
	if w := a.TargetLabels.Width; a.TargetLabels.Len() > 0 && w != len(s.Labels) {
		return fmt.Errorf("the target labels are %d wide, for %d labels", w, len(s.Labels))
	}
	if w := a.NewColumns.Width; w < 0 || w > MaxNewColumns {
		return fmt.Errorf("it adds %d columns, and the limit is %d", w, MaxNewColumns)
	}
	return cmp.Or(
		length("source weights", len(a.SourceWeights), s.Source.Windows.Len(), "source windows"),
		notNegative("source weight", a.SourceWeights),
		length("rows of target labels", a.TargetLabels.Len(), s.Target.Windows.Len(), "target windows"),
		wellFormed("target labels", a.TargetLabels),
		notNegative("target label weight", a.TargetLabels.Values),
		length("rows of new columns", a.NewColumns.Len(), len(s.Columns), "columns"),
		wellFormed("new columns", a.NewColumns),
		finite("new column value", a.NewColumns.Values),
		length("biases", len(a.Bias), len(s.Labels), "labels"),
		finite("bias", a.Bias),
	)
}

// length checks a part that is either left empty or has want items.
func length(part string, got, want int, of string) error {
	if got != 0 && got != want {
		return fmt.Errorf("wrong length: %d %s for %d %s", got, part, want, of)
	}
	return nil
}

func wellFormed(part string, m sdk.Matrix) error {
	first, last := uint32(0), uint32(0)
	if n := len(m.Offsets); n > 0 {
		first, last = m.Offsets[0], m.Offsets[n-1]
	}
	if first != 0 || int(last) != len(m.Columns) || len(m.Values) != len(m.Columns) || !slices.IsSorted(m.Offsets) {
		return fmt.Errorf("%s: the offsets must rise from 0 to the number of columns (%d) and of values (%d)",
			part, len(m.Columns), len(m.Values))
	}
	for i := range m.Len() {
		columns, _ := m.Row(i)
		for j, column := range columns {
			if int64(column) >= int64(m.Width) || j > 0 && column <= columns[j-1] {
				return fmt.Errorf("%s: the columns of row %d must ascend and stay below %d", part, i, m.Width)
			}
		}
	}
	return nil
}
