package review

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/postil/postil/host/internal/corpus"
	"github.com/postil/postil/host/internal/format/project"
	"github.com/postil/postil/host/internal/nlp/text"
)

// A hit is shown with contextBytes on each side, and with at most passageBytes of its own text.
const contextBytes, passageBytes = 120, 2000

// suggested is the state of an annotation that is an open suggestion.
const suggested = "suggested"

// hit is an annotation in a document, whether anybody has made it or not.
type hit struct {
	document *project.Document
	corpus.Annotation
	score float32
}

type hitView struct {
	Number int    `json:"doc"`
	ID     string `json:"id"`
	markView
	Score  float32 `json:"score,omitzero"`
	State  string  `json:"state"`
	Before string  `json:"before"`
	Text   string  `json:"text"`
	After  string  `json:"after"`
}

type hitsView struct {
	Total int       `json:"total"`
	Hits  []hitView `json:"hits"`
}

// passages cuts texts at offsets in code points. It indexes each text once.
type passages map[int]text.Offsets

func (p passages) cut(d *project.Document, a corpus.Annotation) (before, passage, after string) {
	if a.End == 0 {
		return "", firstWords(d.Text, snippetBytes), ""
	}
	offsets, ok := p[d.Number]
	if !ok {
		offsets = text.NewOffsets(d.Text)
		p[d.Number] = offsets
	}
	start, end := offsets.Byte(a.Start), offsets.Byte(a.End)
	return d.Text[:start], d.Text[start:end], d.Text[end:]
}

func (h hit) state() string {
	switch h.document.Decisions[h.Annotation].State {
	case project.Rejected:
		return string(project.Rejected)
	case project.Accepted, project.Prior:
		return string(project.Accepted)
	case project.Undecided:
	}
	for a := range h.document.Annotations {
		if a == h.Annotation {
			return suggested
		}
	}
	return undecided
}

// isOpen reports whether the document is unchecked, and no decision on the hit's label overlaps it. Without a label, any decision counts.
func (h hit) isOpen() bool {
	for a := range h.document.Decisions {
		if a.Start < h.End && h.Start < a.End && (h.Label == "" || a.Label == h.Label) {
			return false
		}
	}
	return !h.document.Checked
}

func viewHits(q *query, s *project.Snapshot, hits []hit) hitsView {
	view, texts := hitsView{Total: len(hits)}, passages{}
	for _, h := range pageOf(q, hits) {
		before, passage, after := texts.cut(h.document, h.Annotation)
		view.Hits = append(view.Hits, hitView{
			Number: h.document.Number, ID: h.document.ID, markView: markView{h.Annotation, nameOf(s, h.Label)}, Score: h.score, State: h.state(),
			Before: lastWords(before, contextBytes), Text: firstWords(passage, passageBytes), After: firstWords(after, contextBytes),
		})
	}
	return view
}

// occurrences finds a phrase as whole words, in any letter case.
func (s *server) occurrences(q *query) (hitsView, error) {
	snapshot, phrase, label := s.project.Snapshot(), strings.ToLower(strings.TrimSpace(q.Get("text"))), q.Get("label")
	if phrase == "" {
		return hitsView{}, nil
	}
	all, length := q.choice("all", "0", "1") == "1", utf8.RuneCountInString(phrase)
	var hits []hit
	for _, d := range snapshot.Targets {
		lower := s.learner.index.of(d).lower
		for at, point := 0, 0; ; {
			skipped := strings.Index(lower[at:], phrase)
			if skipped < 0 {
				break
			}
			point += utf8.RuneCountInString(lower[at : at+skipped])
			at += skipped
			h := hit{document: d, Annotation: corpus.Annotation{Start: point, End: point + length, Label: label}}
			if isBoundary(lower, at) && isBoundary(lower, at+len(phrase)) && (all || h.isOpen()) {
				hits = append(hits, h)
			}
			at, point = at+len(phrase), point+length
		}
	}
	return viewHits(q, snapshot, hits), nil
}

// isBoundary reports whether a byte offset is not inside a word. In a script without spaces, any character may start one.
func isBoundary(s string, at int) bool {
	before, _ := utf8.DecodeLastRuneInString(s[:at])
	after, _ := utf8.DecodeRuneInString(s[at:])
	spaced := func(r rune) bool {
		return unicode.In(r, unicode.L, unicode.N, unicode.M) &&
			!unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar)
	}
	return !unicode.IsMark(after) && (!spaced(before) || !spaced(after))
}

// annotations lists suggestions by score, or people's marks or rejections in the order of the documents.
func (s *server) annotations(q *query) (hitsView, error) {
	snapshot, label, wanted := s.project.Snapshot(), q.Get("label"), strings.ToLower(q.Get("q"))
	state := q.choice("state", suggested, string(project.Accepted), string(project.Rejected))
	lowest, highest := q.score("min", 0), q.score("max", 1)
	var hits []hit
	texts := passages{}
	consider := func(h hit) {
		if label != "" && h.Label != label {
			return
		}
		if wanted != "" {
			if _, passage, _ := texts.cut(h.document, h.Annotation); !strings.Contains(strings.ToLower(passage), wanted) {
				return
			}
		}
		hits = append(hits, h)
	}
	for _, d := range snapshot.Targets {
		switch state {
		case suggested:
			for _, span := range d.Suggestions() {
				if span.Score >= lowest && (span.Score <= highest || highest >= 1) {
					consider(hit{d, span.Annotation(), span.Score})
				}
			}
		case string(project.Rejected):
			for _, a := range d.Rejected {
				consider(hit{document: d, Annotation: a})
			}
		default:
			for a, isSuggestion := range d.Annotations {
				if !isSuggestion {
					consider(hit{document: d, Annotation: a})
				}
			}
		}
	}
	sortHits(hits)
	if q.choice("order", "best", "worst") == "worst" {
		slices.Reverse(hits)
	}
	return viewHits(q, snapshot, hits), nil
}

func sortHits(hits []hit) {
	slices.SortStableFunc(hits, func(a, b hit) int { return cmp.Compare(b.score, a.score) })
}
