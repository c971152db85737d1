// Package dataset reads and analyses what a model is fitted to: the source, the
// reviewed documents, the labels' names and the target.
package dataset

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"slices"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/ml/dense"
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/cache"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/platform/work"
)

// Errors of a source that there is nothing to learn from.
var (
	ErrEmptySource       = errors.New("the source has no documents")
	ErrUnannotatedSource = errors.New("the source has no annotations to learn from")
)

// Origin says which input a document comes from.
type Origin uint8

// The origins, in the order in which a dataset holds their documents.
const (
	Source Origin = iota
	Reviewed
	LabelName // The document is one name or synonym from a table of labels.
	Target
)

// Document is an analysed text with its annotations.
type Document struct {
	*window.Document
	ID     string
	Origin Origin
	// Annotations are sorted by span, then label. Those of a target document have no labels.
	Annotations []Annotation
	Knowledge
	// Proposals holds the candidates that plugins have proposed, in order.
	Proposals []window.Span
	// Definition says that the text is a label's definition, and so no phrase to look for.
	Definition bool
	// StandsIn says that it is a document of the target, which is learned from as one of the source.
	StandsIn bool
	// Vectors has an encoder's vector for each word, or no rows if the document was not encoded.
	Vectors dense.Compact
}

// InTarget reports whether the document's text is from the target's domain.
func (d *Document) InTarget() bool { return d.Origin == Target || d.Origin == Reviewed || d.StandsIn }

// Annotation is a span with the number of its label.
type Annotation struct {
	window.Span
	Label uint32
}

// Dataset is the analysed inputs. It never changes, since the trials of an experiment share it.
type Dataset struct {
	Key      cache.Key // It is set only where there is a cache.
	Analyzer Analyzer  // It is that of the target's language.
	// Languages is set only with Inputs.OwnLanguage.
	Languages Languages
	Words     *text.Corpus

	Types  map[string]string // The entity type of each label that has one.
	Labels []string          // They are sorted, and a label's number is its position.
	Names  []string          // The name of each label, if there was a table of labels.

	// Training holds the source's documents, then the reviewed ones, then the labels' names.
	Training []Document
	Target   []Document
	Reviews  Reviews
	// OnlySegments says that the source is coded segments without the text around them.
	OnlySegments bool

	sourceDocuments int
	breaks          [][]text.Range // Each document's sentences, if a tokenizer has cut them.
}

// Source returns the training documents that come from the source.
func (d *Dataset) Source() []Document { return d.Training[:d.sourceDocuments] }

// Documents returns the training documents, followed by the target's if asked.
func (d *Dataset) Documents(withTarget bool) (all []*Document) {
	for i := range d.Training {
		all = append(all, &d.Training[i])
	}
	for i := 0; withTarget && i < len(d.Target); i++ {
		all = append(all, &d.Target[i])
	}
	return all
}

// CountAnnotations returns the number of annotations in the documents.
func CountAnnotations(documents []Document) (count int) {
	for _, document := range documents {
		count += len(document.Annotations)
	}
	return count
}

// New reads and analyses the inputs.
func New(ctx context.Context, language text.Settings, features window.Settings, in Inputs) (*Dataset, error) {
	raw, err := read(ctx, in)
	if err != nil {
		return nil, err
	}
	var key cache.Key
	if cache.Active(ctx) {
		key = raw.key().With(language, features.Windows.Around, features.Columns.Abbreviations, features.Columns.Likeness, in.Tokenizer.Key())
		if features.Columns.Vectors != "" {
			sum, err := files.Hash(string(features.Columns.Vectors))
			if err != nil {
				return nil, err
			}
			key = key.With(sum)
		}
	}
	return cache.Get(ctx, key, func() (*Dataset, error) {
		d := &Dataset{Key: key, Words: raw.words, Reviews: NewReviews(raw.documents[Reviewed]), sourceDocuments: len(raw.documents[Source])}
		for i, review := range d.Reviews.Documents {
			raw.documents[Reviewed][i] = review.WithoutPrior()
		}
		if d.sourceDocuments+len(d.Reviews.Documents)+len(raw.table) == 0 {
			return nil, ErrEmptySource
		}
		raw.documents[Target] = slices.DeleteFunc(raw.documents[Target], func(document corpus.Document) bool {
			_, reviewed := d.Reviews.Find(document)
			return reviewed
		})
		d.Analyzer.Features, d.OnlySegments = features, raw.onlySegments
		d.Types = commonestTypes(slices.Concat(raw.documents[:Target]...))
		if err := d.analyseWithAffixes(ctx, language, raw); err != nil || len(in.Tokenizer) == 0 {
			return d, err
		}
		return d, d.reanalyse(ctx, in.Tokenizer, language, raw)
	})
}

// analyseWithAffixes analyses the inputs, and again if the source's spans show affixes.
func (d *Dataset) analyseWithAffixes(ctx context.Context, language text.Settings, raw *rawInputs) error {
	// The published method, whose windows lie around a span's middle, keeps its words whole.
	if err := d.analyse(ctx, language, raw); err != nil || d.Analyzer.Features.Windows.Around == window.AroundMiddle {
		return err
	}
	d.Analyzer.Affixes = findAffixes(d.Training)
	if d.Analyzer.Affixes.IsZero() {
		return nil
	}
	d.Words = &text.Corpus{Affixes: d.Analyzer.Affixes}
	return d.analyse(ctx, language, raw)
}

