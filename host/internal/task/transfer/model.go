package transfer

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
)

// Model is all that fitting has learned. It is safe for concurrent use.
type Model struct {
	Findings Findings

	settings   Settings
	analyzer   *text.Analyzer
	influence  *strategy.Handle[sdk.Influence]
	similarity *strategy.Handle[sdk.Similarity]
	keys       strategyKeys
	seed       uint64
	topics     topic.Settings

	labels, names *store.Strings
	likes         likeness
	heads         []*head
	examples      *examples // nil if the model cannot explain
	reviewed      reviews

	// analysed holds, in an experiment, the target's texts as fitting analysed them.
	analysed map[string]*window.Document

	file *store.File // that the model works from, if it was loaded
	idle sync.Pool   // of annotators

	copyLabels          sync.Once
	labelList, nameList store.List
}

// copied returns the labels and their names. They are copied out once, so that suggestions share their strings.
func (m *Model) copied() (labels, names store.List) {
	m.copyLabels.Do(func() { m.labelList, m.nameList = m.labels.List(), m.names.List() })
	return m.labelList, m.nameList
}

// Close frees the model's plugins and its file. No call may be under way.
func (m *Model) Close() {
	m.influence.Close()
	m.similarity.Close()
	if m.file != nil {
		_ = m.file.Close() // it was only read
	}
}

// obey applies the settings that can change after training, and refuses others
// that differ from the model's.
func (m *Model) obey(ctx context.Context, cfg *Config) error {
	if cfg.IsSet("suggest.threshold") {
		m.settings.Suggest.Threshold = cfg.Suggest.Threshold
	}
	if cfg.IsSet("suggest.top") {
		m.settings.Suggest.Top = cfg.Suggest.Top
	}
	language, columns := cfg.Text, cfg.Columns
	if columns.Vectors = ""; language.Language == "auto" {
		language.Language = m.analyzer.Settings().Language
	}
	language.Language = strings.ToLower(language.Language)
	same := map[string]bool{
		"text":              language == m.analyzer.Settings(),
		"windows":           cfg.Windows == m.settings.Windows,
		"columns":           reflect.DeepEqual(columns, m.settings.Columns),
		"training":          cfg.Training == m.settings.Training,
		"guard":             cfg.Guard == m.settings.Guard,
		"seed":              cfg.Seed == m.seed,
		"topics":            reflect.DeepEqual(cfg.Topics, m.topics),
		"suggest.calibrate": cfg.Suggest.Calibrate == m.settings.Suggest.Calibrate,
	}
	if strategy.RefuseUnused(cfg.Choices, "") != nil {
		named, err := openStrategies(ctx, cfg, true)
		if err != nil {
			return err
		}
		defer named.close()
		for kind, key := range named.keys() {
			same[string(kind)] = key == m.keys[kind]
		}
	}
	for _, key := range slices.Sorted(maps.Keys(same)) {
		if cfg.IsSet(key) && !same[key] {
			return cfg.Errorf(key, "the model was trained with other settings: train again to change them")
		}
	}
	return nil
}
