package localise

import (
	"cmp"
	"math"

	"github.com/postil/postil/host/internal/platform/config"
)

// Config is all that localisation reads of a config file.
type Config struct {
	config.Common
	Localise Settings `toml:"localise"`
}

// Limits on the settings of localisation.
const (
	MaxBeam         = 10_000
	MaxPhraseLength = 20
	MaxModelOrder   = 6
	MaxRounds       = 100 // of aligning, and of tuning
	MaxAlternatives = 20
)

// Settings holds the settings under [localise].
type Settings struct {
	// From and To are the languages, where the command line does not name them.
	From string `toml:"from"`
	To   string `toml:"to"`

	// DomainLexicon learns from the lexicons, and favours the entries and sentences of the ontology's domain.
	DomainLexicon bool `toml:"domain_lexicon"`
	// CategoryThreshold is the share of the titles that match labels which a category must hold.
	CategoryThreshold float64 `toml:"category_threshold"`
	// TopicFeature scores each phrase by its CL-ESA similarity to the label and its neighbours.
	// If it is not set, it is on where there are comparable documents.
	TopicFeature *bool `toml:"topic_feature"`
	// WeightedModel weighs the language model's counts by each document's ONETA relevance.
	WeightedModel bool `toml:"weighted_model"`

	// LearnFromOntology trains and tunes on the translations that the ontology holds.
	LearnFromOntology bool `toml:"learn_from_ontology"`
	// Cognates transliterates rare words by rules that are learned from the training data.
	Cognates bool `toml:"cognates"`
	// Inflections looks words up under other endings, and offers other endings for their translations.
	Inflections bool `toml:"inflections"`
	// Compounds splits and joins compound words, in languages that write them as one.
	Compounds bool `toml:"compounds"`

	AlignRounds     int `toml:"align_rounds"`
	PhraseLength    int `toml:"phrase_length"`
	ModelOrder      int `toml:"model_order"`
	Beam            int `toml:"beam"`
	DistortionLimit int `toml:"distortion_limit"`
	TuneRounds      int `toml:"tune_rounds"`
	// Alternatives is how many other translations the review sheet offers.
	Alternatives int `toml:"alternatives"`
	// Weights fixes the weights of features, by name. Tuning leaves them alone.
	Weights map[string]float64 `toml:"weights"`
}

// SetDefaults gives every setting its default.
func (s *Settings) SetDefaults() {
	*s = Settings{
		DomainLexicon: true, CategoryThreshold: 0.03,
		LearnFromOntology: true, Cognates: true, Inflections: true, Compounds: true,
		AlignRounds: 4, PhraseLength: 6, ModelOrder: 3, Beam: 30, DistortionLimit: 8, TuneRounds: 2, Alternatives: 3,
	}
}

// Validate refuses a setting that is out of range.
func (s *Settings) Validate() error {
	if err := cmp.Or(
		config.Within("align_rounds", s.AlignRounds, 1, MaxRounds),
		config.Within("phrase_length", s.PhraseLength, 1, MaxPhraseLength),
		config.Within("model_order", s.ModelOrder, 1, MaxModelOrder),
		config.Within("beam", s.Beam, 1, MaxBeam),
		config.Within("distortion_limit", s.DistortionLimit, 0, 64),
		config.Within("tune_rounds", s.TuneRounds, 0, MaxRounds),
		config.Within("alternatives", s.Alternatives, 0, MaxAlternatives),
		config.Within("category_threshold", s.CategoryThreshold, 0, 1),
	); err != nil {
		return err
	}
	for _, weight := range s.Weights {
		if !(math.Abs(weight) <= 1000) {
			return config.Invalid("weights", "must each be from -1000 to 1000")
		}
	}
	return nil
}
