package transfer

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// origin says where a lesson comes from.
type origin uint8

const (
	fromSource origin = iota
	fromReview
	fromLabels // one name or synonym
	fromTarget
)

// lesson is an analysed document with its annotations.
type lesson struct {
	*window.Document
	id     string
	origin origin
	marks  []mark // by place, then label; the target's have no labels
}

// mark is an annotation.
type mark struct {
	window.Span
	label uint32
}

// study is the analysed inputs. It never changes, since experiments share it.
type study struct {
	key      cache.Key
	analyzer *text.Analyzer
	words    *text.Corpus
	likes    likeness

	labels, names  []string // sorted by label
	source, target []lesson // the source has the reviewed documents and the names too
	reviewed       reviews

	documents, annotations int // of the source proper
}

func newStudy(ctx context.Context, cfg *Config, in Inputs) (*study, error) {
	if !cfg.Training.Suggestions {
		in.Source = withoutSuggestions(in.Source, hclog.FromContext(ctx))
	}
	m, err := gather(ctx, in)
	if err != nil {
		return nil, err
	}
	var key cache.Key
	if cache.Active(ctx) {
		key = m.key().With(cfg.Text, cfg.Windows.Around, cfg.Columns.Abbreviations, cfg.Columns.Likeness)
		if cfg.Columns.Vectors != "" {
			sum, err := files.Hash(string(cfg.Columns.Vectors))
			if err != nil {
				return nil, err
			}
			key = key.With(sum)
		}
	}
	return cache.Get(ctx, key, func() (*study, error) {
		s := &study{key: key, reviewed: newReviews(m.Documents[fromReview])}
		m.Documents[fromTarget] = slices.DeleteFunc(m.Documents[fromTarget], func(d corpus.Document) bool {
			_, reviewed := s.reviewed.find(d)
			return reviewed
		})
		if s.documents = len(m.Documents[fromSource]); s.documents == 0 {
			return nil, ErrEmptySource
		}
		return s, s.analyse(ctx, cfg, m)
	})
}

// listLabels sorts the labels, and returns the number of each span's, by document.
// It refuses a source that has none.
func (s *study) listLabels(m *material) (numbers [][]uint32, err error) {
	var met text.Vocabulary
	for from, documents := range m.Documents[:fromTarget] {
		for _, document := range documents {
			own := make([]uint32, len(document.Spans))
			for i, span := range document.Spans {
				if span.Label == "" {
					return nil, document.Unlabelled(span)
				}
				own[i] = met.Add(span.Label)
			}
			if numbers = append(numbers, own); origin(from) == fromSource {
				s.annotations += len(own)
			}
		}
	}
	if len(met.Words) == 0 {
		return nil, ErrUnannotatedSource
	}
	s.labels = slices.Clone(met.Words)
	slices.Sort(s.labels)
	sorted := make([]uint32, len(s.labels))
	for i, label := range s.labels {
		sorted[met.Add(label)] = uint32(i)
	}
	for _, own := range numbers {
		for i := range own {
			own[i] = sorted[own[i]]
		}
	}
	if len(m.Labels) > 0 {
		s.names = make([]string, len(s.labels))
	}
	for _, label := range m.Labels {
		if i, found := met.Find(label.ID); found {
			s.names[sorted[i]] = label.Name
		}
	}
	return append(numbers, make([][]uint32, len(m.Documents[fromTarget]))...), nil
}

func (s *study) analyse(ctx context.Context, cfg *Config, m *material) (err error) {
	progress := work.Start(ctx, "analysing", 0)
	defer progress.Done()
	var (
		texts   []string
		spans   [][]corpus.Span
		lessons []lesson
	)
	for from, documents := range m.Documents {
		for _, document := range documents {
			texts, spans = append(texts, document.Text), append(spans, document.Spans)
			lessons = append(lessons, lesson{id: document.ID, origin: origin(from)})
		}
	}
	if s.analyzer, err = text.New(cfg.Text, texts[:s.documents]...); err != nil {
		return cfg.Errorf("text.language", "%w", err)
	}
	var labels [][]uint32
	s.words = m.words
	err = work.All(ctx,
		func() (err error) { labels, err = s.listLabels(m); return err },
		func() error {
			if err := s.words.Scan(ctx, work.Items(texts[len(s.words.Tokens):])); err != nil {
				return err
			}
			return s.words.Reduce(ctx, s.analyzer)
		})
	if err != nil {
		return err
	}
	s.source, s.target = lessons[:len(lessons)-len(m.Documents[fromTarget])], lessons[len(lessons)-len(m.Documents[fromTarget]):]
	if s.likes, err = s.findLikes(ctx, cfg.Columns); err != nil {
		return err
	}
	forms, err := window.NewForms(ctx, s.words, s.likes.describe)
	if err != nil {
		return err
	}
	return work.For(ctx, len(lessons), func(_, i int) error {
		l := &lessons[i]
		l.Document = window.NewDocument(texts[i], s.words.Tokens[i], forms, cfg.windowing())
		l.marks = l.mark(spans[i], labels[i])
		progress.Add(1)
		return nil
	})
}

func (l *lesson) mark(spans []corpus.Span, labels []uint32) []mark {
	marks := make([]mark, len(spans))
	for i, span := range spans {
		marks[i].Span = placeOf(l.Document, span)
		if l.origin != fromTarget {
			marks[i].label = labels[i]
		}
	}
	slices.SortFunc(marks, func(a, b mark) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.label, b.label))
	})
	return slices.Compact(marks)
}

func placeOf(doc *window.Document, span corpus.Span) window.Span {
	return doc.At(text.Range{Start: doc.Points.Byte(span.Start), End: doc.Points.Byte(span.End)})
}
