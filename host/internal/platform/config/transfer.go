package config

import "slices"

// Transfer holds the sections that only annotation transfer reads.
type Transfer struct {
	Windows  Windows  `toml:"windows"`
	Columns  Columns  `toml:"columns"`
	Training Training `toml:"training"`
	Guard    Guard    `toml:"guard"`
	Suggest  Suggest  `toml:"suggest"`
}

// The values of Windows.Around.
const (
	AroundSpan   = "span"
	AroundMiddle = "middle"
)

// The values of Windows.Find.
const (
	FindAuto      = "auto"
	FindPhrases   = "phrases"
	FindSentences = "sentences"
	FindSize      = "size"
	FindCount     = "count"
)

// MaxWindow is the most words in Windows.Size and Windows.Context.
const MaxWindow = 10_000

// Windows says which words stand for a place, and where places are.
type Windows struct {
	// Around is AroundSpan for all of a span's words and Context more on each side,
	// or AroundMiddle for Size words around its middle, not counting stop words.
	Around  string `toml:"around"`
	Context int    `toml:"context"`
	Size    int    `toml:"size"`
	// Find says what the places are when they are not given: phrases, sentences,
	// runs of Size words, Count runs a document, or what suits each label.
	Find  string `toml:"find"`
	Count int    `toml:"count"`
}

// ColumnGroups names what a column can stand for.
var ColumnGroups = []string{"word", "pair", "phrase", "gram", "shape", "neighbour", "context", "position"}

// Columns says how a window becomes a vector.
type Columns struct {
	Groups []string `toml:"groups"`
	// IDF damps counts, multiplies them by the column's rarity, and balances the groups.
	IDF bool `toml:"idf"`
	// Abbreviations reads a short form as the long one that its document defines.
	Abbreviations bool `toml:"abbreviations"`
	// Vectors names word vectors, by which a target word that the source lacks
	// counts as the nearest source word, if their cosine reaches Likeness.
	Vectors  Path    `toml:"vectors,omitempty"`
	Likeness float64 `toml:"likeness"`
}

// Training says how the matrix is fitted to the source's labels.
type Training struct {
	Enabled bool `toml:"enabled"`
	// Cost is the price of a training error: more fits the source more closely.
	Cost float64 `toml:"cost"`
	// Suggestions learns from a source's spans that are marked as suggestions too.
	Suggestions bool `toml:"suggestions"`
	// ReviewedWeight is how many source documents a reviewed one counts for.
	ReviewedWeight float64 `toml:"reviewed_weight"`
}

// Guard says whether an adapter's advice is tested before it is taken.
type Guard struct {
	Enabled bool `toml:"enabled"`
}

// MaxTop is the most labels that a place can be given.
const MaxTop = 1000

// Suggest says what is written.
type Suggest struct {
	// Calibrate turns scores into probabilities, and holds back the unlikely ones.
	Calibrate bool `toml:"calibrate"`
	// Threshold is the least score of a place that is found; 0 leaves it to calibration.
	Threshold float64 `toml:"threshold"`
	// Top is the number of labels at a place, alternatives included.
	Top int `toml:"top"`
}

func defaultTransfer() Transfer {
	return Transfer{
		Windows:  Windows{Around: AroundSpan, Context: 12, Size: 11, Find: FindAuto, Count: 10},
		Columns:  Columns{Groups: slices.Clone(ColumnGroups), IDF: true, Abbreviations: true, Likeness: 0.55},
		Training: Training{Enabled: true, Cost: 0.7, ReviewedWeight: 3},
		Guard:    Guard{Enabled: true},
		Suggest:  Suggest{Calibrate: true, Top: 10},
	}
}

// Validate checks the ranges.
func (w Windows) Validate() error {
	switch {
	case w.Around != AroundSpan && w.Around != AroundMiddle:
		return Invalid("around", "%q is neither span nor middle", w.Around)
	case !slices.Contains([]string{FindAuto, FindPhrases, FindSentences, FindSize, FindCount}, w.Find):
		return Invalid("find", "%q is none of auto, phrases, sentences, size and count", w.Find)
	case w.Context < 0 || w.Context > MaxWindow:
		return Invalid("context", "must be from 0 to %d", MaxWindow)
	case w.Size < 1 || w.Size > MaxWindow:
		return Invalid("size", "must be from 1 to %d", MaxWindow)
	case w.Count < 1:
		return Invalid("count", "must be at least 1")
	}
	return nil
}

// Validate checks the groups' names.
func (c Columns) Validate() error {
	for _, group := range c.Groups {
		if !slices.Contains(ColumnGroups, group) {
			return Invalid("groups", "there is no group %q; the nearest is %q", group, Nearest(group, ColumnGroups))
		}
	}
	switch {
	case len(c.Groups) == 0:
		return Invalid("groups", "must name at least one group")
	case !(c.Likeness > 0 && c.Likeness <= 1):
		return Invalid("likeness", "must be above 0 and at most 1")
	}
	return nil
}

// Validate checks the ranges.
func (t Training) Validate() error {
	const most = 1e6
	switch {
	case !(t.Cost >= 1/most && t.Cost <= most):
		return Invalid("cost", "must be from %g to %g", 1/most, most)
	case !(t.ReviewedWeight > 0 && t.ReviewedWeight <= most):
		return Invalid("reviewed_weight", "must be above 0 and at most %g", most)
	}
	return nil
}

// Validate checks the ranges.
func (s Suggest) Validate() error {
	switch {
	case s.Top < 1 || s.Top > MaxTop:
		return Invalid("top", "must be from 1 to %d", MaxTop)
	case !(s.Threshold >= 0) || s.Calibrate && s.Threshold > 1:
		return Invalid("threshold", "must be a probability, from 0 to 1")
	}
	return nil
}
