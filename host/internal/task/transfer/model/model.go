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
	"github.com/postil/postil/sdk"
)

// Model is all that fitting has learned. It is safe for concurrent use.
type Model struct {
	Provenance
	Analyzer      dataset.Analyzer
	Influence     *strategy.Handle[sdk.Influence]
	Similarity    *strategy.Handle[sdk.Similarity]
	Labels, Names *store.Strings
	Types         map[string]string // It has the entity types that the source gives to concept ids.
	Heads         []Head
	Examples      *Examples // It is nil if the model cannot explain.
	Reviews       dataset.Reviews

	// Analysed holds, in an experiment, the target's texts as fitting analysed them.
	Analysed map[string]*window.Document

	file     *store.File // A loaded model works from its memory.
	scanners sync.Pool   // of *dataset.Scanner

	copyLabels          sync.Once
	labelList, nameList store.List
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
	if m.file != nil {
		_ = m.file.Close() // It was only read.
	}
}

// Reviewed returns how many reviewed documents the model has learned.
func (m *Model) Reviewed() int { return len(m.Reviews.Documents) }

// HasReviewed reports whether the model passes a document through as reviewed.
func (m *Model) HasReviewed(document corpus.Document) bool {
	_, ok := m.Reviews.Find(document)
	return ok
}

// Overruled returns how many annotations of a target document's people its review lacks, if it has one.
func (m *Model) Overruled(document corpus.Document) int {
	review, ok := m.Reviews.Find(document)
	if !ok {
		return 0
	}
	return len(corpus.Lacking(corpus.ByPeople(document.Spans), review.Spans))
}
