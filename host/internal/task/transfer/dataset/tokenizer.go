package dataset

import (
	"context"

	"github.com/postil/postil/host/internal/nlp/text"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/platform/work"
	"github.com/postil/postil/host/internal/plugin/strategy"
	"github.com/postil/postil/sdk"
)

// Tokenizer is the tokenizer that a config chooses, or is empty.
type Tokenizer = strategy.Chain[sdk.Tokenizer]

// retokenize shows a tokenizer the default words of a text, and returns its words, which have
// no forms yet, and its sentences, or nil if it has none of its own. It overwrites tokens.
func retokenize(ctx context.Context, tokenizer Tokenizer, content string, tokens []text.Token) (_ []text.Token, sentences []text.Range, _ error) {
	answer, err := tokenizer[0].With(ctx).Tokenize((&window.Document{Text: content, Words: tokens}).ForPlugins())
	if err != nil {
		return nil, nil, err
	}
	if len(answer.Words) > 0 {
		tokens = tokens[:0]
	}
	for _, word := range answer.Words {
		tokens = append(tokens, text.Token{Start: word.Start, End: word.End})
	}
	for _, sentence := range answer.Sentences {
		sentences = append(sentences, text.Range{Start: int(sentence.Start), End: int(sentence.End)})
	}
	return tokens, sentences, nil
}

// AnalyseWith is Analyse with a tokenizer, if there is one.
func (s *Scanner) AnalyseWith(ctx context.Context, tokenizer Tokenizer, content string) (*window.Document, error) {
	if len(tokenizer) == 0 {
		return s.Analyse(content), nil
	}
	s.words.Trim()
	tokens, sentences, err := retokenize(ctx, tokenizer, content, s.words.Cut(s.tokens[:0], content))
	if err != nil {
		return nil, err
	}
	s.tokens = tokens
	s.words.Number(tokens, content)
	doc := window.NewDocument(content, tokens, s.words.Forms, s.features)
	doc.Breaks = sentences
	return doc, nil
}

// reanalyse analyses the inputs again, with the words and sentences of a tokenizer.
func (d *Dataset) reanalyse(ctx context.Context, tokenizer Tokenizer, language text.Settings, raw *rawInputs) error {
	documents := d.Documents(true)
	tokens, sentences := make([][]text.Token, len(documents)), make([][]text.Range, len(documents))
	cutter := text.Scanner[struct{}]{Affixes: d.Analyzer.Affixes}
	err := work.For(ctx, len(documents), func(_, i int) (err error) {
		tokens[i], sentences[i], err = retokenize(ctx, tokenizer, documents[i].Text, cutter.Cut(nil, documents[i].Text))
		return err
	})
	if err != nil {
		return err
	}
	d.Words, d.breaks = &text.Corpus{}, sentences
	for i, doc := range documents {
		d.Words.Add(doc.Text, tokens[i])
	}
	return d.analyse(ctx, language, raw)
}
