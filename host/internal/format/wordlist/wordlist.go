// Package wordlist reads the inputs that adapt word vectors: lists of key terms,
// lists of word pairs, and the texts of a domain.
package wordlist

import (
	"regexp"
	"strings"
	"sync"

	"github.com/postil/postil/host/internal/format"
	"github.com/postil/postil/host/internal/format/table"
	"github.com/postil/postil/host/internal/nlp/wordvec"
	"github.com/postil/postil/host/internal/platform/files"
)

// Files implements wordvec.Inputs.
type Files struct{}

// Texts returns the text of each document of a corpus.
func (Files) Texts(path, formatName, encoding string) (texts []string, err error) {
	for document, err := range format.Read(path, format.Options{Format: formatName, Encoding: encoding}) {
		if err != nil {
			return nil, err
		}
		texts = append(texts, document.Text)
	}
	return texts, nil
}

var remark = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\([^()]*\)|\[[^\[\]]*\]`) })

// Dictionary reads a list with a term on each line, or a table. The terms of
// a table are in the column headed by the domain's language or by "term", or else
// in the first. Remarks in brackets are left out, and | ; ؛ and ، separate synonyms.
func (Files) Dictionary(path, encoding string, domain *wordvec.Domain) (*wordvec.Dictionary, error) {
	language := domain.Analyzer.Settings().Language
	column := table.Column{Name: language, Aliases: []string{"term", "terms", "key term", "name", "label"}}
	if name, ok := map[string]string{"en": "english", "ar": "arabic"}[language]; ok {
		column.Aliases = append([]string{name}, column.Aliases...)
	}
	d := wordvec.NewDictionary(domain)
	empty := true
	for row, err := range table.Read(path, table.Options{Columns: []table.Column{column}, Encoding: encoding, Plain: true}) {
		if err != nil {
			return nil, err
		}
		cell := remark().ReplaceAllString(row.Get(language), " ")
		for term := range strings.FieldsFuncSeq(cell, func(r rune) bool { return strings.ContainsRune("|;؛،\r\n", r) }) {
			if err := d.Add(term); err != nil {
				return nil, files.At(path, row.Line, err)
			}
			empty = false
		}
	}
	if empty {
		return nil, files.Errorf(path, 0, "the dictionary has no terms")
	}
	return d, nil
}
