package experiment

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/config"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/plugin/wasm"
	"github.com/postil/postil/host/internal/task/transfer"
)

func init() { tasks["transfer"] = transferTask{} }

// transferTask is annotation transfer. The gold is the target's own annotations,
// unless the data set names another corpus.
type transferTask struct{}

// The files of a transfer trial. The model is there only while shards need it.
const (
	findingsFile = "findings.json"
	modelFile    = "model.postil"
)

func (transferTask) Spec() Spec {
	return Spec{
		Required:    []string{"source", "target"},
		Optional:    []string{"gold", "reviewed", "labels"},
		Predictions: "predictions.jsonl.gz",
		Measures: []string{
			"ppv@1", "ppv@5", "ppv@10", "sentence-f1", "sentence-precision", "sentence-recall",
			"exact-f1", "exact-precision", "exact-recall",
		},
	}
}

func formatOf(t Trial) format.Options {
	f := t.settings().Format
	return format.Options{Format: f.InputFormat, Encoding: f.Encoding, LabelFrom: f.LabelFrom, TextColumn: f.TextColumn, LabelColumn: f.LabelColumn}
}

// maxHeld is the size on disk up to which a corpus is read once for all trials.
const maxHeld = 16 << 20

func held(path string) bool {
	info, err := os.Stat(path)
	return err == nil && !info.IsDir() && info.Size() <= maxHeld
}

// corpusOf returns the corpus in a role, or nil if the data set has none.
func corpusOf(ctx context.Context, t Trial, role string) corpus.Stream {
	path := t.Inputs.One(role)
	switch {
	case path == "":
		return nil
	case role == "reviewed":
		return format.ReadReviewed(path, formatOf(t))
	case !held(path):
		return format.Read(path, formatOf(t))
	}
	return func(yield func(corpus.Document, error) bool) {
		// Within one run, a path has one content.
		documents, err := cache.Get(ctx, cache.NewKey("corpus", path), func() ([]corpus.Document, error) {
			return corpus.Collect(format.Read(path, formatOf(t)))
		})
		if err != nil {
			yield(corpus.Document{}, err)
			return
		}
		corpus.Of(documents)(yield)
	}
}

