package trials

import (
	"context"
	"errors"

	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/internal/resolve"
	"github.com/postil/postil/host/internal/task/transfer"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
)

// Resolve settles which encoder a trial runs with.
func (Experiment) Resolve(ctx context.Context, t task.Trial) (task.Inputs, error) {
	cfg := config.Part[transfer.Config](t.Config)
	key := cache.NewKey("encoder", t.Inputs, cfg.Text, cfg.Training.Enabled, cfg.Training.Suggestions, cfg.Windows.Around)
	return resolve.Encoder(ctx, t, key, func() (string, error) {
		in, err := inputsOf(ctx, t)
		if err != nil {
			return "", err
		}
		use, err := transfer.ResolveEncoder(ctx, cfg, in.Inputs)
		return use, inSource(t, err)
	})
}

// inSource names the source's file in an error that is about all of it.
func inSource(t task.Trial, err error) error {
	if errors.Is(err, dataset.ErrEmptySource) || errors.Is(err, dataset.ErrUnannotatedSource) {
		return files.At(t.Inputs.One("source"), 0, err)
	}
	return err
}
