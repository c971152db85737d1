package localise

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/ontology"
	"github.com/postil/postil/host/internal/task/localise/tune"
)

// minNBest is the least length of the n-best list over which confidences are normalised.
const minNBest = 10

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
	// Confidence is its posterior probability within the n-best list: the softmax of the scores.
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
	a, err := prepare(ctx, cfg, &job, o.Labels)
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

// prepare loads or trains the job's system and adapts it to the labels. If they bring
// translations that it did not have, it trains and tunes on those too.
func prepare(ctx context.Context, cfg *Config, job *Job, written []ontology.Label) (a *adaptedSystem, err error) {
	settings, s := cfg.Localise, newSystem(job.From, job.To)
	if job.System != "" {
		s, err = loadSystem(job.System, job.From, job.To)
	} else {
		err = s.readTraining(ctx, job, settings.DomainLexicon)
	}
	if err == nil {
		err = s.readDomain(job)
	}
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
	if grew || s.order == nil {
		if err := s.train(ctx, settings.AlignRounds, cfg.Seed); err != nil {
			return nil, err
		}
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
	hclog.FromContext(ctx).Debug("tuned", "weights", s.weights.Named())
	return a, err
}

// translateRest translates the labels that have no translation. It also returns the best
// text for each label of the ontology, which is empty for the others.
func (a *adaptedSystem) translateRest(ctx context.Context) (labels []Label, best []string, err error) {
	var pending, positions []int
	for i, l := range a.labels {
		if l.Existing != "" {
			continue
		}
		if len(l.words) > 0 {
			pending, positions = append(pending, i), append(positions, len(labels))
		} else {
			hclog.FromContext(ctx).Warn("left a label untranslated", "id", l.ID(), "tokens", len(l.tokens), "limit", decode.MaxTokens)
		}
		labels = append(labels, Label{ID: l.ID(), Text: a.written[i].Text})
	}
	progress := work.Start(ctx, "translating", len(pending))
	defer progress.Done()
	e, err := a.newEngine(ctx, pending, a.pairs(bitext.Known), a.cognates)
	if err != nil {
		return nil, nil, err
	}
	best = make([]string, len(a.labels))
	err = e.translate(ctx, &a.weights, max(minNBest, 1+a.settings.Alternatives), func(i int, found []decode.Translation) {
		translations := a.render(pending[i], found)
		labels[positions[i]].Translations, best[pending[i]] = translations, translations[0].Text
		progress.Add(1)
	})
	if err == nil {
		logOutcome(ctx, labels, len(a.labels)-len(labels))
	}
	return labels, best, err
}

// logOutcome counts the labels that were translated apart from those that were only copied.
func logOutcome(ctx context.Context, labels []Label, kept int) {
	var translated int
	var copied []string
	for _, l := range labels {
		switch {
		case len(l.Translations) == 0:
		case slices.Equal(l.Translations[0].Origins, []string{fromCopy}):
			copied = append(copied, l.Text)
		default:
			translated++
		}
	}
	log := hclog.FromContext(ctx)
	if translated > 0 {
		log.Info("translated", "labels", translated, "kept", kept)
	}
	if len(copied) > 0 {
		log.Warn("copied labels as they are, since the data give nothing for their words", "labels", len(copied), "first", copied[0])
	}
	if len(labels) == 0 {
		log.Warn("nothing to do: every label in the language of --from has one in that of --to already", "labels", kept)
	}
}

// render turns label i's n-best list into text with confidences. If the best translation
// only copies words, the result is the label itself.
func (a *adaptedSystem) render(i int, found []decode.Translation) (translations []Translation) {
	l := &a.labels[i]
	found = slices.DeleteFunc(found, func(t decode.Translation) bool { return len(t.Target) == 0 })
	if len(found) == 0 || !slices.ContainsFunc(found[0].Steps, func(s decode.Step) bool { return s.Option.Origin != fromCopy }) {
		return []Translation{{Text: a.written[i].Text, Origins: []string{fromCopy}}}
	}
	shares := make([]float64, len(found))
	for i := range found {
		shares[i] = float64(found[i].Score)
	}
	tune.Softmax(shares)
	for i := range min(len(found), 1+a.settings.Alternatives) {
		t := Translation{Text: a.style.write(a.corpus, l, &found[i]), Confidence: shares[i]}
		for _, step := range found[i].Steps {
			if !slices.Contains(t.Origins, step.Option.Origin) {
				t.Origins = append(t.Origins, step.Option.Origin)
			}
		}
		translations = append(translations, t)
	}
	return translations
}
