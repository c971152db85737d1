package openie

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"unicode/utf16"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/codec"
	"github.com/postil/postil/host/internal/format/offsetmap"
	"github.com/postil/postil/host/internal/format/records"
	"github.com/postil/postil/host/internal/platform/rawjson"
)

// MaxTokenGap is the most characters that may be missing before a token of CoreNLP's.
const MaxTokenGap = 1 << 16

// coreNLP is the JSON output of Stanford CoreNLP, whose offsets count UTF-16 units.
type coreNLP struct {
	ID        rawjson.Word `json:"docId"`
	Sentences []struct {
		Triples []struct {
			Subject  string `json:"subject"`
			Relation string `json:"relation"`
			Object   string `json:"object"`
		} `json:"openie"`
		Tokens []struct {
			Word     string         `json:"word"`
			Original string         `json:"originalText"`
			Before   *string        `json:"before"`
			After    string         `json:"after"`
			Begin    offsetmap.JSON `json:"characterOffsetBegin"`
		} `json:"tokens"`
	} `json:"sentences"`
}

// readCoreNLP puts the text together from the tokens, which are in the document's metadata.
func readCoreNLP(d *corpus.Document, options codec.Options) error {
	parsed, err := records.Decode[coreNLP](d.Origin.Meta)
	if err != nil {
		return err
	}
	var text strings.Builder
	points, units, after := 0, 0, ""
	add := func(s string) {
		text.WriteString(s)
		for _, r := range s {
			points, units = points+1, units+utf16.RuneLen(r)
		}
	}
	for _, sentence := range parsed.Sentences {
		if len(sentence.Tokens) == 0 {
			return errors.New(`a sentence has no "tokens", so its text is unknown`)
		}
		start := 0
		for i, token := range sentence.Tokens {
			switch gap := token.Begin.Value - units; {
			case token.Before != nil:
				add(*token.Before)
			case gap > MaxTokenGap || gap > 1 && units > 2*len(d.Origin.Meta)+MaxTokenGap:
				return fmt.Errorf("more than the limit of %d characters are missing before a token", MaxTokenGap)
			case token.Begin.Given:
				add(strings.Repeat(" ", max(0, gap)))
			case points > 0:
				add(" ")
			}
			if i == 0 {
				start = points
			}
			add(cmp.Or(token.Original, token.Word))
			after = token.After
		}
		for _, triple := range sentence.Triples {
			d.Spans = append(d.Spans, corpus.Span{Start: start, End: points, Label: tripleLabel(options, triple.Relation, triple.Subject, triple.Object)})
		}
	}
	d.ID, d.Text, d.Origin.Meta = cmp.Or(string(parsed.ID), d.ID), text.String()+after, nil
	return nil
}

func readRecord(r *codec.Record, options codec.Options) (bool, error) {
	meta := r.Document.Origin.Meta
	if r.Text != nil || meta.Get("sentences").Kind() != '[' || meta.Get("data").Kind() == '{' {
		return false, nil
	}
	return true, readCoreNLP(&r.Document, options)
}
