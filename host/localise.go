package host

import (
	"context"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/localise"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

// LocaliseJob names the files of one localisation, which docs/guides/localise.md describes.
// Only Ontology is always needed.
type LocaliseJob struct {
	// From and To are language tags, by default those of the config.
	Ontology, From, To string
	// Parallel and Lexicons are tables, TMX, TBX, or one of two plain files named
	// like NAME.en and NAME.es. PhraseTables are in Moses's format.
	Parallel, Lexicons, PhraseTables []string
	// LanguageModel is in the ARPA format. System is a saved system, which stands
	// in for it and for the three lists above.
	LanguageModel, System string
	// Categories is a table of titles and their categories, and Comparable one of
	// documents beside their counterparts in the target language.
	Categories, Comparable string
	// Output gets the ontology with its translations, Review a table of the new
	// ones with their alternatives, and Save the trained system.
	Output, Review, Save string
	// InputFormat and OutputFormat override the extensions of Ontology and Output.
	InputFormat, OutputFormat string
	// Encoding is that of the text files that are read, or empty for UTF-8.
	Encoding string
}

// LocalisedLabel is a label that had no translation.
type LocalisedLabel struct {
	// ID is the IRI of its concept, or its id in a label list.
	ID   string `json:"id"`
	Text string `json:"label"`
	// Translations come best first. There are none if the label is too long.
	Translations []Translation `json:"translations"`
}

// Translation is one suggestion for a label.
type Translation struct {
	Text string `json:"text"`
	// Confidence is the calibrated probability that the ontology's translators would write exactly this.
	Confidence float64 `json:"confidence"`
	// Origins says where its phrases come from: the ontology, a lexicon, and so on.
	Origins []string `json:"origins"`
}

// Localise translates the labels of an ontology that have no translation yet, and
// returns them. It writes those outputs that the job names.
func Localise(ctx context.Context, cfg *Config, job LocaliseJob) ([]LocalisedLabel, error) {
	labels, err := localise.Run(ctx, config.Part[localise.Config](cfg), localise.Job(job))
	return convertAll(labels, func(l localise.Label) LocalisedLabel {
		return LocalisedLabel{l.ID, l.Text, convertAll(l.Translations, func(t localise.Translation) Translation { return Translation(t) })}
	}), err
}

// OntologyFormats returns the names of the formats in which an ontology can be read.
func OntologyFormats() []string { return ontology.Formats() }
