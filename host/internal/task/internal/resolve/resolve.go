// Package resolve settles the automatic settings that several tasks have, for their task.Resolver.
package resolve

import (
	"context"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/task"
)

// Encoder replaces a trial's encoder.use of "auto" by what choose returns, which it calls
// once for each key. An encoder in a folder is returned as a further input. A named one
// is downloaded, since the nodes of a cluster may have no network.
func Encoder(ctx context.Context, t task.Trial, key cache.Key, choose func() (string, error)) (_ task.Inputs, err error) {
	settings := config.Section[encoder.Settings](t.Config)
	switch {
	case settings.Use == encoder.Auto:
		settings.Use, err = cache.Get(ctx, key, choose)
	case settings.Folder() != "":
		settings.Use = string(config.Path(settings.Use).Abs())
		return task.Inputs{"encoder": {settings.Use}}, nil
	case settings.Use != encoder.None:
		err = encoder.Download(ctx, settings.Use)
	}
	return nil, err
}

// Name closes what encoder.OpenAuto returned, and gives the value of encoder.use that stands for it.
func Name(opened *encoder.Encoder, err error) (string, error) {
	if opened == nil {
		return encoder.None, err
	}
	return opened.Name(), opened.Close()
}
