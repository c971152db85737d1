package localise

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestTheReviewSheetStartsWithTheLeastSure(t *testing.T) {
	job := exampleJob(file(t, "list.txt", "Port\nCargo vessel crew insurance\nXyzzy\nAnchor\n"))
	job.Review = filepath.Join(t.TempDir(), "review.csv")
	labels, err := Run(quiet(), settings(t), job)
	check(t, err)
	for _, l := range labels {
		sum, last := 0.0, 1.0
		for _, translation := range l.Translations {
			if translation.Confidence > last {
				t.Errorf("%s: an alternative is surer than the one before it: %v", l.Text, l.Translations)
			}
			sum, last = sum+translation.Confidence, translation.Confidence
		}
		if sum >= 1 {
			t.Errorf("%s: the confidences leave no room for another translation: %v", l.Text, l.Translations)
		}
	}
	sheet, err := os.ReadFile(job.Review)
	check(t, err)
	rows, err := csv.NewReader(strings.NewReader(string(sheet))).ReadAll()
	check(t, err)
	sorted := slices.IsSortedFunc(rows[1:], func(a, b []string) int { return strings.Compare(a[3], b[3]) })
	if !sorted || rows[1][1] != "Xyzzy" || rows[2][1] != "Cargo vessel crew insurance" || labels[0].Text != "Port" {
		t.Errorf("the sheet is %v", rows)
	}
}

func TestConfidenceFallsWhereTheOntologyIsUnpredictable(t *testing.T) {
	predictable := tunable(t)
	text, err := os.ReadFile(predictable)
	check(t, err)
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	for i := 2; i < len(lines); i++ {
		lines[i] += " " + strings.Repeat("z", i)
	}
	confidence := func(path string) float64 {
		labels, err := Run(quiet(), settings(t), exampleJob(path))
		check(t, err)
		return labels[0].Translations[0].Confidence
	}
	if high, low := confidence(predictable), confidence(file(t, "list.csv", strings.Join(lines, "\n"))); low >= high/2 {
		t.Errorf("the confidence is %g where the others are right, and %g where they are wrong", high, low)
	}
}
