package transfer

import (
	"slices"

	"github.com/postil/postil/host/internal/ml/sparse"
	"github.com/postil/postil/host/internal/nlp/window"
	"github.com/postil/postil/host/internal/task/transfer/phrase"
	"github.com/postil/postil/sdk"
)

// sheet is the places of one document on their way through a head. Each stage
// fills in one more field, with a row for each place.
type sheet struct {
	doc       *window.Document
	places    []window.Span
	proposals []phrase.Proposal // if a finder chose the places
	truth     sdk.Matrix        // the labels that people gave, if any did
	hints     int               // the last so many places are only there to be learned from

	plain   sdk.Matrix     // the windows, not negative
	windows sdk.Matrix     // as the similarity and the adapters left them
	hits    [][]sparse.Hit // the best labels by score, best first
	odds    [][]sparse.Hit // the same by probability, if the head has a judge
}

// markedSheet returns the distinct places of marks, which are in order, with their labels.
func markedSheet(doc *window.Document, marks []mark) sheet {
	s := sheet{doc: doc, places: make([]window.Span, 0, len(marks))}
	s.truth = sdk.Matrix{Offsets: make([]uint32, 1, len(marks)+1), Columns: make([]uint32, 0, len(marks)), Values: make([]float32, 0, len(marks))}
	for i, m := range marks {
		s.truth.Columns, s.truth.Values = append(s.truth.Columns, m.label), append(s.truth.Values, 1)
		if i+1 == len(marks) || marks[i+1].Range != m.Range {
			s.places, s.truth.Offsets = append(s.places, m.Span), append(s.truth.Offsets, uint32(i+1))
		}
	}
	return s
}

// openSheet returns the places that a head chooses in a document.
func (h *head) openSheet(doc *window.Document, settings window.Windows) sheet {
	s := sheet{doc: doc}
	switch {
	case h.Kind == phrases:
		s.proposals = h.finder.Propose(doc)
		s.places = make([]window.Span, len(s.proposals))
		for i, proposal := range s.proposals {
			s.places[i] = doc.Over(proposal.Run)
		}
	case h.Kind == sentences || settings.Find == window.FindSentences:
		s.places = doc.Sentences()
	case settings.Find == window.FindCount:
		s.places = doc.Parts(settings.Count)
	default:
		s.places = doc.RunsOf(settings.Size)
	}
	return s
}

// label gives each place of an open sheet the labels of the marks on it. A mark
// is on a phrase if they are the same words, and on a sentence if they share half of the shorter.
func (s *sheet) label(marks []mark) {
	labels := make([][]uint32, len(s.places))
	for _, m := range marks {
		first, _ := slices.BinarySearchFunc(s.places, m, func(p window.Span, m mark) int {
			if s.proposals != nil {
				return p.Lo - m.Lo
			}
			return p.End - m.Start - 1
		})
		for i := first; i < len(s.places) && s.places[i].Start < m.End; i++ {
			p := s.places[i]
			shared := min(p.End, m.End) - max(p.Start, m.Start)
			if p.Run == m.Run || s.proposals == nil && 2*shared >= min(p.End-p.Start, m.End-m.Start) {
				labels[i] = append(labels[i], m.label)
			}
		}
	}
	s.truth = sdk.Matrix{}
	for _, row := range labels {
		slices.Sort(row)
		row = slices.Compact(row)
		s.truth.Append(row, slices.Repeat([]float32{1}, len(row)))
	}
}

// hintShare is the share of its sentence's words below which a mark is a hint.
const hintShare = 0.7

// addHints adds, to a labelled sheet of sentences, the marks that are a small
// part of theirs. They show which words of the sentence earned the label.
func (s *sheet) addHints(marks []mark) {
	all, sentences := markedSheet(s.doc, marks), s.places
	for i, place := range all.places {
		at, _ := slices.BinarySearchFunc(sentences, place.Start+1, func(p window.Span, start int) int { return p.End - start })
		if at < len(sentences) && float64(place.Len()) < hintShare*float64(sentences[at].Len()) {
			s.places, s.hints = append(s.places, place), s.hints+1
			s.truth.Append(all.truth.Row(i))
		}
	}
}

// withoutHints returns the sheet of the places that a head would choose.
func (s sheet) withoutHints() sheet {
	s.places, s.hints = s.places[:len(s.places)-s.hints], 0
	for _, m := range []*sdk.Matrix{&s.truth, &s.plain, &s.windows} {
		if m.Len() > len(s.places) {
			end := m.Offsets[len(s.places)]
			m.Offsets, m.Columns, m.Values = m.Offsets[:len(s.places)+1], m.Columns[:end], m.Values[:end]
		}
	}
	return s
}

// best returns the labels of each place in their final order.
func (s *sheet) best() [][]sparse.Hit {
	if s.odds != nil {
		return s.odds
	}
	return s.hits
}
