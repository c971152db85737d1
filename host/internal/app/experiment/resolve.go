package experiment

import (
	"context"
	"fmt"
	"maps"

	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/task"
)

// resolverCache is the memory that the trials of a plan may share while their settings are resolved.
const resolverCache = 64 << 20

// resolveSettings lets the task settle a trial's automatic settings, before they enter its key.
func (p *plan) resolveSettings(ctx context.Context, t *trial) error {
	resolver, ok := p.task.(task.Resolver)
	if !ok || t.External != "" {
		return nil
	}
	if p.resolved == nil {
		p.resolved = cache.New(resolverCache)
	}
	more, err := resolver.Resolve(cache.With(ctx, p.resolved), p.trialOf(t))
	if err != nil {
		return fmt.Errorf("%s: %w", t, err)
	}
	t.Inputs = maps.Clone(t.Inputs)
	maps.Copy(t.Inputs, more)
	return nil
}
