package host

import (
	"context"

	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task/localise"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

type (
	// LocaliseJob names the files of one localisation. docs/localise.md describes them.
	LocaliseJob = localise.Job
	// LocalisedLabel is a label with its new translations, best first.
	LocalisedLabel = localise.Label
	// Translation is one suggestion for a label.
	Translation = localise.Translation
)

// Localise translates the labels of an ontology that have no translation yet, and
// returns them. It writes those outputs that the job names.
func Localise(ctx context.Context, cfg *Config, job LocaliseJob) ([]LocalisedLabel, error) {
	return localise.Run(ctx, config.Part[localise.Config](cfg), job)
}

// OntologyFormats returns the names of the formats in which an ontology can be read.
func OntologyFormats() []string { return ontology.Formats() }
