package review

import (
	"context"
	"fmt"
	"io"
	"slices"
	"sync"

	"github.com/hashicorp/go-hclog"
)

// maxWarnings is the most warnings that one answer has.
const maxWarnings = 10

// warnings keeps what a reader or a writer logs, for a person who sees no terminal.
type warnings struct {
	mutex    sync.Mutex
	messages []string
}

// collectWarnings returns a context whose logger keeps its warnings.
func collectWarnings(ctx context.Context) (context.Context, *warnings) {
	w, log := &warnings{}, hclog.NewInterceptLogger(&hclog.LoggerOptions{Output: io.Discard})
	log.RegisterSink(w)
	return hclog.WithContext(ctx, log), w
}

// Accept implements hclog.SinkAdapter.
func (w *warnings) Accept(_ string, level hclog.Level, message string, facts ...any) {
	for i := 0; i+1 < len(facts); i += 2 {
		message += fmt.Sprintf(", %v: %v", facts[i], facts[i+1])
	}
	w.mutex.Lock()
	defer w.mutex.Unlock()
	if level >= hclog.Warn && len(w.messages) < maxWarnings {
		w.messages = append(w.messages, message)
	}
}

func (w *warnings) all() []string {
	w.mutex.Lock()
	defer w.mutex.Unlock()
	return slices.Clone(w.messages)
}
