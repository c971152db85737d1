package localise

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

// Label is a label that had no translation.
type Label struct {
	// ID is the IRI of its concept, or its id in a label list.
	ID   string `json:"id"`
	Text string `json:"label"`
	// Translations come best first. There are none if the label is too long.
	Translations []Translation `json:"translations"`
}

// Translation is one suggestion for a label.
type Translation struct {
	Text string `json:"text"`
	// Confidence is the calibrated probability that it is, word for word, what the ontology's translators would write.
	Confidence float64 `json:"confidence"`
	// Origins says where its phrases come from: the ontology, a lexicon, and so on.
	Origins []string `json:"origins"`
}

// Run does a job, writes the files that it names, and returns the labels that had no translation.
func Run(ctx context.Context, cfg *Config, job Job) ([]Label, error) {
	if err := job.validate(cfg); err != nil {
		return nil, err
	}
	if err := new(feature.Vector).Set(cfg.Localise.Weights); err != nil {
		return nil, fmt.Errorf("localise.weights: %w", err)
	}
	o, err := ontology.Read(job.Ontology, ontology.Options{From: job.From, To: job.To, Format: job.InputFormat, Encoding: job.Encoding})
	if err == nil && job.Output != "" {
		err = o.CheckOutput(job.Output, job.OutputFormat)
	}
	if err == nil {
		ctx, err = job.claim(ctx, cfg, o)
	}
	if err != nil {
		return nil, err
	}
	s, err := openSystem(ctx, cfg, &job)
	if err != nil {
		return nil, err
	}
	defer s.close()
	a, err := s.prepare(ctx, cfg, &job, o.Labels)
	if err != nil {
		return nil, err
	}
	labels, best, err := a.translateRest(ctx)
	if err == nil && job.Save != "" {
		err = a.save(ctx, job.Save)
	}
	if err == nil && job.Review != "" {
		err = writeReview(ctx, job.Review, labels, cfg.Localise.Alternatives)
	}
	if err == nil && job.Output != "" {
		err = o.Write(ctx, job.Output, job.OutputFormat, best)
	}
	if err != nil {
		return nil, err
	}
	return labels, nil
}

// openSystem loads the job's saved system, or else reads its training data.
func openSystem(ctx context.Context, cfg *Config, job *Job) (*system, error) {
	if job.System != "" {
		return loadSystem(ctx, job.System, job.From, job.To)
	}
	s := newSystem(job.From, job.To)
	return s, s.readTraining(ctx, job, cfg.Localise.DomainLexicon)
}

// prepare trains what the system lacks, and adapts it to the labels. If they bring
// translations that it did not have, it trains and tunes on those too.
func (s *system) prepare(ctx context.Context, cfg *Config, job *Job, written []ontology.Label) (a *adaptedSystem, err error) {
	settings := cfg.Localise
	err = s.readDomain(job)
	if err == nil {
		err = s.weights.Set(settings.Weights)
	}
	if err != nil {
		return nil, err
	}
	labels, err := splitIdentifiers(written, &s.corpus.Source)
	if err == nil {
		err = checkDirection(s.corpus, s.data, job.Ontology, labels)
	}
	if err != nil {
		return nil, err
	}
	if !settings.DomainLexicon && (len(job.Lexicons) > 0 || job.Categories != "") {
		hclog.FromContext(ctx).Warn("lexicons and categories are not used, since localise.domain_lexicon is off")
	}
	pairs, grew := slices.Repeat([]int{-1}, len(labels)), false
	if settings.LearnFromOntology {
		pairs, grew = s.addExisting(labels)
	}
	if grew || job.System == "" {
		err = s.align(ctx, settings.AlignRounds)
	}
	if err == nil {
		err = s.trainOrder(ctx, cfg.Seed)
	}
	if err == nil {
		err = s.trainModels(ctx, settings.forModels())
	}
	if err != nil {
		return nil, err
	}
	a, err = s.adapt(ctx, cfg, labels, pairs)
	if err != nil {
		return nil, err
	}
	a.written = written
	if !grew || settings.TuneRounds == 0 {
		return a, nil
	}
	folds, err := a.validationFolds(ctx)
	if err != nil || len(folds) == 0 {
		return a, err
	}
	s.weights, err = fit(ctx, folds, settings.TuneRounds, s.weights, feature.Among(settings.Weights))
	s.calibration = s.calibration.refit(folds, &s.weights)
	hclog.FromContext(ctx).Debug("tuned", "weights", s.weights.Named())
	return a, err
}
