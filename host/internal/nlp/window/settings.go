package window

import (
	"cmp"
	"slices"

	"github.com/postil/postil/host/internal/platform/config"
)

// Settings holds the settings under [windows] and [columns].
type Settings struct {
	Windows Windows `toml:"windows"`
	Columns Columns `toml:"columns"`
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

// Windows says which words stand for a span, and what the candidates are.
type Windows struct {
	// Around is AroundSpan for all of a span's words and Context more on each side,
	// or AroundMiddle for Size words around its middle, not counting stop words.
	Around  string `toml:"around"`
	Context int    `toml:"context"`
	Size    int    `toml:"size"`
	// Find says what the candidates are when they are not given: phrases, sentences,
	// runs of Size words, Count runs a document, or what suits each label.
	Find  string `toml:"find"`
	Count int    `toml:"count"`
}

// ColumnGroups names the groups of features.
var ColumnGroups = []string{"word", "pair", "phrase", "gram", "shape", "neighbour", "context", "position"}

// Columns says how a window becomes a vector.
type Columns struct {
	Groups []string `toml:"groups"`
	// IDF damps counts, multiplies them by the feature's inverse document frequency, and balances the groups.
	IDF bool `toml:"idf"`
	// Abbreviations reads a short form as the long one that its document defines.
	Abbreviations bool `toml:"abbreviations"`
	// Vectors names word vectors, by which a target word that the source lacks
	// counts as the nearest source word, if their cosine reaches Likeness.
	Vectors  config.Path `toml:"vectors,omitempty"`
	Likeness float64     `toml:"likeness"`
}

// SetDefaults gives every setting its default.
func (w *Windows) SetDefaults() {
	*w = Windows{Around: AroundSpan, Context: 12, Size: 11, Find: FindAuto, Count: 10}
}

// SetDefaults gives every setting its default.
func (c *Columns) SetDefaults() {
	*c = Columns{Groups: slices.Clone(ColumnGroups), IDF: true, Abbreviations: true, Likeness: 0.55}
}

// Validate checks the ranges.
func (w *Windows) Validate() error {
	return cmp.Or(
		config.Among("around", w.Around, AroundSpan, AroundMiddle),
		config.Among("find", w.Find, FindAuto, FindPhrases, FindSentences, FindSize, FindCount),
		config.Within("context", w.Context, 0, MaxWindow),
		config.Within("size", w.Size, 1, MaxWindow),
		config.AtLeast("count", w.Count, 1))
}

// Validate checks the groups' names.
func (c *Columns) Validate() error {
	for _, group := range c.Groups {
		if !slices.Contains(ColumnGroups, group) {
			return config.Invalid("groups", "there is no group %q; the nearest is %q", group, config.Nearest(group, ColumnGroups))
		}
	}
	switch {
	case len(c.Groups) == 0:
		return config.Invalid("groups", "must name at least one group")
	case !(c.Likeness > 0 && c.Likeness <= 1):
		return config.Invalid("likeness", "must be above 0 and at most 1")
	}
	return nil
}
