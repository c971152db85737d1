package wordvec

import (
	"cmp"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/platform/config"
)

// Config is all that building word vectors reads of a config file.
type Config struct {
	config.Common
	Text    text.Settings `toml:"text"`
	Vectors Settings      `toml:"vectors"`
}

// Limits on the settings under [vectors].
const (
	MaxLearnedDimensions = 1000 // of vectors that Postil learns
	MaxVectorWindow      = 10
	MaxPairBatch         = 2000
)

// Settings holds the settings under [vectors]: where word vectors come from, and
// how they are adapted.
type Settings struct {
	// File holds the vectors. Without it they are trained on the corpus.
	File config.Path `toml:"file"`
	// Format is that of File and Context, or empty to go by their names.
	Format string `toml:"format"`
	// Context holds the context vectors that belong to File.
	Context config.Path `toml:"context"`

	// Corpus is text of the domain, and Terms a dictionary of its key terms.
	Corpus config.Path `toml:"corpus"`
	Terms  config.Path `toml:"terms"`
	// CorpusFormat is that of Corpus, or empty to go by its name and content.
	CorpusFormat string `toml:"corpus_format"`
	// MinPairs is how often a pair must occur in the corpus.
	MinPairs int `toml:"min_pairs"`
	// Pairs holds ready pairs, which take the place of those from the corpus.
	Pairs config.Path `toml:"pairs"`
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

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{
		MinPairs: 5,
		Method:   "attract",
		Attract:  Attract{Margin: 0.6, Batch: 50, L2: 1e-9, Epochs: 5, Rate: 0.05, Random: 0.5},
		Train:    Eigenwords{Dimensions: 200, Window: 2, MinCount: 5},
	}
}

// Validate returns an error if a setting is out of range.
func (s *Settings) Validate() error {
	const many = 1_000_000
	return cmp.Or(
		config.Among("method", s.Method, "attract", "average", "none"),
		config.Within("min_pairs", s.MinPairs, 1, many),
		config.Within("attract.margin", s.Attract.Margin, 0, 2),
		config.Within("attract.batch", s.Attract.Batch, 1, MaxPairBatch),
		config.Within("attract.l2", s.Attract.L2, 0, many),
		config.Within("attract.epochs", s.Attract.Epochs, 1, many),
		config.Within("attract.rate", s.Attract.Rate, 0, 1),
		config.Within("attract.random", s.Attract.Random, 0, 1),
		config.Within("train.dimensions", s.Train.Dimensions, 1, MaxLearnedDimensions),
		config.Within("train.window", s.Train.Window, 1, MaxVectorWindow),
		config.Within("train.min_count", s.Train.MinCount, 1, many),
	)
}
