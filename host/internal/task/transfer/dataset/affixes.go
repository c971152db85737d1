package dataset

import (
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/nlp/text"
)

const (
	// Only spans of up to this many words show affixes. A longer one that ends within a word is a slip of the mouse.
	maxAffixedWords = 8
	// Where a smaller share of the spans cut a word, the gain is not worth analysing all texts again.
	rareCuts = 0.005
	// One cut is enough to show an affix where this share of the spans cut a word. Elsewhere it takes two.
	usualCuts = 0.1
	// Of the spans whose outer word has an affix, at least this share must leave it out.
	minCutShare = 0.3
)

// findAffixes returns the beginnings and endings of words that people leave out of their spans.
func findAffixes(documents []Document) text.Affixes {
	prefixes := affixesAt(documents, strings.HasPrefix, func(doc *Document, a Annotation) (word, left string) {
		first := doc.Words[a.Lo]
		return doc.Text[first.Start:first.End], doc.Text[min(int(first.Start), a.Start):a.Start]
	})
	suffixes := affixesAt(documents, strings.HasSuffix, func(doc *Document, a Annotation) (word, left string) {
		last := doc.Words[a.Hi-1]
		return doc.Text[last.Start:last.End], doc.Text[a.End:max(int(last.End), a.End)]
	})
	return text.Affixes{Prefixes: prefixes, Suffixes: suffixes}
}

// affixesAt returns the hashes of the affixes at one edge. edge returns a span's
// outer word and the part of it that the span leaves out, and has finds such a part in a word.
func affixesAt(documents []Document, has func(word, affix string) bool, edge func(*Document, Annotation) (word, left string)) (hashes []uint64) {
	eachEdge := func(visit func(word, left string)) {
		for i := range documents {
			for _, a := range documents[i].Annotations {
				if a.Len() > 0 && a.Len() <= maxAffixedWords && documents[i].Origin != LabelName {
					visit(edge(&documents[i], a))
				}
			}
		}
	}
	cuts, spans, cutSpans := map[string]float64{}, 0.0, 0.0
	eachEdge(func(_, left string) {
		spans++
		if left != "" && utf8.RuneCountInString(left) <= text.MaxAffix {
			cuts[left]++
			cutSpans++
		}
	})
	if cutSpans == 0 || cutSpans < rareCuts*spans {
		return nil
	}
	kept := map[string]float64{}
	eachEdge(func(word, left string) {
		for at := range word {
			for _, part := range [...]string{word[:at], word[at:]} {
				if left == "" && cuts[part] > 0 && part != word && has(word, part) {
					kept[part]++
				}
			}
		}
	})
	for affix, n := range cuts {
		if (n >= 2 || cutSpans >= usualCuts*spans) && n >= minCutShare*(n+kept[affix]) {
			hashes = append(hashes, text.AffixHash(affix))
		}
	}
	slices.Sort(hashes)
	return hashes
}
