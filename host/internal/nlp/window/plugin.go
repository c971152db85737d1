package window

import (
	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/sdk"
)

// Custom is the group of the features that plugins add. Their values are used as they
// are, so the group has neither a share nor a reserved feature.
const Custom = groupCount

// customPrefix starts the names of those features.
const customPrefix = "plugin:"

// CustomFeature returns a feature that the i-th plugin names. No later stage takes a
// negative value, so that becomes a positive value of a twin feature.
func CustomFeature(plugin int, name string, value float32) Feature {
	namespace := 2 * uint64(plugin)
	if value < 0 {
		namespace, value = namespace+1, -value
	}
	return Feature{Key: key(Custom, Mix(NewAtom(name).Hash, namespace)), Value: value, Word: -1}
}

// CustomName returns the name under which adapters see such a feature.
func CustomName(name string) string { return customPrefix + name }

// sentences returns the ranges of the document's sentences.
func (d *Document) sentences() []text.Range {
	if d.Breaks != nil {
		return d.Breaks
	}
	return text.Sentences(d.Text)
}

// ForPlugins returns the document as plugins see it.
func (d *Document) ForPlugins() sdk.Document {
	sentences := d.sentences()
	view := sdk.Document{Text: d.Text, Words: make([]sdk.Range, len(d.Words)), Sentences: make([]sdk.Range, len(sentences))}
	for i, word := range d.Words {
		view.Words[i] = sdk.Range{Start: word.Start, End: word.End}
	}
	for i, sentence := range sentences {
		view.Sentences[i] = sdk.Range{Start: uint32(sentence.Start), End: uint32(sentence.End)}
	}
	return view
}
