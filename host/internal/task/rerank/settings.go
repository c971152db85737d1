package rerank

import (
	"cmp"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/plugin/strategy"
)

// Config is all that re-ranking reads of a config file.
type Config struct {
	wordvec.Config
	strategy.Choices
	Encoder encoder.Settings `toml:"encoder"`
	Rerank  Settings         `toml:"rerank"`
}

// MaxExpansion is the most neighbours that may be added for one word of a query.
const MaxExpansion = 1000

// Settings holds the settings under [rerank].
type Settings struct {
	Weights Signals `toml:"weights"`
	K1      float64 `toml:"k1"`
	B       float64 `toml:"b"`
	// Echo is the power to which a term's weight follows how often the answers
	// to a question that holds it repeat it. 0 turns that off.
	Echo float64 `toml:"echo"`
	// Dimensions is the size of the latent space.
	Dimensions int `toml:"dimensions"`
	// Trust lets the file say how far the encoder is trusted beside wording.
	Trust bool `toml:"trust"`
	// Map adapts the encoder's vectors to the file's pairs of question and answer, and to the key terms.
	Map bool `toml:"map"`

	// Terms is a dictionary of key terms.
	Terms config.Path `toml:"terms"`
	// Segment matches the dictionary's terms of several words as wholes too.
	Segment bool `toml:"segment"`
	// Relax cuts a query down to its key terms and the word on each side of them.
	Relax bool `toml:"relax"`

	// Expand says which neighbours of a query's words are added to it: "none",
	// "global", "filtered", "thread", or "auto" for "thread" if vectors.file is set.
	Expand     string `toml:"expand"`
	Neighbours int    `toml:"neighbours"`
	// NeighbourWeight times its cosine is the weight of an added word.
	NeighbourWeight float64 `toml:"neighbour_weight"`
	// Adapt adapts the vectors as [vectors] says before they are used.
	Adapt bool `toml:"adapt"`
}

// Signals holds the weight of each signal in a candidate's score.
type Signals struct {
	Words  float64 `toml:"words"`
	Grams  float64 `toml:"grams"`
	Latent float64 `toml:"latent"`
	// Feedback builds on the other three, and has no effect without them.
	Feedback float64 `toml:"feedback"`
	// Meaning is the encoder's weight, where that of the other four together is 1.
	Meaning float64 `toml:"meaning"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{
		Weights: Signals{Words: 1, Grams: 1, Latent: 0.5, Feedback: 0.1, Meaning: 1},
		K1:      1.2, B: 0.75, Echo: 0.5, Dimensions: 300,
		Trust: true, Map: true,
		Segment: true,
		Expand:  "auto", Neighbours: 10, NeighbourWeight: 0.1,
	}
}

// Validate returns an error if a setting is out of range.
func (s *Settings) Validate() error {
	const large = 1000
	return cmp.Or(
		config.Within("weights.words", s.Weights.Words, 0, large),
		config.Within("weights.grams", s.Weights.Grams, 0, large),
		config.Within("weights.latent", s.Weights.Latent, 0, large),
		config.Within("weights.feedback", s.Weights.Feedback, 0, large),
		config.Within("weights.meaning", s.Weights.Meaning, 0, large),
		config.Within("k1", s.K1, 0, large),
		config.Within("b", s.B, 0, 1),
		config.Within("echo", s.Echo, 0, 2),
		config.Within("dimensions", s.Dimensions, 1, wordvec.MaxLearnedDimensions),
		config.Among("expand", s.Expand, "auto", "none", "global", "filtered", "thread"),
		config.Within("neighbours", s.Neighbours, 1, MaxExpansion),
		config.Within("neighbour_weight", s.NeighbourWeight, 0, 1),
	)
}
