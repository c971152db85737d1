package transfer

import (
	"slices"

	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/dataset"
	"github.com/postil/postil/host/internal/task/transfer/model"
	"github.com/postil/postil/host/internal/task/transfer/train"
)

// What tells a label that sits on phrases from one that sits on passages.
const (
	phraseWords  = 4    // A span of at most this many words is a phrase, unless it is a whole sentence.
	passageWords = 12   // A span of at least this many is a passage.
	phraseShare  = 0.75 // A label sits on phrases if this share of its spans are phrases.
)

// plans returns the heads that a model needs.
func plans(data *dataset.Dataset, settings model.Settings, in Inputs) (all []train.Plan) {
	onDocuments, onSpans := labelUses(data)
	if slices.Contains(onSpans, true) {
		all = spanPlans(data, settings, in, onSpans)
	}
	if in.Find && slices.Contains(onDocuments, true) {
		all = append(all, train.Plan{Kind: model.Documents, Labels: onDocuments})
	}
	return all
}

// labelUses says of each label whether it is on whole documents, and whether on spans.
// One that only a table names is on spans, unless no label is.
func labelUses(data *dataset.Dataset) (onDocuments, onSpans []bool) {
	onDocuments, onSpans = make([]bool, len(data.Labels)), make([]bool, len(data.Labels))
	for _, document := range data.Training {
		for _, label := range document.Labels {
			onDocuments[label] = true
		}
		for i := 0; document.Origin != dataset.LabelName && i < len(document.Annotations); i++ {
			onSpans[document.Annotations[i].Label] = true
		}
	}
	usual := onSpans
	if slices.Contains(onDocuments, true) && !slices.Contains(onSpans, true) {
		usual = onDocuments
	}
	for label := range usual {
		usual[label] = usual[label] || !onDocuments[label] && !onSpans[label]
	}
	return onDocuments, onSpans
}

// spanPlans returns the heads for the labels that are on spans.
func spanPlans(data *dataset.Dataset, settings model.Settings, in Inputs, onSpans []bool) (all []train.Plan) {
	if in.Given {
		all = append(all, train.Plan{Kind: model.Given})
	}
	switch find := settings.Windows.Find; {
	case !in.Find:
		return all
	case find == window.FindPhrases:
		return append(all, train.Plan{Kind: model.Phrases})
	case find == window.FindSentences && settings.Suggest.Calibrate:
		return append(all, train.Plan{Kind: model.Sentences})
	case find != window.FindAuto:
		return append(all, train.Plan{Kind: model.Tumbling})
	}
	onPhrases := phraseLabels(data)
	onPassages := make([]bool, len(onPhrases))
	for label, yes := range onPhrases {
		onPhrases[label], onPassages[label] = yes && onSpans[label], !yes && onSpans[label]
	}
	for _, plan := range []train.Plan{{Kind: model.Phrases, Labels: onPhrases}, {Kind: model.Sentences, Labels: onPassages}} {
		if slices.Contains(plan.Labels, true) {
			all = append(all, plan)
		}
	}
	return all
}

// spanShape is what a span's length says of its label.
type spanShape int

const (
	phraseShape spanShape = iota
	eitherShape
	passageShape
)

// phraseLabels says of each label whether it sits on words and phrases, rather
// than on passages. A span that could be either counts as the corpus's spans do
// on the whole.
func phraseLabels(data *dataset.Dataset) []bool {
	counts := make([][passageShape + 1]float64, len(data.Labels))
	onlyTable := data.OnlyTable()
	short, all := 0.5, 0.5 // With nothing but names to go by, labels sit on phrases.
	for _, document := range data.Training {
		if document.Origin == dataset.LabelName {
			// With nothing else to go by, definitions speak for passages, and so do long examples.
			if onlyTable && (document.Definition || len(document.Words) > phraseWords && len(data.Labels) <= dataset.MaxDefined) {
				all++
			}
			continue
		}
		for _, annotation := range document.Annotations {
			shape := shapeOf(document.Document, annotation.Span)
			if data.OnlySegments && shape == eitherShape && annotation.Len() <= phraseWords {
				shape = phraseShape // It stands alone only because it was cut out.
			}
			counts[annotation.Label][shape]++
			all++
			if shape == phraseShape {
				short++
			}
		}
	}
	onPhrases := make([]bool, len(data.Labels))
	for label, n := range counts {
		spans := n[phraseShape] + n[eitherShape] + n[passageShape]
		if spans == 0 { // Only a table names it.
			onPhrases[label] = 2*short >= all
		} else {
			onPhrases[label] = n[phraseShape]+n[eitherShape]*short/all >= phraseShare*spans
		}
	}
	return onPhrases
}

func shapeOf(doc *window.Document, span window.Span) spanShape {
	stops := func(i int) bool { return slices.Contains([]string{".", "!", "?", "؟", "\n"}, doc.Gap(i)) }
	hasStop := span.Len() > 1 && span.End > int(doc.Words[span.Hi-1].End)
	// In a transcript, a sentence can follow its speaker's name.
	isSentence := span.Len() > 1 && (span.Lo == 0 || stops(span.Lo) || hasStop && doc.Gap(span.Lo) == ":") && stops(span.Hi)
	switch {
	case span.Len() >= passageWords || isSentence && hasStop:
		return passageShape
	case span.Len() > phraseWords || isSentence:
		return eitherShape
	default:
		return phraseShape
	}
}
