// Package model holds what fitting has learned, annotates documents with it, and
// saves it. A Model has one Head for each kind of candidate that it can label.
package model

import (
	"sync"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/topic"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/store"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/embed"
	"github.com/postil/postil/sdk"
)

// Model is all that fitting has learned. It is safe for concurrent use.
type Model struct {
	Provenance
	Analyzer      dataset.Analyzer
	Influence     *strategy.Handle[sdk.Influence]
	Similarity    *strategy.Handle[sdk.Similarity]
	Embedder      *embed.Embedder // It is nil if the model has no encoder.
	Plugins       Plugins
	Labels, Names *store.Strings
	Types         map[string]string // It has the entity types that the source gives to concept ids.
	Heads         []Head
	Examples      *Examples // It is nil unless the model was fitted to explain, since it holds source text.
	Reviews       dataset.Reviews

	// Analysed holds, in an experiment, the target's texts as fitting analysed them.
	Analysed map[string]*window.Document

	file     *store.File // A loaded model works from its memory.
	scanners sync.Pool   // of *dataset.Scanner

	warnOfExamples sync.Once

	copyLabels          sync.Once
	labelList, nameList store.List
	listLabels          sync.Once
	allLabels           []string
}

// Provenance is the settings that a model was fitted with.
type Provenance struct {
	Settings Settings
	Topics   topic.Settings
	Seed     uint64
	// Strategies has a hash of each kind's strategy and its parameters.
	Strategies map[sdk.Kind]string
}

// labelLists returns the labels and their names. They are copied out of the file once, so that suggestions share their strings.
func (m *Model) labelLists() (labels, names store.List) {
	m.copyLabels.Do(func() { m.labelList, m.nameList = m.Labels.List(), m.Names.List() })
	return m.labelList, m.nameList
}

// Close frees the model's plugins and its file. No call may be under way.
func (m *Model) Close() {
	m.Influence.Close()
	m.Similarity.Close()
	m.Embedder.Close()
	m.Plugins.Close()
	if m.file != nil {
		_ = m.file.Close() // It was only read.
	}
}

// HasEncoder reports whether the model runs an encoder on what it annotates.
func (m *Model) HasEncoder() bool { return m.Embedder != nil }

// decided returns a document with its own decisions, unless the options leave those out, and with the model's.
func (m *Model) decided(document corpus.Document, options Options) corpus.Document {
	if options.Fresh || options.Given {
		document = document.Fresh()
	}
	if review, ok := m.Reviews.Find(document); ok {
		return document.WithReview(review)
	}
	return document.Settled()
}
