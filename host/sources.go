package host

import (
	"context"
	"strings"
	"sync"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/labels"
)

// ReadLabels reads a table of labels, a codebook, or a vocabulary in SKOS, OWL or OBO.
// The encoding is that of a text file, or empty for UTF-8.
func ReadLabels(path, encoding string) ([]Label, error) {
	read, err := format.ReadLabels(path, encoding)
	return convertAll(read, func(l corpus.Label) Label { return Label(l) }), err
}

// LabelMap gives labels new names. Labels with one new name are merged, an empty name
// drops the label, and a label that is not listed stays.
type LabelMap map[string]string

// ReadLabelMap reads a table with the columns from and to.
func ReadLabelMap(path, encoding string) (LabelMap, error) {
	m, err := labels.ReadMap(path, encoding)
	return LabelMap(m), err
}

// Apply returns the documents with the new labels.
func (m LabelMap) Apply(documents Corpus) Corpus {
	return convertEach(documents, func(d Document) Document {
		mapper := labels.Mapper{Map: labels.Map(m)}
		return publicDocument(mapper.Document(d.internal()))
	})
}

// Join returns several corpora as one, such as the sources of a Training. An id that an
// earlier corpus has too gets the number of its own corpus, from 1, before it: "2/d1".
func Join(corpora ...Corpus) Corpus {
	return publicCorpus(format.Join(convertAll(corpora, internalCorpus)))
}

// sources returns the job's sources as one corpus, and the labels of its tables. A source
// that is a table of labels counts among those. Both have been through the job's map.
func (j TransferJob) sources(ctx context.Context) (corpus.Stream, []corpus.Label, error) {
	var (
		corpora []corpus.Stream
		paths   []string
		tables  [][]corpus.Label
	)
	if j.Labels != "" {
		paths = append(paths, j.Labels)
	}
	for _, path := range append([]string{j.Source}, j.Sources...) {
		if format.IsLabelTable(path, j.In.internal()) {
			paths = append(paths, path)
		} else {
			corpora = append(corpora, format.ReadAndWarn(ctx, path, j.In.internal()))
		}
	}
	for _, path := range paths {
		table, err := format.ReadLabels(path, j.In.Encoding)
		if err != nil {
			return nil, nil, err
		}
		tables = append(tables, table)
	}
	return mapLabels(ctx, j.Map, j.In.Encoding, inFullTexts(ctx, format.Join(corpora), j.Documents, j.In), labels.Merge(tables...))
}

// inFullTexts places a corpus's coded segments in the texts at path, if one is given.
func inFullTexts(ctx context.Context, coded corpus.Stream, path string, in Format) corpus.Stream {
	if path == "" {
		return coded
	}
	return format.LogFlaws(ctx, format.PlaceSegments(coded, format.Read(path, format.Options{Encoding: in.Encoding})))
}

// mapLabels applies the map at path, if there is one, to a corpus and a table of labels.
// After the first whole pass over the corpus, it warns of rows that matched nothing.
func mapLabels(ctx context.Context, path, encoding string, documents corpus.Stream, table []corpus.Label) (corpus.Stream, []corpus.Label, error) {
	if path == "" {
		return documents, table, nil
	}
	m, err := labels.ReadMap(path, encoding)
	if err != nil {
		return nil, nil, err
	}
	var warn sync.Once
	mapped := func(yield func(corpus.Document, error) bool) {
		mapper := labels.Mapper{Map: m}
		for document, err := range documents {
			if !yield(mapper.Document(document), err) || err != nil {
				return
			}
		}
		warn.Do(func() {
			mapper.Labels(table)
			if unused := mapper.Unused(); len(unused) > 0 {
				hclog.FromContext(ctx).Warn("the map has labels that occur nowhere", "map", path, "labels", len(unused), "first", strings.Join(unused[:min(5, len(unused))], ", "))
			}
			if mapper.Merged > 0 {
				hclog.FromContext(ctx).Warn("the map makes one span of several at the same place, which keeps the notes of only one", "spans", mapper.Merged)
			}
		})
	}
	mapper := labels.Mapper{Map: m}
	return mapped, mapper.Labels(table), nil
}