func (d *Dataset) analyse(ctx context.Context, language text.Settings, raw *rawInputs) (err error) {
	progress := work.Start(ctx, "analysing", 0)
	defer progress.Done()
	var (
		texts     []string
		read      []*corpus.Document
		documents []Document
	)
	for origin := range raw.documents {
		for i, document := range raw.documents[origin] {
			texts = append(texts, document.Text)
			read = append(read, &raw.documents[origin][i])
			documents = append(documents, Document{ID: document.ID, Origin: Origin(origin)})
		}
	}
	training := len(documents) - len(raw.documents[Target])
	d.Training, d.Target = documents[:training], documents[training:]
	for i, row := range raw.table {
		d.Table()[i].Definition = row.definition
	}
	source := texts[:cmp.Or(d.sourceDocuments, training)]
	if raw.ownLanguage {
		d.Languages = languagesOf(language, source, texts[training:])
		if d.Languages.Target != "" && !d.Languages.Differ() && text.AreTerms(source...) {
			source = texts[training:]
		}
	}
	d.Analyzer.Text, err = text.New(language, source...)
	if err != nil {
		return err
	}
	labels := make([][]uint32, len(documents))
	err = work.All(ctx,
		func() error { return d.numberLabels(raw, labels) },
		func() error {
			if err := d.Words.Scan(ctx, work.Items(texts[len(d.Words.Tokens):])); err != nil {
				return err
			}
			return d.Words.Reduce(ctx, d.Analyzer.Text)
		})
	if err != nil {
		return err
	}
	d.Analyzer.Substitutes, err = d.findSubstitutes(ctx)
	if err != nil {
		return err
	}
	forms, err := window.NewForms(ctx, d.Words, d.Analyzer.form)
	if err != nil {
		return err
	}
	targetForms := forms
	if d.Languages.Differ() && language.Language != "none" {
		d.Analyzer, err = d.Analyzer.forTarget(d.Languages)
		if err != nil {
			return err
		}
		targetForms, err = window.NewForms(ctx, d.Words, func(spelling string, _ text.Word) window.Form { return d.Analyzer.describe(spelling) })
		if err != nil {
			return err
		}
	}
	return work.For(ctx, len(documents), func(_, i int) error {
		forms := forms
		if documents[i].InTarget() {
			forms = targetForms
		}
		documents[i].Document = window.NewDocument(texts[i], d.Words.Tokens[i], forms, d.Analyzer.Features)
		if d.breaks != nil {
			documents[i].Breaks = d.breaks[i]
		}
		documents[i].Annotations = Locate(documents[i].Document, read[i].Spans, labels[i])
		if i < training {
			d.learn(&documents[i], *read[i])
		}
		progress.Add(1)
		return nil
	})
}

// numberLabels sorts the labels, and writes into numbers those of each training document's spans.
func (d *Dataset) numberLabels(raw *rawInputs, numbers [][]uint32) error {
	var met text.Vocabulary
	i := 0
	for _, documents := range raw.documents[:Target] {
		for _, document := range documents {
			numbers[i] = make([]uint32, len(document.Spans))
			for j, span := range document.Spans {
				if span.Label == "" {
					return document.Unlabelled(span)
				}
				numbers[i][j] = undecided
				if span.Label != Undecided {
					numbers[i][j] = met.Add(span.Label)
				}
			}
			for _, label := range document.Labels {
				if label.Label != Undecided && label.Label != "" {
					met.Add(label.Label)
				}
			}
			i++
		}
	}
	if len(met.Words) == 0 {
		return ErrUnannotatedSource
	}
	d.Labels = slices.Clone(met.Words)
	slices.Sort(d.Labels)
	sorted := make([]uint32, len(d.Labels))
	for i, label := range d.Labels {
		sorted[met.Add(label)] = uint32(i)
	}
	for _, labels := range numbers {
		for j := range labels {
			if labels[j] != undecided {
				labels[j] = sorted[labels[j]]
			}
		}
	}
	if len(raw.labels) > 0 {
		d.Names = make([]string, len(d.Labels))
	}
	for _, label := range raw.labels {
		if i, found := met.Find(label.ID); found {
			d.Names[sorted[i]] = label.Name
		}
	}
	return nil
}

// Locate returns the distinct annotations of spans, sorted. labels has the number of each span's label, or is nil.
func Locate(doc *window.Document, spans []corpus.Span, labels []uint32) []Annotation {
	annotations := make([]Annotation, len(spans))
	for i, span := range spans {
		annotations[i].Span = doc.At(text.Range{Start: doc.Points.Byte(span.Start), End: doc.Points.Byte(span.End)})
		if labels != nil {
			annotations[i].Label = labels[i]
		}
	}
	return Sorted(annotations)
}

// Sorted returns the distinct annotations by span, then label. It reuses the slice.
func Sorted(annotations []Annotation) []Annotation {
	slices.SortFunc(annotations, func(a, b Annotation) int {
		return cmp.Or(a.Start-b.Start, a.End-b.End, cmp.Compare(a.Label, b.Label))
	})
	return slices.Compact(annotations)
}

// Halves splits the training documents at random into the folds 0 and 1. Of each two
// documents in a row, each fold gets one, so both follow any order that the corpus has.
// A label's name is never held out, and has the fold -1.
func (d *Dataset) Halves(seed uint64) []int {
	folds := slices.Repeat([]int{-1}, len(d.Training))
	random := rand.New(rand.NewPCG(seed, 2))
	for i, document := range d.Training {
		switch {
		case document.Origin == LabelName:
		case i%2 == 0:
			folds[i] = random.IntN(2)
		default:
			folds[i] = 1 - folds[i-1]
		}
	}
	return folds
}
