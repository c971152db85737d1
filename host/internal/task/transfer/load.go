package transfer

import (
	"cmp"
	"context"
	"io"
	"maps"
	"path/filepath"
	"reflect"
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/nlp/encoder"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/sdk"
)

// Load returns the model in a file. Of cfg it takes the guards on plugins, the decoders, the selector, suggest.threshold
// and suggest.top; it refuses other settings that differ from the model's.
func Load(ctx context.Context, path string, cfg *Config) (*Model, error) {
	file, err := store.Load(path, model.Format)
	if err != nil {
		return nil, err
	}
	return fromFile(ctx, path, file, cfg)
}

// Read is Load from in, which errors call path.
func Read(ctx context.Context, path string, in io.Reader, cfg *Config) (*Model, error) {
	file, err := store.Read(path, in, model.Format)
	if err != nil {
		return nil, err
	}
	return fromFile(ctx, path, file, cfg)
}

func fromFile(ctx context.Context, path string, file *store.File, cfg *Config) (*Model, error) {
	m, err := model.Load(ctx, path, file, cfg.Plugins)
	if err != nil {
		return nil, err
	}
	if cfg.IsSet("suggest.threshold") {
		m.Settings.Suggest.Threshold = cfg.Suggest.Threshold
	}
	if cfg.IsSet("suggest.top") {
		m.Settings.Suggest.Top = cfg.Suggest.Top
	}
	if err := cmp.Or(replaceLastStages(ctx, m, cfg), refuseChanges(ctx, m, cfg)); err != nil {
		m.Close()
		return nil, err
	}
	return &Model{Model: m}, nil
}

// replaceLastStages gives a model the decoders and the selector that cfg names, on which no training depends.
func replaceLastStages(ctx context.Context, m *model.Model, cfg *Config) error {
	var errs [2]error
	if cfg.IsSet("decoder") {
		m.Plugins.Decoders.Close()
		m.Plugins.Decoders, errs[0] = strategy.Decoder.OpenAll(ctx, cfg.Plugins, strategy.None, cfg.Decoders...)
	}
	if cfg.IsSet("selector") {
		m.Plugins.Selector.Close()
		m.Plugins.Selector, errs[1] = strategy.Selector.OpenAll(ctx, cfg.Plugins, model.DefaultSelector, cfg.Selector)
	}
	return cmp.Or(errs[:]...)
}

// refuseChanges returns an error for a setting that cfg names and that only training could change.
func refuseChanges(ctx context.Context, m *model.Model, cfg *Config) error {
	language, columns := cfg.Text, cfg.Columns
	columns.Vectors = ""
	if language.Language == "auto" {
		language.Language = m.Analyzer.Text.Settings().Language
	}
	language.Language = strings.ToLower(language.Language)
	same := map[string]bool{
		"text":              language == m.Analyzer.Text.Settings(),
		"windows":           cfg.Windows == m.Settings.Windows,
		"columns":           reflect.DeepEqual(columns, m.Settings.Columns),
		"training":          cfg.Training == m.Settings.Training,
		"adaptation":        cfg.Adaptation == m.Settings.Adaptation,
		"encoder":           cfg.Encoder.Use == encoder.Auto || filepath.Base(cfg.Encoder.Use) == filepath.Base(m.Embedder.Name()),
		"guard":             cfg.Guard == m.Settings.Guard,
		"seed":              cfg.Seed == m.Seed,
		"topics":            reflect.DeepEqual(cfg.Topics, m.Topics),
		"suggest.calibrate": cfg.Suggest.Calibrate == m.Settings.Suggest.Calibrate,
	}
	if strategy.RefuseUnused(cfg.Choices, "", sdk.KindDecoder, sdk.KindSelector) != nil {
		named, err := openStrategies(ctx, cfg, true)
		if err != nil {
			return err
		}
		defer named.close()
		for kind, key := range named.keys() {
			same[string(kind)] = key == m.Strategies[kind]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(same)) {
		if cfg.IsSet(key) && !same[key] {
			return cfg.Errorf(key, "the model was trained with other settings: train again to change them")
		}
	}
	return nil
}
