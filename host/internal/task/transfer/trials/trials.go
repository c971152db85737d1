// Package trials runs annotation transfer in an experiment: it fits and annotates,
// scores against the gold, and writes the report. It uses only transfer's exported API.
package trials

import (
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/spaneval"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task"
	"github.com/postil/postil/host/internal/task/transfer"
)

// Experiment is annotation transfer. The gold is the target's own annotations,
// unless the data set names another corpus.
type Experiment struct{}

// The files of a transfer trial. The model is there only while shards need it,
// and the unguarded predictions only if the guard dropped a named adapter's advice.
const (
	diagnosticsFile = "findings.json"
	modelFile       = "model.postil"
	unguardedFile   = "unguarded.jsonl.gz"
)

// Spec names the inputs, the predictions and the measures.
func (Experiment) Spec() task.Spec {
	return task.Spec{
		Required:    []string{"source", "target"},
		Optional:    []string{"gold", "reviewed", "labels"},
		Predictions: "predictions.jsonl.gz",
		Measures: []string{
			"ppv@1", "ppv@5", "ppv@10", "sentence-f1", "sentence-precision", "sentence-recall",
			"exact-f1", "exact-precision", "exact-recall",
		},
	}
}

// maxCached is the size on disk up to which a corpus is read once for all trials.
const maxCached = 16 << 20

func fitsInMemory(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Size() <= maxCached
}

// corpusOf returns the corpus in a role, or nil if the data set has none.
func corpusOf(ctx context.Context, t task.Trial, role string) corpus.Stream {
	path := t.Inputs.One(role)
	switch {
	case path == "":
		return nil
	case !fitsInMemory(path):
		return format.Read(path, t.Format)
	}
	return func(yield func(corpus.Document, error) bool) {
		// Within one run, a path has one content.
		documents, err := cache.Get(ctx, cache.NewKey("corpus", path), func() ([]corpus.Document, error) {
			return corpus.Collect(format.Read(path, t.Format))
		})
		if err != nil {
			yield(corpus.Document{}, err)
			return
		}
		corpus.Of(documents)(yield)
	}
}

func labelsOf(t task.Trial) ([]corpus.Label, error) {
	if path := t.Inputs.One("labels"); path != "" {
		return format.ReadLabels(path, t.Format.Encoding)
	}
	return nil, nil
}

// annotated reports whether a corpus has any span.
func annotated(documents corpus.Stream) (bool, error) {
	for document, err := range documents {
		if err != nil || len(document.Spans) > 0 {
			return err == nil, err
		}
	}
	return false, nil
}

func inputsOf(ctx context.Context, t task.Trial) (in transfer.Inputs, err error) {
	in.Source, in.Target, in.Reviewed = corpusOf(ctx, t, "source"), corpusOf(ctx, t, "target"), corpusOf(ctx, t, "reviewed")
	in.Given = t.Places == task.PlacesGiven
	in.Find = !in.Given
	find := config.Section[window.Windows](t.Config).Find
	if t.Places == task.PlacesWindows && find != window.FindSize && find != window.FindCount {
		return in, t.Config.Errorf("windows.find", `must be "size" or "count" where places = "windows", not %q`, find)
	}
	if in.Given {
		if ok, err := annotated(in.Target); !ok {
			return in, cmp.Or(err, files.Errorf(t.Inputs.One("target"), 0, `has no spans to take as places: set places = "found"`))
		}
	}
	review, err := corpus.Gather(in.Target, in.Reviewed, true) // The target is the gold, so nothing in it is a decision.
	if err != nil {
		return in, err
	}
	in.Reviewed = corpus.Of(review.Documents)
	in.Labels, err = labelsOf(t)
	return in, err
}

// fit returns a trial's model, which the caller must close.
func fit(ctx context.Context, t task.Trial, explain, diagnostics bool) (*transfer.Model, error) {
	in, err := inputsOf(ctx, t)
	if err != nil {
		return nil, err
	}
	in.Explain, in.Diagnostics = explain, diagnostics
	model, err := transfer.Fit(ctx, config.Part[transfer.Config](t.Config), in)
	return model, inSource(t, err)
}

func optionsOf(t task.Trial) transfer.Options {
	return transfer.Options{Given: t.Places == task.PlacesGiven, Fresh: true}
}

// Predict runs one system on one data set.
func (Experiment) Predict(ctx context.Context, t task.Trial) error {
	model, err := fit(ctx, t, false, false)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := saveDiagnostics(ctx, t, model.Diagnostics); err != nil {
		return err
	}
	predictions := model.Annotate(ctx, corpusOf(ctx, t, "target"), optionsOf(t))
	if fitsInMemory(t.Inputs.One("target")) {
		// Keeping the predictions saves Score from parsing them again.
		documents, err := cache.Get(ctx, predictionsKey(t), func() ([]corpus.Document, error) { return corpus.Collect(predictions) })
		if err != nil {
			return err
		}
		predictions = corpus.Of(documents)
	}
	if err := format.Write(ctx, t.Predictions, format.Options{}, predictions); err != nil || len(model.Plugins.Selector) == 0 {
		return err
	}
	return saveReviewOrder(ctx, t, model)
}

// saveReviewOrder keeps the choice of the selector that a trial's config names, which no measure shows.
func saveReviewOrder(ctx context.Context, t task.Trial, model *transfer.Model) error {
	queue := model.NewQueue()
	for document, err := range format.Read(t.Predictions, format.Options{}) {
		if err != nil {
			return err
		}
		queue.Add(document)
	}
	ids, err := queue.Next(ctx, transfer.ReviewBatch)
	if err != nil {
		return err
	}
	return t.Save(ctx, "review_next.json", ids)
}

