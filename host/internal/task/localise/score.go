package localise

import (
	"cmp"

	"github.com/postil/postil/host/internal/ml/metric"
	"github.com/postil/postil/host/internal/platform/files"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/ontology"
)

// MaxScored is the length in bytes of the longest translation that is scored. TER takes
// time in proportion to its square.
const MaxScored = 2048

// Segment is a unit of evaluation: a label's reference translation and a system's, which may be empty.
type Segment struct{ Label, Reference, Translation string }

// ReadSegments pairs each reference in gold with the translation in predicted. Labels that the
// original ontology had translated are left out. All three files are ontologies or label lists.
func ReadSegments(original, gold, predicted, from, to string) (segments []Segment, err error) {
	var read [3]*ontology.Ontology
	for i, path := range []string{original, gold, predicted} {
		read[i], err = ontology.Read(path, ontology.Options{From: from, To: to})
		if err != nil {
			return nil, err
		}
	}
	given, predictions, found := translationsOf(read[0]), translationsOf(read[2]), false
	for _, l := range read[1].Labels {
		if max(len(l.Existing), len(predictions(&l))) > MaxScored {
			return nil, files.Errorf(gold, 0, "a translation of %s is longer than the limit of %d bytes for scoring", l.ID(), MaxScored)
		}
		if l.Existing != "" && given(&l) == "" {
			segments, found = append(segments, Segment{l.Text, l.Existing, predictions(&l)}), found || predictions(&l) != ""
		}
	}
	if !found {
		return nil, files.Errorf(gold, 0, "none of its translations is of a label that %s newly translates: do their ids differ?", predicted)
	}
	return segments, nil
}

// translationsOf returns a search for a label's translation in o: by its id and text or, failing that, by its id.
func translationsOf(o *ontology.Ontology) func(*ontology.Label) string {
	texts := map[[2]string]string{}
	for _, l := range o.Labels {
		texts[[2]string{l.ID(), l.Text}], texts[[2]string{l.ID()}] = l.Existing, cmp.Or(texts[[2]string{l.ID()}], l.Existing)
	}
	return func(l *ontology.Label) string {
		if text, ok := texts[[2]string{l.ID(), l.Text}]; ok {
			return text
		}
		return texts[[2]string{l.ID()}]
	}
}

// Score measures translations into the given language.
func Score(segments []Segment, language string) (*metric.Scores, error) {
	analyzer, err := bitext.Analyzer(language, true)
	if err != nil {
		return nil, err
	}
	var translations, references []string
	for _, j := range segments {
		translations, references = append(translations, j.Translation), append(references, j.Reference)
	}
	return metric.Translations(translations, references, func(word string) string { return analyzer.Word(word).Term }), nil
}
