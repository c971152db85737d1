package config

import (
	"cmp"
	"slices"
	"strings"
)

// Limits on the settings under [vectors].
const (
	MaxLearnedDimensions = 1000 // of vectors that Postil learns
	MaxVectorWindow      = 10
	MaxPairBatch         = 2000
)

// Vectors holds the settings under [vectors]: where word vectors come from, and
// how they are adapted.
type Vectors struct {
	// File holds the vectors. Without it they are trained on the corpus.
	File Path `toml:"file"`
	// Format is that of File and Context, or empty to go by their names.
	Format string `toml:"format"`
	// Context holds the context vectors that belong to File.
	Context Path `toml:"context"`

	// Corpus is text of the domain, and Terms a dictionary of its key terms.
	Corpus Path `toml:"corpus"`
	Terms  Path `toml:"terms"`
	// CorpusFormat is that of Corpus, or empty to go by its name and content.
	CorpusFormat string `toml:"corpus_format"`
	// MinPairs is how often a pair must occur in the corpus.
	MinPairs int `toml:"min_pairs"`
	// Pairs holds ready pairs, which take the place of those from the corpus.
	Pairs Path `toml:"pairs"`
	// Encoding is that of the corpus, terms, pairs and threads, or empty for UTF-8.
	Encoding string `toml:"encoding"`

	// Method is "attract", "average" or "none".
	Method  string     `toml:"method"`
	Attract Attract    `toml:"attract"`
	Train   Eigenwords `toml:"train"`

	// Plot lists the terms that a report draws before and after adaptation.
	Plot []string `toml:"plot"`
}

// Attract holds the settings under [vectors.attract].
type Attract struct {
	Margin float64 `toml:"margin"`
	Batch  int     `toml:"batch"`
	L2     float64 `toml:"l2"`
	Epochs int     `toml:"epochs"`
	Rate   float64 `toml:"rate"`
	// Random is the share of negatives that are drawn at random from the batch.
	// The others are the closest in it.
	Random float64 `toml:"random"`
}

// Eigenwords holds the settings under [vectors.train].
type Eigenwords struct {
	Dimensions int `toml:"dimensions"`
	// Window is the number of context words on each side.
	Window   int `toml:"window"`
	MinCount int `toml:"min_count"`
}

func defaultVectors() Vectors {
	return Vectors{
		MinPairs: 5,
		Method:   "attract",
		Attract:  Attract{Margin: 0.6, Batch: 50, L2: 1e-9, Epochs: 5, Rate: 0.05, Random: 0.5},
		Train:    Eigenwords{Dimensions: 200, Window: 2, MinCount: 5},
	}
}

// Validate returns an error if a setting is out of range.
func (v Vectors) Validate() error {
	const many = 1_000_000
	return cmp.Or(
		choiceAmong("method", v.Method, "attract", "average", "none"),
		numberWithin("min_pairs", v.MinPairs, 1, many),
		numberWithin("attract.margin", v.Attract.Margin, 0, 2),
		numberWithin("attract.batch", v.Attract.Batch, 1, MaxPairBatch),
		numberWithin("attract.l2", v.Attract.L2, 0, many),
		numberWithin("attract.epochs", v.Attract.Epochs, 1, many),
		numberWithin("attract.rate", v.Attract.Rate, 0, 1),
		numberWithin("attract.random", v.Attract.Random, 0, 1),
		numberWithin("train.dimensions", v.Train.Dimensions, 1, MaxLearnedDimensions),
		numberWithin("train.window", v.Train.Window, 1, MaxVectorWindow),
		numberWithin("train.min_count", v.Train.MinCount, 1, many),
	)
}

func numberWithin[N int | float64](key string, value, least, most N) error {
	if value >= least && value <= most {
		return nil
	}
	return Invalid(key, "must be from %v to %v, not %v", least, most, value)
}

func choiceAmong(key, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return Invalid(key, "must be one of %s, not %q", strings.Join(choices, ", "), value)
}
