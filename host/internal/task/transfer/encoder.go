package transfer

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/score"
)

// WantsEncoder reports whether the settings ask for an encoder, by name or by auto.
func WantsEncoder(cfg *Config) bool {
	return cfg.Encoder.Use != encoder.None && (cfg.Encoder.Use != encoder.Auto || cfg.Training.Enabled)
}

// encoderNeeds is what the choice of an encoder goes by.
type encoderNeeds struct {
	// words says that most annotations are phrases, which are tagged from word vectors. Passages need only pooled vectors.
	words bool
	// manyLabels says that phrases are labelled by their nearest examples, which takes a model that was trained to embed.
	manyLabels bool
	english    bool
}

func needsOf(data *dataset.Dataset) encoderNeeds {
	onPhrases, phrases, all := phraseLabels(data), 0, 0
	for _, document := range data.Training[:len(data.Training)-len(data.Table())] {
		for _, annotation := range document.Annotations {
			all++
			if onPhrases[annotation.Label] {
				phrases++
			}
		}
	}
	return encoderNeeds{words: 2*phrases > all, manyLabels: len(data.Labels) > score.ManyLabels, english: data.Languages.English()}
}

// encoder returns the model that auto stands for. docs/reference/accuracy.md compares them.
func (n encoderNeeds) encoder() string {
	switch {
	case n.words && !n.manyLabels && n.english:
		return encoder.RoBERTa
	case n.words && !n.manyLabels:
		return encoder.XLMRoBERTa
	case n.english:
		return encoder.MiniLM
	default:
		return encoder.MultilingualMiniLM
	}
}

// openEncoder returns the encoder that the settings ask for, or nil if the model is to have none.
func (f *fitter) openEncoder(ctx context.Context, data *dataset.Dataset, needs encoderNeeds) (*encoder.Encoder, error) {
	switch use := f.cfg.Encoder.Use; {
	case !f.cfg.Training.Enabled:
		return nil, f.cfg.Errorf("encoder.use", "would have no effect: training is off")
	case use != encoder.Auto:
		return encoder.Open(ctx, use)
	}
	var need string
	switch languages := data.Languages; {
	case languages.Differ():
		need = fmt.Sprintf("the source's language (%s) is not the target's (%s), which takes a multilingual encoder", languages.Source, languages.Target)
	case data.OnlyTable() && slices.ContainsFunc(data.Table(), func(d dataset.Document) bool { return d.Definition }):
		need = "a codebook as the only source takes an encoder"
	}
	opened, err := encoder.OpenAuto(ctx, needs.encoder(), need)
	if opened == nil && err == nil {
		f.note("chose the encoder", "encoder", encoder.None, "wanted", needs.encoder())
	}
	return opened, err
}

// ResolveEncoder returns the name of the encoder that auto stands for with these inputs, or encoder.None. It downloads the model.
func ResolveEncoder(ctx context.Context, cfg *Config, in dataset.Inputs) (string, error) {
	if !WantsEncoder(cfg) {
		return encoder.None, nil
	}
	f := &fitter{cfg: cfg, log: hclog.FromContext(ctx)}
	data, err := f.readDataset(ctx, in)
	if err != nil {
		return "", err
	}
	opened, err := f.openEncoder(ctx, data, needsOf(data))
	if opened == nil {
		return encoder.None, err
	}
	return opened.Name(), opened.Close()
}

// fitEmbedder opens the encoder, if there is to be one, and returns the dataset with its vectors.
func (f *fitter) fitEmbedder(ctx context.Context, data *dataset.Dataset) (*embed.Embedder, *dataset.Dataset, error) {
	if !WantsEncoder(f.cfg) {
		return nil, data, nil
	}
	needs := needsOf(data)
	opened, err := f.openEncoder(ctx, data, needs)
	if opened == nil {
		return nil, data, err
	}
	e := embed.New(ctx, opened, needs.words)
	sample := e.Sample(data)
	f.note("chose the encoder", "encoder", opened.Name(), "revision", opened.Commit())
	f.log.Info("encoding what the cache lacks", "at_most", e.Estimate(ctx, sample))
	if err := e.Fit(ctx, sample); err != nil {
		e.Close()
		return nil, nil, err
	}
	if f.cfg.Adaptation.Centre && e.HasWords() && len(data.Target) > 0 {
		f.centreTarget(e, sample)
	}
	sample.Data.Key = data.Key.With(opened.ID(), f.cfg.Adaptation.Centre, f.cfg.Guard.Enabled)
	return e, sample.Data, nil
}

// centreTarget centres the target's word vectors. Under the guard, it does so only to win back recall, since it costs precision.
func (f *fitter) centreTarget(e *embed.Embedder, sample embed.Sample) {
	shift := e.MeasureShift(sample)
	facts := []any{"distance", model.Round(shift.Distance), "mention_ratio", model.Round(shift.MentionRatio)}
	if f.cfg.Guard.Enabled && !shift.LosesRecall() {
		f.log.Debug("left the target's vectors uncentred", facts...)
		return
	}
	e.Centre(shift)
	f.note("centred the target's vectors", facts...)
}