func predictionsKey(t task.Trial) cache.Key { return cache.NewKey("predictions", t.Predictions) }

// GuardScore validates the system on held-out source documents, and reads no gold.
func (Experiment) GuardScore(ctx context.Context, t task.Trial) (float64, error) {
	in, err := inputsOf(ctx, t)
	if err != nil {
		return 0, err
	}
	return transfer.GuardScore(quietly(ctx), config.Part[transfer.Config](t.Config), in)
}

// quietly is for fitting a trial again: its stages have been logged once.
func quietly(ctx context.Context) context.Context {
	return hclog.WithContext(ctx, hclog.NewNullLogger())
}

// Fit saves the model that the shards annotate with.
func (Experiment) Fit(ctx context.Context, t task.Trial) error {
	if cfg := config.Part[transfer.Config](t.Config); cfg.Selector.Named() {
		return cfg.Errorf("selector", "would have no effect: no shard sees the whole target")
	}
	model, err := fit(ctx, t, true, false)
	if err != nil {
		return err
	}
	defer model.Close()
	return cmp.Or(saveDiagnostics(ctx, t, model.Diagnostics), files.Write(ctx, filepath.Join(t.Dir, modelFile), model.Save))
}

// Shard annotates the i-th of n runs of the target's documents.
func (Experiment) Shard(ctx context.Context, t task.Trial, i, n int, path string) error {
	guards := config.Default[transfer.Config]()
	guards.Plugins = *config.Section[wasm.Guards](t.Config)
	model, err := transfer.Load(ctx, filepath.Join(t.Dir, modelFile), guards)
	if err != nil {
		return err
	}
	defer model.Close()
	target, total := corpusOf(ctx, t, "target"), 0
	for range target {
		total++
	}
	share := func(yield func(corpus.Document, error) bool) {
		at := 0
		for document, err := range target {
			inShard := err != nil || at >= i*total/n // an error before the shard must not be lost
			if inShard && (at >= (i+1)*total/n || !yield(document, err)) {
				return
			}
			at++
		}
	}
	return format.Write(ctx, path, format.Options{}, model.Annotate(ctx, share, optionsOf(t)))
}

// Join concatenates the shards' predictions, and removes the model.
func (Experiment) Join(ctx context.Context, t task.Trial, shards []string) error {
	if err := concatenate(ctx, t.Predictions, shards); err != nil {
		return err
	}
	if err := os.Remove(filepath.Join(t.Dir, modelFile)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// goldOf returns what a data set is scored against, or nil if it has no annotations.
// The labels that count are those of the source, the reviewed documents and the
// table of labels. Reviewed documents are not scored, since their answers are known.
func goldOf(ctx context.Context, t task.Trial) (*spaneval.Gold, error) {
	return cache.Get(ctx, cache.NewKey("gold", t.Inputs), func() (*spaneval.Gold, error) {
		gold := corpusOf(ctx, t, "gold")
		if gold == nil {
			gold = corpusOf(ctx, t, "target")
			if ok, err := annotated(gold); !ok {
				return nil, err
			}
		}
		labels, err := labelsOf(t)
		if err != nil {
			return nil, err
		}
		review, err := corpus.Gather(gold, corpusOf(ctx, t, "reviewed"), true)
		if err != nil {
			return nil, err
		}
		known, seen := review.Documents, map[string]bool{}
		for _, document := range known {
			seen[document.Text] = true
		}
		for _, label := range labels {
			known = append(known, corpus.Document{Spans: []corpus.Span{{Label: label.ID}}})
		}
		unseen := func(yield func(corpus.Document, error) bool) {
			for document, err := range gold {
				if (err != nil || !seen[document.Text]) && !yield(document, err) {
					return
				}
			}
		}
		g, err := spaneval.ReadGold(unseen, corpusOf(ctx, t, "source"), corpus.Of(known))
		if err != nil || g.Spans == 0 && t.Inputs.One("gold") == "" {
			return nil, err
		}
		return g, nil
	})
}

func predictionsOf(t task.Trial) corpus.Stream {
	var options format.Options
	if t.External {
		options = t.Format
		options.Format = ""
	}
	return format.Read(t.Predictions, options)
}

func protocolsOf(t task.Trial) []spaneval.Protocol {
	switch t.Places {
	case task.PlacesGiven:
		return []spaneval.Protocol{spaneval.Given}
	case task.PlacesWindows:
		return []spaneval.Protocol{spaneval.Windows}
	}
	return []spaneval.Protocol{spaneval.Sentence, spaneval.Exact}
}

// Score compares the predictions with the gold, if there is any.
func (Experiment) Score(ctx context.Context, t task.Trial) (*metric.Scores, error) {
	predictions := predictionsOf(t)
	if documents, ok := cache.Take[[]corpus.Document](ctx, predictionsKey(t)); ok {
		predictions = corpus.Of(documents)
	}
	gold, err := goldOf(ctx, t)
	if gold == nil {
		return nil, err
	}
	results, err := gold.Evaluate(ctx, predictions, protocolsOf(t)...)
	if err != nil {
		return nil, err
	}
	return spaneval.ScoresOf(results...), nil
}

// concatenate writes the decompressed content of the parts, in order, to path.
func concatenate(ctx context.Context, path string, parts []string) error {
	return files.Write(ctx, path, func(w io.Writer) error {
		for _, part := range parts {
			in, err := files.OpenBinary(part)
			if err != nil {
				return err
			}
			_, err = io.Copy(w, in)
			if err := errors.Join(err, in.Close()); err != nil {
				return err
			}
		}
		return nil
	})
}
