package localise

import (
	"context"
	"slices"

	"github.com/hashicorp/go-hclog"

	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
)

// translateRest translates the labels that have no translation. It also returns the best
// text for each label of the ontology, which is empty for the others.
func (a *adaptedSystem) translateRest(ctx context.Context) (labels []Label, best []string, err error) {
	var pending, positions []int
	for i, l := range a.labels {
		if l.Existing != "" {
			continue
		}
		if len(l.words) > 0 {
			pending, positions = append(pending, i), append(positions, len(labels))
		} else {
			hclog.FromContext(ctx).Warn("left a label untranslated", "id", l.ID(), "tokens", len(l.tokens), "limit", decode.MaxTokens)
		}
		labels = append(labels, Label{ID: l.ID(), Text: a.written[i].Text})
	}
	progress := work.Start(ctx, "translating", len(pending))
	defer progress.Done()
	e, err := a.newEngine(ctx, pending, a.pairs(bitext.Known), a.general.cognates)
	if err != nil {
		return nil, nil, err
	}
	best = make([]string, len(a.labels))
	err = e.translate(ctx, &a.weights, max(nBest, 1+a.settings.Alternatives), func(i int, found []decode.Translation) {
		translations := a.render(pending[i], found)
		labels[positions[i]].Translations, best[pending[i]] = translations, translations[0].Text
		progress.Add(1)
	})
	if err == nil {
		logOutcome(ctx, labels, len(a.labels)-len(labels))
	}
	return labels, best, err
}

// render turns label i's n-best list into text with confidences. If the best translation
// only copies words, the result is the label itself, and nothing speaks for it.
func (a *adaptedSystem) render(i int, found []decode.Translation) (translations []Translation) {
	l := &a.labels[i]
	found = a.wellFormed(l, found)
	if len(found) == 0 || !slices.ContainsFunc(found[0].Steps, func(s decode.Step) bool { return s.Option.Origin != fromCopy }) {
		return []Translation{{Text: a.written[i].Text, Origins: []string{fromCopy}}}
	}
	scores := make([]float64, len(found))
	for k := range found {
		scores[k] = float64(found[k].Score)
	}
	confidences := a.calibration.confidences(scores, &found[0].Features, len(l.words))
	for k := range min(len(found), 1+a.settings.Alternatives) {
		t := Translation{Text: a.style.write(a.corpus, l, &found[k]), Confidence: confidences[k]}
		for _, step := range found[k].Steps {
			if !slices.Contains(t.Origins, step.Option.Origin) {
				t.Origins = append(t.Origins, step.Option.Origin)
			}
		}
		translations = append(translations, t)
	}
	return translations
}

// wellFormed drops the translations without a word, and those with stray marks if there are others.
func (a *adaptedSystem) wellFormed(l *label, found []decode.Translation) []decode.Translation {
	target := &a.corpus.Target
	found = slices.DeleteFunc(found, func(t decode.Translation) bool {
		return !slices.ContainsFunc(t.Target, func(word bitext.Word) bool { return !bitext.IsPunctuation(target.Words[word]) })
	})
	sound := func(t decode.Translation) bool { return len(strayMarks(l.tokens, target.Tokens(t.Target))) == 0 }
	if !slices.ContainsFunc(found, sound) {
		return found
	}
	return slices.DeleteFunc(found, func(t decode.Translation) bool { return !sound(t) })
}

// logOutcome counts the labels that were translated apart from those that were only copied.
func logOutcome(ctx context.Context, labels []Label, kept int) {
	var translated int
	var copied []string
	for _, l := range labels {
		switch {
		case len(l.Translations) == 0:
		case slices.Equal(l.Translations[0].Origins, []string{fromCopy}):
			copied = append(copied, l.Text)
		default:
			translated++
		}
	}
	log := hclog.FromContext(ctx)
	if translated > 0 {
		log.Info("translated", "labels", translated, "kept", kept)
	}
	if len(copied) > 0 {
		log.Warn("copied labels as they are, since the data give nothing for their words", "labels", len(copied), "first", copied[0])
	}
	if len(labels) == 0 {
		log.Warn("nothing to do: every label in the language of --from has one in that of --to already", "labels", kept)
	}
}