func labelsOf(t Trial) ([]corpus.Label, error) {
	if path := t.Inputs.One("labels"); path != "" {
		return format.ReadLabels(path, formatOf(t).Encoding)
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

func transferInputs(ctx context.Context, t Trial) (in transfer.Inputs, err error) {
	in.Source, in.Target, in.Reviewed = corpusOf(ctx, t, "source"), corpusOf(ctx, t, "target"), corpusOf(ctx, t, "reviewed")
	in.Given = t.settings().Places == PlacesGiven
	in.Find = !in.Given
	find := config.Section[window.Windows](t.Config).Find
	if t.settings().Places == PlacesWindows && find != window.FindSize && find != window.FindCount {
		return in, t.Config.Errorf("windows.find", `must be "size" or "count" where places = "windows", not %q`, find)
	}
	if in.Given {
		if ok, err := annotated(in.Target); !ok {
			return in, cmp.Or(err, files.Errorf(t.Inputs.One("target"), 0, `has no spans to take as places: set places = "found"`))
		}
	}
	in.Labels, err = labelsOf(t)
	return in, err
}

// fitTransfer returns a trial's model, which the caller must close.
func fitTransfer(ctx context.Context, t Trial, explain, findings bool) (*transfer.Model, error) {
	in, err := transferInputs(ctx, t)
	if err != nil {
		return nil, err
	}
	in.Explain, in.Findings = explain, findings
	model, err := transfer.Fit(ctx, config.Part[transfer.Config](t.Config), in)
	if errors.Is(err, transfer.ErrEmptySource) || errors.Is(err, transfer.ErrUnannotatedSource) {
		err = files.At(t.Inputs.One("source"), 0, err)
	}
	return model, err
}

func transferOptions(t Trial) transfer.Options {
	return transfer.Options{Given: t.settings().Places == PlacesGiven, Fresh: true}
}

func (transferTask) Predict(ctx context.Context, t Trial) error {
	model, err := fitTransfer(ctx, t, false, false)
	if err != nil {
		return err
	}
	defer model.Close()
	if err := t.Save(ctx, findingsFile, model.Findings); err != nil {
		return err
	}
	predictions := model.Annotate(ctx, corpusOf(ctx, t, "target"), transferOptions(t))
	if held(t.Inputs.One("target")) { // then Score need not parse them again
		documents, err := cache.Get(ctx, predictionsKey(t), func() ([]corpus.Document, error) { return corpus.Collect(predictions) })
		if err != nil {
			return err
		}
		predictions = corpus.Of(documents)
	}
	return format.Write(ctx, t.Predictions, format.Options{}, predictions)
}

func predictionsKey(t Trial) cache.Key { return cache.NewKey("predictions", t.Predictions) }

func (task transferTask) PredictGuarded(ctx context.Context, t Trial) (float64, error) {
	if err := task.Predict(ctx, t); err != nil {
		return 0, err
	}
	return guardTransfer(ctx, t)
}

func guardTransfer(ctx context.Context, t Trial) (float64, error) {
	in, err := transferInputs(ctx, t)
	if err != nil {
		return 0, err
	}
	return transfer.GuardScore(quietly(ctx), config.Part[transfer.Config](t.Config), in)
}

// quietly is for fitting a trial again: its stages have been logged once.
func quietly(ctx context.Context) context.Context {
	return hclog.WithContext(ctx, hclog.NewNullLogger())
}

func (transferTask) Fit(ctx context.Context, t Trial, guard bool) (float64, error) {
	model, err := fitTransfer(ctx, t, true, false)
	if err != nil {
		return 0, err
	}
	defer model.Close()
	if err := cmp.Or(t.Save(ctx, findingsFile, model.Findings), files.Write(ctx, filepath.Join(t.Dir, modelFile), model.Save)); err != nil || !guard {
		return 0, err
	}
	return guardTransfer(ctx, t)
}

// Shard annotates the i-th of n runs of the target's documents.
func (transferTask) Shard(ctx context.Context, t Trial, i, n int, path string) error {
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
			if (err != nil || at >= i*total/n) && (at >= (i+1)*total/n || !yield(document, err)) {
				return
			}
			at++
		}
	}
	return format.Write(ctx, path, format.Options{}, model.Annotate(ctx, share, transferOptions(t)))
}

func (transferTask) Join(ctx context.Context, t Trial, shards []string) error {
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
func goldOf(ctx context.Context, t Trial) (*metric.Gold, error) {
	return cache.Get(ctx, cache.NewKey("gold", t.Inputs), func() (*metric.Gold, error) {
		gold := corpusOf(ctx, t, "gold")
		if gold == nil {
			gold = corpusOf(ctx, t, "target")
			if ok, err := annotated(gold); !ok {
				return nil, err
			}
		}
		var taught []corpus.Document
		labels, err := labelsOf(t)
		if reviewed := corpusOf(ctx, t, "reviewed"); err == nil && reviewed != nil {
			taught, err = corpus.Collect(reviewed)
		}
		if err != nil {
			return nil, err
		}
		seen := map[string]bool{}
		for _, document := range taught {
			seen[document.Text] = true
		}
		for _, label := range labels {
			taught = append(taught, corpus.Document{Spans: []corpus.Span{{Label: label.ID}}})
		}
		unseen := func(yield func(corpus.Document, error) bool) {
			for document, err := range gold {
				if (err != nil || !seen[document.Text]) && !yield(document, err) {
					return
				}
			}
		}
		g, err := metric.ReadGold(unseen, corpusOf(ctx, t, "source"), corpus.Of(taught))
		if err != nil || g.Spans == 0 && t.Inputs.One("gold") == "" {
			return nil, err
		}
		return g, nil
	})
}

func predictionsOf(t Trial) corpus.Stream {
	var options format.Options
	if t.External {
		options = formatOf(t)
		options.Format = ""
	}
	return format.Read(t.Predictions, options)
}

func protocolsOf(t Trial) []metric.Protocol {
	switch t.settings().Places {
	case PlacesGiven:
		return []metric.Protocol{metric.Given}
	case PlacesWindows:
		return []metric.Protocol{metric.Windows}
	}
	return []metric.Protocol{metric.Sentence, metric.Exact}
}

func (transferTask) Score(ctx context.Context, t Trial) (*metric.Scores, error) {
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
	return metric.ScoresOf(results...), nil
}
