package trials

import (
	"context"
	"errors"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// Resolve settles which encoder a trial runs with, and downloads it, since the nodes of a
// cluster may have no network. One in a folder counts among the trial's inputs.
func (Experiment) Resolve(ctx context.Context, t task.Trial) (task.Inputs, error) {
	settings := config.Section[encoder.Settings](t.Config)
	switch {
	case settings.Use == encoder.None:
		return nil, nil
	case settings.Use != encoder.Auto && encoder.IsFolder(settings.Use):
		settings.Use = string(config.Path(settings.Use).Abs())
		return task.Inputs{"encoder": {settings.Use}}, nil
	case settings.Use != encoder.Auto:
		return nil, encoder.Download(ctx, settings.Use)
	}
	cfg := config.Part[transfer.Config](t.Config)
	key := cache.NewKey("encoder", t.Inputs, cfg.Text, cfg.Training.Enabled, cfg.Training.Suggestions, cfg.Windows.Around)
	use, err := cache.Get(ctx, key, func() (string, error) {
		in, err := inputsOf(ctx, t)
		if err != nil {
			return "", err
		}
		use, err := transfer.ResolveEncoder(ctx, cfg, in.Inputs)
		return use, inSource(t, err)
	})
	settings.Use = use
	return nil, err
}

// inSource names the source's file in an error that is about all of it.
func inSource(t task.Trial, err error) error {
	if errors.Is(err, dataset.ErrEmptySource) || errors.Is(err, dataset.ErrUnannotatedSource) {
		return files.At(t.Inputs.One("source"), 0, err)
	}
	return err
}
