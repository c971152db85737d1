package offsetmap

import (
	"strings"
	"unicode"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/nlp/text"
)

// folded is a text without what changes when a passage is retyped or exported: white space,
// letter case, and the shapes of quotes and dashes.
type folded struct {
	visible corpus.Visible
	text    string
	offsets text.Offsets
}

func fold(s string) *folded {
	f := &folded{visible: corpus.NewVisible(s)}
	f.text = strings.Map(func(r rune) rune {
		switch {
		case strings.ContainsRune("‘’‚‛", r):
			return '\''
		case strings.ContainsRune("“”„‟", r):
			return '"'
		case strings.ContainsRune("‐‑–—", r):
			return '-'
		}
		return unicode.ToLower(r)
	}, f.visible.String())
	f.offsets = text.NewOffsets(f.text)
	return f
}

// Matches returns where a passage stands in the text, in order. It prefers whole words, and
// then an exact match to one that differs in spacing, case, quotes or dashes.
func (m *Map) Matches(passage string) []corpus.Fragment {
	if m.folded == nil {
		m.folded = fold(m.Text)
	}
	wanted, trimmed := fold(passage).text, strings.TrimSpace(passage)
	var best []corpus.Fragment
	bestRank := 0
	for from := 0; wanted != ""; {
		i := strings.Index(m.folded.text[from:], wanted)
		if i < 0 {
			break
		}
		var found corpus.Fragment
		found.Start, found.End = m.folded.visible.Points(m.folded.offsets.Point(from+i), m.folded.offsets.Point(from+i+len(wanted)))
		from += i + len(wanted)
		rank := 0
		if !m.splitsWord(found.Start) && !m.splitsWord(found.End) {
			rank += 2
		}
		if m.Slice(found.Start, found.End) == trimmed {
			rank++
		}
		if rank > bestRank {
			best, bestRank = nil, rank
		}
		if rank == bestRank {
			best = append(best, found)
		}
	}
	return best
}
