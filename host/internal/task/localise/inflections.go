package localise

import (
	"slices"
	"strings"

	"github.com/postil/postil/host/internal/task/localise/bitext"
	"github.com/postil/postil/host/internal/task/localise/decode"
	"github.com/postil/postil/host/internal/task/localise/feature"
	"github.com/postil/postil/host/internal/task/localise/spelling"
	"github.com/postil/postil/host/internal/task/localise/trie"
)

// byAnalogy returns options for an inflected source word: the best options of its base form, inflected likewise.
func (e *engine) byAnalogy(word bitext.Word, base []decode.Option) (options []decode.Option) {
	base = slices.DeleteFunc(slices.Clone(base), func(o decode.Option) bool { return len(o.Target) != 1 || o.Features[feature.Inflected] > 0 })
	for _, o := range e.topOptions(base, inflectedTop) {
		o.Features[feature.Shortened], o.Features[feature.Analogy] = 0, 1
		forms := e.general.analogies.Inflect(e.corpus.Target.Words[o.Target[0]], spelling.SuffixClass(e.corpus.Source.Words[word]))
		for i := range forms {
			forms[i].Score = forms[i].ClassScore // Only the suffix's own rules say anything.
		}
		options = e.appendForms(options, o, forms)
	}
	return options
}

// appendForms appends an option of one word in each of the forms that the vocabulary has.
func (e *engine) appendForms(options []decode.Option, o decode.Option, forms []spelling.Form) []decode.Option {
	for _, form := range forms {
		word, ok := e.corpus.Target.Find(form.Word)
		if !ok {
			continue
		}
		f := o.Features
		f[feature.Inflected], f[feature.Inflection], f[feature.ClassInflection] = 1, form.Score, form.ClassScore
		if !e.attested(word) {
			f[feature.NewForm] = 1
		}
		options = append(options, decode.Option{Target: []bitext.Word{word}, Features: f, Origin: o.Origin})
	}
	return options
}

// isBaseForm reports whether word is other without an ending, give or take its own last letter.
func isBaseForm(word, other string) bool {
	return len(word) < len(other) && strings.HasPrefix(other, strings.TrimSuffix(word, bitext.Ending(word, 1)))
}

// inflect returns the other forms that a translation of a source word may have.
func (e *engine) inflect(source bitext.Word, word string) []spelling.Form {
	if !e.settings.Inflections {
		return nil
	}
	return e.general.inflections.Inflect(word, e.sourceClasses.Of[source])
}

// generateInflections adds the forms of the words' translations to the vocabulary. The training data
// seldom have a rare adjective in every gender and number.
func (e *engine) generateInflections(nodes []uint32) {
	target := &e.corpus.Target
	for _, node := range nodes {
		edge := e.phrases.Edges[node]
		if edge.Parent != trie.Root {
			continue
		}
		for _, word := range append([]bitext.Word{edge.Symbol}, e.variants[edge.Symbol]...) {
			for _, row := range e.rows(e.phrases.Child(trie.Root, word)) {
				if len(row.Target) != 1 {
					continue
				}
				forms := e.inflect(word, target.Words[row.Target[0]])
				if word != edge.Symbol {
					forms = append(forms, e.general.analogies.Inflect(target.Words[row.Target[0]], 0)...)
				}
				for _, form := range forms {
					target.Add(form.Word)
				}
			}
		}
	}
}
